"""A joint as the world keeps it, and eight of them as the solver does.

Axes are along frame A's X, Y and Z, then about them. Rotation is a twist about B's X, then a swing that takes A's X
onto it; the swing's two coordinates are the components of its rotation vector.
"""

from typing import Annotated

from ..compiler.language import LANES, Lined, Record, Span, Vec, Wide, WideVec, f32, i8, i32
from ..maths import Matrix, Pose, Quat, Quaternion, Symmetric

# Each axis has a row for its drive, one for friction and one for its limits. Then come the reach and the cone, and
# the passive rows along and about X, which have no bounds.
FIRST_FRICTION, FIRST_LIMIT, REACH, CONE, FIRST_PASSIVE, ROWS = 6, 12, 18, 19, 20, 22
LIMITS = FIRST_PASSIVE - FIRST_LIMIT
ANGULAR_ROWS = 0b10_10_111000_111000_111000

# What angular drives seek: each its own coordinate, or `target_rotation` by twist and swing or by the shortest arc.
COORDINATES, POSE, SLERP = range(3)

# How a joint is solved.
ITERATED, BRANCH, LOOP = range(3)


class Joint(Lined):
    """Passes over all joints read only the first line, and the solver writes only to the first few."""

    body_a: i32
    body_b: i32
    next_a: i32  # the next joint of body A
    next_b: i32
    enabled: bool
    broken: bool
    collide: bool
    inert: bool  # it holds nothing, and at most stops a collision
    driven: bool
    restless: bool  # a drive seeks to move, so its bodies must not fall asleep
    anchored: bool  # false while both frames still hold poses in world space
    easing: bool  # the targets are moving from the old ones
    articulated: bool  # it is one of an articulation's own
    plastic: bool  # it stands for a bond that yields
    taut: bool  # see `tightening.py`
    classified: bool  # the next two are up to date with its settings
    rows_used: i32
    twist_axis: i32
    role: i32
    colour: i32  # in the solver
    place: i32  # eight times its batch, plus its lane
    slot_a: i32
    slot_b: i32
    previous_a: i32
    previous_b: i32

    stiffness_in_use: float  # the 1 / substep² at which it was last iterated; zero if it was not
    twist: float  # counts whole turns
    lock_force: Vec
    lock_torque: Vec
    force: Vec  # on body B
    torque: Vec  # on body B, about its frame
    last_force: float  # sizes of the two, a step earlier
    last_torque: float
    force_overload: float  # impulse beyond the breaking load
    torque_overload: float
    gear_torque: float
    row_forces: Annotated[Span[f32], ROWS]

    cone: Annotated[Span[float], 2]  # zero if there is none
    lower: Annotated[Span[float], 6]
    upper: Annotated[Span[float], 6]
    frame_a: Pose  # in body A's axes
    frame_b: Pose
    break_force: float
    break_torque: float
    break_time: float
    reach_axes: Annotated[Span[bool], 3]  # those over which the reach is measured
    twists_about_x: bool  # otherwise about whichever axis can turn farthest
    aim: i32
    target_rotation: Quat
    gear_ratio: float  # of the drive about X
    armature: float
    effort: float

    limit_stiffness: Annotated[Span[float], LIMITS]
    limit_damping: Annotated[Span[float], LIMITS]
    limit_restitution: Annotated[Span[float], LIMITS]

    limit_margin: Annotated[Span[float], LIMITS]  # a soft limit starts this far inside
    min_reach: float
    max_reach: float
    stiffness: Annotated[Span[float], 6]
    damping: Annotated[Span[float], 6]
    target: Annotated[Span[float], 6]
    target_velocity: Annotated[Span[float], 6]
    max_force: Annotated[Span[float], 6]
    accelerates: Annotated[Span[bool], 6]
    free_spin: bool  # of the drive about X
    friction: float
    friction_coefficient: float
    passive_row: i32  # that the next three, the armature and the effort act in; zero for none
    spring_stiffness: float
    spring_rest: float
    viscous_friction: float
    old_target: Annotated[Span[float], 6]
    old_target_rotation: Quat


class JointSide(Record):
    arm: WideVec  # from the centre of mass to the joint's frame, as the step began
    rotation: Quaternion[Wide]  # of the frame
    inverse_mass: WideVec
    inverse_inertia: Symmetric[Wide]
    turns: Wide  # 1 if the tensor turns with the body
    arm_now: WideVec
    inertia_now: Symmetric[Wide]


