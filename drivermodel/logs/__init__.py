"""Logs: the channels of delimited text, spreadsheets, .mat and MDF files, as signals."""

import contextlib
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from drivermodel.base.errors import InputError, InputWarning
from drivermodel.base.files import PathLike, existing_file
from drivermodel.base.signal import Signal
from drivermodel.logs.binary import Measurement, Workbook, Workspace
from drivermodel.logs.channels import Log, find_channel

MAX_LOG_MEGABYTES = 4000
_TIME = re.compile(r"(?i)t|time|timestamps?|zeit|时间")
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
    The values are converted to ``unit``; if the file states none, they are taken to be in it.
    ``file_unit`` replaces the unit that the file states.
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

    MDF channels with other time stamps than the first are interpolated at the first one's.
    """
    if isinstance(columns, str) or isinstance(units, str) or isinstance(file_units, str):
        raise InputError("read_logs takes lists of columns and units; read_log takes one of each")
    units, file_units = (given or [None] * len(columns) for given in (units, file_units))
    if not len(columns) == len(units) == len(file_units):
        raise InputError(f"give a unit for each of the {len(columns)} columns, or for none")
    with _opened(path, encoding, align=True) as log:
        labels = [channel.label for channel in log.channels]
        reverse = [str(c).startswith("-") and c not in labels and type(c) is str for c in columns]
        columns = [str(c)[1:] if minus else c for c, minus in zip(columns, reverse, strict=True)]
        places = [find_channel(log.channels, column, str(path)) for column in columns]
        clocks = [k for k, c in enumerate(log.channels) if _TIME.fullmatch(c.name)][:1]
        clocks = clocks if time is None else [find_channel(log.channels, time, str(path))]
        different = list(dict.fromkeys(places + clocks))
        read = dict(zip(different, log.read(different), strict=True))
    signals, times = [], None
    if clocks and not isinstance(ticks := read[clocks[0]], str):
        times = Signal("time", ticks, log.channels[clocks[0]].unit or "s").to("s").values
    for k, unit, file_unit, minus in zip(places, units, file_units, reverse, strict=True):
        channel, values = log.channels[k], read[k]
        name = channel.name or f"column {k}"
        if isinstance(values, str) or not np.isfinite(values).any():
            raise InputError(
                f'{path}: "{name}" {values if isinstance(values, str) else "is empty"}'
            )
        signal = Signal(name, values, file_unit or channel.unit or unit)
        if times is not None and len(times) == len(values):
            signal = Signal(name, values, signal.unit, times)
        if span is not None:
            if signal.times is None:
                raise InputError(f"{path} has no times for `span=`; name their column with `time=`")
            signal = signal[(span[0] <= signal.times) & (signal.times <= span[1])]
        signal = -signal if minus else signal
        _doubt_yaw_unit(signal)
        signals.append(signal.to(unit))
    if len({len(signal) for signal in signals}) > 1:
        lengths = ", ".join(f'"{signal.name}" has {len(signal):,}' for signal in signals)
        raise InputError(f"{path}: the columns differ in their number of values: {lengths}")
    return signals


def list_channels(path: PathLike, *, encoding: str | None = None) -> list[ChannelSummary]:
    """Every column of a log, with its unit and range. A column of text has a count of 0."""
    summaries = []
    with _opened(path, encoding, align=False) as log:
        for k, values in enumerate(log.read(list(range(len(log.channels))))):
            channel = log.channels[k]
            finite = np.empty(0) if isinstance(values, str) else values[np.isfinite(values)]
            span = (float(finite.min()), float(finite.max())) if finite.size else (None, None)
            if channel.label or finite.size:
                summaries.append(ChannelSummary(k, channel.name, channel.unit, finite.size, *span))
    return summaries


@contextlib.contextmanager
def _opened(path: PathLike, encoding: str | None, *, align: bool) -> Iterator[Log]:
    """The log in a file, whose first bytes tell its format better than its name does."""
    file = existing_file(path, MAX_LOG_MEGABYTES)
    with file.open("rb") as stream:
        start = stream.read(8)
    with contextlib.ExitStack() as stack:
        log: Log
        if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            log = Workbook(file)
        elif start in (b"MDF     ", b"UnFinMF "):
            log = Measurement(file, stack, align=align)
        elif (
            start and file.suffix.lower() == ".mat" and (start.startswith(b"MATLAB") or 0 in start)
        ):
            log = Workspace(file)
        else:
            from drivermodel.logs.text import TextLog

            log = TextLog.from_file(file, encoding)
        if not log.channels:
            raise InputError(f"{file} has no rows of numbers")
        yield log


def _doubt_yaw_unit(signal: Signal) -> None:
    if signal.unit == "rad/s" and _YAW.search(signal.name):
        peak = np.abs(signal.finite).max()
        if peak > _FASTEST_YAW:
            warnings.warn(
                f'"{signal.name}" reaches {peak:.3g} rad/s, and no car turns that fast; '
                "if the values are in deg/s, say so with --file-unit deg/s",
                InputWarning,
                stacklevel=4,
            )
