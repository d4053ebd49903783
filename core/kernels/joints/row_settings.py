"""Copies one joint's locks, limits and drives into its lane of a batch."""

from math import pi

from ..compiler.language import Lane, Vec, Vector, greater, lane, lesser
from ..elementary import rotation_vector, turn_by
from ..maths import HUGE, ZERO, Quat, Quaternion, compose, inverse, largest, length, squared, unrotate
from ..sleep import is_simulated
from ..solver.records import rows_of
from ..state import State
from .records import (
    CONE,
    COORDINATES,
    FIRST_FRICTION,
    FIRST_LIMIT,
    FIRST_PASSIVE,
    REACH,
    ROWS,
    SLERP,
    Joint,
    JointBatch,
    first_direction,
)

MOST_ACCELERATION = 2e4  # m/s², of all that a drive may have to move
NEARLY_HALF_TURN = 2.5  # rad of swing, within which whole turns of twist can be told apart


def own_row(joint: Joint, row: int) -> int:
    """The joint's row or axis that a batch's stands for."""
    return row - row % 3 + (row + joint.twist_axis) % 3 if row < REACH else row


def is_locked(joint: Joint, axis: int) -> bool:
    return joint.lower[axis] == joint.upper[axis]


def is_geared(joint: Joint) -> bool:
    return joint.gear_ratio != 1.0 and joint.damping[3] > 0.0


def _uses(joint: Joint, row: int) -> bool:
    if row >= FIRST_PASSIVE:
        return row == joint.passive_row and not is_locked(joint, first_direction(row))
    if row == REACH:
        return joint.reach_axes[0] or joint.reach_axes[1] or joint.reach_axes[2]
    if row == CONE:
        return joint.cone[0] > 0.0
    if row >= FIRST_LIMIT:
        axis = row - FIRST_LIMIT
        return not is_locked(joint, axis) and (joint.lower[axis] > -HUGE or joint.upper[axis] < HUGE)
    if row >= FIRST_FRICTION:
        return joint.friction + joint.friction_coefficient > 0.0 and not is_locked(joint, row - FIRST_FRICTION)
    driven = joint.stiffness[row] + joint.damping[row] > 0.0 and not (row == 3 and is_geared(joint))
    return driven and (not is_locked(joint, row) or (row >= 3 and joint.aim != COORDINATES))


def rows_used(joint: Joint) -> int:
    used = 0
    for row in range(ROWS):
        used |= _uses(joint, own_row(joint, row)) << row
    return used | (0b111000 if joint.aim != COORDINATES else 0)


def _flag(on: bool) -> float:
    return 1.0 if on else 0.0


def clear_row(row: Lane) -> None:
    row.used = row.impulse = row.lower = row.upper = row.target_rate = row.target_velocity = row.side = row.error = 0.0
    row.stiffness = row.damping = row.per_mass = row.restitution = row.max_impulse = row.bounce = row.mass = 0.0


def _greatest_force(state: State, joint: Joint, axis: int) -> float:
    """Even a drive with no limit stalls in the end, or it would push its link through a wall."""
    most = 0.0
    for index in (joint.body_a, joint.body_b):
        if index >= 0 and is_simulated(state.bodies[index]):
            body = state.bodies[index]
            mass = greater(body.group_mass, state.bodies[body.island].heaviest)
            lever = body.radius + length((joint.frame_a if index == joint.body_a else joint.frame_b).position)
            most = greater(most, mass if axis < 3 else greater(mass * lever, largest(body.moments)))
    return MOST_ACCELERATION * most


def _load_drive(state: State, row: Lane, joint: Joint, axis: int, turns: float) -> None:
    row.lower = joint.target[axis] - turns
    if joint.easing:
        rate = (joint.target[axis] - joint.old_target[axis]) / state.seconds
        row.lower, row.target_rate = joint.old_target[axis] + rate * state.elapsed - turns, rate
    row.stiffness, row.damping = joint.stiffness[axis], lesser(joint.damping[axis], HUGE)
    row.target_velocity, row.per_mass = joint.target_velocity[axis], _flag(joint.accelerates[axis])
    row.max_impulse = lesser(joint.max_force[axis], _greatest_force(state, joint, axis)) * state.solver.h
    if axis == 3 and joint.free_spin:
        row.side = 1.0 if joint.target_velocity[axis] >= 0.0 else -1.0
        if joint.target_velocity[axis] == 0.0:
            row.max_impulse = 0.0


def _load_limit(row: Lane, joint: Joint, limit: int, lower: float, upper: float) -> None:
    row.stiffness, row.damping = joint.limit_stiffness[limit], joint.limit_damping[limit]
    row.restitution = joint.limit_restitution[limit]
    if joint.limit_stiffness[limit] + joint.limit_damping[limit] > 0.0:
        margin = lesser(joint.limit_margin[limit], 0.5 * (upper - lower))
        lower, upper = lower + margin, upper - margin
    row.lower, row.upper = greater(lower, -HUGE), lesser(upper, HUGE)


def _bearing_load(state: State, joint: Joint) -> float:
    """The force on the locked axes alone, which leaves out the friction's own."""
    frame = joint.frame_a.rotation
    if joint.body_a >= 0:
        frame = compose(state.bodies[joint.body_a].rotation, frame)
    locked = Vector(_flag(is_locked(joint, 0)), _flag(is_locked(joint, 1)), _flag(is_locked(joint, 2)))
    return length(unrotate(frame, joint.force) * locked)


