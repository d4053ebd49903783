"""Prepares the mechanisms of one level of effort, and follows their poses through its substeps."""

from ..collision.records import Workspace
from ..compiler.language import LANES, task
from ..crew import for_each
from ..joints.records import BRANCH, ITERATED, LOOP, REACH, ROWS
from ..joints.row_settings import is_geared
from ..joints.rows import aim_rows, measure_speeds
from ..maths import length
from ..sleep import is_live
from ..state import State
from .accelerations import weigh_acceleration_drives
from .links import aim_link, find_steadiness, lane_at, load_link, place_link
from .loops import GEAR, aim_joint_extra, drift_of, extra_rows, link_of
from .records import Mechanism, Tendon
from .spatial import Six
from .tendons import aim_tendon_extra, place_tendon
from .wobble import damp_wobble

STRAIGHT_ENOUGH = 1e-6  # of a link's radius: the error that a substep may leave


def _add_extra(state: State, mechanism: Mechanism, joint: int, attachment: int, row: int, terms: int) -> None:
    """Past the end of the pool it only counts."""
    pool = state.mechanisms
    if pool.extra_count < len(pool.extras):
        extra = pool.extras[pool.extra_count]
        extra.joint, extra.attachment, extra.spring.row, extra.first_term = joint, attachment, row, pool.term_count
    pool.extra_count, pool.term_count = pool.extra_count + 1, pool.term_count + terms
    mechanism.extra_count += 1


def _list_tendon(state: State, mechanism: Mechanism, tendon: Tendon) -> None:
    for index in range(tendon.first, tendon.first + tendon.count):
        if state.attachments[index].leaf:
            terms, at = 2 * tendon.count if tendon.fixed else 0, -1 if tendon.fixed else index
            while at >= 0:
                terms, at = terms + 1, state.attachments[at].parent
            for row in range(2 if tendon.limit_stiffness > 0.0 else 1):
                _add_extra(state, mechanism, -1, index, row, terms)
            if tendon.limit_stiffness == 0.0:
                state.attachments[index].limit_force = 0.0


def _first_tendon(state: State, index: int) -> int:
    """Of the articulation that this body leads, if it does."""
    own = state.bodies[index].articulation
    return state.articulations[own].first_tendon if own >= 0 and state.articulations[own].leader == index else -1


def _list_extras(state: State, mechanism: Mechanism, index: int) -> None:
    at = state.bodies[index].first_joint
    while at >= 0:
        joint = state.joints[at]
        if is_live(joint) and joint.place >= 0:
            mechanism.touched = mechanism.touched or joint.role == ITERATED
            owns = joint.body_b == index or link_of(state, joint.body_b) < 0
            if owns and (joint.role == LOOP or (joint.role == BRANCH and is_geared(joint))):
                rows = extra_rows(state, joint)
                for row in range(GEAR + 1):
                    if rows >> row & 1:
                        _add_extra(state, mechanism, at, -1, row, 2)
        at = joint.next_a if joint.body_a == index else joint.next_b
    at = _first_tendon(state, index)
    while at >= 0:
        _list_tendon(state, mechanism, state.tendons[at])
        at = state.tendons[at].next


def _row_room(state: State) -> int:
    solver, room = state.solver, 0
    for index in range(solver.iterated_count, solver.joint_batch_count):
        for k in range(ROWS):
            room += LANES * (solver.joint_batches[index].rows_used >> k & 1) * (3 if k == REACH else 1)
    return room


def list_mechanisms(state: State) -> bool:
    """After the joints are in their batches. Return whether the pools have room."""
    pool, wanted, entries = state.mechanisms, state.wanted, 0
    pool.chosen_count = pool.row_count = pool.extra_count = pool.term_count = 0
    for index in range(pool.count):
        mechanism = pool.items[index]
        if state.bodies[mechanism.leader].level != state.solver.level:
            continue
        pool.chosen[pool.chosen_count] = index
        pool.chosen_count += 1
        mechanism.first_extra, mechanism.extra_count, mechanism.touched = pool.extra_count, 0, False
        mechanism.work = 0.0
        for k in range(mechanism.first_link, mechanism.first_link + mechanism.link_count):
            body = pool.links[k].body
            _list_extras(state, mechanism, body)
            slot, solver = state.bodies[body].slot, state.solver
            mechanism.touched = mechanism.touched or solver.colour_masks[slot] | solver.border_masks[slot] != 0
        mechanism.first_entry, entries = entries, entries + mechanism.extra_count * mechanism.extra_count
    wanted.rows, wanted.extras, wanted.terms, wanted.dense = (
        _row_room(state),
        pool.extra_count,
        pool.term_count,
        entries,
    )
    fits = wanted.rows <= len(pool.rows) and wanted.extras <= len(pool.extras)
    return fits and wanted.terms <= len(pool.terms) and entries <= len(pool.dense)


