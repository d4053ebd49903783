"""The patches of eight pairs of boxes at once, without branches. Rare cases are left to `collide_convex`."""

from typing import NamedTuple

from ..compiler.language import (
    LANES,
    Across,
    Span,
    Vector,
    Wide,
    WideVec,
    across,
    cross,
    dot,
    greater,
    i32,
    lane,
    lane_bits,
    lesser,
    select,
    splat,
)
from ..maths import HUGE, Z_AXIS, ZERO, Matrix, length, transposed_times, where, widened
from ..state import State
from ..tolerances import CONTACT_MARGIN, GRAZE, SAME_DEPTH
from .box_axes import Boxes, best_axis
from .clipping import add_candidate, start_patch
from .convex_pair import HEAD_ON, ROUGH_GAP
from .records import MAX_POINTS, BoxBatch, Pair, Workspace
from .separation import Axis

RIM = 1.0 + 1e-5  # of a face's half extent, so that rounding loses no corner of boxes that are flush
CANDIDATES = 12


class Face(NamedTuple):
    centre: WideVec
    u: WideVec  # half edges
    v: WideVec


def _face(box: Boxes, centre: WideVec, direction: WideVec) -> tuple[Face, Wide]:
    """The one that looks most nearly along the direction, and the cosine between them."""
    d = transposed_times(box.axes, direction)
    x, y, z = box.axes.x * box.size.x, box.axes.y * box.size.y, box.axes.z * box.size.z
    is_y, is_z = abs(d.y) - abs(d.x), abs(d.z) - greater(abs(d.x), abs(d.y))
    facing = select(is_z > 0.0, d.z, select(is_y > 0.0, d.y, d.x))
    centre += where(is_z, z, where(is_y, y, x)) * select(facing < 0.0, -1.0, 1.0)
    return Face(centre, where(is_z, x, where(is_y, z, y)), where(is_z, y, where(is_y, x, z))), abs(facing)


def _either(chosen: Wide, a: Face, b: Face) -> Face:
    return Face(where(chosen, a.centre, b.centre), where(chosen, a.u, b.u), where(chosen, a.v, b.v))


def _seen_from(reference: Face, outward: WideVec, face: Face) -> Face:
    """In shares of the reference face's half edges, and the gap from it along `outward`."""
    u, v = reference.u, reference.v
    scale = 1.0 / dot(cross(u, v), outward)
    duals = Matrix(cross(v, outward) * scale, cross(outward, u) * scale, cross(u, v) * scale)
    centre = transposed_times(duals, face.centre - reference.centre)
    return Face(centre, transposed_times(duals, face.u), transposed_times(duals, face.v))


def _inverse(value: Wide) -> Wide:
    return 1.0 / select(abs(value) > 1e-12, value, 1e-12)


def _kept(point: WideVec, inside: Wide) -> WideVec:
    return where(inside, point, widened(Z_AXIS * HUGE))


def _clip(batch: BoxBatch, face: Face) -> None:
    """The corners of its overlap with the reference face: where its edges enter and leave, and the other's corners."""
    centre, u, v = face
    across_face = _inverse(u.x * v.y - u.y * v.x)
    for k in range(4):
        s, t = 1.0 - 2.0 * (k >> 1), 1.0 - 2.0 * ((k ^ k >> 1) & 1)
        start, edge = centre + u * s + v * t, v * (-2.0 * t) if k & 1 == 0 else u * (-2.0 * s)
        per_x, per_y = _inverse(edge.x), _inverse(edge.y)
        enter_x, leave_x = (-RIM - start.x) * per_x, (RIM - start.x) * per_x
        enter_y, leave_y = (-RIM - start.y) * per_y, (RIM - start.y) * per_y
        enter = greater(greater(lesser(enter_x, leave_x), lesser(enter_y, leave_y)), 0.0)
        leave = lesser(lesser(greater(enter_x, leave_x), greater(enter_y, leave_y)), 1.0)
        batch.candidates[3 * k] = _kept(start + edge * enter, leave - enter)
        batch.candidates[3 * k + 1] = _kept(start + edge * leave, leave - enter)
        x, y = s - centre.x, t - centre.y
        along_u, along_v = (x * v.y - y * v.x) * across_face, (y * u.x - x * u.y) * across_face
        corner = centre + u * along_u + v * along_v
        batch.candidates[3 * k + 2] = _kept(corner, 1.0 - greater(abs(along_u), abs(along_v)))


