"""Colours constraints so that none shares a movable body with another of its colour."""

from ..compiler.language import LANES, Span, lesser, lowest_bit
from ..crew import for_each, has_helpers
from ..state import State
from .records import COLOURS, Colouring


def clear_masks(masks: Span[int], slots: int) -> None:
    for slot in range(slots):
        masks[slot] = 0


def start_colouring(colours: Colouring) -> None:
    for colour in range(COLOURS + 1):
        colours.places[colour] = 0


def claim_colour(masks: Span[int], colours: Colouring, slot_a: int, slot_b: int) -> int:
    """The first that neither slot has. Slot 0 never moves, so any number may share it."""
    colour = lesser(lowest_bit(~(masks[slot_a] | masks[slot_b])), COLOURS)
    masks[slot_a] |= 1 << colour
    masks[slot_b] |= 1 << colour
    masks[0] = 0
    colours.places[colour] += 1
    return colour


def lay_out_colours(colours: Colouring, first: int) -> int:
    """Turn each colour's count into its first lane, and return the batch that they all end before."""
    batches = colours.first = first
    for colour in range(COLOURS + 1):
        count, colours.places[colour] = colours.places[colour], batches * LANES
        batches += (count + LANES - 1) // LANES if colour < COLOURS else count
        colours.ends[colour] = batches
    return batches


def next_place(colours: Colouring, colour: int) -> int:
    place = colours.places[colour]
    colours.places[colour] += 1 if colour < COLOURS else LANES
    return place


def for_each_batch(state: State, colours: Colouring, task: int, grain: int) -> None:
    """A colour at a time, so that a task may move its bodies."""
    first, count = colours.first, colours.ends[COLOURS]
    for colour in range(COLOURS if has_helpers(state) else 0):
        if colours.ends[colour] == first:
            break
        for_each(state, task, first, colours.ends[colour], grain)
        first = colours.ends[colour]
    for_each(state, task, first, count, count)
