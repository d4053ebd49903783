"""Packs joints eight to a batch, and takes their forces back out."""

from math import pi

from ..collision.records import Workspace
from ..compiler.language import LANES, Lane, Vec, Vector, greater, lane, lesser, lowest_bit, prefetch, sqrt, task
from ..crew import for_each
from ..elementary import turn_by
from ..islands import simulated_end
from ..mass import has_locked_turns
from ..maths import HUGE, X_AXIS, ZERO, Pose, Quat, Quaternion, Symmetric, clamp, compose, largest, length, rotate
from ..prediction import renew_pairs
from ..sleep import is_simulated
from ..solver.bodies import add_slot
from ..solver.colouring import claim_colour, clear_masks, lay_out_colours, next_place, start_colouring
from ..solver.records import CLOSING, Solver, rows_of
from ..state import DYNAMIC, State
from .records import ITERATED, ROWS, Joint, JointBatch
from .row_settings import clear_row, counts_turns, is_locked, load_rows, own_row, rows_used

MAX_ANGLE_ERROR = 0.3  # rad
STIFFENING = 8.0  # 1/s
MOST_GAP = 0.03  # of the smaller body's radius, in a taut joint
LEAST_HOP = 0.02  # of the body's radius; a lower bounce off a limit is left out, so that things come to rest


def slot_for(state: State, index: int) -> int:
    if index < 0 or not state.bodies[index].awake:
        return 0
    body = state.bodies[index]
    return state.solver.body_slots[index] if body.kind == DYNAMIC else add_slot(state.solver, body.velocity, body.spin)


def colour_joints(state: State) -> None:
    """Give each joint of this level its place in a batch. A mechanism's are only read there, so need no colour."""
    solver = state.solver
    clear_masks(solver.colour_masks, solver.slot_count)
    start_colouring(solver.joint_colours)
    solver.netted = False
    for k in range(state.live_joint_count):
        joint = state.joints[state.live_joints[k]]
        joint.place = joint.colour = -1
        if state.bodies[simulated_end(state, joint.body_a, joint.body_b)].level == solver.level:
            joint.slot_a, joint.slot_b = slot_for(state, joint.body_a), slot_for(state, joint.body_b)
            joint.colour = (
                claim_colour(solver.colour_masks, solver.joint_colours, joint.slot_a, joint.slot_b)
                if joint.role == ITERATED
                else 0
            )
    solver.iterated_count = lay_out_colours(solver.joint_colours, 0)
    direct = solver.iterated_count * LANES
    for k in range(state.live_joint_count):
        joint = state.joints[state.live_joints[k]]
        if joint.colour >= 0:
            joint.place = next_place(solver.joint_colours, joint.colour) if joint.role == ITERATED else direct
            direct += joint.role != ITERATED
            if joint.role == ITERATED:
                leader = state.bodies[state.bodies[simulated_end(state, joint.body_a, joint.body_b)].group]
                solver.netted = solver.netted or (leader.loop_rows > 0 and leader.mobile)
    solver.joint_batch_count = (direct + LANES - 1) // LANES


def _choose_twist_axis(joint: Joint) -> None:
    """Only the twist can pass half a turn and count, so it goes to the axis that can turn farthest."""
    widest, locked = 3, 0
    for axis in range(3, 6):
        locked += is_locked(joint, axis)
        if joint.upper[axis] - joint.lower[axis] > joint.upper[widest] - joint.lower[widest]:
            widest = axis
    chosen = 0 if joint.twists_about_x and locked != 2 else widest - 3
    if chosen != joint.twist_axis:
        joint.twist_axis, joint.twist = chosen, 0.0


def _classify(joint: Joint) -> None:
    _choose_twist_axis(joint)
    joint.rows_used, joint.classified = rows_used(joint), True
    for k in range(ROWS):
        if not joint.rows_used >> k & 1:
            joint.row_forces[own_row(joint, k)] = 0.0


def _cycled(rotation: Quat, first: int) -> Quat:
    """The same frame, with its axes renamed so that `first` is X."""
    return compose(rotation, Quaternion(0.5, ZERO + (0.5 if first == 1 else -0.5))) if first else rotation


def _load_immovable(side: Lane) -> None:
    side.arm, side.inverse_mass, side.inverse_inertia, side.turns = ZERO, ZERO, Symmetric(ZERO, ZERO), 0.0
    side.rotation = Quaternion(1.0, ZERO)


