"""Reads what the solver's contacts and joints did to each piece: the blows, and the loads that last."""

from ..collision.records import Manifold, Pair
from ..compiler.language import Vec, dot, greater, lesser
from ..maths import HUGE, ZERO, clamp, length, placed, squared, unrotate
from ..solver.presses import Approach, approach_of
from ..state import DYNAMIC, Body, State
from .bonds import SOUND_SPEED, about_centre, bond_at, break_bond, plus, pose_of
from .footing import add_footing, clear_footing
from .records import Rush, Screw

RUSH_PASSES = 8  # a hit counts as one through at least this many loose bodies
WEDGING = 0.1  # share of its speed that such a body passes on sideways
# Of the weakest bond's strength. A lesser wave could break nothing in the time for which it is followed.
FAINT, FAINT_IN_MANY, MANY = 0.04, 0.3, 1000
HEAD_ON = 0.9  # cosine; only a missile that hits so squarely drills
SLOWEST_BLOW = 0.02  # m/s
SQUASHED = 0.1  # of its size: how far something unstoppable may drive into an anchored piece


def _sudden_impulse(state: State, manifold: Manifold) -> float:
    return greater(manifold.pressed - manifold.load * state.dt, 0.0)


def _rush_along(state: State, index: int, push: Vec) -> float:
    rush = state.sketch.rushes[index].velocity
    return greater(dot(rush, push), WEDGING * length(rush))


def _origin(state: State, source: int, push: Vec, closing: float) -> Vec:
    if _rush_along(state, source, push) > closing:
        return state.sketch.rushes[source].origin
    return state.sketch.before[source].linear if state.bodies[source].awake else ZERO


def _pass_rush(state: State, manifold: Manifold, source: int, index: int, push: Vec) -> bool:
    body, speed = state.bodies[index], greater(manifold.closing, _rush_along(state, source, push))
    if body.kind != DYNAMIC or speed < SLOWEST_BLOW:
        return False
    speed = lesser(speed, _sudden_impulse(state, manifold) / body.total_mass)
    faster = speed * speed > 1.1 * squared(state.sketch.rushes[index].velocity)
    if faster:
        state.sketch.rushes[index] = Rush(push * speed, _origin(state, source, push, manifold.closing))
    return faster


def _find_rushes(state: State) -> None:
    """A fragment that is pinched passes on a blow without ever moving."""
    for k in range(state.touch_count):
        state.sketch.rushes[state.touches[k].body_a] = state.sketch.rushes[state.touches[k].body_b] = Rush(ZERO, ZERO)
    for _ in range(RUSH_PASSES):
        passed = False
        for k in range(state.touch_count):
            manifold = state.manifolds[state.touches[k].manifold]
            if _sudden_impulse(state, manifold) > 0.0:
                passed |= _pass_rush(state, manifold, manifold.body_b, manifold.body_a, manifold.normal)
                passed |= _pass_rush(state, manifold, manifold.body_a, manifold.body_b, -manifold.normal)
        if not passed:
            return


def _add_blow(state: State, body: Body, striker: int, hit: Approach, push: Vec, impulse: float) -> None:
    """`hit.arm` is the point, in world space."""
    sketch, piece = state.sketch, state.glue.pieces[body.piece]
    rush = 0.0
    if impulse < HUGE:
        rush = lesser(_rush_along(state, striker, push), impulse / state.bodies[striker].total_mass)
    speed = greater(hit.speed, rush)
    cluster, rotation = state.glue.clusters[piece.cluster], state.bodies[body.carrier].rotation
    faint = clamp(FAINT_IN_MANY * cluster.count / MANY, FAINT, FAINT_IN_MANY)
    if speed < SLOWEST_BLOW or piece.density * SOUND_SPEED * speed < faint * cluster.weakest:
        return
    blow = sketch.blows[sketch.blow_count]
    blow.piece, blow.striker, blow.next, blow.bursting = body.piece, striker, cluster.first_blow, hit.speed > 0.5 * rush
    blow.arm, blow.direction = unrotate(rotation, hit.arm - body.centre), unrotate(rotation, push)
    blow.speed, blow.impulse, blow.delay = speed, impulse, hit.delay if blow.bursting else 0.0
    origin = _origin(state, striker, push, hit.speed) if impulse < HUGE else state.bodies[striker].velocity
    blow.drilling = dot(origin, push) > greater(HEAD_ON * length(origin), 0.5 * speed)
    cluster.first_blow, sketch.blow_count = sketch.blow_count, sketch.blow_count + 1


def _tear_off(state: State, body: Body) -> None:
    if body.carried:
        piece = state.glue.pieces[body.piece]
        for k in range(piece.end_count):
            break_bond(state, bond_at(state.glue, piece, k))


