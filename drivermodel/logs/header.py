"""The names and units of the columns, from the rows above a block of numbers.

A *heading* is a row that has a cell above each column. The heading that tells the columns apart
best has the names, and one beside it may have the units. Words of the others serve as aliases.
"""

import itertools
import re
from collections.abc import Container

from drivermodel.base.labels import BRACKETS, TIME_NAME, name_and_unit
from drivermodel.base.units import known
from drivermodel.logs.block import Block
from drivermodel.logs.cells import Kind, Row, kind, split
from drivermodel.logs.channels import Channel
from drivermodel.logs.times import HHMMSS

Cells = list[str]

_NEAREST_ROWS = 40  # those further up are title
_SYMBOLS = ("a", "h", "k", "n", "v", "w")  # of quantities; the units are capitals, or rare
_COMMENT_MARK = re.compile(r"^(#+|%+(?=\s*\w)|//)\s*")
# A first cell that says what its row holds.
_ROW_TITLE = re.compile(r"(?i).*:|(name|column|channel|signal|field|unit)s?")
_UNITS_TITLE = re.compile(r"(?i)(.*[ _])?(units?([ _]label)?|einheit(en)?|单位):?")


def read_header(block: Block) -> tuple[list[Channel], list[Row]]:
    """A channel for each named column, and the stray rows between the names and the data."""
    near = [row for row in block.above if row.filled][-_NEAREST_ROWS:]
    found = {row: cells for row in near if (cells := _as_heading(row, block))}
    listed, width = _section(block, "header"), block.columns.width  # a .vbo lists its channels
    headings = [listed if len(listed) == width else [""], *found.values()]
    place = max(range(len(headings)), key=lambda place: _merit(headings, place, width))
    names, units = headings[place], _units_beside(headings, place)
    if not _words(names) or len(names) < block.columns.needed:
        return [], []
    if extra := _section(block, "channel units"):  # and has units for its last channels only
        units = ([""] * len(names) + extra)[-len(names) :]
    groups = headings[place - 1] if place > 1 and headings[place - 1] is not units else []
    others = [cells for cells in headings[max(place - 2, 0) :] if cells is not units]
    channels = []
    columns = itertools.zip_longest(names, units, groups, headings[0], *others, fillvalue="")
    for name, unit, group, entry, *words in itertools.islice(columns, len(names)):
        merged = group if groups.count(group) > 1 else ""  # a merged cell fills all its columns
        stated = [unit, *(name_and_unit(label)[1] for label in (name, entry, merged))]
        unit = next((it for it in stated if it and not _UNITS_TITLE.fullmatch(it)), "")
        aliases = [*words, *map(" ".join, itertools.pairwise(filter(None, words)))]
        channels.append(
            Channel.labelled(name or group, HHMMSS if entry == "time" else unit, aliases)
        )
    while len(channels) > block.columns.needed and not channels[-1].label:
        channels.pop()
    # Where the row of names is titled "Name", those below it may be "Rate" and "Offset".
    named = [row for row in found if found[row] == names and not _ROW_TITLE.fullmatch(names[0])]
    below = near[near.index(named[0]) + 1 :] if named else []
    return channels, [row for row in below if found.get(row) is not units and _is_stray(row, found)]


def _is_stray(row: Row, headings: Container[Row]) -> bool:
    is_rule_or_marker = row.is_comment or re.fullmatch(r"[\W_]*|\[[^][]*\]", row.text)
    is_a_fault = len({*row.cells}) == 1 < len(row.cells) and not known(row.cells[0])  # ERR,ERR
    has_values = row.numbers > 0 and row.cells[0] != ""  # but ",1,2" numbers the columns
    return not is_rule_or_marker and (row not in headings or is_a_fault or has_values)


def _section(block: Block, title: str) -> Cells:
    """The lines under ``[title]``, without the blank one that ends them."""
    text = "\n".join(row.text for row in block.above)
    found = re.search(rf"(?is)\[{title}\]\n(.*?)\n?\n\[[\w ]+\](\n|$)", text)
    return found[1].split("\n") if found else []


