"""The direction in which two convex shapes are farthest apart, or overlap least."""

from typing import NamedTuple

from ..compiler.language import Vec, Vector, cross, dot, greater, lesser, sqrt
from ..geometry.hull import hull_vertex
from ..geometry.records import BOX, CAPSULE, HULL, TRIANGLE, Geometries
from ..maths import (
    HUGE,
    Z_AXIS,
    Matrix,
    axis_vector,
    clamp,
    largest,
    length,
    longest_axis,
    perpendicular,
    renormalised,
    squared,
    times,
    transposed_times,
    unit,
)
from ..tolerances import GRAZE, SAME_DEPTH, SHALLOW
from .convex import extent_along, separation_along, triangle_normal
from .gjk import closest_cores
from .records import Convex, Workspace

MAX_REFINEMENTS = 6
MAX_FACES_TRIED = 48


class Axis(NamedTuple):
    normal: Vec
    separation: float


class Witness(NamedTuple):
    normal: Vec
    separation: float
    on_a: Vec  # on A's core


def is_round(shape: Convex) -> bool:
    return shape.kind <= CAPSULE


def between_round(a: Convex, b: Convex, shift: Vec) -> Witness:
    """Spheres and capsules: the closest points of two segments."""
    u, v, centre = a.frame.axes.z, b.frame.axes.z, a.frame.origin + shift
    apart, cosine = centre - b.frame.origin, dot(u, v)
    along_a, along_b, sine2 = dot(apart, u), dot(apart, v), 1.0 - cosine * cosine
    s = clamp((cosine * along_b - along_a) / sine2, -a.size.z, a.size.z) if sine2 > 1e-12 else 0.0
    t = clamp(along_b + s * cosine, -b.size.z, b.size.z)
    s = clamp(t * cosine - along_a, -a.size.z, a.size.z)
    offset = apart + u * s - v * t
    distance = length(offset)
    normal = offset / distance if distance > 1e-9 * a.rounding else unit(cross(u, v), perpendicular(u))
    return Witness(normal, distance - a.rounding - b.rounding, centre + u * s)


def boxes_along(a: Convex, b: Convex, normal: Vec) -> float:
    """The separation of two boxes along a unit vector."""
    reach_a = dot(abs(transposed_times(a.frame.axes, normal)), a.size)
    reach_b = dot(abs(transposed_times(b.frame.axes, normal)), b.size)
    return dot(a.frame.origin - b.frame.origin, normal) - reach_a - reach_b


def between_boxes(a: Convex, b: Convex, shift: Vec, size: float) -> Axis:
    """The best of the fifteen separating axes, preferring B's faces, then A's. It can understate a distance."""
    axes_a, axes_b = a.frame.axes, b.frame.axes
    turned = Matrix(
        transposed_times(axes_b, axes_a.x), transposed_times(axes_b, axes_a.y), transposed_times(axes_b, axes_a.z)
    )
    spans = Matrix(abs(turned.x), abs(turned.y), abs(turned.z))
    in_b = transposed_times(axes_b, a.frame.origin + shift - b.frame.origin)
    in_a = transposed_times(turned, in_b)
    gaps_b = abs(in_b) - b.size - times(spans, a.size)
    gaps_a = abs(in_a) - a.size - transposed_times(spans, b.size)
    k, m = longest_axis(gaps_b), longest_axis(gaps_a)
    normal, best = axis_vector(k), gaps_b[k]
    if gaps_a[m] > best + SAME_DEPTH * size:
        normal, best = turned[m], gaps_a[m]

    bar = best + SAME_DEPTH * size
    for i in range(3):
        # For the three axes edge x B's X, Y and Z at once.
        edge, span = turned[i], spans[i]
        j, k = (i + 1) % 3, (i + 2) % 3
        reach_a = spans[k] * a.size[j] + spans[j] * a.size[k]
        reach_b = Vector(
            b.size.y * span.z + b.size.z * span.y,
            b.size.z * span.x + b.size.x * span.z,
            b.size.x * span.y + b.size.y * span.x,
        )
        gaps, sines2 = abs(cross(in_b, edge)) - reach_a - reach_b, -edge * edge + 1.0
        for m in range(3):
            if sines2[m] > 1e-6 and gaps[m] * abs(gaps[m]) > bar * abs(bar) * sines2[m]:
                scale = 1.0 / sqrt(sines2[m])
                best = bar = gaps[m] * scale
                normal = cross(edge, axis_vector(m)) * scale
    return Axis(times(axes_b, normal if dot(normal, in_b) >= 0.0 else -normal), best)


