"""A text of any size, one piece at a time. Polars splits a piece, and each line gives one row."""

import codecs
import functools
import io
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from drivermodel.base.arrays import Ints
from drivermodel.base.errors import InputError
from drivermodel.base.text import detect_encoding
from drivermodel.logs.cells import Row, rows_of
from drivermodel.logs.table import Table

_SAMPLE, _BLOCK, _PIECE = 1 << 17, 1 << 18, 1 << 23  # bytes
_LONGEST_CELL = 100  # lines
_SEPARATOR = "\x1f"  # stands for the file's own, where that may also be quoted or be padding


def byte_lines(source: str, stream: BinaryIO, encoding: str | None) -> tuple[BinaryIO, str]:
    """A text as bytes that keep ASCII as it is and end a line with LF, and their encoding.

    Most files are like that already, and are not loaded. The stream stands after any BOM.
    """
    start = stream.read(_SAMPLE)
    try:
        encoding = codecs.lookup(encoding or detect_encoding(start)).name.removesuffix("-sig")
        stream.seek(len(codecs.BOM_UTF8) if start.startswith(codecs.BOM_UTF8) else 0)
        if "\n".encode(encoding) != b"\n" or re.search(rb"\r[^\n]", start):
            text = stream.read().decode(encoding, "replace").lstrip("\ufeff")
            lines = text.encode().replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n")
            return io.BytesIO(lines.replace(b"\r", b"\n")), "utf-8"
    except (LookupError, UnicodeError):
        raise InputError(f'unknown encoding "{encoding}"; try utf-8, gbk or cp1252') from None
    if 10 * start[:1000].rstrip(b"\0").count(0) > len(start[:1000]):
        raise InputError(f"{source} is not text in {encoding}; if it is text, give `encoding=`")
    return stream, encoding


def pieces(stream: BinaryIO, encoding: str) -> Iterator[bytes]:
    """The rest of a stream in UTF-8, cut where a line ends and no quote is open."""
    while True:
        start = stream.tell()
        stream.seek(start + _PIECE)
        length = _PIECE + len(stream.readline())  # found first, so that the piece is not copied
        stream.seek(start)
        if not (piece := stream.read(length)):
            return
        quotes = _count(piece, '"') if b'"' in piece[-_BLOCK:] else 0  # no cell is longer
        more: list[bytes] = []
        while quotes % 2 and len(more) < _LONGEST_CELL:
            more.append(stream.readline())
            quotes += more[-1].count(b'"')
        piece += b"".join(more)
        is_utf8 = encoding == "utf-8" or piece.isascii()
        yield piece if is_utf8 else piece.decode(encoding, "replace").encode()


