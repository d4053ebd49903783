"""Moves links between the solver's slots and batches and a mechanism's own records."""

from ..compiler.language import LANES, Lane, Vec, Vector, cross, greater, lane, lesser, pack
from ..joints.records import REACH, ROWS
from ..mass import has_locked_turns, moment_across, without_locked
from ..maths import (
    HUGE,
    X_AXIS,
    Y_AXIS,
    Z_AXIS,
    ZERO,
    Matrix,
    Quat,
    Symmetric,
    angular_part,
    compose,
    length,
    linear_part,
    matrix_of,
    normalised,
    smallest,
    squared,
    tensor,
    unrotate,
)
from ..solver.records import Solver, row_of
from ..state import Body, State
from .records import BETWEEN, SWAY, Link, Mechanism, Mechanisms
from .spatial import Six, nothing
from .springs import copy_aim, keep_state_possible, start_substep

IMMOVABLE = 1e6  # times the mechanism's mass, along a locked axis
WILD_TURN = 1.5  # rad in a substep; a link that is whipped faster would feed its own error


def lane_at(solver: Solver, place: int) -> Lane:
    return lane(solver.joint_batches[place // LANES], place % LANES)


def row_at(solver: Solver, place: int, number: int) -> Lane:
    return lane(row_of(solver, solver.joint_batches[place // LANES], number), place % LANES)


def uses_row(solver: Solver, place: int, number: int) -> bool:
    return (
        solver.joint_batches[place // LANES].rows_used >> number & 1 != 0 and row_at(solver, place, number).used > 0.0
    )


def velocity_in(solver: Solver, slot: int) -> Six:
    return Six(linear_part(solver.velocities[slot]), angular_part(solver.velocities[slot]))


def turn_of(solver: Solver, slot: int) -> Quat:
    turn: Quat = lane(solver.body_batches[slot // LANES], slot % LANES).turn
    return normalised(turn)


def load_link(state: State, link: Link) -> None:
    """Its rows go at the end of the pool."""
    pool, solver = state.mechanisms, state.solver
    link.slot, link.first_row, link.row_count, link.place = state.bodies[link.body].slot, pool.row_count, 0, -1
    link.sign, link.parent_slot, link.damping, link.damper = 1.0, 0, 0.0, Symmetric(ZERO, ZERO)
    link.arm, link.reach, link.is_rope = ZERO, ZERO, False
    link.shift_axes = link.turn_axes = Matrix(X_AXIS, Y_AXIS, Z_AXIS)
    link.goal = link.load = link.drift = nothing()
    _set_locks(link, nothing())
    if link.joint < 0:
        return
    joint = state.joints[link.joint]
    link.place, link.sign = joint.place, 1.0 if joint.body_b == link.body else -1.0
    link.parent_slot = joint.slot_a if link.sign > 0.0 else joint.slot_b
    link.load = Six(joint.force * (link.sign * solver.h), ZERO)
    one = lane_at(solver, link.place)
    locks = one.locks
    _set_locks(
        link,
        Six(
            Vector(locks[0].locked, locks[1].locked, locks[2].locked),
            Vector(locks[3].locked, locks[4].locked, locks[5].locked),
        ),
    )
    for k in range(ROWS):
        if uses_row(solver, link.place, k):
            pool.rows[pool.row_count].row, pool.rows[pool.row_count].impulse = k, row_at(solver, link.place, k).impulse
            pool.row_count += 1
            link.row_count += 1
    if link.free_count == 6 and link.row_count == 1 and pool.rows[link.first_row].row == REACH:
        link.is_rope, link.row_count = True, 3
        for _ in range(2):
            sway = pool.rows[pool.row_count]
            sway.row, sway.state, sway.pull, sway.goal, sway.least, sway.most = SWAY, BETWEEN, 0.0, 0.0, -HUGE, HUGE
            sway.along, sway.resistance = ZERO, 0.0
            pool.row_count += 1


def _set_locks(link: Link, locked: Six) -> None:
    link.locked, link.free_count = locked, 0
    for direction in range(6):
        link.column[direction] = -1
        if (locked.linear[direction] if direction < 3 else locked.angular[direction - 3]) == 0.0:
            link.free[link.free_count], link.column[direction] = direction, link.free_count
            link.free_count += 1


def _scaled(m: Matrix[float], scale: float) -> Matrix[float]:
    return Matrix(m.x * scale, m.y * scale, m.z * scale)


def place_link(state: State, mechanism: Mechanism, link: Link) -> None:
    """For the pose that its body has reached."""
    body, solver = state.bodies[link.body], state.solver
    principal = compose(turn_of(solver, link.slot), compose(body.rotation, body.principal))
    link.mass, link.moments = ZERO + body.total_mass, tensor(matrix_of(principal), body.moments)
    if is_pinned_down(body):
        heavy = IMMOVABLE * mechanism.mass
        link.mass += (-without_locked(ZERO + 1.0, body.lock_position) + 1.0) * heavy
        stiff = (-without_locked(ZERO + 1.0, body.lock_rotation) + 1.0) * (heavy * body.radius * body.radius)
        link.moments = Symmetric(link.moments.diagonal + stiff, link.moments.off)
    if link.joint >= 0:
        one = lane_at(solver, link.place)
        link.arm, link.reach = (one.b.arm_now, one.a.arm_now) if link.sign > 0.0 else (one.a.arm_now, one.b.arm_now)
        if link.is_rope:  # it pulls along its own line, so body A can be taken at its own end
            link.rope = one.shift
            if link.sign > 0.0:
                link.reach -= one.offset_now
            else:
                link.arm -= one.offset_now
        link.shift_axes, link.turn_axes = _scaled(one.shift_axes, link.sign), _scaled(one.turn_axes, link.sign)


def is_pinned_down(body: Body) -> bool:
    return smallest(body.inverse_mass) == 0.0 or has_locked_turns(body)


def aim_link(pool: Mechanisms, solver: Solver, mechanism: Mechanism, link: Link, relaxing: bool) -> None:
    """After the batches have taken their aim."""
    if not relaxing:
        link.load, link.damped = nothing(), ZERO
    if link.joint < 0:
        return
    one, rate = lane_at(solver, link.place), 0.0 if relaxing else -1.0 / solver.h
    if one.intact == 0.0 and link.free_count < 6:
        _set_locks(link, nothing())
        mechanism.stale = True
    locks, link.drift = one.locks, Six(one.drift, one.turn_drift)
    shifts, turns = (
        Vector(locks[0].error, locks[1].error, locks[2].error),
        Vector(locks[3].error, locks[4].error, locks[5].error),
    )
    link.goal = Six(shifts * rate, turns * rate)
    for k in range(link.first_row, link.first_row + link.row_count):
        spring = pool.rows[k]
        if spring.row == SWAY:
            spring.impulse = spring.impulse if relaxing else 0.0
            continue
        row = row_at(solver, link.place, spring.row)
        copy_aim(spring, row, one.intact)
        mechanism.bounces = mechanism.bounces or row.bounce != 0.0
        if not relaxing:
            start_substep(spring, row.impulse)
        keep_state_possible(spring)


def store_link(state: State, link: Link) -> None:
    pool, solver, body = state.mechanisms, state.solver, state.bodies[link.body]
    velocity, spin = link.velocity
    if is_pinned_down(body):
        velocity, spin = without_locked(velocity, body.lock_position), without_locked(spin, body.lock_rotation)
    if squared(spin) * solver.h * solver.h > WILD_TURN * WILD_TURN:
        spin *= lesser(greater(WILD_TURN * solver.rate, 2.0 * length(body.spin)) / length(spin), 1.0)
    solver.velocities[link.slot] = pack(velocity, spin)
    for k in range(link.first_row, link.first_row + link.row_count):
        if pool.rows[k].row != SWAY:
            row_at(solver, link.place, pool.rows[k].row).impulse = pool.rows[k].impulse


def report_load(solver: Solver, link: Link) -> None:
    if link.joint >= 0:
        one, rate = lane_at(solver, link.place), link.sign / solver.h
        one.force, one.torque = link.load.linear * rate, (link.load.angular - cross(link.arm, link.load.linear)) * rate
        one.lock_force, one.lock_torque = one.force * solver.h, one.torque * solver.h


def _apparent_mass(body: Body, arm: Vec) -> float:
    """At a point on it; halved, since its neighbour may be wobbling too."""
    return 0.5 / (1.0 / body.total_mass + squared(arm) / moment_across(body, unrotate(body.rotation, arm)))


def _lean_on(link: Link, mass: float, arm: Vec) -> None:
    """`bias` serves here to sum the masses at a link's joints, and their moments."""
    link.bias = Six(link.bias.linear + arm * mass, link.bias.angular + Vector(mass, mass * squared(arm), 0.0))


def find_steadiness(state: State, mechanism: Mechanism) -> None:
    """The least inertia that a link can turn with, given that it must move its neighbours at the joints."""
    pool = state.mechanisms
    for index in range(mechanism.first_link, mechanism.first_link + mechanism.link_count):
        link = pool.links[index]
        body = state.bodies[link.body]
        link.bias = Six(ZERO, Vector(body.total_mass, 0.0, 0.0))
        if link.parent >= 0:
            parent = pool.links[link.parent]
            _lean_on(link, _apparent_mass(state.bodies[parent.body], link.reach), link.arm)
            _lean_on(parent, _apparent_mass(body, link.arm), link.reach)
        elif link.joint >= 0:
            _lean_on(link, 1e3 * mechanism.mass, link.arm)
    for index in range(mechanism.first_link, mechanism.first_link + mechanism.link_count):
        link = pool.links[index]
        first, sums = link.bias
        body = state.bodies[link.body]
        link.steadiness = moment_across(body, unrotate(body.rotation, link.arm + first / sums.x * 1e-3)) + greater(
            sums.y - squared(first) / sums.x, 0.0
        )
