"""The lines below the names, each of which is accounted for.

A line is a row of the result, or is a blank, a comment or the names again, or else it is named in
a warning or an error. Long runs of plain rows go to ``bulk``; the others are judged one by one.
"""

import codecs
import io
import itertools
import math
import re
import warnings
from typing import BinaryIO, NamedTuple

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError, InputWarning
from drivermodel.logs.bulk import pieces, plain_rows
from drivermodel.logs.cells import GAPS, OTHER_MARK, Kind, Row, marks, number, rows_of, unit_in
from drivermodel.logs.table import Table
from drivermodel.logs.times import clock_seconds, from_the_start

_PIECE, _SMALL_PIECE = 1 << 23, 1 << 17  # bytes
_FEW_BYTES = 1 << 15  # judging so few rows is quicker than loading polars
_MOST_NAMED = 30  # runs of lines, in one warning


class Line(NamedTuple):
    number: int
    text: str

    def __str__(self) -> str:
        return f'line {self.number}, "{self.text:.60}"'


class Body:
    """One pass over the rows of a table, for its ``wanted`` columns."""

    def __init__(self, source: str, table: Table, wanted: list[int]) -> None:
        self.source, self.table, self.wanted = source, table, wanted
        self.block, self.columns = table.block, table.block.columns
        self.headings = {row.text for row in self.block.above if not self.columns.fits(row)}
        self.line, self.count = self.block.line, 0  # the next line, and the next row of the result
        self.parts: list[list[Floats]] = []
        self.left_out = [Line(row.line, row.text) for row in table.strays]
        # By row of the result: what may be a gap, but is no row if no data follows it.
        self.blank: dict[int, Line] = {}
        self.short: dict[int, Line] = {}
        self.remarks: dict[int, Line] = {}
        self.new_names: dict[int, Line] = {}
        self.unread: dict[int, dict[int, Line]] = {k: {} for k in wanted}  # cells, by column

    def read(self, stream: BinaryIO, encoding: str) -> list[Floats | str]:
        """Each wanted column's values, or the reason why it has none."""
        stream.seek(0)
        stream.seek(3 if stream.read(3) == codecs.BOM_UTF8 else 0)
        for _ in range(self.block.line - 1):
            stream.readline()
        for piece in pieces(stream, _PIECE):
            piece = piece.rstrip(b"\0\x1a")  # a logger that lost power leaves these, as DOS does
            piece = piece if piece.isascii() else piece.decode(encoding, "replace").encode()
            self._read_piece(piece)
        gaps, dropped = self._settle()
        results: list[Floats | str] = []
        for k, parts in zip(self.wanted, zip(*self.parts, strict=True), strict=True):
            values = np.concatenate(parts)
            values[gaps], values[np.isinf(values)] = np.nan, np.nan
            for row in [*gaps, *dropped]:
                self.unread[k].pop(row, None)
            fault = self._fill(values, self.unread[k])
            values = np.delete(values, dropped) if dropped else values
            results.append(fault or (from_the_start(values) if k in self.table.clocks else values))
        return results

    def _read_piece(self, piece: bytes, *, may_split: bool = True) -> None:
        is_long = len(piece) > _FEW_BYTES
        if is_long and (part := plain_rows(piece, self.table, self.wanted)):
            self.parts.append(part)
            self.line, self.count = self.line + len(part[0]), self.count + len(part[0])
        elif is_long and may_split:  # so that one odd row slows only its neighbours
            for smaller in pieces(io.BytesIO(piece), _SMALL_PIECE):
                self._read_piece(smaller, may_split=False)
        else:
            first, rows = self.count, rows_of(piece.decode(), self.block.separator, self.line)
            kept = list(filter(self._keeps, rows))
            self.parts.append([self._numbers(k, kept, first) for k in self.wanted])
            self.line += piece.count(b"\n")

    def _keeps(self, row: Row) -> bool:
        """Whether a line takes a row of the result, at least for now. Doubts are noted."""
        line, table, columns = Line(row.line, row.text[:60]), self.table, self.columns
        is_short = len(row.cells) < columns.needed
        if not row.filled and table.width == 1:
            self.blank[self.count] = line
        elif not row.filled or row.is_comment or row.text.lstrip("\ufeff") in self.headings:
            return False
        elif not row.text[0].isdigit() and columns.is_remark(row):
            if columns.is_heading(row) and len(row.cells) <= table.width:
                self.new_names[self.count] = line
            if is_short or not (row.numbers or len(row.filled) == table.width):
                self.left_out.append(line)
                return False
            self.remarks[self.count] = line  # as wide as the table: a sample that failed
        elif len(row.cells) > table.width and row.filled[-1] >= table.used:
            self._refuse_long_row(row)
        elif not row.is_ended and self._is_cut_off(row):
            self.left_out.append(line)
            return False
        elif is_short:
            (self.short if columns.are_usual(row, row.filled) else self.remarks)[self.count] = line
        self.count += 1
        return True

    def _refuse_long_row(self, row: Row) -> None:
        """Its cells may be shifted, unless it is long only because of words after its numbers."""
        rest = next(k for k in row.filled if k >= self.columns.needed)
        if not self.columns.are_usual(row, row.filled) or row.kinds[rest] is not Kind.WORD:
            raise InputError(
                f"{self.source}: line {row.line} has {row.filled[-1] + 1} cells, but the table "
                f'has {self.table.used} columns: "{row.text:.60}"; correct or delete that line'
            )

    def _is_cut_off(self, last: Row) -> bool:
        """Without a line end, the last number may lack digits that all the others have."""
        k, others = len(last.cells) - 1, [row for row in self.block.rows if row.line != last.line]
        cells = [last.cells[k], *(row.cells[k] for row in others if row.cell(k))]
        own, *digits = (len(cell.partition(self.table.decimal)[2]) for cell in cells)
        lacks_digits = cells[0] and len(digits) > 4 and own < min(digits) == max(digits)
        lacks_cells = digits and all(len(row.cells) > k + 1 for row in others)
        is_broken = last.kinds[k] is Kind.STAMP or cells[0].startswith('"')
        return self.columns.kind(k) is Kind.NUMBER and any((is_broken, lacks_digits, lacks_cells))

    def _numbers(self, k: int, rows: list[Row], first: int) -> Floats:
        """Column ``k`` of some rows. A cell that is no plain number is left for ``_fill``."""
        cells = [row.cell(k) for row in rows]
        if k in self.table.clocks:
            return clock_seconds(cells)
        values, unit = np.full(len(rows), np.nan), unit_in(self.table.examples[k]).strip()
        plain = re.compile(rf"[-+]?[0-9]+([{self.table.decimal}][0-9]*)?([eE][-+]?[0-9]+)?")
        for i, cell in enumerate(cell.removesuffix(unit).rstrip() for cell in cells):
            if plain.fullmatch(cell):
                values[i] = float(cell.replace(",", "."))
            elif cell and cell.lower() not in GAPS:
                self.unread[k][first + i] = Line(rows[i].line, cell)
        return values

    def _settle(self) -> tuple[list[int], list[int]]:
        """The doubtful rows that are gaps, and those that are dropped, now that all are known."""
        if len(self.short) > max(2, self.count // 100):  # this logger leaves out empty last cells
            if self.block.separator == " ":
                raise InputError(
                    f"{self.source}: {min(self.short.values())}, and many more have too few cells, "
                    "and spaces do not show which are missing; write NaN in the gaps"
                )
            self.short = {}
        misfits, end = self.short | self.remarks, self.count
        while end - 1 in misfits or end - 1 in self.blank:
            end -= 1
        if min(self.new_names, default=end) < end:
            raise InputError(
                f"{self.source}: a second table starts at {min(self.new_names.values())}; "
                "keep one table in a file"
            )
        gaps = [row for row in misfits if row < end]
        footer = [line for row, line in misfits.items() if row >= end]
        self._warn([misfits[row] for row in gaps], "does not fit the columns, so it is a gap")
        self._warn(self.left_out + footer, "is not data or is cut off, so it is left out")
        if self.columns.needed < self.table.used > max(len(row.cells) for row in self.block.rows):
            message = "has more names than cells; the names were matched from the left"
            warnings.warn(f"{self.source} {message}", InputWarning, stacklevel=2)
        is_double_spaced = all(row in self.blank for row in range(1, end, 2))
        return gaps, sorted({*range(end, self.count), *(self.blank if is_double_spaced else ())})

    def _fill(self, values: Floats, cells: dict[int, Line]) -> str | None:
        """Put in the cells that are not plain numbers, or say why they cannot be read."""
        if not cells:
            return None
        plain, mark = values[~np.isnan(values)], self.table.decimal
        shown = {marks(cell.text) for cell in cells.values()}
        if OTHER_MARK[mark] in shown and mark not in shown and not (plain % 1).any():
            mark = OTHER_MARK[mark]  # this column has its own
        is_sure = mark in shown or (self.block.decimal is not None and plain.size > 0)
        words = []
        for row, cell in cells.items():
            values[row] = number(cell.text, mark)
            place = f'has "{cell.text:.40}" on line {cell.number}'
            if math.isnan(values[row]) and not re.match(r"[^\w#]*\d", cell.text):
                words.append(cell)
            elif math.isnan(values[row]):
                return f"{place}, which is not a number like the others"
            elif not is_sure and OTHER_MARK[mark] in cell.text:
                return (
                    f"{place}, which may have decimals or thousands; "
                    "save the file with decimal points and no thousands separators"
                )
        if len(words) == len(cells) and not plain.size:
            return f'holds text such as "{words[0].text:.40}", not numbers'
        self._warn(words, "has text in place of a number, so it is a gap")
        return None

    def _warn(self, lines: list[Line], fault: str) -> None:
        if not (lines := sorted(lines)):
            return
        groups = itertools.groupby(enumerate(lines[1:]), lambda pair: pair[1].number - pair[0])
        runs = [[line.number for _, line in group] for _, group in groups]
        named = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:_MOST_NAMED]]
        named += [f"and {sum(map(len, runs[_MOST_NAMED:])):,} more"] * (len(runs) > _MOST_NAMED)
        others = f"; so {'are lines' if lines[2:] else 'is line'} {', '.join(named)}" * bool(runs)
        warnings.warn(f"{self.source}: {lines[0]}, {fault}{others}", InputWarning, stacklevel=2)
