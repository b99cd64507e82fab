"""What borrowing kernels get in place of arrays and named tuples, as types of numba's."""

import operator
from typing import Any

from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
    unbox,
)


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
        self.fields = {name: lent(field) for name, field in zip(whole.fields, whole, strict=True)}
        self.contents = types.Tuple(list(self.fields.values()))
        self._class_name = whole.instance_class.__name__
        super().__init__(f"Loan({whole})")

    @property
    def mangling_args(self) -> Any:
        return self._class_name, ()


def lent(kind: Any) -> Any:
    if isinstance(kind, types.Array):
        if kind.layout != "C":
            raise TypeError("A borrowing kernel takes only contiguous arrays.")
        return _Span(kind)
    return _Loan(kind) if isinstance(kind, types.BaseNamedTuple) else kind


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
