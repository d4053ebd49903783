"""Where a record's fields lie in memory, as NumPy sees them. The compiler reads the same offsets."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from .language import CACHE_LINE, LANES, Lined, Record, Span, Vector, Wide

SCALARS = {float: "f8", int: "i8", bool: "?"}
SPAN_HEADER = np.dtype(("u8", 2))  # address and length


@dataclass(frozen=True, eq=False)
class Layout:
    """`kind` is the Python class. `parts` are a record's or tuple's fields, or a span's item."""

    kind: Any
    dtype: np.dtype[Any]
    alignment: int
    parts: tuple["Layout", ...] = ()
    count: int = 0  # of a span held in place


def _repeated(dtype: np.dtype[Any], count: int) -> np.dtype[Any]:
    return np.dtype((dtype.base, (count, *dtype.shape)))


@cache
def layout_of(annotation: Any, real: Any = float) -> Layout:
    """`real` stands for the type variable in the fields of a generic tuple."""
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if isinstance(annotation, TypeVar):
        return layout_of(real)
    if origin is Annotated:
        inner, detail = layout_of(arguments[0]), arguments[1]
        if inner.kind is Span:
            (item,) = inner.parts
            return Layout(Span, _repeated(item.dtype, detail), item.alignment, inner.parts, detail)
        return Layout(inner.kind, np.dtype(detail), np.dtype(detail).itemsize)
    if origin in SCALARS:
        return Layout(origin, np.dtype(SCALARS[origin]), np.dtype(SCALARS[origin]).itemsize)
    if origin is Wide:
        return Layout(Wide, np.dtype(("f4", LANES)), 4 * LANES)
    if origin is Span:
        return Layout(Span, SPAN_HEADER, 8, (layout_of(arguments[0]),))
    if issubclass(origin, Record):
        return _record(origin)
    if arguments and not isinstance(arguments[0], TypeVar):
        real = arguments[0]
    return _value(origin, real)


def _value(kind: Any, real: Any) -> Layout:
    """A vector or a named tuple: NumPy sees a flat run of its numbers."""
    number = layout_of(real)
    hints = [real] * 3 if kind is Vector else get_type_hints(kind).values()
    parts = tuple(layout_of(hint, real) for hint in hints)
    count = sum(part.dtype.itemsize for part in parts) // number.dtype.itemsize
    return Layout(kind, _repeated(number.dtype, count), number.alignment, parts)


def _record(kind: type[Record]) -> Layout:
    fields = {name: layout_of(hint) for name, hint in get_type_hints(kind, include_extras=True).items()}
    offsets, size = [], 0
    for part in fields.values():
        size += -size % part.alignment
        offsets.append(size)
        size += part.dtype.itemsize
    alignment = CACHE_LINE if issubclass(kind, Lined) else max(part.alignment for part in fields.values())
    formats = [part.dtype for part in fields.values()]
    dtype = np.dtype(
        {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size + -size % alignment}
    )
    return Layout(kind, dtype, alignment, tuple(fields.values()))


def fields_of(record: Layout) -> dict[str, tuple[Layout, int]]:
    """Each field's layout and offset."""
    fields: Any = record.dtype.fields
    return {name: (part, fields[name][1]) for name, part in zip(fields, record.parts, strict=True)}


def lines_of(kind: Any, names: str) -> int:
    """A bit for each cache line that some fields lie in. Spaces separate their names."""
    fields, lines = fields_of(layout_of(kind)), 0
    for part, offset in map(fields.__getitem__, names.split()):
        lines |= (2 << (offset + part.dtype.itemsize - 1) // CACHE_LINE) - (1 << offset // CACHE_LINE)
    return lines
