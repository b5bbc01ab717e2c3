"""What trying a rule base all over its ranges shows: its holes, and what its nets change."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.fuzzy.variable import Variable

_PROBES = 10_000
_STARTS = 10
_STEPS = 2001  # along a line through a point of interest

#: One output for rows of inputs, with NaN where no rule fires.
Response = Callable[[Floats], Floats]


class Shift(NamedTuple):
    """The furthest that nets were seen to move an output from the exact rules."""

    output: str
    largest: float
    share: float  # of the output's spread
    at: dict[str, float]
    limit: float  # what it cannot pass at any input

    def __str__(self) -> str:
        place = ", ".join(f"{name} = {value:.4g}" for name, value in self.at.items())
        return (
            f"up to {self.largest:.3g} ({100 * self.share:.2g}% of its spread), at {place}; "
            "measured, not proved"
        )


class Hole(NamedTuple):
    """Where no rule fires for an output."""

    output: str
    share: float  # of the inputs' ranges, for all its holes together
    spans: dict[str, tuple[float, float]]  # how far one hole reaches along each input

    def __str__(self) -> str:
        spans = (f"{a:.4g}" + f" to {b:.4g}" * (a < b) for a, b in self.spans.values())
        place = " and ".join(map("{} is {}".format, self.spans, spans))
        where = f"in {100 * self.share:.3g}% of the ranges" if self.share else "at single values"
        return f"{where}, such as where {place}"


def probes(inputs: Sequence[Variable]) -> Floats:
    """Rows spread evenly over the ranges, then as many at the knots and halfway between them."""
    random = np.random.default_rng(0)
    columns = []
    for variable in inputs:
        knots = variable.knots
        marks = np.append(knots, knots[:-1] + np.diff(knots) / 2)
        even = random.permutation(np.linspace(variable.low, variable.high, _PROBES))
        columns.append(np.append(even, random.choice(marks, _PROBES)))
    return np.column_stack(columns)


def spread(values: Floats) -> float:
    """From the least to the greatest of the finite values."""
    finite = values[np.isfinite(values)]
    return float(np.ptp(finite)) if len(finite) else 0.0


def largest(size: Response, inputs: Sequence[Variable]) -> tuple[float, dict[str, float]]:
    """The greatest value found, and its place: the best probes, improved along each input."""

    def best(rows: Floats, count: int = 1) -> Floats:
        return rows[np.argsort(-np.nan_to_num(size(rows)), kind="stable")[:count]]

    points = best(probes(inputs), _STARTS)
    for j, variable in 2 * list(enumerate(inputs)):
        points = np.concatenate([best(_line(point, j, variable)) for point in points])
    top = best(points)
    place = {variable.name: x for variable, x in zip(inputs, top[0].tolist(), strict=True)}
    return float(np.nan_to_num(size(top))[0]), place


def find_hole(output: str, response: Response, inputs: Sequence[Variable]) -> Hole | None:
    """The hole that the first silent probe falls into, which is most likely the largest."""
    rows = probes(inputs)
    silent = np.isnan(response(rows))
    if not silent.any():
        return None
    point, spans = rows[silent.argmax()], {}
    for j, variable in enumerate(inputs):
        line = _line(point, j, variable)
        values, fired = line[:, j], line[~np.isnan(response(line)), j]
        below = fired[fired < point[j]].max(initial=-np.inf)
        above = fired[fired > point[j]].min(initial=np.inf)
        inside = values[(below < values) & (values < above)]
        spans[variable.name] = float(inside.min()), float(inside.max())
        point[j] = np.sort(inside)[len(inside) // 2]
    return Hole(output, float(silent[:_PROBES].mean()), spans)


def _line(point: Floats, j: int, variable: Variable) -> Floats:
    """The point, and copies of it in which input ``j`` runs through its range."""
    values = [point[j], *variable.knots, *np.linspace(variable.low, variable.high, _STEPS)]
    rows = np.tile(point, (len(values), 1))
    rows[:, j] = values
    return rows
