"""The cells of one column as numbers. Polars takes the usual ones, and Python the few others."""

import math
import re
import string

import numpy as np
import polars as pl

from drivermodel.base.arrays import Floats, Ints
from drivermodel.logs.cells import GAPS, OTHER_MARK, Kind, marks, number, unit_in
from drivermodel.logs.table import Table, decimal_mark
from drivermodel.logs.times import clock_seconds

_MALFORMED = "is not a number like the others"
_AMBIGUOUS = "may have decimals or thousands; save it with points and no thousands separators"


class Parser:
    """Reads a column in the way that its first cells show, and notes the cells that fail."""

    def __init__(self, table: Table, column: int) -> None:
        self.example, self.is_clock = table.examples[column], column in table.clocks
        self.sure_mark = decimal_mark(table.cells(column)) or table.sure_decimal
        self.mark = self.sure_mark or table.decimal
        self.unit = unit_in(self.example).strip()
        self.words: dict[int, str] = {}  # by line; these are gaps
        self.fault = ""  # why the column has no values
        is_filled = table.block.columns.kind(column) is not Kind.EMPTY
        self.is_text = self.is_clock or (is_filled and not any(map(marks, table.cells(column))))
        if self.is_text and not self.is_clock:
            self.fault = f'holds text such as "{self.example:.40}", not numbers'

    def numbers(self, cells: pl.Series, lines: Ints) -> Floats:
        """The values of the cells that stand on these lines."""
        if cells.dtype != pl.String:
            return cells.to_numpy()
        cells = cells.str.strip_chars(string.whitespace + '"')
        if self.is_clock:
            times = clock_seconds(cells, self.example)
            failed = np.flatnonzero(np.isnan(times))
            for line, cell in zip(lines[failed].tolist(), cells[failed], strict=True):
                if cell and cell.lower() not in GAPS:
                    self.words[line] = cell
            return times
        if self.unit:
            cells = cells.str.strip_suffix(self.unit).str.strip_chars_end()
        with_points = cells.str.replace_many([",", "."], [".", ","]) if self.mark == "," else cells
        values = with_points.cast(float, strict=False)
        others = (values.is_null() & (cells != "")).arg_true()
        if len(others) and not self.fault:
            values.scatter(others, self._unusual(cells[others], lines[others.to_numpy()]))
        return values.to_numpy()

    def _unusual(self, cells: pl.Series, lines: Ints) -> pl.Series:
        """Such as n/a, True, 1.234,5 and ERR. Each different cell is looked at once."""
        values, words = {}, []
        for cell in cells.unique(maintain_order=True):
            # If the first rows showed no decimal mark, the cell's own counts.
            has_new_mark = not self.sure_mark and OTHER_MARK[self.mark] in cell and marks(cell)
            values[cell] = number(cell, marks(cell)[0] if has_new_mark else self.mark)
            has_failed = math.isnan(values[cell]) and cell.lower() not in GAPS
            if has_failed and not re.match(r"[^\w#]*\d", cell):
                words.append(cell)
            elif has_failed or (has_new_mark and len(marks(cell)) > 1):
                line, cause = lines[cells.index_of(cell)], _MALFORMED if has_failed else _AMBIGUOUS
                self.fault = f'has "{cell:.40}" on line {line}, which {cause}'
                break
        is_word = cells.is_in(words)
        self.words |= zip(lines[is_word.to_numpy()].tolist(), cells.filter(is_word), strict=True)
        return cells.replace_strict(values, default=np.nan, return_dtype=pl.Float64)
