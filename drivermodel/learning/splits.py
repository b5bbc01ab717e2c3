"""Which rows are held out, so that they tell the truth about data that were never seen.

Neighbouring rows of a log are near copies, so a log is cut into long blocks. In a sorted table,
such as a map on a grid, a block would be a whole slab of the map, so its rows are shuffled.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivermodel.base.arrays import Floats

FOLDS = 5
_TOO_BOLD = 1.5  # times the least squared error so far
_PLACES = (0.55, 0.2, 0.95, 0.4)  # of the held-out block within each quarter

Mask = NDArray[np.bool_]
#: Told the work done, the whole work, and a few words.
Progress = Callable[[int, int, str], None]


def is_sorted_table(x: Floats) -> bool:
    """Whether the rows are sorted by an input, while the other inputs do not move as signals do.

    Logs that were joined in the order of their speeds are sorted too, but they are not a table.
    """
    unsorted = [c for c in x.T if not ((c[1:] >= c[:-1]).all() or (c[1:] <= c[:-1]).all())]
    if len(unsorted) == x.shape[1]:
        return False
    if all(np.diff(column).var() > column.var() for column in unsorted):  # no row hints at the next
        return True
    levels = [len(np.unique(column)) for column in x.T]
    fills_a_grid = 2 * max(levels) <= len(x) <= math.prod(levels) <= 4 * len(x)
    return fills_a_grid and bool(np.diff(x, axis=0).any(axis=1).all())


class Splitter:
    """Cuts rows into blocks, or with a seed picks them at random."""

    def __init__(self, shuffle_seed: int | None = None) -> None:
        self._seed, self.shuffles = shuffle_seed, shuffle_seed is not None

    def folds(self, count: int) -> list[Any]:
        """An index to the rows of each fold. For a block that is a slice, which copies nothing."""
        ends = [count * k // FOLDS for k in range(FOLDS + 1)]
        blocks = list(map(slice, ends, ends[1:]))
        if not self.shuffles:
            return blocks
        order = self._order(np.arange(count))
        return [order[block] for block in blocks]

    def held_out(self, count: int, share: float) -> Mask:
        """A block in each quarter. Their places differ, so that repeated laps lose other parts."""
        held = np.zeros(count, bool)
        for k, place in enumerate(_PLACES):
            start = k + (1 - share) * place
            first, last = (round(count * end / len(_PLACES)) for end in (start, start + share))
            held[first:last] = True
        return self._order(held)

    def _order(self, labels: NDArray[Any]) -> NDArray[Any]:
        return np.random.default_rng(self._seed).permutation(labels) if self.shuffles else labels


def most_cautious(choices: Sequence[float], errors: Callable[[float], Iterable[float]]) -> float:
    """The first choice that the folds cannot tell from the best, by half a standard error.

    The choices run from cautious to bold. The search ends once they are clearly too bold.
    Each fold's error counts as a ratio, so that one wild stretch does not drown the other folds.
    """
    table: list[list[float]] = []
    for choice in choices:
        table.append(list(errors(choice)))
        if sum(table[-1]) > _TOO_BOLD * min(map(sum, table)):
            break
    logarithms = np.log(np.maximum(table, 1e-300))
    excess = logarithms - logarithms[np.sum(table, axis=1).argmin()]
    doubt = excess.std(axis=1, ddof=1) / math.sqrt(FOLDS) / 2
    return choices[int(np.argmax(excess.mean(axis=1) <= doubt))]


def silent(done: int, total: int, note: str) -> None:
    """Progress that is not shown."""
