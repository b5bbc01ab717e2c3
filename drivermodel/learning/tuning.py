"""Tuning a rule base to data: its conclusions, and its terms.

The terms of a variable move by stretching its axis between their corners and centres. So they stay
valid and in order, corners that met still meet, and no hole opens. Levenberg-Marquardt finds the
stretches. Sugeno conclusions are solved anew at each step (variable projection: Kaufman 1975).
"""

import math

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.model import Model
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.shapes import SHAPES
from drivermodel.fuzzy.terms import Term
from drivermodel.fuzzy.variable import Variable
from drivermodel.learning.conclusions import PENALTIES, Corrections, Equations, errors_of, ridge
from drivermodel.learning.rows import Rows
from drivermodel.learning.splits import Progress, Splitter, most_cautious

_ROWS = 1500  # are enough to place the terms
_SHRINK, _GROW = -1.0, 1.5  # the most that the logarithm of a gap or of a width may change
_PACE = 0.97  # a search is promising while each step, on average, leaves this share of the cost
_SETTLED = 0.998  # a step that leaves more of the cost than this is the last
_STUCK = 100  # a damping at which to give up
_EXACT = 1e-16  # a cost that is only rounding
_CLEAN = 0.02**2  # a cost below which the data are nearly free of noise
_LIGHTER = 1e-3  # the factor on the penalty for such data


def variables(model: Model) -> list[Variable]:
    """The inputs and outputs that have terms to move."""
    return [one for one in (*model.inputs, *model.outputs) if isinstance(one, Variable)]


