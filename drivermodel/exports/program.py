"""A model as the parts of its code, and what rounding does to them.

Rounding is measured, not proved: the code is replayed in NumPy, and a search looks for the inputs
at which it is most wrong. Inputs right beside a jump of the model are left out.
"""

import warnings
from functools import cached_property
from typing import Any

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError, InputWarning, rounded_up
from drivermodel.base.model import Model
from drivermodel.base.search import climb
from drivermodel.exports.jumps import Jumps
from drivermodel.exports.parts import Memberships, Net, Part, Terms
from drivermodel.exports.rule_parts import Rules
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.variable import Fuzzifier, Variable
from drivermodel.mapping.mapping import Mapping
from drivermodel.neural.network import Network

_PARTS = {Variable: Terms, Mapping: Memberships, Network: Net, RuleBase: Rules}
#: The most that float may add, as a share of an output's spread.
_MAX_ERROR = 0.01
#: In numbers worked through: what a whole measurement may cost, and one batch of it.
_BUDGET, _BATCH = 200_000_000, 4_000_000


class Program:
    """A model, the identifier that its files and functions start with, and their number type."""

    def __init__(self, model: Model, name: str, float32: bool = False) -> None:
        kinds = [part for kind, part in _PARTS.items() if isinstance(model, kind)]
        if not (kinds and model.outputs):
            raise InputError(f"{model!r:.60} has no outputs that code can be written for")
        self.model, self.name = model, name
        self.real: np.dtype[Any] = np.dtype(np.float32 if float32 else np.float64)
        self.part: Part = kinds[0]("model", model)
        self.parts = list(self.part.walk())
        #: What one row of inputs costs to measure. Each output is copied and compared many times.
        self.work = 50 * len(model.outputs) + sum(part.work for part in self.parts)
        #: Either ending keeps any name clear of keywords and built-in functions.
        self.result = "memberships" if isinstance(model, Fuzzifier) else "outputs"

    def expected(self, x: Floats) -> Floats:
        """What Python gives, without its warning where no rule fires."""
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            return self.model.compute(np.ascontiguousarray(x, np.float64))

    def probes(self, count: int, most_landmarks: int | None = None) -> Floats:
        """Landmarks, then ``count`` inputs between them, then as many anywhere in the ranges."""
        random, landmarks = np.random.default_rng(0), self.landmarks
        between = [np.quantile(np.unique(column), random.random(count)) for column in landmarks.T]
        anywhere = random.uniform(*self.box, (count, landmarks.shape[1]))
        chosen = random.permutation(landmarks)[: most_landmarks or count]
        return np.vstack([chosen, np.transpose(between), anywhere])

    @cached_property
    def landmarks(self) -> Floats:
        return np.unique(self.part.landmarks(), axis=0)

    @cached_property
    def box(self) -> tuple[Floats, Floats]:
        """The lowest and the highest inputs: their ranges, if they have any."""
        return self.landmarks.min(axis=0), self.landmarks.max(axis=0)

    @cached_property
    def spread(self) -> Floats:
        """How far each output moves. A membership counts as 1, and a constant as its size."""
        y = self.expected(self.probes(500))
        if not np.isfinite(y).all():
            raise InputError("double cannot hold this model's weights or outputs")
        spread, size = np.ptp(y, axis=0), abs(y).max(axis=0)
        if self.result == "memberships":
            return np.ones(len(spread))
        return np.asarray(np.where(spread > 1e-12 * size, spread, size + (size == 0)))

    @cached_property
    def jumps(self) -> Jumps | None:
        model = self.model
        return Jumps(model, self.spread) if isinstance(model, Variable | RuleBase) else None

    @cached_property
    def rounding(self) -> Floats:
        """What float adds to each output: twice the most that was seen, to allow for the rest.

        That includes the rounding of the inputs. Float is refused if it adds too much.
        """
        x = self._worst_inputs()
        errors = 2 * self._fair_errors(x)
        if (shares := errors / self.spread).max() > _MAX_ERROR:
            row, k = np.unravel_index(shares.argmax(), shares.shape)
            raise InputError(
                f"float cannot hold this model to {_MAX_ERROR:.0%} of an output's spread: "
                f'"{self.model.outputs[k].name}" may be off by {rounded_up(errors[row, k])} '
                f"at the input {', '.join(f'{value:.9g}' for value in x[row])}; export it as double"
            )
        return np.asarray(errors.max(axis=0))

    @cached_property
    def tolerance(self) -> Floats:
        """For each output, the difference from Python that the self-test allows."""
        least = np.clip(1e-9, 1e-12 * self.spread, 1e-9 * self.spread)  # 1e-9 for a usual size
        least = np.maximum(least, 2 * np.finfo(self.real).eps * self.spread)
        seen = self._fair_errors(self._test_inputs).max(axis=0)  # another compiler rounds otherwise
        return np.asarray(np.clip(8 * seen, least, 0.9 * _MAX_ERROR * self.spread))

    def vectors(self) -> Floats:
        """Rows of inputs and outputs for the self-test: landmarks, beyond the ranges, and NaN.

        Far beyond the ranges, float may round too much for a fair test. Such rows are left out.
        """
        x, (low, high) = self._test_inputs, self.box
        usual = x[-1]
        for j in range(min(len(low), 8)):
            odd = np.tile(usual, (5, 1))
            odd[:, j] = 2 * low[j] - high[j], 2 * high[j] - low[j], -np.inf, np.inf, np.nan
            x = np.vstack([x, odd])
        x = x.astype(self.real).astype(np.float64)
        x = x[(self._fair_errors(x, unfair=np.inf) <= self.tolerance / 2).all(axis=1)]
        return np.hstack([x, self.expected(x)])

    @cached_property
    def _test_inputs(self) -> Floats:
        columns = len(self.model.inputs) + len(self.model.outputs)
        return self.probes(32, min(2000, 1 + 200_000 // columns, _BUDGET // self.work))

    def _worst_inputs(self) -> Floats:
        """Probes, inputs near jumps and knots, and where the worst of all these lead."""
        count = int(np.clip(_BUDGET // self.work // 3, 100, 10_000))
        x = self.probes(count)
        if self.jumps:  # where a model only just tips over, float tips it somewhere else
            x = np.vstack([x, self.jumps.around(x, count // 4), self.jumps.near_knots(count // 2)])
        errors = self._fair_errors(x)
        scale = errors.max(axis=0) + 1e-12 * self.spread  # so that every output has its climbers

        def height(errors: Floats) -> Floats:
            return np.asarray((errors / scale).max(axis=1))

        starts = x[np.argsort(-height(errors))[: 1 + count // 300]]
        tops = climb(lambda rows: height(self._fair_errors(rows)), starts, *self.box, len(starts))
        return np.vstack([x[errors.argmax(axis=0)], tops])

    def _fair_errors(self, x: Floats, unfair: float = 0.0) -> Floats:
        """The errors, but ``unfair`` beside a jump."""
        errors = self._errors(x)
        if self.jumps:
            errors[self.jumps.beside(x)] = unfair
        return errors

    def _errors(self, x: Floats) -> Floats:
        """How far the replayed code is from Python; infinitely far if only one gives NaN."""
        batches = np.array_split(x.astype(self.real), 1 + len(x) * self.work // _BATCH)
        got, expected = np.vstack([self.part.replay(rows) for rows in batches]), self.expected(x)
        same = (got == expected) | (np.isnan(got) & np.isnan(expected))
        return np.where(same, 0, np.nan_to_num(abs(got - expected), nan=np.inf, posinf=np.inf))
