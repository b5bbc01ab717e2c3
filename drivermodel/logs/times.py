"""The times of a log's rows: which channel has them, and what they are in seconds."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.labels import TIME_NAME
from drivermodel.base.units import convert
from drivermodel.logs.channels import Channel

PACKED_CLOCK = "hhmmss"  # the unit of a .vbo's time, in which 142600.5 is 14:26:00.5
CLOCK = r"(?:^|[\sT_])(?:(\d+):)?(\d\d?):(\d\d(?:[.,']\d+)?) ?([AP]M)?(?:[^\d:]|$)"  # ' is bulk's .
_TIME_UNITS = (None, PACKED_CLOCK, "s", "ms", "us", "ns", "min", "h")
_DAY = 86_400


def with_clocks(channels: list[Channel], table: str = "") -> list[Channel]:
    """The channels of one table, with its time marked: by name, or by unit among the first three."""
    possible = [it for it in channels if it.unit in _TIME_UNITS]
    named = [it for it in possible if TIME_NAME.fullmatch(it.name)]
    leading = [
        it for it in channels[:3] if it in possible and (it.unit or "time" in it.name.lower())
    ]
    best = min(named + leading, key=lambda it: it.unit is None, default=None)
    timed, copies = [], 0
    for channel in channels:  # where its name is repeated, each copy serves those that follow it
        is_clock = best is not None and (channel is best or channel.label == best.label != "")
        copies += is_clock
        timed.append(replace(channel, table=f"{table} {max(copies, 1)}", is_clock=is_clock))
    return timed


def seconds(clock: Channel, ticks: Floats, *, is_chosen: bool) -> Floats | None:
    """A channel's values as seconds, if they surely are times, or the user has chosen them."""
    if clock.unit not in _TIME_UNITS:
        return None
    if clock.unit == PACKED_CLOCK:
        ticks = from_the_start(ticks // 10_000 * 3600 + ticks // 100 % 100 * 60 + ticks % 100)
    elif clock.unit not in (None, "s"):
        ticks = convert(ticks, clock.unit, "s").round(9)
    forward, back = (np.count_nonzero(go(ticks[1:], ticks[:-1])) for go in (np.greater, np.less))
    # Joined logs step back now and then. So does a lap time, which only its name tells apart.
    is_named = is_chosen or TIME_NAME.fullmatch(clock.name)
    if len(ticks) > 1 and (forward <= 2 * back or (back and not is_named)):
        return None
    steps = np.diff(ticks[:1000])  # without a unit, steps above 1 may be milliseconds
    return ticks if clock.unit or is_chosen or ((steps > 0) & (steps <= 1)).any() else None


def clock_seconds(cells: Any) -> Floats:
    """Clock text in seconds. Only an ISO date counts, since 01/02 can be read in two ways."""
    import polars as pl

    texts = pl.Series(cells, dtype=pl.String)
    if iso := re.fullmatch(r"[\d-]{10}([ T])[\d:]{8}\.((?:\d{3}){1,3})(Z?)", str(texts.first())):
        form = f"%Y-%m-%d{iso[1]}%H:%M:%S.%{len(iso[2])}f{iso[3]}"  # ten times as quick as below
        if not (stamps := texts.str.to_datetime(form, strict=False, cache=False)).has_nulls():
            return stamps.dt.epoch("us").to_numpy() / 1e6
    *digits, half = texts.str.extract_groups(CLOCK).struct.unnest()
    h, m, s = (it.str.replace("[,']", ".").cast(float, strict=False) for it in digits)
    h = (h % 12 + 12 * (half == "PM").cast(float)).fill_null(h).fill_null(0)
    dates = texts.str.extract(r"\d{4}-\d\d-\d\d", 0).str.to_date("%F", strict=False)
    return (dates.cast(pl.Int64).fill_null(0) * _DAY + 3600 * h + 60 * m + s).to_numpy()


def from_the_start(clock: Floats) -> Floats:
    """A clock's seconds since its first reading. A time of day may pass midnight."""
    times, read = clock.copy(), np.isfinite(clock)
    if read.any() and clock[read].max() <= _DAY:
        times[read] += _DAY * np.cumsum(np.diff(clock[read], prepend=0) < -_DAY / 2)
    return (times - times[read][:1].sum()).round(6)
