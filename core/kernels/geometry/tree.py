"""A bounding-volume tree with eight children to a node, for colliders and for triangles.

Its form depends on the item count alone. Item k lies in lane k % 8 of node k // 8; each higher level follows the one
below it, and the root is last. Building is therefore only a matter of ordering the items.
"""

from ..compiler.language import (
    LANES,
    Mask,
    Record,
    Span,
    Vec,
    Vector,
    Wide,
    WideVec,
    dot,
    greater,
    i32,
    lane,
    lane_bits,
    lane_max,
    lesser,
    lowest_bit,
)
from ..maths import HUGE, ZERO, Bounds, Frame, bounds_from_frame, empty_bounds, including, longest_axis, widened

FLOAT32_ROUNDING = 2e-7
MAX_PENDING_NODES = 128  # seven for each level

WideBox = tuple[WideVec, WideVec]


class Node(Record):
    low: WideVec
    high: WideVec
    first_child: i32  # none in a leaf


class Tree(Record):
    """The broad phase's tree, and room to order the items of any tree."""

    nodes: Span[Node]
    items: Span[i32]
    centres: Span[Vec]
    keys: Span[float]
    run_width: int  # while threads are ordering the items


def node_count(items: int) -> int:
    level = total = (items + LANES - 1) // LANES
    while level > 1:
        level = (level + LANES - 1) // LANES
        total += level
    return total


def widest_run(count: int) -> int:
    width = 1
    while width < count:
        width *= 2
    return width


