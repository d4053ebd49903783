"""Finds the light bodies that a much heavier one squeezes, and how much inertia the solver may lend them.

An iterative solver passes force through a light body as through a weak spring with almost no damping. More substeps
stiffen it, but slow the whole island and still let the heavy body bounce. Inertia without weight cures both on the
spot. It changes no balance of forces, and a squeezed body moves with what squeezes it, so little else changes either.
"""

from .collision.records import Manifold
from .compiler.language import Vec, dot, greater, lesser
from .lulls import lull_inertia
from .maths import HUGE, TINY, ZERO, length
from .sleep import is_simulated
from .state import Body, State
from .tolerances import CONTACT_MARGIN

SHARE = 0.1  # of the mass that presses: the most that a body is lent
IN_LINE = 0.9  # cosine within which a contact passes a press on
MAX_CHAIN = 16


def _is_touching(manifold: Manifold, body: Body) -> bool:
    nearest = HUGE
    for k in range(manifold.count):
        nearest = lesser(nearest, manifold.points[k].separation)
    return nearest < CONTACT_MARGIN * body.thickness


def _start_press(heavy: Body, light: Body, towards_light: Vec) -> bool:
    presses = dot(heavy.acceleration, towards_light) > 0.0 or dot(heavy.velocity - light.velocity, towards_light) > 0.0
    if presses and SHARE * heavy.total_mass > light.total_mass and heavy.total_mass > light.burden:
        light.burden, light.press, light.pressed_by = heavy.total_mass, towards_light, -1
        return True
    return False


def _pass_press(state: State, manifold: Manifold, source: int, to: Body, towards: Vec) -> bool:
    """Return whether the press has reached a new body. If it meets an immovable one, its whole chain is backed."""
    body = state.bodies[source]
    if body.burden == 0.0 or not is_simulated(body) or dot(body.press, towards) < IN_LINE:
        return False
    if not _is_touching(manifold, body):
        return False
    if is_simulated(to):
        reached = to.burden == 0.0 and SHARE * body.burden > to.total_mass
        if reached:
            to.burden, to.press, to.pressed_by = body.burden, body.press, source
        return reached
    while source >= 0 and not state.bodies[source].backed:
        state.bodies[source].backed, source = True, state.bodies[source].pressed_by
    return False


def _find_backed_chains(state: State) -> None:
    """These are sure to be squeezed, so they need not wait until their load shows."""
    spreading = False
    for k in range(state.touch_count):
        touch = state.touches[k]
        a, b = state.bodies[touch.body_a], state.bodies[touch.body_b]
        if touch.simulated_a and touch.simulated_b and a.total_mass != b.total_mass:
            spreading = _start_press(a, b, -touch.normal) or _start_press(b, a, touch.normal) or spreading
    for _ in range(MAX_CHAIN):
        if not spreading:
            return
        spreading = False
        for k in range(state.touch_count):
            touch = state.touches[k]
            a, b, manifold = state.bodies[touch.body_a], state.bodies[touch.body_b], state.manifolds[touch.manifold]
            spreading = _pass_press(state, manifold, touch.body_a, b, -touch.normal) or spreading
            spreading = _pass_press(state, manifold, touch.body_b, a, touch.normal) or spreading


def _sum_loads(state: State) -> None:
    for k in range(state.touch_count):
        touch = state.touches[k]
        a, b = state.bodies[touch.body_a], state.bodies[touch.body_b]
        a.squeeze, a.net_load = a.squeeze + touch.load, a.net_load + touch.normal * touch.load
        b.squeeze, b.net_load = b.squeeze + touch.load, b.net_load - touch.normal * touch.load


def allow_ballast(state: State) -> None:
    """Raise `most_mass` where a body may need it. Roots must know their island's `heaviest`."""
    for k in range(state.active_count):
        body = state.bodies[state.active[k]]
        body.burden, body.backed, body.squeeze, body.net_load, body.strain = 0.0, False, 0.0, ZERO, 0.0
    _find_backed_chains(state)
    _sum_loads(state)
    for k in range(state.active_count):
        body = state.bodies[state.active[k]]
        if is_simulated(body) and body.joint_count == 0:
            carried = 0.5 * (body.squeeze - length(body.net_load)) / (length(state.gravity) + TINY)
            carried = greater(lesser(carried, state.bodies[body.island].heaviest), body.burden if body.backed else 0.0)
            body.most_mass = greater(body.total_mass, SHARE * carried)


def note_strain(body: Body, strain: float) -> None:
    body.strain = greater(body.strain, 2.0 * strain)


def lend_ballast(state: State, body: Body, substep: float) -> None:
    """It rises only as far as is needed, since stiffening a loaded contact would fling the load off."""
    strain, source = body.strain, body.pressed_by if body.backed else -1
    while source >= 0:
        strain, source = greater(strain, state.bodies[source].strain), state.bodies[source].pressed_by
    wanted = greater(strain * substep * substep, body.total_mass + body.ballast)
    body.ballast = lesser(wanted, body.most_mass) - body.total_mass


def solver_mass(body: Body) -> float:
    return (body.total_mass + body.ballast) * lull_inertia(body)


def lightness(body: Body) -> float:
    """What the solver multiplies a body's inverse mass by."""
    return body.total_mass / solver_mass(body)
