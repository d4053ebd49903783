"""The stage that gives each solid its facets."""

from ..compiler.language import Vec, cross, dot, greater, stage, tail
from ..geometry.hull import build_hull, hull_vertex
from ..geometry.records import HULL
from ..geometry.tree import lay_out, node_count, order_items, refit, set_leaf
from ..maths import HUGE, Z_AXIS, ZERO, Bounds, empty_bounds, including, inflated, largest, length, renormalised, unit
from .records import CONVEX, ROD, Facet, Solid, Touching

LEAK = 1e-3  # share of a surface's area that may face one way with nothing facing back, while it counts as closed
FLAT = 1e-4  # of its size; a solid that is thinner has no inside


def corner(work: Touching, solid: Solid, facet: Facet, k: int) -> Vec:
    return work.vertices[solid.first_vertex + work.corners[facet.first_corner + k]]


def _outline_hull(work: Touching, solid: Solid) -> None:
    pool = work.geometry
    shape = pool.shapes[0]
    shape.kind, pool.point_count = HULL, solid.vertex_count
    pool.block_count = pool.face_count = pool.corner_count = pool.link_count = 0
    for k in range(solid.vertex_count):
        pool.points[k].position = work.vertices[solid.first_vertex + k]
    build_hull(pool, shape)
    solid.vertex_count = 0
    for k in range(pool.corner_count):
        work.corners[work.corner_count + k] = pool.corners[k]
        solid.vertex_count = greater(solid.vertex_count, pool.corners[k] + 1)
    for k in range(solid.vertex_count):
        work.vertices[solid.first_vertex + k] = hull_vertex(pool, 0, k)
    solid.facet_count = pool.face_count
    for k in range(pool.face_count):
        face, facet = pool.faces[k], work.facets[solid.first_facet + k]
        facet.first_corner, facet.corner_count = work.corner_count + face.first_corner, face.corner_count
        facet.normal = renormalised(face.normal)
    work.corner_count += pool.corner_count


def _outline_surface(work: Touching, solid: Solid) -> None:
    """Its facets are listed in the order of its tree."""
    tree, count = work.tree, solid.facet_count
    for k in range(count):
        facet = work.facets[solid.first_facet + k]
        facet.first_corner = solid.first_corner + 3 * k
        tree.items[k] = k
        tree.centres[k] = corner(work, solid, facet, 0) + corner(work, solid, facet, 1) + corner(work, solid, facet, 2)
    order_items(tree.items, tree.centres, tree.keys, count)
    nodes = tail(work.nodes, solid.first_node)
    lay_out(nodes, count)
    for k in range(count):
        facet = work.facets[solid.first_facet + k]
        facet.first_corner, facet.corner_count = solid.first_corner + 3 * tree.items[k], 3
        a, b, c = corner(work, solid, facet, 0), corner(work, solid, facet, 1), corner(work, solid, facet, 2)
        facet.normal = unit(cross(b - a, c - a), ZERO)
        set_leaf(nodes, k, including(including(Bounds(a, a), b), c))
    refit(nodes, count)
    solid.root = node_count(count) - 1


def _turn_inside_out(work: Touching, solid: Solid) -> None:
    for k in range(solid.facet_count):
        facet = work.facets[solid.first_facet + k]
        facet.normal, facet.offset, at = -facet.normal, -facet.offset, facet.first_corner
        work.corners[at], work.corners[at + 1] = work.corners[at + 1], work.corners[at]


def _measure(work: Touching, solid: Solid) -> None:
    bounds = empty_bounds()
    for k in range(solid.vertex_count):
        bounds = including(bounds, work.vertices[solid.first_vertex + k])
    middle, size = (bounds.low + bounds.high) * 0.5, largest(bounds.high - bounds.low)
    area, volume, leak = 0.0, 0.0, ZERO
    for index in range(solid.facet_count):
        facet = work.facets[solid.first_facet + index]
        first, vector = corner(work, solid, facet, 0), ZERO
        for k in range(2, facet.corner_count):
            vector += cross(corner(work, solid, facet, k - 1) - first, corner(work, solid, facet, k) - first) * 0.5
        facet.offset = dot(first, facet.normal)
        area, volume, leak = area + length(vector), volume + dot(first - middle, vector) / 3.0, leak + vector
    is_flat = 2.0 * abs(volume) <= FLAT * size * area
    solid.is_open = solid.kind != CONVEX and (is_flat or length(leak) > LEAK * area)
    solid.thickness = HUGE if is_flat or solid.is_open else 2.0 * abs(volume) / area
    solid.bounds = inflated(bounds, solid.rounding + solid.sag)
    if solid.kind != CONVEX and volume < 0.0:  # as mirroring leaves it
        _turn_inside_out(work, solid)


@stage
def outline_solids(work: Touching) -> int:
    """A convex solid comes as points, with room for the spare ones of a flat hull, and leaves as its hull."""
    facets = 0
    for index in range(work.solid_count):
        solid = work.solids[index]
        solid.first_facet = facets
        if solid.kind == ROD:
            end = Z_AXIS * solid.half_length
            solid.bounds, solid.thickness = inflated(Bounds(-end, end), solid.rounding), solid.rounding
            continue
        if solid.kind == CONVEX:
            _outline_hull(work, solid)
        else:
            _outline_surface(work, solid)
        _measure(work, solid)
        facets += solid.facet_count
    return 0
