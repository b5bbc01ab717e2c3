"""The times of a log's rows: which channel has them, in seconds, and aligning channels by them."""

import dataclasses
import re
from typing import Any

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.signal import Signal
from drivermodel.base.units import convert, known
from drivermodel.logs.channels import Channel

PACKED_CLOCK = "hhmmss"  # the unit of a .vbo's time, in which 142600.5 is 14:26:00.5
TIME_UNITS = (None, PACKED_CLOCK, "s", "ms", "us", "ns", "min", "h")
TIME_NAME = re.compile(r"(?i)(.*\.)?(t|tout|time|times|time[ _]?stamps?|zeit|temps|时间|時間)")
_CLOCK = r"(?:(\d+):)?(\d\d?):(\d\d(?:[.,]\d+)?) ?([AaPp][Mm])?"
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


def seconds(clock: Channel, ticks: Floats, *, is_chosen: bool) -> Floats | None:
    """A channel's values as seconds, if they surely are times, or the user has chosen them."""
    if clock.unit not in TIME_UNITS:
        return None
    if clock.unit == PACKED_CLOCK:
        return from_the_start(ticks // 10_000 * 3600 + ticks // 100 % 100 * 60 + ticks % 100)
    forward, back = (
        np.count_nonzero(it) for it in (ticks[1:] > ticks[:-1], ticks[1:] < ticks[:-1])
    )
    # Joined logs step back now and then. So does a lap time, which only its name tells apart.
    rises = (
        forward > 2 * back if is_chosen or TIME_NAME.fullmatch(clock.name) else forward and not back
    )
    if not rises and np.count_nonzero(np.isfinite(ticks)) > 1:
        return None
    if clock.unit in (None, "s"):
        may_be_ticks = (
            not clock.unit
            and np.nanmin(
                np.diff(ticks[:1000]).clip(0), initial=np.inf, where=np.diff(ticks[:1000]) > 0
            )
            > 1
        )
        return None if may_be_ticks and not is_chosen else ticks
    return convert(ticks, clock.unit, "s").round(9)


def is_clock_text(cell: str) -> bool:
    """Whether a cell has a time of day or a duration, as ``2024-03-01 10:00:00`` has."""
    return re.search(rf"(^|[\sT_]){_CLOCK}(?![\d:])", cell) is not None


def clock_seconds(cells: Any) -> Floats:
    """Clock text in seconds. Only an ISO date counts, since 01/02 can be read in two ways."""
    import polars as pl

    texts = pl.Series(cells, dtype=pl.String)
    if re.fullmatch(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?Z?", str(texts.first())):
        stamps = texts.str.to_datetime(strict=False, time_unit="us", time_zone="UTC", cache=False)
        if not stamps.has_nulls():
            return stamps.dt.epoch("us").to_numpy() / 1e6
    hours, minutes, rest, half = texts.str.extract_groups(_CLOCK).struct.unnest()
    days = (
        texts.str.extract(r"\d{4}[-/]\d\d?[-/]\d\d?", 0)
        .str.replace_all("/", "-")
        .str.to_date("%F", strict=False)
    )
    h, m, s = (
        it.str.replace(",", ".").cast(float, strict=False)
        for it in (hours.fill_null("0"), minutes, rest)
    )
    h = (h % 12 + 12 * half.str.contains("[Pp]").cast(float)).fill_null(h)
    return (days.cast(pl.Int64).fill_null(0) * _DAY + 3600 * h + 60 * m + s).to_numpy()


def from_the_start(clock: Floats) -> Floats:
    """A clock's seconds since its first reading. A time of day may pass midnight."""
    times, read = clock.copy(), np.isfinite(clock)
    if read.any() and clock[read].max() <= _DAY:
        times[read] += _DAY * np.cumsum(np.diff(clock[read], prepend=0) < -_DAY / 2)
    return (times - times[read.argmax()]).round(6)


def resampled(signal: Signal, own: Floats, times: Floats) -> Signal:
    """A signal that was logged at its ``own`` times, at others. It is NaN outside its own."""
    order = np.argsort(own, kind="stable")[: np.count_nonzero(np.isfinite(own))]
    own, values = own[order], signal.values[order]
    if not known(signal.unit or "") and not (signal.finite % 1).any():  # there is no gear 2.5
        held = values[np.searchsorted(own, times, side="right") - 1]
        found = np.where((own[0] <= times) & (times <= own[-1]), held, np.nan)
    else:
        found = np.interp(times, own, values, np.nan, np.nan)
    return Signal(signal.name, found, signal.unit, times)
