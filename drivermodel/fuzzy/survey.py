"""What trying a rule base all over its ranges shows: its holes, and what its nets change.

The functions that are tried give the outputs for rows of inputs, with NaN where no rule fires.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.model import Quantity
from drivermodel.base.search import Function, climb
from drivermodel.fuzzy.names import distinct
from drivermodel.fuzzy.variable import Variable

_PROBES, _CLIMBERS = 10_000, 40
_STEPS = 2001  # along a line through a hole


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
        place = " and ".join(
            f"{name} is {low:.4g}" + (f" to {high:.4g}" if high > low else "")
            for name, (low, high) in self.spans.items()
        )
        where = f"in {100 * self.share:.3g}% of the ranges" if self.share else "at single values"
        return f"{where}, such as where {place}"


def spreads(inputs: Sequence[Variable], exact: Function) -> list[float]:
    """For each output, the distance from its lowest value to its highest."""
    finite = (values[np.isfinite(values)] for values in exact(_probes(inputs)).T)
    return [float(np.ptp(values)) if len(values) else 0.0 for values in finite]


def find_shifts(
    inputs: Sequence[Variable],
    outputs: Sequence[Quantity],
    by_nets: Function,
    exact: Function,
    limits: Sequence[float],
) -> tuple[Shift, ...]:
    """For each output, the greatest difference that a search finds."""

    def moved(k: int, rows: Floats) -> Floats:
        return np.nan_to_num(abs(by_nets(rows) - exact(rows))[:, k])

    shifts = []
    low, high = np.transpose([(variable.low, variable.high) for variable in inputs])
    for k, (name, spread) in enumerate(zip(_names(outputs), spreads(inputs, exact), strict=True)):
        tops = climb(partial(moved, k), _probes(inputs), low, high, _CLIMBERS)
        size, place = float(moved(k, tops)[0]), zip(_names(inputs), tops[0].tolist(), strict=True)
        shifts.append(Shift(name, size, size / (spread or 1), dict(place), limits[k]))
    return tuple(shifts)


def find_holes(
    inputs: Sequence[Variable], outputs: Sequence[Quantity], exact: Function
) -> tuple[Hole, ...]:
    """For each output, the hole that its first silent probe is in. That is likely the largest."""
    rows = _probes(inputs)
    silent = np.isnan(exact(rows)).T
    return tuple(
        Hole(name, float(own[:_PROBES].mean()), _spans(rows[own.argmax()], inputs, exact, k))
        for k, (name, own) in enumerate(zip(_names(outputs), silent, strict=True))
        if own.any()
    )


def _spans(
    start: Floats, inputs: Sequence[Variable], exact: Function, output: int
) -> dict[str, tuple[float, float]]:
    """How far a hole reaches along each input. The point moves to the middle of each span."""
    point, spans = start.copy(), []
    for j, variable in enumerate(inputs):
        even = np.linspace(variable.low, variable.high, _STEPS)
        values = np.sort([point[j], *variable.knots, *even])
        line = np.tile(point, (len(values), 1))
        line[:, j] = values
        fired = values[~np.isnan(exact(line)[:, output])]
        below = fired[fired < point[j]].max(initial=-np.inf)
        above = fired[fired > point[j]].min(initial=np.inf)
        inside = values[(below < values) & (values < above)]
        spans.append((float(inside[0]), float(inside[-1])))
        point[j] = inside[len(inside) // 2]
    return dict(zip(_names(inputs), spans, strict=True))


def _probes(inputs: Sequence[Variable]) -> Floats:
    """Rows spread evenly over the ranges, then as many at the knots and halfway between them."""
    random, columns = np.random.default_rng(0), []
    for variable in inputs:
        knots = variable.knots
        marks = np.append(knots, knots[:-1] + np.diff(knots) / 2)
        shares = (random.permutation(_PROBES) + 0.5) / _PROBES
        even = variable.low + shares * (variable.high - variable.low)
        columns.append(np.append(even, random.choice(marks, _PROBES)))
    return np.column_stack(columns)


def _names(quantities: Sequence[Quantity]) -> list[str]:
    return distinct(one.name for one in quantities)
