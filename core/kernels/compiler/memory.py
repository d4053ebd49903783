"""The memory that stages work in: one record, and a growable array behind each of its spans."""

import ctypes
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .language import CACHE_LINE, Record, Span
from .layout import Layout, fields_of, layout_of
from .loader import load_kernels
from .stages import FAULT

SPARE = 1 << 16  # bytes; a span grows by half, but by no more than this or a 32nd
ROOM = 2  # times a span's length is set aside for it to grow into, which takes no memory until it is written to


def _aligned_zeros(dtype: np.dtype[Any], count: int) -> NDArray[Any]:
    raw = np.zeros(dtype.itemsize * count + CACHE_LINE, np.uint8)
    return np.ndarray((count,), dtype, raw, -raw.ctypes.data % CACHE_LINE)


def _spans(layout: Layout, record: Any, prefix: str = "") -> Iterator[tuple[str, np.dtype[Any], Any]]:
    """The dotted name, item type and header of each span in a record and in the records within it."""
    for name, (part, _) in fields_of(layout).items():
        if part.kind is Span and not part.count:
            yield prefix + name, part.parts[0].dtype, record[name]
        elif issubclass(part.kind, Record):
            yield from _spans(part, record[name], f"{prefix}{name}.")


class Memory:
    """`fields[name]` is a plain field and `memory["dotted.name"]` the array behind a span, which growing replaces."""

    def __init__(self, kind: Any) -> None:
        layout = layout_of(kind)
        self._entries = load_kernels()
        self._record = _aligned_zeros(layout.dtype, 1)
        self._address = self._record.ctypes.data
        self._fault = (ctypes.c_int64 * 2)()
        self.fields: Any = self._record[0]
        spans = list(_spans(layout, self.fields))
        self._items = {name: item for name, item, _ in spans}
        self._headers = {name: header for name, _, header in spans}
        self._rooms: dict[str, NDArray[Any]] = {}
        self._arrays: dict[str, NDArray[Any]] = {name: np.zeros(0, item) for name, item, _ in spans}

    def __getitem__(self, span: str) -> NDArray[Any]:
        return self._arrays[span]

    @property
    def nbytes(self) -> int:
        return self._record.nbytes + sum(array.nbytes for array in self._arrays.values())

    def reserve(self, span: str, count: int) -> NDArray[Any]:
        """Grow a span to at least `count` items, keeping its contents. New items are zero."""
        old = self._arrays[span]
        if count > len(old):
            spare = min(len(old) // 2, max(len(old) // 32, SPARE // self._items[span].itemsize))
            length, room = max(int(count), len(old) + spare), self._rooms.get(span, old)
            if length > len(room):
                room = _aligned_zeros(self._items[span], ROOM * length if len(old) else length)
                ctypes.memmove(room.ctypes.data, old.ctypes.data, old.nbytes)
            grown = room[:length], (room.ctypes.data, length), room
            self._arrays[span], self._headers[span][:], self._rooms[span] = grown  # with no call to interrupt between
        return self._arrays[span]

    def empty(self, span: str) -> None:
        nothing = np.zeros(0, self._items[span])
        self._arrays[span], self._headers[span][:], self._rooms[span] = nothing, 0, nothing

    def share(self, span: str, other: "Memory") -> None:
        """Make another memory's record the one item of a span."""
        self._headers[span][:], self._shared = (other._address, 1), other._record

    def run(self, stage: Any) -> int:
        result = self._entries[stage.__name__](self._address, self._fault)
        if result == FAULT:
            place, index = self._fault
            raise IndexError(f"index {index} is out of range at {ctypes.string_at(place).decode()}")
        return result
