"""Manifolds that persist: made from patches, carried along while a pair barely moves, and keeping their forces."""

from ..compiler.language import Vec, dot, greater, lesser
from ..geometry.records import MESH
from ..materials import bone_grip, pair_friction, pair_restitution
from ..maths import HUGE, ZERO, from_frame, into_frame, renormalised, squared, times, transposed_times
from ..sleep import mover_of
from ..state import State
from ..tolerances import ROOMY
from .pair_pool import add_manifolds
from .patches import hold_centre
from .records import Legacy, Manifold, Pair, Patch, Workspace

INHERITS = 0.7  # cosine within which a new manifold takes over an old one's forces


def _fill(state: State, pair: Pair, manifold: Manifold, patch: Patch) -> None:
    a, b = state.colliders[pair.collider_a].shape, state.colliders[pair.collider_b].shape
    body_a, body_b = state.bodies[pair.body_a], state.bodies[pair.body_b]
    mover_a, mover_b = mover_of(state, pair.body_a), mover_of(state, pair.body_b)
    centre_a, centre_b, normal = state.bodies[mover_a].centre, state.bodies[mover_b].centre, patch.normal
    grip = bone_grip(state, body_a, body_b) * bone_grip(state, body_b, body_a)
    manifold.static_friction = pair_friction(body_a, body_b, False) * grip
    manifold.dynamic_friction = pair_friction(body_a, body_b, True) * grip
    manifold.restitution, manifold.size, manifold.forgiven = pair_restitution(body_a, body_b), pair.size, 0.0
    manifold.body_a, manifold.body_b, manifold.count = mover_a, mover_b, patch.count
    manifold.piece_a, manifold.piece_b = pair.body_a, pair.body_b
    manifold.normal, manifold.normal_on_a = normal, patch.normal_on_a
    if pair.reusable:
        manifold.local_normal = transposed_times(a.frame.axes if patch.normal_on_a else b.frame.axes, normal)
    manifold.depth = greater(-patch.nearest, 0.0)
    manifold.friction, manifold.twist, manifold.load, manifold.last_force = ZERO, 0.0, 0.0, -1.0
    for k in range(patch.count):
        found, point = patch.points[k], manifold.points[k]
        point.arm_a, point.arm_b = found.on_a - centre_a, found.on_b - centre_b
        point.separation, point.drift, point.force = found.separation, found.drift, 0.0
        if pair.reusable:
            manifold.anchors_a[k] = into_frame(a.frame, found.on_a + normal * a.rounding)
            on_core = found.on_a - normal * (found.separation + b.rounding)
            manifold.anchors_b[k] = into_frame(b.frame, on_core) - pair.landmark


def _nearest_point(manifold: Manifold, arm: Vec) -> int:
    nearest, least = 0, HUGE
    for k in range(manifold.count):
        distance = squared(manifold.points[k].arm_a - arm)
        if distance < least:
            nearest, least = k, distance
    return nearest


def _leave_legacy(manifold: Manifold, legacy: Legacy) -> None:
    legacy.normal, legacy.friction, legacy.twist = manifold.normal, manifold.friction, manifold.twist
    legacy.load, legacy.last_force, count = manifold.load, manifold.last_force, 0
    for k in range(manifold.count):
        legacy.arms[count], legacy.forces[count] = manifold.points[k].arm_a, manifold.points[k].force
        count += manifold.points[k].force > 0.0
    legacy.count = count


def _hand_over(state: State, old: Legacy, first_new: int) -> None:
    """Each force goes to the nearest new point, so the total holds however the points change."""
    best, most = -1, INHERITS
    while first_new >= 0:
        cosine = dot(state.manifolds[first_new].normal, old.normal)
        if cosine > most:
            best, most = first_new, cosine
        first_new = state.manifolds[first_new].next
    if best < 0:
        return
    heir = state.manifolds[best]
    heir.friction += old.friction
    heir.twist += old.twist
    heir.load += old.load
    if old.last_force >= 0.0:
        heir.last_force = greater(heir.last_force, 0.0) + old.last_force
    for k in range(old.count):
        heir.points[_nearest_point(heir, old.arms[k])].force += old.forces[k]


def replace_manifolds(state: State, work: Workspace, pair: Pair) -> float:
    """With the workspace's patches. Return how much deeper the overlap is than the solver left it."""
    at, old_count, expected, depth = pair.first_manifold, 0, 0.0, 0.0
    while at >= 0:
        _leave_legacy(state.manifolds[at], work.legacies[old_count])
        expected, old_count, at = greater(expected, state.manifolds[at].depth), old_count + 1, state.manifolds[at].next
    if work.patch_count != old_count:
        add_manifolds(state, pair, work.patch_count - old_count)
    a, b, at = state.colliders[pair.collider_a], state.colliders[pair.collider_b], pair.first_manifold
    if pair.reusable:
        pair.landmark = into_frame(b.shape.frame, a.shape.centre)
    against_wall = a.shape.kind != MESH and b.shape.radius > ROOMY * a.shape.radius and not pair.tangled
    for k in range(work.patch_count - 1, -1, -1):
        if against_wall:
            hold_centre(work.patches[k], a.shape, a.size)
        _fill(state, pair, state.manifolds[at], work.patches[k])
        depth, at = greater(depth, state.manifolds[at].depth), state.manifolds[at].next
    for k in range(old_count):
        _hand_over(state, work.legacies[k], pair.first_manifold)
    pair.slack = lesser(pair.slack, greater(depth - pair.leeway, 0.0))
    return depth - expected - pair.leeway


def carry_manifolds(state: State, pair: Pair) -> None:
    """Move the points with their bodies."""
    a, b = state.colliders[pair.collider_a].shape, state.colliders[pair.collider_b].shape
    index = pair.first_manifold
    while index >= 0:
        manifold = state.manifolds[index]
        centre_a, centre_b = state.bodies[manifold.body_a].centre, state.bodies[manifold.body_b].centre
        axes = a.frame.axes if manifold.normal_on_a else b.frame.axes
        normal = manifold.normal = times(axes, renormalised(manifold.local_normal))
        for k in range(manifold.count):
            point = manifold.points[k]
            on_a = from_frame(a.frame, manifold.anchors_a[k]) - normal * a.rounding
            separation = dot(on_a - from_frame(b.frame, manifold.anchors_b[k] + pair.landmark), normal) - b.rounding
            point.arm_a, point.arm_b = on_a - centre_a, on_a - normal * separation - centre_b
            point.separation = separation
        index = manifold.next
