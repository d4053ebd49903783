"""For passes over the bodies, which would otherwise spend most of their time waiting for memory."""

from .compiler.language import lesser, prefetch, prefetch_fields
from .geometry.records import HULL, SMALL_HULL
from .state import Body, State

AHEAD = 8  # bodies


def active_body(state: State, k: int, lines: int) -> Body:
    """Meanwhile, fetch these lines of a later one."""
    prefetch_fields(state.bodies[state.active[lesser(k + AHEAD, state.active_count - 1)]], lines)
    return state.bodies[state.active[k]]


def fetch_collider(state: State, k: int, lines: int) -> None:
    """Of an active body that has been fetched, and is yet to come."""
    body = state.bodies[state.active[lesser(k + AHEAD // 2, state.active_count - 1)]]
    if body.collider_count:
        prefetch_fields(state.colliders[body.first_collider], lines)
        prefetch(state.glances[body.first_collider], 1)


def fetch_vertices(state: State, k: int) -> None:
    """Of a small hull whose collider has been fetched."""
    body = state.bodies[state.active[lesser(k + AHEAD // 4, state.active_count - 1)]]
    if body.collider_count:
        shape = state.colliders[body.first_collider].shape
        if shape.kind == HULL and shape.block_count <= SMALL_HULL:
            prefetch(state.geometry.blocks[shape.first_block], 2 * shape.block_count)