def _note_blows(state: State, pair: Pair, manifold: Manifold, solved: bool) -> None:
    a, b = state.bodies[pair.body_a], state.bodies[pair.body_b]
    unstoppable = state.bodies[manifold.body_a].kind != DYNAMIC and state.bodies[manifold.body_b].kind != DYNAMIC
    if not (unstoppable or solved):
        return
    speed, impulse, delay, arm = manifold.closing, _sudden_impulse(state, manifold), manifold.delay, manifold.hit_arm
    if unstoppable:
        hit = approach_of(state, manifold)
        speed, impulse, delay, arm = hit.speed, HUGE, hit.delay, hit.arm
        if speed > 0.01 * pair.size and hit.depth + pair.leeway + pair.slack > SQUASHED * pair.size:
            _tear_off(state, a)
            _tear_off(state, b)
    share = 0.5 if a.carried and b.carried else 1.0
    hit = Approach(speed * share, delay, 0.0, state.bodies[manifold.body_b].centre + arm)
    if a.carried:
        _add_blow(state, a, manifold.body_b, hit, manifold.normal, impulse)
    if b.carried:
        _add_blow(state, b, manifold.body_a, hit, -manifold.normal, impulse)


def find_blows(state: State) -> None:
    state.sketch.blow_count, state.sketch.drills_left = 0, state.glue.piece_count
    _find_rushes(state)
    for index in range(state.neighbour_count):
        near = state.neighbours[index]
        if near.epoch >= state.step_epoch and near.pair >= 0:
            pair, at = state.pairs[near.pair], state.pairs[near.pair].first_manifold
            while at >= 0 and (state.bodies[pair.body_a].carried or state.bodies[pair.body_b].carried):
                _note_blows(state, pair, state.manifolds[at], near.listed > 0)
                at = state.manifolds[at].next


def _press(state: State, index: int, load: Screw, about: Vec, share: float, by_ground: bool) -> None:
    if index >= 0 and state.bodies[index].carried:
        body = state.bodies[index]
        piece, own = state.glue.pieces[body.piece], about_centre(load, about - body.centre)
        if by_ground:
            piece.propped = plus(piece.propped, own, share)
        else:
            piece.pressed = plus(piece.pressed, own, share)


def _press_contact(state: State, manifold: Manifold) -> None:
    """`load` is the least over two steps, which leaves blows out."""
    arm, share = ZERO, manifold.load / manifold.last_force
    for k in range(manifold.count):
        arm += manifold.points[k].arm_b * (manifold.points[k].force / manifold.last_force)
    load = Screw(manifold.normal * manifold.last_force + manifold.friction, ZERO)
    a, b = state.bodies[manifold.body_a], state.bodies[manifold.body_b]
    _press(state, manifold.piece_a, load, b.centre + arm, share, b.kind != DYNAMIC)
    _press(state, manifold.piece_b, load, b.centre + arm, -share, a.kind != DYNAMIC)


def _stand(state: State, manifold: Manifold) -> None:
    on_b = state.bodies[manifold.body_a].kind == DYNAMIC
    body = state.bodies[manifold.piece_a if on_b else manifold.piece_b]
    if body.carried and body.awake and on_b != (state.bodies[manifold.body_b].kind == DYNAMIC):
        add_footing(state, body, manifold, manifold.normal if on_b else -manifold.normal)


def _gather_contacts(state: State, pair: Pair) -> None:
    at = pair.first_manifold
    while at >= 0 and (state.bodies[pair.body_a].carried or state.bodies[pair.body_b].carried):
        if state.manifolds[at].load > 0.0 and state.manifolds[at].last_force > 0.0:
            _press_contact(state, state.manifolds[at])
        _stand(state, state.manifolds[at])
        at = state.manifolds[at].next


def gather_loads(state: State) -> None:
    """From sleepers too, since they weigh on an anchored cluster as much as ever."""
    for index in range(state.glue.piece_count):
        piece = state.glue.pieces[index]
        if not piece.gone and state.bodies[piece.body].awake:
            clear_footing(piece.footing)
    for index in range(state.neighbour_count):
        if state.neighbours[index].pair >= 0:
            _gather_contacts(state, state.pairs[state.neighbours[index].pair])
    for index in range(state.joint_count if state.glue.lending else 0):
        joint, tie = state.joints[index], state.glue.ties[index]
        if tie.lent and not joint.broken:
            frame = joint.frame_b if joint.body_b < 0 else placed(pose_of(state.bodies[joint.body_b]), joint.frame_b)
            load = Screw(joint.force, joint.torque)
            if length(joint.force) + length(joint.torque) < HUGE:
                _press(state, tie.body_a, load, frame.position, -1.0, False)
                _press(state, tie.body_b, load, frame.position, 1.0, False)
