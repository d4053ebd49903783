"""Records and spans, as pointers into memory that Python owns."""

import operator
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import models, register_model

from . import language
from .language import CACHE_LINE, LANES, Record, Span, Vector, Wide
from .layout import Layout, fields_of
from .lower_values import F32, F64, I32, I64, LANES_F32, WIDE, VectorType, vector
from .rules import rule_for

ADDRESS = ir.IntType(8).as_pointer()
FAULT_SYMBOL = "sinew_fault"


@dataclass
class BoundsChecks:
    """Whether spans check their indices, and the source line being compiled."""

    enabled: bool = False
    place: str = ""


bounds_checks = BoundsChecks()


class RecordType(types.Type):
    def __init__(self, layout: Layout, one_lane: bool = False) -> None:
        self.one_lane, self.fields, self.layout = one_lane, fields_of(layout), layout
        super().__init__(f"{'LaneOf' if one_lane else ''}{layout.kind.__module__}.{layout.kind.__name__}")


class SpanType(types.Type):
    def __init__(self, item: Layout, one_lane: bool = False) -> None:
        self.item, self.one_lane = item, one_lane
        super().__init__(f"Span[{type_of(item, one_lane)}, {item.dtype.itemsize}]")


register_model(RecordType)(lambda manager, kind: models.PrimitiveModel(manager, kind, ADDRESS))
register_model(SpanType)(
    lambda manager, kind: models.StructModel(manager, kind, [("address", types.voidptr), ("length", types.int64)])
)


def type_of(layout: Layout, one_lane: bool) -> Any:
    if layout.kind is Wide:
        return types.float64 if one_lane else WIDE
    if layout.kind is Span:
        return SpanType(layout.parts[0], one_lane)
    if issubclass(layout.kind, Record):
        return RecordType(layout, one_lane)
    if layout.kind is Vector:
        return VectorType(type_of(layout.parts[0], one_lane))
    if layout.parts:
        return types.BaseTuple.from_types([type_of(part, one_lane) for part in layout.parts], layout.kind)
    return {float: types.float64, int: types.int64, bool: types.boolean}[layout.kind]


def offset_by(builder: Any, address: Any, offset: Any) -> Any:
    return builder.gep(address, [I64(offset) if isinstance(offset, int) else offset], inbounds=True)


def stored_as(layout: Layout, one_lane: bool) -> Any:
    if layout.kind is Wide:
        return F32 if one_lane else LANES_F32
    if layout.kind is float:
        return F64 if layout.dtype.itemsize == 8 else F32
    return ir.IntType(8 * layout.dtype.itemsize)


def part_addresses(builder: Any, layout: Layout, address: Any) -> list[tuple[Layout, Any]]:
    sizes = [part.dtype.itemsize for part in layout.parts]
    return [(part, offset_by(builder, address, sum(sizes[:index]))) for index, part in enumerate(layout.parts)]


def _load(context: Any, builder: Any, layout: Layout, one_lane: bool, address: Any) -> Any:
    if layout.kind is Span:
        if layout.count:
            return cgutils.make_anonymous_struct(builder, [address, I64(layout.count)])
        header = [
            builder.load(builder.bitcast(offset_by(builder, address, at), kind.as_pointer()))
            for at, kind in ((0, ADDRESS), (8, I64))
        ]
        for half in header:  # only Python changes a span, and never during a stage
            half.set_metadata("invariant.load", builder.module.add_metadata([]))
        return cgutils.make_anonymous_struct(builder, header)
    if issubclass(layout.kind, Record):
        return address
    if layout.parts:
        parts = [_load(context, builder, part, one_lane, at) for part, at in part_addresses(builder, layout, address)]
        if layout.kind is Vector:
            return vector(builder, parts)
        return context.make_tuple(builder, type_of(layout, one_lane), parts)
    stored = stored_as(layout, one_lane)
    value = builder.load(builder.bitcast(address, stored.as_pointer()), align=min(layout.alignment, 4))
    if layout.kind is bool:
        return builder.icmp_unsigned("!=", value, stored(0))
    if layout.kind is int:
        return builder.sext(value, I64)
    return builder.fpext(value, F64) if stored == F32 else value


def _store(builder: Any, layout: Layout, one_lane: bool, address: Any, value: Any) -> None:
    if layout.kind is Span or issubclass(layout.kind, Record):
        raise TypeError(f"a whole {layout.kind.__name__} cannot be assigned")
    if layout.parts:
        for index, (part, at) in enumerate(part_addresses(builder, layout, address)):
            _store(builder, part, one_lane, at, builder.extract_value(value, index))
        return
    stored = stored_as(layout, one_lane)
    if layout.kind is bool:
        value = builder.zext(value, stored)
    elif value.type != stored:
        value = builder.trunc(value, stored) if layout.kind is int else builder.fptrunc(value, stored)
    builder.store(value, builder.bitcast(address, stored.as_pointer()), align=min(layout.alignment, 4))


