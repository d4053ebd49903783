"""The contact solve, eight manifolds at a time.

Each manifold reads its two bodies once, solves its points and its friction against its own small response matrices,
and writes one impulse back. Contacts are linear within a step: their directions and arms are fixed.
"""

from typing import NamedTuple

from ..collision.records import Workspace
from ..compiler.language import (
    Record,
    Span,
    Vector,
    Wide,
    WideVec,
    cross,
    dot,
    gather,
    greater,
    lesser,
    prefetch,
    scatter,
    select,
    splat,
    sqrt,
)
from ..maths import HUGE, TINY, ZERO, squared, symmetric_times, times, transposed_times, widened
from ..state import State
from .records import CLOSING, SOFTNESS, ContactBatch, Solver, WidePoint

CACHED_BATCHES = 400
MOST_OVERSHOOT = 8.0  # times its impulse; it keeps finite the pull that a parting point would want


class Pressure(NamedTuple):
    """How a patch's normal impulse is spread: its sum, its centre, and its radius of gyration."""

    total: Wide
    x: Wide
    y: Wide
    radius: Wide


def lever_of(point: WidePoint) -> WideVec:
    return Vector(splat(1.0), point.y, -point.x)


def _at(point: WidePoint, triple: WideVec) -> Wide:
    return triple.x + (triple.y * point.y - triple.z * point.x)


def response_of(batch: ContactBatch, point: WidePoint) -> WideVec:
    """Of the normal triple, to an impulse at the point. Working it out is quicker than fetching it."""
    diagonal, off = batch.normal_response
    x, y = point.x, point.y
    return Vector(
        diagonal.x + off.z * y - off.y * x, off.z + diagonal.y * y - off.x * x, off.y + off.x * y - diagonal.z * x
    )


class Motion(NamedTuple):
    linear_a: WideVec
    angular_a: WideVec
    linear_b: WideVec
    angular_b: WideVec


def _read(batch: ContactBatch, rows: Span[Wide]) -> Motion:
    linear_a, angular_a = gather(rows, batch.slots_a)
    linear_b, angular_b = gather(rows, batch.slots_b)
    return Motion(linear_a, angular_a, linear_b, angular_b)


def _triples(batch: ContactBatch, motion: Motion) -> tuple[WideVec, WideVec]:
    linear_a, angular_a, linear_b, angular_b = motion
    linear = linear_a + cross(angular_a, batch.a.arm) - linear_b - cross(angular_b, batch.b.arm)
    linear, angular = transposed_times(batch.axes, linear), transposed_times(batch.axes, angular_a - angular_b)
    return Vector(linear.z, angular.x, angular.y), Vector(linear.x, linear.y, angular.z)


def triples_in(rows: Span[Wide], batch: ContactBatch) -> tuple[WideVec, WideVec]:
    return _triples(batch, _read(batch, rows))


def measure_gaps(solver: Solver, batch: ContactBatch) -> None:
    travel, time = _triples(batch, _read(batch, solver.moved))[0], splat(solver.time)
    for k in range(batch.point_count):
        point = batch.points[k]
        point.gap = point.separation + point.drift * time + _at(point, travel)


def _write(rows: Span[Wide], batch: ContactBatch, motion: Motion, linear: WideVec, angular: WideVec) -> None:
    a, b = batch.a, batch.b
    spin_a = motion.angular_a + symmetric_times(a.inverse_inertia, angular + cross(a.arm, linear))
    scatter(rows, batch.slots_a, motion.linear_a + linear * a.inverse_mass, spin_a)
    spin_b = motion.angular_b - symmetric_times(b.inverse_inertia, angular + cross(b.arm, linear))
    scatter(rows, batch.slots_b, motion.linear_b - linear * b.inverse_mass, spin_b)


def _write_triples(rows: Span[Wide], batch: ContactBatch, motion: Motion, normal: WideVec, friction: WideVec) -> None:
    linear = times(batch.axes, Vector(friction.x, friction.y, normal.x))
    _write(rows, batch, motion, linear, times(batch.axes, Vector(normal.y, normal.z, friction.z)))


