"""Colliders, the pairs they form, and the manifolds where pairs touch."""

from typing import Annotated

from ..compiler.language import LANES, Lined, Record, Span, Vec, Vector, Wide, WideVec, f32, i8, i16, i32
from ..geometry.records import MAX_FACE_CORNERS
from ..geometry.tree import MAX_PENDING_NODES
from ..maths import Bounds, Frame, Pose, Quat

MAX_POINTS = 4
MAX_MANIFOLDS = 24  # for one pair; only a mesh gives more than one, and a nested one is touched all round
MAX_LOT, LOTS_AT_LEAST = 256, 64  # lots can be small, since a few pairs of meshes are as much work as many of boxes
MAX_CLIPPED = 2 * MAX_FACE_CORNERS + 2
MAX_CANDIDATES = MAX_CLIPPED + 16


class Convex(Record):
    """A shape placed in the world. A triangle's corners stand in `frame.axes`."""

    kind: i32
    geometry: i32
    first_block: i32
    block_count: i32
    first_face: i32
    first_link: i32
    first_corner: i32
    rounding: float
    radius: float
    centre: Vec
    size: Vec
    frame: Frame


class Floor(Record):
    """The plane that carries a body."""

    epoch: i32  # of the step that it holds for
    force: f32
    normal: Vec
    level: float


class Collider(Lined):
    body: i32  # none once retired
    geometry: i32
    place: i32  # in the tree
    renewed: bool  # its neighbours must all be found afresh
    fat: Bounds
    old_fat: Bounds
    struck: int  # the epoch of its latest hit that was hard enough to tunnel
    size: float  # that tolerances derive from
    shape: Convex
    rotation: Quat
    local: Pose
    floor: Floor  # in a body's first collider


class Glance(Lined):
    """Enough about a collider to tell that one of its pairs is still apart, or has barely moved."""

    epoch: int  # of its latest predicted travel; pairs older than this are out of date
    centre: Vec
    spun: float  # how far turning can have moved its surface, ever
    drift: Vector[f32]  # travel in this step at its present velocity
    swing: f32
    stray: f32  # how far its surface may leave the path that drift and gravity give
    dynamic: bool
    erratic: bool  # it is deforming, or about to be hit


class Neighbours(Record):
    """Two colliders whose fat bounds overlap. B is the mesh, or else the larger. Most are apart, and need no `Pair`."""

    collider_a: i32
    collider_b: i32
    epoch: i32  # of their latest update
    pair: i32
    apart: Vector[f32]  # a normal along which they were last found apart
    clearance: f32  # their separation along it, less the margin and what `_headway` then gave; -HUGE if they may touch
    listed: i8  # their manifolds, if they have a simulated body
    points: i8  # in the first of those
    urgent: bool  # they may wake a body, or shove one
    boxes: bool  # they are two dynamic boxes of like size


class Pair(Record):
    """What is remembered of neighbours that touch, or nearly."""

    collider_a: i32
    collider_b: i32
    body_a: i32
    body_b: i32
    epoch: i32
    first_manifold: i32  # or the next pair in the free list
    size: f32
    reusable: bool
    enclosed: bool  # A is inside B, a closed mesh
    tangled: bool
    rammed: bool  # its leeway came of a hit, so the bodies were not placed where they have no room
    slack: f32  # overlap that a load left behind, which the solver eases out
    leeway: f32  # how much of the overlap is hidden from the solver

    built_offset: Vec  # between the centres, when the manifolds were made
    built_spun: float
    landmark: Vector[f32]  # A's centre at that time, in B's axes
    axis: Vector[f32]  # the last normal, in B's axes; zero at first. For a mesh, the way out of a tangle
    pace: f32  # share of the full speed of easing
    nudge: f32  # how far this step is to ease it
    pressed: f32  # the overlap that the solver was shown