def _area(a: WideVec, b: WideVec, c: WideVec) -> Wide:
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)


def _thin(batch: BoxBatch, scale: WideVec, ahead: Wide, reach: Wide) -> None:
    """As `thin`, into `on_a`. `scale` turns the candidates into metres."""
    a, graze = widened(Z_AXIS * HUGE), GRAZE * batch.size
    for k in range(CANDIDATES):
        point = batch.candidates[k] = batch.candidates[k] * scale
        a = where(a.z - point.z, point, a)
    for k in range(CANDIDATES):
        gap = batch.candidates[k].z - ahead
        above = greater(gap - greater(a.z - ahead, 0.0), 0.0)
        batch.closeness[k] = select(gap <= reach, graze / (graze + above), 0.0)
    b = c = batch.on_a[0] = a
    count = select(a.z - ahead <= reach, 1.0, 0.0)
    for place in range(1, MAX_POINTS):
        chosen, best, turn = a, splat(0.0), select(_area(a, b, c) > 0.0, -1.0, 1.0)
        for k in range(CANDIDATES):
            p = batch.candidates[k]
            if place == 1:
                gain = (p.x - a.x) * (p.x - a.x) + (p.y - a.y) * (p.y - a.y)
            elif place == 2:
                gain = abs(_area(a, b, p))
            else:
                gain = greater(greater(_area(a, b, p) * turn, _area(b, c, p) * turn), _area(c, a, p) * turn)
            score = select(gain > graze * graze, gain * batch.closeness[k], 0.0)
            chosen, best = where(score - best, p, chosen), greater(score, best)
        batch.on_a[place], count = chosen, count + select((best > 0.0) & (count >= float(place)), 1.0, 0.0)
        b, c = chosen if place == 1 else b, chosen
    batch.point_count = count


def _find_points(batch: BoxBatch, a: Boxes, b: Boxes, shift: WideVec, reach: Wide) -> Wide:
    """With A moved by `shift`. Return the least gap there."""
    normal = batch.normal
    (face_a, facing_a), (face_b, facing_b) = _face(a, batch.offset + shift, -normal), _face(b, widened(ZERO), normal)
    on_a, ahead = facing_a - facing_b - 1e-6, dot(shift, normal)
    reference, outward = _either(on_a, face_a, face_b), where(on_a, -normal, normal)
    _clip(batch, _seen_from(reference, outward, _either(on_a, face_b, face_a)))
    scale = Vector(length(reference.u), length(reference.v), splat(1.0))
    _thin(batch, scale, ahead, reach)
    u, v, nearest = reference.u / scale.x, reference.v / scale.y, batch.on_a[0].z
    for k in range(MAX_POINTS):
        point = batch.on_a[k]
        on_face = reference.centre + u * point.x + v * point.y
        met = where(on_a, on_face, on_face + normal * point.z)
        batch.on_a[k], batch.on_b[k], batch.separations[k] = met - shift, met - normal * point.z, point.z - ahead
    batch.normal_on_a = lane_bits((on_a > 0.0) & (facing_a > 1.0 - 1e-6))
    return nearest


def _boxes(state: State, colliders: Span[i32]) -> Boxes:
    shapes = across(state.colliders, colliders, state.colliders[colliders[0]]).shape
    return Boxes(shapes.frame.axes, shapes.size)