def _load_side(state: State, side: Lane, index: int, frame: Pose, first: int) -> Vec:
    """Return the frame's origin in world space."""
    _load_immovable(side)
    if index >= 0:
        body = state.bodies[index]
        arm = side.arm = rotate(body.rotation, frame.position - body.local_centre)
        frame = Pose(body.centre + arm, compose(body.rotation, frame.rotation))
        if is_simulated(body):
            side.inverse_mass, side.inverse_inertia = body.inverse_mass, body.inverse_inertia
            side.turns = 0.0 if has_locked_turns(body) else 1.0
    side.rotation = _cycled(frame.rotation, first)
    return frame.position


def _extent(state: State, index: int) -> Vec:
    """A body's mass, greatest moment and radius."""
    if index < 0 or not is_simulated(state.bodies[index]):
        return ZERO
    body = state.bodies[index]
    return Vector(body.total_mass, largest(body.moments), body.radius)


def _load_scales(state: State, one: Lane, joint: Joint) -> None:
    extent = greater(_extent(state, joint.body_a), _extent(state, joint.body_b))
    linear, angular, radius = one.scales[0], one.scales[1], extent.z
    slowest = sqrt(LEAST_HOP * radius * greater(length(state.gravity), 0.1 * radius))
    linear.most_error, linear.least_response, linear.least_bounce = 0.5 * radius, 1e-8 / extent.x, slowest
    angular.most_error, angular.least_response, angular.least_bounce = (
        MAX_ANGLE_ERROR,
        1e-12 / extent.y,
        slowest / radius,
    )


def whole_turns(joint: Joint) -> float:
    return 2.0 * pi * int(clamp(joint.twist / (2.0 * pi), -1e15, 1e15)) if counts_turns(joint) else 0.0


def _closing(state: State, joint: Joint) -> float:
    """Shorter substeps stiffen an iterated joint. If it is stretched, doing that at once would multiply its energy."""
    full = 1.0 / (state.solver.h * state.solver.h)
    stiffness = lesser(joint.stiffness_in_use * (1.0 + STIFFENING * state.dt), full) if joint.stiffness_in_use else full
    joint.stiffness_in_use = stiffness if joint.role == ITERATED else 0.0
    return CLOSING * stiffness / full


def _load(state: State, batch: JointBatch, place: int, joint: Joint) -> None:
    one, h, turns, twist = lane(batch, place), state.solver.h, whole_turns(joint), own_row(joint, 3)
    batch.slots_a[place], batch.slots_b[place] = joint.slot_a, joint.slot_b
    origin = _load_side(state, one.a, joint.body_a, joint.frame_a, joint.twist_axis)
    one.offset = _load_side(state, one.b, joint.body_b, joint.frame_b, joint.twist_axis) - origin
    middle = 0.5 * (joint.lower[twist] + joint.upper[twist])
    one.twist, one.usual_twist = joint.twist - turns, middle if abs(middle) < HUGE else 0.0
    one.counts_turns = 1.0 if counts_turns(joint) and not is_locked(joint, twist) else 0.0
    if is_locked(joint, twist):
        one.usual_twist = middle - turns
        if middle != 0.0 and not is_locked(joint, own_row(joint, 4)):  # a lone lock holds the twist at zero
            one.b.rotation = compose(one.b.rotation, turn_by(X_AXIS * -middle))
    _load_scales(state, one, joint)
    one.closing = _closing(state, joint)
    one.most_gap = HUGE
    if joint.taut:
        one.most_gap = MOST_GAP * lesser(state.bodies[joint.body_a].radius, state.bodies[joint.body_b].radius)
    load_rows(state, batch, place, joint, turns)
    one.lock_force, one.lock_torque, one.intact = joint.lock_force * h, joint.lock_torque * h, 1.0
    one.break_force, one.break_torque = lesser(joint.break_force, HUGE), lesser(joint.break_torque, HUGE)
    one.force_overload, one.torque_overload = joint.force_overload, joint.torque_overload
    one.break_time = joint.break_time
    batch.breakable = batch.breakable or lesser(joint.break_force, joint.break_torque) < HUGE


def _load_nothing(state: State, batch: JointBatch, place: int) -> None:
    one = lane(batch, place)
    batch.slots_a[place] = batch.slots_b[place] = 0
    _load_immovable(one.a)
    _load_immovable(one.b)
    one.offset = one.lock_force = one.lock_torque = one.target_turning = ZERO
    one.locked_shift = one.locked_angles = one.locked_turns = one.latitudes = one.reach_axes = ZERO
    one.cone, one.target_rotation, one.most_gap = ZERO + 1.0, Quaternion(1.0, ZERO), HUGE
    one.intact = one.twist = one.usual_twist = one.gear_ratio = one.force_overload = one.torque_overload = 0.0
    one.armature = one.effort = 0.0
    clear_row(one.gear)
    for at in range(batch.row_count):
        clear_row(lane(rows_of(state.solver, batch)[at], place))


