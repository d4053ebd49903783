"""Vectors, rotations and matrices. Generic functions serve plain and wide numbers alike."""

from typing import Generic, NamedTuple

from .compiler.language import Real, Vec, Vector, Wide, WideVec, cross, dot, greater, lesser, select, splat, sqrt

HUGE = 1e30  # beyond any real quantity, yet finite in float32
TINY = 1e-30

ZERO = Vector(0.0, 0.0, 0.0)
X_AXIS, Y_AXIS, Z_AXIS = Vector(1.0, 0.0, 0.0), Vector(0.0, 1.0, 0.0), Vector(0.0, 0.0, 1.0)


class Quaternion(NamedTuple, Generic[Real]):
    w: Real
    v: Vector[Real]


class Matrix(NamedTuple, Generic[Real]):
    """By columns."""

    x: Vector[Real]
    y: Vector[Real]
    z: Vector[Real]


class Symmetric(NamedTuple, Generic[Real]):
    diagonal: Vector[Real]
    off: Vector[Real]  # yz, zx, xy


Quat = Quaternion[float]
Mat = Matrix[float]


class Pose(NamedTuple):
    position: Vec
    rotation: Quat


class Frame(NamedTuple):
    """A pose in the form that is quickest to apply."""

    origin: Vec
    axes: Mat


class Bounds(NamedTuple):
    low: Vec
    high: Vec


def clamp(value: Real, low: Real, high: Real) -> Real:
    return lesser(greater(value, low), high)


def length(v: Vector[Real]) -> Real:
    return sqrt(dot(v, v))


def squared(v: Vector[Real]) -> Real:
    return dot(v, v)


def renormalised(v: Vec) -> Vec:
    """Of a unit vector that was stored in float32."""
    return v * (1.5 - 0.5 * dot(v, v))


def unit(v: Vec, fallback: Vec) -> Vec:
    size = dot(v, v)
    return v * (1.0 / sqrt(size)) if size > 1e-280 else fallback


def axis_vector(axis: int) -> Vec:
    return X_AXIS if axis == 0 else Y_AXIS if axis == 1 else Z_AXIS


def longest_axis(v: Vec) -> int:
    return 0 if v.x >= v.y and v.x >= v.z else 1 if v.y >= v.z else 2


def largest(v: Vec) -> float:
    return greater(greater(v.x, v.y), v.z)


def smallest(v: Vec) -> float:
    return lesser(lesser(v.x, v.y), v.z)


def middle(v: Vec) -> float:
    return v.x + v.y + v.z - largest(v) - smallest(v)


def perpendicular(n: Vec) -> Vec:
    """A unit vector at right angles to a unit vector (Duff et al., 2017)."""
    sign = 1.0 if n.z >= 0.0 else -1.0
    a = -1.0 / (sign + n.z)
    return Vector(1.0 + sign * n.x * n.x * a, sign * n.x * n.y * a, -sign * n.x)


def wide_perpendicular(n: WideVec) -> WideVec:
    sign = select(n.z >= 0.0, 1.0, -1.0)
    a = -1.0 / (sign + n.z)
    return Vector(1.0 + sign * n.x * n.x * a, sign * n.x * n.y * a, -sign * n.x)


def widened(v: Vec) -> WideVec:
    return Vector(splat(v.x), splat(v.y), splat(v.z))


def where(chosen: Wide, a: WideVec, b: WideVec) -> WideVec:
    """`a` in the lanes where `chosen` is positive."""
    mask = chosen > 0.0
    return Vector(select(mask, a.x, b.x), select(mask, a.y, b.y), select(mask, a.z, b.z))


def linear_part(row: Wide) -> Vec:
    return Vector(row[0], row[1], row[2])


def angular_part(row: Wide) -> Vec:
    return Vector(row[4], row[5], row[6])


def compose(p: Quaternion[Real], q: Quaternion[Real]) -> Quaternion[Real]:
    """The rotation q, then p."""
    return Quaternion(p.w * q.w - dot(p.v, q.v), q.v * p.w + p.v * q.w + cross(p.v, q.v))


def inverse(q: Quaternion[Real]) -> Quaternion[Real]:
    return Quaternion(q.w, -q.v)


def normalised(q: Quaternion[Real]) -> Quaternion[Real]:
    scale = 1.0 / sqrt(q.w * q.w + dot(q.v, q.v))
    return Quaternion(q.w * scale, q.v * scale)


def rotate(q: Quaternion[Real], v: Vector[Real]) -> Vector[Real]:
    twice = cross(q.v, v) * 2.0
    return v + twice * q.w + cross(q.v, twice)


def unrotate(q: Quaternion[Real], v: Vector[Real]) -> Vector[Real]:
    return rotate(inverse(q), v)


