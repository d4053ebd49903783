"""Lists as `Neighbours` every two colliders whose fat bounds overlap. Only colliders that left theirs look for more.

Two colliders are already listed exactly if their old bounds overlapped, so no table is needed.
"""

from ..compiler.language import LANES, add_to, copy_record, greater, lane, lesser, lowest_bit, prefetch, stage, task
from ..crew import for_each
from ..geometry.records import BOX, MESH
from ..geometry.tree import (
    halve_run,
    item_box,
    lanes_meeting,
    lay_out,
    node_count,
    query,
    query_twigs,
    refit,
    set_inner_leaf,
    set_leaf,
    widest_run,
)
from ..maths import HUGE, ZERO, Bounds, empty_bounds, overlap, smallest
from ..ragdolls.records import NO_EXCUSE
from ..sleep import mover_of, wake_if_dynamic
from ..state import DONE, DYNAMIC, FULL, KINEMATIC, Body, State
from ..tolerances import ROOMY
from .ordering import keep_order
from .pair_pool import free_pair, is_touching
from .records import Neighbours, Workspace

MOVES_PER_BUILD = 4  # for each collider, before the tree is ordered afresh


def _is_excused(state: State, earlier: int, later: int) -> bool:
    if state.bones[earlier].doll != state.bones[later].doll:
        return False
    doll = state.dolls[state.bones[later].doll]
    row, column = later - doll.first_bone, earlier - doll.first_bone
    return state.excuses[doll.first_excuse + row * doll.bone_count + column] != NO_EXCUSE


def _can_push(a: Body, b: Body, mover_a: Body, mover_b: Body) -> bool:
    """An animated body can tear a piece from its anchor, though neither yields."""
    if mover_a.kind == DYNAMIC or mover_b.kind == DYNAMIC:
        return True
    return (a.carried or b.carried) and (mover_a.kind == KINEMATIC or mover_b.kind == KINEMATIC)


def _joins(state: State, index: int, a: int, b: int) -> bool:
    ends = state.joints[index].body_a, state.joints[index].body_b
    if state.glue.lending and state.glue.ties[index].lent:
        ends = state.glue.ties[index].body_a, state.glue.ties[index].body_b
    return (ends[0] == a and ends[1] == b) or (ends[0] == b and ends[1] == a)


def may_collide(state: State, index_a: int, index_b: int) -> bool:
    a, b = state.bodies[index_a], state.bodies[index_b]
    mover_a, mover_b = mover_of(state, index_a), mover_of(state, index_b)
    if mover_a == mover_b or not _can_push(a, b, state.bodies[mover_a], state.bodies[mover_b]):
        return False
    if a.failed or b.failed or (a.clique and a.clique == b.clique) or not a.layers & b.layers:
        return False
    if a.bone >= 0 and b.bone >= 0 and _is_excused(state, lesser(a.bone, b.bone), greater(a.bone, b.bone)):
        return False
    own = mover_a if state.bodies[mover_a].joint_count <= state.bodies[mover_b].joint_count else mover_b
    index = state.bodies[own].first_joint
    while index >= 0:
        joint = state.joints[index]
        if joint.enabled and not (joint.broken or joint.collide) and _joins(state, index, index_a, index_b):
            return False
        index = joint.next_a if joint.body_a == own else joint.next_b
    return True


def _previous_bounds(state: State, index: int) -> Bounds:
    collider = state.colliders[index]
    return empty_bounds() if collider.renewed else collider.old_fat if state.refitted[index] else collider.fat


def _halve_run(state: State, work: Workspace, run: int) -> None:
    tree = state.tree
    halve_run(tree.items, tree.centres, tree.keys, run * tree.run_width, tree.run_width, state.collider_count)


def _take_centre(state: State, work: Workspace, index: int) -> None:
    state.tree.centres[index] = state.colliders[index].fat.low + state.colliders[index].fat.high


def _place_leaf(state: State, work: Workspace, place: int) -> None:
    collider = state.colliders[state.tree.items[place]]
    collider.place = place
    if collider.body >= 0 and state.bodies[collider.body].first_collider == state.tree.items[place]:
        state.body_leaves[collider.body] = place // LANES
    set_leaf(state.tree.nodes, place, collider.fat)
    set_inner_leaf(state.old_leaves, place, _previous_bounds(state, state.tree.items[place]))


