"""From a user's logs to complete rows of inputs and targets."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

from drivermodel.base.arrays import Floats, Ints, as_floats, as_rows
from drivermodel.base.columns import Values, columns_of, take
from drivermodel.base.errors import InputError, require_number
from drivermodel.base.labels import folded
from drivermodel.base.model import Model, Quantity
from drivermodel.base.signal import Signal
from drivermodel.learning.splits import Mask

MAX_INPUTS = 50
_ROWS_A_COEFFICIENT = 5  # of a straight line, which is the least that can be learnt
_GAP = 2.5  # a step in time of more than this many usual steps; one lost row is not a gap


class Rows(NamedTuple):
    """Inputs and targets, one sample a row."""

    x: Floats
    y: Floats

    def at(self, chosen: Any) -> "Rows":
        return Rows(self.x[chosen], self.y[chosen])

    def thinned(self, most: int) -> "Rows":
        """At most that many rows, in order. They are irregular, so that no period is met."""
        if len(self.x) <= most:
            return self
        return self.at(np.sort(np.random.default_rng(0).choice(len(self.x), most, replace=False)))

    def plane(self) -> Floats:
        """The least-squares plane of each target as a column: its slopes, then its constant."""
        inputs, spread = self.x.shape[1], self.x.std(axis=0)[:, None]
        scaled = np.cov(self.x, self.y, rowvar=False)[:inputs] / spread
        correlations, right = scaled[:, :inputs] / spread.T, scaled[:, inputs:]
        slopes = np.linalg.lstsq(correlations, right, rcond=1e-12)[0] / spread
        return np.vstack([slopes, self.y.mean(axis=0) - self.x.mean(axis=0) @ slopes])


@dataclass(frozen=True, eq=False)
class Samples:
    """The complete rows of all logs, one log after the other."""

    inputs: tuple[Quantity, ...]
    outputs: tuple[Quantity, ...]
    rows: Rows
    #: Each row's time in its own log, if every log has times.
    times: Floats | None
    #: The number of rows from each log.
    lengths: Ints
    #: For each row that was given, whether it is here.
    kept: Mask

    def ranges(self, rows: Rows) -> tuple[list[Quantity], list[Quantity]]:
        """The inputs and the outputs, each with the range that it has in these rows."""
        return _ranged(self.inputs, rows.x), _ranged(self.outputs, rows.y)


def delayed(signal: Signal, delay: float | None) -> Floats:
    """For each row, the value ``delay`` seconds later: NaN past the end, or across a gap in time.

    >>> delayed(Signal("y", [0, 2, 4, 6, 8], times=[0, 1, 2, 9, 10]), 0.5).tolist()
    [1.0, 3.0, nan, 7.0, nan]
    """
    if signal.times is None:
        if delay:
            raise InputError(f'a delay needs the times of "{signal.name}"; give them with `time=`')
        return signal.values
    timed = np.flatnonzero(np.isfinite(signal.times))
    times = signal.times[timed]
    steps = np.diff(times)
    if (steps < 0).any():
        k = int(np.argmax(steps < 0))
        raise InputError(
            f"time runs backwards at row {timed[k + 1] + 1:,}, from {times[k]:g} to "
            f"{times[k + 1]:g} s; give each drive as a log of its own"
        )
    if not delay:
        return signal.values
    later = np.full(len(signal), np.nan)
    if steps.any():
        usual = np.median(steps[steps > 0])
        gaps_before = np.concatenate([[0], np.cumsum(steps > _GAP * usual)])
        wanted, rounding, values = times + delay, usual / 1000, signal.values[timed]
        after = np.minimum(np.searchsorted(times, wanted - rounding), len(times) - 1)
        overshoot = times[after] - wanted
        found = np.where(overshoot < rounding, values[after], np.interp(wanted, times, values))
        reached = (overshoot > -rounding) & (gaps_before[after] == gaps_before)
        later[timed[reached]] = found[reached]
    return later


def gather(x: Values, y: Values, time: Values, delay: float | None, like: Model | None) -> Samples:
    """Pair the inputs of each log with its delayed targets, in the units of ``like`` if given."""
    if not _is_several(x):
        x, y, time = [x], [y], [time]
    time = [None] * len(x) if time is None else time
    if not all(isinstance(each, list | tuple) and len(each) == len(x) for each in (y, time)):
        raise InputError(f"x is a list of {len(x)} logs, so y and any times must be such lists too")
    inputs = like.inputs if like else _quantities(x, "x")
    outputs = like.outputs if like else _quantities(y, "y")
    if len(inputs) > MAX_INPUTS:
        raise InputError(f"{len(inputs):,} inputs are past the limit of {MAX_INPUTS}")
    logs = []
    for number, log in enumerate(zip(x, y, time, strict=True), 1):
        try:
            logs.append(_paired(inputs, outputs, *log, delay))
        except InputError as error:
            raise InputError(f"log {number}: {error}" if len(x) > 1 else str(error)) from None
    xs, ys, times, kept = zip(*logs, strict=True)
    return Samples(
        inputs,
        outputs,
        Rows(_joined(xs), _joined(ys)),
        None if any(each is None for each in times) else _joined(times),
        np.array([len(each) for each in xs]),
        _joined(kept),
    )


def require_learnable(samples: Samples, rows: Rows, delay: float | None) -> None:
    """Refuse training rows that cannot tell what each input does."""
    if len(rows.x) < (least := _ROWS_A_COEFFICIENT * (len(samples.inputs) + 1)):
        raise InputError(
            f"there are too few rows: of {len(samples.kept):,}, {len(samples.rows.x):,} are "
            f"complete{' after the delay' if delay else ''}, and {len(rows.x)} of those are not "
            f"held out; learning needs {least}, or fewer inputs"
        )
    inputs, outputs = (
        [(quantity.name, column) for quantity, column in zip(quantities, table.T, strict=True)]
        for quantities, table in ((samples.inputs, rows.x), (samples.outputs, rows.y))
    )
    for name, column in inputs + outputs:
        require_number(f'the size of "{name}"', float(np.abs(column).max()), most=1e100)
        if np.ptp(column) <= max(1e-12 * abs(column[0]), 1e-100):
            raise InputError(
                f'"{name}" is constant at {column[0]:g} in the rows to learn from; '
                "leave it out, or add a log in which it differs"
            )
    for (name, column), (other, values) in combinations(inputs, 2):
        if abs(np.corrcoef(column, values)[0, 1]) > 1 - 1e-9:
            raise InputError(f'the inputs "{name}" and "{other}" are duplicates; leave one out')
    for (name, column), (other, values) in product(inputs, outputs):
        if not delay and (folded(name) == folded(other) or np.array_equal(column, values)):
            raise InputError(
                f'the target "{other}" is also an input; leave it out of the inputs, '
                "or predict its later values with `delay=`"
            )


def _is_several(x: Values) -> bool:
    """Whether this is a list of tables, and not of columns or of rows."""
    if not isinstance(x, list | tuple) or not x or hasattr(x[0], "name") > hasattr(x[0], "columns"):
        return False
    return columns_of(x[0]) is not None or as_floats("x", x[0]).ndim == 2


def _quantities(logs: Sequence[Values], letter: str) -> tuple[Quantity, ...]:
    """The names and units of the first log. A unit that it lacks may come from a later one."""
    if (columns := columns_of(logs[0])) is None:
        shape = as_floats(letter, logs[0]).shape
        stated: list[tuple[str, str | None]] = [("", None)] * (shape[1] if shape[1:] else 1)
    else:
        stated = [(signal.name, signal.unit) for signal in (one.signal() for one in columns)]
    if not stated:
        raise InputError(f"{letter} has no columns")
    others = [column for log in logs[1:] for column in columns_of(log) or ()]
    found: list[Quantity] = []
    for k, (name, unit) in enumerate(stated, 1):
        units = (other.signal().unit for other in others if name and other.is_named(name))
        name = name or (f"{letter}{k}" if len(stated) > 1 else letter)
        if name in (earlier.name for earlier in found):
            raise InputError(f'"{name}" is given twice; leave the duplicate out')
        found.append(Quantity(name, unit=unit or next(filter(None, units), None)))
    return tuple(found)


def _paired(
    inputs: Sequence[Quantity],
    outputs: Sequence[Quantity],
    x: Values,
    y: Values,
    time: Values,
    delay: float | None,
) -> tuple[Floats, Floats, Floats | None, Mask]:
    """One log's complete inputs, targets and times, and which of its rows those are."""
    times = _times(x, y) if time is None else take([Quantity("", unit="s")], time)
    x, y = as_rows("x", take(inputs, x), len(inputs)), as_rows("y", take(outputs, y), len(outputs))
    if len(x) != len(y):
        raise InputError(f"x has {len(x):,} rows and y has {len(y):,}; they need equally many")
    targets = (Signal(one.name, y[:, k], times=times) for k, one in enumerate(outputs))
    y = np.column_stack([delayed(target, delay) for target in targets])
    kept = np.isfinite(x).all(axis=1) & np.isfinite(y).all(axis=1)
    rows = slice(None) if kept.all() else kept  # a slice copies nothing
    return x[rows], y[rows], None if times is None else times[rows], kept


def _times(x: Values, y: Values) -> Floats | None:
    """The times that the targets carry, or else the first input."""
    firsts = (columns[0].signal() for columns in map(columns_of, (y, x)) if columns)
    return next((signal.times for signal in firsts if signal.times is not None), None)


def _ranged(quantities: Sequence[Quantity], table: Floats) -> list[Quantity]:
    return [
        Quantity(one.name, float(column.min()), float(column.max()), one.unit)
        for one, column in zip(quantities, table.T, strict=True)
    ]


def _joined(parts: Sequence[Any]) -> Any:
    return np.concatenate(parts) if len(parts) > 1 else parts[0]
