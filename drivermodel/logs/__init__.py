"""Logs: the channels of delimited text, spreadsheets, .mat, MDF and Parquet, as signals."""

import contextlib
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from drivermodel.base.errors import InputError, InputWarning
from drivermodel.base.files import PathLike, existing_file
from drivermodel.base.labels import name_and_unit
from drivermodel.base.signal import Signal
from drivermodel.base.text import byte_lines
from drivermodel.base.units import with_unit
from drivermodel.logs.binary import Measurement, Parquet, Workbook, Workspace
from drivermodel.logs.channels import RAW_CAN, find_channel, without_minus
from drivermodel.logs.text import TextLog
from drivermodel.logs.times import seconds

Log = TextLog | Workbook | Parquet | Workspace | Measurement
MAX_LOG_MEGABYTES = 4000
_FASTEST_YAW = 5.0  # rad/s; a car in a spin stays below it
_YAW = re.compile(r"(?i)yaw|gier|横摆|偏航|psi|(gyr|omega|angular|angle).*z|z.*(gyr|rate)|^(r|wz)$")


@dataclass(frozen=True)
class ChannelSummary:
    """One column of a log: how many finite values it has, and their range."""

    column: int
    name: str
    unit: str | None
    count: int
    low: float | None
    high: float | None


def read_log(
    path: PathLike,
    column: str | int,
    unit: str | None = None,
    *,
    file_unit: str | None = None,
    encoding: str | None = None,
    time: str | int | None = None,
    span: tuple[float, float] | None = None,
) -> Signal:
    """One column of a log: a value for each data row, NaN in gaps.

    ``column`` is a number from 0, or a name in any case and spacing, with or without its unit.
    A minus before the name reverses the sign. The values are converted to ``unit``; if the file
    states none, they are taken to be in it. ``file_unit`` replaces the unit that the file states.
    ``time`` names the column of times, and ``span`` keeps the rows from a start to an end time.
    """
    return read_logs(
        path, [column], [unit], file_units=[file_unit], encoding=encoding, time=time, span=span
    )[0]


def read_logs(
    path: PathLike,
    columns: Sequence[str | int],
    units: Sequence[str | None] | None = None,
    *,
    file_units: Sequence[str | None] | None = None,
    encoding: str | None = None,
    time: str | int | None = None,
    span: tuple[float, float] | None = None,
) -> list[Signal]:
    """Several columns of a log in one pass, row for row, each as ``read_log`` gives it.

    A channel that has other times than the first one is brought to the first one's times.
    """
    if isinstance(columns, str) or isinstance(units, str) or isinstance(file_units, str):
        raise InputError("read_logs takes lists of columns and units; read_log takes one of each")
    units, file_units = (given or [None] * len(columns) for given in (units, file_units))
    if not len(columns) == len(units) == len(file_units):
        raise InputError(f"give a unit for each of the {len(columns)} columns, or for none")
    with _opened(path, encoding) as log:
        channels = [replace(c, name=c.name or f"column {k}") for k, c in enumerate(log.channels)]
        unsigned = [without_minus(column, channels) for column in columns]
        places = [find_channel(channels, column, str(path)) for column in unsigned]
        tables = {channels[k].table for k in places}
        clocks = {c.table: k for k, c in enumerate(channels) if c.is_clock and c.table in tables}
        if time is not None:
            k = find_channel(channels, time, str(path))
            channels[k] = replace(channels[k], unit=name_and_unit(str(time))[1] or channels[k].unit)
            clocks = dict.fromkeys(tables, k)
        different = list(dict.fromkeys([*places, *clocks.values()]))
        read = dict(zip(different, log.read(different), strict=True))
    times = {}
    for table, k in clocks.items():
        if not isinstance(ticks := read[k], str):
            times[table] = seconds(channels[k], ticks, is_chosen=time is not None)
        if times.get(table) is None and (time is not None or len(clocks) > 1):
            raise InputError(
                f'{path}: "{with_unit(channels[k].name, channels[k].unit)}" does not rise in a unit '
                "of time, so it gives no times, and channels cannot be aligned by it"
            )
    signals = []
    for i, k in enumerate(places):
        channel, values = channels[k], read[k]
        if isinstance(values, str) or not np.isfinite(values).any():
            cause = values if isinstance(values, str) else "is empty"
            raise InputError(f'{path}: "{channel.name}" {cause}')
        unit = file_units[i] or channel.unit or units[i]
        _doubt_yaw_unit(signal := Signal(channel.name, values, unit, times.get(channel.table)))
        signals.append((signal if unsigned[i] == columns[i] else -signal).to(units[i]))
    signals[1:] = [_aligned(path, signal, signals[0]) for signal in signals[1:]]
    return signals if span is None else [signal.during(span) for signal in signals]


def _aligned(path: PathLike, signal: Signal, first: Signal) -> Signal:
    own, times = signal.times, first.times
    if own is not None and times is not None and not np.array_equal(own, times, equal_nan=True):
        return signal.at(times)
    if len(signal) != len(first):
        lengths = " and ".join(f'"{it.name}" has {len(it):,}' for it in (first, signal))
        raise InputError(f"{path}: the columns differ in their number of values: {lengths}")
    return Signal(signal.name, signal.values, signal.unit, times)


def list_channels(path: PathLike, *, encoding: str | None = None) -> list[ChannelSummary]:
    """Every column of a log, with its unit and range. A column of text has a count of 0."""
    summaries = []
    with _opened(path, encoding) as log:
        for k, values in enumerate(log.read(list(range(len(log.channels))))):
            channel = log.channels[k]
            finite = np.empty(0) if isinstance(values, str) else values[np.isfinite(values)]
            span = (float(finite.min()), float(finite.max())) if finite.size else (None, None)
            if channel.label or finite.size:
                summaries.append(ChannelSummary(k, channel.name, channel.unit, finite.size, *span))
    return summaries


@contextlib.contextmanager
def _opened(path: PathLike, encoding: str | None) -> Iterator[Log]:
    """The log in a file, whose first bytes tell its format better than its name does."""
    file = existing_file(path, MAX_LOG_MEGABYTES)
    with contextlib.ExitStack() as stack:
        stream = stack.enter_context(file.open("rb"))
        start = stream.read(8)
        stream.seek(0)
        log: Log
        if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            log = Workbook(file, stream)
        elif start.startswith(b"PAR1\x15"):
            log = Parquet(file)
        elif start.startswith(b"LOGG"):  # Vector's .blf
            raise InputError(f"{file} {RAW_CAN}")
        elif start in (b"MDF     ", b"UnFinMF "):
            log = Measurement(file, stack)
        elif file.suffix.lower() == ".mat" and (start.startswith(b"MATLAB") or 0 in start):
            log = Workspace(file, is_hdf5=start == b"MATLAB 7")
        else:
            log = TextLog(str(file), *byte_lines(str(file), stream, encoding))
        if not log.channels:
            raise InputError(f"{file} has no rows of numbers")
        yield log


def _doubt_yaw_unit(signal: Signal) -> None:
    if signal.unit == "rad/s" and _YAW.search(signal.name):
        peak = np.abs(signal.finite).max()
        if peak > _FASTEST_YAW:
            warnings.warn(
                f'"{signal.name}" reaches {peak:.3g} rad/s, and no car turns that fast; '
                "if the values are in deg/s, say so with `file_unit=`",
                InputWarning,
                stacklevel=4,
            )