class Lock(Record):
    """One direction of the batch's basis."""

    locked: Wide  # 1 or 0
    held: Wide  # 1 if locked and able to move at all
    error: Wide
    impulse: Wide


class Row(Record):
    """Its impulse is `pull + resistance * (goal - speed)`, kept from `least` to `most`."""

    along: WideVec  # in the linear or the angular half of the basis
    mass: Wide  # that it moves; zero where it is unused
    impulse: Wide
    pull: Wide
    resistance: Wide  # HUGE if it is rigid
    goal: Wide
    least: Wide
    most: Wide
    yielding: Wide  # share of its impulse that an iterative pass gives up

    used: Wide
    error: Wide  # the target or nearer limit, less the coordinate
    side: Wide  # the sign that its impulse must have; zero for either
    bounce: Wide  # the speed at which it is leaving a limit in this substep

    lower: Wide  # for a drive, the target
    upper: Wide
    target_rate: Wide
    target_velocity: Wide
    stiffness: Wide
    damping: Wide
    per_mass: Wide  # 1 if those two are accelerations
    restitution: Wide
    max_impulse: Wide


class Scale(Record):
    """For the linear or the angular half."""

    most_error: Wide  # a joint that is farther out closes at a steady pace
    least_response: Wide  # below this a direction counts as immovable
    least_bounce: Wide


class JointBatch(Lined):
    """Eight joints that share no movable body. Their frames are cycled so that each twists about X.

    Speeds and impulses are in an orthonormal basis whose directions are each locked or not: frame A's axes for the
    linear half, and `turn_axes` for the angular.
    """

    slots_a: Annotated[Span[i32], LANES]
    slots_b: Annotated[Span[i32], LANES]
    joints: Annotated[Span[i32], LANES]
    locked: i32  # a bit for each direction that is so in any lane
    rows_used: i32
    taut: bool  # every lane is
    breakable: bool
    geared: bool
    sprung: bool
    aims_at_pose: bool
    row_count: i32  # only the rows in use are stored, from...
    first_row: i32  # ...this one of the solver's
    row_numbers: Annotated[Span[i8], ROWS]  # of each that is stored
    row_places: Annotated[Span[i8], ROWS]  # the reverse
    a: JointSide
    b: JointSide
    offset: WideVec  # between the frames' origins, as the step began
    offset_now: WideVec
    shift: WideVec  # the same in frame A
    drift: WideVec  # the speeds that the frames' curved paths add over a substep, in the basis
    turn_drift: WideVec
    pinned: Wide  # 1 if all three translations are locked at zero
    most_gap: Wide  # beyond which it is tightened
    turned: Wide  # at most, by either body since it was placed
    locked_shift: WideVec  # where locked coordinates belong
    locked_angles: WideVec
    locked_turns: WideVec  # 1 for each angle that is locked
    latitudes: WideVec  # 1 for a swing that is measured from the plane of the other
    twist: Wide
    counts_turns: Wide
    usual_twist: Wide  # one that does not count stays within half a turn of this
    reach_axes: WideVec
    reach: Wide
    cone: WideVec
    aim: Wide
    target_rotation: Quaternion[Wide]
    target_turning: WideVec  # half the target's spin
    gear: Row
    gear_ratio: Wide
    armature: Wide
    effort: Wide
    coasting: Wide  # the speed along its passive row as the last substep ended

    shift_axes: Matrix[Wide]
    turn_axes: Matrix[Wide]
    scales: Annotated[Span[Scale], 2]
    locks: Annotated[Span[Lock], 6]
    lock_force: WideVec  # impulses in world space, which outlast the basis
    lock_torque: WideVec
    response: Annotated[Span[Wide], 36]  # change of each speed for an impulse in each direction
    reduced: Annotated[Span[Wide], 36]  # the same, with the locked directions eliminated
    speeds: Annotated[Span[Wide], 6]
    total: Annotated[Span[Wide], 6]  # impulse of locks and rows
    added: Annotated[Span[Wide], 6]
    column: Annotated[Span[Wide], 6]
    levers: Annotated[Span[WideVec], 6]

    closing: Wide  # share of its error that an iterated substep closes
    intact: Wide  # 1 until it breaks
    break_force: Wide
    break_torque: Wide
    break_time: Wide
    force_overload: Wide
    torque_overload: Wide
    force: WideVec
    torque: WideVec


def first_direction(row: int) -> int:
    """Where a row's half of the basis starts."""
    return 3 * (ANGULAR_ROWS >> row & 1)
