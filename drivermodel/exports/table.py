"""A lookup table in CSV, and the worst error of linear interpolation in it."""

import math

import numpy as np

from drivermodel.base.arrays import Floats, require_finite
from drivermodel.base.errors import InputError, require_count
from drivermodel.base.search import Function, climb
from drivermodel.base.tables import csv_bytes
from drivermodel.exports.code import render
from drivermodel.exports.parts import ranges
from drivermodel.exports.program import Program
from drivermodel.fuzzy.outline import chord_gap, outline, subdivided
from drivermodel.fuzzy.variable import Fuzzifier, Variable

MAX_NUMBERS = 2_000_000
#: By default, the steps along each axis of a table with that many inputs.
_STEPS = {1: 240, 2: 60, 3: 20}
_PROBES, _CLIMBERS = 50_000, 300


def table_files(program: Program, rows: int | None) -> tuple[dict[str, str | bytes], float]:
    """The table as plain CSV with a note on how to read it, and its worst error."""
    from scipy.interpolate import RegularGridInterpolator

    model, axes = program.model, _axes(program, rows)
    points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))
    values = require_finite("table", program.expected(points))
    lookup = RegularGridInterpolator(axes, values.reshape(*map(len, axes), -1))
    if isinstance(model, Fuzzifier):
        error = _proved_error(model.variable, axes[0], lookup)
    else:
        error = _measured_error(program, lookup)

    labels = [one.label for one in (*model.inputs, *model.outputs)]
    table = csv_bytes(labels, points, values, marked=not "".join(labels).isascii())
    name, note = f"{program.name}_table", render("table", program, axes=axes, error=error)
    return {f"{name}.csv": table, f"{name}.txt": note}, error


def _axes(program: Program, rows: int | None) -> list[Floats]:
    inputs, outputs = program.model.inputs, program.model.outputs
    if len(inputs) not in _STEPS:
        raise InputError(f"a table has at most {len(_STEPS)} inputs, not {len(inputs)}")
    if not all(0 < one.high - one.low < math.inf for one in inputs):
        raise InputError(
            "this network has no range; give its table a low and a high for each input"
        )
    knots = [one.knots if isinstance(one, Variable) else ranges([one])[:, 0] for one in inputs]
    if rows is None:  # a whole number of steps for each gap, so that even terms give even steps
        steps = _STEPS[len(inputs)]
        counts = [(len(own) - 1) * math.ceil(steps / (len(own) - 1)) + 1 for own in knots]
    else:
        counts = [require_count("rows", rows, 2)] * len(inputs)
    if (numbers := math.prod(counts) * (len(inputs) + len(outputs))) > MAX_NUMBERS:
        raise InputError(
            f"a table of {numbers:,} numbers is past the limit of {MAX_NUMBERS:,}; lower `rows=`"
        )
    return list(map(_breakpoints, knots, counts))


def _breakpoints(knots: Floats, count: int) -> Floats:
    """Points as even as can be. If there is room they include the knots, so no peak is cut off."""
    knots = knots if count >= len(knots) else knots[[0, -1]]
    share = (knots - knots[0]) / (knots[-1] - knots[0])
    places = np.arange(len(knots)) + np.round(share * (count - len(knots)))
    return np.unique(np.interp(np.arange(count), places, knots))


def _proved_error(variable: Variable, axis: Floats, lookup: Function) -> float:
    """A bound against the exact terms: the error at the ends of short steps, plus their sag."""
    x = np.union1d(axis, outline(variable, 2))
    x = subdivided(x, min(200, 1 + MAX_NUMBERS // (len(x) * len(variable.terms))))
    errors = abs(lookup(x[:, None]) - variable(x))
    sag = chord_gap(variable, x[:-1], x[1:])
    return float((np.maximum(errors[:-1], errors[1:]) + sag).max() + 1e-12)


def _measured_error(program: Program, lookup: Function) -> float:
    """The most that a search finds, and 0.1% for what it misses."""

    def errors(x: Floats) -> Floats:
        return np.asarray(abs(lookup(x) - program.expected(x)).max(axis=1))

    worst = climb(errors, program.probes(_PROBES), *program.box, _CLIMBERS)
    return float(1.001 * errors(worst)[0])
