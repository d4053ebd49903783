"""Turns drives and limits into the one form of `Row`, for the speeds that the bodies have."""

from ..compiler.language import Span, Vector, Wide, WideVec, cross, dot, gather, greater, lesser, select, splat, sqrt
from ..maths import HUGE, TINY, ZERO, clamp, squared, transposed_times, widened
from ..solver.records import CLOSING, SOFTNESS, Solver, row_of, rows_of
from .records import FIRST_LIMIT, FIRST_PASSIVE, REACH, ROWS, SLERP, JointBatch, Row, Scale, first_direction


def triple(values: Span[Wide], first: int) -> WideVec:
    return Vector(values[first], values[first + 1], values[first + 2])


def _arc(spin: WideVec, swirl: WideVec, h: float) -> WideVec:
    """How an anchor's mean velocity over a substep differs from `swirl`, its velocity now."""
    return cross(spin, swirl) * (0.5 * h) - swirl * (squared(spin) * (h * h / 6.0))


def measure_speeds(solver: Solver, batch: JointBatch, curving: bool) -> None:
    """If `curving`, the mean speeds over the next move. Anchors move on arcs, and ignoring that changes the energy."""
    a, b, h = batch.a, batch.b, solver.h
    velocity_a, spin_a = gather(solver.velocities, batch.slots_a)
    velocity_b, spin_b = gather(solver.velocities, batch.slots_b)
    swirl_a, swirl_b = cross(spin_a, a.arm_now), cross(spin_b, b.arm_now)
    linear = velocity_b + swirl_b - velocity_a - swirl_a
    batch.drift = batch.turn_drift = widened(ZERO)
    if curving:
        bend = _arc(spin_b, swirl_b, h) - _arc(spin_a, swirl_a, h) - cross(spin_a, linear) * (h - h * batch.pinned)
        batch.drift = transposed_times(batch.shift_axes, bend)
        batch.turn_drift = transposed_times(batch.turn_axes, cross(spin_b, spin_a)) * (0.5 * h)
    linear = transposed_times(batch.shift_axes, linear) + batch.drift
    angular = transposed_times(batch.turn_axes, spin_b - spin_a) + batch.turn_drift
    speeds = batch.speeds
    speeds[0], speeds[1], speeds[2] = linear.x, linear.y, linear.z
    speeds[3], speeds[4], speeds[5] = angular.x, angular.y, angular.z


def aim_spring(row: Row, h: float) -> None:
    """It looks ahead to the substep's end only as far as stability needs, since looking ahead damps it."""
    scale = select(row.per_mass > 0.0, row.mass * lesser(squared(row.along), 1.0), 1.0)
    stiffness, damping = row.stiffness * scale, row.damping * scale
    foresight = h * lesser(stiffness * (4.0 * h * h) / (row.mass + TINY), 1.0)
    rate, row.pull = damping + stiffness * foresight, stiffness * h * (row.error + row.target_rate * foresight)
    row.resistance = select(row.damping < HUGE, rate * h, HUGE)
    row.goal = row.target_velocity * (damping / (rate + TINY))
    row.least, row.most = select(row.side > 0.0, 0.0, -row.max_impulse), select(row.side < 0.0, 0.0, row.max_impulse)
    row.yielding = splat(0.0)


def _aim_passive(batch: JointBatch, row: Row, h: float) -> None:
    """An armature acts as a damper towards the speed that the joint last had."""
    armature = batch.armature * row.used
    foresight = h * lesser(row.stiffness * (4.0 * h * h) / (row.mass + armature + TINY), 1.0)
    row.pull = (row.stiffness * row.error + batch.effort * row.used) * h + armature * batch.coasting
    row.resistance = (row.damping + row.stiffness * foresight) * h + armature
    row.goal, row.yielding, row.least, row.most = splat(0.0), splat(0.0), -row.max_impulse, row.max_impulse


def note_coasting(solver: Solver, batch: JointBatch) -> None:
    """While velocities agree with the joints."""
    if batch.rows_used >> FIRST_PASSIVE:
        measure_speeds(solver, batch, False)
        batch.coasting = splat(0.0)
        for k in range(FIRST_PASSIVE, ROWS):
            if batch.rows_used >> k & 1:
                row = row_of(solver, batch, k)
                batch.coasting += dot(row.along, triple(batch.speeds, first_direction(k))) * row.used