def _move_leaf(state: State, work: Workspace, k: int) -> None:
    prefetch(state.colliders[state.moved[lesser(k + 8, state.moved_count - 1)]], 1)
    collider = state.colliders[state.moved[k]]
    set_leaf(state.tree.nodes, collider.place, collider.fat)
    if collider.renewed:
        set_inner_leaf(state.old_leaves, collider.place, empty_bounds())


def _rebuild_tree(state: State) -> None:
    """From its last order if it has one, which is nearly right and so is quick to mend."""
    tree, count = state.tree, state.collider_count
    for index in range(count if state.tree_size != count else 0):
        tree.items[index] = index
    for_each(state, task(_take_centre), 0, count, 256)
    tree.run_width = widest_run(count)
    while tree.run_width > LANES:
        runs = (count + tree.run_width // 2 - 1) // tree.run_width
        for_each(state, task(_halve_run), 0, runs, 1 + 256 // tree.run_width)
        tree.run_width //= 2
    lay_out(tree.nodes, count)
    for_each(state, task(_place_leaf), 0, count, 256)
    state.tree_size, state.moves_since_build = count, 0


def _update_tree(state: State) -> None:
    state.moved_count = 0
    for place in range(state.collider_count):  # in the tree's order, which new neighbours then keep
        index = state.tree.items[place] if state.tree_size == state.collider_count else place
        state.moved[state.moved_count] = index
        state.moved_count += state.refitted[index]
    state.moves_since_build += state.moved_count
    if state.tree_size != state.collider_count or state.moves_since_build > MOVES_PER_BUILD * state.collider_count:
        _rebuild_tree(state)
    else:
        for_each(state, task(_move_leaf), 0, state.moved_count, 128)
    refit(state.tree.nodes, state.collider_count)


def colliders_within(state: State, work: Workspace, bounds: Bounds) -> int:
    """List in `work.hits` the colliders whose fat bounds may overlap these, and return how many there are."""
    count = query(state.tree.nodes, node_count(state.tree_size) - 1, bounds, work.pending, work.hits)
    for k in range(count):
        work.hits[k] = state.tree.items[work.hits[k]]
    return count


def _mark_if_parted(state: State, work: Workspace, index: int) -> None:
    first, second = state.neighbours[index].collider_a, state.neighbours[index].collider_b
    a, b = state.colliders[first], state.colliders[second]
    moved = state.refitted[first] or state.refitted[second]
    state.places[index] = -1 if moved and (a.renewed or b.renewed or not overlap(a.fat, b.fat)) else index


def _drop_parted(state: State) -> None:
    """The last fill the gaps."""
    for_each(state, task(_mark_if_parted), 0, state.neighbour_count, 512)
    for index in range(state.neighbour_count - 1, -1, -1):
        if state.places[index] < 0:
            near = state.neighbours[index]
            if is_touching(state, near):  # a support may have gone
                wake_if_dynamic(state, state.pairs[near.pair].body_a)
                wake_if_dynamic(state, state.pairs[near.pair].body_b)
            if near.pair >= 0:
                free_pair(state, near)
            state.neighbour_count, state.unsorted_neighbours = state.neighbour_count - 1, state.unsorted_neighbours + 1
            if index < state.neighbour_count:
                copy_record(near, state.neighbours[state.neighbour_count])


def _is_newly_met(state: State, index: int, other_index: int) -> bool:
    collider, other = state.colliders[index], state.colliders[other_index]
    if (other_index <= index and state.refitted[other_index]) or collider.body < 0 or other.body < 0:
        return False
    if overlap(_previous_bounds(state, index), _previous_bounds(state, other_index)):
        return False
    return overlap(collider.fat, other.fat) and may_collide(state, collider.body, other.body)


def _meet_lanes(state: State, work: Workspace, index: int, leaf: int, bits: int, count: int) -> int:
    """Add to the `count` colliders in `work.hits`, and return how many there now are."""
    while bits:
        place, bits = leaf * LANES + lowest_bit(bits), bits & (bits - 1)
        if place < state.collider_count and _is_newly_met(state, index, state.tree.items[place]):
            work.hits[count], count = state.tree.items[place], count + 1
    return count


def _list_newly_met(state: State, work: Workspace, place: int, twigs: int) -> None:
    """Under the twigs in `work.inner_hits`, if the tree is more than one leaf. Past the end of `met` it only counts."""
    nodes, old, index = state.tree.nodes, state.old_leaves, state.tree.items[place]
    now, before = item_box(nodes, place), item_box(old, place)
    count = _meet_lanes(state, work, index, 0, lanes_meeting(nodes[0], now), 0) if state.collider_count <= LANES else 0
    for k in range(twigs):
        twig = nodes[work.inner_hits[k]]
        leaves = lanes_meeting(twig, now)
        while leaves:
            leaf, leaves = twig.first_child + lowest_bit(leaves), leaves & (leaves - 1)
            bits = lanes_meeting(nodes[leaf], now) & ~lanes_meeting(old[leaf], before)
            count = _meet_lanes(state, work, index, leaf, bits, count) if bits else count
    first = add_to(state.met_count, count) if count else 0
    state.met_ranges[index].first, state.met_ranges[index].count = first, count
    for hit in range(count if first + count <= len(state.met) else 0):
        state.met[first + hit] = work.hits[hit]


def _find_newly_met(state: State, work: Workspace, leaf: int) -> None:
    """The moved colliders of a leaf lie together, so they share one search of the tree."""
    tree, moved, bounds = state.tree, 0, empty_bounds()
    for k in range(lesser(LANES, state.collider_count - leaf * LANES)):
        if state.refitted[tree.items[leaf * LANES + k]]:
            one, moved = lane(tree.nodes[leaf], k), moved | 1 << k
            bounds = Bounds(lesser(bounds.low, one.low), greater(bounds.high, one.high))
    if moved:
        bounds = Bounds(greater(bounds.low, -0.5 * HUGE), lesser(bounds.high, 0.5 * HUGE))
        root = node_count(state.tree_size) - 1
        twigs = query_twigs(tree.nodes, root, bounds, work.pending, work.inner_hits) if root else 0
        while moved:
            _list_newly_met(state, work, leaf * LANES + lowest_bit(moved), twigs)
            moved &= moved - 1


def _introduce(state: State, near: Neighbours, first: int, second: int) -> None:
    a, b = state.colliders[first].shape, state.colliders[second].shape
    first_is_b = a.radius > b.radius if (a.kind == MESH) == (b.kind == MESH) else a.kind == MESH
    near.collider_a, near.collider_b = (second, first) if first_is_b else (first, second)
    dynamic = (
        state.bodies[state.colliders[first].body].kind == state.bodies[state.colliders[second].body].kind == DYNAMIC
    )
    alike = greater(a.radius, b.radius) < ROOMY * lesser(a.radius, b.radius)
    near.boxes = a.kind == BOX and b.kind == BOX and dynamic and alike and smallest(lesser(a.size, b.size)) > 0.0
    near.epoch, near.pair, near.apart, near.clearance = -1, -1, ZERO, -HUGE
    near.listed, near.points, near.urgent = 0, 0, False


def _introduce_all(state: State, work: Workspace, k: int) -> None:
    met, collider = state.met_ranges[state.moved[k]], state.colliders[state.moved[k]]
    for hit in range(met.count):
        _introduce(state, state.neighbours[met.place + hit], state.moved[k], state.met[met.first + hit])
    collider.renewed = state.refitted[state.moved[k]] = False
    set_inner_leaf(state.old_leaves, collider.place, collider.fat)


@stage
def find_pairs(state: State) -> int:
    if state.collider_count == 0 or (not state.any_refitted and state.tree_size == state.collider_count):
        return DONE
    if state.wanted.met == 0:  # not a second try, after growing
        _update_tree(state)
        _drop_parted(state)
    state.met_count.value = 0
    for_each(state, task(_find_newly_met), 0, (state.collider_count + LANES - 1) // LANES, 8)
    count = state.met_count.value
    if count > len(state.met) or state.neighbour_count + count > len(state.neighbours):
        state.wanted.met, state.wanted.neighbours = count, state.neighbour_count + count
        return FULL
    for k in range(state.moved_count):
        met = state.met_ranges[state.moved[k]]
        met.place, state.neighbour_count = state.neighbour_count, state.neighbour_count + met.count
    for_each(state, task(_introduce_all), 0, state.moved_count, 128)
    state.any_refitted, state.wanted.met, state.unsorted_neighbours = False, 0, state.unsorted_neighbours + count
    keep_order(state)
    return DONE
