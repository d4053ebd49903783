"""Chooses how many substeps each island takes: enough for the greatest of its demands, as far as they are affordable.

A heavy body therefore slows only its own island, and `ballast` spares most of that.
"""

from .ballast import SHARE, allow_ballast, lend_ballast
from .bracing import brace
from .collision.records import Workspace
from .compiler.language import greater, lesser, sqrt, stage, task
from .compiler.layout import lines_of
from .crew import for_each
from .demands import gather_joints, gather_touches
from .fetching import active_body
from .glue.following import load_carriers
from .islands import find_islands
from .lulls import LEVELS_IN_A_HALVING, QUIET_FOR, join_lull, listen_to_touches, time_quiet, worthwhile_lull
from .maths import TINY, clamp, length, squared
from .mechanisms.grouping import find_mechanisms
from .sleep import is_nearly_still, is_simulated
from .solver.records import LEVELS
from .stacks import HEAP, steady_stacks
from .state import DONE, FULL, Body, State

TURN_PER_SUBSTEP = 0.25  # rad
SUBSTEPS_PER_SWING = 42.0  # in sqrt(radius / acceleration); with fewer, a small pendulum's energy wavers by over 1%
CHEAP_RATE = 6000.0  # body-substeps a second, in the whole world, that may go on that
# The worst contact among many is a rarer one, and costs more to serve, so tolerances widen with an island's size.
SMALL_ISLAND, MOST_LENIENCY = 64, 4.0
CROWD = 256  # constraints in an island
CALM_SHARE = 0.5  # of a calm contact's demand that counts in a crowd, where `bracing` or joints stiffen it
PATIENCE = 0.25  # s for which a lower level must have been enough
AFFORDABLE_WORK = 100_000  # an island's constraints times substeps, beyond which it stops at...
CROWDED_SUBSTEPS = 24  # ...this many, in a step of the usual length
USUAL_STEP = 1 / 48
SAG_WORK, SAG_RATE = 384_000.0, 384.0  # the same for sag alone, which is never a disaster: a second, in the whole world
STARTED_LINES = lines_of(Body, "kind spin lever shove position_iterations demand least_substeps tallest")
GATHERED_LINES = lines_of(Body, "level demand least_substeps easy_time")
FOLLOWING_LINES = lines_of(Body, "level spin ballast shove easy_time")


def substeps_at(level: int) -> int:
    """4, 6, 8, 12, 16, 24..."""
    return (4 + 2 * (level & 1)) << (level >> 1)


def _full_level(body: Body) -> int:
    """What it would have without its lull."""
    return body.level + LEVELS_IN_A_HALVING * body.lull


def _start_body(state: State, work: Workspace, k: int) -> None:
    body = active_body(state, k, STARTED_LINES)
    body.island, body.most_mass = state.roots[state.active[k]], body.total_mass
    body.demand, body.calm_demand, body.blow_demand, body.constraints, body.tallest = 0.0, 0.0, 0.0, 0, 0
    body.firm_demand = squared(body.spin) * (1.0 / (TURN_PER_SUBSTEP * TURN_PER_SUBSTEP))
    if body.joint_count:
        swinging = SUBSTEPS_PER_SWING * sqrt(length(body.acceleration) / (body.radius + TINY))
        rate = lesser(swinging, CHEAP_RATE / state.active_count)
        body.firm_demand = greater(body.firm_demand, rate * rate)
    body.heaviest, body.lightest, body.least_substeps = body.total_mass, body.total_mass, body.position_iterations
    body.calm, state.sags[state.active[k]] = is_nearly_still(body) and squared(body.shove) == 0.0, 0.0
    body.heaviest_jointed, body.pinches = body.total_mass if body.joint_count else 0.0, False
    body.level, body.island_lull = _full_level(body), 0
    time_quiet(state, body)


def _gather_at_roots(state: State) -> None:
    """Roots take the highest level among their bodies, and the least time for which it has been easy."""
    state.uneven = False
    for k in range(state.active_count):
        body, root = active_body(state, k, GATHERED_LINES), state.bodies[state.roots[state.active[k]]]
        root.firm_demand = greater(root.firm_demand, body.firm_demand)
        root.heaviest, root.lightest = greater(root.heaviest, body.heaviest), lesser(root.lightest, body.lightest)
        root.least_substeps = greater(root.least_substeps, body.least_substeps)
        root.heaviest_jointed = greater(root.heaviest_jointed, body.heaviest_jointed)
        root.quiet_time = lesser(root.quiet_time, body.quiet_time)
        state.uneven = state.uneven or SHARE * root.heaviest > root.lightest
        if body.level > root.level or (body.level == root.level and body.easy_time < root.easy_time):
            root.level, root.easy_time = body.level, body.easy_time