def _aim_limit(row: Row, scale: Scale, speed: Wide, bend: Wide, h: float, relaxing: bool) -> None:
    """Short of a hard limit, the joint may close the distance but not pass it."""
    room, hard = -row.error * row.side, row.stiffness + row.damping <= 0.0
    inside, error = room > 0.0, clamp(row.error, -scale.most_error, scale.most_error)
    if relaxing:
        goal = select(inside, row.error * (1.0 / h), 0.0)
        # A joint that has not arrived keeps its speed, which a bounce needs whole.
        acts = select(inside & (abs(row.impulse) <= 0.0), 0.0, HUGE)
        row.least = select(hard, select(row.side > 0.0, 0.0, -acts), row.least)
        row.most = select(hard, select(row.side < 0.0, 0.0, acts), row.most)
        row.yielding = splat(0.0)
    else:
        row.max_impulse = select(inside, select(hard, HUGE, 0.0), HUGE)
        aim_spring(row, h)
        goal, approach = select(inside, row.error, error * CLOSING) * (1.0 / h) - bend, -speed * row.side
        hits = hard & (approach > scale.least_bounce) & (approach * h > room)
        row.bounce = select(hits, -row.restitution * speed, 0.0)
        row.pull, row.resistance = select(hard, 0.0, row.pull), select(hard, HUGE, row.resistance)
        row.yielding = select(hard & (room <= 0.0) & (abs(row.bounce) <= 0.0), SOFTNESS, 0.0)
    row.goal = select(hard, select(abs(row.bounce) > 0.0, row.bounce, goal), row.goal)


def _share_torque_limit(solver: Solver, batch: JointBatch) -> None:
    """A SLERP drive's limit is on the size of its torque, so its three rows share it by what each wants."""
    wanted, speeds = batch.column, triple(batch.speeds, 3)
    for k in range(3):
        row = row_of(solver, batch, 3 + k)
        wanted[k] = row_impulse(row, dot(row.along, speeds))
    size = sqrt(squared(triple(wanted, 0)))
    for k in range(3):
        row = row_of(solver, batch, 3 + k)
        shared = (batch.aim > SLERP - 0.5) & (size > row.max_impulse)
        bound = row.max_impulse * (abs(wanted[k]) / (size + TINY))
        row.least, row.most = select(shared, -bound, row.least), select(shared, bound, row.most)


def row_impulse(row: Row, speed: Wide) -> Wide:
    """What the row would hold if it alone could change, with no bounds."""
    share = select(row.resistance < HUGE, row.mass / (row.mass + row.resistance + TINY), row.yielding)
    return share * row.pull + (1.0 - share) * (row.impulse + row.mass * (row.goal - speed))


def _aim_limit_row(batch: JointBatch, row: Row, k: int, h: float, relaxing: bool) -> None:
    speeds, bend = triple(batch.speeds, first_direction(k)), splat(0.0)
    speed = dot(row.along, speeds)
    if k == REACH:  # moving across the radius lengthens it
        across = greater(squared(speeds * batch.reach_axes) - speed * speed, 0.0)
        bend = 0.5 * h * across / (batch.reach + h * sqrt(across) + TINY)
    _aim_limit(row, batch.scales[first_direction(k) // 3], speed, bend, h, relaxing)


def aim_rows(solver: Solver, batch: JointBatch) -> None:
    """Springs keep the aim that they took as the substep began."""
    h, relaxing = solver.h, solver.relaxing
    for at in range(batch.row_count):
        k, row = batch.row_numbers[at], rows_of(solver, batch)[at]
        if FIRST_LIMIT <= k < FIRST_PASSIVE:
            _aim_limit_row(batch, row, k, h, relaxing)
        elif not relaxing and k < FIRST_LIMIT:
            aim_spring(row, h)
        elif not relaxing:
            _aim_passive(batch, row, h)
    if batch.aims_at_pose and not relaxing:
        _share_torque_limit(solver, batch)
