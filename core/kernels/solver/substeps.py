"""The solver's stage: each level of effort in turn takes its substeps."""

from ..collision.records import Workspace
from ..compiler.language import lowest_bit, stage, task
from ..crew import for_each
from ..effort import substeps_at
from ..joints.batches import colour_joints, load_joints, store_joints
from ..joints.iteration import place_joints, solve_joints, warm_start_joints
from ..joints.loads import weigh_joints
from ..joints.tightening import tighten_joints
from ..mechanisms.jams import calm_jams, release_jams
from ..mechanisms.loading import aim_mechanisms, bend_mechanisms, list_mechanisms, load_mechanisms, place_mechanism
from ..mechanisms.solving import AGAIN, FIRST, RELAXING, report_mechanism, solve_mechanisms
from ..state import DONE, FULL, State
from .bodies import (
    accelerate,
    advance,
    finish_carrying,
    for_each_eight,
    list_bodies,
    load_bodies,
    start_carrying,
    store_bodies,
)
from .bounces import bounce_contacts
from .colouring import for_each_batch
from .contact_batches import colour_contacts, load_contacts, store_contacts
from .contacts import push, relax
from .presses import report_presses, sum_presses
from .regions import for_each_contact_batch, run_on_bodies, run_on_contacts
from .unloading import find_shares, measure_rebound, unload_and_push, unload_bodies, unload_eight

NET_PASSES = 4  # with fewer, a taut net keeps some of each push as speed, and gains energy
MANY_SUBSTEPS, JAM_WATCH = 32, 4  # in so many a jam could overflow, so it is looked for this often
LAST_TIGHTENINGS = 16  # passes at most, for the poses that a step ends with


def _place(state: State) -> None:
    solver = state.solver
    for_each(state, task(place_joints), 0, solver.joint_batch_count, 2)
    for _ in range((LAST_TIGHTENINGS if solver.last else 1) if solver.taut and solver.time > 0.0 else 0):
        solver.tightened = False
        for_each_batch(state, solver.joint_colours, task(tighten_joints), 32)
        if not solver.tightened:
            break
    for_each(state, task(place_mechanism), 0, state.mechanisms.chosen_count, 2)


def _solve_once(state: State, turn: int, contacts: int) -> None:
    """Mechanisms have the last word, so that it is never their joints that give."""
    solver = state.solver
    for _ in range(NET_PASSES if solver.relaxing and solver.netted else 1):
        for_each_batch(state, solver.joint_colours, task(solve_joints), 2)
    if solver.batch_count:
        for_each_eight(state, task(start_carrying), 128)
        for_each_contact_batch(state, contacts, 8)
        for_each_eight(state, task(finish_carrying), 128)
    solve_mechanisms(state, turn)


def _accelerate_and_measure(state: State, work: Workspace, index: int) -> None:
    accelerate(state, work, index)
    measure_rebound(state, work, index)


def _unload_and_start(state: State, work: Workspace, index: int) -> None:
    unload_eight(state, work, index)
    start_carrying(state, work, index)


def _advance_between_passes(state: State, work: Workspace, index: int) -> None:
    finish_carrying(state, work, index)
    advance(state, work, index)
    start_carrying(state, work, index)


def _step_region(state: State, work: Workspace, region: int) -> None:
    run_on_contacts(state, work, region, state.solver.job)
    run_on_bodies(state, work, region, task(_advance_between_passes))
    run_on_contacts(state, work, region, task(relax))


def _substep_of_contacts(state: State, end: float) -> None:
    """With no joints, a region can push, move and relax in one go, once its border has pushed."""
    solver = state.solver
    bounce_contacts(state)
    for_each_eight(state, task(_accelerate_and_measure), 32)
    unloading = find_shares(state)
    for_each_eight(state, task(_unload_and_start) if unloading else task(start_carrying), 64)
    solver.job, solver.time = task(unload_and_push) if unloading else task(push), end
    for_each_batch(state, solver.border, solver.job, 8)
    if solver.region_count:
        for_each(state, task(_step_region), 0, solver.region_count, 1)
    else:
        for_each_eight(state, task(_advance_between_passes), 32)
    for_each_batch(state, solver.border, task(relax), 8)
    for_each_eight(state, task(finish_carrying), 128)
    if state.reporting:
        sum_presses(solver)


def _substep(state: State, end: float) -> None:
    solver = state.solver
    solver.relaxing = False
    bounce_contacts(state)
    aim_mechanisms(state)
    for_each_eight(state, task(accelerate), 128)
    for_each_batch(state, solver.joint_colours, task(warm_start_joints), 8)
    solve_mechanisms(state, FIRST)
    bend_mechanisms(state)
    unloading = solver.batch_count > 0 and unload_bodies(state)
    _solve_once(state, AGAIN, task(unload_and_push) if unloading else task(push))
    for_each_eight(state, task(advance), 32)
    solver.time, solver.relaxing = end, True
    _place(state)
    aim_mechanisms(state)
    for turn in range(solver.relaxations):
        _solve_once(state, AGAIN if turn else RELAXING, task(relax))
    if state.reporting:
        sum_presses(solver)
    if solver.last or solver.breakable:
        for_each(state, task(report_mechanism), 0, state.mechanisms.chosen_count, 8)
    for_each(state, task(weigh_joints), 0, solver.joint_batch_count, 32)


def _load_level(state: State) -> bool:
    """Return whether there was room."""
    solver = state.solver
    solver.substeps = substeps_at(solver.level)
    solver.h, solver.rate, solver.time = state.dt / solver.substeps, solver.substeps / state.dt, 0.0
    list_bodies(state)
    colour_joints(state)
    load_bodies(state)
    solver.batch_count = colour_contacts(state)
    if solver.batch_count > len(solver.contact_batches):
        state.wanted.contact_batches = solver.batch_count
        return False
    if not (load_joints(state) and list_mechanisms(state)):
        return False
    load_mechanisms(state)
    load_contacts(state)
    _place(state)
    return True


@stage
def solve(state: State) -> int:
    solver = state.solver
    while solver.levels_due:
        solver.level = lowest_bit(solver.levels_due)
        if not _load_level(state):
            return FULL
        jointed = solver.joint_batch_count > 0 or state.mechanisms.chosen_count > 0
        only_contacts = solver.batch_count > 0 and solver.relaxations == 1 and not jointed
        for substep in range(solver.substeps):
            solver.last = substep == solver.substeps - 1
            if only_contacts:
                _substep_of_contacts(state, (substep + 1) * solver.h)
            else:
                _substep(state, (substep + 1) * solver.h)
            if solver.substeps >= MANY_SUBSTEPS and substep % JAM_WATCH == JAM_WATCH - 1:
                release_jams(state)
        calm_jams(state)
        store_contacts(state)
        store_joints(state)
        if state.reporting:
            report_presses(state)
        store_bodies(state)
        solver.levels_due &= solver.levels_due - 1
    return DONE
