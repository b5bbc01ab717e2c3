"""The rows of a numeric block: which of them are data, and the values in them."""

import math
import re
import warnings

import numpy as np
from numpy.typing import NDArray

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError, InputWarning
from drivermodel.logs.cells import OTHER_MARK, Kind, Row, marks, number
from drivermodel.logs.layout import Layout
from drivermodel.logs.scanner import BLANK, ODD, scan

Flags = NDArray[np.bool_]


class Body:
    """One pass over the rows. The scanner reads the plain ones, and the rest are judged here."""

    def __init__(
        self, source: str, data: bytes, encoding: str, layout: Layout, wanted: list[int]
    ) -> None:
        block, width = layout.block, len(layout.channels)
        self.source, self.data, self.encoding = source, data, encoding
        self.block, self.columns, self.width, self.wanted = block, block.columns, width, wanted
        points = any("." in cell and marks(cell) for row in block.rows for cell in row.cells)
        self.decimal = block.decimal or ("," if block.separator == ";" and not points else ".")
        worded = [self.columns.kind(k) is Kind.WORD for k in range(width)]
        self.rows = scan(data, layout.start, block.separator, self.decimal, worded, wanted)
        self.is_data = self.rows.states != BLANK
        self.unread: list[dict[int, str]] = [{} for _ in wanted]  # cells that are not plain

    def read(self) -> list[Floats | str]:
        """Each wanted column's values, or the reason why it has none."""
        remarks = self._set_remarks_aside()
        self._drop_cut_off_row()
        doubtful = self._short_rows()
        last = (self.is_data & ~doubtful).tobytes().rfind(True)
        self._place_remarks(remarks, last, doubtful)
        self.is_data[last + 1 :] = False
        self._warn(
            np.flatnonzero(doubtful[: last + 1]).tolist(),
            "does not fit the columns, so it is a gap",
        )
        self._warn(
            (last + 1 + np.flatnonzero(doubtful[last + 1 :])).tolist(),
            "is cut off or a footer, so it is left out",
        )
        self.rows.values[:, doubtful] = np.nan
        if self.width == 1:
            self._keep_blank_lines(last)
        if self.rows.widths.max() < self.width and self.columns.needed < self.width:
            warnings.warn(
                f"{self.source} has {self.width} names, but no row with as many cells; "
                "the names were matched from the left",
                InputWarning,
                stacklevel=2,
            )
        usable = self.is_data & ~doubtful
        kept = slice(None) if self.is_data.all() else self.is_data  # a slice copies nothing
        return [
            self._fill(values, {i: cell for i, cell in cells.items() if usable[i]}) or values[kept]
            for values, cells in zip(self.rows.values, self.unread, strict=True)
        ]

    def _row(self, i: int) -> Row:
        text = self.data[self.rows.bounds[i] : self.rows.bounds[i + 1]]
        return Row(text.decode(self.encoding, "replace"), self.block.separator)

    def _line(self, i: int) -> str:
        end = int(self.rows.bounds[i])
        breaks = self.data.count(b"\n", 0, end) or self.data.count(b"\r", 0, end)
        return f"line {breaks + 1}"

    def _warn(self, rows: list[int], fault: str) -> None:
        if rows:
            more = f"; so {'is 1 more' if len(rows) == 2 else f'are {len(rows) - 1:,} more'}"
            warnings.warn(
                f'{self.source}: {self._line(rows[0])}, "{self._row(rows[0]).text:.60}", {fault}'
                + (more if len(rows) > 1 else ""),
                InputWarning,
                stacklevel=2,
            )

    def _set_remarks_aside(self) -> dict[int, Row]:
        """Look at each odd row. Comments and repeats of the header are simply not data."""
        header, remarks = {row.text for row in self.block.above}, {}
        for i in np.flatnonzero(self.rows.states == ODD).tolist():
            row = self._row(i)
            is_repeat = row.text.lstrip("\ufeff") in header
            if is_repeat or not row.filled or self.columns.is_remark(row):
                self.is_data[i] = False
                if not is_repeat and not row.is_comment and re.search(r"\w", row.text):
                    remarks[i] = row
                continue
            if row.filled[-1] >= self.width and not self._ends_in_a_note(row):
                raise InputError(
                    f"{self.source}: {self._line(i)} has {row.filled[-1] + 1} cells, but the table "
                    f'has {self.width} columns: "{row.text:.60}"; correct or delete that line'
                )
            for slot in np.flatnonzero(np.isnan(self.rows.values[:, i])).tolist():
                k = self.wanted[slot]
                if k < len(row.cells) and row.kinds[k] not in (Kind.EMPTY, Kind.GAP):
                    self.unread[slot][i] = row.cells[k]
        return remarks

    def _ends_in_a_note(self, row: Row) -> bool:
        """Whether a row is too long only because of words after its numbers."""
        usual = (Kind.EMPTY, Kind.GAP)
        needed = self.columns.needed
        rest = [row.kinds[k] for k in row.filled if k >= needed]
        in_place = all(row.kinds[k] in (*usual, self.columns.kind(k)) for k in range(needed))
        return in_place and rest[0] is Kind.WORD

    def _drop_cut_off_row(self) -> None:
        """Without a line end, the last number may lack digits that all the others have."""
        last = len(self.is_data) - 1
        if self.data.endswith((b"\n", b"\r")) or not self.is_data[last]:
            return
        row = self._row(last)
        k = len(row.cells) - 1
        others = [r.cells[k] for r in self.block.rows if r.text != row.text and k in r.filled]
        digits = [len(cell.partition(self.decimal)[2]) for cell in (row.cells[k], *others)]
        lacks_digits = len(others) > 4 and digits[0] < min(digits[1:]) == max(digits[1:])
        lacks_cells = all(len(r.cells) > k + 1 for r in self.block.rows if r.text != row.text)
        is_broken = row.kinds[k] is Kind.STAMP or row.cells[k].startswith('"')
        is_cut = is_broken or (row.cells[k] and lacks_digits) or (others and lacks_cells)
        if is_cut and self.columns.kind(k) is Kind.NUMBER:
            self.is_data[last] = False
            self._warn([last], "is cut off, so it is left out")

    def _short_rows(self) -> Flags:
        """Rows that may have lost any cell. If many are short, only last cells are absent."""
        short: Flags = self.is_data & (self.rows.widths < self.columns.needed)
        count = int(np.count_nonzero(short))
        if count <= max(2, int(np.count_nonzero(self.is_data)) // 100):
            return short
        if self.block.separator == " ":
            raise InputError(
                f"{self.source}: {self._line(int(short.argmax()))} and {count - 1:,} more have too "
                "few cells, and spaces do not show which are missing; write NaN in the gaps"
            )
        return np.zeros_like(short)

    def _place_remarks(self, remarks: dict[int, Row], last: int, doubtful: Flags) -> None:
        """Among the data, a remark as wide as the table stands for a sample that failed."""
        left_out, widest = [], max(self.width, int(self.rows.widths[last]))
        for i, row in remarks.items():
            if i < last and self.columns.is_heading(row) and len(row.cells) <= widest:
                raise InputError(
                    f'{self.source}: a second table starts at {self._line(i)}, "{row.text:.60}"; '
                    "keep one table in a file"
                )
            is_sample = row.numbers or len(row.filled) == self.width
            if i < last and is_sample and len(row.cells) >= self.columns.needed:
                self.is_data[i] = doubtful[i] = True
            else:
                left_out.append(i)
        self._warn(left_out, "is not data, so it is left out")

    def _keep_blank_lines(self, last: int) -> None:
        """In a lone column a blank line is a gap, unless the lines are double-spaced."""
        blank = self.rows.states[: last + 1] == BLANK
        if not blank[1::2].all():
            self.is_data[: last + 1] |= blank

    def _fill(self, values: Floats, cells: dict[int, str]) -> str | None:
        """Put in the cells that are not plain numbers, or say why they cannot be read."""
        if not cells:
            return None
        plain = values[self.is_data & ~np.isnan(values)]
        shown = {marks(cell) for cell in cells.values()}
        mark = self.decimal
        if OTHER_MARK[mark] in shown and mark not in shown and not (plain % 1).any():
            mark = OTHER_MARK[mark]  # this column has its own
        is_sure = mark in shown or (self.block.decimal is not None and plain.size > 0)
        words = []
        for i, cell in cells.items():
            values[i] = number(cell, mark)
            if not re.match(r"[^\w#]*\d", cell):
                words.append(i)
            elif math.isnan(values[i]):
                return f'has "{cell:.40}" on {self._line(i)}, which is not a number like the others'
            elif not is_sure and OTHER_MARK[mark] in cell:
                return (
                    f'has "{cell:.40}" on {self._line(i)}, which may have decimals or thousands; '
                    "save the file with decimal points and no thousands separators"
                )
        if len(words) == len(cells) and not plain.size:
            return f'holds text such as "{cells[words[0]]:.40}", not numbers'
        self._warn(words, "has text in place of a number, so it is a gap")
        return None
