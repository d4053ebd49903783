"""Islands fall asleep as one, and wake as one."""

from .compiler.language import dot, greater
from .elementary import exponential
from .joints.records import Joint
from .maths import ZERO, Quaternion, compose, length, squared, unrotate
from .state import DYNAMIC, Body, State
from .tolerances import CALM

SLEEP_ENERGY, CALM_ENERGY = 5e-5, 1e-5  # of the typical speed squared, for a body with no threshold of its own
ARTICULATION_CALM_ENERGY = 0.01
CALMING = 10.0  # 1/s
FREEZE_AFTER = 0.5  # s of calm


def is_live(joint: Joint) -> bool:
    return joint.enabled and not (joint.broken or joint.inert)


def is_simulated(body: Body) -> bool:
    return body.awake and body.kind == DYNAMIC and not body.carried


def mover_of(state: State, index: int) -> int:
    """The body that contacts on this one push."""
    return state.bodies[index].carrier if state.bodies[index].carried else index


def is_nearly_still(body: Body) -> bool:
    return squared(body.velocity) + squared(body.spin * body.lever) < CALM * CALM * body.thickness * body.thickness


def stay_awake(body: Body) -> None:
    body.wake_counter = greater(body.wake_counter, body.sleep_delay)


def wake(state: State, index: int) -> None:
    """Restart a dynamic body's wait for sleep. If it slept, `spread_wakes` wakes it with its island."""
    body = state.bodies[index]
    if body.carried and state.bodies[body.carrier].kind == DYNAMIC:
        body = state.bodies[body.carrier]
    body.quiet_time = 0.0
    if body.awake:
        stay_awake(body)
    elif not body.held:
        state.bodies[body.island].island_woken = state.wakes_pending = True


def wake_if_dynamic(state: State, index: int) -> None:
    if index >= 0 and state.bodies[index].kind == DYNAMIC:
        wake(state, index)


def wake_jointed(state: State, index: int) -> None:
    at = state.bodies[index].first_joint
    while at >= 0:
        joint = state.joints[at]
        other, at = (joint.body_b, joint.next_a) if joint.body_a == index else (joint.body_a, joint.next_b)
        if is_live(joint):
            wake_if_dynamic(state, other)


def disturb(state: State, index: int, by: Body) -> None:
    """Wake a dynamic body that another touches or is jointed to."""
    body = state.bodies[index]
    if body.held and length(by.velocity) + length(by.spin) * by.lever + length(by.shove) / state.dt > body.hold_speed:
        body.held = False
    wake(state, index)


def _wake_across(state: State, joint: Joint, mover: int, other: int) -> None:
    if other < 0 or state.bodies[other].kind != DYNAMIC:
        return
    if state.bodies[other].awake and (joint.restless or joint.easing):
        stay_awake(state.bodies[other])
    if mover >= 0 and state.bodies[mover].awake:
        if not state.bodies[other].awake or state.bodies[mover].kind != DYNAMIC:
            disturb(state, other, state.bodies[mover])


def _activate(state: State, index: int) -> None:
    body = state.bodies[index]
    body.awake, body.put_to_sleep, body.held, state.active[state.active_count] = True, False, False, index
    state.active_count += 1
    stay_awake(body)


def spread_wakes(state: State) -> None:
    """Wake the islands that were touched, and whatever is jointed to something that moves."""
    while True:
        for index in range(state.joint_count):
            joint = state.joints[index]
            if is_live(joint):
                _wake_across(state, joint, joint.body_a, joint.body_b)
                _wake_across(state, joint, joint.body_b, joint.body_a)
        if not state.wakes_pending:
            return
        for index in range(state.body_count):
            body = state.bodies[index]
            if body.kind == DYNAMIC and not (body.awake or body.held) and state.bodies[body.island].island_woken:
                _activate(state, index)
        for index in range(state.body_count):
            body = state.bodies[index]
            body.island_woken = False
            if body.carried and not body.awake and state.bodies[body.carrier].awake:
                _activate(state, index)
        state.wakes_pending = False


