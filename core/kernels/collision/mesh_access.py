"""Finds the triangles of a mesh that another shape may touch, and places them in the world."""

from ..compiler.language import Span, cross, dot, i32, lesser, prefetch, tail
from ..geometry.mesh import corners_of, triangles_of, vertices_of
from ..geometry.records import Geometries, MeshTriangle
from ..geometry.tree import query_turned
from ..maths import (
    ZERO,
    Bounds,
    Frame,
    Matrix,
    from_frame,
    including,
    inflated,
    into_frame,
    length,
    swept,
    transposed_times,
    unit,
)
from ..tolerances import OPEN_SKIN
from .convex import set_triangle
from .records import Collider, Convex, Meeting, Workspace

SAME_PLANE = 0.998  # cosine
FETCHED_TRIANGLES = 16


def load_triangle(pool: Geometries, mesh: Collider, index: int, rounding: float, out: Convex) -> MeshTriangle:
    geometry, frame = pool.shapes[mesh.geometry], mesh.shape.frame
    triangle = triangles_of(pool, geometry)[index]
    a, b, c = corners_of(vertices_of(pool, geometry), triangle)
    set_triangle(out, from_frame(frame, a), from_frame(frame, b), from_frame(frame, c), rounding)
    return triangle


def load_cushioned(
    pool: Geometries, mesh: Collider, index: int, rounding: float, cushion: float, out: Convex
) -> MeshTriangle:
    """The triangle sunk by `cushion` against its normal, and rounded back out to where it was.

    Two meshes can then press into each other while their cores stay apart, and the normal stays well defined.
    """
    geometry, frame = pool.shapes[mesh.geometry], mesh.shape.frame
    vertices, triangle = vertices_of(pool, geometry), triangles_of(pool, geometry)[index]
    a, b, c = corners_of(vertices, triangle)
    if cushion != 0.0:
        p = a - vertices[triangle.corners[0]].offset * cushion
        q = b - vertices[triangle.corners[1]].offset * cushion
        r = c - vertices[triangle.corners[2]].offset * cushion
        before, after = unit(cross(b - a, c - a), ZERO), cross(q - p, r - p)
        if dot(before, after) > SAME_PLANE * length(after):  # fine detail would turn inside out
            rounding += abs(dot(a + b + c - p - q - r, before)) / 3.0
            a, b, c = p, q, r
    set_triangle(out, from_frame(frame, a), from_frame(frame, b), from_frame(frame, c), rounding)
    return triangle


def swept_by(meeting: Meeting, bounds: Bounds, axes: Matrix[float], sign: float) -> Bounds:
    """Wherever the bounds of A (sign 1) or B (sign -1) may go relative to the other, in the given axes."""
    bounds = swept(bounds, transposed_times(axes, meeting.travel_a) * sign)
    bounds = swept(bounds, transposed_times(axes, meeting.shove_a) * sign)
    bounds = swept(bounds, transposed_times(axes, meeting.travel_b) * -sign)
    return inflated(swept(bounds, transposed_times(axes, meeting.shove_b) * -sign), meeting.margin)


def triangles_near(
    pool: Geometries, work: Workspace, mesh: Collider, other: Collider, sign: float, hits: Span[i32]
) -> int:
    geometry, frame, theirs = pool.shapes[mesh.geometry], mesh.shape.frame, other.shape.frame
    box = swept_by(work.meeting, pool.shapes[other.geometry].bounds, theirs.axes, sign)
    axes = Matrix(
        transposed_times(frame.axes, theirs.axes.x),
        transposed_times(frame.axes, theirs.axes.y),
        transposed_times(frame.axes, theirs.axes.z),
    )
    box = inflated(box, geometry.rounding + OPEN_SKIN * work.meeting.size)
    nodes = tail(pool.nodes, geometry.first_node)
    count = query_turned(nodes, geometry.root, Frame(into_frame(frame, theirs.origin), axes), box, work.pending, hits)
    vertices, triangles = vertices_of(pool, geometry), triangles_of(pool, geometry)
    for k in range(lesser(count, FETCHED_TRIANGLES)):
        for corner in range(3):
            prefetch(vertices[triangles[hits[k]].corners[corner]], 1)
    return count


def triangle_bounds(triangle: Convex, frame: Frame, margin: float) -> Bounds:
    a, b, c = triangle.frame.axes
    first = into_frame(frame, a)
    return inflated(including(including(Bounds(first, first), into_frame(frame, b)), into_frame(frame, c)), margin)
