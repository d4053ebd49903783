"""Brings one pair up to date, as cheaply as its motion allows."""

from ..compiler.language import Vec, cross, dot, greater, lesser
from ..geometry.records import CONE, CYLINDER, MESH
from ..geometry.tree import FLOAT32_ROUNDING
from ..glue.crumbling import give_room
from ..maths import HUGE, Z_AXIS, length, squared, times, transposed_times, unit
from ..state import Body, State
from ..tolerances import CONTACT_MARGIN, REUSE_MOTION, SAG, SHALLOW
from .box_batches import take_box_patch
from .colliders import describe
from .convex_pair import collide_convex, leave_by_entry
from .easing import JAMMED_PACE, ease, forgive, is_easing, review_pace, take_up_slack
from .manifolds import carry_manifolds, replace_manifolds
from .mesh_pair import collide_meshes, collide_with_mesh
from .pair_pool import free_pair, keep_pair, pair_of
from .patches import keep_patch, thin
from .records import Collider, Convex, Glance, Meeting, Neighbours, Pair, Workspace
from .seams import describe_floor, smooth_seam
from .separation import Axis, is_round
from .tangles import find_tangle, is_enclosed, is_gripped, may_straddle, untangle

CARRIED, AFRESH = -2, -1


def _headway(near: Neighbours, a: Glance, b: Glance) -> float:
    """Their separation along `apart` can fall no faster than this does."""
    return dot(a.centre - b.centre, near.apart) - a.spun - b.spun


def _reach(glance: Glance, moving: bool, normal: Vec, fall: float) -> float:
    return (greater(dot(glance.drift, normal) + fall * glance.dynamic, 0.0) + glance.stray) * moving


def is_still_apart(near: Neighbours, a: Glance, b: Glance, step_epoch: int, fall: Vec) -> bool:
    """`fall` is what gravity adds to a step's travel. Without branches, since their outcome is anyone's guess."""
    normal, along = near.apart, dot(fall, near.apart)
    reach = _reach(a, a.epoch >= step_epoch, -normal, -along) + _reach(b, b.epoch >= step_epoch, normal, along)
    return near.clearance + _headway(near, a, b) > reach


def _describe_meeting(state: State, meeting: Meeting, a: Body, b: Body, size: float) -> None:
    meeting.size, meeting.margin, meeting.foreseen = size, CONTACT_MARGIN * size + a.swing + b.swing, False
    meeting.closing = (a.velocity - b.velocity) * state.dt
    meeting.travel_a, meeting.travel_b, meeting.shove_a, meeting.shove_b = a.travel, b.travel, a.shove, b.shove
    describe_floor(state, meeting, a, b)


def _effective_shape(state: State, collider: Collider, other: Collider, room: Convex) -> Convex:
    """A convex mesh acts as its hull, except against a shape small enough to be inside it."""
    pool = state.geometry
    stand_in = pool.shapes[collider.geometry].stand_in if collider.shape.kind == MESH else -1
    if stand_in < 0 or other.shape.radius < 0.999 * collider.shape.radius:
        return collider.shape
    describe(room, pool.shapes[stand_in], stand_in)
    room.frame, room.centre = collider.shape.frame, collider.shape.centre
    return room


def _find_mesh_patches(state: State, work: Workspace, pair: Pair, shape: Convex, a: Collider, b: Collider) -> None:
    pool, fresh = state.geometry, pair.epoch < 0
    body_a, body_b = state.bodies[pair.body_a], state.bodies[pair.body_b]
    turn_a, turn_b, meeting = body_a.spin * state.dt, body_b.spin * state.dt, work.meeting
    meeting.closing += cross(turn_a, a.shape.centre - body_a.centre) - cross(turn_b, a.shape.centre - body_b.centre)
    meeting.turning = turn_a - turn_b
    if fresh:
        pair.enclosed = is_enclosed(pool, work, a, b)
    if shape.kind == MESH:
        collide_meshes(pool, work, a, b, pair.enclosed, state.dt)
    else:
        collide_with_mesh(pool, work, shape, a, b, pair.enclosed, state.dt)
    jammed = pair.pace <= JAMMED_PACE and pair.leeway > SHALLOW * work.meeting.size
    new_step = pair.epoch < state.step_epoch
    suspect = shape.kind == MESH if fresh else new_step and may_straddle(a, b, pair.epoch)
    unsided = shape.kind == MESH and pool.shapes[a.geometry].outward == 0.0  # it cannot tell which way it crossed
    if not pair.tangled and (suspect or ((fresh or jammed or unsided) and is_gripped(work))):
        find_tangle(pool, work, pair, shape, a, b)
    if pair.tangled:
        untangle(pool, work, pair, shape, a, b)


def _note_axis(state: State, work: Workspace, near: Neighbours, pair: Pair, axis: Axis) -> None:
    b = state.colliders[pair.collider_b].shape
    pair.axis = transposed_times(b.frame.axes, axis.normal)
    if work.patch_count == 0 and b.kind != MESH:
        near.apart = axis.normal
        headway = _headway(near, state.glances[near.collider_a], state.glances[near.collider_b])
        clearance = axis.separation - CONTACT_MARGIN * pair.size - headway
        near.clearance = clearance - FLOAT32_ROUNDING * abs(clearance)


