"""How each direction and row of a joint responds to an impulse in any other, with its two bodies otherwise free."""

from ..compiler.language import Span, Wide, WideVec, cross, dot, select, splat
from ..maths import symmetric_times
from ..solver.records import Solver, rows_of
from .records import JointBatch, JointSide, first_direction
from .rows import triple

# Rounding in float32 could make the response of a small body on a long arm negative.
STIFF_SHARE = 5e-7


def _add_response(batch: JointBatch, side: JointSide, first: bool) -> None:
    """Fill the upper triangle of the 6 x 6 inverse mass."""
    levers, response = batch.levers, batch.response
    for i in range(3):
        levers[i], levers[i + 3] = cross(side.arm_now, batch.shift_axes[i]), batch.turn_axes[i]
    for i in range(6):
        turning = symmetric_times(side.inertia_now, levers[i])
        for j in range(i, 6):
            response[6 * i + j] = dot(turning, levers[j]) if first else response[6 * i + j] + dot(turning, levers[j])


def _eliminate(batch: JointBatch, k: int) -> None:
    """Goodnight's sweep on pivot k, in the lanes where that direction is locked.

    Once the locked ones L are swept, `reduced` holds -inverse(K_LL), inverse(K_LL) K_LF, and for the free ones F the
    response that remains. One pass then solves all locks at once, and gives a row the mass that it really moves.
    """
    reduced, lock = batch.reduced, batch.locks[k]
    pivot = reduced[7 * k]
    held = (lock.locked * batch.intact > 0.0) & (pivot > batch.scales[k // 3].least_response)
    lock.held = select(held, 1.0, 0.0)
    scale = select(held, 1.0 / pivot, 0.0)
    # Updating whole rows and then mending row and column k is quicker than stepping round them.
    column = batch.column
    for i in range(6):
        column[i] = reduced[6 * k + i]
    for i in range(6):
        share = column[i] * scale
        for j in range(i, 6):
            reduced[6 * i + j] = reduced[6 * j + i] = reduced[6 * i + j] - share * column[j]
    factor = select(held, scale, 1.0)
    for i in range(6):
        reduced[6 * i + k] = reduced[6 * k + i] = column[i] * factor
    reduced[7 * k] = select(held, -scale, pivot)


def _quadratic(matrix: Span[Wide], first: int, v: WideVec) -> Wide:
    at = 7 * first
    return (
        v.x * dot(triple(matrix, at), v) + v.y * dot(triple(matrix, at + 6), v) + v.z * dot(triple(matrix, at + 12), v)
    )


def find_responses(solver: Solver, batch: JointBatch) -> None:
    response, reduced = batch.response, batch.reduced
    _add_response(batch, batch.a, True)
    _add_response(batch, batch.b, False)
    mass = batch.a.inverse_mass + batch.b.inverse_mass
    for i in range(3):
        for j in range(i, 3):
            response[6 * i + j] += dot(batch.shift_axes[i] * mass, batch.shift_axes[j])
    for i in range(6):
        response[7 * i] *= 1.0 + STIFF_SHARE
        for j in range(i, 6):
            reduced[6 * i + j] = reduced[6 * j + i] = response[6 * j + i] = response[6 * i + j]
    for k in range(6):
        lock = batch.locks[k]
        lock.held = splat(0.0)
        if batch.locked >> k & 1:
            _eliminate(batch, k)
        carried = (
            dot(batch.shift_axes[k], batch.lock_force) if k < 3 else dot(batch.turn_axes[k - 3], batch.lock_torque)
        )
        lock.impulse = carried * lock.held
    for at in range(batch.row_count):
        k, row = batch.row_numbers[at], rows_of(solver, batch)[at]
        first = first_direction(k)
        moved = _quadratic(reduced, first, row.along)
        movable = (row.used * batch.intact > 0.0) & (moved > batch.scales[first // 3].least_response)
        row.mass, row.impulse = select(movable, 1.0 / moved, 0.0), select(movable, row.impulse, 0.0)
