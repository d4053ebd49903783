"""Finds bodies that stand on each other, and the effort that keeps them from buckling on soft contacts."""

from .ballast import note_strain
from .collision.records import Manifold, Touch
from .compiler.language import cross, dot, greater, lesser
from .maths import TINY, ZERO, length, squared
from .solver.records import STIFFNESS
from .state import Body, State, Support
from .tolerances import GRAZE

LEVEL_GROUND = 0.95  # cosine
LEAST_FOOTPRINT = 0.05  # of thickness²; on less, a body is balancing and not standing
OWN_WEIGHT, TOP_HEAVY = 7.84, 2.47  # Greenhill's and Euler's constants for a column that is free at its top
BUCKLING_SAFETY = 2.0
MOST_SETTLING = 2.5  # times the sag allowed at one contact
SHORT_STACK = 5  # tiers
# Among so many constraints, some column always stands on a sliver. It leans on its neighbours, or may as well fall.
HEAP, LEAST_FOOTPRINT_IN_A_HEAP = 4000, 0.6
SETTLING_RATE, SETTLING_RATE_IN_A_HEAP = 300.0, 280.0  # substeps a second; the latter fits the level below
MAX_TIERS_A_STEP = 256


def _footprint(manifold: Manifold, graze: float) -> float:
    """Zero unless the touching points span an area."""
    touching, total, total2 = 0, ZERO, 0.0
    for k in range(manifold.count):
        point = manifold.points[k]
        if point.separation < graze:
            offset = cross(point.arm_a - manifold.points[0].arm_a, manifold.normal)
            touching, total, total2 = touching + 1, total + offset, total2 + squared(offset)
    return 0.5 * (total2 - squared(total) / touching) / touching if touching >= 3 else 0.0


def may_be_support(state: State, touch: Touch) -> bool:
    upward = dot(touch.normal, state.gravity)
    level = upward * upward > LEVEL_GROUND * LEVEL_GROUND * squared(state.gravity)
    return level & (touch.count >= 3) & touch.simulated_a & touch.simulated_b


def measure_footprint(state: State, touch: Touch) -> None:
    touch.footprint, upward = 0.0, -dot(touch.normal, state.gravity)
    if not may_be_support(state, touch):
        return
    a, b = state.bodies[touch.body_a], state.bodies[touch.body_b]
    # Requiring the centres to rise as well means that no chain of supports can loop.
    if dot(a.centre - b.centre, state.gravity) * upward < 0.0:
        size = lesser(a.thickness, b.thickness)
        footprint = _footprint(state.manifolds[touch.manifold], 2.0 * GRAZE * size)
        touch.footprint = footprint if footprint > LEAST_FOOTPRINT * size * size else 0.0


def _find_supports(state: State) -> None:
    state.stacked_count = 0
    for k in range(state.touch_count):
        touch = state.touches[k]
        if touch.footprint > 0.0:
            support, on_b = state.stacked[state.stacked_count], dot(touch.normal, state.gravity) < 0.0
            support.touch, state.stacked_count = k, state.stacked_count + 1
            support.upper, support.lower = (touch.body_a, touch.body_b) if on_b else (touch.body_b, touch.body_a)


def _count_tiers(state: State) -> None:
    """Starting from the last step's answer, so one pass is usually enough."""
    for _ in range(MAX_TIERS_A_STEP):
        for k in range(state.stacked_count):
            state.bodies[state.stacked[k].lower].next_tier = state.bodies[state.stacked[k].upper].next_tier = 0
        for k in range(state.stacked_count):
            lower = state.bodies[state.stacked[k].lower]
            lower.next_tier = greater(lower.next_tier, state.bodies[state.stacked[k].upper].tier + 1)
        settled = True
        for k in range(state.stacked_count):
            for body in (state.bodies[state.stacked[k].lower], state.bodies[state.stacked[k].upper]):
                settled, body.tier = settled and body.tier == body.next_tier, body.next_tier
        if settled:
            return


def _buckling_strain(state: State, support: Support, tallest: int) -> float:
    """A column of N bodies and height H buckles once its base sags by a constant * footprint / (N H).

    In a wall or a pyramid a contact carries fewer bodies than stand above it, and is that much safer. Until its load is
    known it is taken to carry them all.
    """
    touch, upper, lower = state.touches[support.touch], state.bodies[support.upper], state.bodies[support.lower]
    gravity, above = length(state.gravity), upper.tier + 1.0
    load = touch.load if touch.solved else upper.total_mass * gravity * above
    load = lesser(load, BUCKLING_SAFETY * state.bodies[upper.island].heaviest * gravity * above)  # or others brace it
    if state.uneven and lower.backed:
        load = greater(load, lower.burden * gravity)
    constant, column = OWN_WEIGHT, lesser(load / (upper.total_mass * gravity), above) + 1.0
    if lower.most_mass > lower.total_mass:
        constant, column = TOP_HEAVY, tallest + 1.0
    height = column * abs(dot(upper.centre - lower.centre, touch.normal))
    footprint, size = touch.footprint, lesser(upper.thickness, lower.thickness)
    if state.bodies[upper.island].constraints > HEAP:
        footprint = greater(footprint, LEAST_FOOTPRINT_IN_A_HEAP * size * size)
    return load * (BUCKLING_SAFETY * column * height + TINY) / (STIFFNESS * constant * footprint)


def _settling_demand(touch: Touch, upper: Body, root: Body) -> float:
    """Sag adds up over a stack's tiers. Unlike buckling it is no disaster, so it is worth only so much effort."""
    rate = SETTLING_RATE_IN_A_HEAP if root.constraints > HEAP else SETTLING_RATE
    return lesser(touch.demand * 0.5 * (upper.tier - SHORT_STACK) / MOST_SETTLING, rate * rate)


def steady_stacks(state: State) -> None:
    _find_supports(state)
    _count_tiers(state)
    for k in range(state.stacked_count):
        lower = state.bodies[state.stacked[k].lower]
        state.bodies[lower.island].tallest = greater(state.bodies[lower.island].tallest, lower.tier)
    for k in range(state.stacked_count):
        upper, lower = state.bodies[state.stacked[k].upper], state.bodies[state.stacked[k].lower]
        root = state.bodies[upper.island]
        strain = _buckling_strain(state, state.stacked[k], root.tallest)
        note_strain(upper, strain)
        note_strain(lower, strain)
        root.firm_demand = greater(root.firm_demand, strain * (1.0 / upper.most_mass + 1.0 / lower.most_mass))
        root.firm_demand = greater(
            root.firm_demand, _settling_demand(state.touches[state.stacked[k].touch], upper, root)
        )
