"""Bounces, as instant collisions before each substep."""

from ..collision.records import Workspace
from ..compiler.language import (
    Span,
    Vector,
    Wide,
    WideVec,
    dot,
    gather,
    greater,
    lane_bits,
    lesser,
    scatter,
    select,
    splat,
    task,
)
from ..crew import for_each
from ..maths import HUGE, TINY, ZERO, symmetric_times, times, transposed_times, widened
from ..state import State
from .contacts import about_centre, apply_impulse, gripped, lever_of, measure_gaps, pressure_of, triples_in
from .records import ContactBatch, Solver
from .regions import for_each_contact_batch

MAX_BOUNCE_PASSES = 16  # a blow passes down at least this many bodies in one substep
BOUNCE_ITERATIONS = 6


def _bounce(solver: Solver, work: Workspace, batch: ContactBatch) -> bool:
    """Resolve the hits due in this substep as instant collisions, apart from the impulses that carry over."""
    h = solver.h
    approach, slip = triples_in(solver.velocities, batch)
    goals, impulses, delay = work.bounce_goals, work.bounce_impulses, splat(HUGE)
    for k in range(batch.point_count):
        point = batch.points[k]
        gap = greater(point.gap, 0.0)
        speed = dot(lever_of(point), approach) + point.drift
        hits = (speed < -batch.least_bounce) & (gap + speed * (1.25 * h) < 0.0)
        goals[k], impulses[k] = select(hits, 1.0, -HUGE), splat(0.0)
        delay = lesser(select(hits, gap / -speed, HUGE), delay)
    if lane_bits(delay < HUGE) == 0:
        return False
    # Until the hit, forces go on changing the speed.
    gained = triples_in(solver.pushes, batch)[0] + triples_in(solver.carried, batch)[0]
    approach += gained * select(delay < HUGE, lesser(delay / h, 1.0), 0.0)
    for k in range(batch.point_count):
        speed = dot(lever_of(batch.points[k]), approach) + batch.points[k].drift
        goals[k] = select(goals[k] > 0.0, -batch.restitution * speed, -HUGE)

    moments, grip, friction = widened(ZERO), widened(ZERO), widened(ZERO)
    for _ in range(BOUNCE_ITERATIONS):
        second_moment = splat(0.0)
        for k in range(batch.point_count):
            point = batch.points[k]
            lever = lever_of(point)
            now = (
                approach + symmetric_times(batch.normal_response, moments) + transposed_times(batch.coupling, friction)
            )
            impulse = greater(impulses[k] + point.mass * (goals[k] - point.drift - dot(lever, now)), 0.0)
            moments += lever * (impulse - impulses[k])
            impulses[k] = impulse
            second_moment += (point.x * point.x + point.y * point.y) * impulse
        pressure = pressure_of(Vector(greater(moments.x, 0.0), moments.y, moments.z), second_moment)
        now = slip + batch.surface + times(batch.coupling, moments) + symmetric_times(batch.friction_response, friction)
        grip = gripped(batch, grip, now, pressure)
        friction = about_centre(grip, pressure)

    # With friction, a set rebound speed can add energy (Kane's paradox). Scale such an impulse back to break even.
    done = dot(moments, approach) + dot(friction, slip + batch.surface)
    for k in range(batch.point_count):
        done += impulses[k] * batch.points[k].drift
    size = dot(moments, symmetric_times(batch.normal_response, moments))
    size += dot(friction, symmetric_times(batch.friction_response, friction) + times(batch.coupling, moments) * 2.0)
    scale = lesser(greater(-2.0 * done / (size + TINY), 0.0), 1.0)
    apply_impulse(solver.velocities, batch, moments * scale, friction * scale)
    batch.pressed += moments.x * scale
    # Until the hit, the bodies had their old velocities.
    _shift(
        solver.moved, batch, times(batch.axes, Vector(friction.x, friction.y, moments.x)) * (-scale * lesser(delay, h))
    )
    return True


def _shift(rows: Span[Wide], batch: ContactBatch, linear: WideVec) -> None:
    moved_a, turned_a = gather(rows, batch.slots_a)
    moved_b, turned_b = gather(rows, batch.slots_b)
    scatter(rows, batch.slots_a, moved_a + linear * batch.a.inverse_mass, turned_a)
    scatter(rows, batch.slots_b, moved_b - linear * batch.b.inverse_mass, turned_b)


def _bounce_batch(state: State, work: Workspace, index: int) -> None:
    solver, batch = state.solver, state.solver.contact_batches[index]
    if batch.bouncy:
        measure_gaps(solver, batch)
        if _bounce(solver, work, batch) and not solver.bounced:
            solver.bounced = True


def _measure_batch(state: State, work: Workspace, index: int) -> None:
    measure_gaps(state.solver, state.solver.contact_batches[index])


def bounce_contacts(state: State) -> None:
    solver, shifted = state.solver, False
    for _ in range(MAX_BOUNCE_PASSES if solver.bouncy else 0):
        solver.bounced = False
        for_each_contact_batch(state, task(_bounce_batch), 16)
        if not solver.bounced:
            break
        shifted = True
    if shifted:
        for_each(state, task(_measure_batch), 0, solver.batch_count, 32)
