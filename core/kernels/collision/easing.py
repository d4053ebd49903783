"""Lets an overlap that load did not cause shrink gently, by hiding most of it from the solver.

The pace follows how well the bodies kept up in the last step. Jammed bodies are therefore never pressed harder and
harder, which would store the energy for an explosion.
"""

from ..compiler.language import cross, dot, greater, lesser
from ..maths import HUGE, clamp, length
from ..sleep import is_simulated, stay_awake
from ..state import DYNAMIC, State
from ..tolerances import EASE_SPEED, EASE_TIME, GRAZE, SAG, SHALLOW
from .colliders import movers
from .records import Pair

FIRST_PACE, LEAST_PACE = 0.25, 1 / 32
JAMMED_PACE = 2 * LEAST_PACE
KEPT_UP = 0.4  # share of the last nudge
COASTING = 0.6  # sizes a second; bodies that part this fast by themselves need no more pushing
MOST_WEIGHTS = 200.0
CREEP = 0.1  # sizes a second; the least speed of easing


def is_easing(pair: Pair) -> bool:
    return pair.leeway > 0.0 or pair.tangled


def _usual_sag(state: State, size: float) -> float:
    """Below quality 1 there is more of it, which must not pass for a jam."""
    return SAG * size / lesser(state.quality, 1.0)


def depth_left(state: State, pair: Pair) -> float:
    """How much of the overlap that it was shown the solver left."""
    depth, at = 0.0, pair.first_manifold
    while at >= 0:
        depth, at = greater(depth, state.manifolds[at].depth), state.manifolds[at].next
    return depth


def put_off_sleep(state: State, pair: Pair) -> None:
    """Easing leaves no velocity to keep the bodies awake."""
    for body in movers(state, pair):
        if is_simulated(body):
            stay_awake(body)


def _parting_speed(state: State, pair: Pair) -> float:
    """Of the centres, or of the deepest point if that is slower."""
    if pair.first_manifold < 0:
        return 0.0
    a, b = movers(state, pair)
    manifold = state.manifolds[pair.first_manifold]
    turning = cross(a.spin, manifold.points[0].arm_a) - cross(b.spin, manifold.points[0].arm_b)
    return dot(a.velocity - b.velocity, manifold.normal) + lesser(dot(turning, manifold.normal), 0.0)


def _is_only_sagging(state: State, pair: Pair, size: float) -> bool:
    """A nudge cannot lift a body until it exceeds the sag that the body's load causes. That is no jam."""
    load, at = 0.0, pair.first_manifold
    while at >= 0:
        load, at = load + state.manifolds[at].load, state.manifolds[at].next
    most = (4.0 if pair.rammed else 1.0) * _usual_sag(state, size)  # the first is what a crowd tolerates
    return not pair.tangled and depth_left(state, pair) < most and load < _plausible_load(state, pair)


def review_pace(state: State, pair: Pair, size: float) -> None:
    """Once in each step, while the manifolds still hold the solver's result."""
    followed = pair.pressed - depth_left(state, pair)
    kept_up = followed >= KEPT_UP * pair.nudge
    if not (kept_up or _is_only_sagging(state, pair, size)):
        pair.leeway += pair.nudge - greater(followed, 0.0)
        pair.pace = greater(0.5 * pair.pace, LEAST_PACE)
        return
    if kept_up:
        # In a crowd the solver leaves some of each push as velocity, which adds up from body to body.
        coasting = pair.leeway > SHALLOW * size and _parting_speed(state, pair) > COASTING * size
        pair.pace = clamp(pair.pace * (0.5 if coasting else 1.25), LEAST_PACE, 1.0)
    put_off_sleep(state, pair)


def _depth_found(state: State, pair: Pair) -> float:
    depth, at = 0.0, pair.first_manifold
    while at >= 0:
        manifold = state.manifolds[at]
        for k in range(manifold.count):
            depth = greater(depth, -manifold.points[k].separation)
        at = manifold.next
    return depth


def _plausible_load(state: State, pair: Pair) -> float:
    a, b = movers(state, pair)
    mass = lesser(a.total_mass if a.kind == DYNAMIC else HUGE, b.total_mass if b.kind == DYNAMIC else HUGE)
    return MOST_WEIGHTS * mass * length(state.gravity)


def ease(state: State, pair: Pair, size: float, new_step: bool) -> None:
    """Take the leeway out of the true separations that the manifolds hold."""
    depth = _depth_found(state, pair)
    pair.leeway, pair.slack = pair.leeway + pair.slack, 0.0  # one account, or each would undo the other's pace
    pair.leeway = 0.0 if pair.tangled else lesser(pair.leeway, depth)
    # A deep overlap yields to whatever presses it, and asks for little effort, since more would only press harder.
    yielding = pair.leeway > SHALLOW * size
    if yielding:
        pair.leeway = greater(pair.leeway, depth - 4.0 * _usual_sag(state, size))
    if pair.tangled:
        span = lesser(state.colliders[pair.collider_a].shape.radius, state.colliders[pair.collider_b].shape.radius)
        pair.nudge = greater(pair.pace * EASE_SPEED * 0.5 * span * state.dt, GRAZE * size)
    elif new_step:
        speed = pair.pace * clamp(pair.leeway / EASE_TIME, 0.0, EASE_SPEED * size) + CREEP * size
        pair.nudge = lesser(speed * state.dt, pair.leeway)
        pair.leeway -= pair.nudge
    at, most_load = pair.first_manifold, _plausible_load(state, pair) if yielding or pair.tangled else HUGE
    while at >= 0:
        manifold = state.manifolds[at]
        manifold.depth, manifold.load = 0.0, lesser(manifold.load, most_load)
        for k in range(manifold.count):
            point = manifold.points[k]
            if point.separation < 0.0:
                eased = lesser(point.separation + pair.leeway, 0.0)
                point.separation = greater(eased, -pair.nudge) if pair.tangled else eased
                manifold.depth = greater(manifold.depth, -point.separation)
        at = manifold.next
    pair.pressed = depth_left(state, pair)


def take_up_slack(state: State, pair: Pair) -> None:
    """Once in each step: let less of an overlap be, unless the bodies are jammed and cannot follow."""
    depth, size = depth_left(state, pair), pair.size
    if depth - pair.slack < 4.0 * _usual_sag(state, size):
        speed = lesser(pair.slack / EASE_TIME + CREEP * size, EASE_SPEED * size)
        pair.slack = greater(lesser(pair.slack, depth) - speed * state.dt, 0.0)
        if pair.slack > GRAZE * size:
            put_off_sleep(state, pair)


def forgive(state: State, pair: Pair) -> None:
    """Add to the slack what the solver's unloading left."""
    at = pair.first_manifold
    while at >= 0:
        manifold = state.manifolds[at]
        if manifold.forgiven > 0.0:
            pair.slack = lesser(pair.slack + manifold.forgiven, greater(pair.slack, manifold.depth))
            manifold.forgiven = 0.0
        at = manifold.next
