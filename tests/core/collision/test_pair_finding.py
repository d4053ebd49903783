"""The broad phase against brute force, layers, and shapes that change in mid-run."""

import numpy as np
import pytest
from props import CORNERS, FRAME, KINDS, add_floor, bottom, grid, lump, prop, run, space

from sinew.core import Box, Hull, Mesh, Sphere, World
from sinew.core.kernels.state import DYNAMIC


def pairs_by_brute_force(world):
    colliders = world._engine.memory["colliders"][: world._record["collider_count"]]
    fat = np.ascontiguousarray(colliders["fat"]).view(float).reshape(-1, 2, 3)
    owner, bodies = colliders["body"], world._body_records[colliders["body"]]
    reaches = (fat[:, None, 0] <= fat[None, :, 1]).all(-1)
    dynamic, layers = bodies["kind"] == DYNAMIC, bodies["layers"] * (owner >= 0)
    allowed = (owner[:, None] != owner) & (dynamic[:, None] | dynamic) & (layers[:, None] & layers != 0)
    return np.argwhere(np.triu(reaches & reaches.T & allowed)).tolist()


@pytest.mark.parametrize("origin", [0, 1e6])  # out there, float32 cannot tell which bounds overlap
def test_pairs_match_brute_force_through_motion_and_edits(origin):
    random, world = np.random.default_rng(0), space()
    edits = {
        "position": lambda: origin + random.uniform(-4, 4, 3),
        "layers": lambda: random.integers(4),
        "kind": lambda: ("static", "kinematic", "dynamic", "dynamic")[random.integers(4)],
        "shape": lambda: prop(KINDS[random.integers(8)]) if random.random() < 0.9 else None,
    }
    for _ in range(40):
        for _ in range(4):
            world.add_body(edits["shape"](), position=edits["position"](), velocity=random.normal(size=3) * 2)
        for name, value in edits.items():
            setattr(world.bodies[random.integers(len(world.bodies))], name, value())
        world.step(FRAME)
        pairs = world._engine.memory["neighbours"][: world._record["neighbour_count"]]
        found = np.sort(np.c_[pairs["collider_a"], pairs["collider_b"]]).tolist()
        assert sorted(found) == pairs_by_brute_force(world)
    assert len(found) > 50


@pytest.mark.parametrize(("layers", "lands"), [(0b001, False), (0b011, True), (1 << 31, True), (0, False)])
def test_bodies_collide_only_if_they_share_a_layer(layers, lands):
    world = World()
    add_floor(world, layers=0b010 | 1 << 31)
    body = world.add_body(Sphere(0.5), position=(0, 0, 1), layers=layers)
    run(world, 1)
    assert (bottom(body) > -0.01) == lands


def test_a_sleeper_falls_when_its_floor_changes_layer():
    world = World()
    floor, body = add_floor(world), world.add_body(Sphere(0.5), position=(0, 0, 0.5))
    run(world, 1)
    assert body.asleep
    floor.layers = 2
    run(world, 1)
    assert bottom(body) < -4


def test_a_body_rests_on_each_shape_that_it_is_given():
    world = World()
    add_floor(world)
    body = world.add_body(None, position=(0, 0, 0.4))
    for kind in KINDS:
        body.shape = prop(kind)
        run(world, 3)
        assert bottom(body) == pytest.approx(0, abs=2e-3), kind


GROWING = {
    "box": lambda size: Box([size] * 3),
    "hull": lambda size: Hull(lump(size, 6)[0]),
    "mesh": lambda size: Mesh(*lump(size, 6)),
}


@pytest.mark.parametrize("kind", GROWING)
def test_a_shape_that_grows_on_every_frame_rises_with_it(kind):
    world = World()
    add_floor(world)
    body = world.add_body(None, position=(0, 0, 0.5))
    for size in np.linspace(0.5, 0.75, 48):
        body.shape = GROWING[kind](size)
        world.step(FRAME)
    assert bottom(body) == pytest.approx(0, abs=0.05)


def test_replaced_shapes_give_back_their_memory_and_disturb_no_other():
    def simulate(replacing):
        world, (vertices, triangles), sizes = World(threads=1), grid(3, 4), []  # a helper has memory of its own
        changing = [world.add_body(make(1), kind="static", position=(50, 0, 0)) for make in GROWING.values()]
        ground = world.add_body(Mesh(vertices, triangles, deforming=True), kind="static")
        for x, shape in enumerate((Hull(CORNERS * 0.3), prop("hull"), prop("mesh"))):
            world.add_body(shape, position=(1.5 * x - 1.5, 0, 1), rotation=(1, 2, 3, 4))
        for frame in range(300):
            for body, make in zip(changing if replacing else (), GROWING.values(), strict=False):
                body.shape = make(1 + frame / 1000)
            ground.deform(np.add(vertices, (0, 0, 0.1 * np.sin(frame / 5))))
            world.step(FRAME)
            sizes.append(world.memory_bytes)
        return world.poses(), sizes

    poses, sizes = simulate(True)
    assert sizes[-1] < 1.1 * sizes[100]
    assert poses == pytest.approx(simulate(False)[0], abs=1e-3)
