"""The names and units in the rows above a numeric block."""

import itertools
import re
from collections.abc import Iterator

from drivermodel.base.labels import BRACKETS, name_and_unit
from drivermodel.base.units import known
from drivermodel.logs.block import Block
from drivermodel.logs.cells import Kind, Row, kind, split
from drivermodel.logs.channels import Channel

Cells = list[str]

_NEAREST_ROWS = 40
_SYMBOLS = ("a", "h", "k", "n", "v", "w")  # of quantities; the units are capitals, or rare
_COMMENT_MARK = re.compile(r"^(#+|%+(?=\s*\w)|//)\s*")
# A first cell that says what its row holds.
_ROW_TITLE = re.compile(r"(?i).*:|(name|column|channel|signal|field|unit)s?")
_UNITS_TITLE = re.compile(r"(?i)(.*[ _])?(units?([ _]label)?|einheit(en)?|单位):?")
_LIST_TITLE = re.compile(r"(?i)\[.*(header|channel|column|unit).*\]")


def read_header(block: Block) -> list[Channel]:
    """A channel for each column, or none if no row has a cell for every column of numbers."""
    above = [row for row in block.above if row.filled]
    lists = [cells for cells in _lists(above) if len(cells) == block.columns.width]
    rows = [cells for row in above[-_NEAREST_ROWS:] if (cells := _aligned(row, block))]
    # Names tell the columns apart; titles, groups and types do so less. A tie goes to the row
    # above the units, or else to the lowest.
    over_units = [upper for upper, lower in itertools.pairwise(rows) if _states_units(lower)]
    ranked = over_units + rows[::-1] + lists
    candidates = [cells for cells in ranked if not _states_units(cells)] or rows[:1]
    names = max(candidates, key=lambda cells: _distinct(cells, block), default=[])
    if not _distinct(names, block) or len(names) < block.columns.needed:
        return []
    place = max((k for k, cells in enumerate(rows) if cells is names), default=0)
    units = _units_beside(rows, place) or next(filter(_states_units, lists), [])
    others = [cells for cells in lists + rows[max(place - 2, 0) :] if cells is not units]
    while len(names) > block.columns.width and not names[-1]:
        names.pop()
    channels = []
    for k, label in enumerate(names):
        stack = [cells[k] for cells in others if k < len(cells) and cells[k]]
        pairs = [" ".join(pair) for pair in itertools.pairwise(stack)]
        stated = [*units[k : k + 1], *(name_and_unit(cells[k])[1] for cells in lists if cells[k:])]
        unit = next((unit for unit in stated if unit and not _UNITS_TITLE.fullmatch(unit)), "")
        channels.append(Channel.labelled(label, unit, stack + pairs))
    return channels


def _lists(above: list[Row]) -> Iterator[Cells]:
    """Names or units that run down a section, one on each line, as they do in a .vbo file."""
    titles = [i for i, row in enumerate(above) if re.fullmatch(r"\[.*\]", row.text)]
    for start, end in itertools.pairwise(titles):
        if _LIST_TITLE.fullmatch(above[start].text):
            yield [row.text for row in above[start + 1 : end]]


def _aligned(row: Row, block: Block) -> Cells | None:
    """A row's cells, if there is a way to split it that puts one above each column."""
    columns = block.columns
    own = [_COMMENT_MARK.sub("", row.cells[0]), *row.cells[1:]]
    is_delimited = block.separator != " "
    if is_delimited and columns.needed <= len(own) <= columns.width:
        return own
    for cells in [own, *_other_splits(row, block)] if is_delimited else _other_splits(row, block):
        if len(cells) == columns.width + 1 and _ROW_TITLE.fullmatch(cells[0]):
            return cells[1:]
        if len(cells) == columns.width:
            return cells
    for cells in _other_splits(row, block) if _first_column_needs_no_name(block) else ():
        if len(cells) == columns.width - 1:
            return ["", *cells]
    # Loggers leave out empty cells at the end of a row: of the data, or of the units.
    # A comment that is longer than every row would be read shifted if it began with a title.
    longest = max(len(data.cells) for data in block.rows)
    may_be_shifted = row.is_comment and row.filled[-1] >= longest
    if is_delimited and (not may_be_shifted if len(own) > columns.width else _states_units(own)):
        return own
    return None


def _other_splits(row: Row, block: Block) -> list[Cells]:
    """Ways to split a row whose writer did not use the data's separator, or used blanks."""
    text = _COMMENT_MARK.sub("", row.text)
    splits = [split(text.replace("，", ","), separator) for separator in ",;\t"]
    splits = [cells for cells in splits if len(cells) > 1]
    if block.separator != " " and not row.is_comment:
        return splits
    # Among blanks, a name may hold a space or have its unit after one.
    words = re.finditer(rf'"[^"]*"|(?:\s*+(?:{BRACKETS})|\S)+', text)
    by_blanks = [
        [word[0].strip('" ') for word in words],
        re.split(r"\s{2,}|\t", text),
        re.split(r"(?<=[)\]])\s+", text),
        split(text, " "),
    ]
    if block.separator == " ":
        return by_blanks + splits
    # Above delimited data, plain words are a sentence unless a name or a unit shows otherwise.
    return splits + [cells for cells in by_blanks if re.search(r"\w[_/]\w|\[.+\]", text)]


def _first_column_needs_no_name(block: Block) -> bool:
    """One name may serve a date and a time, and R gives none to its quoted row names."""
    is_stamp = block.separator == " " and block.columns.kinds[:2] == [Kind.STAMP] * 2
    return is_stamp or all(re.fullmatch(r'"\d+"[^"]+', row.text) for row in block.rows)


def _distinct(cells: Cells, block: Block) -> tuple[int, ...]:
    """How well a row names the columns; empty if it cannot."""
    width = block.columns.width
    names = {cell for cell in cells[:width] if re.search(r"[^\W\d_]", cell)}
    names -= {name for name in names if kind(name) in (Kind.NUMBER, Kind.GAP)}
    return (len(names), not any(cells[width:])) if names else ()


def _units_beside(rows: list[Cells], names: int) -> Cells:
    """Units stand below the names, or above if they fill the row before or have a title."""
    just_above = [cells for cells in rows[:names][-1:] if len(_units(cells)) == len(cells)]
    titled = [c for c in rows[:names] if _UNITS_TITLE.fullmatch(c[0]) and len(_units(c)) > 1]
    beside = filter(_states_units, rows[names + 1 :] + just_above + titled)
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
