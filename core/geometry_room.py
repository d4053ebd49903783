"""Which part of each pool a geometry holds, so that the room of those no longer used can be taken back."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .kernels.compiler.language import LANES
from .kernels.compiler.memory import Memory
from .kernels.geometry.hull import SCRATCH_SIZE
from .kernels.geometry.records import HULL, MAX_FACE_ENTRIES, MAX_HULL_VERTICES

# Kernels fill a hull's pools and count the items; Python fills a mesh's.
_HULL_COUNTERS = {"blocks": "block_count", "faces": "face_count", "corners": "corner_count", "links": "link_count"}
_HULL_FIRSTS = {"blocks": "first_block", "faces": "first_face", "corners": "first_corner", "links": "first_link"}
_FIRSTS = _HULL_FIRSTS | {"vertices": "first_vertex", "triangles": "first_triangle", "nodes": "first_node"}
_RECORD_WEIGHT = 16  # a geometry's record, in pool items of about the same size

Holding = dict[str, slice]


class Room:
    """Geometries keep their indices for life. Their items move down as gaps close."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._pool = memory, memory.fields["geometry"]
        self._holdings: dict[int, Holding] = {}  # in the order of their items
        self._free: list[int] = []
        self._ends = dict.fromkeys(_FIRSTS, 0)
        self._claimed: Holding = {}

    @property
    def weight(self) -> int:
        """Roughly how many items are held."""
        return sum(self._ends.values()) + _RECORD_WEIGHT * len(self._holdings)

    def held(self, pool: str) -> int:
        return self._ends[pool]

    def new_record(self) -> int:
        if self._free:
            return self._free.pop()
        index = int(self._pool["count"])
        self._memory.reserve("geometry.shapes", index + 1)
        self._pool["count"] = index + 1
        return index

    def claim(self, pool: str, count: int) -> tuple[int, NDArray[Any]]:
        """Items for the next geometry, and the index of the first."""
        items = self._claimed[pool] = self._extend(pool, count)
        return items.start, self._memory.reserve(f"geometry.{pool}", items.stop)[items]

    def reserve_hull(self, vertices: int) -> None:
        """Enough for the kernel to build a hull of at most this many."""
        reserve, ends = self._memory.reserve, self._ends
        reserve("geometry.drafts", 8 * MAX_HULL_VERTICES)
        reserve("geometry.scratch", SCRATCH_SIZE)
        reserve("geometry.blocks", ends["blocks"] + vertices // LANES + 1)
        reserve("geometry.faces", ends["faces"] + 2 * vertices)
        reserve("geometry.corners", ends["corners"] + MAX_FACE_ENTRIES * vertices)
        reserve("geometry.links", ends["links"] + MAX_FACE_ENTRIES * vertices)

    def settle(self, index: int, kind: int) -> None:
        """Give a geometry that has just been built all that was claimed or filled for it."""
        holding, self._claimed = self._claimed, {}
        if kind == HULL:
            for pool, counter in _HULL_COUNTERS.items():
                items = holding[pool] = slice(self._ends[pool], int(self._pool[counter]))
                self._ends[pool] = items.stop
        self._holdings[index] = holding

    def keep_only(self, used: set[int]) -> None:
        if self._holdings.keys() <= used:
            return
        shapes = self._memory["geometry.shapes"]
        for index in sorted(self._holdings.keys() - used):
            del self._holdings[index]
            shapes[index] = np.zeros((), shapes.dtype)
            self._free.append(index)
        self._ends = dict.fromkeys(_FIRSTS, 0)
        for index, holding in self._holdings.items():
            self._move_down(shapes[index], holding)
        for pool, counter in _HULL_COUNTERS.items():
            self._pool[counter] = self._ends[pool]
        colliders = self._memory["colliders"]
        for first in _HULL_FIRSTS.values():
            colliders["shape"][first] = shapes[first][colliders["geometry"]]

    def _extend(self, pool: str, count: int) -> slice:
        self._ends[pool] += count
        return slice(self._ends[pool] - count, self._ends[pool])

    def _move_down(self, shape: Any, holding: Holding) -> None:
        for pool, old in holding.items():
            new = holding[pool] = self._extend(pool, old.stop - old.start)
            array = self._memory[f"geometry.{pool}"]
            array[new] = array[old].copy()
            shape[_FIRSTS[pool]] = new.start
            if pool == "vertices" and shape["deforming"]:
                self._memory["geometry.motions"][new] = self._memory["geometry.motions"][old].copy()
