"""Decorators for kernels that never allocate, which compile and run sooner than others."""

from collections.abc import Callable
from typing import Any

from llvmlite import binding as llvm
from numba.core import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.extending import (
    intrinsic,
)

from driftsift.kernels import (
    IS_INTERPRETED,
    KernelCompiler,
    NoEngine,
    Unoptimised,
    cached,
    subkernel,
)
from driftsift.spans import lent

# Borrowing code has no closures, array expressions and the like, whose passes cost even unused.
_PLAIN_PASSES = {
    "translate_bytecode",
    "fixup_args",
    "ir_processing",
    "generic_rewrites",
    "reconstruct_ssa",
    "nopython_type_inference",
    "strip_phis",
    "ir_legalization",
    "native_lowering",
    "nopython_backend",
}


def borrowing_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that never allocates, because Python owns all its arrays.

    numba copies every array of a named tuple at every call, and counts its references with atomic
    instructions. Here a named tuple is one pointer, and an array is a span.
    """
    return cached(_Lender, _BorrowingCompiler, function, _nrt=False)


def unchecked[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel for a caller that has called it once, and will pass the same types again.

    Finding the types of some dozens of arrays takes longer than growing a small tree.
    """
    versions = getattr(function, "overloads", {}).values()
    return next(iter(versions)).entry_point if len(versions) == 1 else function


def borrowing[Function: Callable[..., Any]](function: Function) -> Function:
    """A subkernel that never allocates."""
    return subkernel(function, _BorrowingCompiler, _nrt=False)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A subkernel that never allocates, and whose work is cheaper than passing its arrays."""
    return subkernel(function, _BorrowingCompiler, _nrt=False, forceinline=True)


class _OptimisedLightly(JITCodeLibrary):
    """Borrowing code counts no references, and its loops are too short to gain from vectors."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        """Only what is marked is inlined, since one huge function takes far longer to compile."""
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal
                if b"alwaysinline" not in b" ".join(function.attributes):
                    function.add_function_attribute("noinline")
        tuning = llvm.create_pipeline_tuning_options(speed_level=1)
        tuning.loop_vectorization = tuning.loop_unrolling = tuning.loop_interleaving = False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _LinkedLightly(Unoptimised, _OptimisedLightly):
    """The library of a borrowing subkernel."""


class _BorrowingCompiler(KernelCompiler):
    def compile_extra(self, function: Any) -> Any:
        """numba would try every template for every `+` in the source, several times over.

        Its lock keeps other compilations out while the answers are remembered.
        """
        functions: Any = types.Function
        resolve, answers = functions.get_call_type, {}

        def remembered(callee: Any, context: Any, arguments: Any, keywords: Any) -> Any:
            question = (callee, *arguments, *dict(keywords).items())
            if question not in answers:
                answers[question] = resolve(callee, context, arguments, keywords)
            return answers[question]

        functions.get_call_type = remembered
        try:
            return super().compile_extra(function)
        finally:
            functions.get_call_type = resolve

    def define_pipelines(self) -> Any:
        codegen = self.state.targetctx.codegen()
        if self.state.flags.no_cpython_wrapper:
            self.state.library = _LinkedLightly(NoEngine(codegen), "subkernel")
        else:
            self.state.library = _OptimisedLightly(codegen, "kernel")
            self.state.library.enable_object_caching()
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [step for step in pipeline.passes if step[0].name() in _PLAIN_PASSES]
        pipeline.finalize()
        return [pipeline]


class _Lender(CPUDispatcher):
    """Compiles for spans and loans, and files the result under the types that Python passes."""

    _filed: frozenset[tuple[Any, ...]] = frozenset()

    def _compile_for_args(self: Any, *arguments: Any) -> Any:
        kinds = tuple(map(self.typeof_pyval, arguments))
        with global_compiler_lock:
            entry = self.compile(tuple(map(lent, kinds)))
            # Threads can make their first calls together, and a second entry would be ambiguous.
            if kinds not in self._filed:
                self._insert([kind._code for kind in kinds], entry, False)
                self._filed |= {kinds}
        return entry


def _count_bits_instruction(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


# The number of set bits in an unsigned 64-bit word.
count_bits: Any = (
    (lambda word: int(word).bit_count()) if IS_INTERPRETED else intrinsic(_count_bits_instruction)
)
