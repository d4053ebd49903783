"""What contacts and iterated joints ask of their island's substep.

An iterative solver acts like a spring of stiffness STIFFNESS * mass / substep² between the lighter bodies, so a load F
presses a contact in by F * substep² / (STIFFNESS * mass). Each rule turns a tolerance into a *demand* on 1 / substep².
A *strain* is a demand times the mass that meets it.
"""

from .ballast import note_strain
from .collision.records import Touch, Workspace
from .compiler.language import dot, greater, lesser, prefetch, prefetch_fields, task
from .compiler.layout import lines_of
from .crew import for_each
from .islands import simulated_end
from .joints.records import ITERATED, Joint
from .mass import moment_across
from .maths import HUGE, Pose, clamp, length, squared
from .sleep import is_simulated
from .solver.records import STIFFNESS
from .stacks import may_be_support, measure_footprint
from .state import DYNAMIC, Body, State
from .tolerances import SAG

CRUSH = 0.2  # of a body's thickness: how far a much heavier one may drive into it
HEAVY = 4.0  # mass ratio
CRUSHING = 16.0  # mass ratio from which a blow could drive a body through its support, and is never economised on
PINCHING = 64.0  # mass ratio; see `solver/unloading.py`
TREE_SHARE = 1 / 16  # of a tree's mass, allowed for behind any one link
DRIVEN_MASS = 300.0  # times its own, for a link of a mechanism with drives
FLESH = 0.5  # of the firmness of other shapes, for a ragdoll's, which only stand for a soft skin
JOINT_GAP = 0.01  # of the smaller body's radius
JOINT_BEND = 0.004  # rad
SWING_STABILITY = 0.5  # the most that (frequency of a link under tension * substep)² may be
WEIGHED_LINES = lines_of(Body, "kind bone")


def _weight(body: Body) -> float:
    return 1.0 / body.most_mass if is_simulated(body) else 0.0


def _crush_strain(touch: Touch, heavy: Body, light: Body, sign: float, size: float) -> float:
    """Load is only known once it has pressed in, so a heavy body's weight and blow are allowed for beforehand."""
    normal = touch.normal * sign
    speed = clamp(dot(light.velocity - heavy.velocity, normal), 0.0, greater(-dot(heavy.velocity, normal), 0.0))
    blow = speed / (CRUSH * size)
    sinking = greater(-dot(heavy.acceleration, normal), 0.0) / (SAG * size)
    return heavy.total_mass * (blow * blow + sinking) / STIFFNESS


def _tree_blow_demand(state: State, touch: Touch, link: Body, other: Body, size: float) -> float:
    """A light link may have much of its tree's mass behind it, or a drive."""
    if not is_simulated(link) or link.joint_count == 0:
        return 0.0
    own = DRIVEN_MASS * link.total_mass if state.bodies[link.group].driven else 0.0
    behind = lesser(greater(TREE_SHARE * link.group_mass, own), other.total_mass if is_simulated(other) else HUGE)
    if behind < HEAVY * link.total_mass:
        return 0.0
    blow = dot(link.velocity - other.velocity, touch.normal) / (CRUSH * size)
    return behind / link.total_mass * blow * blow / STIFFNESS


