"""Brings every pair with a moving body up to date, follows up the hits that this reveals, and lists what touches."""

from ..compiler.language import LANES, greater, lesser, lowest_bit, prefetch, stage, tail, task
from ..crew import for_each
from ..geometry.records import HULL, SMALL_HULL, Geometries
from ..prediction import predict_woken
from ..sleep import is_simulated, spread_wakes
from ..state import AGAIN, DONE, FULL, State
from .box_batches import collide_boxes, queue_boxes
from .colliders import movers
from .hits import follow_up, needs_following_up
from .pair_pool import is_touching
from .pairs import AFRESH, CARRIED, has_barely_moved, is_still_apart, update_pair
from .records import LOTS_AT_LEAST, MAX_LOT, MAX_MANIFOLDS, MAX_POINTS, Convex, Lot, Neighbours, Touch, Workspace

SORTED_TOGETHER = 8  # lots
LEAD = 2  # updates by which each stage of fetching runs ahead


def _lot_end(state: State, lot: int) -> int:
    return lesser((lot + 1) * state.lot_size, state.neighbour_count)


def _count_touches(lot: Lot, near: Neighbours, place: int) -> None:
    lot.places[greater(near.points - 1, 0)] += near.listed
    lot.listed[place >> 6] |= int(near.listed > 0) << (place & 63)
    lot.urgent |= near.urgent


def _sift(state: State, work: Workspace, lot: int) -> int:
    """List in `work.chosen` the neighbours that are out of date and may touch, and return how many there are."""
    count, first, step_epoch, fall = 0, lot * state.lot_size, state.step_epoch, state.gravity * (state.dt * state.dt)
    for index in range(first, _lot_end(state, lot)):
        near, ahead = state.neighbours[index], state.neighbours[lesser(index + 12, state.neighbour_count - 1)]
        prefetch(state.glances[ahead.collider_a], 1)
        prefetch(state.glances[ahead.collider_b], 1)
        a, b = state.glances[near.collider_a], state.glances[near.collider_b]
        epoch = greater(a.epoch, b.epoch)
        if epoch < step_epoch:
            continue
        if near.epoch >= epoch:
            _count_touches(state.lots[lot], near, index - first)
        else:
            work.chosen[count] = index
            count += not is_still_apart(near, a, b, step_epoch, fall)
    return count


def _fetch_colliders(state: State, near: Neighbours) -> None:
    prefetch(state.colliders[near.collider_a], 5)
    prefetch(state.colliders[near.collider_b], 5)
    if near.pair >= 0:
        prefetch(state.pairs[near.pair], 3)


def _fetch_hull(pool: Geometries, shape: Convex) -> None:
    if shape.kind == HULL and shape.block_count <= SMALL_HULL:
        prefetch(pool.blocks[shape.first_block], 2 * shape.block_count)
        prefetch(pool.faces[shape.first_face], 4 * shape.block_count)
        prefetch(tail(pool.links, shape.first_link), 2 * shape.block_count)
        prefetch(tail(pool.corners, shape.first_corner), 2 * shape.block_count)


def _fetch_rest(state: State, near: Neighbours) -> None:
    """Once the colliders and the pair have come."""
    a, b, reusable = state.colliders[near.collider_a], state.colliders[near.collider_b], False
    if is_touching(state, near):
        reusable = state.pairs[near.pair].reusable
        prefetch(state.manifolds[state.pairs[near.pair].first_manifold], 6 if reusable else 4)
    prefetch(state.bodies[a.body], 5)
    prefetch(state.bodies[b.body], 5)
    if not reusable:
        _fetch_hull(state.geometry, a.shape)
        _fetch_hull(state.geometry, b.shape)


def _review(state: State, near: Neighbours) -> None:
    near.listed = 0
    if is_touching(state, near):
        pair, listed, at = state.pairs[near.pair], 0, state.pairs[near.pair].first_manifold
        a, b = movers(state, pair)
        while at >= 0:
            manifold = state.manifolds[at]
            manifold.simulated_a, manifold.simulated_b = is_simulated(a), is_simulated(b)
            manifold.driven = a.awake != is_simulated(a) or b.awake != is_simulated(b)
            manifold.slack, near.urgent = pair.slack, near.urgent or needs_following_up(state, manifold)
            listed, at = listed + 1, manifold.next
        near.points = state.manifolds[pair.first_manifold].count
        near.listed = listed if is_simulated(a) or is_simulated(b) else 0


def _has_room(state: State) -> bool:
    """Every thread may be about to take a pair, and give it all the manifolds that it can have."""
    threads = greater(state.crew.size, 1)
    return state.pair_top + threads <= len(state.pairs) and (
        state.manifold_top + MAX_MANIFOLDS * threads <= len(state.manifolds)
    )


def _update(state: State, work: Workspace, lot: int, index: int, source: int) -> None:
    if not _has_room(state):
        state.lots[lot].unfinished = True
        return
    near = state.neighbours[index]
    update_pair(state, work, near, source)
    _review(state, near)
    _count_touches(state.lots[lot], near, index - lot * state.lot_size)


