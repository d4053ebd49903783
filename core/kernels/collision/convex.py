"""What collision asks of a convex core: its farthest point in a direction, and the feature it presents there."""

from ..compiler.language import (
    LANES,
    Vec,
    Vector,
    cross,
    dot,
    greater,
    lane_bits,
    lane_max,
    lowest_bit,
    select,
    splat,
    sqrt,
    tail,
)
from ..geometry.hull import hull_vertex
from ..geometry.records import BOX, CAPSULE, CONE, CYLINDER, HULL, SPHERE, TRIANGLE, Geometries
from ..maths import (
    X_AXIS,
    Z_AXIS,
    ZERO,
    Frame,
    Matrix,
    from_frame,
    into_frame,
    longest_axis,
    renormalised,
    times,
    transposed_times,
    unit,
    widened,
)
from .records import Convex, Feature

CAP_CORNERS = 8
LEVEL_CAP = 0.005  # sine of the tilt below which a cap's corners stop following its lowest point
END_ON = 0.95  # cosine beyond which a capsule presents only one end


def _signed(size: float, direction: float) -> float:
    return size if direction >= 0.0 else -size


def _farthest_vertex(pool: Geometries, shape: Convex, direction: Vec) -> int:
    towards = widened(direction)
    best, block = dot(pool.blocks[shape.first_block].points, towards), splat(0.0)
    for index in range(1, shape.block_count):
        along = dot(pool.blocks[shape.first_block + index].points, towards)
        best, block = greater(along, best), select(along > best, float(index), block)
    winner = lowest_bit(lane_bits(best >= lane_max(best))) & (LANES - 1)
    return int(block[winner]) * LANES + winner


def _radial(direction: Vec) -> Vec:
    return unit(Vector(direction.x, direction.y, 0.0), X_AXIS)


def support(pool: Geometries, shape: Convex, direction: Vec) -> Vec:
    """The core's farthest point along a unit vector."""
    kind, size = shape.kind, shape.size
    if kind == SPHERE:
        return shape.frame.origin
    d = transposed_times(shape.frame.axes, direction)
    if kind == TRIANGLE:
        return shape.frame.axes[longest_axis(d)]
    if kind == HULL:
        point = hull_vertex(pool, shape.first_block, _farthest_vertex(pool, shape, d))
    elif kind <= BOX:
        point = Vector(_signed(size.x, d.x), _signed(size.y, d.y), _signed(size.z, d.z))
    elif kind == CYLINDER:
        point = _radial(d) * size.x + Z_AXIS * _signed(size.z, d.z)
    else:
        rim = _radial(d) * size.x - Z_AXIS * size.z
        point = rim if dot(rim, d) > size.z * d.z else Z_AXIS * size.z
    return from_frame(shape.frame, point)


def extent_along(pool: Geometries, shape: Convex, direction: Vec, origin: Vec) -> float:
    """How far the core reaches past a point. For a hull that is quicker to find than where, but only in float32."""
    if shape.kind != HULL:
        return dot(support(pool, shape, direction) - origin, direction)
    towards = widened(transposed_times(shape.frame.axes, direction))
    best = dot(pool.blocks[shape.first_block].points, towards)
    for index in range(1, shape.block_count):
        best = greater(dot(pool.blocks[shape.first_block + index].points, towards), best)
    return lane_max(best)[0] + dot(shape.frame.origin - origin, direction)


def separation_along(pool: Geometries, a: Convex, b: Convex, shift: Vec, normal: Vec) -> float:
    """With A moved by `shift`."""
    reaches = extent_along(pool, a, -normal, a.centre) + extent_along(pool, b, normal, a.centre + shift)
    return -reaches - a.rounding - b.rounding


def face_towards(pool: Geometries, a: Convex, point: Vec) -> Vec:
    """A guess at the normal between a large shape and a small one at `point`."""
    bounds = pool.shapes[a.geometry].bounds
    local = into_frame(a.frame, point) - (bounds.low + bounds.high) * 0.5
    k = longest_axis(abs(local) - (bounds.high - bounds.low) * 0.5)
    return a.frame.axes[k] * (-1.0 if local[k] >= 0.0 else 1.0)


def triangle_normal(shape: Convex) -> Vec:
    """Kept in `size`, by the winding."""
    return shape.size


def set_triangle(shape: Convex, a: Vec, b: Vec, c: Vec, rounding: float) -> None:
    shape.kind, shape.rounding, shape.centre = TRIANGLE, rounding, (a + b + c) / 3.0
    shape.frame = Frame(ZERO, Matrix(a, b, c))
    shape.size = unit(cross(b - a, c - a), ZERO)


