"""The solver's working copy of one level of effort. Nothing here outlives a step.

A body's velocity is a row (see `pack`) in its slot. Slot 0 stands for everything that contacts cannot move.
"""

from typing import Annotated

from ..collision.records import Manifold
from ..compiler.language import LANES, Lined, Record, Span, Wide, WideVec, i32, tail
from ..joints.records import JointBatch, Row
from ..maths import Matrix, Quaternion, Symmetric

LEVELS = 13
COLOURS = 63  # constraints beyond these get a batch each
REGION_SLOTS = 512

# A soft constraint gives up SOFTNESS of its impulse at each substep, and closes SOFTNESS * STIFFNESS of its error.
# STIFFNESS is (natural frequency * substep)². Above about 2.5, or with less softness, tall piles shake by themselves.
SOFTNESS = 0.2
STIFFNESS = 2.0
CLOSING = SOFTNESS * STIFFNESS


class BodyBatch(Lined):
    turn: Quaternion[Wide]  # since the step began
    principal: Quaternion[Wide]  # at the start of the step
    moments: WideVec  # relative to the greatest
    easing: Wide  # the speed at which contacts may throw it back
    mass: Wide
    inertia: Symmetric[Wide]  # at the start of the step
    work: Wide  # see `unloading.py` for these three
    spare: Wide
    vigour: Wide
    slots: Annotated[Span[i32], LANES]
    island: i32  # the slot of the root that all its bodies share, if they do
    lopsided: bool  # some lane feels gyroscopic torque


class WidePoint(Record):
    """In the contact's frame. The point's speed along the normal is `drift + dot((1, y, -x), normal triple)`."""

    x: Wide
    y: Wide
    separation: Wide  # as the step began
    gap: Wide  # now
    drift: Wide
    mass: Wide
    impulse: Wide


class ContactSide(Record):
    arm: WideVec
    inverse_mass: WideVec
    inverse_inertia: Symmetric[Wide]


class ContactBatch(Lined):
    """Eight manifolds that share no movable body.

    A manifold sees the relative motion at its centre as two triples. The normal triple is the speed along the normal
    and the spin about the tangents; the friction triple is the speed along the tangents and the spin about the normal.
    """

    slots_a: Annotated[Span[i32], LANES]
    slots_b: Annotated[Span[i32], LANES]
    manifolds: Annotated[Span[i32], LANES]
    drivers: Annotated[Span[i32], LANES]  # see `Touch`
    careful: Wide  # 1 for a patch of several points, in a small island that is not at rest
    point_count: i32
    driven: bool  # some lane touches a surface that moves by itself
    bouncy: bool
    any_careful: bool
    deepest: Wide  # the most overlap that adds to the push
    axes: Matrix[Wide]  # two tangents, then the normal
    a: ContactSide
    b: ContactSide
    normal_response: Symmetric[Wide]  # change of the normal triple for an impulse in it
    points: Annotated[Span[WidePoint], 4]
    grip: WideVec  # friction impulse at the centre of pressure, with the twist as a force at the patch's radius
    twist: Wide  # friction's angular impulse about the centre
    springy: Wide  # 1 if more than one body's mass may be behind it
    kept: Wide  # share of its impulses that unloading leaves
    forgiven: Wide  # overlap that unloading has added to the slack
    friction: Wide
    friction_response: Symmetric[Wide]
    coupling: Matrix[Wide]  # change of the friction triple for an impulse in the normal one
    surface: WideVec  # the friction triple that kinematic bodies add
    restitution: Wide
    least_bounce: Wide  # slower approaches do not bounce
    pressed: Wide  # normal impulse since the step began


class Colouring(Record):
    first: int  # batch
    places: Annotated[Span[int], COLOURS + 1]  # each colour's count, and then its next lane
    ends: Annotated[Span[int], COLOURS + 1]  # the batch that each colour ends before


class Solver(Record):
    levels_due: int  # a bit for each that is still to be solved in this step
    level: int
    substeps: int
    relaxations: int
    netted: bool  # some iterated joint is part of a net
    h: float  # the substep
    rate: float  # 1 / h
    time: float  # since the step began, of the poses that the bodies have reached
    relaxing: bool
    turn: int  # see `mechanisms/solving.py`
    last: bool  # substep
    slot_count: int
    slot_bodies: Span[i32]  # none for slots that only carry a joint's anchor
    body_slots: Span[i32]  # by body; zero unless it is simulated at this level
    velocities: Span[Wide]
    inverses: Span[Wide]  # the inverse mass, and the diagonal of the inverse inertia
    traits: Span[Wide]  # the rest of that tensor, and 1 or 0 for: movable, jointed, slender
    moved: Span[Wide]  # the integral of velocity since the step began
    turns: Span[Wide]  # BodyBatch.turn again, as rows for joints to gather
    pushes: Span[Wide]  # velocity that forces add in a substep
    keeps: Span[Wide]  # share of velocity that damping leaves
    carried: Span[Wide]  # velocity that contacts add in a substep
    before: Span[Wide]
    islands: Span[i32]  # the slot of each slot's root
    root_slots: Span[i32]
    root_count: int
    shedding: Span[float]  # at roots
    spare: Span[float]  # at roots: the part of `vigour` that does not hold up weight
    vigour: Span[float]  # at roots: the size of `carried`, weighted by mass
    body_batches: Span[BodyBatch]
    leaf_slots: Span[i32]  # by leaf of the broad phase's tree
    colour_masks: Span[int]
    border_masks: Span[int]
    border: Colouring  # see `regions.py`
    regions: Span[Colouring]
    region_count: int
    job: int  # the task that regions are running
    contact_batches: Span[ContactBatch]
    batch_count: int
    lane_touches: Span[i32]  # for each lane of those
    bouncy: bool
    driven: bool
    bounced: bool  # in this pass
    joint_colours: Colouring
    joint_batches: Span[JointBatch]
    joint_batch_count: int
    joint_rows: Span[Row]
    iterated_count: int  # these batches come first, and then those of mechanisms
    breakable: bool
    taut: bool  # some joint is
    tightened: bool  # in this pass
    no_manifold: Manifold  # all zero


def rows_of(solver: Solver, batch: JointBatch) -> Span[Row]:
    """Its first `row_count` are the batch's."""
    return tail(solver.joint_rows, batch.first_row)


def row_of(solver: Solver, batch: JointBatch, number: int) -> Row:
    """One that is in use."""
    return solver.joint_rows[batch.first_row + batch.row_places[number]]
