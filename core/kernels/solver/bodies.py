"""Bodies in the solver: loading them, integrating them, and taking the result."""

from ..ballast import lightness, solver_mass
from ..collision.records import Workspace
from ..compiler.language import (
    LANES,
    Lane,
    Vec,
    Vector,
    Wide,
    WideVec,
    cross,
    dot,
    gather,
    greater,
    lane,
    lane_bits,
    lesser,
    pack,
    prefetch_fields,
    scatter,
    sqrt,
    task,
)
from ..compiler.layout import lines_of
from ..crew import for_each, release_lock, take_lock
from ..elementary import exponential
from ..lulls import lull_inertia
from ..mass import has_locked_turns
from ..maths import (
    TINY,
    X_AXIS,
    ZERO,
    Quaternion,
    Symmetric,
    angular_part,
    compose,
    largest,
    length,
    linear_part,
    matrix_of,
    normalised,
    smallest,
    squared,
    tensor,
    times,
    transposed_times,
    widened,
)
from ..sleep import is_simulated
from ..state import Body, State
from ..tolerances import MAX_MAGNITUDE, SAG
from .records import BodyBatch, Solver

SLENDER = 16.0  # ratio of moments
LOADED_LINES = lines_of(Body, "kind velocity ballast field_drag acceleration inverse_mass inverse_inertia moments")
STORED_LINES = lines_of(Body, "kind velocity travel turn")


def add_slot(solver: Solver, velocity: Vec, spin: Vec) -> int:
    """For something that keeps its velocity, whatever acts on it."""
    slot = solver.slot_count
    solver.slot_count += 1
    solver.slot_bodies[slot], solver.velocities[slot], solver.colour_masks[slot] = -1, pack(velocity, spin), 0
    solver.pushes[slot] = solver.inverses[slot] = solver.traits[slot] = pack(ZERO, ZERO)
    solver.keeps[slot], solver.islands[slot] = pack(ZERO + 1.0, ZERO + 1.0), 0
    one = _start_slot(solver, slot)
    one.easing, one.mass, one.inertia = 0.0, 0.0, Symmetric(ZERO, ZERO)
    return slot


