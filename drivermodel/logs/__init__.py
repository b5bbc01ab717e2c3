"""Logs: the channels of delimited text, spreadsheets, .mat, MDF and Parquet, as signals."""

import contextlib
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from drivermodel.base.errors import InputError, InputWarning
from drivermodel.base.files import PathLike, existing_file
from drivermodel.base.labels import name_and_unit
from drivermodel.base.signal import Signal
from drivermodel.base.text import byte_lines
from drivermodel.logs.binary import open_mat, open_mdf, open_parquet, open_workbook
from drivermodel.logs.channels import RAW_CAN, Log, find_channel, seconds, without_minus
from drivermodel.logs.text import open_text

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
    with contextlib.ExitStack() as stack:
        log = _open(path, encoding, stack)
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
            cause = "does not rise in a unit of time, so the channels cannot be aligned by it"
            raise InputError(f'{path}: "{channels[k].label or k}" {cause}')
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
    with contextlib.ExitStack() as stack:
        log = _open(path, encoding, stack)
        for k, values in enumerate(log.read(list(range(len(log.channels))))):
            channel = log.channels[k]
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