def _weigh_touch(state: State, work: Workspace, index: int) -> None:
    touch, ahead = state.touches[index], state.touches[lesser(index + 12, state.touch_count - 1)]
    a, b = state.bodies[touch.body_a], state.bodies[touch.body_b]
    for body in (ahead.body_a, ahead.body_b):
        prefetch_fields(state.bodies[body], WEIGHED_LINES)
    if may_be_support(state, ahead):
        prefetch(state.manifolds[ahead.manifold], 4)
    touch.root = state.roots[touch.body_a if touch.simulated_a else touch.body_b]
    size = lesser(a.thickness if a.kind == DYNAMIC else HUGE, b.thickness if b.kind == DYNAMIC else HUGE)
    touch.strain, touch.crush = touch.load / (STIFFNESS * SAG * size), 0.0
    sag = touch.strain * (_weight(a) + _weight(b))
    blow = greater(_tree_blow_demand(state, touch, a, b, size), _tree_blow_demand(state, touch, b, a, size))
    economised = False
    if touch.simulated_a and touch.simulated_b:
        heavy, light, sign = (a, b, 1.0) if a.total_mass > b.total_mass else (b, a, -1.0)
        if heavy.total_mass >= HEAVY * light.total_mass:
            touch.crush = _crush_strain(touch, heavy, light, sign, size)
            blow = greater(blow, touch.crush / light.most_mass)
        economised = heavy.total_mass < CRUSHING * light.total_mass
    if a.bone >= 0 or b.bone >= 0:
        own = a.bone >= 0 and b.bone >= 0 and a.articulation == b.articulation
        sag, blow = sag * FLESH, 0.0 if own else blow * FLESH * FLESH
    touch.demand, touch.blow_demand = (greater(sag, blow), 0.0) if economised else (sag, blow)
    touch.calm = (a.calm or not touch.simulated_a) and (b.calm or not touch.simulated_b)
    measure_footprint(state, touch)


def gather_touches(state: State) -> None:
    for_each(state, task(_weigh_touch), 0, state.touch_count, 128)
    sags = state.sags
    for k in range(state.touch_count):
        touch = state.touches[k]
        root = state.bodies[touch.root]
        root.demand = greater(root.demand, 0.0 if touch.calm else touch.demand)
        root.calm_demand = greater(root.calm_demand, touch.demand if touch.calm else 0.0)
        root.blow_demand, root.constraints = greater(root.blow_demand, touch.blow_demand), root.constraints + 1
        for index in (touch.body_a, touch.body_b):
            sags[index] = greater(sags[index], touch.demand)
    for k in range(state.touch_count if state.uneven else 0):
        touch = state.touches[k]
        a, b = state.bodies[touch.body_a], state.bodies[touch.body_b]
        note_strain(a, touch.strain)
        note_strain(b, touch.strain)
        note_strain(b if a.total_mass > b.total_mass else a, touch.crush)
        if touch.simulated_a and touch.simulated_b and a.joint_count and b.joint_count and a.group == b.group:
            if greater(a.total_mass, b.total_mass) > PINCHING * lesser(a.total_mass, b.total_mass):
                state.bodies[touch.root].pinches = True


def _joint_end_demand(state: State, joint: Joint, index: int, frame: Pose) -> float:
    if index < 0 or not is_simulated(state.bodies[index]):
        return 0.0
    body = state.bodies[index]
    root, arm = state.bodies[body.island], frame.position - body.local_centre
    force, torque = lesser(length(joint.force), joint.last_force), lesser(length(joint.torque), joint.last_torque)
    force, moment = greater(force, root.heaviest_jointed * length(body.acceleration)), moment_across(body, arm)
    stretch = 2.0 * force / (STIFFNESS * body.total_mass * JOINT_GAP * body.radius)
    bend = torque / (STIFFNESS * (moment + body.total_mass * squared(arm)) * JOINT_BEND)
    pulls = lesser(body.joint_count - 1, 6)
    root.firm_demand = greater(root.firm_demand, pulls * force * length(arm) / (moment * SWING_STABILITY))
    return greater(stretch, bend)


def gather_joints(state: State) -> None:
    for k in range(state.live_joint_count):
        joint = state.joints[state.live_joints[k]]
        root = state.bodies[state.roots[simulated_end(state, joint.body_a, joint.body_b)]]
        root.constraints += 1
        if joint.role == ITERATED and not joint.taut:
            root.demand = greater(root.demand, _joint_end_demand(state, joint, joint.body_a, joint.frame_a))
            root.demand = greater(root.demand, _joint_end_demand(state, joint, joint.body_b, joint.frame_b))
