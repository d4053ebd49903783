"""Spares a taut joint most of its placing, which is the dearest part of a substep."""

from ..compiler.language import cross, dot, gather, greater, lane_bits, sqrt
from ..maths import squared
from ..solver.records import Solver, rows_of
from .records import JointBatch, first_direction
from .rows import measure_speeds, triple

STRAIGHT = 0.04  # rad


def follow_linearly(solver: Solver, batch: JointBatch) -> bool:
    """Advance its errors by one substep without placing it afresh, unless a body has turned too far for that."""
    h, spin_a, spin_b = (
        solver.h,
        gather(solver.velocities, batch.slots_a)[1],
        gather(solver.velocities, batch.slots_b)[1],
    )
    batch.turned += sqrt(greater(squared(spin_a), squared(spin_b))) * h
    if lane_bits(batch.turned > STRAIGHT):
        return False
    measure_speeds(solver, batch, False)
    for k in range(6):
        batch.locks[k].error += batch.speeds[k] * h
    for at in range(batch.row_count):
        k, row = batch.row_numbers[at], rows_of(solver, batch)[at]
        row.error -= dot(row.along, triple(batch.speeds, first_direction(k))) * h
    batch.a.arm_now += cross(spin_a, batch.a.arm_now) * h
    batch.b.arm_now += cross(spin_b, batch.b.arm_now) * h
    return True
