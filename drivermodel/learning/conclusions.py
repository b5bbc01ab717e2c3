"""Sugeno conclusions by least squares.

Given the terms, an output is linear in its conclusions. Each gets a correction under a ridge
penalty, so a rule that no sample visits keeps the conclusion that it started with.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from drivermodel.base.arrays import Floats, Ints
from drivermodel.base.errors import InputError
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.sugeno import SugenoOutput
from drivermodel.fuzzy.variable import Variable
from drivermodel.learning.samples import Rows
from drivermodel.learning.splits import FOLDS, FoldErrors, Labels

MAX_COEFFICIENTS = 3200
#: Beside the mean squared error, on slopes by standard deviations and on heights.
PENALTIES = np.logspace(1, -11, 25).tolist()
_ROUNDING = 1e-14  # the least penalty, which keeps the equations solvable
_BLOCK = 1 << 19  # numbers in a block of features, so that memory does not grow with the rows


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


def homes(inputs: Sequence[Variable], conditions: Sequence[Sequence[int]]) -> Floats:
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
    visited = np.flatnonzero(matrix.diagonal())
    system = matrix.take(visited, axis=0).take(visited, axis=1)
    system.flat[:: len(visited) + 1] += max(penalty, _ROUNDING * system.trace())
    solution = np.zeros_like(right)
    factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
    solution[visited] = cho_solve(factor, right[visited], check_finite=False)
    return solution


class Corrections:
    """Corrections to the conclusions of one output.

    A correction is a height, and slopes about its rule's own home. About a common origin, the
    penalty would let a far rule fit its height by a steep slope, which then extrapolates.
    """

    def __init__(self, rules: RuleBase, output: int, rows: Rows) -> None:
        start = rules.outputs[output]
        assert isinstance(start, SugenoOutput)
        require_solvable(len(start.terms), len(rules.inputs))
        self._output, self._start, self._spread = output, start, rows.x.std(axis=0)
        concluded = [rule.conclusions[output] - 1 for rule in rules.rules]
        self._concludes = 1.0 * np.equal.outer(concluded, np.arange(len(start.terms)))
        sums = self._concludes.T @ homes(rules.inputs, [rule.conditions for rule in rules.rules])
        means = sums / np.maximum(self._concludes.sum(axis=0), 1)[:, None]
        self._homes = np.column_stack([means / self._spread, np.zeros(len(means))])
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
        scaled = np.vstack([(x / self._spread).T, np.ones(len(x))])
        table = scaled[inputs]
        table -= self._homes[terms, inputs, None]
        table *= shares[terms]
        return table, np.flatnonzero(free[self._free])

    def products(self, rules: RuleBase, rows: Rows) -> Floats:
        """``T @ T.T``, where ``T`` holds the features, and below them the error of the rules."""
        total = np.zeros((self._free.sum() + 1,) * 2)
        for block in _blocks(rows, self._free.size):
            features, places = self.features(rules, block.x)
            table = np.vstack([features, errors_of(rules, block)[:, self._output]])
            total[np.ix_(*[np.append(places, -1)] * 2)] += table @ table.T
        return total

    def fold_errors(self, rules: RuleBase, rows: Rows, folds: Labels) -> FoldErrors:
        """For any penalty, the squared error with which the other folds predict each fold."""
        parts = [self.products(rules, rows.at(folds == k)) for k in range(FOLDS)]
        visited = [*np.flatnonzero(sum(part.diagonal()[:-1] for part in parts)), -1]
        parts = [part[np.ix_(visited, visited)] for part in parts]
        whole = sum(parts[1:], parts[0])

        def errors(penalty: float) -> Iterator[float]:
            for part in parts:
                weights = np.append(_solved(whole - part, penalty * len(rows.x)), -1)
                yield weights @ part @ weights

        return errors

    def fit(self, rules: RuleBase, rows: Rows, penalty: float) -> tuple[SugenoOutput, float]:
        """The corrected output, and its mean squared error plus its penalty."""
        products = self.products(rules, rows)
        corrections = _solved(products, penalty * len(rows.x))
        change = np.zeros(self._free.shape)
        change[self._free] = corrections
        change[:, -1] -= (change * self._homes).sum(axis=1)
        change[:, :-1] /= self._spread
        one = self._start
        planes = one.planes(len(rules.inputs)) + change
        levels = zip(one.names, map(np.extract, self._free, planes), strict=True)
        cost = (products[-1, -1] - corrections @ products[:-1, -1]) / len(rows.x)
        return SugenoOutput(one.name, one.low, one.high, levels, one.unit), max(cost, 0.0)


def unsupported(rules: RuleBase, rows: Rows) -> tuple[int, ...]:
    """The rules, counted from 1, whose shares of all rows add up to less than one row."""
    support = np.zeros(len(rules.rules))
    for block in _blocks(rows, len(rules.rules)):
        strengths = rules.strengths(block.x)
        support += 1 / np.maximum(strengths.sum(axis=1), 1e-300) @ strengths
    return tuple((1 + np.flatnonzero(support < 1)).tolist())


def _solved(products: Floats, penalty: float) -> Floats:
    return ridge(products[:-1, :-1], products[:-1, -1], penalty)


def _blocks(rows: Rows, width: int) -> Iterator[Rows]:
    size = max(math.ceil(_BLOCK / width), 1000)
    return (rows.at(slice(start, start + size)) for start in range(0, len(rows.x), size))
