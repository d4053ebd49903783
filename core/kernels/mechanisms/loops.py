"""The locks and rows of joints that close loops, and geared drives, as extras."""

from ..compiler.language import Lane, cross, dot
from ..joints.records import FIRST_LIMIT, LOOP, ROWS, Joint, first_direction
from ..joints.row_settings import is_geared
from ..maths import HUGE, ZERO, squared, times
from ..sleep import is_simulated
from ..solver.records import CLOSING
from ..state import State
from .extras import add_term, start_terms
from .links import lane_at, row_at, uses_row
from .records import Extra, Mechanism
from .spatial import Six
from .springs import copy_aim, keep_state_possible, start_substep

# An extra's `row` is one of the joint's, or one of these.
FIRST_LOCK, GEAR = ROWS, ROWS + 6
# A loop is a little soft, since it is often redundant or pulled straight. This is its resistance over the mass.
LOOP_FIRMNESS = 200.0


def link_of(state: State, index: int) -> int:
    return state.bodies[index].link if index >= 0 and is_simulated(state.bodies[index]) else -1


def extra_rows(state: State, joint: Joint) -> int:
    """A bit for each, once the joint is in its batch."""
    one, bits = lane_at(state.solver, joint.place), is_geared(joint) << GEAR
    if joint.role == LOOP:
        for k in range(ROWS):
            bits |= uses_row(state.solver, joint.place, k) << k
        for k in range(6):
            bits |= (one.locks[k].locked > 0.0) << (FIRST_LOCK + k)
    return bits


def _unit_impulse(one: Lane, extra: Extra) -> Six:
    """On body B, about the joint."""
    row, along = extra.spring.row, extra.spring.along
    if row == GEAR:
        return Six(ZERO, one.shift_axes.x * one.gear_ratio)
    if row >= FIRST_LOCK:
        k = row - FIRST_LOCK
        return Six(one.shift_axes[k], ZERO) if k < 3 else Six(ZERO, one.turn_axes[k - 3])
    return Six(ZERO, times(one.turn_axes, along)) if first_direction(row) else Six(times(one.shift_axes, along), ZERO)


def drift_of(state: State, extra: Extra) -> float:
    one = lane_at(state.solver, state.joints[extra.joint].place)
    linear, angular = _unit_impulse(one, extra)
    return dot(linear, times(one.shift_axes, one.drift)) + dot(angular, times(one.turn_axes, one.turn_drift))


def aim_joint_extra(state: State, mechanism: Mechanism, extra: Extra, relaxing: bool) -> None:
    joint, spring = state.joints[extra.joint], extra.spring
    one, lock, last = lane_at(state.solver, joint.place), spring.row - FIRST_LOCK, 0.0
    if spring.row == GEAR:
        spring.pull, spring.resistance, spring.goal, last = 0.0, HUGE, one.gear.target_velocity, one.gear.impulse
        spring.most = one.gear.max_impulse * one.intact * (1.0 if one.gear.side >= 0.0 else 0.0)
        spring.least = -one.gear.max_impulse * one.intact * (1.0 if one.gear.side <= 0.0 else 0.0)
    elif lock >= 0:
        spring.pull, spring.resistance, spring.least, spring.most = 0.0, HUGE, -HUGE * one.intact, HUGE * one.intact
        spring.goal = 0.0 if relaxing else -CLOSING * one.locks[lock].error / state.solver.h
    else:
        row = row_at(state.solver, joint.place, spring.row)
        copy_aim(spring, row, one.intact)
        last = row.impulse
    linear, angular = _unit_impulse(one, extra)
    extra.idle = spring.resistance >= 0.5 * HUGE and FIRST_LIMIT <= spring.row < GEAR
    if spring.resistance >= 0.5 * HUGE:
        radius = state.bodies[mechanism.leader].radius
        spring.resistance = LOOP_FIRMNESS * mechanism.mass * (1.0 if squared(angular) == 0.0 else radius * radius)
        spring.pull = spring.impulse if relaxing else 0.0
    if not relaxing:
        start_substep(spring, last)
    keep_state_possible(spring)
    start_terms(extra)
    extra.carried = extra.drift = drift_of(state, extra)
    add_term(
        state, extra, link_of(state, joint.body_b), joint.slot_b, Six(linear, angular + cross(one.b.arm_now, linear))
    )
    back = -one.shift_axes.x if spring.row == GEAR else -angular - cross(one.a.arm_now, linear)
    add_term(state, extra, link_of(state, joint.body_a), joint.slot_a, Six(-linear, back))


def store_joint_extra(state: State, extra: Extra) -> None:
    place = state.joints[extra.joint].place
    if extra.spring.row == GEAR:
        lane_at(state.solver, place).gear.impulse = extra.spring.impulse
    elif extra.spring.row < FIRST_LOCK:
        row_at(state.solver, place, extra.spring.row).impulse = extra.spring.impulse


def report_joint_extras(state: State, mechanism: Mechanism) -> None:
    """After the links have reported theirs."""
    pool, rate = state.mechanisms, 1.0 / state.solver.h
    for turn in range(2):
        for index in range(mechanism.first_extra, mechanism.first_extra + mechanism.extra_count):
            extra = pool.extras[index]
            if extra.joint < 0:
                continue
            joint = state.joints[extra.joint]
            one = lane_at(state.solver, joint.place)
            if turn == 1:
                linear, angular = _unit_impulse(one, extra)
                one.force += linear * (extra.spring.impulse * rate)
                one.torque += angular * (extra.spring.impulse * rate)
                one.lock_force, one.lock_torque = one.force / rate, one.torque / rate
            elif joint.role == LOOP:
                one.force = one.torque = ZERO