def _box_face(shape: Convex, d: Vec, out: Feature) -> None:
    axes, size = shape.frame.axes, shape.size
    k = longest_axis(abs(d))
    if k == 0:
        normal, u, v = axes.x, axes.y * size.y, axes.z * size.z
    elif k == 1:
        normal, u, v = axes.y, axes.z * size.z, axes.x * size.x
    else:
        normal, u, v = axes.z, axes.x * size.x, axes.y * size.y
    if d[k] < 0.0:
        normal, u = -normal, -u
    centre = shape.frame.origin + normal * size[k]
    out.count, out.normal = 4, normal
    out.corners[0], out.corners[1] = centre + u + v, centre - u + v
    out.corners[2], out.corners[3] = centre - u - v, centre + u - v
    if dot(u, u) == 0.0 or dot(v, v) == 0.0:  # the rim of a flat box
        out.count, out.normal, out.corners[1] = 2, ZERO, out.corners[2]


def _hull_face(pool: Geometries, shape: Convex, d: Vec, out: Feature) -> None:
    vertex = _farthest_vertex(pool, shape, d)
    link, best, most = pool.blocks[shape.first_block + (vertex >> 3)].first_link[vertex & 7], -1, -2.0
    faces, links = tail(pool.faces, shape.first_face), tail(pool.links, shape.first_link)
    while link >= 0:
        index, link = greater(links[link], ~links[link]), link + 1 if links[link] >= 0 else -1
        facing = dot(faces[index].normal, d)
        best, most = index if facing > most else best, greater(facing, most)
    if best < 0:
        out.count, out.corners[0] = 1, from_frame(shape.frame, hull_vertex(pool, shape.first_block, vertex))
        return
    face, frame, corners = faces[best], shape.frame, tail(pool.corners, shape.first_corner)
    out.count, out.normal = face.corner_count, times(frame.axes, renormalised(face.normal))
    for k in range(face.corner_count):
        out.corners[k] = from_frame(frame, hull_vertex(pool, shape.first_block, corners[face.first_corner + k]))


def _cap(shape: Convex, d: Vec, out: Feature) -> None:
    """A polygon inside the rim, with a corner on the rim's farthest point."""
    normal = shape.frame.axes.z * _signed(1.0, d.z)
    radial = _radial(d) if d.x * d.x + d.y * d.y > LEVEL_CAP * LEVEL_CAP else X_AXIS
    centre, spoke = shape.frame.origin + normal * shape.size.z, times(shape.frame.axes, radial) * shape.size.x
    out.count, out.normal = CAP_CORNERS, normal
    for k in range(CAP_CORNERS):
        out.corners[k] = centre + spoke
        spoke = (spoke + cross(normal, spoke)) * sqrt(0.5)


def _edge(shape: Convex, start: Vec, end: Vec, out: Feature) -> None:
    out.count, out.corners[0], out.corners[1] = 2, from_frame(shape.frame, start), from_frame(shape.frame, end)


def feature(pool: Geometries, shape: Convex, direction: Vec, out: Feature) -> None:
    kind, size = shape.kind, shape.size
    out.normal = ZERO
    if kind == TRIANGLE:
        corners, front = shape.frame.axes, dot(triangle_normal(shape), direction) >= 0.0
        out.count, out.normal = 3, triangle_normal(shape) if front else -triangle_normal(shape)
        out.corners[0] = corners.x
        out.corners[1], out.corners[2] = (corners.y, corners.z) if front else (corners.z, corners.y)
        return
    d, top = transposed_times(shape.frame.axes, direction), Z_AXIS * size.z
    if kind == BOX:
        _box_face(shape, d, out)
    elif kind == HULL:
        _hull_face(pool, shape, d, out)
    elif kind == CAPSULE and abs(d.z) < END_ON and size.z > 0.0:
        _edge(shape, -top, top, out)
    elif kind <= CAPSULE:
        out.count, out.corners[0] = 1, from_frame(shape.frame, top * _signed(1.0, d.z))
    elif kind == CONE:
        slant = unit(_radial(d) * (2.0 * size.z) + Z_AXIS * size.x, Z_AXIS)
        if -d.z > dot(slant, d):
            _cap(shape, d, out)
        else:
            _edge(shape, _radial(d) * size.x - top, top, out)
    elif abs(d.z) > sqrt(0.5):
        _cap(shape, d, out)
    else:
        _edge(shape, _radial(d) * size.x - top, _radial(d) * size.x + top, out)
