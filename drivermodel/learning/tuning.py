"""Tuning a rule base to data: its conclusions, and then its terms.

The terms of a variable move by stretching its axis between their corners and centres. So they stay
valid and in order, corners that met still meet, and no hole opens. Levenberg-Marquardt finds the
stretches. Sugeno conclusions are solved anew at each step (variable projection: Kaufman 1975).
"""

from collections.abc import Iterator, Sequence

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.shapes import SHAPES
from drivermodel.fuzzy.terms import Term
from drivermodel.fuzzy.variable import Variable
from drivermodel.learning.conclusions import Corrections, errors_of, ridge
from drivermodel.learning.samples import Rows
from drivermodel.learning.splits import Progress, Splitter

_ROWS = 2500  # are enough to place the terms
_STRETCH, _RESIZE = 1.5, 0.7  # the most that the logarithm of a gap, or of a width, may change
_NUDGE = 0.02  # for slopes by differences; a Mamdani output, being sampled, misses a finer one
_GAIN = 0.1  # the share of the squared error that moved terms must remove from unseen rows
_PATIENCE = 3


def tune(
    start: RuleBase,
    rows: Rows,
    splitter: Splitter,
    penalty: float | None,
    steps: int,
    progress: Progress,
) -> tuple[RuleBase, list[float]]:
    """The tuned rules, and the penalty on each Sugeno output."""
    outputs = range(len(start.outputs) if start.kind == "sugeno" else 0)
    corrections = [Corrections(start, k, rows) for k in outputs]
    progress(0, steps + 1, "choosing the penalty")
    folds = splitter.folds(len(rows.x))
    # It is not chosen again later: moved terms have seen the folds, and would flatter a low one.
    penalties = [
        one.best_penalty(start, rows, folds) if penalty is None else penalty for one in corrections
    ]
    problem = _Problem(start, corrections, penalties, rows.y.std(axis=0))

    few = rows.thinned(_ROWS)
    unseen = splitter.held_out(len(few.x), 0.25)
    scores, tried = [], []
    for step, (moves, rules) in zip(
        range(steps + 1), problem.descend(few.at(~unseen)), strict=False
    ):
        progress(step + 1, steps + 1, "moving the terms")
        scores.append(np.square(problem.errors(rules, few.at(unseen))).sum())
        tried.append(moves)
        if step >= _PATIENCE and min(scores[-_PATIENCE:]) > 0.98 * min(scores[:-_PATIENCE]):
            break
    best = int(np.argmin(scores)) if min(scores) < (1 - _GAIN) * scores[0] else 0
    return problem.fit(tried[best], rows)[0], penalties


class _Axis:
    """The ways in which a variable's terms can move: a stretch of each gap, and each width."""

    def __init__(self, variable: Variable) -> None:
        self.variable = variable
        shapes = [SHAPES[term.shape] for term in variable.terms]
        self._numbers = np.array([p for term in variable.terms for p in term.parameters])
        self._is_place = np.array([role == "place" for s in shapes for role in s.roles], bool)
        # A corner at an end of the range stays there. A centre leaves no hole, and may pass it.
        margin = 0 if any(s.has_sides for s in shapes) else (variable.high - variable.low) / 2
        ends = variable.low - margin, variable.high + margin
        self._marks = np.unique(np.clip([*ends, *self._numbers[self._is_place]], *ends))
        self.limits = [_STRETCH] * (len(self._marks) - 1) + [_RESIZE] * sum(~self._is_place)

    def moved(self, moves: Floats) -> Variable:
        one, marks, numbers = self.variable, self._marks, self._numbers.copy()
        if not moves.any():
            return one
        stretches, resizes = np.split(np.exp(moves), [len(marks) - 1])
        reached = np.cumsum([0, *np.diff(marks) * stretches])
        new_marks = np.interp(reached, reached[[0, -1]], marks[[0, -1]])
        inside = self._is_place & (marks[0] < numbers) & (numbers < marks[-1])
        numbers[inside] = np.interp(numbers[inside], marks, new_marks)
        numbers[~self._is_place] *= resizes
        rest = iter(numbers.tolist())
        terms = [Term(t.name, t.shape, [next(rest) for _ in t.parameters]) for t in one.terms]
        return Variable(one.name, one.low, one.high, terms, one.unit, clamp=one.clamp)


class _Problem:
    """The rules and their cost, as functions of the moves of all terms."""

    def __init__(
        self,
        start: RuleBase,
        corrections: Sequence[Corrections],
        penalties: Sequence[float],
        spread: Floats,
    ) -> None:
        self._start, self._spread = start, spread
        self._linear = list(zip(corrections, penalties, strict=True))
        variables = (*start.inputs, *start.outputs)
        self._axes = [_Axis(one) for one in variables if isinstance(one, Variable)]
        self._limits = np.concatenate([axis.limits for axis in self._axes])

    def errors(self, rules: RuleBase, rows: Rows) -> Floats:
        """In standard deviations of each target, so that units do not matter."""
        return errors_of(rules, rows) / self._spread

    def fit(self, moves: Floats, rows: Rows) -> tuple[RuleBase, float]:
        """The rules with these terms and the best conclusions for them, and their cost."""
        rules = self._moved(self._start, moves)
        if not self._linear:
            return rules, np.square(self.errors(rules, rows)).mean(axis=0).sum()
        outputs, costs = zip(*(one.fit(rules, rows, p) for one, p in self._linear), strict=True)
        return rules.changed(outputs=outputs), (costs / self._spread**2).sum()

    def descend(self, rows: Rows) -> Iterator[tuple[Floats, RuleBase]]:
        """The start, and then the result of each step, until none lowers the cost."""
        moves, damping = np.zeros(len(self._limits)), 0.01
        rules, cost = self.fit(moves, rows)
        while True:
            yield moves, rules
            matrix, slope = self._normal_equations(rules, moves, rows)
            for _ in range(6):
                step = ridge(matrix, slope, damping * cost * len(rows.x))
                trial = np.clip(moves + step, -self._limits, self._limits)
                trial_rules, trial_cost = self.fit(trial, rows)
                if trial_cost < cost:
                    moves, rules, cost, damping = trial, trial_rules, trial_cost, damping / 3
                    break
                damping *= 10
            else:
                return

    def _normal_equations(
        self, rules: RuleBase, moves: Floats, rows: Rows
    ) -> tuple[Floats, Floats]:
        errors, nudges = self.errors(rules, rows), _NUDGE * np.eye(len(moves))
        nudged = [self.errors(self._moved(rules, moves + nudge), rows) for nudge in nudges]
        jacobian = (errors - np.array(nudged)) / _NUDGE  # by move, row and output
        flat = jacobian.reshape(len(moves), -1)
        matrix = flat @ flat.T
        for k, (one, penalty) in enumerate(self._linear):  # less what the conclusions can do anyway
            features = one.features(rules, rows.x)
            shared = features @ jacobian[:, :, k].T
            matrix -= shared.T @ ridge(features @ features.T, shared, penalty * len(rows.x))
        return matrix, flat @ errors.ravel()

    def _moved(self, rules: RuleBase, moves: Floats) -> RuleBase:
        parts = np.split(
            moves, np.cumsum([len(axis.limits) for axis in self._axes[:-1]], dtype=int)
        )
        variables, inputs = list(map(_Axis.moved, self._axes, parts)), len(rules.inputs)
        return rules.changed(inputs=variables[:inputs], outputs=variables[inputs:] or rules.outputs)
