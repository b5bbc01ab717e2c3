"""Delimited text, in which every line below the names is accounted for.

A line is a row of the result, or is a blank, a comment or the names again, or else it is named in
a warning or an error. So each line gets a value and a ``Fate``, and the result is chosen last.
"""

import itertools
import re
import warnings
from typing import BinaryIO

import numpy as np
import polars as pl

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError, InputWarning
from drivermodel.logs.bulk import Piece, pieces
from drivermodel.logs.cells import Row
from drivermodel.logs.channels import RAW_CAN, Log
from drivermodel.logs.fates import Fate, Fates, Judge
from drivermodel.logs.table import SAMPLES, SEPARATORS, find_table
from drivermodel.logs.times import from_the_start, with_clocks
from drivermodel.logs.values import Parser

_MOST_NAMED = 30  # lines, in one warning
# Vector's .asc, PEAK's .trc, candump, and a table of frames.
_CAN = rb"base hex |;\$FILEVERSION|can\d +\w{3,8}(#| +\[)|(?i:\bid\b.*\b(dlc|len)\b.*\bd(ata|1))"


def open_text(source: str, stream: BinaryIO, encoding: str, separators: str = SEPARATORS) -> Log:
    """A log whose bytes keep ASCII as it is, and end a line with LF."""
    text = _Text(source, stream, encoding, separators)
    return Log(with_clocks(text.table.channels), text.read)


class _Text:
    def __init__(self, source: str, stream: BinaryIO, encoding: str, separators: str) -> None:
        self.source, self.stream, self.encoding, self.top = source, stream, encoding, stream.tell()
        start = stream.read(SAMPLES[-1])
        if not start or start.isspace():
            raise InputError(f"{source} is empty")
        if re.search(_CAN, start[:1000]):
            raise InputError(f"{source} {RAW_CAN}")
        self.table = find_table(source, start, encoding, separators)
        self.first_line = self.table.block.line

    def read(self, columns: list[int]) -> dict[int, Floats | str]:
        """Each column's values, or why it has none."""
        judge = Judge(self.source, self.table)
        parsers = {k: Parser(self.table, k) for k in columns}
        fates, values = self._parse(judge, {k: it for k, it in parsers.items() if not it.fault})
        self._settle(fates, judge.new_names)
        self._report(fates, list(parsers.values()))
        is_row, is_misfit = fates < Fate.LEFT_OUT, fates == Fate.MISFIT
        for k, column in values.items():
            column[is_misfit | np.isinf(column)] = np.nan
            rows = column if is_row.all() else column[is_row]
            values[k] = from_the_start(rows) if parsers[k].is_clock else rows
        return {k: parser.fault or values[k] for k, parser in parsers.items()}

    def _parse(self, judge: Judge, parsers: dict[int, Parser]) -> tuple[Fates, dict[int, Floats]]:
        """A fate for each line from the first row on, and a value in each column."""
        needed = {judge.anchor: Parser(self.table, judge.anchor)} | parsers
        marks = {0: None} | {k: None if it.is_text else it.mark for k, it in needed.items()}
        line, all_fates = self.first_line, []
        parts: dict[int, list[Floats]] = {k: [] for k in parsers}
        self._go_to(line)
        for text in pieces(self.stream, self.encoding):
            piece = Piece(text, line, self.table, marks)
            fates, judged = judge.fates(piece)
            for k, parser in parsers.items():
                parts[k].append(_values(parser, piece, k, fates, judged))
            all_fates.append(fates)
            line += len(piece)
        return np.concatenate(all_fates), {k: np.concatenate(parts.pop(k)) for k in parsers}

    def _settle(self, fates: Fates, new_names: list[Row]) -> None:
        """Decide on the doubtful lines, now that all lines are known."""
        short = self._lines(fates == Fate.SHORT)
        if len(short) <= max(2, int(np.count_nonzero(fates < Fate.LEFT_OUT)) // 100):
            fates[fates == Fate.SHORT] = Fate.MISFIT
        elif self.table.block.separator == " ":
            raise InputError(
                f"{self.source}: line {short[0]} and many more have too few cells, and spaces do "
                "not show which are missing; write NaN in the gaps"
            )
        end = len(fates) - int(np.argmax(fates[::-1] <= Fate.SHORT))  # of the data
        if new_names and new_names[0].line < self.first_line + end:
            place = f'line {new_names[0].line}, "{new_names[0].text:.60}"'
            raise InputError(f"{self.source}: a second table starts at {place}; keep one in a file")
        footer = fates[end:]
        footer[footer == Fate.MISFIT] = Fate.LEFT_OUT
        footer[footer == Fate.BLANK] = Fate.SKIPPED
        if (fates[1:end:2] == Fate.BLANK).all():  # a lone column with an empty line after each row
            fates[1:end:2] = Fate.SKIPPED

    def _report(self, fates: Fates, parsers: list[Parser]) -> None:
        words = {line: word for parser in parsers for line, word in parser.words.items()}
        strays = [row.line for row in self.table.strays]
        left_out = strays + self._lines(fates == Fate.LEFT_OUT)
        self._warn(self._lines(fates == Fate.MISFIT), "does not fit the columns, so it is a gap")
        self._warn(sorted(words), "has text in place of a number, so it is a gap", words)
        self._warn(left_out, "is not data or is cut off, so it is left out")
        if self.table.used > max(len(row.cells) for row in self.table.block.rows):
            doubt = "has more names than cells; the names were matched from the left"
            warnings.warn(f"{self.source} {doubt}", InputWarning, stacklevel=2)

    def _warn(self, lines: list[int], fault: str, cells: dict[int, str] | None = None) -> None:
        if not lines:
            return
        self._go_to(lines[0])
        text = cells[lines[0]] if cells else self.stream.readline().decode(self.encoding, "replace")
        others = [f"line {line}" for line in lines[1 : _MOST_NAMED + 1]]
        if unnamed := len(lines) - 1 - len(others):
            others.append(f"{unnamed:,} more")
        likewise = f"; likewise {', '.join(others)}" if others else ""
        shown = text.rstrip("\0").strip()[:60]
        message = f'{self.source}: line {lines[0]}, "{shown}", {fault}{likewise}'
        warnings.warn(message, InputWarning, stacklevel=2)

    def _lines(self, chosen: np.ndarray) -> list[int]:
        return list((self.first_line + np.flatnonzero(chosen)).tolist())

    def _go_to(self, line: int) -> None:
        self.stream.seek(self.top)
        for _ in itertools.islice(self.stream, line - 1):
            pass


def _values(parser: Parser, piece: Piece, k: int, fates: Fates, judged: dict[int, Row]) -> Floats:
    """A column's value in each line of a piece; NaN in the lines that are not data."""
    lines = np.arange(piece.first_line, piece.first_line + len(piece))
    is_plain = fates <= Fate.SHORT
    is_plain[list(judged)] = False
    if is_plain.all():
        return parser.numbers(piece.cells[k], lines)
    values = np.full(len(piece), np.nan)
    values[is_plain] = parser.numbers(piece.cells[k].filter(is_plain), lines[is_plain])
    cells = pl.Series([row.cell(k) for row in judged.values()], dtype=pl.String)
    values[list(judged)] = parser.numbers(cells, lines[list(judged)])
    return values
