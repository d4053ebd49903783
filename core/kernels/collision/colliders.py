"""Places a body's colliders, and keeps their bounds ahead of its motion."""

from ..compiler.language import cross, greater, lesser
from ..geometry.records import HULL, MESH, SMALL_HULL, Geometries, Geometry
from ..geometry.tree import FLOAT32_ROUNDING, greatest
from ..maths import (
    HUGE,
    ZERO,
    Bounds,
    Matrix,
    Pose,
    bounds_from_frame,
    contains,
    frame_of,
    from_frame,
    inflated,
    largest,
    length,
    placed,
    squared,
    swept,
    times,
    widened,
)
from ..sleep import mover_of
from ..state import DYNAMIC, Body, State
from ..tolerances import CONTACT_MARGIN, FAT_MARGIN
from .records import Collider, Convex, Pair


def movers(state: State, pair: Pair) -> tuple[Body, Body]:
    return state.bodies[mover_of(state, pair.body_a)], state.bodies[mover_of(state, pair.body_b)]


def describe(shape: Convex, geometry: Geometry, index: int) -> None:
    shape.kind, shape.geometry, shape.size = geometry.kind, index, geometry.size
    shape.first_block, shape.block_count = geometry.first_block, geometry.block_count
    shape.first_face, shape.first_link, shape.first_corner = (
        geometry.first_face,
        geometry.first_link,
        geometry.first_corner,
    )
    shape.rounding, shape.radius = geometry.rounding, geometry.radius


def place_colliders(state: State, body: Body) -> None:
    for index in range(body.first_collider, body.first_collider + body.collider_count):
        collider = state.colliders[index]
        pose = placed(Pose(body.position, body.rotation), collider.local)
        shape, glance, was, now = collider.shape, state.glances[index], collider.rotation, pose.rotation
        chord = 2.0 * length(now.v * was.w - was.v * now.w + cross(now.v, was.v))
        collider.rotation, shape.frame = now, frame_of(pose)
        shape.centre = glance.centre = from_frame(shape.frame, state.geometry.shapes[collider.geometry].centroid)
        glance.spun += chord * (shape.radius - shape.rounding)


def show_motion(state: State, body: Body, epoch: int) -> None:
    """Copy its predicted travel to its glances."""
    pool, drift, dynamic = state.geometry, body.velocity * state.dt, body.kind == DYNAMIC
    unexplained = abs(body.travel - drift - state.gravity * (state.dt * state.dt if dynamic else 0.0)) + abs(body.shove)
    for index in range(body.first_collider, body.first_collider + body.collider_count):
        glance = state.glances[index]
        glance.epoch, glance.drift, glance.swing = epoch, drift, body.swing
        glance.stray = body.swing + unexplained.x + unexplained.y + unexplained.z
        deforming = len(pool.motions) > 0 and pool.shapes[state.colliders[index].geometry].speed > 0.0
        glance.dynamic, glance.erratic = dynamic, deforming or squared(body.shove) > 0.0


def _hull_bounds(pool: Geometries, shape: Convex) -> Bounds:
    x, y, z = shape.frame.axes
    axes, low, high = Matrix(widened(x), widened(y), widened(z)), widened(ZERO + HUGE), widened(ZERO - HUGE)
    for index in range(shape.first_block, shape.first_block + shape.block_count):
        points = times(axes, pool.blocks[index].points)
        low, high = lesser(low, points), greater(high, points)
    near = Bounds(-greatest(-low), greatest(high))
    rounding = shape.rounding + 4.0 * FLOAT32_ROUNDING * largest(greater(-near.low, near.high))
    return inflated(Bounds(near.low + shape.frame.origin, near.high + shape.frame.origin), rounding)


def bounds_of(state: State, collider: Collider) -> Bounds:
    shape = collider.shape
    if shape.kind == HULL and shape.block_count <= SMALL_HULL:
        return _hull_bounds(state.geometry, shape)
    box = bounds_from_frame(shape.frame, state.geometry.shapes[collider.geometry].bounds)
    if shape.kind == MESH:
        return box
    return Bounds(greater(box.low, shape.centre - shape.radius), lesser(box.high, shape.centre + shape.radius))


def note_moved(state: State, index: int) -> None:
    if not state.refitted[index]:
        state.refitted[index], state.colliders[index].old_fat = True, state.colliders[index].fat
    if not state.any_refitted:  # threads would fight over the cache line
        state.any_refitted = True


def bound_motion(state: State, body: Body) -> None:
    """Refit the fat bounds that this step's motion would leave, or that have grown far too loose."""
    for index in range(body.first_collider, body.first_collider + body.collider_count):
        collider = state.colliders[index]
        size = collider.size if body.kind == DYNAMIC else 0.0
        needed = swept(swept(bounds_of(state, collider), body.travel), body.shove)
        needed = inflated(needed, body.swing + CONTACT_MARGIN * size)
        loosest = inflated(needed, 3.0 * (FAT_MARGIN * size + length(body.travel) + body.swing))
        if collider.renewed or not (contains(collider.fat, needed) and contains(loosest, collider.fat)):
            note_moved(state, index)
            collider.fat = swept(inflated(needed, FAT_MARGIN * size), body.travel * 0.5)
