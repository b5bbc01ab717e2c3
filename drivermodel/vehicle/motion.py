"""The single-track car's equations of motion, compiled. ``body`` comes from ``Car._body``."""

import math

from drivermodel.base.arrays import Floats
from drivermodel.base.kernel import kernel

GRAVITY = 9.80665
# The classic Runge-Kutta method: how far into the step each slope is taken, and its weight.
_STAGES = ((0.0, 1 / 6), (0.5, 1 / 3), (0.5, 1 / 3), (1.0, 1 / 6))


@kernel
def accelerations(
    body: Floats, sideslip: float, yaw_rate: float, wheel: float, speed: float, friction: float
) -> tuple[float, float]:
    """Across the direction of travel and in yaw, with the road wheels at the angle ``wheel``."""
    mass, yaw_inertia, a, b = body[0], body[1], body[2], body[3]
    front_stiffness, rear_stiffness = body[4], body[5]
    ahead, aside = speed * math.cos(sideslip), speed * math.sin(sideslip)
    grip = friction * mass * GRAVITY / (a + b)
    front_slip = wheel - math.atan2(aside + a * yaw_rate, ahead)
    rear_slip = -math.atan2(aside - b * yaw_rate, ahead)
    front = grip * b * math.tanh(front_stiffness * front_slip / (grip * b))
    rear = grip * a * math.tanh(rear_stiffness * rear_slip / (grip * a))
    return (
        (front * math.cos(wheel - sideslip) + rear * math.cos(sideslip)) / mass,
        (a * front * math.cos(wheel) - b * rear) / yaw_inertia,
    )


@kernel
def advance(
    body: Floats,
    state: tuple[float, ...],
    wheel: float,
    speed: float,
    friction: float,
    step: float,
) -> tuple[float, float, float, float, float]:
    """The state one time step on."""
    x, y, heading, sideslip, yaw_rate = state
    start_heading, start_sideslip, start_yaw_rate = heading, sideslip, yaw_rate
    turning = slipping = yawing = 0.0  # the rates of those three, at the stage before
    for share, weight in _STAGES:
        slip = start_sideslip + share * step * slipping
        course = start_heading + share * step * turning + slip
        turning = start_yaw_rate + share * step * yawing
        lateral, yawing = accelerations(body, slip, turning, wheel, speed, friction)
        slipping = lateral / speed - turning
        x += weight * step * speed * math.cos(course)
        y += weight * step * speed * math.sin(course)
        heading += weight * step * turning
        sideslip += weight * step * slipping
        yaw_rate += weight * step * yawing
    return x, y, heading, sideslip, yaw_rate
