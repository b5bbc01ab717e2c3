"""Channels of a log: what a log offers, and which one a user means."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple, Self

from drivermodel.base.arrays import Floats
from drivermodel.base.columns import Column
from drivermodel.base.errors import InputError, suggest
from drivermodel.base.labels import folded, name_and_unit, short_names, stated_unit

RAW_CAN = "holds raw CAN frames, which need decoding first: use asammdf or cantools, and a DBC file"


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
    """An open log. For some columns, ``read`` gives each one's values, or why not."""

    channels: list[Channel]
    read: Callable[[list[int]], dict[int, Floats | str]]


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
