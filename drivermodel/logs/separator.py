"""Which separator a text uses: try each on the first rows, and keep the table that fits best."""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from drivermodel.base.errors import InputError
from drivermodel.logs.block import Block, find_block, weight
from drivermodel.logs.cells import Kind, Row, marks, number, rows_of
from drivermodel.logs.table import Table

SEPARATORS = "\t;|, \x1f"  # a tie goes to the earlier; the last leaves one column
SAMPLES = (1 << 13, 1 << 15, 1 << 17, 1 << 20, 1 << 22)  # bytes, tried in turn
_ENOUGH_ROWS, _ENOUGH_CELLS, _MOST_ROWS = 100, 20_000, 20_000
_SEVERAL_NUMBERS = re.compile(r"[-+\d.eE]*+[,;|\s][-+\d.eE,;|\s]*")
_SIGNAL_NAMES = re.compile(r"(?i)(signal|channel|parameter|variable|pid|name)[ _]?(name)?")


def find_table(source: str, start: bytes, encoding: str, separators: str) -> Table:
    """The best reading of the smallest sample that reaches well into the data."""
    for size in SAMPLES:
        is_whole = len(start) < size
        sample = start if is_whole else start[: start.rfind(b"\n", 0, size) + 1]
        text = sample.decode(encoding, "replace")
        tables = list(_tables(text, separators))
        most = max(map(_size, tables), default=0)  # a wrong separator may find a bit of the title
        best = max((it for it in tables if 2 * _size(it) >= most), key=_agreement, default=None)
        if is_whole or (best and _is_enough(best.block)):
            break
    if not best and re.search(r'(?m)^"[^"\n]*[,;\t].*"\r?$', text):
        raise InputError(f"{source} has quotes around whole rows; remove the quotes")
    if not best:
        raise InputError(
            f"{source} has no rows of numbers{'' if is_whole else ' in its first 4 MB'}, "
            "separated by commas, semicolons, tabs, bars or spaces"
        )
    if doubt := _doubt_about_commas(best) or _doubt_about_rows(best):
        raise InputError(f"{source} {doubt}")
    return best


def _tables(text: str, separators: str) -> Iterator[Table]:
    for separator in separators:
        is_last_resort = separator == separators[-1]
        if is_last_resort or separator in text.replace("\t", "\t "):
            rows = list(itertools.islice(rows_of(text, separator), _MOST_ROWS))
            block = find_block(rows, separator)
            if block and (is_last_resort or any(len(row.cells) > 1 for row in block.rows)):
                yield (table := Table(block))
                if 2 * _size(table) > len(text) and all(_agreement(table)):
                    return  # no later one can win


def _size(table: Table) -> float:
    return sum(weight(row) * len(row.text) for row in table.block.rows)


def _agreement(table: Table) -> tuple[bool, ...]:
    """A right split has one number in each cell, and a name of its own for each column."""
    rows, kinds = table.block.rows, table.block.columns.kinds
    labels = [channel.label for channel in table.named]
    names = [label for kind, label in zip(kinds, labels, strict=False) if kind is Kind.NUMBER]
    is_named = bool(names) and all(names[kinds[0] is Kind.NUMBER :])  # but for an index
    is_exact = is_named and not any(labels[max(len(row.cells) for row in rows) :])
    is_clean = 2 * sum(map(_is_garbled, rows)) <= len(rows)
    return is_clean, is_named and len(set(names)) == len(names), is_exact


def _is_garbled(row: Row) -> bool:
    pairs = zip(row.cells, row.kinds, strict=True)
    return any(kind is Kind.STAMP and _SEVERAL_NUMBERS.fullmatch(cell) for cell, kind in pairs)


def _is_enough(block: Block) -> bool:
    """Whether the block is too large to be a part of the title."""
    columns, rows = block.columns, len(block.rows)
    if columns.kind(0) is Kind.WORD and not any(map(columns.is_heading, block.above)):
        return rows >= 10 * _ENOUGH_ROWS
    return rows >= _ENOUGH_ROWS or (rows > 2 and rows * columns.width >= _ENOUGH_CELLS)


def _doubt_about_commas(table: Table) -> str | None:
    """Without names to settle it, the comma in ``1,5`` may be a separator or a decimal mark."""
    if table.named and not any(
        re.fullmatch(r"°.*|\S+/[sh]\S{0,2}", c.label) for c in table.named[1:]
    ):
        return None  # unless "Gierrate,°/s" is one name
    texts = [row.text for row in table.block.rows]
    is_lone = table.block.separator == "," and all(map(marks, texts))
    if is_lone or any(re.search(r"(^|, )-?\d+,\d+, |, -?\d+,\d+$", text) for text in texts):
        return (
            f'is ambiguous: "{texts[0]:.60}" has what may be two columns, or one number with a '
            "decimal comma; put a name above each column, or save it with semicolons"
        )
    return None


def _doubt_about_rows(table: Table) -> str | None:
    """Channels may take turns in one column of values, or run along the rows."""
    block, names = table.block, [channel.name.lower() for channel in table.named]
    for k, name in enumerate(names if "value" in names else []):
        if _SIGNAL_NAMES.fullmatch(name) and len(set(block.cells(k))) > 1:
            return f'has a row for each value of each "{name}"; pivot it, to give each a column'
    if names or table.width < max(10, 2 * len(block.rows)):
        return None
    cells = [[row.cell(k) for k in range(1, table.width)] for row in block.rows]
    values = np.vectorize(number)(cells, table.decimal).clip(-1e150, 1e150)
    down, along = (np.nansum(np.abs(np.diff(values, axis=axis))) for axis in (0, 1))
    if along < down or len(cells) == 1:  # a signal changes little from one sample to the next
        return "seems to have a channel in each row; transpose it, so that each runs down a column"
    return None
