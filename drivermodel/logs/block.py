"""The numeric block of a log: its separator, its first row, and what its columns hold."""

import itertools
import re
import statistics
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from drivermodel.logs.cells import Kind, Row, marks

_FEWEST_ROWS_UNDER_NAMES = 3
_FEWEST_ROWS_WITHOUT_NAMES = 5  # more than a calibration matrix has


@dataclass(frozen=True)
class Columns:
    """What most rows of a block hold in each column."""

    kinds: list[Kind]

    @classmethod
    def of(cls, rows: list[Row]) -> Self:
        width = statistics.median_high(len(row.cells) for row in rows)
        kinds = []
        for column in itertools.zip_longest(*(row.kinds for row in rows), fillvalue=Kind.EMPTY):
            counts = Counter(reversed(column))  # a tie goes to the lower rows, which are data
            del counts[Kind.EMPTY], counts[Kind.GAP]
            kinds.append(max(counts, key=counts.__getitem__, default=Kind.EMPTY))
        return cls(kinds[:width])

    @property
    def width(self) -> int:
        return len(self.kinds)

    @cached_property
    def needed(self) -> int:
        """How many cells a row needs to reach the last column of numbers."""
        return max((k + 1 for k, kind in enumerate(self.kinds) if kind is Kind.NUMBER), default=0)

    def kind(self, column: int) -> Kind:
        return self.kinds[column] if column < self.width else Kind.EMPTY

    def is_remark(self, row: Row) -> bool:
        """Whether a row starts with words where data has none, as titles and totals do."""
        if not row.filled or row.kinds[lead := row.filled[0]] is not Kind.WORD:
            return False
        if self.kind(lead) is Kind.WORD:
            strays = any(
                self.kind(k) is Kind.NUMBER and row.kinds[k] is Kind.WORD for k in row.filled
            )
            return not row.numbers and (strays or len(row.cells) < self.needed)
        # An empty column may be for the odd note, such as the start of a lap.
        return self.kind(lead) is not Kind.EMPTY or row.is_comment or not row.numbers

    def is_heading(self, row: Row) -> bool:
        """Whether a row could name the columns."""
        words = {row.cells[k] for k in row.filled if row.kinds[k] is Kind.WORD}
        return not row.numbers and len(words) >= max(self.kinds.count(Kind.NUMBER), 2)

    def fits(self, row: Row) -> bool:
        """Whether a row is like the block's own."""
        if not row.filled or self.is_remark(row) or set(row.cells) <= {"-", "--", ""}:
            return False
        if row.kinds[0] is self.kind(0) is not Kind.EMPTY and row.kinds[0] is not Kind.WORD:
            return True
        usual = (row.kinds[k] in (Kind.GAP, self.kind(k)) for k in row.filled if k < self.needed)
        return all(usual) or (row.numbers > 0 and Kind.WORD not in row.kinds)


@dataclass(frozen=True)
class Block:
    """The rows at the top of a file, split into those above the data and those of the data."""

    separator: str
    columns: Columns
    above: list[Row]
    rows: list[Row]

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark, if some number shows it beyond doubt."""
        votes = Counter(marks(cell) for row in self.rows for cell in row.cells)
        return max(".,", key=votes.__getitem__) if votes["."] or votes[","] else None

    @cached_property
    def is_garbled(self) -> bool:
        """Whether cells hold several numbers, as they do after a split at the wrong separator."""
        garbled = [
            any(
                kind is Kind.STAMP and re.fullmatch(r"[-+\d.eE]*+[,;|\s][-+\d.eE,;|\s]*", cell)
                for cell, kind in zip(row.cells, row.kinds, strict=True)
            )
            for row in self.rows
        ]
        return 2 * sum(garbled) > len(garbled)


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
    columns = Columns.of([rows[i] for i in run])
    fitting = [i for i in telling if rows[i].numbers and columns.fits(rows[i])]
    full = [i for i in fitting if len(rows[i].cells) >= columns.needed]
    if not full or not columns.needed:
        return None
    headings = [i for i in telling if i < run[0] and columns.is_heading(rows[i])]
    start = _after_title(rows, columns, full, headings)
    for i in reversed(range(start)):  # a log may begin with gaps or short rows
        is_whole = rows[i].numbers or len(rows[i].cells) >= columns.needed
        if (is_whole and columns.fits(rows[i])) or rows[i].text == '""':  # a lone column's gap
            start = i
        elif rows[i].filled:
            break
    data = [i for i in fitting if i >= start]
    if _numbers_the_columns(rows[start], [rows[i] for i in data[1:]]):
        data = data[1:]
        start = data[0]
    return Block(separator, columns, rows[:start], [rows[i] for i in data])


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


def _numbers_the_columns(row: Row, data: list[Row]) -> bool:
    """Whether a row is ``0,1,2`` or ``,1,2``, above data that is never all whole numbers."""
    offsets = {
        int(c) - k if re.fullmatch(r"\d{1,4}", c) else None for k, c in enumerate(row.cells) if c
    }
    counts = len(row.cells) > 2 and row.numbers > 1 and offsets in ({-1}, {0}, {1})
    return counts and len(data) > 2 and all(re.search(r"\d[.,]\d", " ".join(r.cells)) for r in data)
