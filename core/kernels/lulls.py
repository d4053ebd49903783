"""Lets a large island that stands still take fewer substeps, at the same stiffness.

A tall wall needs short substeps only to be stiff, and four times the inertia is as stiff at half as many. Inertia
changes no balance of forces, but it slows whatever is starting to move. So a lull needs every body to keep its place
among those it touches, though the whole may sway, and it ends before a blow lands and when any force changes.
"""

from .collision.records import Touch
from .compiler.language import greater, lesser
from .maths import HUGE, squared
from .state import Body, State
from .tolerances import CALM

CHEAP_WORK = 50_000  # an island's constraints times substeps, below which there is too little to save
DEEPEST_LULL = 2  # halvings of the substeps
QUIET_FOR = 0.25  # s before a lull begins
CREEP = 0.02  # thicknesses a second at which a body may turn, or pass one that it touches
LEVELS_IN_A_HALVING = 2


def lull_inertia(body: Body) -> float:
    """What the solver multiplies its inertia by."""
    return float(1 << 2 * body.lull)


def _is_creeping(body: Body, speed2: float, size: float) -> bool:
    """The limit is halved in a lull, where the same tremor is slower."""
    return speed2 * (4.0 if body.lull else 1.0) >= CREEP * CREEP * size * size


def time_quiet(state: State, body: Body) -> None:
    sways = squared(body.velocity) * lull_inertia(body) >= CALM * CALM * body.thickness * body.thickness
    moves = sways or squared(body.shove) > 0.0 or _is_creeping(body, squared(body.spin * body.radius), body.thickness)
    loose = body.joint_count == 0 and body.collider_count > 0
    body.quiet_time = body.quiet_time + state.dt if loose and not moves else 0.0


def worthwhile_lull(root: Body, substeps: int) -> int:
    """For an island that needs this many substeps, if it has been quiet for long enough."""
    lull, least = 0, greater(root.least_substeps, 4)
    while lull < DEEPEST_LULL and (substeps >> lull) * root.constraints > CHEAP_WORK and substeps >> lull >= 2 * least:
        lull += 1
    return lull


def _stirs(state: State, touch: Touch) -> bool:
    a, b = state.bodies[touch.body_a], state.bodies[touch.body_b]
    size = lesser(a.thickness if touch.simulated_a else HUGE, b.thickness if touch.simulated_b else HUGE)
    return touch.driver >= 0 or _is_creeping(state.bodies[touch.root], squared(a.velocity - b.velocity), size)


def listen_to_touches(state: State) -> None:
    for k in range(state.touch_count):
        root = state.bodies[state.touches[k].root]
        if root.island_lull and root.quiet_time > 0.0 and _stirs(state, state.touches[k]):
            root.quiet_time = 0.0


def join_lull(body: Body, root: Body) -> None:
    """More inertia must not add energy, so its tremor slows."""
    if root.island_lull > body.lull:
        share = 1.0 / (1 << root.island_lull - body.lull)
        body.velocity, body.spin = body.velocity * share, body.spin * share
    body.lull = root.island_lull
