"""Threads change nothing but the time that a step takes."""

import gc
import os
import subprocess
import sys
import threading
from hashlib import sha256
from itertools import pairwise

import numpy as np
import pytest
from masonry import build, grid

from sinew.core import Box, Capsule, Hull, Mesh, SettingError, Sphere, World

CUBE = Box((0.25, 0.25, 0.25))


def lattice(count, side, pitch):
    return (np.c_[np.unravel_index(np.arange(count), (count, side, side))][:, ::-1] + (0, 0, 1)) * pitch


def turns(count):
    return np.random.default_rng(1).integers(1, 9, (count, 4))


def pile(world):
    """With a heavy cube, a paddle, bounces and a field."""
    world.add_body(Box((50, 50, 1)), kind="static", position=(0, 0, -1))
    world.add_bodies([CUBE] * 900, {"position": lattice(900, 8, 0.875), "rotation": turns(900)}, mass=1)
    world.add_body(CUBE, position=(3, 3, 15), mass=1000)
    world.add_body(Sphere(0.5), position=(-6, 3, 1), velocity=(40, 0, 0), restitution=0.75, report_threshold=1)
    world.add_field(kind="vortex", strength=1)
    paddle = world.add_body(Box((0.25, 4, 0.5)), kind="kinematic", position=(-2, 3, 0.5))
    return lambda frame: paddle.move_to((frame / 16 - 2, 3, 0.5))


def rubble(world):
    x, y = np.mgrid[-4:12:33j, -4:12:33j]
    cells = (np.arange(32)[:, None] * 33 + np.arange(32)).reshape(-1, 1)
    triangles = (cells + np.array([0, 33, 34, 0, 34, 1])).reshape(-1, 3)
    world.add_body(Mesh(np.c_[x.ravel(), y.ravel(), (x * y).ravel() % 0.375 - 0.5], triangles), kind="static")
    rocks = [Hull(points / 256) for points in np.random.default_rng(0).integers(-80, 80, (400, 14, 3))]
    world.add_bodies(rocks, {"position": lattice(400, 9, 0.875)})


def chains(world, weight=1, **settings):
    """A crowd's chains are iterated, unless they end in a weight."""
    world.add_body(Box((50, 50, 1)), kind="static", position=(0, 0, -1))
    for start in lattice(72, 3, 0.5) * (3, 1, 1):
        links = [
            world.add_body(
                Capsule(0.0625, 0.0625), position=start + np.array((k / 4, 0, 0)), rotation=(1, 0, 1, 0), mass=1
            )
            for k in range(6)
        ]
        links[-1].mass = weight
        for a, b in pairwise(links):
            world.add_joint(a, b, (a.position + b.position) / 2, kind="spherical", **settings)


def weighted_chains(world):
    chains(world, 40, break_force=4000)


def demolition(world):
    world.add_body(Box((50, 50, 1)), kind="static", position=(0, 0, -1))
    build(world, grid((12, 4, 16)), 0.25, 2.0**18, mass=32)
    world.add_body(Sphere(0.75), position=(1, -2, 1), velocity=(0, 16, 0), mass=4096)


def crowd(world):
    """Large enough to be solved by regions, and to have its manifolds put in order."""
    world.add_body(Box((50, 50, 1)), kind="static", position=(0, 0, -1))
    world.add_bodies([CUBE] * 4000, {"position": lattice(4000, 24, 0.625) - (0, 0, 0.25), "rotation": turns(4000)})
    world.add_body(Sphere(0.5), position=(-6, 3, 1), velocity=(8, 0, 0), restitution=0.75, report_threshold=1)
    return lambda frame: frame == 36 and world.add_joint(*world.bodies[1:3], (0.25, 0, 0.25), kind="spherical")


def motion(scene, threads):
    world, digest = World(), sha256()
    direct = scene(world)
    for frame in range(48):
        world.threads = threads[frame % len(threads)]
        if direct:
            direct(frame)
        events = world.step(1 / 24)
        digest.update(world.poses().tobytes() + repr([hit.force for hit in events.contacts]).encode())
        assert not events.failed
    return digest.hexdigest()[:16]


# A change to the solver that alters any bit must renew these, and every platform must then give the new ones.
PINNED = {
    pile: "a5d115dfd9476d62",
    rubble: "0f66eea0a31d1263",
    chains: "8d69c804b6fb20db",
    demolition: "602f2b83d3d5ab04",
    crowd: "912274ff12b50157",
    weighted_chains: "42d2f4a703e0b6da",
}


@pytest.mark.parametrize("threads", [(1,), (2,), (5,), (3, 3, 1, 0, 2)], ids=str)
@pytest.mark.parametrize("scene", PINNED)
def test_any_number_of_threads_gives_the_pinned_motion(scene, threads):
    assert motion(scene, threads) == PINNED[scene]


def test_worlds_on_different_threads_keep_out_of_each_others_way():
    found = []
    others = [threading.Thread(target=lambda: found.append(motion(rubble, (2,)))) for _ in range(2)]
    for thread in others:
        thread.start()
    for thread in others:
        thread.join()
    assert found == [PINNED[rubble]] * 2


def test_helpers_end_with_their_world():
    before, world = set(threading.enumerate()), World(threads=3)
    pile(world)
    world.step(0.1)
    helpers = set(threading.enumerate()) - before
    assert helpers
    del world
    gc.collect()
    for thread in helpers:
        thread.join(10)
        assert not thread.is_alive()


OUTLIVING = """
import os, threading
from sinew.core import Sphere, World
world = World(threads=2)
world.add_body(Sphere(1))
world.step(0.1)
if hasattr(os, "fork") and not os.fork():
    world.threads = 3
    world.step(0.1)
    print("forked", flush=True)
    os._exit(0)
threading.Thread(target=lambda: (threading.main_thread().join(), world.step(0.1), print("outlived"))).start()
"""


def test_a_world_steps_in_a_forked_child_and_after_the_main_thread_has_ended():
    done = subprocess.run([sys.executable, "-c", OUTLIVING], capture_output=True, text=True, timeout=60)
    assert set(done.stdout.split()) == {"outlived", *["forked"] * hasattr(os, "fork")}, done.stderr


@pytest.mark.parametrize("threads", [-1, 1.5, 65])
def test_a_bad_number_of_threads_is_refused(threads):
    with pytest.raises(SettingError, match="threads must be a whole number from 0 to 64"):
        World(threads=threads)
