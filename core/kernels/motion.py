"""Ends a collision step: bodies take their new poses, and islands that have come to rest fall asleep."""

from .collision.colliders import place_colliders
from .collision.records import Collider, Workspace
from .collision.seams import note_floors
from .collision.sweep import may_have_tunnelled, safe_travel
from .compiler.language import Vec, lesser, stage, task
from .compiler.layout import lines_of
from .crew import for_each
from .elementary import turn_by
from .fetching import active_body, fetch_collider
from .geometry.mesh import move_vertices
from .glue.following import follow_carrier
from .maths import TINY, compose, length, normalised, rotate, squared
from .prediction import take_out_failing
from .sleep import count_down_to_sleep, is_simulated, settle, stabilize
from .state import DONE, DYNAMIC, Body, State

SNAGGED = 3  # steps; a ricochet is held back for fewer
GUARDED_LINES, STRUCK_LINES = lines_of(Body, "kind travel shove"), lines_of(Collider, "struck")
MOVED_LINES = lines_of(Body, "kind centre turn rotation can_sleep local_centre")
PLACED_LINES = lines_of(Collider, "geometry shape rotation local")


def _guard(state: State, work: Workspace, k: int) -> None:
    fetch_collider(state, k, STRUCK_LINES)
    body = active_body(state, k, GUARDED_LINES)
    body.guarded = is_simulated(body) and may_have_tunnelled(state, body)
    if body.guarded:
        body.guarded_travel = safe_travel(state, work, state.active[k], body)


def _floats_with_others(state: State, body: Body) -> bool:
    """Such bodies are held back together, so that their joints stay closed."""
    return is_simulated(body) and body.joint_count > 0 and not state.bodies[body.group].anchored


def _hold_back_groups(state: State) -> None:
    for k in range(state.active_count if state.joint_count else 0):
        body = state.bodies[state.active[k]]
        if body.guarded and _floats_with_others(state, body):
            leader = state.bodies[body.group]
            if squared(body.guarded_travel - body.travel) > squared(leader.held_back):
                leader.held_back = body.guarded_travel - body.travel


def _hold_back(body: Body, travel: Vec) -> None:
    """One that stays snagged, where contacts let it slide and the guard does not, would gather speed on the spot."""
    share = (length(travel) + TINY) / (length(body.travel) + TINY)
    body.snags = lesser(body.snags + 1, SNAGGED) if share < 0.5 and length(travel) < body.thickness else 0
    body.travel = travel
    if body.snags == SNAGGED:
        body.velocity *= share


def _move(state: State, work: Workspace, k: int) -> None:
    fetch_collider(state, k, PLACED_LINES)
    body = active_body(state, k, MOVED_LINES)
    if not body.awake or body.carried:
        return
    if _floats_with_others(state, body):
        _hold_back(body, body.travel + state.bodies[body.group].held_back)
    elif body.guarded:
        _hold_back(body, body.guarded_travel)
    else:
        body.snags = 0
    turn = body.turn if body.kind == DYNAMIC else turn_by(body.spin * state.dt)
    if squared(turn.v) > 0.0:
        body.rotation = normalised(compose(turn, body.rotation))
    body.centre += body.travel
    body.position = body.centre - rotate(body.rotation, body.local_centre)
    place_colliders(state, body)
    count_down_to_sleep(state, body)


@stage
def end_step(state: State) -> int:
    note_floors(state)
    take_out_failing(state)
    if state.stabilization:
        stabilize(state)
    for_each(state, task(_guard), 0, state.active_count, 32)
    _hold_back_groups(state)
    for_each(state, task(_move), 0, state.active_count, 32)
    for_each(state, task(follow_carrier), 0, state.active_count if state.glue.piece_count else 0, 32)
    pool = state.geometry
    for index in range(pool.count if len(pool.motions) else 0):
        if pool.shapes[index].speed > 0.0:
            move_vertices(pool, pool.shapes[index], state.dt)
    settle(state)
    return DONE
