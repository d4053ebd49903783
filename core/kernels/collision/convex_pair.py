"""The contact patch of two convex shapes, speculative points included."""

from ..compiler.language import Vec, dot, greater, lesser
from ..geometry.records import BOX, Geometries
from ..maths import HUGE, ZERO, into_frame, largest, squared, transposed_times
from ..tolerances import GRAZE, ROOMY, SAME_DEPTH, SHALLOW
from .clipping import add_from_core, clip_features, start_patch
from .convex import extent_along, feature, separation_along
from .records import Convex, Meeting, Workspace
from .separation import Axis, Witness, between_boxes, boxes_along, is_round, witness

ALONG_FACE = 0.99  # cosine beyond which a face's own normal is tried
HEAD_ON = 0.98  # cosine
ROUGH_GAP = 0.25  # share by which a gap that is not about to close may be overstated
MAX_ADVANCES = 8


def reach_along(meeting: Meeting, normal: Vec) -> float:
    """How far the gap can close in this step. Either body may be stopped, so moving together is no excuse."""
    towards_b = greater(-dot(meeting.travel_a, normal), 0.0) + greater(-dot(meeting.shove_a, normal), 0.0)
    towards_a = greater(dot(meeting.travel_b, normal), 0.0) + greater(dot(meeting.shove_b, normal), 0.0)
    return meeting.margin + towards_a + towards_b


def _time_to_cross(meeting: Meeting, normal: Vec, separation: float) -> float:
    """The share of the step after which the shapes would be more than a graze past the contact plane."""
    closing = -dot(meeting.closing, normal)
    graze = GRAZE * meeting.size
    if separation > graze and closing * closing < HEAD_ON * HEAD_ON * squared(meeting.closing):
        graze = 0.0  # it may only be passing by, and the plane would stop it
    return (greater(separation, 0.0) + graze) / closing if closing > 0.0 else HUGE


def _present(pool: Geometries, work: Workspace, a: Convex, b: Convex, normal: Vec) -> tuple[Vec, bool]:
    """Fill both features. Return the normal of the one that faces the other best, if either does, and if it is A's."""
    feature(pool, a, -normal, work.feature_a)
    feature(pool, b, normal, work.feature_b)
    facing_a, facing_b = -dot(work.feature_a.normal, normal), dot(work.feature_b.normal, normal)
    if greater(facing_a, facing_b) < ALONG_FACE:
        return ZERO, False
    return (-work.feature_a.normal, True) if facing_a > facing_b + 1e-9 else (work.feature_b.normal, False)


def patch_along(pool: Geometries, work: Workspace, a: Convex, b: Convex, shift: Vec, normal: Vec) -> None:
    """Whatever of the two shapes faces the other along a given normal."""
    _present(pool, work, a, b, normal)
    start_patch(work.patch, normal, False)
    clip_features(work, a, b, shift, reach_along(work.meeting, normal))


def _separation_from_face(pool: Geometries, work: Workspace, a: Convex, b: Convex, normal: Vec, on_a: bool) -> float:
    """Along the normal of a presented face, whose own shape needs no search."""
    corner = work.feature_a.corners[0] if on_a else work.feature_b.corners[0]
    return -extent_along(pool, b if on_a else a, normal if on_a else -normal, corner) - a.rounding - b.rounding


def _patch_if_exact(pool: Geometries, work: Workspace, a: Convex, b: Convex, guess: Axis, proven: bool) -> bool:
    """If the nearest point along a face's normal lies over that face, no search could do better.

    A `proven` guess is known to be the best axis, face or not.
    """
    meeting = work.meeting
    normal, on_a = _present(pool, work, a, b, guess.normal)
    separation = guess.separation
    if proven:
        on_a, normal = on_a and dot(normal, guess.normal) > 1.0 - 1e-12, guess.normal
    elif squared(normal) == 0.0:
        return False
    elif dot(normal, guess.normal) < 1.0 - 1e-14:
        separation = _separation_from_face(pool, work, a, b, normal, on_a)
    start_patch(work.patch, normal, on_a)
    clip_features(work, a, b, ZERO, reach_along(meeting, normal))
    return work.patch.nearest <= separation + greater(SAME_DEPTH * meeting.size, ROUGH_GAP * separation)


def _look_ahead(pool: Geometries, work: Workspace, a: Convex, b: Convex, now: Witness) -> tuple[Witness, Vec]:
    """Advance A to where it hits B or passes closest. The plane between them at the start could stop a body that is
    only passing by, or catch it on the seam between two tiles."""
    meeting, time, found = work.meeting, 0.0, now
    for _ in range(MAX_ADVANCES):
        later = time + _time_to_cross(meeting, found.normal, found.separation)
        if later >= 1.0:
            break
        guess = Axis(found.normal, found.separation + dot(meeting.closing, found.normal) * (later - time))
        time = later
        found = witness(pool, work, a, b, meeting.closing * time, guess, not (a.kind == BOX and b.kind == BOX))
        if found.separation < 0.0:
            break
    return found, meeting.closing * time


