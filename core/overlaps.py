"""Which of a shot's bodies start inside each other, as the solver's own collision detection sees them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .settings import ZERO
from .shot import Floats, FrameInput, Shot
from .simulation import Simulation

# Of the thinner body's thickness. It is more than the gap that two meshes keep, so shapes that only touch are sound.
HARMLESS = 0.05
_INSTANT = 1e-7  # s; too short for anything to move
_AT_REST = {"velocity": ZERO, "spin": ZERO, "can_sleep": False}


class Overlap(NamedTuple):
    """Moving `body` by `depth` along `normal` clears the deepest point. Surfaces that cross have no depth."""

    body: int
    other: int
    depth: float | None
    normal: Floats


def starting_overlaps(shot: Shot) -> list[Overlap]:
    """One for each pair that collides, deepest first. Characters, ragdolls and pieces are left out."""
    awake = [replace(body, settings=body.settings | _AT_REST, asleep=False, hold_speed=None) for body in shot.bodies]
    shot = replace(shot, tendons=[], pieces=[], bonds=None)
    simulation = Simulation(replace(shot, steps=1, bodies=awake, characters=[], fields=[], ragdolls=[]))
    simulation.advance(FrameInput(_INSTANT))
    engine = simulation._world._engine
    pairs, manifolds = engine.pairs_in_use(), engine.memory["manifolds"]
    # Leeway is the part of an overlap that is hidden from the solver; the rest is in the contact points.
    pairs = pairs[(pairs["first_manifold"] >= 0) & ((pairs["leeway"] > 0) | pairs["tangled"])]
    found = []
    for pair in pairs:
        shown, normal, at = -np.inf, np.zeros(3), pair["first_manifold"]
        while at >= 0:
            manifold = manifolds[at]
            if (own := -manifold["points"]["separation"][: manifold["count"]].min()) > shown:
                shown, normal = own, np.array(manifold["normal"])
            at = manifold["next"]
        depth = None if pair["tangled"] else float(shown + pair["leeway"])
        if depth is None or depth > HARMLESS * pair["size"]:
            found.append(Overlap(int(pair["body_a"]), int(pair["body_b"]), depth, normal))
    deepest: dict[frozenset[int], Overlap] = {}
    for overlap in sorted(found, key=lambda each: (-(each.depth or np.inf), each.body, each.other)):
        deepest.setdefault(frozenset(overlap[:2]), overlap)
    return list(deepest.values())
