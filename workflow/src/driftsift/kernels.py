"""Decorators for compiled code: free of the GIL, cached for the user, and never stale.

This is the only file that uses numba's internals, for whose sake `pyproject.toml` caps numba.
"""

import gc
import operator
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, Self, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock
from llvmlite import binding as llvm
from numba.core import cgutils, types
from numba.core.caching import CompileResultCacheImpl, FunctionCache, UserProvidedCacheLocator
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
    unbox,
)
from platformdirs import user_cache_dir

from driftsift.fingerprint import code_digest

Function = TypeVar("Function", bound=Callable[..., Any])

CACHE_ROOT = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("driftsift")) / "kernels"

# A cast within kernels. A plain literal would have each callee compiled again for that value.
int64 = cast(Callable[[Any], int], np.int64)
# numba's annotations leave out the options that drop its wrappers.
_njit: Any = numba.njit
_IS_INTERPRETED = cast(Any, numba.config).DISABLE_JIT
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


class _Unoptimised(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Left to the kernel that links it, or nested code is optimised again at every level."""

    def _finalize_final_module(self) -> None:
        """Only its callers' machine code ever runs, so it gets none of its own."""
        self._finalize_dynamic_globals()
        self._finalized = True


class _NoEngine:
    """numba's code generator, for a library that is never loaded and so has no environment."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, name: str, environment: Any) -> None:
        """Needed only by code that touches Python objects."""


class _KernelCompiler(Compiler):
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
        self.state.library = _Unoptimised(_NoEngine(self.state.targetctx.codegen()), "subkernel")
        return super().define_pipelines()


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


class _LinkedLightly(_Unoptimised, _OptimisedLightly):
    """The library of a borrowing subkernel."""


class _BorrowingCompiler(_KernelCompiler):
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
            self.state.library = _LinkedLightly(_NoEngine(codegen), "subkernel")
        else:
            self.state.library = _OptimisedLightly(codegen, "kernel")
            self.state.library.enable_object_caching()
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [step for step in pipeline.passes if step[0].name() in _PLAIN_PASSES]
        pipeline.finalize()
        return [pipeline]


def has_compiled() -> bool:
    """Whether this process has added to the cache."""
    return _SharedCache.has_saved


class _FieldsFirst(np.record):  # type: ignore[misc]
    def __getattribute__(self, name: str) -> Any:
        fields = np.void.__getattribute__(self, "dtype").fields
        return np.void.__getitem__(self, name) if name in fields else super().__getattribute__(name)


def _interpreted(function: Function) -> Function:
    """Under NUMBA_DISABLE_JIT. As in compiled code, a record's fields are its attributes."""

    def as_in_numba(value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype.names:
            return value.view((_FieldsFirst, value.dtype))
        return value._make(map(as_in_numba, value)) if hasattr(value, "_make") else value

    @np.errstate(all="ignore")
    def call(*arguments: Any) -> Any:
        return function(*map(as_in_numba, arguments))

    return cast(Function, call)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. As in NumPy, dividing by zero does not raise."""
    return _cached(CPUDispatcher, _KernelCompiler, function)


def _cached(dispatcher: Any, compiler: Any, function: Function, **options: bool) -> Function:
    if _IS_INTERPRETED:
        return _interpreted(function)
    common = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled = dispatcher(function, targetoptions=common | options, pipeline_class=compiler)
    with suppress(OSError):  # With nowhere to write, each process compiles for itself.
        compiled._cache = _SharedCache(function)
    return cast(Function, compiled)


def subkernel(function: Function, compiler: Any = _SubkernelCompiler, **options: bool) -> Function:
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


def borrowing_kernel(function: Function) -> Function:
    """A kernel that never allocates, because Python owns all its arrays.

    numba copies every array of a named tuple at every call, and counts its references with atomic
    instructions. Here a named tuple is one pointer, and an array is a `_Span`.
    """
    return _cached(_Lender, _BorrowingCompiler, function, _nrt=False)


def unchecked(function: Function) -> Function:
    """A kernel for a caller that has called it once, and will pass the same types again.

    Finding the types of some dozens of arrays takes longer than growing a small tree.
    """
    versions = getattr(function, "overloads", {}).values()
    return next(iter(versions)).entry_point if len(versions) == 1 else function


def borrowing(function: Function) -> Function:
    """A subkernel that never allocates."""
    return subkernel(function, _BorrowingCompiler, _nrt=False)


def inlined(function: Function) -> Function:
    """A subkernel that never allocates, and whose work is cheaper than passing its arrays."""
    return subkernel(function, _BorrowingCompiler, _nrt=False, forceinline=True)


class _Span(types.Type):
    """A borrowed, contiguous array of one or two dimensions, which compiles to very little code.

    It has a length, and takes one index or one slice. Neither may be negative.
    """

    def __init__(self, array: Any) -> None:
        self.array = array
        self.item = _Span(array.copy(ndim=1)) if array.ndim == 2 else array.dtype
        super().__init__(f"Span({array})")

    @property
    def mangling_args(self) -> Any:
        return "Span", (self.array.dtype, self.array.ndim)


class _Loan(types.Type):
    """A pointer to a named tuple that stays as it is while the kernel runs."""

    def __init__(self, whole: Any) -> None:
        self.fields = {name: _lent(field) for name, field in zip(whole.fields, whole, strict=True)}
        self.contents = types.Tuple(list(self.fields.values()))
        self._class_name = whole.instance_class.__name__
        super().__init__(f"Loan({whole})")

    @property
    def mangling_args(self) -> Any:
        return self._class_name, ()


def _lent(kind: Any) -> Any:
    if isinstance(kind, types.Array):
        if kind.layout != "C":
            raise TypeError("A borrowing kernel takes only contiguous arrays.")
        return _Span(kind)
    return _Loan(kind) if isinstance(kind, types.BaseNamedTuple) else kind


class _Lender(CPUDispatcher):
    """Compiles for spans and loans, and files the result under the types that Python passes."""

    _filed: frozenset[tuple[Any, ...]] = frozenset()

    def _compile_for_args(self: Any, *arguments: Any) -> Any:
        kinds = tuple(map(self.typeof_pyval, arguments))
        with global_compiler_lock:
            entry = self.compile(tuple(map(_lent, kinds)))
            # Threads can make their first calls together, and a second entry would be ambiguous.
            if kinds not in self._filed:
                self._insert([kind._code for kind in kinds], entry, False)
                self._filed |= {kinds}
        return entry


@register_model(_Span)
class _SpanModel(models.StructModel):
    def __init__(self, manager: Any, span: _Span) -> None:
        sizes = [(name, types.intp) for name in ("length", "width")[: span.array.ndim]]
        super().__init__(manager, span, [("data", types.CPointer(span.array.dtype)), *sizes])


@register_model(_Loan)
class _LoanModel(models.PrimitiveModel):
    def __init__(self, manager: Any, loan: _Loan) -> None:
        super().__init__(manager, loan, manager[loan.contents].get_value_type().as_pointer())


@unbox(_Span)
def _unbox_span(span: _Span, given: Any, c: Any) -> Any:
    native = c.unbox(span.array, given)
    array = c.context.make_array(span.array)(c.context, c.builder, native.value)
    parts = [array.data, *cgutils.unpack_tuple(c.builder, array.shape)]
    return NativeValue(cgutils.make_anonymous_struct(c.builder, parts), native.is_error)


@unbox(_Loan)
def _unbox_loan(loan: _Loan, given: Any, c: Any) -> Any:
    native = c.unbox(loan.contents, given)
    return NativeValue(cgutils.alloca_once_value(c.builder, native.value), native.is_error)


@infer_getattr
class _LoanFields(AttributeTemplate):
    key = _Loan

    def generic_resolve(self, loan: _Loan, name: str) -> Any:  # type: ignore[override]
        return loan.fields.get(name)


@lower_getattr_generic(_Loan)
def _read_field(context: Any, builder: Any, loan: _Loan, pointer: Any, name: str) -> Any:
    field = builder.load(cgutils.gep_inbounds(builder, pointer, 0, [*loan.fields].index(name)))
    # Otherwise every store in a loop would have the field read again.
    field.set_metadata("invariant.load", builder.module.add_metadata([]))
    return field


@type_callable(len)
def _type_length(context: Any) -> Any:
    return lambda span: types.intp if isinstance(span, _Span) else None


@type_callable(operator.getitem)
def _type_read(context: Any) -> Any:
    def typer(span: Any, at: Any) -> Any:
        if isinstance(span, _Span) and isinstance(at, types.Integer):
            return span.item
        is_slice = at == types.slice2_type and isinstance(span, _Span) and span.array.ndim == 1
        return span if is_slice else None

    return typer


@type_callable(operator.setitem)
def _type_write(context: Any) -> Any:
    return lambda span, at, item: types.none if isinstance(span, _Span) else None


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    at = context.cast(builder, arguments[1], signature.args[1], types.intp)
    if signature.args[0].array.ndim == 2:
        at = builder.mul(at, builder.extract_value(arguments[0], 2))
    return builder.gep(builder.extract_value(arguments[0], 0), [at], inbounds=True)


@lower_builtin(len, _Span)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], 1)


@lower_builtin(operator.getitem, _Span, types.Integer)
def _read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = _address(context, builder, signature, arguments)
    if isinstance(signature.return_type, _Span):
        width = builder.extract_value(arguments[0], 2)
        return cgutils.make_anonymous_struct(builder, [address, width])
    return context.unpack_value(builder, signature.return_type, address)


@lower_builtin(operator.getitem, _Span, types.SliceType)
def _slice(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data, length = cgutils.unpack_tuple(builder, arguments[0], 2)
    start, stop = cgutils.unpack_tuple(builder, arguments[1], 2)
    stop = builder.select(builder.icmp_signed("<", stop, length), stop, length)
    parts = [builder.gep(data, [start], inbounds=True), builder.sub(stop, start)]
    return cgutils.make_anonymous_struct(builder, parts)


@lower_builtin(operator.setitem, _Span, types.Integer, types.Any)
def _write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address, kind = _address(context, builder, signature, arguments), signature.args[0].item
    item = context.cast(builder, arguments[2], signature.args[2], kind)
    if isinstance(kind, types.Record):  # numba would copy it a byte at a time
        cgutils.raw_memmove(builder, address, item, context.get_constant(types.intp, kind.size), 1)
    else:
        context.pack_value(builder, kind, item, address)
    return context.get_dummy_value()


def _count_bits_instruction(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


# The number of set bits in an unsigned 64-bit word.
count_bits: Any = (
    (lambda word: int(word).bit_count()) if _IS_INTERPRETED else intrinsic(_count_bits_instruction)
)