def _patch_at(pool: Geometries, work: Workspace, a: Convex, b: Convex, shift: Vec, found: Witness) -> None:
    meeting, patch = work.meeting, work.patch
    same = SAME_DEPTH * meeting.size
    face_normal, on_a = _present(pool, work, a, b, found.normal)
    if squared(face_normal) > 0.0 and separation_along(pool, a, b, shift, face_normal) >= found.separation - same:
        start_patch(patch, face_normal, on_a)
    else:
        start_patch(patch, found.normal, False)
    clip_features(work, a, b, shift, reach_along(meeting, patch.normal))
    if patch.nearest + dot(shift, patch.normal) > found.separation + same:
        add_from_core(patch, a, shift, found.on_a, found.separation)


def _is_over_face(box: Convex, normal: Vec, point: Vec) -> bool:
    """False unless `normal` is that of one of the box's faces."""
    facing, local = transposed_times(box.frame.axes, normal), into_frame(box.frame, point)
    beside = largest(abs(local) * (-abs(facing) + 1.0) - box.size)
    return largest(abs(facing)) > 1.0 - 1e-6 and dot(local, facing) > 0.0 and beside <= 0.0


def let_pass(work: Workspace, axis: Axis) -> None:
    """If the shapes stay apart along `axis` for the whole step, the patch must not stop them along another normal."""
    patch, closing = work.patch, work.meeting.closing
    clearance = lesser(axis.separation, axis.separation + dot(closing, axis.normal))
    least = clearance - dot(closing, patch.normal)
    if clearance > 0.0 and patch.nearest < least - GRAZE * work.meeting.size:
        patch.nearest, work.meeting.foreseen = least, True
        for k in range(patch.count):
            patch.points[k].separation = greater(patch.points[k].separation, least)


def collide_convex(
    pool: Geometries, work: Workspace, a: Convex, b: Convex, normal: Vec, known: bool
) -> tuple[Axis, Vec]:
    """Fill `work.patch`, starting from a normal that is `known` to have been good, or is only a guess.

    Return the best axis found, and how far A was advanced to find it.
    """
    meeting = work.meeting
    work.patch.count = 0
    guess, boxes = Axis(normal, -HUGE), a.kind == BOX and b.kind == BOX
    if not (is_round(a) and is_round(b)):
        guess = Axis(normal, boxes_along(a, b, normal) if boxes else separation_along(pool, a, b, ZERO, normal))
        if boxes and guess.separation <= reach_along(meeting, normal):
            guess = between_boxes(a, b, ZERO, meeting.size)
        if guess.separation > reach_along(meeting, guess.normal):
            return guess, ZERO
        plausible = boxes or (known and guess.separation > -SHALLOW * meeting.size)
        steady = _time_to_cross(meeting, guess.normal, guess.separation) >= 1.0
        if plausible and steady and _patch_if_exact(pool, work, a, b, guess, boxes):
            return Axis(work.patch.normal, work.patch.nearest), ZERO
        work.patch.count = 0

    now = witness(pool, work, a, b, ZERO, guess, known or boxes)
    if now.separation > reach_along(meeting, now.normal):
        return Axis(now.normal, now.separation), ZERO
    found, shift = _look_ahead(pool, work, a, b, now)
    at_start = found.separation - dot(shift, found.normal)
    if squared(shift) > 0.0:
        meeting.foreseen = True
        gone_by = at_start < lesser(now.separation, 0.0) - 2.0 * GRAZE * meeting.size
        gone_by = gone_by or (at_start < 0.0 and lesser(now.separation, found.separation) > 0.0)
        if gone_by and found.separation < 0.0:
            found, shift, at_start = now, ZERO, now.separation
        elif gone_by or at_start > reach_along(meeting, found.normal):
            return Axis(now.normal, now.separation), ZERO
    _patch_at(pool, work, a, b, shift, found)
    let_pass(work, Axis(found.normal, at_start))
    return Axis(found.normal, at_start), shift


def leave_by_entry(pool: Geometries, work: Workspace, a: Convex, b: Convex, entry: Vec, shortest: Axis) -> Axis:
    """Redo the patch of a shape that is deep in a wall, so that it backs out through the face that it came in by.

    Near the wall's rim the shortest way out is sideways. That leaves it free to slide through, and may lead into the
    next wall.
    """
    if b.kind != BOX or b.radius < ROOMY * a.radius or dot(entry, shortest.normal) > ALONG_FACE:
        return shortest
    if not _is_over_face(b, entry, a.centre):
        return shortest
    patch_along(pool, work, a, b, ZERO, entry)
    if work.patch.nearest < 0.0:
        return Axis(entry, work.patch.nearest)
    return collide_convex(pool, work, a, b, shortest.normal, True)[0]
