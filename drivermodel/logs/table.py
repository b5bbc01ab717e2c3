"""The table in a text: try each separator on the first rows, and keep the best reading."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from drivermodel.base.errors import InputError
from drivermodel.base.units import known
from drivermodel.logs.block import Block, find_block, weight
from drivermodel.logs.cells import Kind, marks, number, rows_of, unit_in
from drivermodel.logs.channels import Channel
from drivermodel.logs.header import read_header
from drivermodel.logs.times import CLOCK

SEPARATORS = "\t;|, \x1f"  # a tie goes to the earlier; the last leaves one column
SAMPLES = (1 << 13, 1 << 15, 1 << 17, 1 << 20, 1 << 22)  # bytes, tried in turn
_ENOUGH_ROWS, _ENOUGH_CELLS, _MOST_ROWS = 100, 20_000, 20_000
_SEVERAL_NUMBERS = re.compile(r"[-+\d.eE]++[,;|\s][-+\d.eE,;|\s]*")


class Table:
    """One reading of a file's first rows: a block of numbers, and a channel for each column."""

    def __init__(self, block: Block) -> None:
        self.block, self.size = block, sum(weight(row) * len(row.text) for row in block.rows)
        self.named, self.strays = read_header(block)
        # Without names to say otherwise, rows wider than most hold seldom filled columns.
        ends = sorted(row.filled[-1] + 1 for row in block.rows)
        self.width = max(block.columns.width, len(self.named), *([] if self.named else ends[-3:-2]))
        # A separator at the end of each row makes a last column that is not used.
        self.used = min(self.width, max(len(self.named) or self.width, ends[-1]))
        self.examples = [next(self.cells(k), "") for k in range(self.width)]
        self.clocks = [k for k, cell in enumerate(self.examples) if re.search(CLOCK, cell)]
        self.channels = self.named + [Channel("", "", None)] * (self.width - len(self.named))
        for k, cell in enumerate(self.examples):
            if unit := "s" if k in self.clocks else known(unit_in(cell)):
                self.channels[k] = replace(self.channels[k], unit=unit)
        self.sure_decimal = decimal_mark(cell for row in block.rows for cell in row.cells)
        has_no_point = block.separator == ";" and "." not in "".join(filter(marks, self.examples))
        self.decimal = self.sure_decimal or ("," if has_no_point else ".")

    def cells(self, column: int) -> Iterator[str]:
        return filter(None, (row.cell(column) for row in self.block.rows))

    def agreement(self) -> tuple[bool, ...]:
        """A right split has one number in each cell, and a name of its own for each column."""
        rows, kinds = self.block.rows, self.block.columns.kinds
        stamps = (self.examples[k] for k, kind in enumerate(kinds) if kind is Kind.STAMP)
        names = [c.label for c, kind in zip(self.named, kinds, strict=False) if kind is Kind.NUMBER]
        is_named = bool(names) and all(names[kinds[0] is Kind.NUMBER :])  # but for an index
        is_exact = is_named and len(self.named) <= max(len(row.cells) for row in rows)
        is_garbled = any(map(_SEVERAL_NUMBERS.fullmatch, stamps))
        return not is_garbled, is_named and len(set(names)) == len(names), is_exact

    def is_enough(self) -> bool:
        """Whether the block is too large to be a part of the title."""
        columns, rows = self.block.columns, len(self.block.rows)
        if columns.kind(0) is Kind.WORD and not any(map(columns.is_heading, self.block.above)):
            return rows >= 10 * _ENOUGH_ROWS
        return rows >= _ENOUGH_ROWS or (rows > 2 and rows * columns.width >= _ENOUGH_CELLS)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most numbers show beyond doubt, if any does."""
    votes = Counter(map(marks, cells))
    return max(".,", key=votes.__getitem__) if votes["."] or votes[","] else None


def find_table(source: str, start: bytes, encoding: str, separators: str) -> Table:
    """The best reading of the smallest sample that reaches well into the data."""
    for size in SAMPLES:
        sample = start if len(start) < size else start[: start.rfind(b"\n", 0, size) + 1]
        tables = list(_tables(text := sample.decode(encoding, "replace"), separators))
        most = max((it.size for it in tables), default=0)  # a wrong one may find a bit of the title
        best = max((it for it in tables if 2 * it.size >= most), key=Table.agreement, default=None)
        if len(start) < size or (best and best.is_enough()):
            break
    if not best and re.search(r'(?m)^"[^"\n]*[,;\t].*"\r?$', text):
        raise InputError(f"{source} has quotes around whole rows; remove the quotes")
    if not best:
        raise InputError(
            f"{source} has no rows of numbers, separated by commas, semicolons, tabs, bars or "
            "spaces; they must begin within its first 4 MB"
        )
    if doubt := _doubt(best):
        raise InputError(f"{source} {doubt}")
    return best


def _tables(text: str, separators: str) -> Iterator[Table]:
    for separator in separators:
        is_last_resort = separator == separators[-1]
        if is_last_resort or separator in text.replace("\t", "\t "):
            block = find_block([*itertools.islice(rows_of(text, separator), _MOST_ROWS)], separator)
            if block and (is_last_resort or any(len(row.cells) > 1 for row in block.rows)):
                yield (table := Table(block))
                if 2 * table.size > len(text) and all(table.agreement()):
                    return  # no later one can win


def _doubt(table: Table) -> str | None:
    """Why the best reading is probably wrong, with the way out."""
    names, texts = [c.name.lower() for c in table.named], [row.text for row in table.block.rows]
    is_lone = table.block.separator == "," and all(map(marks, texts))  # 1,5
    is_spaced = any(re.search(r"(^|, )-?\d+,\d+, |, -?\d+,\d+$", text) for text in texts)  # 1,5, 2
    if (is_lone or is_spaced) and (not names or re.fullmatch(r"°.*|\S+/[sh]\S?", names[-1])):
        return (
            f'is ambiguous: "{texts[0]:.60}" has what may be two columns, or one number with a '
            "decimal comma; put a name above each column, or save it with semicolons"
        )
    for k, name in enumerate(names if {"value", "val"} & {*names} else []):
        if re.match("signal|channel|param|topic|pid|name", name) and len({*table.cells(k)}) > 1:
            return f'has a row for each value of each "{name}"; pivot it, to give each a column'
    if not names and table.width >= max(10, 2 * len(texts)):
        cells = [[row.cell(k) for k in range(1, table.width)] for row in table.block.rows]
        values = np.vectorize(number)(cells, table.decimal).clip(-1e150, 1e150)
        down, along = (np.nansum(np.abs(np.diff(values, axis=axis))) for axis in (0, 1))
        if along < down or len(cells) == 1:  # a signal changes little from one sample to the next
            return "seems to have a channel in each row; transpose it, to give each a column"
    return None
