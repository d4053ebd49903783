"""Takes in what Python changed between steps."""

from .collision.colliders import bound_motion, describe, note_moved, place_colliders
from .collision.pair_pool import is_touching
from .compiler.language import stage
from .mass import update_inverse_inertia, update_mass, without_locked
from .maths import ZERO, Pose, empty_bounds, relative, rotate, symmetric_times
from .prediction import renew_pairs
from .sleep import halt, note_pushes, wake_if_dynamic, wake_jointed
from .state import CHANGED_GRIP, CHANGED_MASS, CHANGED_PAIRS, CHANGED_PLACE, DONE, DYNAMIC, STATIC, Body, State


def _in_body(state: State, index: int, frame: Pose) -> Pose:
    return frame if index < 0 else relative(Pose(state.bodies[index].position, state.bodies[index].rotation), frame)


def _apply_impulses(body: Body) -> None:
    if body.has_impulse:
        update_inverse_inertia(body)
        body.velocity += body.pending_impulse * body.inverse_mass
        body.spin += symmetric_times(body.inverse_inertia, body.pending_angular_impulse)


def _wake_regripped(state: State) -> None:
    """What rests on a body whose friction has changed may now slide."""
    for index in range(state.neighbour_count):
        if is_touching(state, state.neighbours[index]):
            pair = state.pairs[state.neighbours[index].pair]
            if (state.bodies[pair.body_a].changed | state.bodies[pair.body_b].changed) & CHANGED_GRIP:
                wake_if_dynamic(state, pair.body_a)
                wake_if_dynamic(state, pair.body_b)


def _tell_glue(state: State, body: Body) -> None:
    piece = state.glue.pieces[body.piece]
    piece.edited = state.glue.clusters[piece.cluster].edited = True
    state.glue.rebuilt |= body.changed & (CHANGED_MASS | CHANGED_PLACE) != 0


def _refresh(state: State, body: Body) -> None:
    if body.piece >= 0:
        _tell_glue(state, body)
    if body.failed:
        body.kind = STATIC
    if body.changed & CHANGED_MASS:
        update_mass(state, body)
    body.centre = body.position + rotate(body.rotation, body.local_centre)
    body.inverse_mass = without_locked(ZERO + 1.0 / body.total_mass, body.lock_position)
    if body.kind == STATIC or not body.awake:
        halt(body)
    elif body.kind == DYNAMIC:
        body.velocity = without_locked(body.velocity, body.lock_position)
        body.spin = without_locked(body.spin, body.lock_rotation)
        _apply_impulses(body)
    note_pushes(body)
    body.quiet_time = 0.0
    body.pending_impulse, body.pending_angular_impulse, body.has_impulse = ZERO, ZERO, False
    for index in range(body.first_collider, body.first_collider + body.collider_count):
        state.glances[index].spun += body.radius  # so that its manifolds are made afresh, with its new materials
    if body.changed & CHANGED_PAIRS:
        for index in range(body.first_collider, body.first_collider + body.collider_count):
            collider = state.colliders[index]
            geometry = state.geometry.shapes[collider.geometry]
            describe(collider.shape, geometry, collider.geometry)
            state.glances[index].spun, state.glances[index].epoch = 0.0, 0
            collider.size = geometry.thickness if body.kind == DYNAMIC else geometry.radius
        place_colliders(state, body)
        renew_pairs(state, body)
        body.travel, body.shove, body.swing = ZERO, ZERO, 0.0
        bound_motion(state, body)


@stage
def apply_edits(state: State) -> int:
    for index in range(state.collider_count):
        collider = state.colliders[index]
        if collider.body < 0 and collider.geometry >= 0:  # just retired
            note_moved(state, index)
            collider.renewed, collider.geometry, collider.fat = True, -1, empty_bounds()
    changes = 0
    for index in range(state.body_count):
        changes |= state.bodies[index].changed
    if changes & CHANGED_GRIP:
        _wake_regripped(state)
    for index in range(state.body_count):
        body = state.bodies[index]
        if body.changed & CHANGED_PLACE:
            wake_jointed(state, index)
        if body.changed:
            _refresh(state, body)
            body.changed = 0
    for index in range(state.joint_count):
        joint = state.joints[index]
        if not joint.anchored:
            joint.frame_a, joint.frame_b = (
                _in_body(state, joint.body_a, joint.frame_a),
                _in_body(state, joint.body_b, joint.frame_b),
            )
            joint.anchored = True
    return DONE
