"""Logs: the channels of delimited text, spreadsheets, .mat, MDF and Parquet, as signals."""

import contextlib
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from drivermodel.base.arrays import Floats, as_floats
from drivermodel.base.errors import InputError, InputWarning
from drivermodel.base.files import PathLike, existing_file
from drivermodel.base.labels import name_and_unit
from drivermodel.base.signal import Signal
from drivermodel.logs.binary import Measurement, Parquet, Workbook, Workspace
from drivermodel.logs.channels import Channel, Log, find_channel
from drivermodel.logs.text import TextLog
from drivermodel.logs.times import TIME_UNITS, resampled, seconds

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
        channels = list(log.channels)
        signed = [_signed(column, channels) for column in columns]
        places = [find_channel(channels, column, str(path)) for column, _ in signed]
        clocks = [channels[k].clock for k in places]
        if time is not None:
            clock = find_channel(channels, time, str(path))
            unit = name_and_unit(str(time))[1] or channels[clock].unit
            clocks, channels[clock] = [clock] * len(places), replace(channels[clock], unit=unit)
        different = [k for k in dict.fromkeys(places + clocks) if k is not None]
        read = dict(zip(different, log.read(different), strict=True))
    try:
        times = _times(channels, clocks, read, is_chosen=time is not None)
        signals = []
        for k, clock, unit, file_unit, (_, is_reversed) in zip(
            places, clocks, units, file_units, signed, strict=True
        ):
            values = _values(channels, k, read)
            signal = Signal(
                _name(channels, k), values, file_unit or channels[k].unit or unit, times.get(clock)
            )
            _doubt_yaw_unit(signal)
            signals.append((-signal if is_reversed else signal).to(unit))
        return [_within(span, _aligned(signal, signals[0])) for signal in signals]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _signed(column: str | int, channels: list[Channel]) -> tuple[str | int, bool]:
    """A column without its minus, and whether it had one. Column -1 is no reversed column 1."""
    found = re.fullmatch(r"\s*[-−](?!\d+$)(.+)", column) if isinstance(column, str) else None
    is_a_name = any(column in (channel.label, channel.name) for channel in channels)
    return (found[1], True) if found and not is_a_name else (column, False)


def _name(channels: list[Channel], k: int) -> str:
    return channels[k].name or f"column {k}"


def _values(channels: list[Channel], k: int, read: dict[int, Floats | str]) -> Floats:
    values = read[k]
    if isinstance(values, str) or not np.isfinite(values).any():
        raise InputError(
            f'"{_name(channels, k)}" {values if isinstance(values, str) else "is empty"}'
        )
    return values


def _times(
    channels: list[Channel],
    clocks: list[int | None],
    read: dict[int, Floats | str],
    *,
    is_chosen: bool,
) -> dict[int | None, Floats | None]:
    """The seconds of each clock that is one."""
    times: dict[int | None, Floats | None] = {}
    for k in {clock for clock in clocks if clock is not None}:
        name, unit = _name(channels, k), channels[k].unit
        if unit not in TIME_UNITS and len(set(clocks)) > 1:
            raise InputError(
                f'a channel was recorded against "{name}" in {unit}, and not against time, '
                "so it cannot be aligned with the others; read it by itself"
            )
        if isinstance(ticks := _values(channels, k, read) if is_chosen else read[k], np.ndarray):
            times[k] = seconds(channels[k], ticks, is_chosen=is_chosen)
        if is_chosen and times[k] is None:
            raise InputError(
                f'"{name}" cannot give the times, which must rise and be in a unit of time'
            )
    return times


def _aligned(signal: Signal, first: Signal) -> Signal:
    if signal.times is None or first.times is None:
        if len(signal) != len(first):
            lengths = " and ".join(f'"{it.name}" has {len(it):,}' for it in (first, signal))
            raise InputError(f"the columns differ in their number of values: {lengths}")
        return Signal(
            signal.name,
            signal.values,
            signal.unit,
            first.times if signal.times is None else signal.times,
        )
    if signal is first or np.array_equal(signal.times, first.times, equal_nan=True):
        return signal
    aligned = resampled(signal, signal.times, first.times)
    if not aligned.finite.size:
        raise InputError(f'"{signal.name}" and "{first.name}" were not logged at the same time')
    return aligned


def _within(span: tuple[float, float] | None, signal: Signal) -> Signal:
    if span is None:
        return signal
    if (ends := as_floats("`span=`", span)).shape != (2,) or not ends[0] < ends[1]:
        raise InputError(f"`span=` takes a start and a later end, in seconds, not {span}")
    if (times := signal.times) is None:
        raise InputError(
            "no column surely holds the times that `span=` needs; name it with `time=`"
        )
    if not (inside := (ends[0] <= times) & (times <= ends[1])).any():
        raise InputError(
            f"no row lies within `span=`, {ends[0]:.12g} to {ends[1]:.12g} s; "
            f"the times run from {np.nanmin(times):.12g} to {np.nanmax(times):.12g} s"
        )
    return signal[inside]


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
        elif start in (b"MDF     ", b"UnFinMF "):
            log = Measurement(file, stack)
        elif file.suffix.lower() == ".mat" and (start.startswith(b"MATLAB") or 0 in start):
            log = Workspace(file, is_hdf5=start == b"MATLAB 7")
        else:
            log = TextLog.from_file(str(file), stream, encoding)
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