def load_mechanisms(state: State) -> None:
    pool = state.mechanisms
    for k in range(pool.chosen_count):
        mechanism = pool.items[pool.chosen[k]]
        for index in range(mechanism.first_link, mechanism.first_link + mechanism.link_count):
            load_link(state, pool.links[index])


def place_mechanism(state: State, work: Workspace, k: int) -> None:
    """After the joints have been placed."""
    pool, time = state.mechanisms, state.solver.time
    mechanism = pool.items[pool.chosen[k]]
    for index in range(mechanism.first_link, mechanism.first_link + mechanism.link_count):
        link = pool.links[index]
        place_link(state, mechanism, link)
        at = _first_tendon(state, link.body) if mechanism.extra_count else -1
        while at >= 0:
            place_tendon(state, state.tendons[at], time)
            at = state.tendons[at].next
    if time == 0.0:
        find_steadiness(state, mechanism)
        weigh_acceleration_drives(state, mechanism)
    damp_wobble(pool, mechanism, state.solver.h, True)
    mechanism.stale = True


def _aim_batch(state: State, work: Workspace, index: int) -> None:
    solver = state.solver
    measure_speeds(solver, solver.joint_batches[index], not solver.relaxing)
    aim_rows(solver, solver.joint_batches[index])


def _aim(state: State, work: Workspace, k: int) -> None:
    pool, solver, time, relaxing = state.mechanisms, state.solver, state.solver.time, state.solver.relaxing
    mechanism = pool.items[pool.chosen[k]]
    mechanism.bounces = False
    for index in range(mechanism.first_link, mechanism.first_link + mechanism.link_count):
        aim_link(pool, solver, mechanism, pool.links[index], relaxing)
    for index in range(mechanism.first_extra, mechanism.first_extra + mechanism.extra_count):
        if pool.extras[index].joint >= 0:
            aim_joint_extra(state, mechanism, pool.extras[index], relaxing)
        else:
            aim_tendon_extra(state, pool.extras[index], time, relaxing)


def aim_mechanisms(state: State) -> None:
    """While velocities still agree with the joints."""
    for_each(state, task(_aim_batch), state.solver.iterated_count, state.solver.joint_batch_count, 16)
    for_each(state, task(_aim), 0, state.mechanisms.chosen_count, 4)


def _measure_curves(state: State, work: Workspace, index: int) -> None:
    measure_speeds(state.solver, state.solver.joint_batches[index], True)


def _bend(state: State, work: Workspace, k: int) -> None:
    pool, solver = state.mechanisms, state.solver
    mechanism = pool.items[pool.chosen[k]]
    for index in range(mechanism.first_link, mechanism.first_link + mechanism.link_count):
        link = pool.links[index]
        if link.joint >= 0:
            one, radius = lane_at(solver, link.place), state.bodies[link.body].radius
            error = (
                length(one.drift - link.drift.linear) / radius + length(one.turn_drift - link.drift.angular)
            ) * solver.h
            link.drift, mechanism.bent = Six(one.drift, one.turn_drift), mechanism.bent or error > STRAIGHT_ENOUGH
    for index in range(mechanism.first_extra, mechanism.first_extra + mechanism.extra_count):
        extra = pool.extras[index]
        if extra.joint >= 0:
            drift = drift_of(state, extra)
            extra.carried, extra.drift = extra.carried + drift - extra.drift, drift


def bend_mechanisms(state: State) -> None:
    """Allow for the curves that the solved velocities give, and not those that the substep began with.

    Without this a fast linkage steadily gains energy.
    """
    for_each(state, task(_measure_curves), state.solver.iterated_count, state.solver.joint_batch_count, 16)
    for_each(state, task(_bend), 0, state.mechanisms.chosen_count, 4)
