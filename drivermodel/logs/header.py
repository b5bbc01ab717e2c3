"""The names and units of the columns, from the rows above a block of numbers.

A *heading* is a row that has a cell above each column. The heading that tells the columns apart
best has the names, and one beside it may have the units. Words of the others serve as aliases.
"""

import itertools
import re

from drivermodel.base.labels import BRACKETS, name_and_unit
from drivermodel.base.units import known
from drivermodel.logs.block import Block
from drivermodel.logs.cells import Kind, Row, kind, split
from drivermodel.logs.channels import Channel
from drivermodel.logs.times import PACKED_CLOCK

Cells = list[str]

_NEAREST_ROWS = 40  # rows of words; those further up are title
_SYMBOLS = ("a", "h", "k", "n", "v", "w")  # of quantities; the units are capitals, or rare
_COMMENT_MARK = re.compile(r"^(#+|%+(?=\s*\w)|//)\s*")
_SECTION = re.compile(r"\[[^][]*\]")
# A first cell that says what its row holds.
_ROW_TITLE = re.compile(r"(?i).*:|(name|column|channel|signal|field|unit)s?")
_UNITS_TITLE = re.compile(r"(?i)(.*[ _])?(units?([ _]label)?|einheit(en)?|单位):?")


def read_header(block: Block) -> tuple[list[Channel], list[Row]]:
    """A channel for each column, and the stray rows between the names and the data.

    There are no channels if no row has a name for every column of numbers.
    """
    wordy = [row.line for row in block.above if row.filled and not row.numbers]
    top = wordy[-_NEAREST_ROWS] if len(wordy) > _NEAREST_ROWS else 0
    near = [row for row in block.above if row.filled and row.line >= top]
    found = {row: cells for row in near if (cells := _as_heading(row, block))}
    headings, listed = list(found.values()), _listed(block, "[header]")
    listed = listed if len(listed) == block.columns.width else []
    place = _place_of_names([listed, *headings], block) - 1
    names = headings[place] if place >= 0 else listed
    if not any(_words(names)) or len(names) < block.columns.needed:
        return [], []
    while len(names) > block.columns.needed and not names[-1]:
        names.pop()
    units = _units_beside(headings, max(place, 0))
    if extra := _listed(block, "[channel units]"):  # a .vbo gives units for its last channels only
        units = ([""] * len(names) + extra)[-len(names) :]
    groups = headings[place - 1] if place > 0 and headings[place - 1] is not units else []
    stack = [listed, *(cells for cells in headings[max(place - 2, 0) :] if cells is not units)]
    channels = [_channel(k, names, units, groups, stack) for k in range(len(names))]
    # Where the row of names is titled "Name", those below it may be "Rate" and "Offset".
    is_last = place >= 0 and not _ROW_TITLE.fullmatch(names[0])
    below = near[near.index(list(found)[place]) + 1 :] if is_last else []
    return channels, [row for row in below if _is_stray(row, found.get(row), units)]


def _channel(k: int, names: Cells, units: Cells, groups: Cells, stack: list[Cells]) -> Channel:
    """Column ``k``. ``stack`` has the list of a .vbo, and then the headings near the names."""
    above = "".join(groups[k : k + 1])
    label, listed = names[k] or above, "".join(stack[0][k : k + 1])
    merged = above if groups.count(above) > 1 else ""  # a merged cell fills all its columns
    stated = [
        *units[k : k + 1],
        name_and_unit(label)[1],
        name_and_unit(listed)[1],
        name_and_unit(merged)[1],
    ]
    unit = next((unit for unit in stated if unit and not _UNITS_TITLE.fullmatch(unit)), "")
    words = [cells[k] for cells in stack if any(cells[k : k + 1])]
    aliases = [*words, *map(" ".join, itertools.pairwise(words))]
    return Channel.labelled(label, PACKED_CLOCK if listed == "time" else unit, aliases)


def _is_stray(row: Row, heading: Cells | None, units: Cells) -> bool:
    if row.is_comment or _SECTION.fullmatch(row.text) or not re.search(r"[^\W_]", row.text):
        return False
    return heading is None or (heading is not units and row.numbers > 0 and Kind.WORD in row.kinds)


def _listed(block: Block, title: str) -> Cells:
    """The lines of a section of a .vbo file, without the blank one that ends it."""
    lines = [row.text for row in block.above]
    rest = itertools.dropwhile(lambda line: line.lower() != title, lines)
    section = list(itertools.takewhile(lambda line: not _SECTION.fullmatch(line), list(rest)[1:]))
    return section[:-1] if section[-1:] == [""] else section


def _as_heading(row: Row, block: Block) -> Cells | None:
    """A row's cells, if there is a way to split it that puts one above each column."""
    columns, is_delimited = block.columns, block.separator != " "
    own = [_COMMENT_MARK.sub("", row.cells[0]), *row.cells[1:]]
    if is_delimited and columns.needed <= len(own) <= columns.width:
        return own
    splits = [own] * is_delimited + _other_splits(row, block)
    for cells in splits:
        if len(cells) == columns.width + 1 and _ROW_TITLE.fullmatch(cells[0]):
            return cells[1:]
        if len(cells) == columns.width:
            return cells
    one_short = [cells for cells in splits if len(cells) == columns.width - 1]
    if one_short and _first_column_needs_no_name(block):
        return ["", *one_short[0]]
    # Loggers leave out empty cells at the end of a row: of the units, or of the data.
    if len(own) <= columns.width:
        return own if is_delimited and _states_units(own) else None
    may_have_a_title = row.is_comment and all(len(r.cells) <= row.filled[-1] for r in block.rows)
    return own if is_delimited and not may_have_a_title else None


def _other_splits(row: Row, block: Block) -> list[Cells]:
    """Ways to split a row whose writer did not use the data's separator, or used blanks."""
    text = _COMMENT_MARK.sub("", row.text)
    splits = [split(text.replace("，", ","), separator) for separator in ",;\t"]
    splits = [cells for cells in splits if len(cells) > 1]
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


def _first_column_needs_no_name(block: Block) -> bool:
    """One name may serve a date and a time, and R gives none to its quoted row names."""
    is_stamp = block.separator == " " and block.columns.kinds[:2] == [Kind.STAMP] * 2
    return is_stamp or all(re.fullmatch(r'"\d+"[^"]+', row.text) for row in block.rows)


def _words(cells: Cells) -> Cells:
    has_letter = (cell for cell in cells if re.search(r"[^\W\d_]", cell))
    return [cell for cell in has_letter if kind(cell) not in (Kind.NUMBER, Kind.GAP)]


def _place_of_names(headings: list[Cells], block: Block) -> int:
    """Names differ from their neighbours more often than titles, groups and types do."""

    def merit(place: int) -> tuple[int, ...]:
        cells, width = headings[place], block.columns.width
        words = _words(cells[:width])
        changes = len(list(itertools.groupby(words)))
        is_over_units = place > 0 and any(map(_states_units, headings[place + 1 : place + 2]))
        could_be_names = bool(words) and not _states_units(cells)
        # Of equals, the first above a row of units wins, and otherwise the lowest.
        order = -place if is_over_units or not could_be_names else place
        return (
            could_be_names,
            changes,
            len(set(words)),
            not any(cells[width:]),
            is_over_units,
            order,
        )

    return max(range(len(headings)), key=merit)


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
