"""Colours the contact graph, packs manifolds eight to a batch, and takes their forces back out."""

from ..ballast import lightness
from ..collision.records import Touch, Workspace
from ..compiler.language import (
    LANES,
    Across,
    Span,
    Vector,
    Wide,
    WideVec,
    across,
    cross,
    dot,
    gather,
    greater,
    i32,
    lane,
    lane_bits,
    lane_max,
    lesser,
    lowest_bit,
    prefetch,
    select,
    splat,
    sqrt,
    task,
)
from ..crew import for_each
from ..effort import SMALL_ISLAND
from ..maths import (
    HUGE,
    ZERO,
    Matrix,
    Symmetric,
    compose,
    largest,
    length,
    longest_axis,
    matrix_of,
    squared,
    symmetric_times,
    tensor,
    transposed_times,
    where,
    wide_perpendicular,
    widened,
)
from ..state import Body, State
from ..tolerances import GRAZE
from .colouring import claim_colour, clear_masks, lay_out_colours, next_place, start_colouring
from .contacts import apply_impulse, lever_of, patch_impulses, response_of, triples_in
from .records import ContactBatch, ContactSide, Solver
from .regions import BORDER, colours_of, count_regions, for_each_contact_batch, region_of

SLIDING = 0.05  # sizes a second, beyond which friction is dynamic
LEAST_HOP = 0.04  # of the size; a lower bounce is left out, so that things come to rest
ABSENT = 1e9  # separation of a point that is not there
ELSEWHERE, GROUNDED = -1, -2  # for a touch that has no colour: it is of another level, or has one movable body


def _colour(solver: Solver, touch: Touch, slot_a: int, slot_b: int) -> None:
    region = touch.region = region_of(solver, slot_a, slot_b)
    masks = solver.border_masks if region == BORDER else solver.colour_masks
    touch.colour = claim_colour(masks, colours_of(solver, region), slot_a, slot_b)


def colour_contacts(state: State) -> int:
    """Return the number of batches. Contacts with the immovable come second, so that they tend to be solved last."""
    solver, slots, batches = state.solver, state.solver.body_slots, 0
    solver.region_count = count_regions(state)
    clear_masks(solver.colour_masks, solver.slot_count)
    clear_masks(solver.border_masks, solver.slot_count)
    for region in range(BORDER, solver.region_count):
        start_colouring(colours_of(solver, region))
    for k in range(state.touch_count):
        touch = state.touches[k]
        if not slots[touch.body_a if touch.simulated_a else touch.body_b]:
            touch.colour = ELSEWHERE
        elif touch.simulated_a and touch.simulated_b:
            _colour(solver, touch, slots[touch.body_a], slots[touch.body_b])
        else:
            touch.colour = GROUNDED
    for k in range(state.touch_count):
        touch = state.touches[k]
        if touch.colour == GROUNDED:
            _colour(solver, touch, slots[touch.body_a if touch.simulated_a else touch.body_b], 0)
    for region in range(solver.region_count):
        batches = lay_out_colours(solver.regions[region], batches)
    return lay_out_colours(solver.border, batches)


def _place_touches(state: State) -> None:
    solver = state.solver
    for place in range(solver.batch_count * LANES):
        solver.lane_touches[place] = -1
    for k in range(state.touch_count):
        touch = state.touches[k]
        if touch.colour >= 0:
            solver.lane_touches[next_place(colours_of(solver, touch.region), touch.colour)] = k


def _find_members(state: State, work: Workspace, index: int) -> None:
    solver, batch = state.solver, state.solver.contact_batches[index]
    batch.any_careful = False
    for place in range(LANES):
        k = solver.lane_touches[index * LANES + place]
        touch = state.touches[greater(k, 0)]
        batch.slots_a[place] = solver.body_slots[touch.body_a] if k >= 0 and touch.simulated_a else 0
        batch.slots_b[place] = solver.body_slots[touch.body_b] if k >= 0 and touch.simulated_b else 0
        batch.manifolds[place], batch.drivers[place] = (touch.manifold, touch.driver) if k >= 0 else (-1, -1)
        careful = k >= 0 and touch.count > 1 and not touch.calm and state.bodies[touch.root].constraints <= SMALL_ISLAND
        lane(batch, place).careful, batch.any_careful = 1.0 if careful else 0.0, batch.any_careful or careful


