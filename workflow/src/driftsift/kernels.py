"""Decorators for compiled code: free of the GIL, cached for the user, and never stale."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core.caching import CompileResultCacheImpl, FunctionCache, UserProvidedCacheLocator
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from platformdirs import user_cache_dir

from driftsift.fingerprint import code_digest

Function = TypeVar("Function", bound=Callable[..., Any])

CACHE_ROOT = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("driftsift")) / "kernels"

# A cast within kernels. A plain literal would have each callee compiled again for that value.
int64 = cast(Callable[[Any], int], np.int64)
# numba's annotations leave out the options that drop its wrappers.
_njit: Any = numba.njit


class _ByDigest(UserProvidedCacheLocator):
    """A folder named after all the code that the function can reach, wherever it is installed.

    numba itself watches only the function's own file, and misses an edit to a callee in another.
    """

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self._cache_path = str(CACHE_ROOT / code_digest(function.__module__))

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> Self:
        locator = cls(function, file)
        locator.ensure_cache_path()
        return locator


class _SharedCache(FunctionCache):
    class _impl_class(CompileResultCacheImpl):
        _locator_classes = [_ByDigest]

    has_saved = False

    def save_overload(self, sig: Any, data: Any) -> None:
        _SharedCache.has_saved = True
        # Unlocked, two jobs can give one data file to different signatures or processors.
        with FileLock(Path(self.cache_path) / "lock"):
            super().save_overload(sig, data)


class _Unoptimised(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Left to the kernel that links it, or nested code is optimised again at every level."""


class _SubkernelCompiler(Compiler):
    def define_pipelines(self) -> Any:
        self.state.library = _Unoptimised(self.state.targetctx.codegen(), "subkernel")
        return super().define_pipelines()


def has_compiled() -> bool:
    """Whether this process has added to the cache."""
    return _SharedCache.has_saved


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. As in NumPy, dividing by zero does not raise."""
    compiled = _njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with suppress(OSError):  # With nowhere to write, each process compiles for itself.
        compiled._cache = _SharedCache(function)
    return cast(Function, compiled)


def subkernel(function: Function) -> Function:
    """Compile a function that only kernels call. It is cached inside its callers.

    Leaving out the Python wrapper shortens the first compilation. `.py_func` runs it uncompiled.
    """
    compiled = _njit(
        error_model="numpy",
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        pipeline_class=_SubkernelCompiler,
    )
    return cast(Function, compiled(function))
