"""What becomes of each line below the names. Plain rows pass together; others are judged singly."""

import re

import numpy as np
import polars as pl
from numpy.typing import NDArray

from drivermodel.base.errors import InputError
from drivermodel.logs.bulk import Piece
from drivermodel.logs.cells import Kind, Row
from drivermodel.logs.table import Table

Fates = NDArray[np.int8]
_HABIT = 1000  # short rows in one piece
_LIKE_A_NUMBER = r'^[\s"]*[-+]?[.,]?\d'


class Fate:
    """Those before ``LEFT_OUT`` give a row of the result."""

    DATA = 0
    SHORT = 1  # data if the logger omits empty last cells, and otherwise a misfit
    MISFIT = 2  # a gap, unless no data follows it; a warning names it
    BLANK = 3  # a gap in a lone column, unless no data follows it
    LEFT_OUT = 4  # a warning names it
    SKIPPED = 5  # a blank, a comment or the names again


class Judge:
    """Compares lines with the first rows of their table."""

    def __init__(self, source: str, table: Table) -> None:
        self.source, self.table, self.columns = source, table, table.block.columns
        above = [row for row in table.block.above if not self.columns.fits(row)]
        self.headings = {row.text for row in above} - {row.text for row in table.strays}
        self.new_names: list[Row] = []  # each starts a second table, if data follows it
        self.blank = Fate.BLANK if table.width == 1 else Fate.SKIPPED
        #: The column that most surely has a number or a time in a row of data.
        self.anchor = max(range(table.used), key=self._sureness)
        self._header = [row for row in above if len(row.cells) >= self.columns.needed]

    def _sureness(self, column: int) -> tuple[int, bool]:
        count = sum(bool(re.match(_LIKE_A_NUMBER, cell)) for cell in self.table.cells(column))
        return count, column > 0 or not self.columns.may_start_with_gear

    def fates(self, piece: Piece) -> tuple[Fates, dict[int, Row]]:
        """The fate of each line, and by their places the rows of data that were judged singly."""
        widths = piece.widths()
        is_data = self._seem_data(piece.cells)
        is_plain = is_data & (widths <= self.table.width)
        is_plain[piece.open_quotes] = False
        is_plain[-1] &= piece.text.endswith(b"\n")
        fates = np.full(len(piece), Fate.DATA, np.int8)
        short = np.flatnonzero(is_plain & (widths < self.columns.needed))
        fates[short] = Fate.SHORT
        is_plain[short] = len(short) > _HABIT  # a few are more likely damaged
        rows: dict[int, Row] = {}
        if is_plain.all():
            return fates, rows
        others = np.flatnonzero(~is_plain)
        fates[others] = self.blank
        end = 0  # of the last row that was judged
        for line in others[~piece.are_empty(others)].tolist():
            if line < end:
                continue
            row = piece.row(line)
            fates[line], end = self._fate(row), line + 1 + row.text.count("\n")
            if fates[line] in (Fate.DATA, Fate.SHORT):
                rows[line] = row
            # A quoted cell may go on in the next lines, but two stray quotes swallow rows of data.
            fates[line + 1 : end] = np.where(is_data[line + 1 : end], Fate.LEFT_OUT, Fate.SKIPPED)
        return fates, rows

    def _seem_data(self, cells: dict[int, pl.Series]) -> NDArray[np.bool_]:
        """The anchor has a number, or is empty while another has one; and no remark comes first."""
        is_data = self._has_number(cells, self.anchor)
        if cells[self.anchor].has_nulls():
            for k in cells:
                is_data |= cells[self.anchor].is_null() & self._has_number(cells, k)
        if self.anchor and cells[0].dtype == pl.String:
            is_data &= ~cells[0].str.contains(self.columns.suspect_start()).fill_null(value=False)
        return is_data.to_numpy()

    def _has_number(self, cells: dict[int, pl.Series], k: int) -> pl.Series:
        if cells[k].dtype != pl.String:
            return cells[k].is_not_null()
        has_number = cells[k].str.contains(_LIKE_A_NUMBER)
        if names := [row.cell(k) for row in self._header if row.cell(k)[:1].isdigit()]:
            has_number &= ~cells[k].is_in(names)
        return has_number.fill_null(value=False)

    def _fate(self, row: Row) -> int:
        table, columns = self.table, self.columns
        is_short = len(row.cells) < columns.needed
        if not row.filled:
            return self.blank
        if row.is_comment or row.text.lstrip("\ufeff") in self.headings:
            return Fate.SKIPPED
        if columns.is_remark(row):
            if columns.is_heading(row) and len(row.cells) <= table.width:
                self.new_names.append(row)
            is_failed_sample = not is_short and (row.numbers or len(row.filled) == table.width)
            return Fate.MISFIT if is_failed_sample else Fate.LEFT_OUT
        if len(row.cells) > table.width and row.filled[-1] >= table.used:
            self._require_a_note(row)
            return Fate.DATA
        if not row.is_ended and self._is_cut_off(row):
            return Fate.MISFIT
        if is_short:
            return Fate.SHORT if columns.are_usual(row, row.filled) else Fate.MISFIT
        return Fate.DATA

    def _require_a_note(self, row: Row) -> None:
        """Only words may follow the numbers of a row. Anything else may have shifted its cells."""
        rest = next(k for k in row.filled if k >= self.columns.needed)
        if not self.columns.are_usual(row, row.filled) or row.kinds[rest] is not Kind.WORD:
            raise InputError(
                f"{self.source}: line {row.line} has {row.filled[-1] + 1} cells, but the table "
                f'has {self.table.used} columns: "{row.text:.60}"; correct or delete that line'
            )

    def _is_cut_off(self, last: Row) -> bool:
        """Without a line end, the last row may lack cells or digits that all the others have."""
        k, mark = len(last.cells) - 1, self.table.decimal
        if self.columns.kind(k) is not Kind.NUMBER:
            return False
        others = [row for row in self.table.block.rows if row.line != last.line]
        decimals = {len(row.cell(k).partition(mark)[2]) for row in others}
        is_even = len(others) > 4 and len(decimals) == 1
        lacks_digits = (
            is_even and last.cells[k] and len(last.cells[k].partition(mark)[2]) < max(decimals)
        )
        lacks_cells = others and all(len(row.cells) > k + 1 for row in others)
        is_broken = last.kinds[k] is Kind.STAMP or last.cells[k].startswith('"')
        return bool(lacks_digits or lacks_cells or is_broken)
