"""A large wall that stands still is solved with more inertia and fewer substeps, until something stirs."""

import numpy as np
import pytest
from bench import CUBE, G, add, add_floor, friction
from pytest import approx

from sinew.core import Sphere, World

FRAME, ROWS = 1 / 24, 56
FREE = {"mass": 1, "can_sleep": False, "linear_damping": 0}
SLICK = friction(0) | {"friction_combine": "minimum"}


def play(world, frames):
    for _ in range(frames):
        world.step(FRAME)


def is_in_a_lull(world):
    return bool(world._body_records["lull"].any())


def add_wall(world, **settings):
    places = [(0.52 * (k + row / 2), 0, 0.25 + 0.5 * row) for row in range(ROWS) for k in range(ROWS - row)]
    return world.add_bodies([CUBE] * len(places), {"position": places}, **FREE | settings)


@pytest.fixture(scope="module")
def standing():
    world = World()
    floor, cubes = add_floor(world), add_wall(world)
    floor.kind = "kinematic"
    play(world, 72)
    assert is_in_a_lull(world)
    return world, floor, cubes, world.checkpoint()


@pytest.fixture
def wall(standing):
    standing[0].restore(standing[3])
    return standing[:3]


def mean_velocity(cubes):
    return np.mean([cube.velocity for cube in cubes], axis=0)


def test_it_stands_on_fewer_substeps_and_weighs_the_same(wall):
    world, _, cubes = wall
    start, memory, weights = world.poses(), world._engine.memory, []
    for _ in range(96):
        world.step(FRAME)
        manifolds = memory["manifolds"][memory["touches"]["manifold"][: world._record["touch_count"]]]
        weights.append(manifolds["last_force"][manifolds["body_b"] == 0].sum())
    assert is_in_a_lull(world) and world._record["solver"]["substeps"] <= 16
    assert np.abs(world.poses() - start)[:, :3].max() < 0.01
    assert np.mean(weights) == approx(len(cubes) * G, rel=0.02)


@pytest.mark.parametrize("speed", [2, 30])
def test_a_ball_meets_the_true_mass(wall, speed):
    world, _, cubes = wall
    top = cubes[-1]
    ball = world.add_body(Sphere(0.1), position=top.position - (0.36, 0, 0), velocity=(speed, 0, 0), **FREE)
    world.step(FRAME)
    assert (ball.velocity[0], top.velocity[0]) == approx((speed / 2, speed / 2), abs=0.15 + 0.02 * speed)


@pytest.mark.parametrize("how", ["removed", "lowered", "moved away"])
def test_it_falls_at_once_without_its_floor(wall, how):
    world, floor, cubes = wall
    below = floor.position - (0, 0, 5)
    if how == "removed":
        world.remove(floor)
    elif how == "lowered":
        floor.move_to(below)
    else:
        floor.position = below
    play(world, 2)
    assert mean_velocity(cubes)[2] == approx(-2 * FRAME * G, rel=0.05)


def test_it_rises_at_once_when_gravity_turns_over(wall):
    world, _, cubes = wall
    world.gravity = (0, 0, G)
    play(world, 4)
    assert mean_velocity(cubes)[2] == approx(4 * FRAME * G, rel=0.15)


def test_a_force_lifts_a_cube_as_its_mass_allows(wall):
    world, _, cubes = wall
    cubes[-1].force = (0, 0, 2 * G)
    play(world, 4)
    assert cubes[-1].velocity[2] == approx(4 * FRAME * G, rel=0.15)


def test_a_slow_ball_rolls_on_past_its_foot(wall):
    world = wall[0]
    ball = add(world, Sphere(0.25), (5, 0.505, 0.25), velocity=(0.02, 0, 0), spin=(0, 0.08, 0), linear_damping=0)
    play(world, 48)
    assert ball.position[0] == approx(5.04, abs=0.002)


def test_a_ball_on_top_keeps_a_slow_spin(wall):
    world, _, cubes = wall
    ball = add(world, Sphere(0.25), np.add(cubes[-1].position, (0, 0, 0.5)), spin=(0, 0, 0.1), **SLICK)
    play(world, 48)
    assert ball.spin[2] == approx(0.1, rel=0.01)


def test_a_wall_that_glides_keeps_its_speed():
    world = World()
    add_floor(world, **SLICK)
    cubes = add_wall(world, velocity=(0.015, 0, 0))
    play(world, 72)
    assert mean_velocity(cubes)[0] == approx(0.015, rel=0.05)