def _find_patches(state: State, work: Workspace, near: Neighbours, pair: Pair, a: Collider, b: Collider) -> None:
    pool, work.patch_count = state.geometry, 0
    shape_a, shape_b = _effective_shape(state, a, b, work.probe), _effective_shape(state, b, a, work.triangle_b)
    if shape_a.kind == MESH or shape_b.kind == MESH:
        _find_mesh_patches(state, work, pair, shape_a, a, b)
    else:
        known = squared(pair.axis) > 0.0
        guess = unit(times(b.shape.frame.axes, pair.axis) if known else a.shape.centre - b.shape.centre, Z_AXIS)
        axis, _ = collide_convex(pool, work, shape_a, shape_b, guess, known)
        if known and axis.separation < -work.meeting.size:
            axis = leave_by_entry(pool, work, shape_a, shape_b, guess, axis)
        smooth_seam(pool, work, shape_a, shape_b)
        keep_patch(work)
        _note_axis(state, work, near, pair, axis)
    for k in range(work.patch_count):
        thin(work.patches[k], pair.size)


def _keeps_its_features(state: State, a: Convex, b: Convex) -> bool:
    """Contact points wander over curved and deforming surfaces, so those are found afresh at every step."""
    if a.kind == CYLINDER or a.kind == CONE or b.kind == CYLINDER or b.kind == CONE or (is_round(a) and is_round(b)):
        return False
    shapes = state.geometry.shapes
    return not (a.kind == MESH and shapes[a.geometry].speed > 0.0) and not (
        b.kind == MESH and shapes[b.geometry].speed > 0.0
    )


def _explicable_depth(state: State, pair: Pair, a: Body, b: Body, size: float) -> float:
    """How much overlap one step can add unseen. The solver removes that at once, or it would pile up."""
    if pair.epoch < 0:
        return SAG * size
    faceted = state.geometry.shapes[state.colliders[pair.collider_a].geometry].outward != 0.0  # B is a mesh too
    arc = (a.swing + b.swing) * greater(length(a.spin), length(b.spin)) * state.dt
    return (SHALLOW if faceted else SAG) * size + lesser(arc, SHALLOW * size)


def _allowance(state: State, pair: Pair, a: Glance, b: Glance) -> float:
    """How far the pair may have moved since its manifolds were made, given how far it will in this step."""
    share_a, share_b = 1.0 if a.epoch >= state.step_epoch else 0.0, 1.0 if b.epoch >= state.step_epoch else 0.0
    if (a.erratic and share_a > 0.0) or (b.erratic and share_b > 0.0):
        return 0.0
    motion = length(a.drift * share_a - b.drift * share_b) + a.swing * share_a + b.swing * share_b
    return REUSE_MOTION * pair.size - motion


def has_barely_moved(state: State, near: Neighbours) -> bool:
    if near.pair < 0 or not state.pairs[near.pair].reusable:
        return False
    pair, a, b = state.pairs[near.pair], state.glances[near.collider_a], state.glances[near.collider_b]
    left = _allowance(state, pair, a, b) - (a.spun + b.spun - pair.built_spun)
    return left > 0.0 and squared(a.centre - b.centre - pair.built_offset) < left * left


def _renew_manifolds(state: State, work: Workspace, near: Neighbours, pair: Pair, source: int) -> None:
    glance_a, glance_b = state.glances[pair.collider_a], state.glances[pair.collider_b]
    a, b = state.colliders[pair.collider_a], state.colliders[pair.collider_b]
    body_a, body_b, near.clearance = state.bodies[pair.body_a], state.bodies[pair.body_b], -HUGE
    if source == AFRESH:
        _describe_meeting(state, work.meeting, body_a, body_b, pair.size)
        _find_patches(state, work, near, pair, a, b)
    else:
        _note_axis(state, work, near, pair, take_box_patch(state, work, pair, source))
    lasting = _allowance(state, pair, glance_a, glance_b) > 0.0 and _keeps_its_features(state, a.shape, b.shape)
    pair.reusable = lasting and not (work.meeting.foreseen or pair.tangled)
    pair.built_offset, pair.built_spun = glance_a.centre - glance_b.centre, glance_a.spun + glance_b.spun
    if work.patch_count or pair.first_manifold >= 0:
        surprise = replace_manifolds(state, work, pair)
        if surprise > _explicable_depth(state, pair, body_a, body_b, pair.size):
            pair.leeway, pair.rammed = pair.leeway + surprise, pair.epoch >= 0 and (pair.rammed or pair.leeway == 0.0)


def _is_worth_keeping(state: State, near: Neighbours, pair: Pair) -> bool:
    if pair.first_manifold >= 0 or state.colliders[near.collider_b].shape.kind == MESH:
        return True
    a, b, fall = state.glances[near.collider_a], state.glances[near.collider_b], state.gravity * (state.dt * state.dt)
    return pair.reusable and not is_still_apart(near, a, b, state.step_epoch, fall)


def update_pair(state: State, work: Workspace, near: Neighbours, source: int) -> None:
    """`source` is CARRIED, AFRESH, or the lane of `work.boxes` that holds its patch."""
    pair = pair_of(state, work, near)
    new_step = pair.epoch < state.step_epoch
    forgive(state, pair)
    if new_step and is_easing(pair):
        review_pace(state, pair, pair.size)
    if source == CARRIED:
        carry_manifolds(state, pair)
    else:
        _renew_manifolds(state, work, near, pair, source)
    if pair.slack > 0.0 and state.colliders[pair.collider_b].shape.kind == MESH:
        pair.slack = 0.0  # triangles have no depth to spare
    if is_easing(pair):
        ease(state, pair, pair.size, new_step)
    if new_step and pair.slack > 0.0:
        take_up_slack(state, pair)
    if state.glue.crumbling > 0.0:
        give_room(state, pair)
    near.epoch = pair.epoch = state.epoch
    if not _is_worth_keeping(state, near, pair):
        if near.pair >= 0:
            free_pair(state, near)
    elif near.pair < 0:
        keep_pair(state, near, pair)
