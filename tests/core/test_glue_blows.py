"""Glued bodies in flight, and under blows."""

import numpy as np
import pytest
from masonry import FRAME, build, grid, on_ground, play, positions, set_spinning

from sinew.core import Box, Sphere, World

STILL = {"linear_damping": 0, "angular_damping": 0}


def distances(bodies):
    at = positions(bodies)
    return np.linalg.norm(at[:, None] - at, axis=2)


def test_a_cluster_tumbles_like_one_body_of_its_shape():
    world, values = World(), {"spin": (0.3, 4, 0.2), "velocity": (1, 2, 3)}
    slab = build(world, grid((5, 3, 1)), 0.2, 1e7, at=(-0.5, -0.3, -0.1), mass=2, **STILL)
    whole = world.add_body(Box((0.5, 0.3, 0.1)), position=(10, 0, 0), mass=30, **values, **STILL)
    set_spinning(slab, **values)
    start = distances(slab)
    play(world, 3)
    assert distances(slab) == pytest.approx(start, abs=1e-9)
    assert slab[7].position == pytest.approx(np.subtract(whole.position, (10, 0, 0)), abs=1e-4)
    assert slab[0].rotation == pytest.approx(whole.rotation, abs=0.02)


def shattered_share(quality, frame, height=3, strength=1e6):
    world = on_ground(quality=quality)
    pane = build(world, grid((10, 10, 1)), (0.1, 0.1, 0.02), strength, at=(0, 0, height), mass=0.5)
    set_spinning(pane, (3, 1, 5))
    while positions(pane)[:, 2].min() > 0.45:
        assert not world.glue.broken.any()
        world.step(frame)
    play(world, 2, frame)
    assert positions(pane)[:, 2].min() > 0.006  # none has sunk far into the ground
    return world.glue.broken.mean()


def test_a_spinning_pane_shatters_on_landing_whatever_the_quality_and_frame_rate():
    shares = [shattered_share(*each) for each in [(0.25, FRAME), (1, FRAME), (4, FRAME), (1, 1 / 120)]]
    assert min(shares) > 0.4
    assert max(shares) - min(shares) < 0.25


def test_a_strong_pane_lands_whole():
    assert shattered_share(1, FRAME, strength=1e10) == 0


def wall(world, strength=1e6):
    cells = grid((21, 1, 14))
    return build(world, cells, (0.4, 0.2, 0.25), strength, fixed=[cell for cell in cells if cell[2] == 0], mass=40)


@pytest.mark.parametrize("kind", ["dynamic", "kinematic"])
def test_a_fast_ball_punches_a_hole_and_leaves_the_rest_standing(kind):
    world = on_ground()
    bricks = wall(world, 5e6)
    start, aim = positions(bricks), np.array([4.2, 0, 1.6])
    ball = world.add_body(Sphere(0.3), kind=kind, position=aim - (0, 2, 0), mass=500, velocity=(0, 20, 0))
    for frame in range(1, 36):
        if kind == "kinematic":
            ball.move_to(np.add(aim, (0, 20 * frame * FRAME - 2, 0)))
        world.step(FRAME)
    moved, away = np.linalg.norm(positions(bricks) - start, axis=1) > 0.01, np.linalg.norm(start - aim, axis=1)
    assert ball.position[1] > 1
    assert moved[away < 0.3].all()
    assert not moved[away > 2.5].any()


def test_a_slow_ball_does_no_harm():
    world = on_ground()
    wall(world)
    ball = world.add_body(Sphere(0.3), position=(4.2, -0.4, 0.3), mass=5, velocity=(0, 0.3, 0))
    play(world, 2)
    assert not world.glue.broken.any()
    assert ball.position[1] < -0.29


