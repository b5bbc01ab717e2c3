"""A lookup table in CSV, and the worst error of linear interpolation in it."""

import codecs
import math
from collections.abc import Callable

import numpy as np

from drivermodel.base.arrays import Floats, require_finite
from drivermodel.base.errors import InputError, require_count
from drivermodel.base.tables import csv_bytes
from drivermodel.exports.code import render
from drivermodel.exports.parts import ranges, subdivided
from drivermodel.exports.program import Program
from drivermodel.fuzzy.outline import chord_gap, outline
from drivermodel.fuzzy.variable import Fuzzifier, Variable

MAX_NUMBERS = 2_000_000
#: By default, the steps along each axis of a table with that many inputs.
_STEPS = {1: 240, 2: 60, 3: 20}
#: The search for the worst error: its probes, the best that climb on, and their tries each round.
_PROBES, _CLIMBERS, _TRIES = 50_000, 300, 12

Lookup = Callable[[Floats], Floats]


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
    mark = b"" if "".join(labels).isascii() else codecs.BOM_UTF8  # which Excel needs for UTF-8
    name, note = f"{program.name}_table", render("table", program, axes=axes, error=error)
    return {f"{name}.csv": mark + csv_bytes(labels, points, values), f"{name}.txt": note}, error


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


def _proved_error(variable: Variable, axis: Floats, lookup: Lookup) -> float:
    """A bound against the exact terms: the error at the ends of short steps, plus their sag."""
    x = np.union1d(axis, outline(variable, 2))
    x = subdivided(x, min(200, 1 + MAX_NUMBERS // (len(x) * len(variable.terms))))
    errors = abs(lookup(x[:, None]) - variable(x))
    sag = chord_gap(variable, x[:-1], x[1:])
    return float((np.maximum(errors[:-1], errors[1:]) + sag).max() + 1e-12)


def _measured_error(program: Program, lookup: Lookup) -> float:
    """The worst of many inputs climb in ever smaller random steps. 0.1% is added for the rest."""

    def errors(x: Floats) -> Floats:
        return np.asarray(abs(lookup(x) - program.expected(x)).max(axis=1))

    random, (low, high) = np.random.default_rng(0), program.box
    x = program.probes(_PROBES).clip(low, high)
    x = x[errors(x).argsort()[-_CLIMBERS:]]
    for reach in np.geomspace(0.03, 1e-7, 60):
        moves = random.normal(0, reach * (high - low), (_TRIES, *x.shape))
        moves *= random.random(moves.shape) < 0.7  # some keep to a ridge along an axis
        tries = np.vstack([x[None], x + moves]).clip(low, high)
        best = errors(tries.reshape(-1, len(low))).reshape(len(tries), -1).argmax(axis=0)
        x = tries[best, np.arange(len(x))]
    return float(1.001 * errors(x).max())
