"""Rows of inputs and targets, and their statistics in memory that does not grow with them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from drivermodel.base.arrays import Floats

_BLOCK = 1 << 18  # numbers that are worked on at a time


class Rows(NamedTuple):
    """Inputs and targets, one sample a row."""

    x: Floats
    y: Floats

    def at(self, chosen: Any) -> "Rows":
        return Rows(self.x[chosen], self.y[chosen])

    def without(self, chosen: Any) -> "Rows":
        return Rows(np.delete(self.x, chosen, axis=0), np.delete(self.y, chosen, axis=0))

    def thinned(self, most: int) -> "Rows":
        """At most that many rows, in order. They are irregular, so that no period is met."""
        if len(self.x) <= most:
            return self
        return self.at(np.sort(np.random.default_rng(0).choice(len(self.x), most, replace=False)))

    def blocks(self, width: int) -> Iterator["Rows"]:
        """The rows in blocks, for work that makes ``width`` numbers of each."""
        size = max(_BLOCK // width, 1000)
        return (self.at(slice(start, start + size)) for start in range(0, len(self.x), size))

    def covariance(self) -> Floats:
        """The covariances of all columns: the inputs, and then the targets."""
        means = np.concatenate([self.x.mean(axis=0), self.y.mean(axis=0)])
        centred = (np.hstack(block) - means for block in self.blocks(len(means)))
        return np.asarray(sum(table.T @ table for table in centred) / len(self.x))

    def spreads(self) -> list[Floats]:
        """The standard deviations of the inputs, and those of the targets."""
        return np.split(np.sqrt(self.covariance().diagonal()), [self.x.shape[1]])

    def plane(self) -> Floats:
        """The least-squares plane of each target as a column: its slopes, then its constant."""
        inputs, covariance = self.x.shape[1], self.covariance()
        spread = np.sqrt(covariance.diagonal()[:inputs, None])
        scaled = covariance[:inputs] / spread
        correlations, right = scaled[:, :inputs] / spread.T, scaled[:, inputs:]
        slopes = np.linalg.lstsq(correlations, right, rcond=1e-12)[0] / spread
        return np.vstack([slopes, self.y.mean(axis=0) - self.x.mean(axis=0) @ slopes])

    def less(self, plane: Floats) -> "Rows":
        """These rows, with what a plane leaves of each target."""
        return Rows(self.x, self.y - self.x @ plane[:-1] - plane[-1])