def apply_impulse(rows: Span[Wide], batch: ContactBatch, normal: WideVec, friction: WideVec) -> None:
    _write_triples(rows, batch, _read(batch, rows), normal, friction)


def pressure_of(moments: WideVec, second_moment: Wide) -> Pressure:
    """From the impulse in the normal triple, and the sum of impulse * distance² from the centre."""
    share = 1.0 / (moments.x + TINY)
    x, y = -moments.z * share, moments.y * share
    return Pressure(moments.x, x, y, sqrt(greater(second_moment * share - x * x - y * y, 0.0)))


def about_centre(grip: WideVec, pressure: Pressure) -> WideVec:
    return Vector(grip.x, grip.y, grip.z * pressure.radius + pressure.x * grip.y - pressure.y * grip.x)


def _moments(batch: ContactBatch) -> tuple[WideVec, Wide]:
    moments, second_moment = widened(ZERO), splat(0.0)
    for k in range(batch.point_count):
        point = batch.points[k]
        moments += lever_of(point) * point.impulse
        second_moment += (point.x * point.x + point.y * point.y) * point.impulse
    return moments, second_moment


def patch_impulses(batch: ContactBatch) -> tuple[WideVec, WideVec]:
    """What the batch holds, as impulses in the normal and the friction triple."""
    moments, second_moment = _moments(batch)
    return moments, about_centre(batch.grip, pressure_of(moments, second_moment))


def gripped(batch: ContactBatch, grip: WideVec, slip: WideVec, pressure: Pressure) -> WideVec:
    """One projected step of friction at the centre of pressure.

    Sliding and twisting share one limit, a ball in the space of `grip`. The step is the same in every direction, so at
    the limit friction opposes the slip exactly; Gershgorin's bound on the response keeps it stable.
    """
    (xx, yy, ww), (yw, xw, xy) = _parts(batch.friction_response.diagonal), _parts(batch.friction_response.off)
    total, x, y, radius = pressure
    slip_there = Vector(slip.x - slip.z * y, slip.y + slip.z * x, slip.z * radius)
    xw_there, yw_there = xw - y * ww, yw + x * ww
    xy_there = abs(xy - y * yw + x * xw_there)
    twist_x, twist_y = abs(xw_there) * radius, abs(yw_there) * radius
    bound = greater(xx - y * (xw + xw_there) + twist_x, yy + x * (yw + yw_there) + twist_y) + xy_there
    bound = greater(bound, ww * radius * radius + twist_x + twist_y)
    wanted = grip - slip_there * select(bound > 1e-18, 1.0 / bound, 0.0)
    return wanted * lesser(batch.friction * total / sqrt(squared(wanted) + TINY), 1.0)


def _parts(v: WideVec) -> tuple[Wide, Wide, Wide]:
    return v.x, v.y, v.z


def _law(point: WidePoint, deepest: Wide, rate: Wide, relaxing: bool) -> tuple[Wide, Wide]:
    """The impulse that a point would want if its bodies were still, and what each unit of their parting takes off."""
    gap, held = point.gap, point.impulse
    apart = gap > 0.0
    if relaxing:
        # A point that has not arrived keeps its speed, which a bounce needs whole.
        bias = select(apart, select(held > 0.0, gap * rate, HUGE), 0.0)
        mass, kept = point.mass, held
    else:
        bias = select(apart, gap, greater(gap, deepest) * CLOSING) * rate
        firmness = select(apart, 1.0, 1.0 - SOFTNESS)
        mass, kept = point.mass * firmness, held * firmness
    return kept - mass * (bias + point.drift), mass


