"""Large scenes, where the solver economises, and the pairs that it passes over."""

from itertools import pairwise, product

import numpy as np
import pytest
from bench import CUBE, G, add_floor, friction, point_of, turned
from pytest import approx

from sinew.core import Articulation, Box, Capsule, Hull, Sphere, World

FRAME = 1 / 24


def poses_over(world, frames):
    return np.array([world.step(FRAME) and world.poses() for _ in range(frames)])


@pytest.fixture(scope="module")
def silo():
    """600 balls, about 25 deep, at rest on a scale."""
    world = World()
    add_floor(world)
    for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        world.add_body(
            Box((1.25, 1.25, 20)),
            kind="static",
            position=(2.5 * x, 2.5 * y, 20),
            friction_combine="minimum",
            **friction(0),
        )
    cells = np.c_[np.unravel_index(np.arange(600), (38, 4, 4))][:, ::-1] - (1.5, 1.5, -0.5)
    places = cells * (0.55, 0.55, 0.5) + np.random.default_rng(0).uniform(-0.1, 0.1, (38, 3)).repeat(16, 0)[:600] * (
        1,
        1,
        0,
    )
    balls = world.add_bodies([Sphere(0.25)] * 600, {"position": places}, mass=1, can_sleep=False, angular_damping=2)
    poses_over(world, 240)
    return world, balls


def test_a_deep_pile_comes_to_rest_and_hardly_overlaps(silo):
    assert np.mean([np.linalg.norm(ball.velocity) for ball in silo[1]]) < 0.01
    centres = silo[0].poses()[5:, :3]
    apart = np.linalg.norm(centres[:, None] - centres, axis=2) + np.eye(len(centres))
    assert apart.min() > 0.5 - 0.02 and centres[:, 2].min() > 0.25 - 0.02


def test_braced_bodies_weigh_no_more(silo):
    world, balls = silo
    assert world._body_records["bracing"].max() > 1.5
    memory = world._engine.memory
    manifolds = memory["manifolds"][memory["touches"]["manifold"][: world._record["touch_count"]]]
    assert manifolds["last_force"][manifolds["body_b"] == 0].sum() == approx(len(balls) * G, rel=0.02)


def test_a_braced_body_that_is_struck_has_its_own_mass(silo):
    world, balls = silo
    ball = balls[world._body_records["bracing"].argmax() - 5]
    ball.add_impulse((3, 0, 0))
    world.step(1e-5)
    assert ball._record["ballast"] == 0


def test_a_tall_wall_settles_by_a_thousandth_of_its_height():
    world = World()
    add_floor(world)
    places = [(0.52 * (k - (29 - row) / 2), 0, 0.25 + 0.5 * row) for row in range(30) for k in range(30 - row)]
    world.add_bodies([CUBE] * len(places), {"position": places}, mass=1, can_sleep=False)
    assert np.abs(poses_over(world, 96)[:, -1, :3] - places[-1]).max() < 0.015


def chains_in_a_crowd(world, height, **settings):
    """Sixty of six links, whose masses fall eightfold."""
    for y in range(60):
        places = [(0.4 * k, y - 30, height + 0.3 * k) for k in range(6)]
        each = {"position": places, "mass": [8, 8, 4, 2, 1, 1]}
        links = world.add_bodies([Capsule(0.08, 0.17)] * 6, each, rotation=(2, 0, 1, 0), **settings)
        for a, b in pairwise(links):
            world.add_joint(a, b, (a.position + b.position) / 2, kind="spherical")


def widest_gap(world):
    reach = np.array([0.2, 0, 0.15])
    along = turned(np.array([2, 0, -1, 0]) / 5**0.5, reach)
    links = world.bodies[1:7]
    return max(np.linalg.norm(point_of(a, along) - point_of(b, -along)) for a, b in pairwise(links))


def test_a_crowd_of_joints_stays_closed_through_a_hard_landing():
    world = World()
    add_floor(world)
    chains_in_a_crowd(world, 1, velocity=(0, 0, -15))
    assert max(world.step(FRAME) and widest_gap(world) for _ in range(24)) < 0.01
    assert world.poses()[1:, 2].min() > 0.06


def test_closing_a_crowd_of_joints_does_not_move_its_centre_of_mass():
    world = World(gravity=(0, 0, 0))
    chains_in_a_crowd(world, 0, layers=0)
    masses = np.array([body.mass for body in world.bodies[:6]])
    start = masses @ world.poses()[:6, :3]
    world.bodies[0].add_impulse((0, 0, 200))
    assert masses @ poses_over(world, 12)[-1, :6, :3] - start == approx((0, 0, 100), abs=0.1)


