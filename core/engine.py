"""A world's memory, and the order in which stages run over it."""

from collections import defaultdict
from collections.abc import Callable
from math import inf
from typing import Any
from weakref import WeakValueDictionary

from numpy.typing import NDArray

from .crew import Crew
from .kernels import catalogue as stages
from .kernels.collision.records import LOTS_AT_LEAST, MAX_LOT
from .kernels.compiler.language import LANES
from .kernels.compiler.memory import Memory
from .kernels.glue.records import CLOSING, JUDGING, OPENING, TENDING
from .kernels.solver.records import REGION_SLOTS
from .kernels.state import AGAIN, DONE, DYNAMIC, FULL, State

# Of one collision step, while blows go on breaking glued clusters up. In a big collapse they never stop.
MOST_SOLVES, MOST_SOLVES_OF_MANY, MANY_TOUCHES = 6, 3, 2000
_BY_SLOT = (
    "slot_bodies velocities inverses traits moved turns pushes keeps carried before islands root_slots shedding spare "
    "vigour colour_masks border_masks"
).split()
_GROWN = {  # the spans that each field of `Wanted` is the length of
    "neighbours": ("neighbours", "places"),
    "manifolds": ("manifolds", "places"),
    "touches": ("touches", "stacked"),
    "links": ("mechanisms.links", "mechanisms.items", "mechanisms.chosen"),
    **{name: (name,) for name in ("met", "pairs")},
    **{name: (f"solver.{name}",) for name in ("contact_batches", "joint_batches", "joint_rows")},
    **{name: (f"mechanisms.{name}",) for name in ("rows", "extras", "terms", "dense")},
}


def tree_nodes(items: int) -> int:
    """At least as many nodes as a tree of this many items has."""
    return items // (LANES - 1) + 12


