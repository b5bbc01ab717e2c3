"""What makes one setting better than another, and whether the seeds bear that out.

A run that reaches its goal stops there, so its error tells only where it happened to stop. Runs
with the same goal therefore race: arriving beats missing, and sooner beats later. Errors decide
where there is no race, because both runs missed or because their goals differ.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from drivermodel.base.arrays import Floats, Ints
from drivermodel.study.statistics import ALPHA, arrival_quartiles, paired_p, pairs_among, quartiles

#: A net that learns a user's samples by heart reaches the goal too. So the goal counts only while
#: the test error is within this many times the goal.
TEST_MARGIN = 3
# In a test, a run that missed counts as arriving after this many times the epoch limit.
_MISS = 2
_ERROR_RANGE = 1e-32, 1e32  # an exact fit and an overflow have no logarithm


@dataclass(frozen=True, eq=False)
class Scores:
    """How the runs did. Each array has a row for each setting."""

    #: For each seed, the epochs to the goal, or infinity.
    epochs: Floats
    errors: Floats
    #: The same number for settings that have the same goal and tolerance.
    goals: Ints
    epoch_limits: Ints
    #: The largest error with which reaching the goal still counts.
    allowed_errors: Floats

    @cached_property
    def arrivals(self) -> Floats:
        """``epochs``, with every run a miss in a setting whose median error is not allowed."""
        counts = quartiles(self.errors)[1] <= self.allowed_errors
        return np.where(counts[:, None], self.epochs, np.inf)

    @property
    def has_overfit(self) -> bool:
        """Whether some run reached its goal, and that does not count."""
        return bool((self.arrivals != self.epochs).any())

    @cached_property
    def order(self) -> Ints:
        """The settings, best first: by how often they arrive, then how soon, or else by error."""
        arrived, error = np.isfinite(self.arrivals), quartiles(self.errors)[1]
        successes, seeds = pd.Series(arrived.sum(axis=1)), arrived.shape[1]
        keys = {
            "how often, luck aside": -successes.groupby(self.goals).transform(_levelled, seeds),
            "how soon": arrival_quartiles(self.arrivals)[1],
            "how often": -successes,
            "all epochs": self.arrivals.sum(axis=1, where=arrived),
            "error": np.where(successes, 0, error),
        }
        order = pd.DataFrame(keys).sort_values(list(keys)).index.to_numpy()
        # Different goals are merged by error, but no setting passes one that won its own race.
        level = pd.Series(error[order]).groupby(self.goals[order]).cummax()
        return order[np.argsort(level.to_numpy(), kind="stable")]

    def log_ratios(self, a: Ints | int, b: Ints | int) -> tuple[Floats, NDArray[np.bool_]]:
        """For each seed, the logarithm of ``a``'s cost over ``b``'s, and whether they raced."""
        same_goal = (self.goals[a] == self.goals[b])[..., None]
        one_arrived = np.isfinite(np.minimum(self.epochs[a], self.epochs[b]))
        allowed = np.maximum(self.errors[a], self.errors[b]) <= self.allowed_errors[a, None]
        raced = same_goal & one_arrived & allowed
        miss = _MISS * np.maximum(self.epoch_limits[a], self.epoch_limits[b])[..., None] + 1

        def cost(k: Ints | int) -> Floats:
            epochs = np.clip(self.epochs[k], 0.5, miss)  # a net may start within its goal
            errors = np.fmin(self.errors[k], _ERROR_RANGE[1]).clip(min=_ERROR_RANGE[0])
            return np.log(np.where(raced, epochs, errors))

        return cost(a) - cost(b), raced

    @cached_property
    def tied(self) -> NDArray[np.bool_]:
        """For each setting, whether the seeds fail to show that it is worse than the best.

        The best was picked from these same runs, so any pair of settings could have come to be
        compared. Each p is multiplied by the number of pairs, counted as in Holm's method among
        the settings that have not been ruled out yet.
        """
        count = len(self.goals)
        ratios, _ = self.log_ratios(np.arange(count), self.order[0])
        p = np.where(ratios.mean(axis=1) > 0, paired_p(ratios), 1.0)
        clearest = np.argsort(p)
        corrected = np.maximum.accumulate(p[clearest] * pairs_among(np.arange(count, 0, -1)))
        return np.asarray((p == 1) | (corrected[np.argsort(clearest)] >= ALPHA))


def _levelled(successes: "pd.Series[int]", seeds: int) -> "pd.Series[int]":
    """Raise each count to a higher one that is near it, so that no lucky seed decides.

    By chance alone, a count has a standard deviation of up to half the root of ``seeds``.

    >>> _levelled(pd.Series([10, 9, 8, 7, 5, 0]), seeds=10).tolist()
    [10, 10, 8, 8, 5, 0]
    """
    levels, leader = {}, successes.max()
    for count in sorted(set(successes), reverse=True):
        if leader - count > math.sqrt(seeds) / 2:
            leader = count
        levels[count] = leader
    return successes.map(levels)
