"""Turns a hull's triangles into what collision reads: wide blocks of vertices, faces, and the faces at a vertex."""

from ..compiler.language import LANES, Vec, cross, dot, greater, lane, lesser
from ..maths import (
    HUGE,
    Z_AXIS,
    ZERO,
    empty_bounds,
    including,
    inflated,
    length,
    perpendicular,
    renormalised,
    squared,
    unit,
)
from .quickhull import triangulate_hull
from .records import MAX_FACE_CORNERS, MAX_FACE_ENTRIES, MAX_HULL_VERTICES, Geometries, Geometry
from .solids import measure_surface, no_sums, plus_shell, plus_solid, set_extent

COPLANAR = 8.0  # grid steps
# Where each list starts in `scratch`, after the vertices. A link there is a face, and the next link at its vertex.
MEMBERS, OUTLINE, LINKS = MAX_HULL_VERTICES, 2 * MAX_HULL_VERTICES, 4 * MAX_HULL_VERTICES
SCRATCH_SIZE = LINKS + 2 * MAX_FACE_ENTRIES * MAX_HULL_VERTICES


def hull_vertex(pool: Geometries, first_block: int, vertex: int) -> Vec:
    point: Vec = lane(pool.blocks[first_block + (vertex >> 3)], vertex & 7).points
    return point


