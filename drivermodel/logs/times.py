"""The times of a log's rows: which channel has them, and what they are in seconds."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.labels import TIME_NAME
from drivermodel.base.units import convert
from drivermodel.logs.channels import Channel

if TYPE_CHECKING:
    import polars as pl

#: Hours if any, minutes, seconds, and AM or PM. Phones put a colon before the milliseconds.
CLOCK = r"(?:^|[\sT_])(?:(\d+):)?(\d\d?):(\d\d(?:[.,]\d+|:\d{3})?) ?([AP]M)?(?:[^\d:]|$)"
HHMMSS = "hhmmss"  # the unit of a .vbo's time, in which 142600.5 is 14:26:00.5
_TIME_UNITS = (None, HHMMSS, "s", "ms", "us", "ns", "min", "h")
_ISO_DATE = r"\d{4}-\d\d-\d\d"
_DAY = 86_400


def with_clocks(channels: list[Channel], table: str = "") -> list[Channel]:
    """The channels of one table, with its time marked: by name, or by unit if it leads."""
    possible = [it for it in channels if it.unit in _TIME_UNITS]
    named = [it for it in possible if TIME_NAME.fullmatch(it.name)]
    leading = [it for it in possible if it in channels[:3] and it.unit]
    best = min(named + leading, key=lambda it: it.unit is None, default=None)
    timed, copies = [], 0
    for channel in channels:  # where its name is repeated, each copy serves those that follow it
        is_clock = best is not None and (channel is best or channel.label == best.label != "")
        copies += is_clock
        timed.append(replace(channel, table=f"{table} {max(copies, 1)}", is_clock=is_clock))
    return timed


def seconds(clock: Channel, ticks: Floats | str, *, is_chosen: bool) -> Floats | None:
    """A channel's values as seconds, if they surely are times, or the user has chosen them."""
    if isinstance(ticks, str) or clock.unit not in _TIME_UNITS:
        return None
    if clock.unit == HHMMSS:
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


def clock_seconds(cells: "pl.Series", example: str) -> Floats:
    """Clock text in seconds. Only an ISO date counts, since 01/02 can be read in two ways."""
    if iso := re.fullmatch(rf"{_ISO_DATE}([ T])[\d:]{{8}}(\.\d+)?(Z| ?[-+][\d:]+)?", example):
        stamps = cells.str.to_datetime(f"%F{iso[1]}%T%.f", strict=False, exact=False, cache=False)
        if not stamps.has_nulls():  # the general way below takes three times as long
            return np.asarray(stamps.dt.epoch("us") / 1e6)
    *digits, half = cells.str.extract_groups(CLOCK).struct.unnest()
    digits[2] = digits[2].str.replace_many([",", ":"], [".", "."])
    hour, minute, second = (it.cast(float, strict=False) for it in digits)
    hour = (hour % 12 + 12 * (half == "PM").cast(float)).fill_null(hour).fill_null(0)
    clock = 3600 * hour + 60 * minute + second
    if re.search(_ISO_DATE, example):
        clock += _DAY * cells.str.extract(_ISO_DATE, 0).str.to_date("%F", strict=False).cast(int)
    return np.asarray(clock)


def from_the_start(clock: Floats) -> Floats:
    """A clock's seconds since its first reading. A time of day may pass midnight."""
    readings = clock[np.isfinite(clock)]
    if not readings.size:
        return clock
    times = clock - readings[0]
    if readings.max() <= _DAY:
        is_new_day = np.diff(readings, prepend=0) < -_DAY / 2
        times[np.isfinite(clock)] += _DAY * np.cumsum(is_new_day)
    return np.asarray(times.round(6))