def _keep_substep(state: State, root: Body) -> None:
    """When steps change in length, the level follows, since a change of stiffness makes a stack breathe."""
    if root.level > 0 and state.last_dt > 0.0:
        substeps = substeps_at(root.level) * clamp(state.dt / state.last_dt, 0.5, 2.0)
        while root.level < LEVELS - 1 and substeps_at(root.level + 1) <= 1.01 * substeps:
            root.level += 1
        while root.level > 0 and substeps_at(root.level - 1) >= 0.99 * substeps:
            root.level -= 1


def _wanted_substeps(state: State, root: Body) -> float:
    leniency = clamp(root.constraints / SMALL_ISLAND, 1.0, MOST_LENIENCY)
    affordable = greater(SAG_RATE, SAG_WORK / (state.touch_count + state.live_joint_count + 1.0))
    demand = greater(root.demand, root.calm_demand * (CALM_SHARE if root.constraints > CROWD else 1.0))
    against_sag = lesser(sqrt(demand / leniency), affordable)
    return greater(against_sag, sqrt(greater(root.blow_demand / leniency, root.firm_demand))) * state.dt * state.quality


def _choose_level(state: State, root: Body) -> None:
    """Rise at once. Fall only after a while, and with room to spare unless the worst of a heap has set the level."""
    _keep_substep(state, root)
    wanted, level = _wanted_substeps(state, root), 0
    while substeps_at(level) < root.least_substeps:
        level += 1
    ceiling = greater(CROWDED_SUBSTEPS, AFFORDABLE_WORK // greater(root.constraints, 1))
    ceiling = greater(ceiling * (2 if state.dt > 1.5 * USUAL_STEP else 1), substeps_at(level))
    while level < LEVELS - 1 and substeps_at(level) < wanted and substeps_at(level + 1) <= ceiling:
        level += 1
    if level >= root.level or root.constraints == 0 or substeps_at(root.level) > ceiling:
        root.level, root.easy_time = level, 0.0
    elif wanted > (1.0 if root.constraints > HEAP else 0.8) * substeps_at(root.level - 1):
        root.easy_time = 0.0
    else:
        root.easy_time += state.dt
        if root.easy_time > PATIENCE:
            root.level, root.easy_time = root.level - 1, 0.75 * PATIENCE


def _leads_an_island(state: State, index: int) -> bool:
    return state.roots[index] == index and is_simulated(state.bodies[index])


def _choose_levels(state: State) -> None:
    quiet = False
    for k in range(state.active_count):
        if _leads_an_island(state, state.active[k]):
            root = state.bodies[state.active[k]]
            _choose_level(state, root)
            root.island_lull = worthwhile_lull(root, substeps_at(root.level))
            quiet = quiet or (root.island_lull > 0 and root.quiet_time > 0.0)
    if quiet:
        listen_to_touches(state)
    state.solver.levels_due = 0
    for k in range(state.active_count):
        if _leads_an_island(state, state.active[k]):
            root = state.bodies[state.active[k]]
            root.island_lull *= root.quiet_time > QUIET_FOR
            root.level -= LEVELS_IN_A_HALVING * root.island_lull
            state.solver.levels_due |= 1 << root.level


def _follow_root(state: State, work: Workspace, k: int) -> None:
    body = active_body(state, k, FOLLOWING_LINES)
    root = state.bodies[body.island]
    if body.island != state.active[k]:
        body.level, body.easy_time, body.quiet_time = root.level, root.easy_time, root.quiet_time
    join_lull(body, root)
    substep = state.dt * state.quality / substeps_at(_full_level(body))
    if state.uneven:
        lend_ballast(state, body, substep)
    else:
        body.ballast = 0.0
    braced = body.joint_count == 0 and root.constraints > CROWD
    brace(body, state.sags[state.active[k]] * substep * substep if braced else 0.0)


@stage
def choose_effort(state: State) -> int:
    load_carriers(state)
    find_islands(state)
    if not find_mechanisms(state, True):
        return FULL
    for_each(state, task(_start_body), 0, state.active_count, 128)
    _gather_at_roots(state)
    if state.uneven:
        allow_ballast(state)
    gather_touches(state)
    steady_stacks(state)
    gather_joints(state)
    _choose_levels(state)
    for_each(state, task(_follow_root), 0, state.active_count, 128)
    state.last_dt = state.dt
    return DONE