def _store_vertices(pool: Geometries, shape: Geometry) -> int:
    """List each vertex's point at the start of `scratch`, and return how many there are."""
    count = 0
    for slot in range(pool.draft_count):
        for k in range(3 if pool.drafts[slot].alive else 0):
            index = pool.drafts[slot].corners[k]
            if pool.points[index].vertex < 0:
                pool.points[index].vertex, pool.points[index].mark, pool.scratch[count] = count, -1, index
                count += 1
    shape.first_block, shape.block_count = pool.block_count, (count + LANES - 1) // LANES
    pool.block_count += shape.block_count
    bounds = empty_bounds()
    for vertex in range(shape.block_count * LANES):
        block = pool.blocks[shape.first_block + vertex // LANES]
        position = pool.points[pool.scratch[lesser(vertex, count - 1)]].position
        lane(block, vertex % LANES).points = position
        block.first_link[vertex % LANES] = -1
        bounds = including(bounds, position)
    shape.bounds = bounds
    return count


def _measure(pool: Geometries, shape: Geometry) -> None:
    origin, solid, shell = pool.points[pool.scratch[0]].position, no_sums(), no_sums()
    for slot in range(pool.draft_count):
        if pool.drafts[slot].alive:
            corners = pool.drafts[slot].corners
            a = pool.points[corners[0]].position - origin
            b = pool.points[corners[1]].position - origin
            c = pool.points[corners[2]].position - origin
            solid, shell = plus_solid(solid, a, b, c), plus_shell(shell, a, b, c)
    measure_surface(shape, origin, solid, shell, True)


def _largest_triangle(pool: Geometries) -> int:
    best, most = -1, -1.0
    for slot in range(pool.draft_count):
        if pool.drafts[slot].alive and squared(pool.drafts[slot].normal) > most:
            best, most = slot, squared(pool.drafts[slot].normal)
    return best


def _claim_coplanar(pool: Geometries, seed: int, vertices: int) -> int:
    """List the points in a triangle's plane, retire the triangles among them, and return how many points there are."""
    normal, origin = unit(pool.drafts[seed].normal, Z_AXIS), pool.points[pool.drafts[seed].corners[0]].grid
    members = 0
    for vertex in range(vertices):
        point = pool.points[pool.scratch[vertex]]
        if dot(point.grid - origin, normal) > -COPLANAR:
            point.mark, pool.scratch[MEMBERS + members] = seed, pool.scratch[vertex]
            members += 1
    pool.drafts[seed].alive = False
    for slot in range(pool.draft_count if members > 3 else 0):
        triangle = pool.drafts[slot]
        claimed = triangle.alive and dot(triangle.normal, normal) > 0.0
        for k in range(3):
            claimed = claimed and pool.points[triangle.corners[k]].mark == seed
        if claimed:
            triangle.alive = False
    return members


def _outline(pool: Geometries, members: int, normal: Vec) -> int:
    """Gift-wrap the members, anticlockwise about the normal, and return the number of corners."""
    tangent = perpendicular(normal)
    first = pool.scratch[MEMBERS]
    for _ in range(2):  # the farthest from any point is a corner
        origin, most = pool.points[first].grid + tangent * 0.25, -1.0
        for k in range(members):
            away = squared(pool.points[pool.scratch[MEMBERS + k]].grid - origin)
            if away > most:
                first, most = pool.scratch[MEMBERS + k], away
    current, count = first, 0
    while count < members:
        pool.scratch[OUTLINE + count] = current
        count += 1
        origin, following, edge = pool.points[current].grid, current, ZERO
        for k in range(members):
            to = pool.points[pool.scratch[MEMBERS + k]].grid - origin
            turn = dot(cross(edge, to), normal)
            if turn < -1e-3 or (turn <= 1e-3 and squared(to) > squared(edge)):
                following, edge = pool.scratch[MEMBERS + k], to
        current = following
        if current == first:
            break
    return count


def _add_face(pool: Geometries, shape: Geometry, members: int, rough_normal: Vec, link_limit: int) -> None:
    corners = _outline(pool, members, rough_normal)
    kept = lesser(corners, MAX_FACE_CORNERS)
    if corners < 3 or pool.link_count + members > link_limit:
        return
    face = pool.faces[pool.face_count]
    face.first_corner, face.corner_count = pool.corner_count - shape.first_corner, kept
    for k in range(kept):
        pool.corners[pool.corner_count + k] = pool.points[pool.scratch[OUTLINE + k * corners // kept]].vertex
    origin, area = hull_vertex(pool, shape.first_block, pool.corners[pool.corner_count]), ZERO
    for k in range(pool.corner_count + 2, pool.corner_count + kept):
        a = hull_vertex(pool, shape.first_block, pool.corners[k - 1])
        area += cross(a - origin, hull_vertex(pool, shape.first_block, pool.corners[k]) - origin)
    face.normal = unit(area, rough_normal)
    if dot(face.normal, rough_normal) < 0.99:  # a sliver, whose plane only the grid can tell
        face.normal = rough_normal
    for k in range(members):
        vertex = pool.points[pool.scratch[MEMBERS + k]].vertex
        heads, link = pool.blocks[shape.first_block + vertex // LANES].first_link, pool.link_count - shape.first_link
        pool.scratch[LINKS + 2 * link] = pool.face_count - shape.first_face
        pool.scratch[LINKS + 2 * link + 1], heads[vertex % LANES] = heads[vertex % LANES], link
        pool.link_count += 1
    pool.corner_count += kept
    pool.face_count += 1


def _store_links(pool: Geometries, shape: Geometry, vertices: int) -> None:
    count = 0
    for vertex in range(vertices):
        heads = pool.blocks[shape.first_block + vertex // LANES].first_link
        link = heads[vertex % LANES]
        heads[vertex % LANES] = count if link >= 0 else -1
        while link >= 0:
            face, link = pool.scratch[LINKS + 2 * link], pool.scratch[LINKS + 2 * link + 1]
            pool.links[shape.first_link + count], count = face if link >= 0 else ~face, count + 1


def build_hull(pool: Geometries, shape: Geometry) -> None:
    triangulate_hull(pool)
    vertices = _store_vertices(pool, shape)
    _measure(pool, shape)
    shape.first_link, shape.first_corner = pool.link_count, pool.corner_count
    shape.first_face, link_limit = pool.face_count, pool.link_count + MAX_FACE_ENTRIES * vertices
    for _ in range(pool.draft_count):
        seed = _largest_triangle(pool)
        if seed < 0:
            break
        _add_face(
            pool, shape, _claim_coplanar(pool, seed, vertices), unit(pool.drafts[seed].normal, Z_AXIS), link_limit
        )
    shape.face_count = pool.face_count - shape.first_face
    _store_links(pool, shape, vertices)

    thickness, radius = HUGE if shape.face_count else 0.0, 0.0
    for index in range(shape.first_face, pool.face_count):
        face = pool.faces[index]
        corner = hull_vertex(pool, shape.first_block, pool.corners[shape.first_corner + face.first_corner])
        thickness = lesser(thickness, dot(corner - shape.centroid, renormalised(face.normal)))
    for vertex in range(vertices):
        radius = greater(radius, length(hull_vertex(pool, shape.first_block, vertex) - shape.centroid))
    set_extent(shape, thickness, radius)
    shape.bounds = inflated(shape.bounds, shape.rounding)
