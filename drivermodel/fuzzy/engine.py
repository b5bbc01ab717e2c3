"""Running a rule base's tables on rows of inputs."""

import math
from collections.abc import Sequence

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.fuzzy.inference import TILE, Premises, Table, fill_output, fill_strengths
from drivermodel.fuzzy.tables import inputs_of
from drivermodel.fuzzy.variable import Fuzzifier, Variable

_BLOCK = 1 << 24  # about that many numbers in one call of a kernel, and then Ctrl-C gets its turn
_NO_ROWS = np.empty((0, 0))


class Engine:
    """All that the kernel needs, prepared once, so that a single step costs little."""

    def __init__(
        self, fuzzifiers: Sequence[Fuzzifier], tables: Sequence[Table], leeways: Sequence[float]
    ) -> None:
        variables = [fuzzifier.variable for fuzzifier in fuzzifiers]
        inputs = tuple(inputs_of(variables))
        self._nets = () if all(isinstance(one, Variable) for one in fuzzifiers) else fuzzifiers
        self._width = len(variables)
        self._plans = [
            (inputs, tuple(table.premises), table[1:], leeway)
            for table, leeway in zip(tables, leeways, strict=True)
        ]
        # Room for two tiles of truths, the rules that fire, and a Mamdani output's heights.
        truths = 2 + 2 * sum(len(variable.terms) for variable in variables)
        needs = [2 * len(t.conclusions) + len(t.terms) + t.grid.shape[1] for t in tables]
        self._scratch_size = 2 * TILE * truths + max(needs, default=0)
        self._block = 1 + _BLOCK // self._scratch_size

    def respond(self, rows: Floats, fallbacks: list[float]) -> tuple[Floats, list[int]]:
        """The outputs, and for each the number of rows at which it got its fallback."""
        if len(rows) > self._block:
            blocks = np.split(rows, range(self._block, len(rows), self._block))
            outs, counts = zip(*(self.respond(block, fallbacks) for block in blocks), strict=True)
            return np.concatenate(outs), np.sum(counts, axis=0).tolist()
        x = np.ascontiguousarray(rows).reshape(len(rows), self._width)  # kernels check no bounds
        by_nets = _degrees(self._nets, x) if self._nets else _NO_ROWS
        out, scratch = np.empty((len(fallbacks), len(x))), np.empty(self._scratch_size)
        holes = []
        for k, plan in enumerate(self._plans):
            holes.append(fill_output(plan, fallbacks[k], x, by_nets, scratch, out[k]))
        return out.T, holes


def strengths_of(premises: Premises, fuzzifiers: Sequence[Fuzzifier], rows: Floats) -> Floats:
    """Each rule's strength at each row. It is NaN if the rule has a condition on a gap."""
    degrees, rules = _degrees(fuzzifiers, rows), len(premises.weights)
    truths, out = np.empty((1, 2 + 2 * degrees.shape[1])), np.zeros((len(rows), rules))
    fill_strengths(premises, degrees, truths, np.empty((rules, 2)), out)
    for gaps, conditions in zip(np.isnan(rows).T, premises.conditions.T, strict=True):
        out[np.ix_(gaps, conditions > 1)] = math.nan
    return out


def _degrees(fuzzifiers: Sequence[Fuzzifier], rows: Floats) -> Floats:
    """The memberships of all inputs, side by side."""
    columns = rows.T.copy()[:, :, None]
    return np.concatenate([one.compute(columns[j]) for j, one in enumerate(fuzzifiers)], axis=1)
