"""From a user's logs to complete rows of inputs and targets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

from drivermodel.base.arrays import Floats, Ints, as_floats, as_rows
from drivermodel.base.columns import Values, columns_of, elapsed, take
from drivermodel.base.errors import InputError, require_number, suggest
from drivermodel.base.labels import folded
from drivermodel.base.model import Model, Quantity
from drivermodel.base.signal import Signal
from drivermodel.fuzzy.partitions import error_codes
from drivermodel.learning.rows import Rows
from drivermodel.learning.splits import Mask

MAX_INPUTS = 50
_ROWS_A_COEFFICIENT = 5  # of a straight line, which is the least that can be learnt
_GAP = 2.5  # a step in time of more than this many usual steps; one lost row is not a gap


class Code(NamedTuple):
    """An error code that was found in a column, and taken as a gap."""

    column: str
    value: float
    rows: int

    def __str__(self) -> str:
        return f'{self.value:g} in {self.rows:,} row{"s" * (self.rows > 1)} of "{self.column}"'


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
    codes: list[Code]
    delay: float | None

    def ranges(self, rows: Rows) -> tuple[list[Quantity], list[Quantity]]:
        """The inputs and the outputs, each with the range that it has in these rows."""
        return _ranged(self.inputs, rows.x), _ranged(self.outputs, rows.y)

    def training(self, held: Mask) -> Rows:
        """The rows that are not held out, if they can tell what each input does."""
        rows = self.rows.at(~held) if held.any() else self.rows
        if len(rows.x) < (least := _ROWS_A_COEFFICIENT * (len(self.inputs) + 1)):
            raise InputError(
                f"there are too few rows: of {len(self.kept):,}, {len(self.rows.x):,} are "
                f"complete{' after the delay' if self.delay else ''}, and {len(rows.x)} of those "
                f"are not held out; learning needs {least}, or fewer inputs"
            )
        inputs, outputs = self.ranges(rows)
        for one in inputs + outputs:
            size = require_number(f'the size of "{one.name}"', max(-one.low, one.high), most=1e100)
            if one.high - one.low <= max(1e-12 * size, 1e-100):
                raise InputError(
                    f'"{one.name}" is constant at {one.low:g} in the rows to learn from; '
                    "leave it out, or add a log in which it differs"
                )
        self._require_distinct(rows)
        return rows

    def _require_distinct(self, rows: Rows) -> None:
        covariance = rows.covariance()
        spreads = np.sqrt(covariance.diagonal())
        for (i, one), (j, other) in combinations(enumerate(self.inputs), 2):
            if abs(covariance[i, j]) > (1 - 1e-9) * spreads[i] * spreads[j]:
                raise InputError(
                    f'the inputs "{one.name}" and "{other.name}" are duplicates; leave one out'
                )
        for (i, one), (k, target) in product(enumerate(self.inputs), enumerate(self.outputs)):
            is_same = folded(one.name) == folded(target.name)
            if not self.delay and (is_same or np.array_equal(rows.x[:, i], rows.y[:, k])):
                raise InputError(
                    f'the target "{target.name}" is also an input; leave it out of the inputs, '
                    "or predict its later values with `delay=`"
                )


def delayed(signal: Signal, delay: float | None) -> Floats:
    """For each row, the value ``delay`` seconds later: NaN past the end, or across a gap in time.

    >>> delayed(Signal("y", [0, 2, 4, 6, 8], times=[0, 1, 2, 9, 10]), 0.5).tolist()
    [1.0, 3.0, nan, 7.0, nan]
    """
    if signal.times is None:
        if delay:
            raise InputError(
                f'a delay needs the times of "{signal.name}"; '
                "give them, or the name of their column, with `time=`"
            )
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
    """Pair the inputs of each log with its delayed targets.

    A model ``like`` gives the names and units, and the delay if none is given.
    """
    delay = like.delay if like and delay is None else delay
    delay = None if delay is None else require_number("`delay=`", delay, least=0)
    if not _is_several(x):
        x, y, time = [x], [y], [time]
    elif time is None or isinstance(time, str):
        time = [time] * len(x)
    if not all(isinstance(each, list | tuple) and len(each) == len(x) for each in (y, time)):
        raise InputError(f"x is a list of {len(x)} logs, so y and any times must be such lists too")
    x, time = zip(*_each(partial(_without_time, delay), x, time), strict=True)
    inputs = like.inputs if like else _quantities(x, "x")
    outputs = like.outputs if like else _quantities(y, "y")
    if len(inputs) > MAX_INPUTS:
        raise InputError(f"{len(inputs):,} inputs are past the limit of {MAX_INPUTS}")

    logs = _each(partial(_numbers, inputs, outputs), x, y, time)
    given_x, given_y, times = zip(*logs, strict=True)
    xs, x_codes = _without_codes(inputs, given_x)
    ys, y_codes = _without_codes(outputs, given_y)
    rows = Rows(_joined(xs), _joined(_each(partial(_later, outputs, delay), ys, times)))
    kept = np.asarray(np.isfinite(rows.x).all(axis=1) & np.isfinite(rows.y).all(axis=1))
    complete = slice(None) if kept.all() else kept  # a slice copies nothing
    ends = np.cumsum([len(each) for each in xs])
    return Samples(
        inputs,
        outputs,
        rows.at(complete),
        times=None if any(each is None for each in times) else _joined(times)[complete],
        lengths=np.array([each.sum() for each in np.split(kept, ends[:-1])]),
        kept=kept,
        codes=x_codes + y_codes,
        delay=delay,
    )


def _each(work: Callable[..., Any], *parts: Sequence[Any]) -> list[Any]:
    """The work done on the parts of each log. Among several logs, an error names its log."""
    done = []
    for number, log in enumerate(zip(*parts, strict=True), 1):
        try:
            done.append(work(*log))
        except InputError as error:
            raise InputError(f"log {number}: " * (len(parts[0]) > 1) + str(error)) from None
    return done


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


def _without_time(delay: float | None, x: Values, time: Values) -> tuple[Values, Values]:
    """``x`` and its times, which may have been one of its columns."""
    name = "time" if time is None and delay is not None else time
    if not isinstance(name, str):
        return x, time
    columns = columns_of(x) or []
    for clock in columns:
        if clock.is_named(name) and getattr(clock.values, "times", None) is None:
            others = {one.label: one.values for one in columns if one is not clock}
            return others, {clock.label: clock.values}
    if time is not None:
        labels = [one.label for one in columns]
        raise InputError(f'`time=`: x has no column "{name}"; {suggest(name, labels)}')
    return x, None


def _numbers(
    inputs: Sequence[Quantity], outputs: Sequence[Quantity], x: Values, y: Values, time: Values
) -> tuple[Floats, Floats, Floats | None]:
    """One log's inputs, targets and times, in the right units."""
    if time is None:
        firsts = (columns[0].signal() for columns in map(columns_of, (y, x)) if columns)
        times = next((signal.times for signal in firsts if signal.times is not None), None)
    else:
        times = _seconds(time)
    x, y = as_rows("x", take(inputs, x), len(inputs)), as_rows("y", take(outputs, y), len(outputs))
    if len(x) != len(y):
        raise InputError(f"x has {len(x):,} rows and y has {len(y):,}; they need equally many")
    return x, y, times


