"""Measures joints at the poses that their bodies have reached: the basis, and each lock's and row's error."""

from typing import NamedTuple

from ..compiler.language import Span, Vector, Wide, WideVec, dot, gather, greater, i32, lesser, select, splat, sqrt
from ..maths import (
    TINY,
    X_AXIS,
    Y_AXIS,
    Z_AXIS,
    ZERO,
    Matrix,
    Quaternion,
    axis_vector,
    compose,
    inverse,
    length,
    matrix_of,
    normalised,
    rotate,
    squared,
    times,
    transposed_times,
    turned_tensor,
    where,
    widened,
)
from ..solver.records import Solver, row_of, rows_of
from .angles import (
    Angles,
    basis_about,
    gentleness,
    latitude,
    nearest_turn,
    shortest_arc,
    twist_and_swing,
    untwistedness,
)
from .records import (
    CONE,
    FIRST_FRICTION,
    FIRST_LIMIT,
    FIRST_PASSIVE,
    POSE,
    REACH,
    SLERP,
    JointBatch,
    JointSide,
    Row,
    first_direction,
)

LEAST_GRIP = 1e-3  # a row that lies this nearly along locked directions is left out


class Turned(NamedTuple):
    rotation: Quaternion[Wide]
    shift: WideVec  # of the frame's origin since the step began


def _turn_side(solver: Solver, side: JointSide, slots: Span[i32]) -> Turned:
    axis, rest = gather(solver.turns, slots)
    turn = Quaternion(rest.x, axis)
    side.arm_now = rotate(turn, side.arm)
    # Locks act on the world's axes, so a locked body's tensor stays as it was.
    side.inertia_now = turned_tensor(Quaternion(turn.w, axis * side.turns), side.inverse_inertia)
    return Turned(compose(turn, side.rotation), gather(solver.moved, slots)[0] + (side.arm_now - side.arm))


def _place_limit(row: Row, value: Wide, along: WideVec) -> None:
    """Only the nearer limit acts."""
    gain, low = gentleness(along), value - row.lower < row.upper - value
    row.along, row.error = along * gain, (select(low, row.lower, row.upper) - value) * gain
    row.side = select(row.lower < row.upper, select(low, 1.0, -1.0), 0.0)