def matrix_of(q: Quaternion[Real]) -> Matrix[Real]:
    twice = q.v * 2.0
    x, y, z, w = twice * q.v.x, twice * q.v.y, twice * q.v.z, twice * q.w
    return Matrix(
        Vector(1.0 - y.y - z.z, x.y + w.z, x.z - w.y),
        Vector(x.y - w.z, 1.0 - x.x - z.z, y.z + w.x),
        Vector(x.z + w.y, y.z - w.x, 1.0 - x.x - y.y),
    )


def times(m: Matrix[Real], v: Vector[Real]) -> Vector[Real]:
    return m.x * v.x + m.y * v.y + m.z * v.z


def transposed_times(m: Matrix[Real], v: Vector[Real]) -> Vector[Real]:
    return Vector(dot(m.x, v), dot(m.y, v), dot(m.z, v))


def symmetric_times(s: Symmetric[Real], v: Vector[Real]) -> Vector[Real]:
    d, o = s
    return Vector(
        d.x * v.x + o.z * v.y + o.y * v.z, o.z * v.x + d.y * v.y + o.x * v.z, o.y * v.x + o.x * v.y + d.z * v.z
    )


def tensor(axes: Matrix[Real], principal: Vector[Real]) -> Symmetric[Real]:
    """The tensor that has these principal values along these axes."""
    x, y, z = axes.x * principal.x, axes.y * principal.y, axes.z * principal.z
    return Symmetric(x * axes.x + y * axes.y + z * axes.z, _off(x, axes.x) + _off(y, axes.y) + _off(z, axes.z))


def _off(a: Vector[Real], b: Vector[Real]) -> Vector[Real]:
    return Vector(a.y * b.z, a.z * b.x, a.x * b.y)


def turned_tensor(q: Quaternion[Real], s: Symmetric[Real]) -> Symmetric[Real]:
    x, y, z = matrix_of(inverse(q))
    sx, sy, sz = symmetric_times(s, x), symmetric_times(s, y), symmetric_times(s, z)
    return Symmetric(Vector(dot(x, sx), dot(y, sy), dot(z, sz)), Vector(dot(y, sz), dot(z, sx), dot(x, sy)))


def outer(v: Vec) -> Symmetric[float]:
    return Symmetric(v * v, _off(v, v))


def symmetric_inverse(s: Symmetric[float]) -> Symmetric[float]:
    d, o = s
    diagonal = Vector(d.y * d.z - o.x * o.x, d.z * d.x - o.y * o.y, d.x * d.y - o.z * o.z)
    off = Vector(o.y * o.z - d.x * o.x, o.z * o.x - d.y * o.y, o.x * o.y - d.z * o.z)
    scale = 1.0 / (d.x * diagonal.x + o.z * off.z + o.y * off.y)
    return Symmetric(diagonal * scale, off * scale)


def placed(parent: Pose, child: Pose) -> Pose:
    return Pose(parent.position + rotate(parent.rotation, child.position), compose(parent.rotation, child.rotation))


def relative(parent: Pose, pose: Pose) -> Pose:
    """The reverse of `placed`."""
    back = inverse(parent.rotation)
    return Pose(rotate(back, pose.position - parent.position), compose(back, pose.rotation))


def frame_of(pose: Pose) -> Frame:
    return Frame(pose.position, matrix_of(pose.rotation))


def from_frame(frame: Frame, point: Vec) -> Vec:
    return frame.origin + times(frame.axes, point)


def into_frame(frame: Frame, point: Vec) -> Vec:
    return transposed_times(frame.axes, point - frame.origin)


def empty_bounds() -> Bounds:
    return Bounds(ZERO + HUGE, ZERO - HUGE)


def including(bounds: Bounds, point: Vec) -> Bounds:
    return Bounds(lesser(bounds.low, point), greater(bounds.high, point))


def union(a: Bounds, b: Bounds) -> Bounds:
    return Bounds(lesser(a.low, b.low), greater(a.high, b.high))


def inflated(bounds: Bounds, margin: float) -> Bounds:
    return Bounds(bounds.low - margin, bounds.high + margin)


def swept(bounds: Bounds, travel: Vec) -> Bounds:
    return Bounds(bounds.low + lesser(travel, 0.0), bounds.high + greater(travel, 0.0))


def overlap(a: Bounds, b: Bounds) -> bool:
    return largest(greater(a.low - b.high, b.low - a.high)) <= 0.0


def contains(outer: Bounds, inner: Bounds) -> bool:
    return largest(greater(outer.low - inner.low, inner.high - outer.high)) <= 0.0


def bounds_from_frame(frame: Frame, bounds: Bounds) -> Bounds:
    centre, half = from_frame(frame, (bounds.low + bounds.high) * 0.5), (bounds.high - bounds.low) * 0.5
    reach = abs(frame.axes.x) * half.x + abs(frame.axes.y) * half.y + abs(frame.axes.z) * half.z
    return Bounds(centre - reach, centre + reach)
