"""Delimited text, in which every line below the names is accounted for.

A line is a row of the result, or is a blank, a comment or the names again, or else it is named in
a warning or an error. Long runs of plain rows go to ``bulk``; the others are judged one by one.
"""

import io
import math
import re
import warnings
from typing import BinaryIO

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.clock import clock_seconds, from_the_start
from drivermodel.base.errors import InputError, InputWarning
from drivermodel.base.text import pieces
from drivermodel.logs.bulk import plain_rows
from drivermodel.logs.cells import GAPS, OTHER_MARK, Kind, Row, marks, number, rows_of, unit_in
from drivermodel.logs.channels import RAW_CAN, Log, with_clocks
from drivermodel.logs.table import SAMPLES, SEPARATORS, Table, decimal_mark, find_table

_PIECE, _SMALL_PIECE = 1 << 23, 1 << 17  # bytes
_FEW_BYTES = 1 << 16  # judging so few rows is quicker than loading polars
_MOST_NAMED = 30  # lines, in one warning
# Vector's .asc, PEAK's .trc, candump, and a table of frames.
_CAN = rb"base hex |;\$FILEVERSION|can\d +\w{3,8}(#| +\[)|(?i:\bid\b.*\b(dlc|len)\b.*\bd(ata|1))"
_AMBIGUOUS = "may have decimals or thousands; save it with points and no thousands separators"
Line = tuple[int, str]


def open_text(source: str, stream: BinaryIO, encoding: str, separators: str = SEPARATORS) -> Log:
    """A log whose bytes keep ASCII as it is, and end a line with LF."""
    top, start = stream.tell(), stream.read(SAMPLES[-1])
    if not start.strip() or re.search(_CAN, start[:1000]):
        raise InputError(f"{source} {RAW_CAN if start.strip() else 'is empty'}")
    table = find_table(source, start, encoding, separators)

    def read(columns: list[int]) -> list[Floats | str]:
        stream.seek(top)
        for _ in range(table.block.line - 1):
            stream.readline()
        body = _Body(source, table, columns)
        for piece in pieces(stream, _PIECE):
            body.add(piece if encoding == "utf-8" else piece.decode(encoding, "replace").encode())
        return body.results()

    return Log(with_clocks(table.channels), read)


