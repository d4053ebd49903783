"""What the solver knew at one frame, for those who want to see why."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .aliases import Floats
from .engine import Engine
from .kernels.collision.records import MAX_POINTS
from .kernels.state import DYNAMIC
from .poses import rotated

if TYPE_CHECKING:
    from .world import World


@dataclass(frozen=True)
class Inspection:
    """All is in world space. Contacts are the points that carry load as the step ends, among sleepers too."""

    contact_points: Floats  # contacts x 3
    contact_normals: Floats  # contacts x 3; one body is pushed along it, and the other against it
    contact_forces: Floats  # for each contact, the size of the force along its normal
    centres: Floats  # bodies x 3, of mass
    asleep: NDArray[np.bool_]  # for each body; only a dynamic one can be
    joint_positions: Floats  # joints x 3, of the frame on body B
    joint_forces: Floats  # joints x 3, on body B; zero once broken or off
    joint_torques: Floats  # joints x 3, on body B


def _manifolds_in_use(engine: Engine) -> NDArray[np.int32]:
    following = engine.memory["manifolds"]["next"]
    found = [engine.pairs_in_use()["first_manifold"]]
    while len(last := found[-1][found[-1] >= 0]):
        found[-1:] = last, following[last]
    return np.concatenate([*found[:-1], last])


def _contacts(engine: Engine) -> tuple[Floats, Floats, Floats]:
    manifolds, used = engine.memory["manifolds"], _manifolds_in_use(engine)
    forces = manifolds["points"]["force"][used]
    rows, points = np.nonzero((np.arange(MAX_POINTS) < manifolds["count"][used, None]) & (forces > 0))
    at = used[rows]
    # The arms are from the start of the step, and the smaller body's is the less out of date.
    bodies, a, b = engine.memory["bodies"], manifolds["body_a"][at], manifolds["body_b"][at]
    on_a, on_b = (
        bodies["centre"][end] + manifolds["points"][arm][at, points] for end, arm in ((a, "arm_a"), (b, "arm_b"))
    )
    places = np.where((bodies["radius"][a] <= bodies["radius"][b])[:, None], on_a, on_b)
    return places, manifolds["normal"][at], forces[rows, points].astype(np.float64)


def _joint_positions(bodies: NDArray[Any], joints: NDArray[Any]) -> Floats:
    places, ends = joints["frame_b"][:, :3].copy(), joints["body_b"]
    if (carried := ends >= 0).any():
        turned = rotated(bodies["rotation"][ends[carried]], places[carried])
        places[carried] = bodies["position"][ends[carried]] + turned
    return np.asarray(places)


def inspect(world: "World", body_count: int, joint_count: int) -> Inspection:
    """Of a world's first bodies and joints, once it has taken in their making. It only reads."""
    engine = world._engine
    bodies, joints = engine.memory["bodies"][:body_count], engine.memory["joints"][:joint_count]
    holding = (joints["enabled"] & ~joints["broken"])[:, None]
    return Inspection(
        *_contacts(engine),
        bodies["centre"].copy(),
        (bodies["kind"] == DYNAMIC) & ~bodies["awake"],
        _joint_positions(bodies, joints),
        np.where(holding, joints["force"], 0.0),
        np.where(holding, joints["torque"], 0.0),
    )
