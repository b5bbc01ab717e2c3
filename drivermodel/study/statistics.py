"""Statistics over seeds that stay honest when some runs never reach their goal."""

import math
from collections.abc import Iterable

import numpy as np
from scipy import special

from drivermodel.base.arrays import Floats, Ints

#: The accepted chance of a false alarm.
ALPHA = 0.05
_Z = special.ndtri(1 - ALPHA / 2)


def quartiles(values: Floats) -> Floats:
    """The first quartile, median and third quartile along the last axis, as the first axis.

    Infinity stands for "never", and a quartile that leans on one is infinite too. NaN sorts last.

    >>> quartiles(np.array([10, 20, 30, np.inf])).tolist()
    [17.5, 25.0, inf]
    """
    ordered = np.sort(values, axis=-1)
    place = (ordered.shape[-1] - 1) * np.array([0.25, 0.5, 0.75])
    below, above = (ordered[..., side(place).astype(int)] for side in (np.floor, np.ceil))
    with np.errstate(invalid="ignore"):
        between = np.where(np.isinf(above), above, below + (above - below) * (place % 1))
    return np.moveaxis(between, -1, 0)


def arrival_quartiles(values: Iterable[Floats]) -> Floats:
    """For each row, the quartiles of its finite values, or infinity if it has none."""
    arrivals = (row[np.isfinite(row)] for row in values)
    return np.array([quartiles(row) if len(row) else [np.inf] * 3 for row in arrivals]).T


def wilson_interval(successes: Ints, runs: int) -> tuple[Floats, Floats]:
    """The 95% score interval of a success rate, which holds at 0 and 100% too (Wilson 1927)."""

    def low(count: Ints) -> Floats:
        spread = _Z * np.sqrt(count * (runs - count) / runs + _Z**2 / 4)
        return np.where(count > 0, (count + _Z**2 / 2 - spread) / (runs + _Z**2), 0.0)

    return low(successes), 1 - low(runs - successes)


def paired_test(differences: Floats) -> tuple[float, tuple[float, float]]:
    """The p of the paired t-test, and the 95% interval of the mean difference.

    Epochs are whole numbers and all misses look alike, so a few seeds can give equal differences
    by chance. The plain test would see no spread in them, and be certain. So one imaginary tie is
    added. The interval holds each value that the test, with its tie at that value, would accept.
    """
    from scipy import stats

    n, mean = len(differences), float(differences.mean())
    p = stats.ttest_1samp([0, *differences], 0).pvalue if differences.any() else 1
    t = stats.t.isf(ALPHA / 2, n)
    half = t * math.sqrt((n + 1) * differences.var() / (n**2 - t**2)) if n > t else math.inf
    return float(p), (mean - half, mean + half)


def paired_p(differences: Floats) -> Floats:
    """The p of ``paired_test`` for each row, without the 0.3 s that scipy.stats takes to load.

    >>> paired_p(np.array([[1.0, 1.0, 1.0], [0.0, 0.0, 0.0]])).round(3).tolist()
    [0.058, 1.0]
    """
    n, with_tie = differences.shape[-1], np.insert(differences, 0, 0.0, axis=-1)
    with np.errstate(invalid="ignore"):  # all ties give 0 / 0
        t = np.nan_to_num(with_tie.mean(axis=-1) / with_tie.std(axis=-1) * math.sqrt(n))
    return np.asarray(2 * special.stdtr(n, -np.abs(t)))


def pairs_among(count: Ints | int) -> Ints:
    """How many comparisons are hidden in picking the two ends of that many settings."""
    return np.asarray(count * (count - 1) // 2)
