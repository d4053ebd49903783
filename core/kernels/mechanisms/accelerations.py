"""Gives acceleration drives their mass: what the joint would move if the rest of the tree were rigid."""

from ..compiler.language import Vector, cross, dot, greater, lesser
from ..joints.records import first_direction
from ..maths import ZERO, Symmetric, outer, squared, symmetric_inverse, symmetric_times
from ..state import State
from .links import row_at
from .records import Link, Mechanism, Mechanisms
from .spatial import Six, added, impulse_from, inner, joined, momentum, nothing, plus_scaled, rigid
from .tree import motion_of


def _has_one(state: State, mechanism: Mechanism) -> bool:
    for index in range(mechanism.first_link, mechanism.first_link + mechanism.link_count):
        joint = state.mechanisms.links[index].joint
        for axis in range(6 if joint >= 0 else 0):
            if state.joints[joint].accelerates[axis]:
                return True
    return False


def _sum_inertias(pool: Mechanisms, mechanism: Mechanism) -> None:
    """Also leave in each link's `change` its offset from its root, and in `efforts[0]` that root's index."""
    first, last = mechanism.first_link, mechanism.first_link + mechanism.link_count - 1
    for index in range(first, last + 1):
        link = pool.links[index]
        link.inertia, link.change, link.efforts[0] = rigid(link.mass, link.moments), nothing(), float(index)
        if link.parent >= 0:
            parent = pool.links[link.parent]
            link.change, link.efforts[0] = Six(parent.change.linear + link.reach - link.arm, ZERO), parent.efforts[0]
    for index in range(last, first - 1, -1):
        link = pool.links[index]
        if link.parent >= 0:
            parent = pool.links[link.parent]
            parent.inertia = joined(parent.inertia, link.inertia, link.reach - link.arm)


def _recoil(root: Link, impulse: Six) -> float:
    """Twice the energy that an impulse gives a floating tree."""
    mass, coupling = root.inertia.mass.diagonal.x, root.inertia.coupling
    centre = Vector(coupling.y.z, coupling.z.x, coupling.x.y) / -mass
    across = outer(centre)
    moments = added(root.inertia.moments, Symmetric(-across.diagonal + squared(centre), -across.off), -mass)
    moment = impulse.angular - cross(centre, impulse.linear)
    return squared(impulse.linear) / mass + dot(moment, symmetric_times(symmetric_inverse(moments), moment))


def weigh_acceleration_drives(state: State, mechanism: Mechanism) -> None:
    pool = state.mechanisms
    if not _has_one(state, mechanism):
        return
    _sum_inertias(pool, mechanism)
    for index in range(mechanism.first_link, mechanism.first_link + mechanism.link_count):
        link = pool.links[index]
        root = pool.links[int(link.efforts[0])]
        for k in range(link.first_row, link.first_row + (0 if link.is_rope else link.row_count)):
            row, motion = row_at(state.solver, link.place, pool.rows[k].row), nothing()
            if row.per_mass == 0.0 or squared(row.along) < 1e-6:
                continue
            for j in range(3):
                direction = first_direction(pool.rows[k].row) + j
                motion = plus_scaled(motion, motion_of(link, direction), row.along[j] / squared(row.along))
            felt = momentum(link.inertia, motion)
            mass = inner(motion, felt)
            if root.joint < 0:
                mass = greater(mass - _recoil(root, impulse_from(felt, link.change.linear)), 1e-9 * mass)
            mass *= lesser(squared(row.along), 1.0)
            row.stiffness, row.damping, row.per_mass = row.stiffness * mass, row.damping * mass, 0.0
