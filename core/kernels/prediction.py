"""Begins a collision step: the forces on each body, and where it may go."""

from .collision.colliders import bound_motion, note_moved, show_motion
from .collision.records import Collider, Workspace
from .compiler.language import cross, greater, lesser, stage, task
from .compiler.layout import lines_of
from .crew import for_each
from .fetching import active_body, fetch_collider, fetch_vertices
from .fields import field_force
from .geometry.mesh import fit_tree
from .mass import is_given, update_inverse_inertia, without_locked
from .maths import ZERO, length, rotate, squared, symmetric_times
from .sleep import halt, spread_wakes, stay_awake, wake
from .state import DONE, DYNAMIC, STATIC, Body, State
from .tolerances import MAX_MAGNITUDE

IN_WORLD, IN_BODY = range(2)
BODY_LINES = lines_of(Body, "kind velocity travel shove rotation acceleration max_spin inverse_inertia moments")
COLLIDER_LINES, AWAKE_LINES = lines_of(Collider, "fat size shape"), lines_of(Body, "awake")


def renew_pairs(state: State, body: Body) -> None:
    for index in range(body.first_collider, body.first_collider + body.collider_count):
        state.colliders[index].renewed = True
        note_moved(state, index)


def fail(state: State, index: int) -> None:
    """Take a body that went non-finite out of the simulation, before it can spoil another."""
    body = state.bodies[index]
    halt(body)
    body.failing = False
    body.failed, body.kind, body.acceleration = True, STATIC, ZERO
    renew_pairs(state, body)
    at = body.first_joint
    while at >= 0:
        joint = state.joints[at]
        joint.enabled, at = False, joint.next_a if joint.body_a == index else joint.next_b
    state.events += 1


def _apply_fields(state: State, body: Body) -> bool:
    """Return whether any field pushes the body."""
    force, drag = ZERO, 0.0
    for index in range(state.field_count):
        push, resistance = field_force(state.fields[index], body.centre, body.velocity)
        force, drag = force + push, drag + resistance
    body.acceleration = without_locked(state.gravity + force / body.total_mass, body.lock_position)
    body.field_drag = drag / body.total_mass
    return squared(force) != 0.0


def _apply_forces(body: Body) -> None:
    force, torque = body.force, body.torque
    if body.force_space == IN_BODY:
        force, torque = rotate(body.rotation, force), rotate(body.rotation, torque)
    if is_given(squared(body.force_point)):
        torque += cross(rotate(body.rotation, body.force_point - body.local_centre), force)
    body.acceleration += (force + body.pending_force) * body.inverse_mass
    body.spin_up = symmetric_times(body.inverse_inertia, torque + body.pending_torque)


def wake_in_fields(state: State) -> None:
    for index in range(state.body_count if state.field_count else 0):
        body = state.bodies[index]
        if body.kind == DYNAMIC and not body.awake and _apply_fields(state, body):
            wake(state, index)


def _predict(state: State, work: Workspace, k: int) -> None:
    fetch_collider(state, k, COLLIDER_LINES)
    fetch_vertices(state, k)
    body, dt, swerve = active_body(state, k, BODY_LINES), state.dt, 0.0
    if body.carried:
        carrier = state.bodies[body.carrier]
        around = cross(carrier.spin, body.centre - carrier.centre)
        body.velocity, body.spin, swerve = carrier.velocity + around, carrier.spin, 0.5 * length(around) * dt
    body.shove, body.travel = ZERO, body.velocity * dt
    if body.kind == DYNAMIC:
        pull = body.acceleration
        if _apply_fields(state, body):
            stay_awake(body)
        update_inverse_inertia(body)
        body.spin_up = ZERO
        if body.pushed:
            _apply_forces(body)
        if body.pushed or squared(body.acceleration - pull) > 0.0:
            body.quiet_time = 0.0
        if (
            not length(body.velocity) + length(body.spin) + length(body.acceleration) + abs(body.field_drag)
            < MAX_MAGNITUDE
        ):
            body.failing = state.any_failing = True
            return
        if squared(body.spin) > body.max_spin * body.max_spin and not body.carried:
            body.spin *= body.max_spin / length(body.spin)
        body.travel += body.acceleration * (dt * dt / (1.0 + greater(body.field_drag * dt, 0.0)))
    body.swing = lesser(length(body.spin) * dt, 2.0) * (body.lever + swerve)
    bound_motion(state, body)
    show_motion(state, body, state.epoch)


def take_out_failing(state: State) -> None:
    for k in range(state.active_count if state.any_failing else 0):
        if state.bodies[state.active[k]].failing:
            fail(state, state.active[k])
    state.any_failing = False


def predict_woken(state: State) -> bool:
    """Return whether any body has joined `active` since the last call."""
    first, state.predicted_count = state.predicted_count, state.active_count
    for_each(state, task(_predict), first, state.active_count, 32)
    take_out_failing(state)
    return first < state.active_count


@stage
def begin_step(state: State) -> int:
    state.epoch, state.wanted.met, state.lots_resumed = state.epoch + 1, 0, False
    state.step_epoch, state.elapsed, state.press_count = state.epoch, state.elapsed + state.dt, 0
    pool = state.geometry
    for index in range(pool.count if len(pool.motions) else 0):
        if pool.shapes[index].speed > 0.0:
            fit_tree(pool, pool.shapes[index], state.dt)
    count = 0
    for k in range(state.active_count):
        if active_body(state, k, AWAKE_LINES).awake:
            state.active[count], count = state.active[k], count + 1
    state.active_count, state.predicted_count = count, 0
    spread_wakes(state)
    predict_woken(state)
    return DONE