def _better(pool: Geometries, a: Convex, b: Convex, shift: Vec, normal: Vec, best: Axis) -> Axis:
    separation = separation_along(pool, a, b, shift, normal)
    return Axis(normal, separation) if separation > best.separation else best


def _best_hull_face(pool: Geometries, hull: Convex, other: Convex, shift: Vec, sign: float, best: Axis) -> Axis:
    """With the hull moved by `shift`. A corner of each face tells how far the hull reaches, so it needs no search."""
    for k in range(lesser(pool.shapes[hull.geometry].face_count, MAX_FACES_TRIED)):  # it lists its largest first
        face = pool.faces[hull.first_face + k]
        own, outward = renormalised(face.normal), times(hull.frame.axes, renormalised(face.normal))
        height = dot(hull_vertex(pool, hull.first_block, pool.corners[hull.first_corner + face.first_corner]), own)
        reach = extent_along(pool, other, -outward, hull.frame.origin + shift)
        separation = -reach - height - hull.rounding - other.rounding
        best = Axis(outward * sign, separation) if separation > best.separation else best
    return best


def _best_face(pool: Geometries, a: Convex, b: Convex, shift: Vec, of_a: bool, best: Axis) -> Axis:
    shape = a if of_a else b
    if shape.kind == HULL:
        return _best_hull_face(pool, shape, b if of_a else a, shift if of_a else -shift, -1.0 if of_a else 1.0, best)
    for k in range(2 if shape.kind == TRIANGLE else 6):
        normal = triangle_normal(shape) if shape.kind == TRIANGLE else shape.frame.axes[2 - k // 2]
        best = _better(pool, a, b, shift, unit(-normal if k % 2 else normal, Z_AXIS), best)
    return best


def _on_centre_side(pool: Geometries, a: Convex, b: Convex, shift: Vec, best: Axis) -> Axis:
    """A lopsided shape that sticks through a thin box leaves on the side of its centroid, even if that is farther."""
    if b.kind != BOX or largest(abs(transposed_times(b.frame.axes, best.normal))) < 1.0 - 1e-6:
        return best
    if dot(a.centre + shift - b.centre, best.normal) >= 0.0:
        return best
    return Axis(-best.normal, separation_along(pool, a, b, shift, -best.normal))


def _refined(pool: Geometries, work: Workspace, a: Convex, b: Convex, shift: Vec, start: Axis) -> Witness:
    """Lift A clear along the normal, and take the normal of the gap that opens. Each round overlaps no more than the
    last, so this settles on the nearest way out without the cost of EPA."""
    rounding, clearance = a.rounding + b.rounding, GRAZE * work.meeting.size
    normal, gap, on_a = start.normal, start.separation + rounding, a.centre + shift
    for _ in range(MAX_REFINEMENTS):
        lift = normal * greater(clearance - gap, 0.0)
        closest = closest_cores(pool, work, a, b, shift + lift, normal)
        distance = length(closest.offset)
        if distance == 0.0:
            break
        previous, normal, on_a = normal, closest.offset / distance, closest.on_a - lift
        gap = distance - dot(lift, normal)
        if closest.on_facet or squared(lift) == 0.0 or dot(previous, normal) > 1.0 - 1e-5:
            break
    return Witness(normal, gap - rounding, on_a)


def witness(pool: Geometries, work: Workspace, a: Convex, b: Convex, shift: Vec, guess: Axis, trust: bool) -> Witness:
    """With A moved by `shift`. A trusted guess is one whose separation is known, and that held a moment ago."""
    if is_round(a) and is_round(b):
        return between_round(a, b, shift)
    size, rounding = work.meeting.size, a.rounding + b.rounding
    if a.kind == BOX and b.kind == BOX and not trust:
        guess = between_boxes(a, b, shift, size)
    elif not (trust and guess.separation + rounding > -SHALLOW * size):
        closest = closest_cores(pool, work, a, b, shift, guess.normal)
        distance = length(closest.offset)
        if distance > 0.0:
            return Witness(closest.offset / distance, distance - rounding, closest.on_a)
        guess = _better(pool, a, b, shift, guess.normal, Axis(guess.normal, -HUGE))
        guess = _best_face(pool, a, b, shift, True, _best_face(pool, a, b, shift, False, guess))
        guess = _better(pool, a, b, shift, unit(a.centre + shift - b.centre, Z_AXIS), guess)
        guess = _on_centre_side(pool, a, b, shift, guess)
    return _refined(pool, work, a, b, shift, guess)