def _as_heading(row: Row, block: Block) -> Cells | None:
    """A row's cells, if there is a way to split it that puts one above each column."""
    columns, is_delimited = block.columns, block.separator != " "
    # Simulink writes "Unit: m/s".
    own = [_COMMENT_MARK.sub("", row.cells[0]), *(c.removeprefix("Unit: ") for c in row.cells[1:])]
    if is_delimited and columns.needed <= len(own) <= columns.width:
        return own
    splits = [own] * is_delimited + _other_splits(row, block)
    for cells in splits:
        if len(cells) == columns.width + 1 and _ROW_TITLE.fullmatch(cells[0]):
            return cells[1:]
        if len(cells) == columns.width:
            return cells
    # One name may serve a date and a time, and R gives none to its quoted row names.
    is_stamp = not is_delimited and columns.kinds[:2] == [Kind.STAMP] * 2
    if is_stamp or all(re.fullmatch(r'"\d+"[^"]+', data.text) for data in block.rows):
        return next((["", *cells] for cells in splits if len(cells) == columns.width - 1), None)
    # Loggers leave out empty cells at the end of a row: of the units, or of the data.
    if len(own) <= columns.width:
        return own if is_delimited and _states_units(own) else None
    may_have_a_title = row.is_comment and all(len(r.cells) <= row.filled[-1] for r in block.rows)
    return own if is_delimited and not may_have_a_title else None


def _other_splits(row: Row, block: Block) -> list[Cells]:
    """Ways to split a row whose writer did not use the data's separator, or used blanks."""
    text = _COMMENT_MARK.sub("", row.text)
    splits = [cells for it in ",;\t" if len(cells := split(text.replace("，", ","), it)) > 1]
    words = re.finditer(rf'"[^"]*"|(?:\s*+(?:{BRACKETS})|\S)+', text)
    by_blanks = [
        [word[0].strip('" ') for word in words],  # Time [s] Yaw [deg/s]
        re.split(r"\s{2,}|\t", text),  # Time    Yaw Rate
        re.split(r"(?<=[)\]])\s+", text),  # Time (s) Yaw Rate (deg/s)
        split(text, " "),
    ]
    if block.separator == " ":
        return by_blanks + splits
    # Above delimited data, plain words are a sentence unless a name or a unit shows otherwise.
    return splits + by_blanks if row.is_comment and re.search(r"\w[_/]\w|\[.+\]", text) else splits


def _words(cells: Cells) -> Cells:
    return [c for c in cells if re.search(r"[^\W\d_]", c) and kind(c) in (Kind.WORD, Kind.STAMP)]


def _merit(headings: list[Cells], place: int, width: int) -> tuple[int, ...]:
    """Names are words that differ from their neighbours, more often than titles and types do."""
    cells = headings[place]
    words, is_units = _words(cells[:width]), _states_units(cells)
    variety = len(list(itertools.groupby(words))), len(set(words)), not any(cells[width:])
    is_over_units = place > 0 and any(map(_states_units, headings[place + 1 : place + 2]))
    is_usual = is_over_units or (place > 0 and bool(TIME_NAME.fullmatch(cells[0])))
    order = -place if is_usual or is_units else place  # the first usual one, or else the lowest
    return bool(words) and not is_units, *variety, is_over_units, is_usual, order


def _units_beside(headings: list[Cells], names: int) -> Cells:
    """Units stand below the names, or above if they fill the row before or have a title."""
    above = headings[:names]
    just_above = [cells for cells in above[-1:] if len(_units(cells)) == len(cells)]
    titled = [cells for cells in above if _UNITS_TITLE.fullmatch(cells[0]) and _units(cells)[1:]]
    beside = filter(_states_units, headings[names + 1 :] + just_above + titled)
    return max(beside, key=lambda cells: len(set(_units(cells))), default=[])


def _units(cells: Cells) -> Cells:
    marked = (cell for cell in cells if known(cell) or re.fullmatch(rf"-|{BRACKETS}", cell))
    return [cell for cell in marked if cell not in _SYMBOLS]


def _states_units(cells: Cells) -> bool:
    """Most of its cells are units, or one of them is beyond doubt. A leading time counts twice."""
    if _UNITS_TITLE.fullmatch(cells[0]) or any("/" in cell and known(cell) for cell in cells):
        return True
    votes = len(_units(cells)) + (known(cells[0]) in ("s", "ms"))
    return 2 * votes > sum(map(bool, cells))