def _joint_ahead(state: State, index: int, place: int) -> Joint:
    return state.joints[
        greater(state.solver.joint_batches[lesser(index + 1, state.solver.joint_batch_count - 1)].joints[place], 0)
    ]


def _load_batch(state: State, work: Workspace, index: int) -> None:
    batch = state.solver.joint_batches[index]
    batch.locked = 0
    batch.breakable = batch.geared = batch.sprung = batch.aims_at_pose = False
    for place in range(LANES):
        prefetch(_joint_ahead(state, index, place), 13)
        if batch.joints[place] < 0:
            _load_nothing(state, batch, place)
        else:
            _load(state, batch, place, state.joints[batch.joints[place]])


def _seat_joints(state: State) -> None:
    solver = state.solver
    for index in range(solver.joint_batch_count):
        batch = solver.joint_batches[index]
        batch.rows_used, batch.taut = 0, True
        for place in range(LANES):
            batch.joints[place] = -1
    solver.taut = False
    for k in range(state.live_joint_count):
        joint = state.joints[state.live_joints[k]]
        if joint.place >= 0:
            if not joint.classified:
                _classify(joint)
            batch = solver.joint_batches[joint.place // LANES]
            batch.joints[joint.place % LANES], batch.rows_used = state.live_joints[k], batch.rows_used | joint.rows_used
            batch.taut, solver.taut = batch.taut and joint.taut, solver.taut or joint.taut


def _lay_out_rows(solver: Solver) -> int:
    """Return how many all the batches have."""
    total = 0
    for index in range(solver.joint_batch_count):
        batch = solver.joint_batches[index]
        batch.first_row, batch.row_count, bits = total, 0, batch.rows_used
        while bits:
            batch.row_numbers[batch.row_count], batch.row_places[lowest_bit(bits)] = lowest_bit(bits), batch.row_count
            batch.row_count, bits = batch.row_count + 1, bits & (bits - 1)
        total += batch.row_count
    return total


def load_joints(state: State) -> bool:
    """Return whether there was room."""
    solver, state.wanted.joint_batches = state.solver, state.solver.joint_batch_count
    if solver.joint_batch_count > len(solver.joint_batches):
        return False
    _seat_joints(state)
    state.wanted.joint_rows = _lay_out_rows(solver)
    if state.wanted.joint_rows > len(solver.joint_rows):
        return False
    for_each(state, task(_load_batch), 0, solver.joint_batch_count, 2)
    solver.breakable = False
    for index in range(solver.joint_batch_count):
        solver.breakable = solver.breakable or solver.joint_batches[index].breakable
    return True


def _break(state: State, joint: Joint) -> None:
    joint.broken, joint.force, joint.torque = True, ZERO, ZERO
    state.events += 1
    if not joint.collide and joint.body_a >= 0 and joint.body_b >= 0:
        # Renewing one body's pairs is enough, and a floor's are better left alone.
        renew_pairs(state, state.bodies[joint.body_b if state.bodies[joint.body_b].kind == DYNAMIC else joint.body_a])


def _store_batch(state: State, work: Workspace, index: int) -> None:
    batch, rate = state.solver.joint_batches[index], state.solver.rate
    for place in range(LANES):
        prefetch(_joint_ahead(state, index, place), 7)
        if batch.joints[place] < 0:
            break
        joint, one = state.joints[batch.joints[place]], lane(batch, place)
        joint.last_force, joint.last_torque = length(joint.force), length(joint.torque)
        joint.force, joint.torque, joint.twist = one.force, one.torque, one.twist + whole_turns(joint)
        joint.lock_force, joint.lock_torque = one.lock_force * rate, one.lock_torque * rate
        joint.force_overload, joint.torque_overload = one.force_overload, one.torque_overload
        joint.gear_torque = one.gear.impulse * rate
        for at in range(batch.row_count):
            k = batch.row_numbers[at]
            if joint.rows_used >> k & 1:
                joint.row_forces[own_row(joint, k)] = rows_of(state.solver, batch)[at].impulse[place] * rate


def store_joints(state: State) -> None:
    solver = state.solver
    for_each(state, task(_store_batch), 0, solver.joint_batch_count, 8)
    for place in range(solver.joint_batch_count * LANES if solver.breakable else 0):
        batch = solver.joint_batches[place // LANES]
        if batch.joints[place % LANES] >= 0 and batch.intact[place % LANES] == 0.0:
            _break(state, state.joints[batch.joints[place % LANES]])
