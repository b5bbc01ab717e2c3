"""The block of numbers in a log: where it starts, and what its columns hold."""

import itertools
import re
import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from drivermodel.logs.cells import Kind, Row, marks, number

TOTALS = r"(?i)(mean|average|avg|median|sum|totals?|min|max|std|summe|mittelwert|合计|平均值?):?"
_FEWEST_ROWS_UNDER_NAMES = 3  # fewer rows of numbers above another heading belong to the title
_FEWEST_ROWS_WITHOUT_NAMES = 5  # more than a calibration matrix has


class Columns:
    """What most of some rows hold in each column, and so which other rows are like them."""

    def __init__(self, rows: list[Row]) -> None:
        self.width = statistics.median_high(len(row.cells) for row in rows)
        self.kinds: list[Kind] = []
        for column in itertools.zip_longest(*(row.kinds for row in rows), fillvalue=Kind.EMPTY):
            found = [kind for kind in reversed(column) if kind not in (Kind.EMPTY, Kind.GAP)]
            # A tie goes to the lower rows, which are data.
            self.kinds.append(max(found[:1] + list(Kind), key=found.count))
        del self.kinds[self.width :]
        #: How many cells a row needs to reach the last column of numbers.
        self.needed = max(
            (k + 1 for k, it in enumerate(self.kinds) if it is Kind.NUMBER), default=0
        )
        self._first_cells = Counter(row.cells[0] for row in rows)
        firsts = [number(cell, marks(cell)[0]) for cell in self._first_cells if marks(cell)]
        rises = 2 * len(firsts) > len(rows) and not any(
            a > b for a, b in itertools.pairwise(firsts)
        )
        self._starts_with_time = rises or self.kinds[0] in (Kind.STAMP, Kind.EMPTY)

    def kind(self, column: int) -> Kind:
        return self.kinds[column] if column < self.width else Kind.EMPTY

    def are_usual(self, row: Row, columns: list[int]) -> bool:
        return all(row.kinds[k] in (Kind.GAP, self.kind(k)) for k in columns if k < self.needed)

    def is_remark(self, row: Row) -> bool:
        """Whether a row starts with words where data has none, as titles and totals do."""
        if not row.filled or row.kinds[lead := row.filled[0]] is not Kind.WORD:
            return False
        if row.is_comment or (
            re.fullmatch(TOTALS, row.cells[0]) and self._first_cells[row.cells[0]] < 2
        ):
            return True
        is_in_place = self.are_usual(row, row.filled[1:]) and len(row.cells) >= self.needed
        if self.kind(lead) is Kind.WORD:
            return not row.numbers and not is_in_place
        if self.kind(lead) is Kind.EMPTY:  # a column for the odd note, such as the start of a lap
            return not row.numbers
        # A gear may be "N", but a time may not.
        return self._starts_with_time or not (row.numbers and is_in_place)

    def is_heading(self, row: Row) -> bool:
        """Whether a row could name the columns."""
        words = {row.cells[k] for k in row.filled if row.kinds[k] is Kind.WORD}
        return not row.numbers and len(words) >= max(self.kinds.count(Kind.NUMBER), 2)

    def fits(self, row: Row) -> bool:
        """Whether a row is like the block's own."""
        if not row.filled or self.is_remark(row) or set(row.cells) <= {"-", "--", ""}:
            return False
        starts_alike = row.kinds[0] is self.kind(0) and row.kinds[0] in (Kind.NUMBER, Kind.STAMP)
        has_only_numbers = row.numbers > 0 and Kind.WORD not in row.kinds
        return (
            starts_alike
            or has_only_numbers
            or self.are_usual(row, row.filled[1:] if row.numbers else row.filled)
        )


