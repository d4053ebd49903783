"""What joints carry, and their breaking under it."""

from ..collision.records import Workspace
from ..compiler.language import greater, select, splat
from ..maths import length, times
from ..solver.records import Solver, rows_of
from ..state import State
from .iteration import sum_impulses
from .records import FIRST_LIMIT, FIRST_PASSIVE, JointBatch
from .rows import note_coasting, triple


def _read_load(solver: Solver, batch: JointBatch) -> None:
    sum_impulses(solver, batch)
    h = solver.h
    torque = times(batch.turn_axes, triple(batch.total, 3)) + batch.shift_axes.x * (
        batch.gear.impulse * batch.gear_ratio
    )
    batch.force, batch.torque = times(batch.shift_axes, triple(batch.total, 0)) * (1.0 / h), torque * (1.0 / h)


def _break(solver: Solver, batch: JointBatch) -> None:
    """Load beyond the limit adds up, and load below it heals, so breaking does not depend on the substep."""
    h = solver.h
    batch.force_overload = greater(batch.force_overload + (length(batch.force) - batch.break_force) * h, 0.0)
    batch.torque_overload = greater(batch.torque_overload + (length(batch.torque) - batch.break_torque) * h, 0.0)
    torn = batch.force_overload > batch.break_force * batch.break_time
    intact = select(torn | (batch.torque_overload > batch.break_torque * batch.break_time), 0.0, batch.intact)
    batch.intact, batch.gear.impulse = intact, batch.gear.impulse * intact
    for k in range(6):
        batch.locks[k].impulse, batch.locks[k].held = batch.locks[k].impulse * intact, batch.locks[k].held * intact
    for at in range(batch.row_count):
        row = rows_of(solver, batch)[at]
        row.impulse, row.mass = row.impulse * intact, row.mass * intact


def weigh_joints(state: State, work: Workspace, index: int) -> None:
    """After each substep."""
    solver, last = state.solver, state.solver.last
    batch = solver.joint_batches[index]
    if index < solver.iterated_count and (batch.breakable or last):
        _read_load(solver, batch)
    if batch.breakable:
        _break(solver, batch)
    note_coasting(solver, batch)
    for at in range(batch.row_count):
        if FIRST_LIMIT <= batch.row_numbers[at] < FIRST_PASSIVE:  # a bounce must not carry into the next substep
            row = rows_of(solver, batch)[at]
            row.impulse, row.bounce = select(abs(row.bounce) > 0.0, 0.0, row.impulse), splat(0.0)