def _fetch_manifolds(state: State, ahead: ContactBatch, quarter: int) -> None:
    """A few at a time, since the processor stalls or drops them if too many are on their way."""
    for place in range(2 * quarter, 2 * quarter + 2):
        prefetch(state.manifolds[greater(ahead.manifolds[place], 0)], 4)


def _batch_after(solver: Solver, index: int) -> ContactBatch:
    return solver.contact_batches[lesser(index + 1, solver.batch_count - 1)]


def _slender_inertia(body: Body, closing: float, dt: float) -> Symmetric[float]:
    """A contact keeps this inverse for a whole step. If the body tumbles meanwhile, spin meant for its long axis would
    land on a far heavier one and add energy, so its small moments are raised by as much as it may tumble."""
    axes = matrix_of(compose(body.rotation, body.principal))
    tumble = (length(cross(body.spin, axes[longest_axis(-body.moments)])) + closing / body.radius) * dt
    least = largest(body.moments) * lesser(0.25 * tumble * tumble, 1.0)
    return tensor(axes, (ZERO + lightness(body)) / greater(body.moments, least))


def _load_side(state: State, side: ContactSide, slots: Span[i32], arm: WideVec, closing: Wide) -> WideVec:
    """Return its traits."""
    side.inverse_mass, diagonal = gather(state.solver.inverses, slots)
    off, traits = gather(state.solver.traits, slots)
    side.arm, side.inverse_inertia = where(traits.x, arm, widened(ZERO)), Symmetric(diagonal, off)
    slender = lane_bits(traits.z > 0.0)
    while slender:
        place, slender = lowest_bit(slender), slender & (slender - 1)
        body = state.bodies[state.solver.slot_bodies[slots[place]]]
        lane(side, place).inverse_inertia = _slender_inertia(body, closing[place], state.dt)
    return traits


def _load_points(batch: ContactBatch, manifolds: Across) -> tuple[WideVec, WideVec]:
    """Return the arms to the middle of the points that are nearest to touching."""
    count, slack, nearest = manifolds.count, manifolds.slack, splat(HUGE)
    batch.point_count = int(lane_max(count)[0])
    for k in range(batch.point_count):
        point = batch.points[k]
        point.gap = select(count > float(k), manifolds.points[k].separation, ABSENT)
        point.separation = select(point.gap > 0.0, point.gap, lesser(point.gap + slack, 0.0))
        nearest = lesser(nearest, point.gap)
    near = greater(nearest, 0.0) + GRAZE * manifolds.size
    arm_a, arm_b, total = widened(ZERO), widened(ZERO), splat(0.0)
    for k in range(batch.point_count):
        point, source = batch.points[k], manifolds.points[k]
        own, counts = source.arm_a, select(point.gap <= near, 1.0, 0.0)
        point.x, point.y, point.drift = own.x, own.y, own.z  # until the middle is known
        arm_a, arm_b = where(counts, arm_a + own, arm_a), where(counts, arm_b + source.arm_b, arm_b)
        total += counts
    share = 1.0 / greater(total, 1.0)
    return arm_a * share, arm_b * share


def _driven_motion(
    state: State, batch: ContactBatch, arm_a: WideVec, arm_b: WideVec
) -> tuple[WideVec, WideVec, WideVec]:
    """The velocity of A relative to B, the same at the contact, and the spin, that bodies without a slot give."""
    driven = False
    for place in range(LANES):
        driven = driven or batch.drivers[place] >= 0
    if not driven:
        return widened(ZERO), widened(ZERO), widened(ZERO)
    drivers, is_b = across(state.bodies, batch.drivers, state.nobody), gather(state.solver.traits, batch.slots_a)[1].x
    velocity, spin = drivers.velocity * (1.0 - 2.0 * is_b), drivers.spin * (1.0 - 2.0 * is_b)
    return velocity, velocity + cross(spin, where(is_b, arm_b, arm_a)), spin


