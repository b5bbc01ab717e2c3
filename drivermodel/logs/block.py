"""The block of numbers in a log: where it starts, and what its columns hold."""

import itertools
import re
import statistics
from typing import NamedTuple

from drivermodel.logs.cells import Kind, Row, marks, number

_TOTALS = r"(?i:mean|average|avg|median|sum|totals?|min|max|std|summe|mittelwert|合计|平均值?):?"
_TABLE_ROWS = 5  # fewer rows of numbers above the names are title, such as a calibration matrix


class Columns:
    """What most of some rows hold in each column, and so which other rows are like them."""

    def __init__(self, rows: list[Row]) -> None:
        self.width = statistics.median_high(len(row.cells) for row in rows)
        self.kinds: list[Kind] = []
        for k in range(self.width):  # a tie goes to the lower rows, which are data
            found = [row.kinds[k] for row in rows[::-1] if row.cell(k) and row.kinds[k] != Kind.GAP]
            self.kinds.append(statistics.mode(found or [Kind.EMPTY]))
        numeric = [k for k, kind in enumerate(self.kinds) if kind is Kind.NUMBER]
        self.needed = max(numeric, default=-1) + 1  # cells, to reach the last column of numbers
        self._firsts = [row.cells[0] for row in rows]
        ticks = [number(cell, marks(cell)[0]) for cell in self._firsts if marks(cell)]
        rises = ticks == sorted(ticks) and 2 * len(set(ticks)) > len(rows)
        self.may_start_with_gear = self.kinds[0] is Kind.NUMBER and not rises

    def kind(self, column: int) -> Kind:
        return self.kinds[column] if column < self.width else Kind.EMPTY

    def suspect_start(self) -> str:
        """A pattern for the first cells with which a row of numbers may yet be a remark."""
        if self.may_start_with_gear or self.kind(0) in (Kind.WORD, Kind.EMPTY):
            return rf'^[\s"]*([#%/]|{_TOTALS}[\s"]*$)'
        return r'^[\s"]*[^\s"\d.+-]'

    def are_usual(self, row: Row, columns: list[int]) -> bool:
        return all(row.kinds[k] in (Kind.GAP, self.kind(k)) for k in columns if k < self.needed)

    def is_remark(self, row: Row) -> bool:
        """Whether a row starts with words where data has none, as titles and totals do."""
        if not row.filled or row.kinds[lead := row.filled[0]] is not Kind.WORD:
            return False
        is_total = re.fullmatch(_TOTALS, row.cells[0]) and self._firsts.count(row.cells[0]) < 2
        if row.is_comment or is_total:
            return True
        is_in_place = self.are_usual(row, row.filled[1:]) and len(row.cells) >= self.needed
        if self.kind(lead) is Kind.WORD:
            return not row.numbers and not is_in_place
        if self.kind(lead) is Kind.EMPTY:  # a column for the odd note, such as the start of a lap
            return not row.numbers
        return not (self.may_start_with_gear and row.numbers and is_in_place)  # "N" is no time

    def may_be_setting(self, row: Row) -> bool:
        """Whether a row that fits may yet be a title, as "Rate,100" is. A gear would recur."""
        is_rare_word = row.kinds[0] is Kind.WORD and self._firsts.count(row.cells[0]) < 2
        return len(row.cells) < self.needed or (is_rare_word and self.kinds[0] is not Kind.WORD)

    def is_heading(self, row: Row) -> bool:
        """Whether a row could name the columns."""
        words = {row.cells[k] for k in row.filled if row.kinds[k] is Kind.WORD}
        return not row.numbers and len(words) >= max(self.kinds.count(Kind.NUMBER), 2)

    def fits(self, row: Row) -> bool:
        """Whether a row is like the block's own."""
        if not row.filled or self.is_remark(row) or set(row.cells) <= {"-", "--", ""}:
            return False
        if row.kinds[0] is self.kind(0) and row.kinds[0] in (Kind.NUMBER, Kind.STAMP):
            return True
        odd = sum(not self.are_usual(row, [k]) for k in row.filled[bool(row.numbers) :])
        is_whole = not odd and len(row.cells) >= self.needed
        return is_whole or odd < row.numbers or (row.numbers > 0 and Kind.WORD not in row.kinds)


class Block(NamedTuple):
    """The top of a file: the rows above the data, and some of the data, from ``line`` on."""

    separator: str
    columns: Columns
    above: list[Row]
    rows: list[Row]
    line: int


def weight(row: Row) -> float:
    """A row that starts with a word counts for little, or a long title would beat a short log."""
    return 0.05 if row.kinds[0] is Kind.WORD else 1.0


def find_block(rows: list[Row], separator: str) -> Block | None:
    """The block that the longest run of numbers belongs to, if there are numbers."""
    telling = [row for row in rows if row.filled and not row.is_comment]
    runs = [list(run) for has, run in itertools.groupby(telling, lambda r: r.numbers > 0) if has]
    if not runs:
        return None
    run = max(reversed(runs), key=lambda run: sum(weight(row) * row.numbers for row in run))
    columns = Columns(run)
    names = _line_of_names(telling[: telling.index(run[0])], columns)
    # In a lone column, "" is a gap.
    data = [row for row in rows if row.line > names and (columns.fits(row) or row.text == '""')]
    data = data if names else list(itertools.dropwhile(columns.may_be_setting, data))
    data = data[1:] if _numbers_the_columns(data, has_names=names > 0) else data
    numeric = [row for row in data if row.numbers]
    if not numeric or not columns.needed:
        return None
    return Block(separator, columns, rows[: rows.index(data[0])], numeric, data[0].line)


def _line_of_names(above: list[Row], columns: Columns) -> int:
    """The line of the last new heading that has no table above it, or 0."""
    line, seen, count = 0, set[frozenset[str]](), 0
    for row in above:
        if columns.is_heading(row) and frozenset(row.cells) not in seen:
            if count >= (3 if seen else _TABLE_ROWS):  # under names, three rows make a table
                break
            line, seen, count = row.line, seen | {frozenset(row.cells)}, 0
        count += columns.fits(row) and weight(row) == 1 and len(row.cells) >= columns.needed
    return line


def _numbers_the_columns(data: list[Row], *, has_names: bool) -> bool:
    """Whether the first row is a heading: ``0,1,2`` in place of names, or ``,1,2`` below them."""
    if len(data) < 4 or len(cells := data[0].cells) < 3 or (has_names and cells[0]):
        return False
    counts = any(all(c in ("", str(k + n)) for k, c in enumerate(cells)) for n in (-1, 0, 1))
    goes_on = any(cells[k] == data[1].cell(k) for k in data[0].filled if k)
    return counts and not goes_on and all(re.search(r"\d[.,]\d", row.text) for row in data[1:])
