"""Bound the error of linear interpolation in a table, everywhere between its rows.

Within a cell the table is linear along each input. So the error in any box inside a cell is at
most that at the box's worst corner, plus the *sag* of the truth away from its own interpolation
between those corners. Boxes are split until that is hardly above the worst error seen.
"""

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.exports.intervals import slope_spread
from drivermodel.exports.subject import Subject
from drivermodel.fuzzy.outline import chord_gap

_RELATIVE_SLACK, _MAX_SPLITS = 0.001, 40
# In corners times neurons: what one batch holds, and what one round of splitting may cost.
_BATCH, _ROUND = 100_000, 5_000_000


def grid(axes: list[Floats]) -> Floats:
    """Every combination of the axes' points as a row; the last axis runs fastest."""
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))


def table_error(subject: Subject, axes: list[Floats], values: Floats) -> float:
    """A bound on the error against the exact memberships, or else against the bare network."""
    from scipy.interpolate import RegularGridInterpolator

    lookup = RegularGridInterpolator(axes, values.reshape(*map(len, axes), -1))
    variable, inputs = subject.variable, len(axes)
    corners = grid([np.array([0.0, 1.0])] * inputs).astype(bool)[:, None]
    cost = len(corners) * sum(subject.network.sizes)

    def errors(x: Floats) -> Floats:
        return np.abs(lookup(x) - (variable(x[:, 0]) if variable else subject(x)))

    # Cells are open, and the rows are measured apart, as a term may jump right beside one.
    low, high = grid([axis[:-1] for axis in axes]), grid([axis[1:] for axis in axes])
    low, high = np.nextafter(low, high), np.nextafter(high, low)
    seen = settled = errors(grid(axes)).max()
    rounding = 1e-12 * np.abs(values).max(initial=1 if variable else 0)
    for _ in range(_MAX_SPLITS):
        bounds, batch = np.empty(len(low)), _BATCH // cost + 1
        for part in (slice(k, k + batch) for k in range(0, len(low), batch)):
            points = np.where(corners, high[part], low[part])
            worst = errors(points.reshape(-1, inputs)).reshape(*points.shape[:2], -1).max(axis=0)
            seen = max(seen, worst.max())
            bounds[part] = (worst + _sag(subject, low[part], high[part])).max(axis=1)
        bounds[np.isnan(bounds)] = np.inf  # an overflow proves nothing
        # If too many boxes are still open, only the worst are split, which loosens the bound.
        enough = max(seen * (1 + _RELATIVE_SLACK) + rounding, settled)
        count = min((bounds > enough).sum(), _ROUND // cost + 1)
        split, kept = np.split(np.argsort(-bounds), [count])
        settled = max(settled, bounds[kept].max(initial=0))
        if count == 0:
            break
        middle = low[split] + (high[split] - low[split]) / 2
        low = np.where(corners, middle, low[split]).reshape(-1, inputs)
        high = np.where(corners, high[split], middle).reshape(-1, inputs)
    return float(max(settled, bounds.max()) + rounding)


def _sag(subject: Subject, low: Floats, high: Floats) -> Floats:
    """How far each output can be from its interpolation between the corners of each box."""
    width = high - low
    if variable := subject.variable:
        return chord_gap(variable, low[:, 0], high[:, 0])  # the rows include the knots
    # A curve strays from its chord by at most a quarter of its width times its slopes' spread.
    spread = slope_spread(subject.network, low + width / 2, width / 2)
    return np.asarray(np.einsum("bi,bio->bo", width, spread) / 4)
