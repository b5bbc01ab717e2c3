"""A lookup table in CSV."""

import csv
import io
import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from drivermodel import __version__
from drivermodel.base.arrays import Floats, as_rows, require_finite
from drivermodel.base.errors import InputError, require_count, rounded_up
from drivermodel.base.files import csv_text
from drivermodel.base.units import with_unit
from drivermodel.exports.subject import Subject
from drivermodel.exports.table_error import grid, table_error

MAX_NUMBERS = 2_000_000
#: By default, the steps along each axis of a table with that many inputs.
_STEPS = {1: 240, 2: 60, 3: 20}


class Table(NamedTuple):
    """Each input's breakpoints, and a row of ``values`` for each point of their grid.

    ``worst_error`` is against the exact memberships, or for a bare network against the network.
    """

    axes: list[Floats]
    values: Floats
    worst_error: float

    @classmethod
    def of(cls, subject: Subject, rows: int | None, input_range: ArrayLike | None) -> Self:
        axes = _axes(subject, rows, input_range)
        values = require_finite("table", subject(grid(axes)))
        return cls(axes, values, table_error(subject, axes, values))


def table_files(subject: Subject, table: Table) -> dict[str, str]:
    """The table as plain CSV, and a note on how to read it."""
    if v := subject.variable:
        header = [with_unit(v.name, v.unit), *v.names]
        reading = "linearly, and hold the first and the last row beyond the range"
    else:
        header = [f"x{k + 1}" for k in range(len(table.axes))]
        header += [f"y{k + 1}" for k in range(table.values.shape[-1])]
        reading = "linearly along each input, within the table only; the last input runs fastest"
    text = io.StringIO()
    if not "".join(header).isascii():
        text.write("\ufeff")  # without this mark Excel does not take the file for UTF-8
    numbers = np.hstack([grid(table.axes), table.values])
    csv.writer(text).writerows([map(csv_text, header), *numbers.tolist()])
    name = f"{subject.name}_table"
    note = [
        f"{name}.csv is a lookup table of {len(numbers):,} rows, by drivermodel {__version__}.",
        subject.description[0],
        f"Interpolate {reading}.",
        f"Its worst error is then at most {rounded_up(table.worst_error)}, "
        f"against {'the exact memberships' if v else 'the network'}.",
    ]
    return {f"{name}.csv": text.getvalue(), f"{name}.txt": "\n".join(note) + "\n"}


def _axes(subject: Subject, rows: int | None, input_range: ArrayLike | None) -> list[Floats]:
    inputs, outputs = subject.network.sizes[0], subject.network.sizes[-1]
    if inputs not in _STEPS:
        raise InputError(f"a table has at most {len(_STEPS)} inputs, and this net has {inputs}")
    if subject.variable:
        if input_range is not None:
            raise InputError("a mapping's table spans its variable's range, and takes no other")
        knots = subject.variable.knots[None]
    else:
        given: ArrayLike = [] if input_range is None else input_range
        knots = require_finite("input_range", as_rows("input_range", given, 2))
        if len(knots) != inputs or not all(0 < b - a < math.inf for a, b in knots.tolist()):
            raise InputError(
                "a bare network has no range, so its table needs one: a low and a higher high "
                f"for {'its input' if inputs == 1 else f'each of its {inputs} inputs'}"
            )
    gaps = knots.shape[1] - 1
    if rows is None:
        rows = gaps * math.ceil(_STEPS[inputs] / gaps) + 1  # even terms then give even steps
    rows = require_count("rows (which include the ends and the terms' corners)", rows, gaps + 1)
    if (numbers := rows**inputs * (inputs + outputs)) > MAX_NUMBERS:
        raise InputError(f"a table of {numbers:,} numbers is past the limit of {MAX_NUMBERS:,}")
    return [_breakpoints(row, rows) for row in knots]


def _breakpoints(knots: Floats, count: int) -> Floats:
    """Points as even as can be that include the knots, so that no peak is cut off."""
    share = (knots - knots[0]) / (knots[-1] - knots[0])
    places = np.arange(len(knots)) + np.round(share * (count - len(knots)))
    return np.unique(np.interp(np.arange(count), places, knots))
