"""Bodies that start inside each other ease apart, and never explode."""

import numpy as np
import pytest
import shards
from props import FRAME, KINDS, add_floor, bottom, box_mesh, cup, lump, matrix, prop, run, space, speed

from sinew.core import Box, Hull, Mesh, World

SHAPES = {kind: prop(kind) for kind in KINDS} | {"lump": Mesh(*lump(0.5, 6))}
SINGLE = [kind for kind in SHAPES if kind != "compound"]


def top_speed(poses):
    return np.linalg.norm(np.diff(poses[..., :3], axis=0), axis=-1).max() / FRAME


def deepest_overlap(world):
    """As a fresh world finds it."""
    fresh = space()
    for body in world.bodies:
        fresh.add_body(body.shape, position=body.position, rotation=body.rotation)
    fresh.step(1e-6)
    pairs = fresh._engine.pairs_in_use()
    return np.inf if pairs["tangled"].any() else pairs["leeway"].max(initial=0)


@pytest.mark.parametrize("first", SHAPES)
@pytest.mark.parametrize("offset", [0, 0.12])
@pytest.mark.parametrize("second", SHAPES)
def test_two_bodies_part_gently(first, second, offset):
    """Triangles through a body used to push it both ways, ever harder, until it shot out."""
    random, world = np.random.default_rng(1), space()
    rotation = random.normal(size=4) if offset else (1, 0, 0, 0)
    world.add_body(SHAPES[first], position=random.normal(size=3) * offset, rotation=rotation)
    world.add_body(SHAPES[second])
    assert top_speed(run(world, 6)) < 1.5
    if first in SINGLE and second in SINGLE:  # a compound's parts can hold something between them
        assert deepest_overlap(world) < 0.02


@pytest.mark.parametrize("kind", KINDS)
def test_a_crowd_in_one_place_stays_calm(kind):
    world = World()
    add_floor(world)
    for _ in range(5 if kind == "mesh" else 20):
        world.add_body(SHAPES[kind], position=(0, 0, 0.5))
    poses = run(world, 4)[:, 1:]
    assert top_speed(poses) < 10  # that of a fall from the top of the heap
    assert poses[..., 2].min() > 0
    assert np.ptp(poses[-1, :, :3], axis=0).max() > 0.5


@pytest.mark.parametrize("floor", ["box", "quad", "grid"])
@pytest.mark.parametrize("kind", SINGLE)
def test_a_body_sunk_nearly_to_its_centre_rises(kind, floor):
    """The shortest way out can lead down through a mesh."""
    for seed in range(3):
        world = World()
        add_floor(world, floor)
        body = world.add_body(SHAPES[kind], rotation=np.random.default_rng(seed).normal(size=4))
        body.position = (0.1, 0.2, 0.08) - matrix(body.rotation) @ body.local_centre
        assert np.diff(run(world, 3)[:, 1, 2]).max() / FRAME < 1.5
        assert bottom(body) == pytest.approx(0, abs=0.015)


@pytest.mark.parametrize("kind", SHAPES)
def test_a_body_inside_a_closed_mesh_stays_there(kind):
    world = World()
    world.add_body(Mesh(*box_mesh((2, 2, 2))), kind="static")
    body = world.add_body(SHAPES[kind], position=(1.68, 0, -1.5), angular_damping=3)
    run(world, 5)
    assert bottom(body) == pytest.approx(-2, abs=0.015)
    assert speed(body) < 0.05


def test_cups_pushed_too_far_into_each_other_rise_to_fit():
    world, shape = World(), Mesh(*cup())
    add_floor(world)
    cups = [world.add_body(shape, position=(0, 0, z)) for z in (0, 0.12)]
    run(world, 3)
    assert cups[1].position[2] == pytest.approx(0.232, abs=0.01)


@pytest.mark.parametrize("seed", [20, 46, 56, 62, 94])
def test_a_needle_that_starts_inside_shards_is_not_flung(seed):
    world = World()
    world.add_body(Box((20, 20, 1)), kind="static", position=(0, 0, -1))
    for cell in shards.cells((1, 0.15, 0.6), 10, seed=seed):
        points = np.concatenate(list(cell.values()))
        world.add_body(Hull(points - points.mean(axis=0)), position=points.mean(axis=0) + np.array((0, 0, 0.6)))
    sliver = Hull(np.array([(-1, 0, 0), (1, 1, 0), (0.3, -1, 1), (0.5, 0, -1)]) * (0.25, 5e-5, 5e-5))
    place = (np.random.default_rng(seed).uniform(-0.3, 0.3), 0, 0.6 if seed % 4 else 0)
    needle = world.add_body(sliver, position=place, mass=5e-6, max_spin=1e4)
    for _ in range(14):
        world.step(FRAME)
        assert np.linalg.norm(needle.velocity) < 8  # a fall to the floor gives 4 m/s
