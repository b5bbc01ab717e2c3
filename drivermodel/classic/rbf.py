"""A radial basis function network, grown by orthogonal least squares."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.linalg.blas import dger
from scipy.spatial.distance import cdist

from drivermodel.base.arrays import Floats, as_rows
from drivermodel.base.columns import Values
from drivermodel.base.errors import InputError, require_count, require_number
from drivermodel.neural.samples import frozen, numbers, pairs

#: Every sample is a candidate centre, so the memory grows with the square: 200 MB here.
MAX_SAMPLES = 5000
# A bump that differs by less than this from a sum of the chosen ones adds only rounding error.
_INDEPENDENT = 1e-7
_BUMPS_AT_ONCE = 1_000_000


@dataclass(frozen=True, eq=False)
class RBF:
    """Gaussian bumps, which fall to a half at ``spread`` from their centres, and a linear layer.

    >>> x = np.linspace(-1, 1, 21)
    >>> net = RBF.fit(x, np.sin(3 * x), spread=0.5, goal=1e-4)
    >>> bool(np.sum((net(x)[:, 0] - np.sin(3 * x)) ** 2) <= 1e-4)
    True
    """

    centres: Floats
    spread: float
    weights: Floats
    bias: Floats
    #: The sse with 0, 1, 2, ... centres.
    errors: Floats = field(repr=False)

    @classmethod
    def fit(
        cls,
        x: Values,
        t: Values,
        *,
        spread: float = 1.0,
        goal: float = 0.0,
        max_centres: int = MAX_SAMPLES,
    ) -> Self:
        """Add as a centre the sample that best explains what is left, until the sse is ``goal``.

        It stops sooner at ``max_centres``, or when no independent bump is left, as happens with
        too wide a ``spread``; ``errors[-1]`` is the sse reached. The method is that of Chen, Cowan
        and Grant (1991), and the arguments are those of MATLAB's ``newrb``.
        """
        inputs, targets = pairs(x, t)
        if len(inputs) > MAX_SAMPLES:
            raise InputError(f"x has {len(inputs):,} samples, past the limit of {MAX_SAMPLES:,}")
        spread = require_number("spread", spread, above=0)
        goal = require_number("goal", goal, least=0)
        max_centres = require_count("max_centres", max_centres)
        chosen: list[int] = []
        errors = [float(np.sum((targets - targets.mean(axis=0)) ** 2))]
        steps = _forward_selection(_bumps(inputs, inputs, spread), targets)
        while errors[-1] > goal and len(chosen) < max_centres and (step := next(steps, None)):
            chosen.append(step[0])
            errors.append(step[1])
        design = np.column_stack([np.ones(len(inputs)), _bumps(inputs, inputs[chosen], spread)])
        solution = np.linalg.lstsq(design, targets)[0]
        errors[-1] = float(np.sum((design @ solution - targets) ** 2))
        weights, bias = frozen(solution[1:].T), frozen(solution[0])
        return cls(frozen(inputs[chosen]), spread, weights, bias, frozen(np.array(errors)))

    def __call__(self, x: Values) -> Floats:
        """Outputs, ``(samples, outputs)``."""
        rows = as_rows("x", numbers("x", x), self.centres.shape[1])
        parts = np.array_split(rows, 1 + len(rows) * len(self.centres) // _BUMPS_AT_ONCE)
        sums = [_bumps(part, self.centres, self.spread) @ self.weights.T for part in parts]
        return np.vstack(sums) + self.bias


def _bumps(x: Floats, centres: Floats, spread: float) -> Floats:
    """``exp(-(sqrt(ln 2) * distance / spread)**2)``, samples x centres."""
    exponents: Floats = cdist(x / spread, centres / spread, "sqeuclidean")
    exponents *= -math.log(2)
    return np.exp(exponents, out=exponents)


def _forward_selection(candidates: Floats, targets: Floats) -> Iterator[tuple[int, float]]:
    """Yield the next row to choose and the sse with it, by modified Gram-Schmidt in place.

    As in ``newrb``, the bias has no part in the choice, but the sse is that of a fit with it.
    """
    floor = _INDEPENDENT**2 * np.einsum("ij,ij->i", candidates, candidates)
    left, ones = targets.copy(), np.ones((len(targets), 1))
    while True:
        squares = np.einsum("ij,ij->i", candidates, candidates)
        squares[squares <= floor] = np.inf
        gains = np.sum((candidates @ left) ** 2, axis=1) / squares
        best = int(gains.argmax())
        if not gains[best] > 0:
            return
        direction = candidates[best] / math.sqrt(squares[best])
        for columns in (left, ones):
            columns -= np.outer(direction, direction @ columns)
        yield best, float(np.sum((left - ones @ np.linalg.lstsq(ones, left)[0]) ** 2))
        dger(-1.0, direction, candidates @ direction, a=candidates.T, overwrite_a=True)
