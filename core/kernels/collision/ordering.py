"""Puts neighbours in the order of the tree, and their pairs and manifolds in the order of the neighbours.

Each later pass then works through one region at a time, as does each thread, and reads memory from front to back.
"""

from ..compiler.language import Item, Span, copy_record, i32, task
from ..crew import for_each
from ..state import State
from .records import Workspace

ORDERED_FROM = 2000  # neighbours; fewer stay in the cache in any order
GATHERED_FROM = 8000  # manifolds, likewise


def _permute(records: Span[Item], places: Span[i32], count: int, spare: Item) -> None:
    """Move each to its place. One whose place is negative is overwritten."""
    for index in range(count):
        while places[index] >= 0 and places[index] != index:
            to = places[index]
            copy_record(spare, records[to])
            copy_record(records[to], records[index])
            copy_record(records[index], spare)
            places[index], places[to] = places[to], to


def _note_tree_place(state: State, work: Workspace, index: int) -> None:
    state.places[index] = state.colliders[state.neighbours[index].collider_a].place


def _sort_neighbours(state: State) -> None:
    starts, places, total = state.moved, state.places, 0  # `moved` is done with, and has room for each collider
    for_each(state, task(_note_tree_place), 0, state.neighbour_count, 512)
    for place in range(state.collider_count):
        starts[place] = 0
    for index in range(state.neighbour_count):
        starts[places[index]] += 1
    for place in range(state.collider_count):
        starts[place], total = total, total + starts[place]
    for index in range(state.neighbour_count):
        key = places[index]
        places[index], starts[key] = starts[key], starts[key] + 1
    _permute(state.neighbours, places, state.neighbour_count, state.work.neighbours)


def _gather_pairs(state: State) -> None:
    places, count = state.places, 0
    for index in range(state.pair_top):
        places[index] = -1
    for index in range(state.neighbour_count):
        near = state.neighbours[index]
        if near.pair >= 0:
            places[near.pair], near.pair, count = count, count, count + 1
    _permute(state.pairs, places, state.pair_top, state.work.pair)
    state.pair_top, state.free_pair = count, -1


def _gather_manifolds(state: State) -> None:
    """Once the pairs are gathered."""
    places, count = state.places, 0
    for index in range(state.manifold_top):
        places[index] = -1
    for index in range(state.pair_top):
        at = state.pairs[index].first_manifold
        state.pairs[index].first_manifold = count if at >= 0 else -1
        while at >= 0:
            manifold, places[at], count = state.manifolds[at], count, count + 1
            at, manifold.next = manifold.next, count if manifold.next >= 0 else -1
    _permute(state.manifolds, places, state.manifold_top, state.work.unread)
    state.manifold_top, state.free_manifold = count, -1


def keep_order(state: State) -> None:
    """Each is put right after as many changes as it has items, since one thread does most of the work."""
    if state.neighbour_count >= ORDERED_FROM and state.unsorted_neighbours > state.neighbour_count:
        _sort_neighbours(state)
        state.unsorted_neighbours = 0
    if state.manifold_top >= GATHERED_FROM and state.scattered_manifolds > state.manifold_top:
        _gather_pairs(state)
        _gather_manifolds(state)
        state.scattered_manifolds = 0