def _load_row(state: State, row: Lane, joint: Joint, k: int, turns: float) -> None:
    own = own_row(joint, k)
    clear_row(row)
    if not (joint.rows_used >> k & 1 and (k >= FIRST_FRICTION or _uses(joint, own))):
        return
    row.used, row.impulse = 1.0, joint.row_forces[own] * state.solver.h
    limit = own - FIRST_LIMIT
    if k < FIRST_FRICTION:
        _load_drive(state, row, joint, own, turns)
    elif k < FIRST_LIMIT:  # a motor that seeks rest
        load = _bearing_load(state, joint)
        row.damping, row.max_impulse = HUGE, (joint.friction + joint.friction_coefficient * load) * state.solver.h
    elif k >= FIRST_PASSIVE:
        row.stiffness, row.damping, row.lower = (
            joint.spring_stiffness,
            joint.viscous_friction,
            joint.spring_rest - turns,
        )
        row.max_impulse = HUGE
    elif k == REACH:
        _load_limit(row, joint, limit, joint.min_reach if joint.min_reach > 0.0 else -HUGE, joint.max_reach)
    elif k == CONE:
        _load_limit(row, joint, limit, -HUGE, 0.0)
    else:
        _load_limit(row, joint, limit, joint.lower[limit] - turns, joint.upper[limit] - turns)


def _cycled_vector(joint: Joint, v: Vec) -> Vec:
    first = joint.twist_axis
    return Vector(v[first], v[(first + 1) % 3], v[(first + 2) % 3])


def _locked_values(joint: Joint, first: int) -> tuple[Vec, Vec]:
    x, y, z = own_row(joint, first), own_row(joint, first + 1), own_row(joint, first + 2)
    flags = Vector(_flag(is_locked(joint, x)), _flag(is_locked(joint, y)), _flag(is_locked(joint, z)))
    values = Vector(joint.lower[x], joint.lower[y], joint.lower[z])
    return flags, lesser(greater(values, -HUGE), HUGE) * flags


def _widest(joint: Joint, axis: int) -> float:
    own = own_row(joint, axis)
    return joint.cone[axis - 4] if joint.cone[0] > 0.0 else greater(-joint.lower[own], joint.upper[own])


def _load_locks(batch: JointBatch, place: int, joint: Joint, turns: float) -> None:
    one = lane(batch, place)
    (shifts, one.locked_shift), (turning, angles) = _locked_values(joint, 0), _locked_values(joint, 3)
    one.locked_turns, one.locked_angles = turning, angles - Vector(turns * turning.x, 0.0, 0.0)
    one.pinned = _flag(shifts.x * shifts.y * shifts.z > 0.0 and squared(one.locked_shift) == 0.0)
    hinged = turning.y * turning.z
    in_basis = Vector(turning.x if hinged else turning.x + turning.y + turning.z, hinged, hinged)
    for k in range(6):
        locked = one.locks[k].locked = shifts[k] if k < 3 else in_basis[k - 3]
        batch.locked |= (locked > 0.0) << k
    y, z = _widest(joint, 4), _widest(joint, 5)
    flat_y = y < 0.5 * pi and (z > NEARLY_HALF_TURN or turning.y > turning.z) and joint.cone[0] == 0.0
    flat_z = z < 0.5 * pi and (y > NEARLY_HALF_TURN or turning.z > turning.y) and joint.cone[0] == 0.0
    one.latitudes = Vector(0.0, _flag(flat_y), _flag(flat_z and not flat_y))


def counts_turns(joint: Joint) -> bool:
    return greater(_widest(joint, 4), _widest(joint, 5)) <= NEARLY_HALF_TURN


def _target_now(state: State, joint: Joint) -> tuple[Quat, Vec]:
    if not joint.easing:
        return joint.target_rotation, ZERO
    spin = rotation_vector(compose(joint.target_rotation, inverse(joint.old_target_rotation))) / state.seconds
    return compose(turn_by(spin * state.elapsed), joint.old_target_rotation), spin


def load_rows(state: State, batch: JointBatch, place: int, joint: Joint, turns: float) -> None:
    """`turns` is the part of the twist that is kept out of float32."""
    one = lane(batch, place)
    _load_locks(batch, place, joint, turns)
    for at in range(batch.row_count):
        k, row = batch.row_numbers[at], lane(rows_of(state.solver, batch)[at], place)
        _load_row(state, row, joint, k, turns if k == 3 or k == FIRST_LIMIT + 3 or k == FIRST_PASSIVE + 1 else 0.0)
        batch.sprung = batch.sprung or row.stiffness > 0.0 or (k >= 3 and joint.aim == SLERP)
    flags = Vector(_flag(joint.reach_axes[0]), _flag(joint.reach_axes[1]), _flag(joint.reach_axes[2]))
    one.reach_axes, one.aim, one.gear_ratio = _cycled_vector(joint, flags), float(joint.aim), joint.gear_ratio
    one.cone = Vector(1.0, joint.cone[0], joint.cone[1]) if joint.cone[0] > 0.0 else ZERO + 1.0
    target, spin = _target_now(state, joint)
    one.target_rotation = Quaternion(target.w, _cycled_vector(joint, target.v))
    one.target_turning = _cycled_vector(joint, spin * 0.5)
    batch.aims_at_pose = batch.aims_at_pose or joint.aim != COORDINATES
    one.armature, one.effort = joint.armature, joint.effort
    clear_row(one.gear)
    if is_geared(joint):
        _load_drive(state, one.gear, joint, 3, 0.0)
        one.gear.used, one.gear.stiffness, one.gear.impulse = 1.0, 0.0, joint.gear_torque * state.solver.h
        batch.geared = True