def _place_axis(solver: Solver, batch: JointBatch, k: int, value: Wide, along: WideVec, time: float) -> None:
    if batch.rows_used >> k & 1:
        drive, gain = row_of(solver, batch, k), gentleness(along)
        drive.along, drive.error = along * gain, (drive.lower + drive.target_rate * time - value) * gain
    if batch.rows_used >> (FIRST_FRICTION + k) & 1:
        row_of(solver, batch, FIRST_FRICTION + k).along = along * gentleness(along)
    if batch.rows_used >> (FIRST_LIMIT + k) & 1:
        _place_limit(row_of(solver, batch, FIRST_LIMIT + k), value, along)
    if k % 3 == 0 and batch.rows_used >> (FIRST_PASSIVE + k // 3) & 1:
        passive = row_of(solver, batch, FIRST_PASSIVE + k // 3)
        passive.along, passive.error = along, passive.lower - value


def _place_shifts(solver: Solver, batch: JointBatch, time: float) -> None:
    shift = batch.shift = transposed_times(batch.shift_axes, batch.offset_now)
    for k in range(3):
        batch.locks[k].error = shift[k] - batch.locked_shift[k]
        _place_axis(solver, batch, k, shift[k], widened(axis_vector(k)), time)
    if batch.rows_used >> REACH & 1:
        radial = shift * batch.reach_axes
        reach = batch.reach = length(radial)
        anywhere = batch.reach_axes / (length(batch.reach_axes) + TINY)
        _place_limit(row_of(solver, batch, REACH), reach, where(reach - 1e-12, radial / (reach + TINY), anywhere))


def _measure_angles(batch: JointBatch, between: Quaternion[Wide]) -> Angles:
    values, gradients, pointer = twist_and_swing(between)
    batch.twist = nearest_turn(values.x, select(batch.counts_turns > 0.0, batch.twist, batch.usual_twist))
    about_y, about_z = batch.latitudes.y, batch.latitudes.z
    rise = latitude(pointer, widened(Y_AXIS) * about_z - widened(Z_AXIS) * about_y)
    return Angles(
        Vector(batch.twist, select(about_y > 0.0, rise.value, values.y), select(about_z > 0.0, rise.value, values.z)),
        Matrix(gradients.x, where(about_y, rise.gradient, gradients.y), where(about_z, rise.gradient, gradients.z)),
        pointer,
    )


def _lock_turns(batch: JointBatch, between: Quaternion[Wide], angles: Angles) -> Matrix[Wide]:
    """Return the angular basis in frame A. A lone lock is its X; with both swings locked, X is the twist."""
    locked, gradients = batch.locked_turns, angles.gradients
    errors = (angles.values - batch.locked_angles) * locked
    swing = gradients.y * (errors.y * gentleness(gradients.y)) + gradients.z * (errors.z * gentleness(gradients.z))
    twist, hinged = untwistedness(between), locked.y * locked.z
    lone = twist.gradient * locked.x + gradients.y * locked.y + gradients.z * locked.z
    basis = basis_about(where(hinged, angles.pointer, lone))
    error = transposed_times(basis, swing + where(hinged, angles.pointer * errors.x, lone * (twist.value * locked.x)))
    batch.locks[3].error, batch.locks[4].error, batch.locks[5].error = error.x, error.y, error.z
    return basis


def _place_cone(solver: Solver, batch: JointBatch, angles: Angles, basis: Matrix[Wide]) -> None:
    """The distance to the ellipse is taken along its level sets, which is exact where it matters: near it."""
    scaled = angles.values / batch.cone
    level = sqrt(scaled.y * scaled.y + scaled.z * scaled.z)
    outward = (
        where(level - 1e-6, Vector(0.0 * level, scaled.y, scaled.z) / (level + TINY), widened(Y_AXIS)) / batch.cone
    )
    steepness = length(outward)
    gradient = times(angles.gradients, outward / steepness)
    _place_limit(row_of(solver, batch, CONE), (level - 1.0) / steepness, transposed_times(basis, gradient))


def _aim_at_pose(
    solver: Solver, batch: JointBatch, between: Quaternion[Wide], basis: Matrix[Wide], time: float
) -> None:
    """Measuring from the target keeps the singular half turn as far away as it can be."""
    target = normalised(compose(Quaternion(splat(1.0), batch.target_turning * time), batch.target_rotation))
    astray, axes = compose(inverse(target), between), matrix_of(target)
    values, gradients, _ = twist_and_swing(astray)
    values = Vector(nearest_turn(values.x, splat(0.0)), values.y, values.z)
    arc, slerps = rotate(target, shortest_arc(astray)), batch.aim - (SLERP - 0.5)
    posed = batch.aim - (POSE - 0.5)
    for k in range(3):
        if batch.rows_used >> (3 + k) & 1:
            row, gain = row_of(solver, batch, 3 + k), gentleness(gradients[k])
            along = where(slerps, widened(axis_vector(k)), times(axes, gradients[k]) * gain)
            row.along = where(posed, transposed_times(basis, along), row.along)
            row.target_rate = select(posed > 0.0, 2.0 * dot(along, batch.target_turning), row.target_rate)
            row.error = select(posed > 0.0, -select(slerps > 0.0, arc[k], values[k] * gain), row.error)


def _place_turns(solver: Solver, batch: JointBatch, between: Quaternion[Wide], time: float) -> None:
    angles, axes = _measure_angles(batch, between), batch.shift_axes
    basis = Matrix(widened(X_AXIS), widened(Y_AXIS), widened(Z_AXIS))
    if batch.locked >> 3:
        basis = _lock_turns(batch, between, angles)
    batch.turn_axes = Matrix(times(axes, basis.x), times(axes, basis.y), times(axes, basis.z))
    for k in range(3):
        _place_axis(solver, batch, 3 + k, angles.values[k], transposed_times(basis, angles.gradients[k]), time)
    if batch.rows_used >> CONE & 1:
        _place_cone(solver, batch, angles, basis)
    if batch.aims_at_pose:
        _aim_at_pose(solver, batch, between, basis, time)


def place_batch(solver: Solver, batch: JointBatch, time: float) -> None:
    a, b = _turn_side(solver, batch.a, batch.slots_a), _turn_side(solver, batch.b, batch.slots_b)
    batch.offset_now, batch.shift_axes = batch.offset + b.shift - a.shift, matrix_of(a.rotation)
    batch.a.arm_now += where(batch.pinned, widened(ZERO), batch.offset_now)
    _place_shifts(solver, batch, time)
    _place_turns(solver, batch, compose(inverse(a.rotation), b.rotation), time)
    for k in range(6):
        most = batch.scales[k // 3].most_error
        batch.locks[k].error = lesser(greater(batch.locks[k].error, -most), most)
    for at in range(batch.row_count):
        k, row = batch.row_numbers[at], rows_of(solver, batch)[at]
        locks, first = batch.locks, first_direction(k)
        free = -Vector(locks[first].locked, locks[first + 1].locked, locks[first + 2].locked) + 1.0
        along = row.along * free
        row.along = along * select(squared(along) > LEAST_GRIP, 1.0, 0.0)