@pytest.mark.parametrize("seed", range(4))
def test_breaking_keeps_momentum_and_adds_no_energy(seed):
    random, world = np.random.default_rng(seed), World(gravity=(0, 0, 0))
    block = build(world, grid((4, 4, 4)), 0.25, 10 ** random.uniform(5, 7), mass=20, **STILL)
    place = (-1, *random.uniform(0.1, 0.9, 2))
    ball = world.add_body(Sphere(0.2), position=place, mass=100, velocity=(15, 0, 0), **STILL)
    play(world, 0.5)
    masses, velocities = np.array([20] * 64 + [100]), np.array([body.velocity for body in (*block, ball)])
    assert world.glue.broken.any()
    assert masses @ velocities == pytest.approx((1500, 0, 0), abs=45)
    assert masses @ (velocities**2).sum(axis=1) < 100 * 15**2


def test_what_loses_its_support_falls_whole():
    world = on_ground()
    cells = grid((1, 1, 8))
    column = build(world, cells, 0.5, 1e8, at=(0, 0, 1), fixed=cells[-1:], mass=10)
    play(world, 1)
    world.remove(column[4])
    play(world, 3)
    assert positions(column[:4])[:, 2] == pytest.approx([0.25, 0.75, 1.25, 1.75], abs=0.01)
    assert positions(column[5:])[:, 2] == pytest.approx([3.75, 4.25, 4.75])


@pytest.mark.parametrize(("strength", "breaks"), [(1e9, False), (1e4, True)])
def test_a_kick_moves_the_whole_or_tears_the_piece_out(strength, breaks):
    world = World(gravity=(0, 0, 0))
    row = build(world, grid((5, 1, 1)), 0.2, strength, mass=8, **STILL)
    world.step(FRAME)
    row[2].velocity = (0, 0, 10)
    play(world, 0.25)
    speeds = np.array([body.velocity[2] for body in row])
    assert speeds.sum() == pytest.approx(10, rel=1e-4)
    assert speeds[2] == pytest.approx(10 if breaks else 2, rel=0.1)


def test_pieces_ride_on_an_animated_anchor():
    world = World()
    anchor, *rest = build(world, grid((3, 1, 1)), 0.5, 1e8, mass=10)
    anchor.kind = "kinematic"
    for frame in range(1, 25):
        anchor.move_to((0.25, 0.25, 0.25 + frame * 0.05))
        world.step(FRAME)
    assert rest[-1].position == pytest.approx((1.25, 0.25, 1.45))


def test_a_glued_tower_stands_and_sleeps_where_a_loose_one_topples():
    world = on_ground()
    cells = [(x + z // 4, y, z) for x, y, z in grid((6, 2, 16))]
    tower = build(world, cells, 0.3, 1e6, mass=50)
    start = positions(tower)
    play(world, 3)
    assert positions(tower) == pytest.approx(start, abs=0.005)
    assert all(body.asleep for body in tower)
    assert not world.glue.broken.any()


def test_hits_are_reported_with_their_place_speed_and_impulse():
    world = on_ground()
    world.impact_speed = 1
    ball = world.add_body(Sphere(0.5), position=(1, 2, 5.5), mass=2, restitution=0, **STILL)
    (hit,) = np.concatenate([events.impacts for events in play(world, 3)])
    assert ball.index in (hit["body"], hit["other"])
    assert hit["speed"] == pytest.approx(np.sqrt(2 * 9.81 * 5), rel=0.01)
    assert hit["strength"] == pytest.approx(2 * hit["speed"], rel=0.05)
    assert hit["position"] == pytest.approx((1, 2, 0), abs=0.02)


@pytest.mark.parametrize("steps", [0, 1])
def test_an_impulse_tears_a_piece_out_also_before_the_first_step(steps):
    world = World(gravity=(0, 0, 0))
    row = build(world, grid((5, 1, 1)), 0.2, 10, mass=8, **STILL)
    play(world, steps * FRAME)
    row[2].add_impulse((0, 0, 80))
    assert len(world.step(FRAME).breaks) >= 2
    assert row[2].velocity[2] == pytest.approx(10, rel=0.1)
