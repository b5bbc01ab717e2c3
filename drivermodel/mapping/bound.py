"""Prove how wrong a mapping can be anywhere in its range.

The range is cut into cells at the terms' knots. On each cell the net's outputs and the terms are
enclosed, which bounds the error from above; errors measured at points bound the worst one from
below. A cell is split until its bound is hardly above the worst measured error.
"""

import heapq
import itertools
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.fuzzy.outline import chord_gap
from drivermodel.fuzzy.variable import Variable
from drivermodel.mapping.enclosure import EPSILON, enclose
from drivermodel.neural.network import Network, outputs_for

_RELATIVE_SLACK, _ABSOLUTE_SLACK = 0.02, 5e-10
_FIRST_CELLS, _PIECES = 128, 4
# In cells times neurons: what one batch holds, to stay in cache, and about ten seconds' work.
_BATCH, _BUDGET = 30_000, 100_000_000


class WorstError(NamedTuple):
    """No membership is off by more than ``bound``; that of ``term`` at ``at`` nearly is."""

    bound: float
    at: float
    term: str


def prove_worst_error(variable: Variable, network: Network) -> WorstError:
    """Bound the error of the mapping that is made of these two."""
    edges = np.union1d(np.linspace(variable.low, variable.high, _FIRST_CELLS + 1), variable.knots)
    neurons = sum(network.sizes)
    # However wide the net, a batch is worth a call, and each first cell can be split some times.
    batch, budget = max(32, _BATCH // neurons), max(_BUDGET // neurons, 100 * len(edges))
    measured, bound, queue = WorstError(-1.0, variable.low, ""), 0.0, _Queue(batch)
    queue.add(np.column_stack([edges[:-1], edges[1:]]), np.ones(len(edges) - 1))
    for cells in queue:
        ceilings, found = _examine(variable, network, cells)
        measured = max(measured, found, key=lambda error: error.bound)
        slack = max(_RELATIVE_SLACK * measured.bound, _ABSOLUTE_SLACK)
        split = (ceilings > measured.bound + slack) & (budget > 0)
        bound = max(bound, measured.bound, ceilings[~split].max(initial=0))
        queue.add(_pieces(cells[split]), ceilings[split].repeat(_PIECES))
        budget -= _PIECES * int(split.sum())
    if bound > measured.bound + slack:
        warnings.warn(
            f"the worst error is between {measured.bound:.3g} and {bound:.3g}; "
            "the net or its terms are too steep to narrow that down",
            stacklevel=2,
        )
    return measured._replace(bound=float(bound))


class _Queue:
    """Batches of cells, the most suspect first: finding the worst error early spares the rest."""

    def __init__(self, batch: int) -> None:
        self._batch, self._tickets = batch, itertools.count()
        self._heap: list[tuple[float, int, Floats]] = []

    def add(self, cells: Floats, suspicion: Floats) -> None:
        order = np.argsort(-suspicion, kind="stable")
        for start in range(0, len(order), self._batch):
            part = order[start : start + self._batch]
            heapq.heappush(self._heap, (-suspicion[part[0]], -next(self._tickets), cells[part]))

    def __iter__(self) -> Iterator[Floats]:
        while self._heap:
            yield heapq.heappop(self._heap)[2]


def _pieces(cells: Floats) -> Floats:
    edges = np.linspace(cells[:, 0], cells[:, 1], _PIECES + 1, axis=1)
    return np.column_stack([edges[:, :-1].ravel(), edges[:, 1:].ravel()])


@np.errstate(all="ignore")  # an enclosure that overflows is ignored, and its cell is split
def _examine(variable: Variable, network: Network, cells: Floats) -> tuple[Floats, WorstError]:
    """A ceiling on each cell's error, and the worst error at the cells' ends and middles."""
    starts, ends = cells.T
    middles = starts + (ends - starts) / 2
    points = np.concatenate([starts, middles, ends])
    exact = variable(points)
    limits = np.array([variable.low, variable.high])
    errors = np.nan_to_num(np.abs(outputs_for(network, points[:, None], limits) - exact), nan=1.0)
    point, term = np.unravel_index(errors.argmax(), errors.shape)
    found = WorstError(float(errors[point, term]), float(points[point]), variable.names[term])

    left, _, right = np.split(exact, 3)
    stray = chord_gap(variable, starts, ends) + 32 * EPSILON
    y = enclose(network, *((cells.T - variable.low) / (variable.high - variable.low)))
    offset = y.centre + y.bend / 2 - (left + right) / 2
    spread = np.abs(y.slope - (right - left) / 2) + np.abs(y.bend) / 2 + y.doubt + stray
    # Outputs are held within [0, 1], which limits the error on each side.
    over = np.fmin(spread + offset, 1 - np.maximum(np.minimum(left, right) - stray, 0))
    under = np.fmin(spread - offset, np.minimum(np.maximum(left, right) + stray, 1))
    has_inside = (starts < middles) & (middles < ends)  # or else its two floats were measured
    return np.where(has_inside, np.maximum(over, under).max(axis=1), 0.0), found