def _friction(manifolds: Across, slip: WideVec) -> Wide:
    """A little slip is only the solver catching up, unless friction was at one of its two limits."""
    static: Wide = manifolds.static_friction
    dynamic, least = manifolds.dynamic_friction, SLIDING * manifolds.size
    slipping = (slip.x * slip.x + slip.y * slip.y > least * least) & (static > dynamic)
    if lane_bits(slipping) == 0:
        return static
    force: Wide = manifolds.last_force
    used = sqrt(squared(manifolds.friction) + manifolds.twist * manifolds.twist) / force
    spent = (force <= 0.0) | (used > 0.999 * static) | (abs(used - dynamic) <= 1e-3 * dynamic)
    return select(slipping & spent, dynamic, static)


def _load_bounce(state: State, batch: ContactBatch, manifolds: Across) -> None:
    batch.restitution, size = manifolds.restitution, manifolds.size
    batch.bouncy = lane_bits(batch.restitution > 0.0) != 0
    if batch.bouncy:
        pull = greater(abs(dot(widened(state.gravity), batch.axes.z)), 0.1 * length(state.gravity))
        least = greater(sqrt(2.0 * LEAST_HOP * size * pull), SLIDING * size)
        batch.least_bounce = select(batch.restitution > 0.0, least, HUGE)


def _load(state: State, work: Workspace, index: int) -> None:
    solver, batch, h = state.solver, state.solver.contact_batches[index], state.solver.h
    ahead = _batch_after(solver, index)
    prefetch(_batch_after(solver, index + 1), 3)
    _fetch_manifolds(state, ahead, 0)
    manifolds = across(state.manifolds, batch.manifolds, solver.no_manifold)
    normal = manifolds.normal
    tangent = wide_perpendicular(normal)
    axes = batch.axes = Matrix(tangent, cross(normal, tangent), normal)
    arm_a, arm_b = _load_points(batch, manifolds)
    _fetch_manifolds(state, ahead, 1)
    driven, carried, turning = _driven_motion(state, batch, arm_a, arm_b)
    between = gather(solver.velocities, batch.slots_a)[0] - gather(solver.velocities, batch.slots_b)[0] + driven
    traits_a = _load_side(state, batch.a, batch.slots_a, arm_a, abs(dot(between, normal)))
    traits_b = _load_side(state, batch.b, batch.slots_b, arm_b, abs(dot(between, normal)))
    _fetch_manifolds(state, ahead, 2)
    carried, turning = transposed_times(axes, carried), transposed_times(axes, turning)
    batch.surface = Vector(carried.x, carried.y, turning.z)
    pace = squared(batch.surface)
    for k in range(batch.point_count):
        source, point = manifolds.points[k], batch.points[k]
        present, offset = point.gap < ABSENT, Vector(point.x, point.y, point.drift) - arm_a
        point.x, point.y = select(present, dot(offset, axes.x), 0.0), select(present, dot(offset, axes.y), 0.0)
        point.impulse = select(present, source.force * h, 0.0)
        point.drift = select(present, source.drift + carried.z + turning.x * point.y - turning.y * point.x, 0.0)
        pace += abs(point.drift)
    batch.driven = lane_bits(pace > 0.0) != 0
    batch.springy, batch.deepest = greater(traits_a.x * traits_b.x, greater(traits_a.y, traits_b.y)), -manifolds.size
    batch.friction = _friction(manifolds, triples_in(solver.velocities, batch)[1] + batch.surface)
    _fetch_manifolds(state, ahead, 3)
    friction = manifolds.friction
    batch.grip = Vector(dot(friction, axes.x), dot(friction, axes.y), manifolds.twist) * h
    _load_bounce(state, batch, manifolds)
    _finish(solver, batch, ahead)
    if batch.bouncy and not solver.bouncy:
        solver.bouncy = True
    if batch.driven and not solver.driven:
        solver.driven = True


