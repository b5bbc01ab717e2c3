"""Which separator a text uses: try each on the first rows, and keep the table that fits best."""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from drivermodel.base.errors import InputError
from drivermodel.logs.block import Block, find_block, weight
from drivermodel.logs.cells import Kind, number, rows_of
from drivermodel.logs.table import Table

ONE_COLUMN = "\x1f"  # a separator that no file uses
SEPARATORS = "\t;|, " + ONE_COLUMN  # a tie goes to the earlier
_SAMPLES = (1 << 11, 1 << 13, 1 << 15, 1 << 17, 1 << 20, 1 << 22)  # bytes, tried in turn
LONGEST_SAMPLE = _SAMPLES[-1]
_ENOUGH_ROWS, _ENOUGH_CELLS, _MOST_ROWS = 100, 20_000, 20_000
_SIGNAL_NAMES = re.compile(r"(?i)(signal|channel|parameter|variable|pid|name)[ _]?(name)?")


def find_table(source: str, start: bytes, encoding: str, separators: str) -> Table:
    """The best reading of the smallest sample that reaches well into the data."""
    for size in _SAMPLES:
        is_whole = len(start) < size
        sample = start if is_whole else start[: start.rfind(b"\n", 0, size) + 1]
        text = sample.decode(encoding, "replace")
        blocks = list(_blocks(text, separators))
        # A wrong separator may find a few numbers in the title.
        most = max(map(_size, blocks), default=0)
        tables = [Table(block) for block in blocks if 2 * _size(block) >= most]
        best = max(tables, key=_agreement, default=None)
        if is_whole or (best and _is_enough(best.block)):
            break
    if not best and re.search(r'(?m)^"[^"\n]*[,;\t].*"\r?$', text):
        raise InputError(f"{source} has quotes around whole rows; remove the quotes")
    if best is None:
        raise InputError(
            f"{source} has no rows of numbers{'' if is_whole else ' in its first 4 MB'}, "
            "separated by commas, semicolons, tabs, bars or spaces"
        )
    if doubt := _doubt_about_commas(best, blocks) or _doubt_about_rows(best):
        raise InputError(f"{source} {doubt}")
    return best


def _blocks(text: str, separators: str) -> Iterator[Block]:
    for separator in separators:
        is_possible = separator == separators[-1]  # the last resort may leave rows in one piece
        if is_possible or separator in text or (separator == " " and "\t" in text):
            block = find_block(
                list(itertools.islice(rows_of(text, separator), _MOST_ROWS)), separator
            )
            if block and (is_possible or any(len(row.cells) > 1 for row in block.rows)):
                yield block


def _size(block: Block) -> float:
    return sum(weight(row) * len(row.text) for row in block.rows)


def _agreement(table: Table) -> tuple[bool, ...]:
    """A right split has one number in each cell, and a name of its own for each column."""
    rows, kinds = table.block.rows, table.block.columns.kinds
    stamps = (
        [c for c, kind in zip(r.cells, r.kinds, strict=True) if kind is Kind.STAMP] for r in rows
    )
    several_numbers = re.compile(r"[-+\d.eE]*+[,;|\s][-+\d.eE,;|\s]*")
    garbled = sum(any(map(several_numbers.fullmatch, cells)) for cells in stamps)
    labels = [channel.label for channel in table.named]
    names = [label for kind, label in zip(kinds, labels, strict=False) if kind is Kind.NUMBER]
    is_named = bool(names) and all(names[kinds[0] is Kind.NUMBER :])  # but for an index
    is_exact = is_named and not any(labels[max(len(row.cells) for row in rows) :])
    return 2 * garbled <= len(rows), is_named and len(set(names)) == len(names), is_exact


def _is_enough(block: Block) -> bool:
    """Whether the block is too large to be a part of the title."""
    columns, rows = block.columns, len(block.rows)
    if columns.kind(0) is Kind.WORD and not any(map(columns.is_heading, block.above)):
        return rows >= 10 * _ENOUGH_ROWS
    return rows >= _ENOUGH_ROWS or (rows > 2 and rows * columns.width >= _ENOUGH_CELLS)


def _doubt_about_commas(table: Table, rivals: list[Block]) -> str | None:
    """Without names to settle it, the comma in ``1,5`` may be a separator or a decimal mark."""
    block, named = table.block, table.named
    is_lone = any(it.separator == ONE_COLUMN and len(it.rows) == len(block.rows) for it in rivals)
    is_spaced = any(re.search(r"(^|, )-?\d+,\d+, |, -?\d+,\d+$", row.text) for row in block.rows)
    splits_a_name = any(re.fullmatch(r"°.*|\S+/[sh]\S{0,2}", it.label) for it in named[1:])
    if (
        (is_lone or is_spaced)
        and (not named or splits_a_name)
        and (block.separator == "," or is_spaced)
    ):
        return (
            f'is ambiguous: "{block.rows[0].text:.60}" has what may be two columns, or one number '
            "with a decimal comma; put a name above each column, or save it with semicolons"
        )
    return None


def _doubt_about_rows(table: Table) -> str | None:
    """Channels may run along the rows, or take turns in one column of values."""
    block, names = table.block, [channel.name.lower() for channel in table.named]
    for k, name in enumerate(names):
        if "value" in names and _SIGNAL_NAMES.fullmatch(name) and len(set(block.cells(k))) > 1:
            return (
                f'has a row for each value of each "{name}"; pivot it to give each its own column'
            )
    if names or block.columns.width < max(10, 2 * len(block.rows)):
        return None
    rows = [
        row.cells[1 : block.columns.needed]
        for row in block.rows
        if len(row.cells) >= block.columns.needed
    ]
    values = np.array([[number(cell, block.decimal or ".") for cell in row] for row in rows])
    with np.errstate(all="ignore"):
        down, along = (np.nansum(np.abs(np.diff(values, axis=axis))) for axis in (0, 1))
    if along < down or len(rows) == 1:  # a signal changes little from one sample to the next
        return "seems to have a channel in each row; transpose it, so that each runs down a column"
    return None
