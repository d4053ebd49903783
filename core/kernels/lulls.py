"""Lets a large island that stands still take fewer substeps, at the same stiffness.

A tall wall needs short substeps only to be stiff, and four times the inertia is as stiff at half as many. Inertia
changes no balance of forces. It would change any motion, so the lull ends as soon as something moves, is about to, or
is pulled differently, and a blow always meets the true masses.
"""

from .compiler.language import greater
from .maths import ZERO, squared
from .sleep import is_simulated
from .state import Body, State
from .tolerances import CALM

CHEAP_WORK = 50_000  # an island's constraints times substeps, below which there is too little to save
DEEPEST_LULL = 2  # halvings of the substeps
QUIET_FOR = 0.25  # s before a lull begins
LEVELS_IN_A_HALVING = 2


def lull_inertia(body: Body) -> float:
    """What the solver multiplies its inertia by."""
    return float(1 << 2 * body.lull)


def time_quiet(state: State, body: Body) -> None:
    """Before levels are chosen. In a lull, a tremor of the same energy is slower."""
    energy = (squared(body.velocity) + squared(body.spin * body.lever)) * lull_inertia(body)
    quiet = energy < CALM * CALM * body.thickness * body.thickness and squared(body.shove) == 0.0
    loose = body.joint_count == 0 and body.collider_count > 0
    body.quiet_time = body.quiet_time + state.dt if quiet and loose else 0.0
    body.level += LEVELS_IN_A_HALVING * body.lull
    body.island_quiet, body.island_lull = body.quiet_time > QUIET_FOR, 0


def end_quiet(root: Body) -> None:
    root.quiet_time, root.island_quiet = 0.0, False


def choose_lull(root: Body, substeps: int) -> int:
    """For an island that needs this many substeps."""
    lull, least = 0, greater(root.least_substeps, 4)
    while root.island_quiet and lull < DEEPEST_LULL:
        if (substeps >> lull) * root.constraints <= CHEAP_WORK or substeps >> (lull + 1) < least:
            break
        lull += 1
    return lull


def slow_tremors(state: State) -> None:
    """More inertia must not add energy, so motion within an island slows as its lull deepens. Its drift is kept."""
    for k in range(state.active_count):
        body = state.bodies[state.active[k]]
        body.island_momentum, body.island_mass = ZERO, 0.0
    for k in range(state.active_count):
        body, root = state.bodies[state.active[k]], state.bodies[state.roots[state.active[k]]]
        root.island_momentum += body.velocity * body.total_mass
        root.island_mass += body.total_mass
    for k in range(state.active_count):
        body, root = state.bodies[state.active[k]], state.bodies[state.roots[state.active[k]]]
        if is_simulated(body) and root.island_lull > body.lull:
            drift, share = root.island_momentum / root.island_mass, 1.0 / (1 << root.island_lull - body.lull)
            body.velocity, body.spin = drift + (body.velocity - drift) * share, body.spin * share