def _energy(body: Body) -> float:
    """Kinetic, for each kilogram."""
    spin = unrotate(compose(body.rotation, body.principal), body.spin)
    return 0.5 * (squared(body.velocity) + dot(spin * spin, body.moments) / body.total_mass)


def _threshold(state: State, own: float, share: float) -> float:
    return own if own == own else share * state.typical_speed * state.typical_speed


def _is_slow(state: State, body: Body) -> bool:
    slow = squared(body.velocity) < body.sleep_speed * body.sleep_speed
    slow = slow and squared(body.spin) < body.sleep_spin * body.sleep_spin
    return slow and _energy(body) < _threshold(state, body.sleep_threshold, SLEEP_ENERGY)


def _is_calm(state: State, body: Body) -> bool:
    if body.articulation >= 0:
        return state.articulations[body.articulation].supported and state.articulations[body.articulation].slow
    return body.supported and _energy(body) < _threshold(state, body.stabilization_threshold, CALM_ENERGY)


def stabilize(state: State) -> None:
    """Before poses change: damp the slow bodies that rest on something, and after a while hold them still."""
    for k in range(state.active_count):
        state.bodies[state.active[k]].supported = False
    for k in range(state.touch_count):
        manifold = state.manifolds[state.touches[k].manifold]
        if manifold.load > 0.0:
            state.bodies[manifold.body_a].supported = state.bodies[manifold.body_b].supported = True
    for index in range(state.articulation_count):
        state.articulations[index].supported, state.articulations[index].slow = False, True
    for k in range(state.active_count):
        body = state.bodies[state.active[k]]
        if is_simulated(body) and body.articulation >= 0:
            whole, threshold = (
                state.articulations[body.articulation],
                _threshold(state, body.stabilization_threshold, ARTICULATION_CALM_ENERGY),
            )
            whole.supported, whole.slow = whole.supported or body.supported, whole.slow and _energy(body) < threshold
    keep = exponential(-CALMING * state.dt)
    for k in range(state.active_count):
        body = state.bodies[state.active[k]]
        if not (is_simulated(body) and body.can_sleep and _is_calm(state, body)):
            body.calm_time = 0.0
            continue
        body.velocity, body.spin, body.calm_time = body.velocity * keep, body.spin * keep, body.calm_time + state.dt
        if body.calm_time > FREEZE_AFTER and body.joint_count == 0:  # or its joints would open
            body.travel, body.shove, body.turn = ZERO, ZERO, Quaternion(1.0, ZERO)


def count_down_to_sleep(state: State, body: Body) -> None:
    """Leave in `island_rests` whether this body has been slow for long enough."""
    if body.kind == DYNAMIC:
        body.wake_counter = greater(body.wake_counter - state.dt, 0.0)
        slow = body.can_sleep and not body.pushed and _is_slow(state, body)
        if not slow:
            stay_awake(body)
        body.island_rests = slow and body.wake_counter <= 0.0
        if body.island_rests and not state.any_drowsy:  # threads would fight over the cache line
            state.any_drowsy = True


def settle(state: State) -> None:
    """Put to sleep the islands whose every body is ready to."""
    count, state.any_drowsy = state.active_count if state.any_drowsy else 0, False
    for k in range(count):
        body = state.bodies[state.active[k]]
        if is_simulated(body) and not body.island_rests:
            state.bodies[body.island].island_rests = False
    for k in range(count):
        body = state.bodies[state.active[k]]
        if is_simulated(body) and state.bodies[body.island].island_rests:
            halt(body)


def note_pushes(body: Body) -> None:
    lasting, pending = (
        squared(body.force) + squared(body.torque),
        squared(body.pending_force) + squared(body.pending_torque),
    )
    body.pushed = lasting + pending > 0.0


def halt(body: Body) -> None:
    body.awake, body.velocity, body.spin, body.wake_counter = False, ZERO, ZERO, 0.0
    body.travel, body.shove, body.swing = ZERO, ZERO, 0.0
