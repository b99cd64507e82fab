"""Decorators for compiled code: free of the GIL, cached for the user, and never stale.

This file, `borrowing` and `spans` use numba's internals, for whose sake `pyproject.toml` caps it.
"""

import gc
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, Self, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core.caching import CompileResultCacheImpl, FunctionCache, UserProvidedCacheLocator
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from platformdirs import user_cache_dir

from driftsift.fingerprint import code_digest

CACHE_ROOT = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("driftsift")) / "kernels"

# A cast within kernels. A plain literal would have each callee compiled again for that value.
int64 = cast(Callable[[Any], int], np.int64)
# numba's annotations leave out the options that drop its wrappers.
_njit: Any = numba.njit
IS_INTERPRETED = cast(Any, numba.config).DISABLE_JIT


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

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import all that a compiler needs, SciPy included, which takes a fifth
        # of a short command. Compiled code needs only the runtime, unless it hashes text.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # Unpickling a damaged file can raise almost anything.
            with suppress(OSError), self._lock():
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        # With a full disk or an index that cannot be replaced, the next process compiles again.
        with suppress(OSError, EOFError, UnpicklingError), self._lock():
            super().save_overload(sig, data)
            _SharedCache.has_saved = True

    def _lock(self) -> FileLock:
        """Unlocked, two jobs can give one data file to different signatures or processors."""
        return FileLock(Path(self.cache_path) / "lock")


class Unoptimised(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Left to the kernel that links it, or nested code is optimised again at every level."""

    def _finalize_final_module(self) -> None:
        """Only its callers' machine code ever runs, so it gets none of its own."""
        self._finalize_dynamic_globals()
        self._finalized = True


class NoEngine:
    """numba's code generator, for a library that is never loaded and so has no environment."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, name: str, environment: Any) -> None:
        """Needed only by code that touches Python objects."""


class KernelCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        """Compiling makes millions of objects, which the collector would walk again and again."""
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_enabled:
                gc.enable()


class _SubkernelCompiler(Compiler):
    def define_pipelines(self) -> Any:
        self.state.library = Unoptimised(NoEngine(self.state.targetctx.codegen()), "subkernel")
        return super().define_pipelines()


def has_compiled() -> bool:
    """Whether this process has added to the cache."""
    return _SharedCache.has_saved


class _FieldsFirst(np.record):  # type: ignore[misc]
    def __getattribute__(self, name: str) -> Any:
        fields = np.void.__getattribute__(self, "dtype").fields
        return np.void.__getitem__(self, name) if name in fields else super().__getattribute__(name)


def _interpreted[Function: Callable[..., Any]](function: Function) -> Function:
    """Under NUMBA_DISABLE_JIT. As in compiled code, a record's fields are its attributes."""

    def as_in_numba(value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype.names:
            return value.view((_FieldsFirst, value.dtype))
        return value._make(map(as_in_numba, value)) if hasattr(value, "_make") else value

    @np.errstate(all="ignore")
    def call(*arguments: Any) -> Any:
        return function(*map(as_in_numba, arguments))

    return cast(Function, call)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. As in NumPy, dividing by zero does not raise."""
    return cached(CPUDispatcher, KernelCompiler, function)


def cached[Function: Callable[..., Any]](
    dispatcher: Any, compiler: Any, function: Function, **options: bool
) -> Function:
    if IS_INTERPRETED:
        return _interpreted(function)
    common = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled = dispatcher(function, targetoptions=common | options, pipeline_class=compiler)
    with suppress(OSError):  # With nowhere to write, each process compiles for itself.
        compiled._cache = _SharedCache(function)
    return cast(Function, compiled)


def subkernel[Function: Callable[..., Any]](
    function: Function, compiler: Any = _SubkernelCompiler, **options: bool
) -> Function:
    """Compile a function that only kernels call. It is cached inside its callers.

    Leaving out the Python wrapper shortens the first compilation. `.py_func` runs it uncompiled.
    """
    compiled = _njit(
        error_model="numpy",
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        pipeline_class=compiler,
        **options,
    )
    return cast(Function, compiled(function))
