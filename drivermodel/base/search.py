"""Searching for the inputs at which a function is greatest, such as an error."""

from collections.abc import Callable

import numpy as np

from drivermodel.base.arrays import Floats

Function = Callable[[Floats], Floats]

_TRIES = 12  # for each climber in each round
_REACHES = np.geomspace(0.03, 1e-7, 50)  # of a step in each round, as a share of the ranges


def climb(height: Function, probes: Floats, low: Floats, high: Floats, climbers: int) -> Floats:
    """Where the highest probes get to in ever smaller random steps uphill, the highest first."""

    def highest(x: Floats) -> Floats:
        return x[np.argsort(-height(x), kind="stable")[:climbers]]

    random, x = np.random.default_rng(0), highest(probes.clip(low, high))
    for reach in _REACHES:
        moves = random.normal(0, reach * (high - low), (_TRIES, *x.shape))
        moves *= random.random(moves.shape) < 0.7  # some keep to a ridge along an axis
        tries = np.vstack([x[None], x + moves]).clip(low, high)
        best = height(tries.reshape(-1, len(low))).reshape(len(tries), -1).argmax(axis=0)
        x = tries[best, np.arange(len(x))]
    return highest(x)
