"""Gives neighbours a `Pair` while there is something to remember about them, and pairs their manifolds.

Which records they get depends on the threads' timing, so nothing may depend on their indices.
"""

from ..compiler.language import copy_record, lesser
from ..crew import release_lock, take_lock
from ..maths import transposed_times
from ..state import State
from .easing import FIRST_PACE
from .records import Neighbours, Pair, Workspace


def is_touching(state: State, near: Neighbours) -> bool:
    return near.pair >= 0 and state.pairs[near.pair].first_manifold >= 0


def pair_of(state: State, work: Workspace, near: Neighbours) -> Pair:
    """Their own, or else one that lasts only until it is kept or the next is asked for."""
    if near.pair >= 0:
        return state.pairs[near.pair]
    pair, a, b = work.pair, state.colliders[near.collider_a], state.colliders[near.collider_b]
    pair.collider_a, pair.collider_b, pair.body_a, pair.body_b = near.collider_a, near.collider_b, a.body, b.body
    pair.epoch, pair.first_manifold, pair.size = near.epoch, -1, lesser(a.size, b.size)
    pair.reusable = pair.enclosed = pair.tangled = pair.rammed = False
    pair.slack = pair.leeway = pair.nudge = pair.pressed = 0.0
    pair.axis, pair.pace = transposed_times(b.shape.frame.axes, near.apart), FIRST_PACE
    return pair


def keep_pair(state: State, near: Neighbours, pair: Pair) -> None:
    take_lock(state)
    near.pair = state.free_pair
    if near.pair < 0:
        near.pair, state.pair_top = state.pair_top, state.pair_top + 1
    else:
        state.free_pair = state.pairs[near.pair].first_manifold
    release_lock(state)
    copy_record(state.pairs[near.pair], pair)


def free_pair(state: State, near: Neighbours) -> None:
    """With its manifolds."""
    pair = state.pairs[near.pair]
    take_lock(state)
    while pair.first_manifold >= 0:
        _free_manifold(state, pair)
    pair.first_manifold, state.free_pair, near.pair = state.free_pair, near.pair, -1
    release_lock(state)


def _free_manifold(state: State, pair: Pair) -> None:
    index = pair.first_manifold
    pair.first_manifold = state.manifolds[index].next
    state.manifolds[index].next, state.free_manifold = state.free_manifold, index


def add_manifolds(state: State, pair: Pair, count: int) -> None:
    """A negative count takes some away."""
    take_lock(state)
    for _ in range(count):
        index, state.scattered_manifolds = state.free_manifold, state.scattered_manifolds + 1
        if index < 0:
            index, state.manifold_top = state.manifold_top, state.manifold_top + 1
        else:
            state.free_manifold = state.manifolds[index].next
        state.manifolds[index].next, pair.first_manifold = pair.first_manifold, index
    for _ in range(-count):
        _free_manifold(state, pair)
    release_lock(state)