class Tuner:
    """Rules and their cost on some rows, as functions of the moves of all terms.

    The cost is the mean squared error, in standard deviations of each target, plus the penalties.
    """

    def __init__(self, start: RuleBase, rows: Rows, splitter: Splitter, progress: Progress) -> None:
        self._start, self._rows, self._splitter, self._progress = start, rows, splitter, progress
        self._few = rows.thinned(_ROWS)
        input_spreads, self._spread = rows.spreads()
        linear = range(len(start.outputs) if start.kind == "sugeno" else 0)
        self._corrections = [Corrections(start, k, input_spreads) for k in linear]
        self._axes = [_Axis(one) for one in variables(start)]
        self._still = np.zeros(sum(axis.size for axis in self._axes))
        self._nudge = 1e-4 if linear else 0.02  # a sampled Mamdani output would miss a finer one

    def tuned(self, penalty: float | None, steps: int, enough: float) -> tuple[RuleBase, Floats]:
        """The tuned rules, and the penalty on each Sugeno output.

        The terms move only if that brings the folds' squared error below the share ``enough``.
        """
        self._progress(0, steps, "choosing the penalty")
        equations = self._equations(self._start, self._rows, by_folds=True)
        if penalty is None:
            penalties = np.array([most_cautious(PENALTIES, one.fold_errors) for one in equations])
        else:
            penalties = np.full(len(equations), float(penalty))
        moves = self._descend(penalties, steps, enough)
        error = self._fold_error(moves, penalties) if moves.any() else None
        if error is None or error > enough * self._fold_error(self._still, penalties):
            return self._concluded(self._start, equations, penalties)[0], penalties
        # On clean data, the folds took the faults of the first terms for noise. On noisy data they
        # are not asked again: moved terms have seen them, and would flatter a light penalty.
        lighter = _LIGHTER * penalties
        if penalty is None and enough * self._fold_error(moves, lighter) < error < _CLEAN:
            moves, penalties = self._descend(lighter, steps, 1), lighter
        return self._fit(moves, self._rows, penalties)[0], penalties

    def unmoved(self, penalties: Floats) -> RuleBase:
        """The starting terms, with the best conclusions for them."""
        return self._fit(self._still, self._rows, penalties)[0]

    def _descend(self, penalties: Floats, steps: int, enough: float) -> Floats:
        """The moves at which the cost settles, or none if noisy data give little promise."""
        moves, damping = self._still, 0.01
        if steps == 0:
            return moves
        rules, cost = self._fit(moves, self._few, penalties)
        first_cost = cost
        for step in range(steps if cost > _EXACT else 0):
            self._progress(step, steps, "moving the terms")
            matrix, slope = self._normal_equations(rules, moves, penalties)
            free = np.where(slope > 0, moves < _GROW, moves > _SHRINK)  # not pressing on a limit
            while damping < _STUCK:
                damped = matrix * np.outer(free, free) + damping * cost * np.eye(len(moves))
                # Exactly 0 at a limit, or rounding would decide whether a move is free next time.
                change = free * np.linalg.lstsq(damped, slope * free)[0]
                trial = np.clip(moves + change, _SHRINK, _GROW)
                rules, new_cost = self._fit(trial, self._few, penalties)
                if new_cost < cost:
                    break
                damping *= 10
            if not _EXACT < new_cost < _SETTLED * cost:
                return trial if new_cost < cost else moves
            promising = max(_PACE ** (step + 1), enough) * first_cost
            if new_cost > max(promising, _CLEAN):
                return self._still
            moves, cost, damping = trial, new_cost, damping / 3
        return moves

    def _normal_equations(
        self, rules: RuleBase, moves: Floats, penalties: Floats
    ) -> tuple[Floats, Floats]:
        errors, nudges = self._errors(rules, self._few), self._nudge * np.eye(len(moves))
        nudged = [self._errors(self._moved(rules, moves + nudge), self._few) for nudge in nudges]
        jacobian = (errors - np.array(nudged)) / self._nudge  # by move, row and output
        flat, count = jacobian.reshape(len(moves), -1), len(errors)
        matrix = flat @ flat.T
        for k, one in enumerate(self._corrections):  # less what the conclusions can do anyway
            features, _ = one.features(rules, self._few.x)
            shared = features @ jacobian[:, :, k].T
            matrix -= shared.T @ ridge(features @ features.T, shared, penalties[k] * count)
        return matrix / count, flat @ errors.ravel() / count

    def _fit(self, moves: Floats, rows: Rows, penalties: Floats) -> tuple[RuleBase, float]:
        """The rules with these terms and the best conclusions for them, and their cost."""
        rules = self._moved(self._start, moves)
        if not self._corrections:
            return rules, np.square(self._errors(rules, rows)).mean(axis=0).sum()
        return self._concluded(rules, self._equations(rules, rows), penalties)

    def _fold_error(self, moves: Floats, penalties: Floats) -> float:
        """The cost with each fold predicted by the others. Mamdani rules have nothing to refit."""
        if not self._corrections:
            return self._fit(moves, self._few, penalties)[1]
        equations = self._equations(self._moved(self._start, moves), self._few, by_folds=True)
        errors = [sum(one.fold_errors(p)) for one, p in zip(equations, penalties, strict=True)]
        return float((errors / self._spread**2).sum())

    def _equations(self, rules: RuleBase, rows: Rows, by_folds: bool = False) -> list[Equations]:
        folds = self._splitter.folds(len(rows.x)) if by_folds else [slice(None)]
        return [one.equations(rules, map(rows.at, folds)) for one in self._corrections]

    def _concluded(
        self, rules: RuleBase, equations: list[Equations], penalties: Floats
    ) -> tuple[RuleBase, float]:
        if not equations:
            return rules, math.nan
        fits = map(Corrections.applied, self._corrections, equations, penalties)
        outputs, costs = zip(*fits, strict=True)
        return rules.changed(outputs=outputs), (costs / self._spread**2).sum()

    def _errors(self, rules: RuleBase, rows: Rows) -> Floats:
        return errors_of(rules, rows) / self._spread

    def _moved(self, rules: RuleBase, moves: Floats) -> RuleBase:
        parts = np.split(moves, np.cumsum([axis.size for axis in self._axes]))
        moved, inputs = list(map(_Axis.moved, self._axes, parts)), len(rules.inputs)
        return rules.changed(inputs=moved[:inputs], outputs=moved[inputs:] or rules.outputs)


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
        self.size = len(self._marks) - 1 + int(sum(~self._is_place))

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