@dataclass(frozen=True)
class Block:
    """The top of a file: the rows above the data, and some of the data, from ``line`` on."""

    separator: str
    columns: Columns
    above: list[Row]
    rows: list[Row]
    line: int

    def cells(self, column: int) -> Iterator[str]:
        return filter(None, (row.cell(column) for row in self.rows))

    @cached_property
    def gaps(self) -> list[str]:
        """How this logger spells a missing value."""
        pairs = (pair for row in self.rows for pair in zip(row.cells, row.kinds, strict=True))
        return sorted({cell for cell, kind in pairs if kind is Kind.GAP})

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark, if some number shows it beyond doubt."""
        votes = Counter(marks(cell) for row in self.rows for cell in row.cells)
        return max(".,", key=votes.__getitem__) if votes["."] or votes[","] else None


def weight(row: Row) -> float:
    """A row that starts with a word counts for little, or a long title would beat a short log."""
    return 0.05 if row.kinds[0] is Kind.WORD else 1.0


def find_block(rows: list[Row], separator: str) -> Block | None:
    """The block that the longest run of numbers belongs to, if there are numbers."""
    telling = [i for i, row in enumerate(rows) if row.filled and not row.is_comment]
    groups = itertools.groupby(telling, key=lambda i: rows[i].numbers > 0)
    runs = [list(run) for numeric, run in groups if numeric]
    if not runs:
        return None
    run = max(reversed(runs), key=lambda run: sum(weight(rows[i]) * rows[i].numbers for i in run))
    columns = Columns([rows[i] for i in run])
    fitting = [i for i in telling if rows[i].numbers and columns.fits(rows[i])]
    # A setting such as "Rate,100" looks like a row in gear N, so it does not start the block.
    sure = [i for i in fitting if weight(rows[i]) == 1 or columns.kind(0) is Kind.WORD]
    full = [i for i in sure if len(rows[i].cells) >= columns.needed]
    if not full or not columns.needed:
        return None
    headings = [i for i in telling if i < run[0] and columns.is_heading(rows[i])]
    start = _after_title(rows, columns, full, headings)
    start = _first_row(rows, columns, start, has_names=bool(headings))
    data = [rows[i] for i in fitting if i > start]
    start += _numbers_the_columns(rows[start], data, has_names=bool(headings))
    data = [rows[i] for i in fitting if i >= start]
    return Block(separator, columns, rows[:start], data, rows[start].line)


def _after_title(rows: list[Row], columns: Columns, full: list[int], headings: list[int]) -> int:
    """The first full row of data. Numbers above the names are title, unless they make a table."""
    start = full[0]
    first_headings = {frozenset(rows[i].cells) for i in headings if i < start}
    fewest = _FEWEST_ROWS_UNDER_NAMES if first_headings else _FEWEST_ROWS_WITHOUT_NAMES
    for heading in headings:
        is_table = columns.kind(0) is not Kind.WORD and (
            sum(start <= i < heading for i in full) >= fewest
        )
        if not is_table and frozenset(rows[heading].cells) not in first_headings:
            start = next((i for i in full if i > heading), start)
    return start


def _first_row(rows: list[Row], columns: Columns, start: int, *, has_names: bool) -> int:
    """Look up from the first full row, since a log may begin with gaps, short rows or gear N."""
    for i, row in reversed(list(enumerate(rows[:start]))):
        is_wide = len(row.cells) >= columns.needed
        may_be_data = has_names or row.kinds[:1] != [Kind.WORD]
        if (may_be_data and (row.numbers or is_wide) and columns.fits(row)) or row.text == '""':
            start = i
        elif row.filled and (not has_names or (is_wide and not row.numbers)):
            if has_names and any(row.text == it.text for it in rows[:i]):
                continue  # the names again
            break
    return start


def _numbers_the_columns(row: Row, data: list[Row], *, has_names: bool) -> bool:
    """Whether a row is a heading: ``0,1,2`` in place of names, or ``,1,2`` below them."""
    counts = [[str(first + k) for k in range(len(row.cells))] for first in (0, 1)]
    if len(row.cells) < 3 or len(data) < 3 or (has_names and row.cells[0]):
        return False
    is_count = row.cells in counts or (
        not row.cells[0] and row.cells[1:] in (counts[0][1:], counts[0][:-1])
    )
    goes_on = any(
        cell == below for cell, below in zip(row.cells[1:], data[0].cells[1:], strict=False)
    )
    return is_count and not goes_on and all(re.search(r"\d[.,]\d", " ".join(r.cells)) for r in data)
