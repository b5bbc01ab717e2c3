"""A path of the user's own: points on the road, joined by straight lines."""

import bisect
import math

import numpy as np

from drivermodel.base.arrays import Floats, as_rows
from drivermodel.base.columns import Values, take
from drivermodel.base.errors import InputError
from drivermodel.base.model import Quantity

AXES = Quantity("x", unit="m"), Quantity("y", unit="m")
#: Closer points are dropped, or the jitter of a parked car's GPS would count as bends.
_LEAST_GAP = 0.25
#: How far along the path the car's place is looked for, so a loop is not cut short where it meets.
_SEARCH = 5.0


class Route:
    """The path, and how far along it the car has come. Beyond its ends it runs straight on."""

    def __init__(self, points: Values) -> None:
        rows = as_rows("the path", take(AXES, points), 2)
        self.points = _thinned(rows[np.isfinite(rows).all(axis=1)])
        if len(self.points) < 2:
            raise InputError(
                f"a path needs two points at least {_LEAST_GAP:g} m apart; give x and y in metres"
            )
        steps = np.diff(self.points, axis=0)
        lengths = np.hypot(*steps.T)
        self.length, self.progress = float(lengths.sum()), 0.0
        self._starts: list[float] = (lengths.cumsum() - lengths).tolist()
        self._lines = np.column_stack([self.points[:-1], steps / lengths[:, None]]).tolist()

    def at(self, distance: float) -> tuple[float, float, float]:
        """The ``x``, ``y`` and direction of the path, that far from its start."""
        k = self._line_at(distance)
        x, y, cos, sin = self._lines[k]
        along = distance - self._starts[k]
        return x + along * cos, y + along * sin, math.atan2(sin, cos)

    def sight(self, x: float, y: float, heading: float, reach: float) -> tuple[float, ...]:
        """What ``track.sight`` gives, for a car that has moved on to this place."""
        nearby = range(self._line_at(self.progress), self._line_at(self.progress + _SEARCH) + 1)
        _, self.progress, offset = min(self._nearest_on(k, x, y) for k in nearby)
        direction = self.at(self.progress)[2]
        aim_x, aim_y, _ = self.at(self.progress + reach)
        bearing = math.atan2(aim_y - y, aim_x - x)
        return (
            offset,
            math.remainder(heading - direction, math.tau),
            math.remainder(bearing - heading, math.tau),
            math.hypot(aim_x - x, aim_y - y),
        )

    def _line_at(self, distance: float) -> int:
        return bisect.bisect_right(self._starts, distance, 1) - 1

    def _nearest_on(self, k: int, x: float, y: float) -> tuple[float, float, float]:
        """The gap to one line, the distance along the path there, and the offset to the left."""
        x0, y0, cos, sin = self._lines[k]
        along, left = (x - x0) * cos + (y - y0) * sin, (y - y0) * cos - (x - x0) * sin
        end = self._starts[k + 1] - self._starts[k] if k + 1 < len(self._starts) else math.inf
        held = min(max(along, 0.0), end)
        gap = math.hypot(along - held, left)
        return gap, self._starts[k] + held, math.copysign(gap, left)


def _thinned(points: Floats) -> Floats:
    kept: list[list[float]] = []
    for point in points.tolist():
        if not kept or math.dist(point, kept[-1]) >= _LEAST_GAP:
            kept.append(point)
    return np.array(kept)