def _update_boxes(state: State, work: Workspace, lot: int) -> None:
    batch = work.boxes
    collide_boxes(state, batch)
    for place in range(batch.count):
        _update(state, work, lot, batch.neighbours[place], place if batch.settled >> place & 1 else AFRESH)
    batch.count = 0


def _update_lot(state: State, work: Workspace, index: int) -> None:
    lot = state.lots[index]
    if state.lots_resumed and not lot.unfinished:
        return
    lot.urgent, lot.unfinished = False, not _has_room(state)
    for k in range(MAX_POINTS):
        lot.places[k] = 0
    for k in range(len(lot.listed)):
        lot.listed[k] = 0
    count = 0 if lot.unfinished else _sift(state, work, index)
    for k in range(-2 * LEAD, count):
        if k + 2 * LEAD < count:
            _fetch_colliders(state, state.neighbours[work.chosen[k + 2 * LEAD]])
        if 0 <= k + LEAD < count:
            _fetch_rest(state, state.neighbours[work.chosen[k + LEAD]])
        if k < 0:
            continue
        near = state.neighbours[work.chosen[k]]
        carried = has_barely_moved(state, near)
        if near.boxes and not carried:
            queue_boxes(state, work.boxes, work.chosen[k])
        else:
            _update(state, work, index, work.chosen[k], CARRIED if carried else AFRESH)
        if work.boxes.count == LANES or (work.boxes.count and k == count - 1):
            _update_boxes(state, work, index)


def _follow_up_lot(state: State, lot: int) -> bool:
    widened = False
    for index in range(lot * state.lot_size, _lot_end(state, lot)):
        near = state.neighbours[index]
        if near.urgent:
            at, near.urgent = state.pairs[near.pair].first_manifold if near.pair >= 0 else -1, False
            while at >= 0:
                widened, at = follow_up(state, state.manifolds[at]) or widened, state.manifolds[at].next
    return widened


def _place_lots(state: State, lots: int) -> int:
    """Return the number of touches. Those with as many points go together, since a batch works on the most it has."""
    total = 0
    for first in range(0, lots, SORTED_TOGETHER):
        for turn in range(MAX_POINTS):
            points = turn if first // SORTED_TOGETHER % 2 else MAX_POINTS - 1 - turn
            for index in range(first, lesser(first + SORTED_TOGETHER, lots)):
                places = state.lots[index].places
                places[points], total = total, total + places[points]
    return total


def _describe_touch(state: State, touch: Touch, index: int) -> None:
    manifold = state.manifolds[index]
    touch.manifold, touch.body_a, touch.body_b = index, manifold.body_a, manifold.body_b
    touch.normal, touch.load, touch.count = manifold.normal, manifold.load, manifold.count
    touch.simulated_a, touch.simulated_b = manifold.simulated_a, manifold.simulated_b
    touch.solved = manifold.last_force >= 0.0
    touch.driver = (manifold.body_b if manifold.simulated_a else manifold.body_a) if manifold.driven else -1


def _list_touches(state: State, work: Workspace, lot: int) -> None:
    places, count = state.lots[lot].places, 0
    for word in range(len(state.lots[lot].listed)):
        bits = state.lots[lot].listed[word]
        while bits:
            work.chosen[count] = state.neighbours[lot * state.lot_size + 64 * word + lowest_bit(bits)].pair
            prefetch(state.pairs[work.chosen[count]], 1)
            count, bits = count + 1, bits & (bits - 1)
    for k in range(count):
        work.chosen[k] = state.pairs[work.chosen[k]].first_manifold
        prefetch(state.manifolds[work.chosen[k]], 1)
    for k in range(count):
        at, points = work.chosen[k], state.manifolds[work.chosen[k]].count
        while at >= 0:
            _describe_touch(state, state.touches[places[points - 1]], at)
            places[points - 1] += 1
            at = state.manifolds[at].next


def _wants_room(state: State, lots: int) -> bool:
    wanted, spare, touches = state.wanted, 8 * greater(state.crew.size, 1), 0
    for lot in range(lots):
        if state.lots[lot].unfinished:
            wanted.pairs, wanted.manifolds = state.pair_top + spare, state.manifold_top + spare * MAX_MANIFOLDS
            return True
        for k in range(MAX_POINTS):
            touches += state.lots[lot].places[k]
    wanted.touches = touches
    return touches > len(state.touches)


@stage
def collide(state: State) -> int:
    """AGAIN asks for another round of `find_pairs` and `collide`, which updates only the pairs affected."""
    state.lot_size = lesser(state.neighbour_count // LOTS_AT_LEAST + 1, MAX_LOT)
    lots, widened = (state.neighbour_count + state.lot_size - 1) // state.lot_size, False
    for_each(state, task(_update_lot), 0, lots, 1)
    state.lots_resumed = _wants_room(state, lots)
    if state.lots_resumed:
        return FULL
    state.touch_count = _place_lots(state, lots)
    for lot in range(lots):
        widened = (state.lots[lot].urgent and _follow_up_lot(state, lot)) or widened
    state.epoch += 1
    spread_wakes(state)
    if predict_woken(state) or widened or state.any_refitted:
        return AGAIN
    for_each(state, task(_list_touches), 0, lots, 2)
    return DONE