def _press_together(solver: Solver, batch: ContactBatch, approach: WideVec, relaxing: bool) -> WideVec:
    """One step of steepest descent. Taken only in turn, the first corner gets most of a blow and tips the body."""
    rate, change, effect = splat(solver.rate), widened(ZERO), widened(ZERO)
    slope, softness = splat(0.0), splat(0.0)
    for k in range(batch.point_count):
        point = batch.points[k]
        still, mass = _law(point, batch.deepest, rate, relaxing)
        lacking = greater(still - mass * _at(point, approach), -MOST_OVERSHOOT * point.impulse) - point.impulse
        step = greater(lacking, -point.impulse) * batch.careful
        speed = select(mass > 0.0, step / mass, 0.0)
        slope, softness = slope + speed * lacking, softness + speed * step * (1.0 - mass / (point.mass + TINY))
        change, effect = change + lever_of(point) * step, effect + response_of(batch, point) * step
    share = lesser(slope / (greater(dot(change, effect), 0.0) + softness + TINY), 1.0)
    for k in range(batch.point_count):
        point = batch.points[k]
        still, mass = _law(point, batch.deepest, rate, relaxing)
        point.impulse += (greater(still - mass * _at(point, approach), 0.0) - point.impulse) * (share * batch.careful)
    return change * share


def _press(solver: Solver, batch: ContactBatch, approach: WideVec, relaxing: bool) -> WideVec:
    """Solve the points in turn, and return the change of impulse in the normal triple."""
    rate, change = splat(solver.rate), widened(ZERO)
    if batch.any_careful:
        change = _press_together(solver, batch, approach, relaxing)
        approach += symmetric_times(batch.normal_response, change)
    for k in range(batch.point_count):
        point = batch.points[k]
        held = point.impulse
        still, mass = _law(point, batch.deepest, rate, relaxing)
        point.impulse = greater(still - mass * _at(point, approach), 0.0)
        added = point.impulse - held
        approach += response_of(batch, point) * added
        change += lever_of(point) * added
    return change


def _batch_ahead(solver: Solver, index: int) -> ContactBatch:
    return solver.contact_batches[lesser(index + 3, solver.batch_count - 1)]


def _fetch(solver: Solver, part: Record, lines: int) -> None:
    """A large level comes from main memory in every pass, so each batch fetches a later one, a part at a time."""
    if solver.batch_count > CACHED_BATCHES:
        prefetch(part, lines)


def fetch_grips(solver: Solver, index: int) -> None:
    _fetch(solver, _batch_ahead(solver, index).points[3], 7)


def push(state: State, work: Workspace, index: int) -> None:
    """Friction is left to the relaxing pass, and meanwhile acts as it did there."""
    solver, batch = state.solver, state.solver.contact_batches[index]
    ahead = _batch_ahead(solver, index)
    _fetch(solver, ahead, 8)
    motion, axes = _read(batch, solver.velocities), batch.axes
    _fetch(solver, ahead.a, 15)
    change = _press(solver, batch, _triples(batch, motion)[0], False)
    _fetch(solver, ahead.points[0], (7 * batch.point_count + 1) // 2)
    _write(solver.velocities, batch, motion, axes.z * change.x, axes.x * change.y + axes.y * change.z)


def relax(state: State, work: Workspace, index: int) -> None:
    """Take back the velocity that only served to push shapes apart."""
    solver, batch = state.solver, state.solver.contact_batches[index]
    ahead = _batch_ahead(solver, index)
    _fetch(solver, ahead, 8)
    measure_gaps(solver, batch)
    _fetch(solver, ahead.a, 15)
    motion = _read(batch, solver.velocities)
    approach, slip = _triples(batch, motion)
    if batch.driven:
        slip += batch.surface
    change = _press(solver, batch, approach, True)
    _fetch(solver, ahead.points[0], (7 * batch.point_count + 1) // 2)
    moments, second_moment = _moments(batch)
    pressure = pressure_of(moments, second_moment)
    _fetch(solver, ahead.points[3], 16)
    held = Vector(batch.grip.x, batch.grip.y, batch.twist)
    batch.grip = gripped(batch, batch.grip, slip + times(batch.coupling, change), pressure)
    friction = about_centre(batch.grip, pressure)
    batch.twist = friction.z
    _write_triples(solver.velocities, batch, motion, change, friction - held)