class Engine:
    def __init__(self) -> None:
        self.memory = Memory(State)
        self.state = self.memory.fields
        self.state["free_pair"], self.state["free_manifold"], self.state["impact_speed"] = -1, -1, inf
        self._glue = self.state["glue"]
        self.crew = Crew(self.memory)
        self.edited = False
        self.displaced: set[int] | None = None  # bodies edited since the last query; None if any may have moved
        self.rearrangements = 0  # counts those edits, for the caches of characters
        self.presses: list[Any] = []  # of the last step
        self.before_collision_step: Callable[[int, int], object] | None = None  # given its number, and their count
        self.latest_copies: WeakValueDictionary[str, Any] = WeakValueDictionary()  # for checkpoints to share
        self._free: dict[tuple[str, int], list[int]] = defaultdict(list)
        self._leaving: list[tuple[str, int, int]] = []

    def claim(self, span: str, counter: str, count: int = 1) -> int:
        """Return the index of the first of some unused items of a span."""
        self.edited = True
        if free := self._free[span, count]:
            return free.pop()
        first = int(self.state[counter])
        self.memory.reserve(span, first + count)
        self.state[counter] = first + count
        return first

    def release(self, span: str, first: int, count: int = 1) -> None:
        """They are free once a step has cleared away the pairs and islands that refer to them."""
        self._leaving.append((span, first, count))
        self.edited = True

    def reserve_tree_room(self, items: int) -> None:
        for span in ("tree.items", "tree.centres", "tree.keys", "work.hits", "work.inner_hits"):
            self.memory.reserve(span, items)

    def apply_edits(self) -> None:
        if not self.edited:
            return
        self._free_building_room()
        reserve = self.memory.reserve
        bodies, joints, colliders = (int(self.state[f"{name}_count"]) for name in ("body", "joint", "collider"))
        for span in ("active", "roots", "sags", "body_leaves", "solver.body_slots"):
            reserve(span, bodies)
        reserve("live_joints", joints)
        for span in ("glances", "refitted", "moved", "met_ranges"):
            reserve(span, colliders)
        reserve("tree.nodes", tree_nodes(colliders))
        for span in ("old_leaves", "solver.leaf_slots"):
            reserve(span, colliders // LANES + 1)
        self.reserve_tree_room(colliders)
        slots = bodies + 2 * LANES
        if joints:  # each end that moves without being simulated has a slot of its own
            records = self.memory["bodies"][:bodies]
            slots += int(records["joint_count"][records["kind"] != DYNAMIC].sum())
        if pieces := int(self.state["glue"]["piece_count"]):
            slots += 2 * joints
            for span, count in (("nodes", pieces), ("queue", pieces), ("listed", self.state["glue"]["bond_count"])):
                reserve(f"sketch.{span}", count)
            for span in ("before", "rushes", "budgets"):
                reserve(f"sketch.{span}", bodies)
            reserve("glue.ties", joints)
        for span in _BY_SLOT:
            reserve(f"solver.{span}", slots)
        reserve("solver.body_batches", slots // LANES)
        reserve("solver.regions", slots // REGION_SLOTS + 1)
        self.memory.run(stages.apply_edits)
        self.edited, self.state["stirred"] = False, True

    def _free_building_room(self) -> None:
        """That of shapes which are now built. A large mesh needs far more than the broad phase does."""
        if len(self.memory["tree.keys"]) > 2 * self.state["collider_count"]:
            self.memory.empty("tree.centres")
            self.memory.empty("tree.keys")
        for span in ("points", "drafts", "scratch"):
            self.memory.empty(f"geometry.{span}")

    def form_clusters(self) -> None:
        """Before a shove. Forming them merges their pieces' momenta, so a shove that came first would break nothing."""
        if self._glue["piece_count"]:
            self.apply_edits()
            if self._glue["rebuilt"]:
                self._tend_glue(OPENING)
                self._tend_glue(CLOSING)

    def step(self, seconds: float) -> None:
        self.displaced = None
        self.apply_edits()
        self.state["seconds"], self.presses = seconds, []
        if self.state["doll_count"]:
            self.memory.run(stages.guide_ragdolls)
        try:
            self._tend_glue(OPENING)
            if steps := self.memory.run(stages.open_frame):
                with self.crew.at_work(steps):
                    for step in range(steps):
                        if self.before_collision_step:
                            self.before_collision_step(step, steps)
                        self.collision_step()
        finally:
            self._tend_glue(CLOSING)
        self.run(stages.close_frame)
        while seconds and self._leaving:
            span, first, count = self._leaving.pop()
            self._free[span, count].append(first)

    def collision_step(self) -> None:
        self._solve()
        for solves in range(1, MOST_SOLVES + 1 if self._glue["piece_count"] else 0):
            self.memory.reserve("sketch.blows", 2 * self.state["manifold_top"] + self._glue["piece_count"])
            most = MOST_SOLVES if self.state["touch_count"] < MANY_TOUCHES else MOST_SOLVES_OF_MANY
            self._glue["may_repeat"] = solves < most
            if self._tend_glue(JUDGING) != AGAIN:
                break
            self._solve()
        self.run(stages.end_step)
        self._tend_glue(TENDING)
        if count := self.state["press_count"]:
            self.presses.append(self.memory["presses"][:count].copy())

    def _tend_glue(self, phase: int) -> int:
        if not self._glue["piece_count"]:
            return DONE
        self._glue["phase"] = phase
        return self.memory.run(stages.tend_glue)

    def _solve(self) -> None:
        self.run(stages.begin_step)
        self.run(stages.find_pairs)
        while self.run(stages.collide) == AGAIN:
            self.run(stages.find_pairs)
        self.run(stages.choose_effort)
        if self.state["reporting"]:
            self.memory.reserve("presses", self.state["touch_count"])
        self.run(stages.solve)

    def pairs_in_use(self) -> NDArray[Any]:
        """A copy, in an order that does not depend on the threads."""
        indices = self.memory["neighbours"]["pair"][: self.state["neighbour_count"]]
        return self.memory["pairs"].take(indices[indices >= 0])

    def run(self, stage: Any) -> int:
        """Grow whatever the stage finds full, until it is done."""
        while (status := self.memory.run(stage)) == FULL:
            self._grow()
        return status

    def _grow(self) -> None:
        reserve, wanted = self.memory.reserve, self.state["wanted"]
        try:
            for name, spans in _GROWN.items():
                reserve(spans[0], wanted[name])
        finally:  # even if interrupted, since kernels check only the first of each kind
            for first, *others in _GROWN.values():
                for span in others:
                    reserve(span, len(self.memory[first]))
            reserve("lots", len(self.memory["neighbours"]) // MAX_LOT + LOTS_AT_LEAST + 1)
            reserve("solver.contact_batches", len(self.memory["touches"]) // LANES)  # or `solve` would start twice
            reserve("solver.lane_touches", len(self.memory["solver.contact_batches"]) * LANES)
