"""Copies what a `Memory` must remember between steps to named arrays, and back."""

from collections.abc import Iterator, Mapping, MutableMapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .kernels.characters.records import Crowd
from .kernels.compiler.language import Record, Span
from .kernels.compiler.layout import Layout, fields_of, layout_of
from .kernels.compiler.memory import Memory
from .kernels.state import State

Arrays = Mapping[str, NDArray[Any]]


class Plan(NamedTuple):
    """Each name is that of a field, or of a record with all that is in it."""

    name: str
    kind: Any
    untouched: tuple[str, ...]  # neither saved nor overwritten
    scratch: tuple[str, ...]  # written before they are read, so they come back as zeros
    counters: tuple[tuple[str, str], ...] = ()  # spans that are unused from some count on


WORLD = Plan(
    "state",
    State,
    untouched=("crew", "threads", "query"),
    scratch=(
        *(
            "work",
            "solver",
            "mechanisms",
            "sketch",
            "touches",
            "stacked",
            "presses",
            "lots",
            "met",
            "met_ranges",
            "places",
        ),
        *("tree.centres", "tree.keys", "geometry.points", "geometry.drafts", "geometry.scratch"),
    ),
    counters=(
        ("bodies", "body_count"),
        ("joints", "joint_count"),
        ("colliders", "collider_count"),
        ("neighbours", "neighbour_count"),
        ("pairs", "pair_top"),
        ("manifolds", "manifold_top"),
    ),
)
CROWD = Plan("crowd", Crowd, untouched=("worlds",), scratch=("nearby", "orders", "touches", "pieces"))


class _Parts(NamedTuple):
    kept_bytes: NDArray[np.intp]  # of the record
    scratch_bytes: NDArray[np.intp]
    spans: dict[str, bool]  # whether each is kept


def _leaves(layout: Layout, start: int = 0, prefix: str = "") -> Iterator[tuple[str, Layout, int]]:
    for name, (part, offset) in fields_of(layout).items():
        if issubclass(part.kind, Record):
            yield from _leaves(part, start + offset, f"{prefix}{name}.")
        else:
            yield prefix + name, part, start + offset


def _among(name: str, names: tuple[str, ...]) -> bool:
    return name in names or name.partition(".")[0] in names


@cache
def _parts(plan: Plan) -> _Parts:
    layout, spans = layout_of(plan.kind), {}
    kept, scratch = np.zeros((2, layout.dtype.itemsize), np.bool_)
    for name, part, offset in _leaves(layout):
        if _among(name, plan.untouched):
            continue
        is_kept = not _among(name, plan.scratch)
        if part.kind is Span and not part.count:  # its header holds an address
            spans[name] = is_kept
        else:
            (kept if is_kept else scratch)[offset : offset + part.dtype.itemsize] = True
    return _Parts(np.flatnonzero(kept), np.flatnonzero(scratch), spans)


def _bytes(items: NDArray[Any]) -> NDArray[np.uint8]:
    return items.view(items.dtype.base).reshape(-1).view(np.uint8)


def _same(a: NDArray[np.uint8], b: NDArray[np.uint8]) -> bool:
    word = np.uint8 if len(a) % 4 else np.uint32
    return len(a) == len(b) and np.array_equal(a[:4096], b[:4096]) and np.array_equal(a.view(word), b.view(word))


def copy_out(memory: Memory, plan: Plan, latest: MutableMapping[str, NDArray[Any]]) -> Arrays:
    """Read-only bytes for each span. One that equals its copy in `latest` is shared, and any other replaces that."""
    parts, counters = _parts(plan), dict(plan.counters)
    arrays: dict[str, NDArray[Any]] = {
        plan.name: _bytes(memory._record)[parts.kept_bytes],
        f"{plan.name} lengths": np.array([len(memory[span]) for span in parts.spans]),
    }
    for span, is_kept in parts.spans.items():
        if is_kept and len(items := memory[span]):
            name, used = (
                f"{plan.name}.{span}",
                _bytes(items[: memory.fields[counters[span]]] if span in counters else items),
            )
            earlier = latest.get(name)
            arrays[name] = latest[name] = earlier if earlier is not None and _same(earlier, used) else used.copy()
    for array in arrays.values():
        array.flags.writeable = False
    return arrays


def copy_in(memory: Memory, plan: Plan, arrays: Arrays) -> None:
    """Spans get their old lengths exactly, since stages count on some being as long as others."""
    parts, record = _parts(plan), _bytes(memory._record)
    record[parts.kept_bytes], record[parts.scratch_bytes] = arrays[plan.name], 0
    for span, length in zip(parts.spans, arrays[f"{plan.name} lengths"].tolist(), strict=True):
        if len(memory[span]) != length:
            memory.empty(span)
        if length:
            items, saved = _bytes(memory.reserve(span, length)), arrays.get(f"{plan.name}.{span}", ())
            items[: len(saved)], items[len(saved) :] = saved, 0
