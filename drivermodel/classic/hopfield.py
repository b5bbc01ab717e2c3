"""Hopfield's associative memory."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.columns import Values
from drivermodel.base.errors import InputError, require_count
from drivermodel.neural.samples import finite_rows, frozen, numbers, table

#: The weights grow with the square of the units: 200 MB here.
MAX_UNITS = 5000


@dataclass(frozen=True, eq=False)
class Hopfield:
    """Two-state units that settle into a stored pattern near the one they are given.

    One unit at a time takes the sign of its net input, and keeps its state on a tie, until none
    changes. It holds about 0.14 random patterns for each unit, and far fewer similar ones.

    >>> memory = Hopfield.fit([[1, 1, 1, 0, 0, 0], [1, 0, 1, 0, 1, 0]])
    >>> memory([0, 1, 1, 0, 0, 0]).tolist()
    [[1.0, 1.0, 1.0, 0.0, 0.0, 0.0]]
    """

    #: Whole numbers, not divided by the count of units, so that a tie is exact.
    weights: Floats
    #: How a unit that is off is written: 0 or -1, as in the stored patterns.
    off: float

    @classmethod
    def fit(cls, patterns: Values) -> Self:
        """Store patterns of 0 and 1, or of -1 and 1, one a row, by Hebb's rule."""
        rows = table("patterns", np.atleast_2d(numbers("patterns", patterns)))
        off = -1.0 if rows.min() < 0 else 0.0
        if not np.isin(rows, (off, 1)).all():
            raise InputError("patterns must hold only 0 and 1, or only -1 and 1")
        require_count("the number of units", rows.shape[1], 1, MAX_UNITS)
        signs = np.where(rows == 1, 1.0, -1.0)
        weights = signs.T @ signs
        np.fill_diagonal(weights, 0)
        return cls(frozen(weights), off)

    def __call__(self, x: Values, seed: int = 0) -> Floats:
        """The state in which each row settles; ``seed`` shuffles the order of the units."""
        return self._written(deque(self._settle(self._signs(x), seed), maxlen=1)[0])

    def path(self, x: Values, seed: int = 0) -> Floats:
        """The states through which one pattern settles: a row for the start, and for each flip."""
        signs = self._signs(x)
        if len(signs) != 1:
            raise InputError(f"a path starts from one pattern, not {len(signs)}")
        return np.vstack([self._written(state) for state in self._settle(signs, seed)])

    def energy(self, x: Values) -> Floats:
        """``-s W s / 2`` for each row, with ``s`` its states as -1 and 1. Every flip lowers it."""
        signs = self._signs(x)
        energies: Floats = -0.5 * np.sum(signs @ self.weights * signs, axis=1)
        return energies

    def _settle(self, signs: Floats, seed: int) -> Iterator[Floats]:
        """Yield ``signs``, changed in place, at the start and after each flip."""
        rng = np.random.default_rng(require_count("seed", seed, 0))
        yield signs
        while (signs @ self.weights * signs < 0).any():
            for unit in rng.permutation(len(self.weights)):
                opposed = signs @ self.weights[unit] * signs[:, unit] < 0
                if opposed.any():
                    signs[opposed, unit] *= -1
                    yield signs

    def _signs(self, x: Values) -> Floats:
        """Each value, which may be grey, as the nearer of the two states."""
        return np.where(finite_rows("x", x, len(self.weights)) > (self.off + 1) / 2, 1.0, -1.0)

    def _written(self, signs: Floats) -> Floats:
        return np.where(signs > 0, 1.0, self.off)