@pytest.mark.parametrize("spin", [0.05, 0.5, 5])
def test_a_slow_turn_closes_a_gap_that_nothing_else_does(spin):
    """The pair is passed over for as long as it cannot touch, however its gap is shrinking."""
    world = World(gravity=(0, 0, 0))
    world.add_body(Box((2, 2, 0.5)), kind="static", position=(0, 0, -0.5))
    locks = {"lock_position": (True, True, True), "can_sleep": False, "angular_damping": 0}
    world.add_body(Box((1, 0.25, 0.25)), position=(0, 0, 0.3), spin=(0, spin, 0), **locks)
    tilt = 2 * np.arcsin(np.abs(poses_over(world, 48)[:, 1, 5]).max())
    assert 0.28 < np.sin(tilt) + 0.25 * np.cos(tilt) < 0.305


def test_a_resting_contact_takes_up_a_new_bounce():
    world = World()
    floor = add_floor(world, restitution_combine="maximum")
    ball = world.add_body(Sphere(0.5), position=(0, 0, 0.5), can_sleep=False, linear_damping=0)
    poses_over(world, 12)
    floor.restitution = 1
    world.step(FRAME)
    ball.velocity = (0, 0, -3)
    assert poses_over(world, 12)[:, 1, 2].max() == approx(0.5 + 9 / (2 * G), abs=0.03)


def row_of_boxes(world, count, kind, **settings):
    boxes = world.add_bodies([CUBE] * count, {"position": [(0.5 * k, 100, 1.25) for k in range(count)]}, mass=1)
    for a, b in pairwise(boxes):
        world.add_joint(a, b, (a.position + b.position) / 2, (1, 0, 1, 0), kind=kind, **settings)
    return boxes


@pytest.mark.parametrize("kind", ["fixed", "hinge"])
def test_a_beam_is_as_stiff_in_a_crowd(kind):
    world = World()
    chains_in_a_crowd(world, 0, layers=0)
    for x in (0, 3.5):
        world.add_body(Box((0.25, 2, 0.5)), kind="static", position=(x, 100, 0.5))
    middle = row_of_boxes(world, 8, kind)[4]
    poses_over(world, 24)
    assert middle.position[2] == approx(1.25, abs=0.003)


@pytest.mark.parametrize("strength", [1000, 3000])
def test_a_crowd_changes_nothing_of_what_breaks(strength):
    def broken(crowded):
        world = World(gravity=(0, 0, 0))
        row_of_boxes(world, 4, "spherical", break_force=strength)[0].add_impulse((-100, 0, 0))
        if crowded:
            chains_in_a_crowd(world, 0, layers=0)
        poses_over(world, 6)
        return [joint.broken for joint in world.joints[:3]]

    assert broken(True) == broken(False) and any(broken(False))


def test_an_articulation_has_room_for_links_whose_joints_are_off():
    world = World()
    boxes = row_of_boxes(world, 6, "hinge")
    world.add_articulation(Articulation(boxes[0], world.joints))
    for joint in world.joints[1:]:
        joint.enabled = False
    world.step(FRAME)
    assert world._record["mechanisms"]["link_count"] <= len(world._engine.memory["mechanisms.links"])


def test_boxes_that_collide_eight_at_once_meet_as_other_shapes_do():
    """Against the same boxes as hulls, for one step from random poses near a touch."""
    random = np.random.default_rng(0)
    turns, ways, halves = (
        random.normal(size=(200, 2, 4)),
        random.normal(size=(200, 3)),
        random.uniform(0.2, 0.3, (200, 2, 3)),
    )

    def gaps(shape_of):
        world = World(gravity=(0, 0, 0))
        for k in range(200):
            for side in (0, 1):
                place = np.array([5.0 * k, 0, 0]) + side * 0.68 * ways[k] / np.linalg.norm(ways[k])
                world.add_body(shape_of(halves[k, side]), position=place, rotation=turns[k, side], mass=1)
        world.step(1e-6)
        memory, found = world._engine.memory, np.ones(200)
        for pair in world._engine.pairs_in_use():
            if pair["first_manifold"] >= 0:
                manifold = memory["manifolds"][pair["first_manifold"]]
                found[pair["body_a"] // 2] = (
                    manifold["points"]["separation"][: manifold["count"]].min() - pair["leeway"]
                )
        return np.minimum(found, 0)

    boxes, hulls = gaps(Box), gaps(lambda half: Hull(half * np.array(list(product((-1, 1), repeat=3)))))
    shallow = hulls > -0.04  # a deeper overlap of hulls is only nearly the least
    assert (hulls[shallow] < 0).sum() > 20
    assert boxes[shallow] == approx(hulls[shallow], abs=0.003)
