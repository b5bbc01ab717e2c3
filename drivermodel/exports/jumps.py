"""Where a model jumps. Any rounding can carry an input over a jump, so no test is fair there."""

import numpy as np
from numpy.typing import NDArray

from drivermodel.base.arrays import Floats, Ints
from drivermodel.exports.parts import ranges
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.variable import Variable

#: A jump is a change of this share of the spread; "beside" is within this share of the range.
_JUMP = 1e-4
_HALVINGS = 45


class Jumps:
    """The jumps of exact terms or of rules, whose outputs have these spreads."""

    def __init__(self, model: Variable | RuleBase, spread: Floats) -> None:
        self._model, self._spread = model, spread
        self._low, self._high = ranges(model.inputs)
        self._reach = _JUMP * (self._high - self._low)

    def beside(self, x: Floats) -> NDArray[np.bool]:
        """Whether a small box around each row holds a jump.

        The box's diagonals show most. A hole may have no width, so the nearest knots are tried too.
        """
        found, columns = np.zeros(len(x), bool), np.arange(x.shape[1])
        # An input's direction is one bit of its number, so any two inputs run both ways.
        for bit in range(1 + (len(columns) - 1).bit_length()):
            step = self._reach * (-1) ** (columns >> bit & 1)
            found[self._crossing(x - step, x + step)[0]] = True
        knots = np.transpose([_nearest(v.knots, x[:, j]) for j, v in enumerate(self._model.inputs)])
        found[self._crossing(x, np.where(abs(knots - x) <= self._reach, knots, x))[0]] = True
        return found

    def around(self, x: Floats, lines: int) -> Floats:
        """Inputs in and just outside the boxes of the jumps on some lines between these rows."""
        random = np.random.default_rng(1)
        _, places = self._crossing(*random.choice(x, (2, lines)))
        return random.normal(places.repeat(4, axis=0), 2 * self._reach).clip(self._low, self._high)

    def near_knots(self, count: int) -> Floats:
        """Rows in which some inputs are a hair from a knot, where an output can all but jump."""
        random, shape = np.random.default_rng(2), (count, len(self._low))
        knots = np.transpose([random.choice(v.knots, count) for v in self._model.inputs])
        hairs = random.normal(0, self._reach * 10 ** random.uniform(-3, 1, shape))
        anywhere = random.uniform(self._low, self._high, shape)
        x = np.where(random.random(shape) < 0.5, knots + hairs, anywhere)
        return np.asarray(x.clip(self._low, self._high))

    def _crossing(self, starts: Floats, ends: Floats) -> tuple[Ints, Floats]:
        """The numbers of the lines from ``starts`` to ``ends`` that cross a jump, and where.

        A jump is a change that stays, however often the line is halved.
        """
        lines, x = np.arange(len(starts)), np.array([starts, ends])
        y = np.array([self._outputs(starts), self._outputs(ends)])
        for _ in range(_HALVINGS):
            middles = x.mean(axis=0)
            at_middles = self._outputs(middles)
            changes = abs(y - at_middles).max(axis=2)
            # The middle replaces the end that it is more like.
            replaced = changes.argmin(axis=0), np.arange(len(lines))
            x[replaced], y[replaced] = middles, at_middles
            stays = changes.max(axis=0) > _JUMP
            lines, x, y = lines[stays], x[:, stays], y[:, stays]
            if not len(lines):
                break
        return lines, x[0]

    def _outputs(self, x: Floats) -> Floats:
        """In spreads. A hole counts as far off, so that its edge is a clear jump."""
        y = self._model.infer(x) if isinstance(self._model, RuleBase) else self._model.compute(x)
        return np.nan_to_num(y / self._spread, nan=1e30)


def _nearest(knots: Floats, values: Floats) -> Floats:
    return knots[np.searchsorted((knots[:-1] + knots[1:]) / 2, values)]