class _Body:
    """One pass over the rows of a table, for some of its columns."""

    def __init__(self, source: str, table: Table, columns: list[int]) -> None:
        self.source, self.table, self.columns = source, table, table.block.columns
        self.headings = {row.text for row in table.block.above if not self.columns.fits(row)}
        self.headings -= {row.text for row in table.strays}
        self.faults = dict.fromkeys(columns, "")  # why a column has no values
        for k in set(columns) - set(table.clocks):
            if self.columns.kind(k) is not Kind.EMPTY and not any(map(marks, table.cells(k))):
                self.faults[k] = f'holds text such as "{table.examples[k]:.40}", not numbers'
        self.parts: dict[int, list[Floats]] = {k: [] for k in columns if not self.faults[k]}
        self.line, self.count = table.block.line, 0  # the next line, and the next row of the result
        self.left_out, self.words = [(row.line, row.text) for row in table.strays], set[Line]()
        # By row of the result: what is a gap, unless no data follows it, and the start of a table.
        self.blank, self.short, self.misfits, self.new_names = (dict[int, Line]() for _ in range(4))

    def add(self, piece: bytes, *, may_split: bool = True) -> None:
        is_long = len(piece) > _FEW_BYTES
        if is_long and (part := plain_rows(piece, self.table, list(self.parts))):
            self.line, self.count = self.line + len(part[0]), self.count + len(part[0])
        elif is_long and may_split:  # so that one odd row slows only its neighbours
            for smaller in pieces(io.BytesIO(piece), _SMALL_PIECE):
                self.add(smaller, may_split=False)
            return
        else:
            text = piece.decode(errors="replace").rstrip("\0\x1a")  # left by lost power, and DOS
            rows = rows_of(text, self.table.block.separator, self.line)
            kept = [row for row in map(self._judged, rows) if row]
            part = [self._numbers(k, kept) for k in self.parts]
            self.line += text.count("\n")
        for parts, values in zip(self.parts.values(), part, strict=True):
            parts.append(values)

    def _judged(self, row: Row) -> Row | None:
        """What stands for a line in the result: the row itself, an empty one, or none."""
        line, table, columns = (row.line, row.text[:60]), self.table, self.columns
        is_short = len(row.cells) < columns.needed
        if not row.filled and table.width == 1:
            self.blank[self.count] = line
        elif not row.filled or row.is_comment or row.text.lstrip("\ufeff") in self.headings:
            return None
        elif not row.text[0].isdigit() and columns.is_remark(row):
            if columns.is_heading(row) and len(row.cells) <= table.width:
                self.new_names[self.count] = line
            if is_short or not (row.numbers or len(row.filled) == table.width):
                self.left_out.append(line)
                return None
            self.misfits[self.count] = line  # as wide as the table: a sample that failed
        elif len(row.cells) > table.width and row.filled[-1] >= table.used:
            rest = next(k for k in row.filled if k >= columns.needed)
            if not columns.are_usual(row, row.filled) or row.kinds[rest] is not Kind.WORD:  # a note
                raise InputError(
                    f"{self.source}: line {row.line} has {row.filled[-1] + 1} cells, but the table "
                    f'has {table.used} columns: "{row.text:.60}"; correct or delete that line'
                )
        elif not row.is_ended and self._is_cut_off(row):
            self.misfits[self.count] = line
        elif is_short:
            (self.short if columns.are_usual(row, row.filled) else self.misfits)[self.count] = line
        self.count += 1
        return Row("", ",", row.line) if self.count - 1 in self.misfits else row

    def _is_cut_off(self, last: Row) -> bool:
        """Without a line end, the last number may lack digits that all the others have."""
        k, others = len(last.cells) - 1, [r for r in self.table.block.rows if r.line != last.line]
        own, *digits = (len(r.cell(k).partition(self.table.decimal)[2]) for r in [last, *others])
        lacks_digits = last.cells[k] and len(digits) > 4 and own < min(digits) == max(digits)
        lacks_cells = others and all(len(row.cells) > k + 1 for row in others)
        is_broken = last.kinds[k] is Kind.STAMP or last.cells[k].startswith('"')
        return self.columns.kind(k) is Kind.NUMBER and any((is_broken, lacks_digits, lacks_cells))

    def _numbers(self, k: int, rows: list[Row]) -> Floats:
        if k in self.table.clocks:
            return clock_seconds([row.cell(k) for row in rows])
        sure = decimal_mark(self.table.cells(k)) or self.table.sure_decimal
        usual, unit = sure or self.table.decimal, unit_in(self.table.examples[k]).strip()
        values = np.full(len(rows), np.nan)
        for i, row in enumerate(rows):
            if not (cell := row.cell(k).removesuffix(unit).rstrip()) or cell.lower() in GAPS:
                continue
            is_other = not sure and OTHER_MARK[usual] in cell  # the first rows showed no mark
            values[i] = number(cell, marks(cell)[:1] or usual if is_other else usual)
            if math.isnan(values[i]) and not re.match(r"[^\w#]*\d", cell):
                self.words.add((row.line, cell))
            elif not self.faults[k] and (math.isnan(values[i]) or (is_other and marks(cell)[1:])):
                cause = "is not a number like the others" if math.isnan(values[i]) else _AMBIGUOUS
                self.faults[k] = f'has "{cell:.40}" on line {row.line}, which {cause}'
        return values

    def results(self) -> list[Floats | str]:
        """Settle the doubtful rows, now that all rows are known, and give each column."""
        if len(self.short) <= max(2, self.count // 100):  # or the logger omits empty last cells
            self.misfits |= self.short
        elif self.table.block.separator == " ":
            raise InputError(
                f"{self.source}: line {min(self.short.values())[0]} and many more have too few "
                "cells, and spaces do not show which are missing; write NaN in the gaps"
            )
        end = self.count
        while end - 1 in self.misfits or end - 1 in self.blank:
            end -= 1
        if min(self.new_names, default=end) < end:
            place = 'line {}, "{}"'.format(*min(self.new_names.values()))
            raise InputError(f"{self.source}: a second table starts at {place}; keep one in a file")
        footer = [self.misfits.pop(row) for row in list(self.misfits) if row >= end]
        self._warn([*self.misfits.values()], "does not fit the columns, so it is a gap")
        self._warn([*self.words], "has text in place of a number, so it is a gap")
        self._warn(self.left_out + footer, "is not data or is cut off, so it is left out")
        if self.table.used > max(len(row.cells) for row in self.table.block.rows):
            doubt = "has more names than cells; the names were matched from the left"
            warnings.warn(f"{self.source} {doubt}", InputWarning, stacklevel=2)
        is_double_spaced = all(row in self.blank for row in range(1, end, 2))
        found = {k: np.concatenate(parts)[:end] for k, parts in self.parts.items()}
        for k, values in found.items():
            values[[*self.misfits, *np.flatnonzero(np.isinf(values))]] = np.nan
            values = values[::2] if is_double_spaced else values
            found[k] = from_the_start(values) if k in self.table.clocks else values
        return [fault or found[k] for k, fault in self.faults.items()]

    def _warn(self, lines: list[Line], fault: str) -> None:
        if lines:
            (first, text), *rest = sorted(lines)
            others = [f"line {line}" for line, _ in rest[:_MOST_NAMED]]
            others += [f"{len(rest) - _MOST_NAMED:,} more"] if rest[_MOST_NAMED:] else []
            likewise = f"; likewise {', '.join(others)}" if others else ""
            message = f'{self.source}: line {first}, "{text:.60}", {fault}{likewise}'
            warnings.warn(message, InputWarning, stacklevel=2)