def halve_run(order: Span[i32], centres: Span[Vec], keys: Span[float], start: int, width: int, count: int) -> None:
    end, bounds = lesser(start + width, count), empty_bounds()
    for k in range(start, end):
        bounds = including(bounds, centres[order[k]])
    axis = longest_axis(bounds.high - bounds.low)
    for k in range(start, end):
        keys[k] = centres[order[k]][axis]
    _partition(order, keys, start, end - 1, start + width // 2)


def order_items(order: Span[i32], centres: Span[Vec], keys: Span[float], count: int) -> None:
    """Halve every aligned run along its longest axis, so that each node's items lie together."""
    width = widest_run(count)
    while width > LANES:
        for start in range(0, count - width // 2, width):
            halve_run(order, centres, keys, start, width, count)
        width //= 2


def _partition(order: Span[i32], keys: Span[float], first: int, last: int, middle: int) -> None:
    """Hoare's selection: no key before `middle` is greater than any from it on."""
    while first < last:
        pivot, i, j = keys[middle], first, last
        while i <= j:
            while keys[i] < pivot:
                i += 1
            while keys[j] > pivot:
                j -= 1
            if i <= j:
                keys[i], keys[j] = keys[j], keys[i]
                order[i], order[j] = order[j], order[i]
                i += 1
                j -= 1
        if j < middle:
            first = i
        if middle < i:
            last = j


def lay_out(nodes: Span[Node], count: int) -> None:
    """Link the levels, with every lane empty."""
    start, below, size = 0, -1, (count + LANES - 1) // LANES
    while size > 0:
        for k in range(size):
            node = nodes[start + k]
            node.low, node.high = widened(ZERO + HUGE), widened(ZERO - HUGE)
            node.first_child = below + k * LANES if below >= 0 else -1
        below, start = start, start + size
        size = (size + LANES - 1) // LANES if size > 1 else 0


def _rounded_out(bounds: Bounds) -> Bounds:
    return Bounds(bounds.low - abs(bounds.low) * FLOAT32_ROUNDING, bounds.high + abs(bounds.high) * FLOAT32_ROUNDING)


def set_leaf(nodes: Span[Node], place: int, bounds: Bounds) -> None:
    leaf = lane(nodes[place // LANES], place % LANES)
    leaf.low, leaf.high = _rounded_out(bounds)


def set_inner_leaf(nodes: Span[Node], place: int, bounds: Bounds) -> None:
    """Rounded inwards, so that leaves which overlap prove that their bounds do."""
    leaf = lane(nodes[place // LANES], place % LANES)
    leaf.low = bounds.low + abs(bounds.low) * FLOAT32_ROUNDING
    leaf.high = bounds.high - abs(bounds.high) * FLOAT32_ROUNDING


def greatest(v: WideVec) -> Vec:
    return Vector(lane_max(v.x)[0], lane_max(v.y)[0], lane_max(v.z)[0])


def node_bounds(node: Node) -> Bounds:
    return Bounds(-greatest(-node.low), greatest(node.high))


def refit(nodes: Span[Node], count: int) -> None:
    start, size = 0, (count + LANES - 1) // LANES
    while size > 1:
        for k in range(size):
            above = lane(nodes[start + size + k // LANES], k % LANES)
            above.low, above.high = node_bounds(nodes[start + k])
        start, size = start + size, (size + LANES - 1) // LANES


def refit_above(nodes: Span[Node], count: int, place: int) -> None:
    """As `refit`, when only one item has changed."""
    start, size, k = 0, (count + LANES - 1) // LANES, place // LANES
    while size > 1:
        above = lane(nodes[start + size + k // LANES], k % LANES)
        above.low, above.high = node_bounds(nodes[start + k])
        start, size, k = start + size, (size + LANES - 1) // LANES, k // LANES


def _overlapping(node: Node, low: WideVec, high: WideVec) -> Mask:
    gap = greater(node.low - high, low - node.high)
    return greater(greater(gap.x, gap.y), gap.z) <= 0.0


def item_box(nodes: Span[Node], place: int) -> WideBox:
    """In every lane, and short of meeting an empty one."""
    one = lane(nodes[place // LANES], place % LANES)
    return widened(greater(one.low, -0.5 * HUGE)), widened(lesser(one.high, 0.5 * HUGE))


def lanes_meeting(node: Node, box: WideBox) -> int:
    return lane_bits(_overlapping(node, box[0], box[1]))


def _descend(
    node: Node, index: int, bits: int, pending: Span[i32], waiting: int, hits: Span[i32], found: int
) -> tuple[int, int]:
    while bits:
        child = lowest_bit(bits)
        bits &= bits - 1
        if node.first_child < 0:
            hits[found] = index * LANES + child
            found += 1
        else:
            pending[waiting] = node.first_child + child
            waiting += 1
    return waiting, found


def query(nodes: Span[Node], root: int, bounds: Bounds, pending: Span[i32], hits: Span[i32]) -> int:
    """Write the places of the items that overlap the bounds, and return how many there are."""
    rounded = _rounded_out(bounds)
    low, high = widened(lesser(greater(rounded.low, -0.5 * HUGE), HUGE)), widened(lesser(rounded.high, 0.5 * HUGE))
    pending[0], waiting, found = root, 1, 0
    while waiting:
        index = pending[waiting - 1]
        node = nodes[index]
        bits = lane_bits(_overlapping(node, low, high))
        waiting, found = _descend(node, index, bits, pending, waiting - 1, hits, found)
    return found


def query_twigs(nodes: Span[Node], root: int, bounds: Bounds, pending: Span[i32], twigs: Span[i32]) -> int:
    """As `query`, for the nodes just above the leaves, in a tree that has some. `bounds` are made of its own."""
    low, high = widened(bounds.low), widened(bounds.high)
    pending[0], waiting, found = root, 1, 0
    while waiting:
        index = pending[waiting - 1]
        node, waiting = nodes[index], waiting - 1
        if nodes[node.first_child].first_child < 0:
            twigs[found], found = index, found + 1
        else:
            waiting = _descend(node, index, lane_bits(_overlapping(node, low, high)), pending, waiting, twigs, 0)[0]
    return found


def _meets_slab(centre: WideVec, half: WideVec, axis: Vec, low: float, high: float) -> Mask:
    along: Wide = dot(centre, widened(axis))
    reach: Wide = dot(half, widened(abs(axis)))
    return (along + reach >= low) & (along - reach <= high)


def query_turned(nodes: Span[Node], root: int, frame: Frame, box: Bounds, pending: Span[i32], hits: Span[i32]) -> int:
    """As `query`, for a box given in another frame."""
    outer = _rounded_out(bounds_from_frame(frame, box))
    low, high = widened(outer.low), widened(outer.high)
    rounding = 4.0 * FLOAT32_ROUNDING * dot(abs(outer.low) + abs(outer.high), ZERO + 1.0)
    near, far, origin = box.low - rounding, box.high + rounding, widened(frame.origin)
    pending[0], waiting, found = root, 1, 0
    while waiting:
        index = pending[waiting - 1]
        node = nodes[index]
        centre, half = (node.low + node.high) * 0.5 - origin, (node.high - node.low) * 0.5
        meets = _overlapping(node, low, high) & _meets_slab(centre, half, frame.axes.x, near.x, far.x)
        meets = meets & _meets_slab(centre, half, frame.axes.y, near.y, far.y)
        meets = meets & _meets_slab(centre, half, frame.axes.z, near.z, far.z)
        waiting, found = _descend(node, index, lane_bits(meets), pending, waiting - 1, hits, found)
    return found
