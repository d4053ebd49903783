"""The pools that hold shapes, and the room in which they are built."""

from typing import Annotated

from ..compiler.language import Record, Span, Vec, Vector, WideVec, f32, i16, i32
from ..maths import Bounds, Symmetric
from .tree import Node

SPHERE, CAPSULE, BOX, HULL, CYLINDER, CONE, TRIANGLE, MESH = range(8)

MAX_HULL_VERTICES = 1024
SMALL_HULL = 4  # blocks
MAX_FACE_CORNERS = 32
MAX_FACE_ENTRIES = 16  # corners or links for each vertex of a hull; an exact one has under six


class Geometry(Record):
    """A core, grown all round by `rounding`. A sphere's core is a point and a capsule's a segment."""

    kind: i32
    size: Vec  # half extents of the core
    rounding: float
    bounds: Bounds
    volume: float
    centroid: Vec
    spread: Symmetric[float]  # the mean of r r^T about the centroid
    thickness: float  # radius of a ball about the centroid that fits inside
    radius: float  # of a ball about the centroid that holds it

    first_block: i32  # hulls
    block_count: i32
    first_face: i32
    face_count: i32
    first_link: i32
    first_corner: i32

    first_vertex: i32  # meshes
    vertex_count: i32
    first_triangle: i32
    triangle_count: i32
    first_node: i32
    root: i32
    outward: float  # 1 or -1 if the mesh is closed, by its winding; otherwise 0
    convex: bool
    stand_in: i32  # the hull of a convex mesh
    deforming: bool
    has_target: bool
    speed: float  # of its fastest vertex


class HullBlock(Record):
    """Eight vertices. A hull's last block repeats a vertex in its spare lanes. All indices are within the hull."""

    points: WideVec
    first_link: Annotated[Span[i16], 8]


class HullFace(Record):
    normal: Vector[f32]
    first_corner: i16  # anticlockwise about the normal
    corner_count: i16


class MeshVertex(Record):
    position: Vec
    offset: Vector[f32]  # moves each triangle here about one unit along its normal; zero unless rigid and closed
    first_corner: i32  # three times a triangle at this vertex, plus the vertex's place in it


class MeshMotion(Record):
    velocity: Vec
    target: Vec


class MeshTriangle(Record):
    """Indices are within the mesh. Edge k runs from corner k to the next."""

    corners: Annotated[Span[i32], 3]
    across: Annotated[Span[i32], 3]  # the far vertex of the neighbour on each edge
    next_corner: Annotated[Span[i32], 3]  # the next entry in the list of corners at the same vertex
    number: i32  # among the triangles as they were given
    gentle: bool  # no sharp ridge or rim meets any of its corners


class DraftPoint(Record):
    position: Vec
    grid: Vec  # whole numbers, so that the side of a plane is decided exactly
    next: i32  # outside the same triangle
    vertex: i32  # its index in the finished hull
    mark: i32


class DraftTriangle(Record):
    corners: Annotated[Span[i32], 3]
    normal: Vec  # on the grid, not normalised
    outside: i32  # the farthest point outside it, which heads the list of them all
    height: float
    alive: bool


class Geometries(Record):
    shapes: Span[Geometry]
    count: int
    newest: int  # the shape to build
    blocks: Span[HullBlock]
    block_count: int
    faces: Span[HullFace]
    face_count: int
    corners: Span[i16]
    corner_count: int
    links: Span[i16]  # the faces at each vertex in turn, with the last one's bits inverted
    link_count: int
    vertices: Span[MeshVertex]
    motions: Span[MeshMotion]  # beside `vertices`, as far as the last deforming mesh
    triangles: Span[MeshTriangle]
    nodes: Span[Node]

    points: Span[DraftPoint]
    point_count: int
    negligible: float  # grid steps by which a point may stay outside the hull
    drafts: Span[DraftTriangle]
    draft_count: int
    scratch: Span[i32]
