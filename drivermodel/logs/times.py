"""The times of a log's rows: which channel has them, in seconds, and aligning channels by them."""

import dataclasses
import re
from typing import Any

import numpy as np

from drivermodel.base.arrays import Floats, as_floats
from drivermodel.base.errors import InputError
from drivermodel.base.signal import Signal
from drivermodel.base.units import convert, known
from drivermodel.logs.channels import Channel

PACKED_CLOCK = "hhmmss"  # the unit of a .vbo's time, in which 142600.5 is 14:26:00.5
TIME_UNITS = (None, PACKED_CLOCK, "s", "ms", "us", "ns", "min", "h")
TIME_NAME = re.compile(r"(?i)(.*\.)?(t|tout|time|times|time[ _]?stamps?|zeit|temps|时间|時間)")
_CLOCK = r"(?:(\d+):)?(\d\d?):(\d\d(?:[.,']\d+)?) ?([AaPp][Mm])?"  # bulk.py may write . as '
_ISO = re.compile(r"(?:\d{4}-\d\d-\d\d([ T]))?\d\d:\d\d:\d\d(?:\.((?:\d{3}){1,3}))?(Z?)")
_DAY = 86_400


def with_clocks(channels: list[Channel], first: int = 0) -> list[Channel]:
    """The channels of one table, each with the place of its time channel, counted from ``first``.

    That is named like a time, or else is one of the first three and has a unit of time. If its
    name is repeated, each copy serves the channels that follow it.
    """
    possible = [(k, it) for k, it in enumerate(channels) if it.unit in TIME_UNITS]
    named = [(k, it) for k, it in possible if TIME_NAME.fullmatch(it.name)]
    leading = [(k, it) for k, it in possible if k < 3 and (it.unit or "time" in it.name.lower())]
    if not named + leading:
        return channels
    clock, best = min(named + leading, key=lambda pair: pair[1].unit is None)
    timed = []
    for k, channel in enumerate(channels):
        clock = k if best.label and channel.label == best.label else clock
        timed.append(dataclasses.replace(channel, clock=first + clock))
    return timed


def seconds(clock: Channel, ticks: Floats, is_chosen: bool) -> Floats | None:
    """A channel's values as seconds, if they surely are times, or the user has chosen them."""
    if clock.unit not in TIME_UNITS:
        return None
    if clock.unit == PACKED_CLOCK:
        ticks = from_the_start(ticks // 10_000 * 3600 + ticks // 100 % 100 * 60 + ticks % 100)
    elif clock.unit not in (None, "s"):
        ticks = convert(ticks, clock.unit, "s").round(9)
    forward = np.count_nonzero(ticks[1:] > ticks[:-1])
    back = np.count_nonzero(ticks[1:] < ticks[:-1])
    # Joined logs step back now and then. So does a lap time, which only its name tells apart.
    is_named = is_chosen or TIME_NAME.fullmatch(clock.name)
    if len(ticks) > 1 and (forward <= 2 * back or (back and not is_named)):
        return None
    steps = np.diff(ticks[:1000])  # without a unit, steps above 1 may be milliseconds
    return ticks if clock.unit or is_chosen or ((steps > 0) & (steps <= 1)).any() else None


def is_clock_text(cell: str) -> bool:
    """Whether a cell has a time of day or a duration, as ``2024-03-01 10:00:00`` has."""
    return re.search(rf"(^|[\sT_]){_CLOCK}(?![\d:])", cell) is not None


def clock_seconds(cells: Any) -> Floats:
    """Clock text in seconds. Only an ISO date counts, since 01/02 can be read in two ways."""
    import polars as pl

    texts = pl.Series(cells, dtype=pl.String)
    if iso := _ISO.fullmatch(str(texts.first())):  # ten times as quick as the general way below
        form = f"%Y-%m-%d{iso[1] or 'T'}%H:%M:%S" + (f".%{len(iso[2])}f" if iso[2] else "") + iso[3]
        stamps = (texts if iso[1] else "1970-01-01T" + texts).str.to_datetime(
            form, strict=False, time_unit="us", cache=False
        )
        if not stamps.has_nulls():
            return stamps.dt.epoch("us").to_numpy() / 1e6
    *digits, half = texts.str.extract_groups(_CLOCK).struct.unnest()
    h, m, s = (it.str.replace("[,']", ".").cast(float, strict=False) for it in digits)
    h = (h % 12 + 12 * half.str.contains("[Pp]").cast(float)).fill_null(h).fill_null(0)
    dates = texts.str.extract(r"\d{4}[-/]\d\d?[-/]\d\d?", 0).str.replace_all("/", "-")
    days = dates.str.to_date("%F", strict=False).cast(pl.Int64).fill_null(0)
    return (days * _DAY + 3600 * h + 60 * m + s).to_numpy()


def from_the_start(clock: Floats) -> Floats:
    """A clock's seconds since its first reading. A time of day may pass midnight."""
    times, read = clock.copy(), np.isfinite(clock)
    if read.any() and clock[read].max() <= _DAY:
        times[read] += _DAY * np.cumsum(np.diff(clock[read], prepend=0) < -_DAY / 2)
    return (times - times[read][:1].sum()).round(6)


def aligned(signal: Signal, first: Signal) -> Signal:
    """A signal at the times of the ``first``, NaN outside its own; without times, row for row."""
    own, times = signal.times, first.times
    if own is None or times is None:
        if len(signal) != len(first):
            lengths = " and ".join(f'"{it.name}" has {len(it):,}' for it in (first, signal))
            raise InputError(f"the columns differ in their number of values: {lengths}")
        return Signal(signal.name, signal.values, signal.unit, times)
    if signal is first or np.array_equal(own, times, equal_nan=True):
        return signal
    order = np.argsort(own, kind="stable")[: np.count_nonzero(~np.isnan(own))]
    own, values = own[order], signal.values[order]
    if not (inside := (own[0] <= times) & (times <= own[-1])).any():
        raise InputError(f'"{signal.name}" and "{first.name}" were not logged at the same time')
    if not known(signal.unit or "") and not (signal.finite % 1).any():  # there is no gear 2.5
        found = values[np.searchsorted(own, times, side="right") - 1]
    else:
        found = np.interp(times, own, values)
    return Signal(signal.name, np.where(inside, found, np.nan), signal.unit, times)


def within(span: tuple[float, float], signal: Signal) -> Signal:
    """The rows from a start to an end time, both included."""
    if (ends := as_floats("`span=`", span)).shape != (2,) or not ends[0] < ends[1]:
        raise InputError(f"`span=` takes a start and a later end, in seconds, not {span}")
    if (times := signal.times) is None:
        raise InputError("`span=` needs times, and no column surely has them; name it with `time=`")
    if not (inside := (ends[0] <= times) & (times <= ends[1])).any():
        raise InputError(
            f"no row lies within `span=`, {ends[0]:.12g} to {ends[1]:.12g} s; "
            f"the times run from {np.nanmin(times):.12g} to {np.nanmax(times):.12g} s"
        )
    return signal[inside]
