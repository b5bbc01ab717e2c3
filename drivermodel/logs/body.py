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
from collections.abc import Iterable
from typing import BinaryIO, NamedTuple

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError, InputWarning
from drivermodel.logs.bulk import pieces, plain_rows
from drivermodel.logs.cells import GAPS, OTHER_MARK, Kind, Row, marks, number, rows_of, unit_in
from drivermodel.logs.separator import Table
from drivermodel.logs.times import clock_seconds, from_the_start, is_clock_text

_PIECES = (1 << 22, 1 << 17)  # bytes; a piece with an odd row is tried again in smaller ones
_FEW_BYTES = 1 << 15  # judging so few rows is quicker than loading polars
_MOST_NAMED = 30  # runs of lines, in one warning


class Line(NamedTuple):
    number: int
    text: str

    def __str__(self) -> str:
        return f'line {self.number}, "{self.text:.60}"'


class Body:
    """One pass over the rows, for the ``wanted`` columns of a table that has ``width`` in all."""

    def __init__(self, source: str, table: Table, width: int, wanted: list[int]) -> None:
        block, header = table
        self.source, self.block, self.columns = source, block, block.columns
        self.width, self.wanted = width, wanted
        named = [k for k, channel in enumerate(header.channels) if channel.label]
        self.used = 1 + max(*named, *(row.filled[-1] for row in block.rows), 0) if named else width
        self.used = min(self.used, width)  # a separator at the end of each row adds no column
        points = any("." in cell and marks(cell) for row in block.rows for cell in row.cells)
        self.decimal = block.decimal or ("," if block.separator == ";" and not points else ".")
        examples = {k: "".join(block.cells(k)[:1]) for k in wanted}
        self.clocks = [k for k in wanted if is_clock_text(examples[k])]
        self.units = {k: unit_in(examples[k]).strip() for k in wanted}
        self.headings = {row.text for row in block.above if not self.columns.fits(row)}
        self.line, self.count = block.line, 0  # the next line, and the next row of the result
        self.parts: list[list[Floats]] = []
        self.left_out = [Line(row.line, row.text) for row in header.strays]
        # By row of the result: what may be a gap, but is no row if no data follows it.
        self.blank: dict[int, Line] = {}
        self.short: dict[int, Line] = {}
        self.remarks: dict[int, Line] = {}
        self.new_names: dict[int, Line] = {}
        self.unread: dict[int, dict[int, Line]] = {k: {} for k in wanted}  # cells, by column

    def read(self, stream: BinaryIO, encoding: str) -> list[Floats | str]:
        """Each wanted column's values, or the reason why it has none."""
        stream.seek(0)
        if stream.read(3) != codecs.BOM_UTF8:
            stream.seek(0)
        for _ in range(self.block.line - 1):
            stream.readline()
        for piece in pieces(stream, _PIECES[0]):
            piece = piece.rstrip(b"\0\x1a")  # a logger that lost power leaves these, as DOS does
            self._read_piece(
                piece if piece.isascii() else piece.decode(encoding, "replace").encode()
            )
        gaps, dropped = self._settle()
        results: list[Floats | str] = []
        for k, parts in zip(self.wanted, zip(*self.parts, strict=True), strict=True):
            values = np.concatenate(parts)
            values[gaps], values[np.isinf(values)] = np.nan, np.nan
            for row in [*gaps, *dropped]:
                self.unread[k].pop(row, None)
            fault = self._fill(values, self.unread[k])
            values = np.delete(values, dropped) if dropped else values
            results.append(fault or (from_the_start(values) if k in self.clocks else values))
        return results

    def _read_piece(self, piece: bytes, depth: int = 0) -> None:
        if len(piece) <= _FEW_BYTES or depth == len(_PIECES):
            rows = rows_of(piece.decode(), self.block.separator, self.line)
            table = [cells for row in rows if (cells := self._judge(row)) is not None]
            self.parts.append([self._numbers(k, table) for k in self.wanted])
            self.line += piece.count(b"\n")
        elif part := plain_rows(
            piece, self.block, self.decimal, self.used, self.wanted, self.clocks
        ):
            self.parts.append(part)
            self.line, self.count = self.line + len(part[0]), self.count + len(part[0])
        else:
            for smaller in pieces(io.BytesIO(piece), _PIECES[-1]):
                self._read_piece(smaller, depth + 1)

    def _judge(self, row: Row) -> tuple[Line, list[str]] | None:
        """A row's cells, if it is or may be a row of the result."""
        line, columns = Line(row.line, row.text[:60]), self.columns
        is_repeat = row.text.lstrip("\ufeff") in self.headings
        if not row.filled and self.width == 1:
            self.blank[self.count] = line
        elif is_repeat or not row.filled or row.is_comment:
            return None
        elif not row.text[0].isdigit() and columns.is_remark(row):
            if columns.is_heading(row) and len(row.cells) <= max(self.width, columns.width):
                self.new_names.setdefault(self.count, line)
            # A remark as wide as the table stands for a sample that failed.
            if len(row.cells) < columns.needed or not (
                row.numbers or len(row.filled) == self.width
            ):
                self.left_out += [line] * bool(re.search(r"\w", row.text))
                return None
            self.remarks[self.count] = line
        elif (
            row.filled[-1] >= self.used
            and len(row.cells) > self.width
            and not self._ends_in_a_note(row)
        ):
            raise InputError(
                f"{self.source}: line {row.line} has {row.filled[-1] + 1} cells, but the table "
                f'has {self.used} columns: "{line.text}"; correct or delete that line'
            )
        elif not row.is_ended and self._is_cut_off(row):
            self._warn([line], "is cut off, so it is left out")
            return None
        elif len(row.cells) < columns.needed:
            (self.short if columns.are_usual(row, row.filled) else self.remarks)[self.count] = line
        self.count += 1
        return line, row.cells

    def _ends_in_a_note(self, row: Row) -> bool:
        """Whether a row is too long only because of words after its numbers."""
        rest = next(k for k in row.filled if k >= self.columns.needed)
        return self.columns.are_usual(row, row.filled) and row.kinds[rest] is Kind.WORD

    def _is_cut_off(self, last: Row) -> bool:
        """Without a line end, the last number may lack digits that all the others have."""
        k, others = len(last.cells) - 1, [row for row in self.block.rows if row.line != last.line]
        cells = [last.cells[k], *(row.cells[k] for row in others if k in row.filled)]
        own, *digits = (len(cell.partition(self.decimal)[2]) for cell in cells)
        lacks_digits = cells[0] and len(digits) > 4 and own < min(digits) == max(digits)
        lacks_cells = digits and all(len(row.cells) > k + 1 for row in others)
        is_broken = last.kinds[k] is Kind.STAMP or cells[0].startswith('"')
        return (
            bool(is_broken or lacks_digits or lacks_cells) and self.columns.kind(k) is Kind.NUMBER
        )

    def _numbers(self, k: int, table: list[tuple[Line, list[str]]]) -> Floats:
        """Column ``k`` of the rows just judged. A cell that is no plain number waits for ``_fill``."""
        cells = [
            row[k].removesuffix(self.units[k]).rstrip() if k < len(row) else "" for _, row in table
        ]
        if k in self.clocks:
            return clock_seconds(cells)
        values, plain = [], re.compile(rf"[-+]?[0-9]+([{self.decimal}][0-9]*)?([eE][-+]?[0-9]+)?")
        for row, (cell, (line, _)) in enumerate(
            zip(cells, table, strict=True), self.count - len(table)
        ):
            is_plain = plain.fullmatch(cell)
            values.append(float(cell.replace(",", ".")) if is_plain else math.nan)
            if not is_plain and cell and cell.lower() not in GAPS:
                self.unread[k][row] = Line(line.number, cell)
        return np.array(values)

    def _settle(self) -> tuple[list[int], list[int]]:
        """The doubtful rows that are gaps, and those that are dropped, now that all are known."""
        if len(self.short) > max(2, self.count // 100):  # this logger leaves out empty last cells
            if self.block.separator == " ":
                raise InputError(
                    f"{self.source}: {min(self.short.values())}, and {len(self.short) - 1:,} more have "
                    "too few cells, and spaces do not show which are missing; write NaN in the gaps"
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
        if self.columns.needed < self.used > max(len(row.cells) for row in self.block.rows):
            message = (
                f"has {self.used} names, but fewer cells; the names were matched from the left"
            )
            warnings.warn(f"{self.source} {message}", InputWarning, stacklevel=2)
        is_double_spaced = all(row in self.blank for row in range(1, end, 2))
        return gaps, sorted({*range(end, self.count), *(self.blank if is_double_spaced else ())})

    def _fill(self, values: Floats, cells: dict[int, Line]) -> str | None:
        """Put in the cells that are not plain numbers, or say why they cannot be read."""
        if not cells:
            return None
        plain, mark = values[~np.isnan(values)], self.decimal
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

    def _warn(self, lines: Iterable[Line], fault: str) -> None:
        if not (lines := sorted(lines)):
            return
        groups = itertools.groupby(enumerate(lines[1:]), lambda pair: pair[1].number - pair[0])
        runs = [[line.number for _, line in group] for _, group in groups]
        named = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:_MOST_NAMED]]
        named += [f"and {sum(map(len, runs[_MOST_NAMED:])):,} more"] * (len(runs) > _MOST_NAMED)
        others = f"; so {'are lines' if lines[2:] else 'is line'} {', '.join(named)}" * bool(runs)
        warnings.warn(f"{self.source}: {lines[0]}, {fault}{others}", InputWarning, stacklevel=2)
