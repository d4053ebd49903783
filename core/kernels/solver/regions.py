"""Cuts a level that outgrows the cache into regions, so that a thread can do much with one while it has it at hand.

A region is a run of slots, whose bodies lie together. Contacts within it are its own, and the rest make up the border.
In a small level there are no regions, and all is border.
"""

from ..collision.records import Workspace
from ..compiler.language import LANES, greater, lesser, pass_on_fault, run_task, task
from ..crew import for_each
from ..state import State
from .colouring import for_each_batch
from .records import COLOURS, REGION_SLOTS, Colouring, Solver

BORDER = -1
MANY_SLOTS, MANY_TOUCHES = 2048, 4096


def count_regions(state: State) -> int:
    solver = state.solver
    large = solver.slot_count >= MANY_SLOTS and state.touch_count >= MANY_TOUCHES
    return (solver.slot_count + REGION_SLOTS - 1) // REGION_SLOTS if large else 0


def region_of(solver: Solver, slot_a: int, slot_b: int) -> int:
    """`slot_b` may be zero."""
    region = slot_a // REGION_SLOTS
    return region if solver.region_count and (slot_b == 0 or slot_b // REGION_SLOTS == region) else BORDER


def colours_of(solver: Solver, region: int) -> Colouring:
    return solver.border if region == BORDER else solver.regions[greater(region, 0)]


def run_on_contacts(state: State, work: Workspace, region: int, job: int) -> None:
    colours = state.solver.regions[region]
    pass_on_fault(run_task(job, state, work, colours.first, colours.ends[COLOURS]))


def run_on_bodies(state: State, work: Workspace, region: int, job: int) -> None:
    end = lesser((region + 1) * REGION_SLOTS, state.solver.slot_count)
    pass_on_fault(run_task(job, state, work, region * REGION_SLOTS // LANES, end // LANES))


def _run_job(state: State, work: Workspace, region: int) -> None:
    run_on_contacts(state, work, region, state.solver.job)


def for_each_contact_batch(state: State, job: int, grain: int) -> None:
    """In such an order that the job may move its bodies."""
    state.solver.job = job
    for_each(state, task(_run_job), 0, state.solver.region_count, 1)
    for_each_batch(state, state.solver.border, job, grain)
