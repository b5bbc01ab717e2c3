"""Clock text, such as ``10:00:02.5`` or an ISO stamp, as seconds."""

import re
from typing import Any

import numpy as np

from drivermodel.base.arrays import Floats

#: Hours if any, minutes, seconds, and AM or PM. An apostrophe may stand for the decimal point.
CLOCK = r"(?:^|[\sT_])(?:(\d+):)?(\d\d?):(\d\d(?:[.,']\d+)?) ?([AP]M)?(?:[^\d:]|$)"
_EVEN = re.compile(r"(?:\d{4}-\d\d-\d\d([ T]))?\d\d:\d\d:\d\d(?:([.,'])((?:\d{3}){1,3}))?(Z?)$")
_DAY = 86_400


def clock_seconds(cells: Any) -> Floats:
    """Clock text in seconds. Only an ISO date counts, since 01/02 can be read in two ways."""
    import polars as pl

    texts = pl.Series(cells, dtype=pl.String)
    if even := _EVEN.search(str(texts.first())):  # several times as quick as the general way below
        fraction = f"{even[2]}%{len(even[3])}f" if even[2] else ""
        form = f"%Y-%m-%d{even[1] or 'T'}%H:%M:%S{fraction}{even[4]}"
        stamps = texts.str.slice(even.start()) if even.start() else texts
        stamps = stamps if even[1] else "1970-01-01T" + stamps
        stamps = stamps.str.to_datetime(form, strict=False, time_unit="us", cache=False)
        if not stamps.has_nulls():
            return np.asarray(stamps.dt.epoch("us") / 1e6)
    *digits, half = texts.str.extract_groups(CLOCK).struct.unnest()
    h, m, s = (it.str.replace("[,']", ".").cast(float, strict=False) for it in digits)
    h = (h % 12 + 12 * (half == "PM").cast(float)).fill_null(h).fill_null(0)
    dates = texts.str.extract(r"\d{4}-\d\d-\d\d", 0).str.to_date("%F", strict=False)
    days = dates.cast(pl.Int64) if dates.count() else 0
    return np.asarray(days * _DAY + 3600 * h + 60 * m + s)


def from_the_start(clock: Floats) -> Floats:
    """A clock's seconds since its first reading. A time of day may pass midnight."""
    times, read = clock.copy(), np.isfinite(clock)
    if read.any() and clock[read].max() <= _DAY:
        times[read] += _DAY * np.cumsum(np.diff(clock[read], prepend=0) < -_DAY / 2)
    return np.round(times - float(times[read][:1].sum()), 6)
