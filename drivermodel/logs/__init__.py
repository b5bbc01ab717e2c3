"""Logs: the channels of delimited text, spreadsheets, .mat, MDF and Parquet, as signals."""

import contextlib
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError, InputWarning
from drivermodel.base.files import PathLike, existing_file
from drivermodel.base.labels import name_and_unit
from drivermodel.base.signal import Signal
from drivermodel.logs.binary import open_mdf, open_parquet, open_workbook
from drivermodel.logs.bulk import byte_lines
from drivermodel.logs.channels import RAW_CAN, Channel, Log, find_channel, without_minus
from drivermodel.logs.matlab import open_mat
from drivermodel.logs.text import open_text
from drivermodel.logs.times import seconds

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
    units = units or [None] * len(columns)
    file_units = file_units or [None] * len(columns)
    if not len(columns) == len(units) == len(file_units):
        raise InputError(f"give a unit for each of the {len(columns)} columns, or for none")
    with contextlib.ExitStack() as stack:
        log = _open(path, encoding, stack)
        channels = [replace(c, name=c.name or f"column {k}") for k, c in enumerate(log.channels)]
        names = [without_minus(column, channels) for column in columns]
        places = [find_channel(channels, name, str(path)) for name in names]
        clocks = _clocks(path, channels, {channels[k].table for k in places}, time)
        values = log.read(sorted({*places, *clocks.values()}))
    times = {
        table: _times(path, channels[k], values[k], time, is_needed=len(clocks) > 1)
        for table, k in clocks.items()
    }
    signals = []
    for i, k in enumerate(places):
        channel, unit = channels[k], file_units[i] or channels[k].unit or units[i]
        signal = Signal(
            channel.name, _numbers(path, channel, values[k]), unit, times.get(channel.table)
        )
        _doubt_yaw_unit(signal)
        if names[i] != columns[i]:
            signal = -signal
        signals.append(signal.to(units[i]))
    signals[1:] = [_aligned(path, signal, signals[0]) for signal in signals[1:]]
    return signals if span is None else [signal.during(span) for signal in signals]


def _clocks(
    path: PathLike, channels: list[Channel], tables: set[str], time: str | int | None
) -> dict[str, int]:
    """The place of each table's time: the column that the user names, or the table's own."""
    if time is not None:
        return dict.fromkeys(tables, find_channel(channels, time, str(path)))
    return {it.table: k for k, it in enumerate(channels) if it.is_clock and it.table in tables}


def _times(
    path: PathLike, clock: Channel, ticks: Floats | str, time: str | int | None, *, is_needed: bool
) -> Floats | None:
    is_chosen = time is not None
    if is_chosen:
        clock = replace(clock, unit=name_and_unit(str(time))[1] or clock.unit)
    times = seconds(clock, ticks, is_chosen=is_chosen)
    if times is None and (is_chosen or is_needed):
        cause = "does not rise in a unit of time, so the channels cannot be aligned by it"
        cause = ticks if isinstance(ticks, str) else cause
        raise InputError(f'{path}: "{clock.label or clock.name}" {cause}')
    return times


def _numbers(path: PathLike, channel: Channel, values: Floats | str) -> Floats:
    if isinstance(values, str):
        raise InputError(f'{path}: "{channel.name}" {values}')
    if not np.isfinite(values).any():
        raise InputError(f'{path}: "{channel.name}" is empty')
    return values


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
    with contextlib.ExitStack() as stack:
        log = _open(path, encoding, stack)
        columns = log.read(list(range(len(log.channels))))
    for k, channel in enumerate(log.channels):
        values = columns[k]
        finite = np.empty(0) if isinstance(values, str) else values[np.isfinite(values)]
        span = (float(finite.min()), float(finite.max())) if finite.size else (None, None)
        if channel.label or finite.size:
            summaries.append(ChannelSummary(k, channel.name, channel.unit, finite.size, *span))
    return summaries


def _open(path: PathLike, encoding: str | None, stack: contextlib.ExitStack) -> Log:
    """The log in a file, whose first bytes tell its format better than its name does."""
    file = existing_file(path, MAX_LOG_MEGABYTES)
    stream = stack.enter_context(file.open("rb"))
    start = stream.peek(8)[:8]
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return open_workbook(file, stream)
    if start.startswith(b"PAR1\x15"):
        return open_parquet(file)
    if start in (b"MDF     ", b"UnFinMF "):
        return open_mdf(file, stack)
    if file.suffix.lower() == ".mat" and (start.startswith(b"MATLAB") or 0 in start):
        return open_mat(file, is_hdf5=start == b"MATLAB 7")
    if start.startswith(b"LOGG") and 0 in start:  # Vector's .blf
        raise InputError(f"{file} {RAW_CAN}")
    return open_text(str(file), *byte_lines(str(file), stream, encoding))


def _doubt_yaw_unit(signal: Signal) -> None:
    is_yaw_rate = signal.unit == "rad/s" and _YAW.search(signal.name)
    if is_yaw_rate and (peak := np.abs(signal.finite).max()) > _FASTEST_YAW:
        doubt = f'"{signal.name}" reaches {peak:.3g} rad/s, and no car turns that fast'
        advice = "if the values are in deg/s, say so with `file_unit=`"
        warnings.warn(f"{doubt}; {advice}", InputWarning, stacklevel=4)
