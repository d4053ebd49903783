"""Chooses how often to look for collisions. In a large scene the typical body decides, not the most hurried."""

from .compiler.language import greater, lesser, sqrt
from .compiler.layout import lines_of
from .fetching import active_body
from .maths import TINY, clamp, length
from .sleep import is_nearly_still
from .state import DYNAMIC, Body, State

# Collision steps a second, at quality 1.
LEAST_RATE, USUAL_RATE, MOST_RATE = 24.0, 48.0, 960.0
STEPS_PER_TOPPLE = 7.0  # in sqrt(radius / acceleration), the time a body takes to fall over
TURN_PER_STEP = 0.2  # rad; contacts are straight lines within a step
AFFORDABLE_RATE = 15000.0  # body-steps a second that are too cheap to save
CROWD_SHARE = 0.7  # of the mean rate that its bodies ask for, which a larger scene gets
# In a fast crowd, longer steps meet so many more pairs that they save nothing. These are thicknesses in a step.
STRIDE, PACKED_STRIDE = 0.5, 0.2
PACKED = 2.0  # contacts for each body
PACE_LINES = lines_of(Body, "kind velocity lever")


def _rate_for(body: Body, gravity: float) -> float:
    if body.collider_count == 0:
        return 0.0
    rate = length(body.spin) * lesser(body.lever / body.thickness, 1.0) / TURN_PER_STEP
    if body.kind == DYNAMIC:
        rate = greater(rate, STEPS_PER_TOPPLE * sqrt(gravity / body.radius))
    return lesser(rate, MOST_RATE)


def steps_a_second(state: State) -> float:
    awake, total, hurry, most, driven, gravity = TINY, 0.0, 0.0, USUAL_RATE, 0.0, length(state.gravity)
    for k in range(state.active_count):
        body = active_body(state, k, PACE_LINES)
        rate = _rate_for(body, gravity)
        if body.kind == DYNAMIC:
            awake, most = awake + 1.0, greater(most, rate)
            total += 0.5 * rate if is_nearly_still(body) else rate
            hurry += lesser(length(body.velocity) / body.thickness, USUAL_RATE)
        else:
            driven = greater(driven, rate)
    hurry /= PACKED_STRIDE if state.touch_count > PACKED * awake else STRIDE
    typical = greater(CROWD_SHARE * total / awake, lesser(hurry / awake, USUAL_RATE))
    rate = greater(typical, lesser(most, AFFORDABLE_RATE / awake))
    return clamp(greater(rate, driven), LEAST_RATE, MOST_RATE) * state.quality
