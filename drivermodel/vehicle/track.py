"""The cones of a double lane change in the style of ISO 3888-1, and the path through them."""

import math
from typing import NamedTuple

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.vehicle.car import Car

OFFSET = 3.5
LENGTH = 110.0
# Where the path swings out and back.
_SWINGS = ((15.0, 45.0, OFFSET), (70.0, 95.0, -OFFSET))


class Lane(NamedTuple):
    """A straight stretch between two rows of cones, in metres."""

    start: float
    end: float
    centre: float
    width: float


def lanes(car: Car) -> tuple[Lane, ...]:
    """The entry, side and exit lanes, whose widths follow the car's."""
    return (
        Lane(0.0, 15.0, 0.0, 1.1 * car.width + 0.25),
        Lane(45.0, 70.0, OFFSET, 1.2 * car.width + 0.25),
        Lane(95.0, LENGTH, 0.0, 1.3 * car.width + 0.25),
    )


def path(x: float) -> tuple[float, float]:
    """The ``y`` and the direction of the path: the lanes' centres, joined by half cosines."""
    y = slope = 0.0
    for start, end, shift in _SWINGS:
        if x >= end:
            y += shift
        elif x > start:
            phase = math.pi * (x - start) / (end - start)
            y += shift * (1 - math.cos(phase)) / 2
            slope += shift * math.sin(phase) * math.pi / (2 * (end - start))
    return y, math.atan(slope)


def sight(x: float, y: float, heading: float, reach: float) -> tuple[float, ...]:
    """A car's offset and heading error, and the angle and the distance to its aim point."""
    beside, direction = path(x)
    aim = math.atan2(path(x + reach)[0] - y, reach)
    return y - beside, heading - direction, aim - heading, reach


def corners(car: Car, x: Floats, y: Floats, heading: Floats) -> Floats:
    """``(2, 4, n)``: x and y of the body's corners, in order round the car."""
    nose, tail = car.to_front_axle + car.overhang, -car.to_rear_axle - car.overhang
    along = np.array([[nose], [nose], [tail], [tail]])
    across = np.array([[1], [-1], [-1], [1]]) * car.width / 2
    cos, sin = np.cos(heading), np.sin(heading)
    return np.array([x + along * cos - across * sin, y + along * sin + across * cos])


def clearance(car: Car, x: Floats, y: Floats, heading: Floats) -> float:
    """The least distance, across the road, from the body to a row of cones; negative past it.

    It counts each corner while that is in a lane, and the flank as it passes a lane's end cones.
    A lane that the car never got through is measured from where the car ended.
    """
    xs, ys = corners(car, x, y, heading)
    next_xs, next_ys = np.roll(xs, 1, axis=0), np.roll(ys, 1, axis=0)
    least = math.inf
    for lane in lanes(car):
        points = [ys[(lane.start <= xs) & (xs <= lane.end)]]
        if x[-1] < lane.end:
            points.append(ys[:, -1])
        for gate in (lane.start, lane.end):
            cut = (xs < gate) != (next_xs < gate)
            share = (gate - xs[cut]) / (next_xs[cut] - xs[cut])
            points.append(ys[cut] + share * (next_ys[cut] - ys[cut]))
        widest = np.abs(np.concatenate(points) - lane.centre).max(initial=-math.inf)
        least = min(least, lane.width / 2 - float(widest))
    return least