def _side_responses(side: ContactSide, axes: Matrix[Wide]) -> tuple[Symmetric[Wide], Symmetric[Wide], Matrix[Wide]]:
    """One body's share of the three blocks of the 6 x 6 inverse mass at the contact's centre."""
    u, v, n = axes
    inertia, mass = side.inverse_inertia, side.inverse_mass
    arm_u, arm_v, arm_n = cross(side.arm, u), cross(side.arm, v), cross(side.arm, n)
    by_arm_n, by_u, by_v = symmetric_times(inertia, arm_n), symmetric_times(inertia, u), symmetric_times(inertia, v)
    by_arm_u, by_arm_v, by_n = (
        symmetric_times(inertia, arm_u),
        symmetric_times(inertia, arm_v),
        symmetric_times(inertia, n),
    )
    normal = Symmetric(
        Vector(dot(n, n * mass) + dot(arm_n, by_arm_n), dot(u, by_u), dot(v, by_v)),
        Vector(dot(u, by_v), dot(v, by_arm_n), dot(u, by_arm_n)),
    )
    friction = Symmetric(
        Vector(dot(u, u * mass) + dot(arm_u, by_arm_u), dot(v, v * mass) + dot(arm_v, by_arm_v), dot(n, by_n)),
        Vector(dot(arm_v, by_n), dot(arm_u, by_n), dot(u, v * mass) + dot(arm_u, by_arm_v)),
    )
    coupling = Matrix(
        Vector(dot(u, n * mass) + dot(arm_u, by_arm_n), dot(v, n * mass) + dot(arm_v, by_arm_n), dot(n, by_arm_n)),
        Vector(dot(arm_u, by_u), dot(arm_v, by_u), dot(n, by_u)),
        Vector(dot(arm_u, by_v), dot(arm_v, by_v), dot(n, by_v)),
    )
    return normal, friction, coupling


def _finish(solver: Solver, batch: ContactBatch, ahead: ContactBatch) -> None:
    """Work out the responses, and note the velocity that last step's forces give."""
    prefetch(ahead, 13)
    normal_a, friction_a, coupling_a = _side_responses(batch.a, batch.axes)
    prefetch(ahead.b, 13)
    normal_b, friction_b, coupling_b = _side_responses(batch.b, batch.axes)
    normal = Symmetric(normal_a.diagonal + normal_b.diagonal, normal_a.off + normal_b.off)
    batch.normal_response = normal
    batch.friction_response = Symmetric(friction_a.diagonal + friction_b.diagonal, friction_a.off + friction_b.off)
    batch.coupling = Matrix(coupling_a.x + coupling_b.x, coupling_a.y + coupling_b.y, coupling_a.z + coupling_b.z)
    prefetch(ahead.points[1], 10)
    # Locks can leave a direction with no response but rounding, which would take an enormous impulse.
    masses: WideVec = batch.a.inverse_mass + batch.b.inverse_mass
    least = 1e-7 * (masses.x + masses.y + masses.z) + 1e-30
    for k in range(batch.point_count):
        point = batch.points[k]
        point.gap, response = point.separation, dot(lever_of(point), response_of(batch, point))
        point.mass = select(response > least, 1.0 / response, 0.0)
        point.impulse = select(response > least, point.impulse, 0.0)
    prefetch(ahead.points[3], 18)
    pressure, grip = patch_impulses(batch)
    batch.twist, batch.forgiven, batch.pressed = grip.z, splat(0.0), splat(0.0)
    apply_impulse(solver.carried, batch, pressure, grip)


def load_contacts(state: State) -> None:
    solver = state.solver
    solver.bouncy = solver.driven = False
    _place_touches(state)
    for_each(state, task(_find_members), 0, solver.batch_count, 64)
    for_each_contact_batch(state, task(_load), 4)


def _store(state: State, work: Workspace, index: int) -> None:
    prefetch(_batch_after(state.solver, index + 4), 3)
    for quarter in range(4):
        _fetch_manifolds(state, _batch_after(state.solver, index + 1), quarter)
    batch, rate = state.solver.contact_batches[index], 1.0 / state.solver.h
    manifolds = across(state.manifolds, batch.manifolds, work.unread)
    total, depth = splat(0.0), splat(0.0)
    for k in range(batch.point_count):
        point, kept = batch.points[k], manifolds.points[k]
        kept.force, total = point.impulse * rate, total + point.impulse * rate
        depth = greater(select(point.separation < ABSENT, point.separation - point.gap - kept.separation, 0.0), depth)
    manifolds.load = lesser(total, greater(manifolds.last_force, 0.0))
    manifolds.last_force, manifolds.depth, manifolds.forgiven = total, depth, batch.forgiven
    manifolds.friction = (batch.axes.x * batch.grip.x + batch.axes.y * batch.grip.y) * rate
    manifolds.twist = batch.grip.z * rate


def store_contacts(state: State) -> None:
    for_each(state, task(_store), 0, state.solver.batch_count, 16)
