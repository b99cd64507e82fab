"""Decorators and one instruction for the tree's kernels, which never allocate.

numba counts references to every array of a named tuple at every call, with atomic instructions.
That costs more than the work in a small node, and makes threads wait for each other. Python owns
all the arrays here, so the counting is switched off.
"""

from typing import Any, cast

from numba.core.cgutils import true_bit
from numba.extending import intrinsic

from driftsift.kernels import Function, kernel, subkernel


def _with_options(compiled: Function, **options: bool) -> Function:
    cast(Any, compiled).targetoptions.update(options)
    return compiled


def borrowing_kernel(function: Function) -> Function:
    return _with_options(kernel(function), _nrt=False)


def borrowing(function: Function) -> Function:
    return _with_options(subkernel(function), _nrt=False)


def inlined(function: Function) -> Function:
    """For a subkernel whose work is cheaper than passing its arrays."""
    return _with_options(subkernel(function), _nrt=False, forceinline=True)


def _lowest_bit(_: Any, word: Any) -> Any:
    """The place of the lowest set bit of a non-zero integer."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], true_bit)

    return word(word), generate


lowest_bit: Any = intrinsic(_lowest_bit)
