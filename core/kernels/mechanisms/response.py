"""How an articulation's links would take an impulse. Python lists them in `active`, and undoes all else afterwards."""

from ..compiler.language import LANES, lesser, stage
from ..joints.batches import colour_joints, load_joints
from ..joints.geometry import place_batch
from ..joints.records import FIRST_FRICTION, FIRST_PASSIVE, ITERATED, REACH, ROWS
from ..mass import update_inverse_inertia
from ..maths import HUGE
from ..sleep import is_live
from ..solver.bodies import list_bodies, load_bodies
from ..state import DONE, FULL, State
from .accelerations import weigh_acceleration_drives
from .grouping import find_mechanisms
from .links import load_link, place_link, row_at
from .records import AT_LEAST, BETWEEN, SWAY, Link
from .tree import clear_requests, factor, propagate

BLOW_TIME = 1 / 60  # s over which drives resist an impulse


def _list_joints(state: State) -> None:
    state.live_joint_count = 0
    for k in range(state.active_count):
        body = state.bodies[state.active[k]]
        body.level, body.island, at = 0, state.active[k], body.first_joint
        state.roots[state.active[k]] = state.active[k]
        state.articulations[body.articulation].leader = state.active[k]
        update_inverse_inertia(body)
        while at >= 0:
            joint = state.joints[at]
            owns = joint.body_b == state.active[k] or joint.body_b < 0 or state.bodies[joint.body_b].kind != body.kind
            if is_live(joint) and joint.articulated and owns:
                state.live_joints[state.live_joint_count] = at
                state.live_joint_count += 1
            joint.role, at = ITERATED, joint.next_a if joint.body_a == state.active[k] else joint.next_b


def _resist_with_drives(state: State, link: Link) -> None:
    pool = state.mechanisms
    for k in range(link.first_row, link.first_row + link.row_count):
        spring = pool.rows[k]
        row = row_at(state.solver, link.place, REACH if spring.row == SWAY else spring.row)
        gain = BLOW_TIME * (row.damping + BLOW_TIME * row.stiffness)
        spring.state = BETWEEN if spring.row < FIRST_FRICTION and pool.compliance < HUGE else AT_LEAST
        spring.along, spring.resistance = row.along, lesser(gain / (pool.compliance + 1e-30), HUGE)
        if FIRST_PASSIVE <= spring.row < ROWS:
            spring.state, spring.resistance = BETWEEN, state.joints[link.joint].armature


@stage
def respond(state: State) -> int:
    """Leave each link's change of velocity in its `change`."""
    pool, solver = state.mechanisms, state.solver
    _list_joints(state)
    if not find_mechanisms(state, False):
        return FULL
    solver.h, solver.level = BLOW_TIME, 0
    list_bodies(state)
    colour_joints(state)
    load_bodies(state)
    state.wanted.rows = solver.joint_batch_count * LANES * ROWS
    if state.wanted.rows > len(pool.rows) or not load_joints(state):
        return FULL
    for index in range(solver.joint_batch_count):
        place_batch(solver, solver.joint_batches[index], 0.0)
    mechanism, pool.row_count = pool.items[0], 0
    for index in range(pool.link_count):
        load_link(state, pool.links[index])
        place_link(state, mechanism, pool.links[index])
    weigh_acceleration_drives(state, mechanism)
    for index in range(pool.link_count):
        _resist_with_drives(state, pool.links[index])
    factor(pool, mechanism)
    clear_requests(pool, mechanism)
    pool.links[state.bodies[pool.asked_link].link].bias = pool.asked_impulse
    propagate(pool, mechanism)
    return DONE