def _start_slot(solver: Solver, slot: int) -> Lane:
    solver.moved[slot] = solver.carried[slot] = pack(ZERO, ZERO)
    solver.turns[slot], batch = pack(ZERO, X_AXIS), solver.body_batches[slot // LANES]
    batch.slots[slot % LANES], one = slot, lane(batch, slot % LANES)
    one.turn, one.principal, one.moments = Quaternion(1.0, ZERO), Quaternion(1.0, ZERO), ZERO + 1.0
    return one


def _load_forces(solver: Solver, body: Body, slot: int, share: float) -> None:
    h, decay = solver.h, (body.linear_damping + body.field_drag) * solver.h
    keep = exponential(-decay)
    # The exact solution of v' = a - c v, so the top speed is right however strong the drag.
    gain = h * (1.0 - keep) / decay if abs(decay) > 1e-6 else h
    solver.pushes[slot] = pack(body.acceleration * gain, body.spin_up * h) * share
    solver.keeps[slot] = pack(ZERO + keep, ZERO + exponential(-body.angular_damping * h))


def _load(state: State, slot: int) -> None:
    solver = state.solver
    body, one = state.bodies[solver.slot_bodies[slot]], _start_slot(solver, slot)
    body.slot, share = slot, lightness(body)
    solver.velocities[slot], solver.islands[slot] = pack(body.velocity, body.spin), solver.body_slots[body.island]
    _load_forces(solver, body, slot, share)
    most, least, free = largest(body.moments), smallest(body.moments), not has_locked_turns(body)
    traits = Vector(1.0, 1.0 if body.joint_count else 0.0, 1.0 if free and most >= SLENDER * least else 0.0)
    solver.inverses[slot] = pack(body.inverse_mass * share, body.inverse_inertia.diagonal * share)
    solver.traits[slot] = pack(body.inverse_inertia.off * share, traits)
    one.mass = solver_mass(body)
    one.easing = sqrt(0.5 * SAG * body.thickness * (length(body.acceleration) + body.thickness) / lull_inertia(body))
    if least >= (1.0 - 1e-4) * most:
        one.inertia = Symmetric(body.moments * (1.0 / share), ZERO)
        return
    principal = compose(body.rotation, body.principal)
    one.inertia = tensor(matrix_of(principal), body.moments * (1.0 / share))
    if free:
        one.principal, one.moments = principal, body.moments * (1.0 / most)


def _body_ahead(state: State, slot: int) -> Body:
    return state.bodies[greater(state.solver.slot_bodies[lesser(slot + 6, state.solver.slot_count - 1)], 0)]


def _load_batch(state: State, work: Workspace, index: int) -> None:
    solver, batch = state.solver, state.solver.body_batches[index]
    iterations = 1
    for slot in range(index * LANES, index * LANES + LANES):
        prefetch_fields(_body_ahead(state, slot), LOADED_LINES)
        if solver.slot_bodies[slot] >= 0:
            _load(state, slot)
            iterations = greater(iterations, state.bodies[solver.slot_bodies[slot]].velocity_iterations)
        batch.island = solver.islands[slot] if slot % LANES == 0 or batch.island == solver.islands[slot] else -1
    moments = batch.moments
    batch.lopsided = lane_bits(lesser(lesser(moments.x, moments.y), moments.z) < 1.0) != 0
    if iterations > solver.relaxations:
        take_lock(state)
        solver.relaxations = greater(solver.relaxations, iterations)
        release_lock(state)


def list_bodies(state: State) -> None:
    """In the order of the broad phase's tree, so that bodies that touch have slots near each other."""
    solver, starts, leaves = state.solver, state.solver.leaf_slots, state.collider_count // LANES + 1
    solver.slot_count, solver.root_count, solver.relaxations = 0, 0, 1
    add_slot(solver, ZERO, ZERO)
    for leaf in range(leaves):
        starts[leaf] = 0
    for k in range(state.active_count):
        index, root = state.active[k], state.bodies[state.roots[state.active[k]]]
        solver.body_slots[index] = is_simulated(root) and root.level == solver.level
        starts[state.body_leaves[index]] += solver.body_slots[index]
    for leaf in range(leaves):
        starts[leaf], solver.slot_count = solver.slot_count, solver.slot_count + starts[leaf]
    for k in range(state.active_count):
        index = state.active[k]
        if solver.body_slots[index]:
            slot = solver.body_slots[index] = starts[state.body_leaves[index]]
            starts[state.body_leaves[index]], solver.slot_bodies[slot] = slot + 1, index
            solver.root_slots[solver.root_count] = slot
            solver.root_count += state.roots[index] == index


def load_bodies(state: State) -> None:
    """Once the joints have added their slots."""
    while state.solver.slot_count % LANES:
        add_slot(state.solver, ZERO, ZERO)
    for_each_eight(state, task(_load_batch), 4)


def for_each_eight(state: State, task: int, grain: int) -> None:
    for_each(state, task, 0, state.solver.slot_count // LANES, grain)


def accelerate(state: State, work: Workspace, index: int) -> None:
    """Adding `carried` warm-starts every contact at once: their directions do not change within a step."""
    solver = state.solver
    for slot in range(index * LANES, index * LANES + LANES):
        solver.before[slot] = solver.velocities[slot]
        solver.velocities[slot] = (
            solver.velocities[slot] * solver.keeps[slot] + solver.pushes[slot] + solver.carried[slot]
        )


def start_carrying(state: State, work: Workspace, index: int) -> None:
    """Before a pass over the contacts."""
    solver = state.solver
    for slot in range(index * LANES, index * LANES + LANES):
        solver.before[slot] = solver.velocities[slot]


def finish_carrying(state: State, work: Workspace, index: int) -> None:
    solver = state.solver
    for slot in range(index * LANES, index * LANES + LANES):
        solver.carried[slot] += solver.velocities[slot] - solver.before[slot]


def _gyroscopic(batch: BodyBatch, spin: WideVec, h: float) -> WideVec:
    """Euler's equations by the implicit midpoint rule, rescaled so that no substep can add energy."""
    axes, moments = matrix_of(compose(batch.turn, batch.principal)), batch.moments
    start = transposed_times(axes, spin)
    rates = Vector(moments.y - moments.z, moments.z - moments.x, moments.x - moments.y) / moments * (0.5 * h)
    middle = start
    for _ in range(3):
        middle = start + rates * Vector(middle.y * middle.z, middle.z * middle.x, middle.x * middle.y)
    end = middle * 2.0 - start
    scale: Wide = sqrt((dot(start * start, moments) + TINY) / (dot(end * end, moments) + TINY))
    return spin + times(axes, end * scale - start)


def advance(state: State, work: Workspace, index: int) -> None:
    solver = state.solver
    h, batch = solver.h, solver.body_batches[index]
    for slot in range(index * LANES, index * LANES + LANES):
        solver.moved[slot] += solver.velocities[slot] * h
    velocity, spin = gather(solver.velocities, batch.slots)
    half = spin * (0.5 * h)
    angle2 = squared(half)
    tangent, turn = half * (1.0 + angle2 * (1 / 3 + angle2 * (2 / 15))), batch.turn
    batch.turn = normalised(
        Quaternion(turn.w - dot(tangent, turn.v), turn.v + tangent * turn.w + cross(tangent, turn.v))
    )
    if solver.joint_batch_count:
        scatter(solver.turns, batch.slots, batch.turn.v, widened(X_AXIS) * batch.turn.w)
    if batch.lopsided:
        scatter(solver.velocities, batch.slots, velocity, _gyroscopic(batch, spin, h))


def _is_finite(body: Body) -> bool:
    size = squared(body.centre + body.travel) + squared(body.velocity) + squared(body.spin) + squared(body.turn.v)
    return size < MAX_MAGNITUDE * MAX_MAGNITUDE


def _store(state: State, work: Workspace, slot: int) -> None:
    solver = state.solver
    prefetch_fields(_body_ahead(state, slot), STORED_LINES)
    if solver.slot_bodies[slot] < 0:
        return
    body, row = state.bodies[solver.slot_bodies[slot]], solver.velocities[slot]
    travel = linear_part(solver.moved[slot])
    if state.bodies[body.island].constraints == 0:  # the trapezoid rule, which makes free flight an exact parabola
        travel -= (linear_part(row) - body.velocity) * (0.5 * solver.h)
    turn = lane(solver.body_batches[slot // LANES], slot % LANES).turn
    body.shove, body.travel, body.turn = travel - body.travel, travel, turn
    body.velocity, body.spin = linear_part(row), angular_part(row)
    if not _is_finite(body):
        body.failing = state.any_failing = True


def store_bodies(state: State) -> None:
    """Poses wait in `travel` and `turn` until every level is solved and the sweeps have passed them."""
    for_each(state, task(_store), 0, state.solver.slot_count, 128)
