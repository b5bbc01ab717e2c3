"""Logs: the channels of delimited text, spreadsheets, .mat, MDF and Parquet, as signals."""

import contextlib
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError, InputWarning
from drivermodel.base.files import PathLike, existing_file
from drivermodel.base.labels import name_and_unit
from drivermodel.base.signal import Signal
from drivermodel.base.units import with_unit
from drivermodel.logs.binary import Measurement, Parquet, Workbook, Workspace
from drivermodel.logs.channels import Channel, Log, find_channel
from drivermodel.logs.text import TextLog
from drivermodel.logs.times import aligned, seconds, within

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
        unsigned = [_without_minus(column, channels) for column in columns]
        places = [find_channel(channels, column, str(path)) for column in unsigned]
        clocks = [channels[k].clock for k in places]
        if time is not None:
            k = find_channel(channels, time, str(path))
            channels[k] = replace(channels[k], unit=name_and_unit(str(time))[1] or channels[k].unit)
            clocks = [k] * len(places)
        different = [k for k in dict.fromkeys(places + clocks) if k is not None]
        read = dict(zip(different, log.read(different), strict=True))
    try:
        ticks = {k: read[k] for k in clocks if k is not None}
        times = _times(channels, ticks, is_chosen=time is not None)
        signals = []
        for i, k in enumerate(places):
            values, unit = _values(channels[k], read[k]), file_units[i] or channels[k].unit
            signal = Signal(channels[k].name, values, unit or units[i], times.get(clocks[i]))
            _doubt_yaw_unit(signal)
            signals.append((signal if unsigned[i] == columns[i] else -signal).to(units[i]))
        signals = [aligned(signal, signals[0]) for signal in signals]
        return signals if span is None else [within(span, signal) for signal in signals]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _without_minus(column: str | int, channels: list[Channel]) -> str | int:
    """The minus stays if it is a part of the name. And "-1" is no reversed column 1."""
    found = re.fullmatch(r"\s*[-−](?!\d+$)(.+)", column) if isinstance(column, str) else None
    return found[1] if found and all(column not in (c.label, c.name) for c in channels) else column


def _values(channel: Channel, values: Floats | str) -> Floats:
    if isinstance(values, str) or not np.isfinite(values).any():
        raise InputError(f'"{channel.name}" {values if isinstance(values, str) else "is empty"}')
    return values


def _times(
    channels: list[Channel], clocks: dict[int, Floats | str], *, is_chosen: bool
) -> dict[int | None, Floats | None]:
    """The seconds of each clock. One that gives none must be the only one, and not the user's."""
    times: dict[int | None, Floats | None] = {}
    for k, ticks in clocks.items():
        name = with_unit(channels[k].name, channels[k].unit)
        ticks = _values(channels[k], ticks) if is_chosen else ticks
        times[k] = None if isinstance(ticks, str) else seconds(channels[k], ticks, is_chosen)
        if times[k] is None and is_chosen:
            raise InputError(f'"{name}" does not rise, or its unit is not one of time')
        if times[k] is None and len(clocks) > 1:
            raise InputError(
                f'a channel was recorded against "{name}", and not against time in a known unit, '
                "so it cannot be aligned with the others; read it by itself"
            )
    return times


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
