"""The joint solve, eight at a time: soft locks, then drives and limits through the mass that the locks leave them."""

from ..collision.records import Workspace
from ..compiler.language import Wide, cross, dot, gather, lesser, prefetch, scatter, select, splat
from ..maths import TINY, clamp, squared, symmetric_times, times
from ..solver.records import SOFTNESS, Solver, row_of, rows_of
from ..state import State
from .following import follow_linearly
from .geometry import place_batch
from .records import FIRST_LIMIT, JointBatch, Row, first_direction
from .responses import find_responses
from .rows import aim_rows, aim_spring, measure_speeds, note_coasting, row_impulse, triple

CACHED_BATCHES = 200


def place_joints(state: State, work: Workspace, index: int) -> None:
    """A mechanism needs the masses of rows only to judge how stiff its springs are, so once a step will do."""
    solver, time = state.solver, state.solver.time
    batch = solver.joint_batches[index]
    if batch.taut and time > 0.0 and not solver.last and follow_linearly(solver, batch):
        return
    batch.turned = splat(0.0)
    place_batch(solver, batch, time)
    if index < solver.iterated_count or (time == 0.0 and batch.sprung):
        find_responses(solver, batch)
    if time == 0.0:
        note_coasting(solver, batch)


def _apply(solver: Solver, batch: JointBatch, geared: Wide) -> None:
    """The impulses in `batch.added`, and one in the gear."""
    a, b, axle = batch.a, batch.b, batch.shift_axes.x * geared
    linear, angular = times(batch.shift_axes, triple(batch.added, 0)), times(batch.turn_axes, triple(batch.added, 3))
    velocity, spin = gather(solver.velocities, batch.slots_a)
    spin -= symmetric_times(a.inertia_now, angular + axle + cross(a.arm_now, linear))
    scatter(solver.velocities, batch.slots_a, velocity - linear * a.inverse_mass, spin)
    velocity, spin = gather(solver.velocities, batch.slots_b)
    spin += symmetric_times(b.inertia_now, angular + axle * batch.gear_ratio + cross(b.arm_now, linear))
    scatter(solver.velocities, batch.slots_b, velocity + linear * b.inverse_mass, spin)


def sum_impulses(solver: Solver, batch: JointBatch) -> None:
    for k in range(6):
        batch.total[k] = batch.locks[k].impulse
    for at in range(batch.row_count):
        k, row = batch.row_numbers[at], rows_of(solver, batch)[at]
        for j in range(3):
            batch.total[first_direction(k) + j] += row.along[j] * row.impulse


def warm_start_joints(state: State, work: Workspace, index: int) -> None:
    solver = state.solver
    batch = solver.joint_batches[index]
    sum_impulses(solver, batch)
    for k in range(6):
        batch.added[k] = batch.total[k]
    _apply(solver, batch, batch.gear.impulse)


def _solve_locks(batch: JointBatch, h: float, relaxing: bool) -> None:
    residuals = batch.column
    for k in range(6):
        lock, residual = batch.locks[k], batch.speeds[k]
        if not relaxing:
            given = splat(0.0)  # the speed that the joint's whole impulse accounts for, of which it yields a share
            for j in range(6):
                given += batch.response[6 * k + j] * batch.total[j]
            residual = (residual + lock.error * batch.closing * (1.0 / h)) * (1.0 - SOFTNESS) + given * SOFTNESS
        residuals[k] = select(lock.held > 0.0, residual, 0.0)
    for k in range(6):
        change = splat(0.0)
        for j in range(6):
            change += batch.reduced[6 * k + j] * residuals[j]
        batch.added[k] = change * batch.locks[k].held
        batch.speeds[k] -= change


def _solve_row(solver: Solver, batch: JointBatch, row: Row, k: int) -> None:
    """The locks take up their share of its impulse, and the free directions feel the rest."""
    first = first_direction(k)
    impulse = row_impulse(row, dot(row.along, triple(batch.speeds, first)))
    for j in range(first, first + 3 if k >= FIRST_LIMIT else first):
        if batch.rows_used >> j & 1:  # a limit does not yield to a drive, however strong
            drive = row_of(solver, batch, j)
            impulse -= row.yielding * (dot(drive.along, row.along) / (squared(row.along) + TINY)) * drive.impulse
    impulse = select(row.mass > 0.0, clamp(impulse, row.least, row.most), 0.0)
    added, row.impulse = row.along * (impulse - row.impulse), impulse
    for j in range(6):
        change = dot(triple(batch.reduced, 6 * j + first), added)
        batch.added[j] -= change * batch.locks[j].held
        batch.speeds[j] += change
    for j in range(3):
        batch.added[first + j] += added[j]


def _solve_gear(solver: Solver, batch: JointBatch, relaxing: bool) -> None:
    """A geared drive turns its bodies unequally, which no row of the basis can."""
    gear, axle, ratio = batch.gear, batch.shift_axes.x, batch.gear_ratio
    response = dot(
        axle, symmetric_times(batch.a.inertia_now, axle) + symmetric_times(batch.b.inertia_now, axle) * (ratio * ratio)
    )
    gear.mass = select(
        (response > batch.scales[1].least_response) & (gear.used * batch.intact > 0.0), 1.0 / response, 0.0
    )
    if not relaxing:
        aim_spring(gear, solver.h)
    spin_a, spin_b = gather(solver.velocities, batch.slots_a)[1], gather(solver.velocities, batch.slots_b)[1]
    impulse = clamp(row_impulse(gear, dot(axle, spin_b * ratio - spin_a)), gear.least, gear.most)
    impulse = select(gear.mass > 0.0, impulse, 0.0)
    for k in range(6):
        batch.added[k] = splat(0.0)
    _apply(solver, batch, impulse - gear.impulse)
    gear.impulse = impulse


def solve_joints(state: State, work: Workspace, index: int) -> None:
    solver, relaxing = state.solver, state.solver.relaxing
    batch, ahead = solver.joint_batches[index], solver.joint_batches[lesser(index + 1, solver.joint_batch_count - 1)]
    if solver.joint_batch_count > CACHED_BATCHES:
        for at in range(ahead.row_count):
            prefetch(rows_of(solver, ahead)[at], 12)
    if batch.geared:
        _solve_gear(solver, batch, relaxing)
    measure_speeds(solver, batch, False)  # with velocities that have not converged, curves would add energy
    _solve_locks(batch, solver.h, relaxing)
    aim_rows(solver, batch)
    for at in range(batch.row_count):  # limits come last, so they overrule drives
        _solve_row(solver, batch, rows_of(solver, batch)[at], batch.row_numbers[at])
    locks = batch.column
    for k in range(6):
        locks[k] = batch.locks[k].impulse = batch.locks[k].impulse + batch.added[k] * batch.locks[k].held
    batch.lock_force, batch.lock_torque = (
        times(batch.shift_axes, triple(locks, 0)),
        times(batch.turn_axes, triple(locks, 3)),
    )
    _apply(solver, batch, splat(0.0))
