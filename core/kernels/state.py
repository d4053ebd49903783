"""Everything that a world remembers or works in. Fields named like a setting hold that setting; NaN stands for None.

A contact's normal points from B to A, and its separation is negative in an overlap. "None" is -1 for an index.
"""

from typing import Annotated

from .collision.records import Collider, Glance, Lot, Manifold, Neighbours, Pair, Touch, Workspace
from .compiler.language import Counter, Lined, Record, Span, Vec, Vector, f32, i8, i32
from .geometry.records import Geometries
from .geometry.tree import Node, Tree
from .glue.records import Glue, Sketch
from .joints.records import Joint
from .maths import Pose, Quat, Symmetric
from .mechanisms.records import Articulation, Attachment, Mechanisms, Tendon
from .queries.records import Query
from .ragdolls.records import Bone, Doll
from .solver.records import Solver

# What a stage returns.
DONE, AGAIN, FULL = range(3)

STATIC, KINEMATIC, DYNAMIC = range(3)
MAX_THREADS = 64

# Bits of Body.changed, which Python sets.
CHANGED_ANYTHING, CHANGED_MASS, CHANGED_PAIRS, CHANGED_PLACE, CHANGED_GRIP = 1, 2, 4, 8, 16


class Body(Lined):
    """Fields that are used together stand together, and the most used first."""

    kind: i8
    awake: bool  # simulated, if dynamic; otherwise moving in this step
    failing: bool  # it has gone non-finite, and is about to be taken out
    guarded: bool  # in this step it has a `guarded_travel`
    island_rests: bool  # at a root
    calm: bool  # it is nearly at rest, and expects no hard hit
    carried: bool  # see `glue/records.py`
    snags: i8  # steps in a row in which the guard against tunnelling has kept it in place
    island: i32  # towards its island's root while awake; a label shared by the island while asleep
    slot: i32  # in the solver
    level: i8  # of effort
    lull: i8  # see `lulls.py`
    island_lull: i8  # at a root
    joint_count: i32
    first_collider: i32
    collider_count: i32
    thickness: float  # radius of a ball that fits in its thinnest part
    total_mass: float
    most_mass: float  # that it may have with ballast
    bracing: f32  # what the least ballast multiplies its mass by
    quiet_time: f32  # for how long it could have been in a lull

    velocity: Vec
    spin: Vec
    swing: float  # how far turning may move its surface in this step
    radius: float  # of a ball about the centre of mass that holds it

    centre: Vec  # of mass, in world space
    travel: Vec  # expected in this step if nothing is hit; after the solver, what it gave
    lever: float  # like radius, without the rounding of spheres and capsules
    ballast: float  # mass that the solver lends it

    shove: Vec  # further travel that an expected hit may cause; after the solver, the travel not expected
    turn: Quat  # that the solver gave it in this step
    field_drag: float  # 1/s

    static_friction: float
    dynamic_friction: float
    restitution: float
    layers: int
    clique: int  # bodies that share one do not collide; zero for none
    friction_combine: i32
    restitution_combine: i32
    bone: i32
    first_joint: i32
    carrier: i32
    failed: bool

    position: Vec
    rotation: Quat
    wake_counter: float

    acceleration: Vec
    spin_up: Vec  # angular acceleration
    sleep_delay: float
    can_sleep: bool
    pushed: bool  # by a force or a torque of its own
    lock_position: Annotated[Span[bool], 3]
    lock_rotation: Annotated[Span[bool], 3]

    inverse_mass: Vec  # along the world's axes, so zero where locked
    local_centre: Vec
    max_spin: float
    position_iterations: i32
    velocity_iterations: i32

    inverse_inertia: Symmetric[float]  # in world space, at the start of the step
    linear_damping: float
    angular_damping: float

    moments: Vec
    principal: Quat  # turns principal axes into the body's
    articulation: i32
    piece: i32

    demand: float  # at a root, the 1 / substep² that the island's loads ask for
    calm_demand: float  # at a root, the same for contacts whose bodies are calm
    blow_demand: float  # at a root, the same for blows that are about to land
    firm_demand: float  # at a root, the same for its stability
    heaviest: float  # at a root, the island's greatest mass
    lightest: float
    heaviest_jointed: float
    constraints: i32  # at a root, in the island
    least_substeps: i32  # at a root
    pinches: bool  # at a root: some link presses on a far lighter one of its own group
    easy_time: float  # for how long a lower level would have done
    tier: i32  # how many bodies are stacked on it
    next_tier: i32
    tallest: i32  # at a root, the island's greatest tier
    changed: i32
    strain: float  # the mass / substep² that its loads ask for

    group: i32  # towards the leader of the bodies that it is jointed to
    next_in_group: i32
    link: i32
    anchored: bool  # at a leader: the group hangs from something immovable
    brittle: bool  # at a leader: it has a joint that can break
    driven: bool  # at a leader
    mobile: bool  # at a leader: it has a joint that is not fixed
    loop_rows: i32  # at a leader, as are the next five
    demanding: bool  # it is articulated or has long arms
    group_size: i32
    stiff_joints: i32  # welds and hinges
    heaviest_link: float
    lightest_link: float
    held_back: Vec  # at a leader: what the guard against tunnelling takes from the group's travel
    group_mass: float

    squeeze: float  # sum of its contacts' loads
    net_load: Vector[f32]
    burden: float  # mass of the heavy body that presses on it, directly or through others
    press: Vector[f32]  # the direction of that
    pressed_by: i32  # the light body that passes it on
    backed: bool  # the press goes on to something immovable

    guarded_travel: Vec  # as far as it gets without tunnelling
    supported: bool
    put_to_sleep: bool  # by a caller, and not by coming to rest
    held: bool  # asleep until something that touches it moves faster than...
    hold_speed: float
    calm_time: float
    island_woken: bool  # at the body that labels a sleeping island

    sleep_threshold: float
    sleep_speed: float
    sleep_spin: float
    mass: float
    density: float
    centre_of_mass: Vec
    inertia: Vec
    inertia_rotation: Quat
    stabilization_threshold: float
    report_threshold: float
    force: Vec
    torque: Vec
    force_point: Vec
    force_space: i32
    pending_force: Vec  # for the next step only
    pending_torque: Vec
    pending_impulse: Vec
    pending_angular_impulse: Vec
    has_impulse: bool
    had_target: bool  # in the last step
    has_target: bool
    target: Pose