def _reach(batch: BoxBatch, a: Across, b: Across, normal: WideVec) -> Wide:
    """As `reach_along`."""
    towards_b = greater(-dot(a.travel, normal), 0.0) + greater(-dot(a.shove, normal), 0.0)
    towards_a = greater(dot(b.travel, normal), 0.0) + greater(dot(b.shove, normal), 0.0)
    reach: Wide = CONTACT_MARGIN * batch.size + a.swing + b.swing + towards_a + towards_b
    return reach


def collide_boxes(state: State, batch: BoxBatch) -> None:
    for place in range(batch.count, LANES):
        batch.colliders_a[place] = batch.colliders_b[place] = batch.bodies_a[place] = batch.bodies_b[place] = -1
        lane(batch, place).offset, lane(batch, place).size = ZERO, 1.0
    a, b, graze = _boxes(state, batch.colliders_a), _boxes(state, batch.colliders_b), GRAZE * batch.size
    body_a, body_b = (
        across(state.bodies, batch.bodies_a, state.nobody),
        across(state.bodies, batch.bodies_b, state.nobody),
    )
    found = now = best_axis(a, b, batch.offset, batch.size)
    apart = now.separation > _reach(batch, body_a, body_b, now.normal)
    closing, shift = (body_a.velocity - body_b.velocity) * state.dt, widened(ZERO)
    approach, room = -dot(closing, now.normal), greater(now.separation, 0.0) + graze
    passing = (now.separation > graze) & (approach * approach < HEAD_ON * HEAD_ON * dot(closing, closing))
    crossing = approach > room - select(passing, graze, 0.0)
    batch.foreseen = lane_bits(crossing) & ~lane_bits(apart)
    if batch.foreseen:  # as `_look_ahead`, if one advance is enough
        shift = closing * select(apart, 0.0, select(crossing, lesser(room / approach, 1.0), 0.0))
        found = best_axis(a, b, batch.offset + shift, batch.size)
    batch.normal, batch.separation = found.normal, found.separation - dot(shift, found.normal)
    reach = _reach(batch, body_a, body_b, found.normal)
    nearest = _find_points(batch, a, b, shift, reach)
    exact = nearest <= found.separation + greater(SAME_DEPTH * batch.size, ROUGH_GAP * found.separation)
    hit = (found.separation < 0.0) & (batch.separation >= lesser(now.separation, 0.0) - 2.0 * graze)
    sound = lane_bits(exact & (batch.point_count > 0.0) & (batch.separation <= reach))
    batch.settled = lane_bits(apart) | (sound & (lane_bits(hit) | ~batch.foreseen))
    batch.point_count = select(apart, 0.0, batch.point_count)


def queue_boxes(state: State, batch: BoxBatch, index: int) -> None:
    near, place = state.neighbours[index], batch.count
    a, b = state.colliders[near.collider_a], state.colliders[near.collider_b]
    batch.colliders_a[place], batch.colliders_b[place] = near.collider_a, near.collider_b
    batch.bodies_a[place], batch.bodies_b[place], batch.neighbours[place] = a.body, b.body, index
    one, batch.count = lane(batch, place), place + 1
    one.offset, one.size = a.shape.centre - b.shape.centre, lesser(a.size, b.size)


def take_box_patch(state: State, work: Workspace, pair: Pair, place: int) -> Axis:
    batch, one, patch = work.boxes, lane(work.boxes, place), work.patches[0]
    origin, normal, count = state.glances[pair.collider_b].centre, one.normal, int(one.point_count)
    work.patch_count, work.meeting.foreseen = lesser(count, 1), batch.foreseen >> place & 1 != 0
    start_patch(patch, normal, batch.normal_on_a >> place & 1 != 0)
    for k in range(count):
        add_candidate(patch, origin + one.on_a[k], origin + one.on_b[k], one.separations[k], 0.0)
    return Axis(normal, one.separation)
