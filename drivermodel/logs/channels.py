"""Channels of a log: what a log offers, which one a user means, and which one is the time."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import NamedTuple, Self

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.clock import from_the_start
from drivermodel.base.columns import Column
from drivermodel.base.errors import InputError, suggest
from drivermodel.base.labels import TIME_NAME, folded, name_and_unit, short_names, stated_unit
from drivermodel.base.units import convert

RAW_CAN = "holds raw CAN frames, which need decoding first: use asammdf or cantools, and a DBC file"
HHMMSS = "hhmmss"  # the unit of a .vbo's time, in which 142600.5 is 14:26:00.5
_TIME_UNITS = (None, HHMMSS, "s", "ms", "us", "ns", "min", "h")


@dataclass(frozen=True)
class Channel:
    """A column of a log. ``label`` is the name as the file has it, perhaps with the unit."""

    label: str
    name: str
    unit: str | None
    aliases: tuple[str, ...] = ()
    table: str = ""  # shared by the channels that were recorded together
    is_clock: bool = False  # whether the others were recorded against it

    @classmethod
    def labelled(cls, label: str, unit: str = "", aliases: Sequence[str] = ()) -> Self:
        """A channel whose unit is stated beside its label, or else within it."""
        label = " ".join(re.sub(r"^'(.*)'$", r"\1", label).split())
        name, within = name_and_unit(label)
        return cls(label, name, stated_unit(unit) or within, tuple(aliases))


class Log(NamedTuple):
    """An open log. For some different columns, ``read`` gives each one's values, or why not."""

    channels: list[Channel]
    read: Callable[[list[int]], list[Floats | str]]


def without_minus(column: str | int, channels: list[Channel]) -> str | int:
    """The minus stays if it is a part of the name. And "-1" is no reversed column 1."""
    found = re.fullmatch(r"\s*[-−](?!\d+$)(.+)", column) if isinstance(column, str) else None
    return found[1] if found and all(column not in (c.label, c.name) for c in channels) else column


def find_channel(channels: list[Channel], column: str | int, source: str) -> int:
    """The place of the one channel that ``column`` means: a number from 0, or a name."""
    if not isinstance(column, str | Integral) or isinstance(column, bool):
        raise InputError(f"a column is a name or a number from 0, not {column!r}")
    text = str(column).strip()
    is_number = re.fullmatch(r"-?[0-9]{1,9}", text)
    if is_number and 0 <= int(text) < len(channels):
        return int(text)
    name, unit = name_and_unit(text)
    whole, bare = folded(text), folded(name)
    from_strict_to_loose: list[Callable[[Channel], bool]] = [
        lambda channel: text == channel.label,
        lambda channel: whole in (folded(channel.label), folded(channel.name)),
        lambda channel: bare == folded(channel.name) and channel.unit in (unit, None),
        lambda channel: any(Column(alias, None).is_named(text) for alias in channel.aliases),
        lambda channel: whole in map(folded, short_names(channel.name)),
    ]
    for matches in from_strict_to_loose:
        found = [k for k, channel in enumerate(channels) if whole and matches(channel)]
        if len(found) == 1:
            return found[0]
        if found:
            longest = {k: max([channels[k].label, *channels[k].aliases], key=len) for k in found}
            listed = ", ".join(f'{k} is "{name}"' for k, name in list(longest.items())[:12])
            raise InputError(f'{source} has several "{text}": {listed}; pick one by its number')
    labels = [channel.label for channel in channels if channel.label]
    if is_number or not labels:
        cause = f", as no row above the data has a name for each of its {len(channels)} columns"
        raise InputError(
            f'{source} has no column "{text}"{"" if labels else cause}; '
            f"pick one by its number, from 0 to {len(channels) - 1}"
        )
    raise InputError(f'{source} has no column "{text}"; {suggest(text, labels)}')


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


def seconds(clock: Channel, ticks: Floats, *, is_chosen: bool) -> Floats | None:
    """A channel's values as seconds, if they surely are times, or the user has chosen them."""
    if clock.unit not in _TIME_UNITS:
        return None
    if clock.unit == HHMMSS:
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