def _seconds(time: Values) -> Floats:
    """Times in any unit, or clock times, as seconds."""
    values = columns[0].values if (columns := columns_of(time)) else time
    seconds = elapsed(values)
    return take([Quantity("", unit="s")], time) if seconds is None else seconds


def _without_codes(
    quantities: Sequence[Quantity], tables: Sequence[Floats]
) -> tuple[Sequence[Floats], list[Code]]:
    """Each log's table with gaps in place of error codes, and those codes."""
    found = []
    for k, one in enumerate(quantities):
        column = _joined([table[:, k] for table in tables])
        if len(column) and np.isnan(column).all():
            raise InputError(f'"{one.name}" has no values; leave it out')
        for code in error_codes(column).tolist():
            found.append(Code(one.name, code, int((column == code).sum())))
            tables = [table.copy() for table in tables]  # they may be the user's own arrays
            for table in tables:
                table[table[:, k] == code, k] = np.nan
    return tables, found


def _later(
    outputs: Sequence[Quantity], delay: float | None, y: Floats, times: Floats | None
) -> Floats:
    """One log's targets after the delay. Its times are checked even if there is none."""
    later = [
        delayed(Signal(one.name, y[:, k], times=times), delay) for k, one in enumerate(outputs)
    ]
    return np.column_stack(later) if delay else y


def _ranged(quantities: Sequence[Quantity], table: Floats) -> list[Quantity]:
    return [
        Quantity(one.name, float(column.min()), float(column.max()), one.unit)
        for one, column in zip(quantities, table.T, strict=True)
    ]


def _joined(parts: Sequence[Any]) -> Any:
    return np.concatenate(parts) if len(parts) > 1 else parts[0]