class Piece:
    """Some lines of a table, from ``first_line`` on, with their ``cells`` in some columns.

    ``marks`` has the decimal mark of each of those columns, or ``None`` for text. If all numbers
    are plain, they are parsed at once. If not, they come as text too.
    """

    def __init__(
        self, text: bytes, first_line: int, table: Table, marks: dict[int, str | None]
    ) -> None:
        self.text, self.first_line, self.table = text, first_line, table
        self._tidy, self._separator = text, table.block.separator
        self.open_quotes: Ints = np.empty(0, int)  # the lines with an odd number of quotes
        self._has_quotes = b'"' in text
        if self._separator == " " or self._has_quotes:
            self._replace_separators()
        self._first_width = io.BytesIO(self._tidy).readline().count(self._separator.encode()) + 1
        self.cells = self._as_numbers(marks) or self._as_text([*marks, table.used])

    def __len__(self) -> int:
        return len(self.cells[self.table.used])

    def widths(self) -> NDArray[Any]:
        """The number of cells in each line."""
        # If no line has a cell beyond the table and the separators add up, then none is short.
        adds_up = _count(self._tidy, self._separator) == len(self) * (self._first_width - 1)
        if adds_up and not self.cells[self.table.used].count():
            return np.full(len(self), self._first_width, np.int32)
        is_separator = _where(self._tidy, self._separator)
        return np.add.reduceat(is_separator, _line_starts(self._tidy), dtype=np.int32) + 1

    def are_empty(self, lines: Ints) -> NDArray[np.bool_]:
        text, starts = np.frombuffer(self.text, np.uint8), self._starts[lines]
        after_any_cr = text.take(starts + (text[starts] == ord("\r")), mode="clip")
        return np.asarray(after_any_cr == ord("\n"))

    def row(self, line: int) -> Row:
        """The row that starts on a line. A quoted cell may take it over the next lines."""
        text = self._lines(line, 1)
        if text.count('"') % 2:
            text = self._lines(line, _LONGEST_CELL)
        return next(rows_of(text or "\n", self.table.block.separator, self.first_line + line))

    @functools.cached_property
    def _starts(self) -> Ints:
        return _line_starts(self.text)

    def _lines(self, first: int, count: int) -> str:
        end = self._starts[first + count] if first + count < len(self) else None
        text = self.text[self._starts[first] : end].decode(errors="replace")
        return text.rstrip("\0\x1a")  # left by lost power, and by DOS

    def _replace_separators(self) -> None:
        """Put ``_SEPARATOR`` for each one that parts two cells, and so is not within quotes."""
        text = np.frombuffer(self.text, np.uint8)
        is_spaced, is_separator = self._separator == " ", text == ord(self._separator)
        if is_spaced:
            is_separator |= text == ord("\t")
        if self._has_quotes:
            quotes = _where(self.text, '"').view(np.uint8)
            self.open_quotes = np.flatnonzero(np.bitwise_xor.reduceat(quotes, self._starts))
            quotes[self._starts[self.open_quotes]] ^= 1  # so that the next line starts unquoted
            is_separator &= np.bitwise_xor.accumulate(quotes) == 0
        tidy = text * ~is_separator + np.uint8(ord(_SEPARATOR)) * is_separator
        self._tidy = _without_padding(tidy) if is_spaced else tidy.tobytes()
        self._separator = _SEPARATOR

    def _as_numbers(self, marks: dict[int, str | None]) -> dict[int, pl.Series] | None:
        has_comma = "," in marks.values()
        if has_comma and ("." in marks.values() or b"." in self.text):
            return None  # polars would take the point in 1.234 for a decimal mark too
        types: dict[int, Any] = {k: pl.Float64 if mark else pl.String for k, mark in marks.items()}
        types.setdefault(self.table.used, pl.Boolean)  # the quickest type for an empty column
        quote = '"' if self._has_quotes and not self.open_quotes.size else None
        try:
            return self._read(self._tidy, types, quote_char=quote, decimal_comma=has_comma)
        except (pl.exceptions.PolarsError, OSError):  # OSError: the text began as a gzip does
            return None

    def _as_text(self, columns: list[int]) -> dict[int, pl.Series]:
        # Behind an empty line, no bytes are taken for a byte order mark or a compressed file.
        text, types = b"\n" + self._tidy, dict.fromkeys(columns, pl.String)
        found = self._read(text, types, quote_char=None, encoding="utf8-lossy")
        return {k: cells[1:] for k, cells in found.items()}

    def _read(self, text: bytes, types: dict[int, Any], **options: Any) -> dict[int, pl.Series]:
        width = max(self._first_width, max(types) + 1)
        found = pl.read_csv(
            text,
            has_header=False,
            columns=sorted(types),
            schema={str(k): types.get(k, pl.String) for k in range(width)},
            separator=self._separator,
            missing_columns="insert",
            truncate_ragged_lines=True,
            raise_if_empty=True,
            **options,
        )
        return {k: found[str(k)] for k in types}


def _without_padding(text: NDArray[np.uint8]) -> bytes:
    """Of each run of separators only the last stays, and none at the start or end of a line."""
    is_padding = text == ord(_SEPARATOR)
    is_padding[:-1] &= text[1:] <= ord(" ")
    is_padding[-1] = False
    text = text[~is_padding] if is_padding.any() else text
    is_indent = (text == ord(_SEPARATOR)) & np.append(True, text[:-1] == ord("\n"))
    is_indent[-1] = False  # a last line of blanks must stay a line
    return (text[~is_indent] if is_indent.any() else text).tobytes()


def _where(text: bytes, character: str) -> NDArray[np.bool_]:
    return np.equal(np.frombuffer(text, np.uint8), ord(character))


def _count(text: bytes, character: str) -> int:
    """Several times as quick as ``text.count``, because each block stays in the cache."""
    blocks = np.array_split(np.frombuffer(text, np.uint8), len(text) // _BLOCK + 1)
    return sum(int(np.count_nonzero(block == ord(character))) for block in blocks)


def _line_starts(text: bytes) -> Ints:
    return np.append(0, np.flatnonzero(_where(text, "\n")[:-1]) + 1)