class Field(Record):
    kind: i32
    shape: i32
    side: i32
    falloff: i32
    inverse_square: bool
    position: Vec
    rotation: Quat
    strength: float
    scale: float
    weight: float
    flow: float
    damping: float
    rest_length: float
    power: float
    min_distance: float
    max_distance: float
    radial_power: float
    radial_min: float
    radial_max: float


class Support(Record):
    """A level, flat contact, on which one body stands on another."""

    touch: i32
    upper: i32
    lower: i32


class Press(Record):
    """What one manifold of a reporting body gave in a collision step."""

    body_a: i32
    body_b: i32
    impulse: float
    speed: float  # of approach
    position: Vec
    normal: Vec


class Acquaintances(Record):
    """The colliders that one has newly met."""

    first: i32  # in `met`
    count: i32
    place: i32  # of the first of them in `neighbours`


class Wanted(Record):
    """After FULL, the least length of each of these spans."""

    neighbours: int
    pairs: int
    met: int
    manifolds: int
    touches: int
    contact_batches: int
    joint_batches: int
    joint_rows: int
    links: int
    rows: int
    extras: int
    terms: int
    dense: int


class Crew(Lined):
    """See `crew.py`."""

    size: int  # changes only while no helper is running
    give_way: int  # the address of a system call
    wanted: Counter
    task: int  # the loop in hand
    first: int
    end: int
    grain: int
    faulted: bool
    done: Counter  # tickets that helpers have finished
    lock: Counter
    shares: Annotated[Span[Counter], MAX_THREADS]


class State(Record):
    gravity: Vec
    quality: float
    typical_speed: float
    typical_length: float
    stabilization: bool
    threads: int
    seconds: float  # asked for by the caller
    elapsed: float  # of those, when this collision step began
    dt: float  # of one collision step
    last_dt: float
    epoch: int
    step_epoch: int  # the first epoch of this step
    events: int  # counts breaks and failures
    wakes_pending: bool
    any_failing: bool
    any_drowsy: bool  # some body is ready to sleep
    stirred: bool  # Python has changed something, so bodies that are not in `active` may need attention
    reporting: bool  # some body has a report threshold, or glue or `impact_speed` needs the impulses of contacts
    impact_speed: float  # from which hits are among the presses

    bodies: Span[Body]
    body_count: int
    active: Span[i32]  # the bodies that are awake
    active_count: int
    predicted_count: int  # of those, in this step
    roots: Span[i32]  # by body: its `island` again, in a form that is quicker to search
    sags: Span[f32]  # by body: the greatest demand of its touches
    uneven: bool  # some body may need ballast
    joints: Span[Joint]
    joint_count: int
    live_joints: Span[i32]  # those that act on a simulated body
    live_joint_count: int
    articulations: Span[Articulation]
    articulation_count: int
    tendons: Span[Tendon]
    tendon_count: int
    attachments: Span[Attachment]
    attachment_count: int
    dolls: Span[Doll]
    doll_count: int
    shown_doll: int
    bones: Span[Bone]
    bone_count: int
    excuses: Span[i8]  # for two bones of a ragdoll
    excuse_count: int
    fields: Span[Field]
    field_count: int
    geometry: Geometries
    colliders: Span[Collider]
    collider_count: int
    glances: Span[Glance]  # by collider

    tree: Tree
    old_leaves: Span[Node]  # beside the tree's: the fat bounds that neighbours were last found with
    body_leaves: Span[i32]  # by body: where in the tree it was last put
    tree_size: int
    moves_since_build: int
    refitted: Span[bool]  # by collider: it has left its fat bounds since pairs were last found
    any_refitted: bool
    moved: Span[i32]  # a list of those
    moved_count: int
    met: Span[i32]  # the colliders that they have newly met
    met_count: Counter
    met_ranges: Span[Acquaintances]  # by collider
    neighbours: Span[Neighbours]
    neighbour_count: int
    places: Span[i32]  # as long as `neighbours` or `manifolds`: where each is to move to
    unsorted_neighbours: int
    pairs: Span[Pair]
    pair_top: int
    free_pair: int
    lots: Span[Lot]
    lot_size: int
    lots_resumed: bool  # after growing, so only the unfinished are left to do
    manifolds: Span[Manifold]
    manifold_top: int
    free_manifold: int
    scattered_manifolds: int  # handed out since they were last put in order
    touches: Span[Touch]  # the manifolds of this step
    touch_count: int
    stacked: Span[Support]  # as long as `touches`
    stacked_count: int
    presses: Span[Press]
    press_count: int

    glue: Glue

    nobody: Body  # all zero
    sketch: Sketch
    crew: Crew
    work: Workspace
    solver: Solver
    mechanisms: Mechanisms
    wanted: Wanted
    query: Query