@infer_getattr
class _Fields(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        return type_of(record.fields[name][0], record.one_lane) if name in record.fields else None


@lower_getattr_generic(RecordType)
def _get_field(context: Any, builder: Any, record: RecordType, address: Any, name: str) -> Any:
    layout, offset = record.fields[name]
    return _load(context, builder, layout, record.one_lane, offset_by(builder, address, offset))


@lower_setattr_generic(RecordType)
def _set_field(context: Any, builder: Any, call: Any, values: Any, name: str) -> None:
    record, (address, value) = call.args[0], values
    layout, offset = record.fields[name]
    value = context.cast(builder, value, call.args[1], type_of(layout, record.one_lane))
    _store(builder, layout, record.one_lane, offset_by(builder, address, offset), value)


def fault_slots(module: Any) -> Any:
    """Where a checked build leaves the place and the index of a bad access."""
    if FAULT_SYMBOL not in module.globals:
        slots = ir.GlobalVariable(module, ir.ArrayType(I64, 2), FAULT_SYMBOL)
        slots.linkage, slots.initializer = "linkonce_odr", ir.ArrayType(I64, 2)(None)
    return module.globals[FAULT_SYMBOL]


def check_index(context: Any, builder: Any, index: Any, end: Any) -> None:
    if not bounds_checks.enabled:
        return
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, end)):
        place = builder.ptrtoint(context.insert_const_string(builder.module, bounds_checks.place), I64)
        builder.store(cgutils.pack_array(builder, [place, index]), fault_slots(builder.module))
        context.call_conv.return_exc(builder)


def item_address(context: Any, builder: Any, kind: SpanType, span: Any, index: Any, slack: int = 0) -> Any:
    check_index(context, builder, index, builder.add(builder.extract_value(span, 1), I64(slack)))
    return offset_by(builder, builder.extract_value(span, 0), builder.mul(index, I64(kind.item.dtype.itemsize)))


def item_of(context: Any, builder: Any, kind: SpanType, span: Any, index: Any) -> Any:
    return _load(context, builder, kind.item, kind.one_lane, item_address(context, builder, kind, span, index))


@rule_for(operator.getitem, (SpanType, types.Integer))
def _get_item(kind: SpanType, index_kind: Any) -> Any:
    return type_of(kind.item, kind.one_lane), lambda context, builder, *values: item_of(context, builder, kind, *values)


@rule_for(operator.setitem, (SpanType, types.Integer, types.Type))
def _set_item(kind: SpanType, index_kind: Any, value_kind: Any) -> Any:
    def emit(context: Any, builder: Any, span: Any, index: Any, value: Any) -> None:
        value = context.cast(builder, value, value_kind, type_of(kind.item, kind.one_lane))
        _store(builder, kind.item, kind.one_lane, item_address(context, builder, kind, span, index), value)

    return types.none, emit


@rule_for(len, (SpanType,))
def _length(kind: SpanType) -> Any:
    return types.int64, lambda context, builder, span: builder.extract_value(span, 1)


@rule_for(language.tail)
def _tail(kind: SpanType, start_kind: Any) -> Any:
    def emit(context: Any, builder: Any, span: Any, start: Any) -> Any:
        address = item_address(context, builder, kind, span, start, slack=1)
        return cgutils.make_anonymous_struct(builder, [address, builder.sub(builder.extract_value(span, 1), start)])

    return kind, emit


@rule_for(language.lane)
def _lane(record: RecordType, index_kind: Any) -> Any:
    def emit(context: Any, builder: Any, address: Any, index: Any) -> Any:
        check_index(context, builder, index, I64(LANES))
        return offset_by(builder, address, builder.mul(index, I64(4)))

    return RecordType(record.layout, one_lane=True), emit


@rule_for(language.copy_record)
def _copy_record(to: RecordType, source: RecordType) -> Any:
    size = I64(to.layout.dtype.itemsize)
    return types.none, lambda context, builder, a, b: cgutils.raw_memcpy(builder, a, b, size, 1)


def _fetch(builder: Any, address: Any, line: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [ADDRESS, I32, I32, I32])
    fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    start = builder.gep(address, [builder.mul(line, I64(CACHE_LINE))])
    builder.call(fetch, [start, I32(0), I32(3), I32(1)])  # to read, into every cache, as data


@rule_for(language.prefetch)
def _prefetch(kind: RecordType | SpanType, lines_kind: Any) -> Any:
    def emit(context: Any, builder: Any, value: Any, lines: Any) -> None:
        address = builder.extract_value(value, 0) if isinstance(kind, SpanType) else value
        with cgutils.for_range(builder, lines) as loop:
            _fetch(builder, address, loop.index)

    return types.none, emit


@rule_for(language.prefetch_fields)
def _prefetch_fields(record: RecordType, lines_kind: Any) -> Any:
    def emit(context: Any, builder: Any, address: Any, lines: Any) -> None:
        for line in range(record.layout.dtype.itemsize // CACHE_LINE):  # the tests fold away, as `lines` is constant
            with builder.if_then(builder.trunc(builder.lshr(lines, I64(line)), ir.IntType(1))):
                _fetch(builder, address, I64(line))

    return types.none, emit
