"""Sugeno conclusions by least squares.

Given the terms, an output is linear in its conclusions. Each gets a correction under a ridge
penalty, so a rule that no sample visits keeps the conclusion that it started with.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_factor, cho_solve

from drivermodel.base.arrays import Floats, Ints
from drivermodel.base.errors import InputError
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.sugeno import SugenoOutput
from drivermodel.fuzzy.variable import Variable
from drivermodel.learning.rows import Rows

MAX_COEFFICIENTS = 3200
#: Beside the mean squared error, on the squares of heights and of slopes.
PENALTIES = np.logspace(1, -11, 13).tolist()
_ROUNDING = 1e-14  # the least penalty, which keeps the equations solvable
# A slope is measured over this many standard deviations of its input. That makes slopes costlier
# than heights, as they should be: a wrong slope does ever more harm beyond the data.
_REACH = 10


def require_solvable(rules: int, inputs: int) -> None:
    """Refuse more conclusions than can be solved for in reasonable time and memory."""
    if rules * (inputs + 1) > MAX_COEFFICIENTS:
        raise InputError(
            f"{rules:,} rules are past the limit of {MAX_COEFFICIENTS // (inputs + 1):,} for "
            f"{inputs} inputs; use fewer `terms=`, or place a few rules with `clusters=`"
        )


def errors_of(rules: RuleBase, rows: Rows) -> Floats:
    """The targets less the outputs, without a warning at each trial if the rules have holes."""
    outputs = rules.infer(rows.x)
    middles = [(one.low + one.high) / 2 for one in rules.outputs]
    return rows.y - np.where(np.isnan(outputs), middles, outputs)


def homes(inputs: Sequence[Variable], conditions: ArrayLike) -> Floats:
    """For each rule, the point nearest to the middle of the ranges at which its terms peak."""
    columns = []
    for variable, terms in zip(inputs, np.transpose(conditions), strict=True):
        middle, knots = (variable.low + variable.high) / 2, variable.knots
        knots = knots[np.argsort(np.abs(knots - middle))]
        peaks = np.array([middle, *knots[variable(knots).round(9).argmax(axis=0)]])
        columns.append(peaks[np.maximum(terms, 0)])
    return np.column_stack(columns)


def ridge(matrix: Floats, right: Floats, penalty: float) -> Floats:
    """The solution of ``(matrix + penalty * I) @ solution = right``."""
    system = matrix.copy()
    system.flat[:: len(system) + 1] += max(penalty, _ROUNDING * system.trace(), 1e-300)
    factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
    return cho_solve(factor, right, check_finite=False)


class Equations:
    """The normal equations of each fold, for the corrections that some row has a say in.

    A fold's part is ``T @ T.T``, where ``T`` holds its features, and below them its errors.
    """

    def __init__(self, parts: Sequence[Floats], rows: int) -> None:
        self.visited = np.flatnonzero(sum(part.diagonal()[:-1] for part in parts))
        kept, self._rows = np.append(self.visited, -1), rows
        self._parts = [part.take(kept, axis=0).take(kept, axis=1) for part in parts]
        self._whole = sum(self._parts[1:], self._parts[0])

    def solve(self, penalty: float) -> tuple[Floats, float]:
        """The corrections, and their mean squared error plus their penalty."""
        weights = self._weights(self._whole, penalty)
        return weights[:-1], max(-weights @ self._whole[-1] / self._rows, 0.0)

    def fold_errors(self, penalty: float) -> Iterator[float]:
        """Each fold's share of the mean squared error, when the other folds predict it."""
        for part in self._parts:
            weights = self._weights(self._whole - part, penalty)
            yield float(weights @ part @ weights) / self._rows

    def _weights(self, products: Floats, penalty: float) -> Floats:
        return np.append(ridge(products[:-1, :-1], products[-1, :-1], penalty * self._rows), -1)


class Corrections:
    """Corrections to the conclusions of one output.

    A correction is a height, and slopes about its rule's own home. About a common origin, the
    penalty would let a far rule fit its height by a steep slope, which then extrapolates.
    """

    def __init__(self, rules: RuleBase, output: int, spreads: Floats) -> None:
        start = rules.outputs[output]
        assert isinstance(start, SugenoOutput)
        require_solvable(len(start.terms), len(rules.inputs))
        self._output, self._start, self._reach = output, start, _REACH * spreads
        # Rules may share a conclusion. Its home is then the mean of theirs.
        concluded = [rule.conclusions[output] - 1 for rule in rules.rules]
        self._concludes = 1.0 * np.equal.outer(concluded, np.arange(len(start.terms)))
        sums = self._concludes.T @ homes(rules.inputs, [rule.conditions for rule in rules.rules])
        means = sums / np.maximum(self._concludes.sum(axis=0), 1)[:, None]
        self._homes = np.column_stack([means / self._reach, np.zeros(len(means))])
        # For each conclusion, which of its slopes and its height may change.
        self._free = np.ones((len(start.terms), len(rules.inputs) + 1), bool)
        self._free[[term.shape == "constant" for term in start.terms], :-1] = False

    def features(self, rules: RuleBase, x: Floats) -> tuple[Floats, Ints]:
        """The change of the output at ``x`` by each number that matters there, and its place."""
        shares = self._concludes.T @ rules.strengths(x).T
        if rules.defuzzifier == "wtaver":
            shares /= np.maximum(shares.sum(axis=0), 1e-300)
        shares[shares < 1e-30] = 0  # their products would be subnormal numbers, which are slow
        free = self._free & shares.any(axis=1, keepdims=True)
        terms, inputs = np.nonzero(free)
        scaled = np.vstack([(x / self._reach).T, np.ones(len(x))])
        table = scaled[inputs]
        table -= self._homes[terms, inputs, None]
        table *= shares[terms]
        return table, np.flatnonzero(free[self._free])

    def equations(self, rules: RuleBase, folds: Iterable[Rows]) -> Equations:
        """For these rules, which have the starting conclusions but may have other terms."""
        parts, count = [], 0
        for rows in folds:
            part = np.zeros((self._free.sum() + 1,) * 2)
            for block in rows.blocks(self._free.size):
                features, places = self.features(rules, block.x)
                table = np.vstack([features, errors_of(rules, block)[:, self._output]])
                places = np.append(places, -1)
                part[np.ix_(places, places)] += table @ table.T
            parts.append(part)
            count += len(rows.x)
        return Equations(parts, count)

    def applied(self, equations: Equations, penalty: float) -> tuple[SugenoOutput, float]:
        """The corrected output in the data's own units, and its cost."""
        corrections, cost = equations.solve(penalty)
        change = np.zeros(self._free.shape)
        change.flat[np.flatnonzero(self._free)[equations.visited]] = corrections
        change[:, -1] -= (change * self._homes).sum(axis=1)
        change[:, :-1] /= self._reach
        one = self._start
        planes = one.planes(len(self._reach)) + change
        levels = [plane[free] for plane, free in zip(planes, self._free, strict=True)]
        terms = zip(one.names, levels, strict=True)
        return SugenoOutput(one.name, one.low, one.high, terms, one.unit), cost


def unsupported(rules: RuleBase, rows: Rows) -> tuple[int, ...]:
    """The rules, counted from 1, whose shares of all rows add up to less than one row."""
    support = np.zeros(len(rules.rules))
    for block in rows.blocks(len(rules.rules)):
        strengths = rules.strengths(block.x)
        support += 1 / np.maximum(strengths.sum(axis=1), 1e-300) @ strengths
    return tuple((1 + np.flatnonzero(support < 1)).tolist())