class Lot(Lined):
    """A run of neighbours that one thread brings up to date."""

    places: Annotated[Span[i32], MAX_POINTS]  # by number of points: how many touches it has, and then where they go
    urgent: bool
    unfinished: bool
    listed: Annotated[Span[int], MAX_LOT // 64]  # a bit for each that has touches


class ContactPoint(Record):
    arm_a: Vector[f32]  # from A's centre of mass to its surface, in world space
    arm_b: Vector[f32]
    separation: f32
    force: f32
    drift: f32  # separating speed that deformation gives


class Manifold(Lined):
    next: i32  # of the same pair, or in the free list
    body_a: i32  # that it pushes: the carrier of a glued piece
    body_b: i32
    count: i8
    simulated_a: bool
    simulated_b: bool
    driven: bool  # the body that is not simulated is moving
    depth: f32  # of the overlap that the solver left
    load: f32  # total normal force, at its least over the last two steps
    last_force: f32  # negative until it has been solved once
    forgiven: f32  # overlap that the solver wants added to the pair's slack
    normal: Vec
    size: f32  # the pair's, as is the next
    slack: f32

    static_friction: f32
    dynamic_friction: f32
    restitution: f32
    twist: f32  # friction about the normal, as a force at the patch's radius
    friction: Vector[f32]  # force on A
    piece_a: i32  # that it touches
    piece_b: i32
    normal_on_a: bool  # which collider's axes hold `local_normal`
    points: Annotated[Span[ContactPoint], MAX_POINTS]
    local_normal: Vector[f32]  # this and the anchors only if the pair is reusable
    anchors_a: Annotated[Span[Vector[f32]], MAX_POINTS]  # on A's core, in its collider's axes
    anchors_b: Annotated[Span[Vector[f32]], MAX_POINTS]  # from the pair's landmark, since B may be vast
    pressed: f32  # the normal impulse in this step, while the world is reporting
    closing: f32  # see `Approach` for these three
    delay: f32
    hit_arm: Vector[f32]


class Legacy(Record):
    """The forces of a manifold that is being replaced."""

    normal: Vec
    friction: Vector[f32]
    twist: f32
    load: f32
    last_force: f32
    count: i32  # of the points that pressed
    arms: Annotated[Span[Vector[f32]], MAX_POINTS]
    forces: Annotated[Span[f32], MAX_POINTS]


class Touch(Lined):
    """What the passes over all of a step's manifolds need, so that they seldom fetch one."""

    manifold: i32
    body_a: i32
    body_b: i32
    root: i32  # of its island
    normal: Vector[f32]
    load: f32
    footprint: f32  # variance of its points along any one axis, if one body stands on the other by them; or zero
    strain: f32  # see `demands.py` for these four
    crush: f32
    demand: f32
    blow_demand: f32
    count: i8
    colour: i8
    simulated_a: bool
    simulated_b: bool
    calm: bool  # both bodies are
    solved: bool  # in an earlier step
    region: i16
    driver: i32  # its body that moves without being simulated, if any


class Candidate(Record):
    """A possible contact point, on each surface, in world space."""

    on_a: Vec
    on_b: Vec
    separation: float
    drift: float


class Patch(Record):
    """Candidates that share a normal."""

    normal: Vec
    normal_on_a: bool
    count: int
    nearest: float
    points: Annotated[Span[Candidate], MAX_CANDIDATES]


class Feature(Record):
    """The corner, edge or face that a shape presents in some direction."""

    count: int
    normal: Vec  # outward; zero unless it is a face, whose corners go anticlockwise about it
    corners: Annotated[Span[Vec], MAX_FACE_CORNERS]


class Meeting(Record):
    """How two shapes may move in this step."""

    size: float
    margin: float  # whatever the direction
    closing: Vec  # of A relative to B, at their present velocities
    turning: Vec  # the same, as a rotation about A's centre; for meshes only
    travel_a: Vec
    travel_b: Vec
    shove_a: Vec
    shove_b: Vec
    floor_side: float  # 1 if B is ground and A has a floor, -1 for the reverse, otherwise 0
    floor_normal: Vec
    floor_level: float
    foreseen: bool  # some contact was found by looking ahead, and holds for this step only


class BoxBatch(Record):
    """Eight pairs of boxes, and their patches. Points are relative to B's centre."""

    count: int
    neighbours: Annotated[Span[i32], LANES]
    colliders_a: Annotated[Span[i32], LANES]
    colliders_b: Annotated[Span[i32], LANES]
    bodies_a: Annotated[Span[i32], LANES]
    bodies_b: Annotated[Span[i32], LANES]
    offset: WideVec
    size: Wide
    candidates: Annotated[Span[WideVec], 12]  # along the two edges of the reference face, and the gap from it
    closeness: Annotated[Span[Wide], 12]

    settled: int  # a bit for each pair that needs no closer look, and likewise for the next two
    foreseen: int
    normal_on_a: int
    normal: WideVec
    separation: Wide
    point_count: Wide
    on_a: Annotated[Span[WideVec], MAX_POINTS]
    on_b: Annotated[Span[WideVec], MAX_POINTS]
    separations: Annotated[Span[Wide], MAX_POINTS]


class Workspace(Record):
    """Each thread has its own."""

    meeting: Meeting
    simplex: Annotated[Span[Vec], 4]
    simplex_on_a: Annotated[Span[Vec], 4]
    feature_a: Feature
    feature_b: Feature
    clipped: Annotated[Span[Vec], 2 * MAX_CLIPPED]
    patch: Patch
    triangle_a: Convex
    triangle_b: Convex
    probe: Convex
    pending: Annotated[Span[i32], MAX_PENDING_NODES]
    hits: Span[i32]
    inner_hits: Span[i32]
    patch_count: int
    patches: Annotated[Span[Patch], MAX_MANIFOLDS]
    pair: Pair  # stands in for neighbours that have none
    neighbours: Neighbours
    boxes: BoxBatch
    chosen: Annotated[Span[i32], MAX_LOT]
    legacies: Annotated[Span[Legacy], MAX_MANIFOLDS]
    unread: Manifold
    bounce_goals: Annotated[Span[Wide], MAX_POINTS]
    bounce_impulses: Annotated[Span[Wide], MAX_POINTS]
