"""The layout of delimited text: try each separator on the first rows, and keep the best fit."""

import itertools
import re
from dataclasses import dataclass

from drivermodel.base.errors import InputError
from drivermodel.logs.block import Block, find_block, weight
from drivermodel.logs.cells import Kind, Row
from drivermodel.logs.channels import Channel
from drivermodel.logs.header import read_header
from drivermodel.logs.scanner import row_bounds

ONE_COLUMN = "\x1f"  # a separator that no file uses
SEPARATORS = "\t;|, " + ONE_COLUMN  # a tie goes to the earlier
_SAMPLES = (1 << 11, 1 << 13, 1 << 15, 1 << 17, 1 << 20, 1 << 22)  # bytes, tried in turn
_ENOUGH_ROWS = 100
_ENOUGH_CELLS = 20_000
_MOST_ROWS = 20_000


@dataclass(frozen=True)
class Layout:
    """One reading of a file's first rows. The data begins at byte ``start``."""

    block: Block
    start: int
    named: list[Channel]

    @property
    def channels(self) -> list[Channel]:
        """Without names to say otherwise, rows wider than most hold seldom filled columns."""
        widths = sorted(row.filled[-1] + 1 for row in self.block.rows)
        recurring = widths[-3] if len(widths) > 3 and not self.named else 0
        unnamed = max(self.block.columns.width, recurring) - len(self.named)
        return self.named + [Channel("", "", None)] * unnamed

    @property
    def weight(self) -> float:
        return sum(map(weight, self.block.rows))

    @property
    def agreement(self) -> tuple[bool, ...]:
        """A right split has one number in each cell, and a name of its own for each column."""
        labels, kinds = [channel.label for channel in self.named], self.block.columns.kinds
        names = [label for k, label in zip(kinds, labels, strict=False) if k is Kind.NUMBER]
        is_named = bool(names) and all(names[kinds[0] is Kind.NUMBER :])  # but for an index
        longest = max(len(row.cells) for row in self.block.rows)
        is_exact = is_named and not any(labels[longest:])
        return not self.block.is_garbled, is_named and len(set(names)) == len(names), is_exact

    @property
    def is_enough(self) -> bool:
        """Whether the block is too large to be a part of the title."""
        columns, rows = self.block.columns, len(self.block.rows)
        if columns.kind(0) is Kind.WORD and not any(map(columns.is_heading, self.block.above)):
            return rows >= 10 * _ENOUGH_ROWS
        return rows >= _ENOUGH_ROWS or (rows > 2 and rows * columns.width >= _ENOUGH_CELLS)


def find_layout(source: str, data: bytes, encoding: str, separators: str) -> Layout:
    """The best layout of the smallest sample that reaches well into the data."""
    for size in _SAMPLES:
        sample, whole = data[:size], size >= len(data)
        present = {ONE_COLUMN, *sample.decode("latin-1"), *" " * (b"\t" in sample)}
        tried = [s for s in separators if s in present or len(separators) == 1]
        layouts = [it for s in tried if (it := _layout(sample, whole, encoding, s))]
        if len(separators) > 1:
            layouts = [it for it in layouts if _separator_is_used(it.block)]
        # A wrong separator may find a few numbers in the title.
        most = max((layout.weight for layout in layouts), default=0)
        layouts = [layout for layout in layouts if 2 * layout.weight >= most]
        best = max(layouts, key=lambda layout: layout.agreement, default=None)
        if whole or (best and best.is_enough):
            break
    if best is None:
        if not data.strip():
            raise InputError(f"{source} is empty")
        raise InputError(
            f"{source} has no rows of numbers{'' if whole else ' in its first 4 MB'}, "
            "separated by commas, semicolons, tabs, bars or spaces"
        )
    rivals = {it.block.separator for it in layouts if len(it.block.rows) == len(best.block.rows)}
    if best.block.separator == "," and ONE_COLUMN in rivals and _may_be_one_column(best.named):
        raise InputError(
            f'{source} is ambiguous: "{best.block.rows[0].text:.40}" may be two columns, or '
            "one number with a decimal comma; put a name above each column"
        )
    return best


def _layout(sample: bytes, whole: bool, encoding: str, separator: str) -> Layout | None:
    bounds = row_bounds(sample, separator)[: None if whole else -1]  # a sample ends mid-row
    texts = (sample[a:b] for a, b in itertools.pairwise(bounds[:_MOST_ROWS]))
    rows = [Row(text.decode(encoding, "replace"), separator) for text in texts]
    block = find_block(rows, separator)
    return Layout(block, bounds[len(block.above)], read_header(block)) if block else None


def _separator_is_used(block: Block) -> bool:
    return block.separator == ONE_COLUMN or any(len(row.cells) > 1 for row in block.rows)


def _may_be_one_column(named: list[Channel]) -> bool:
    """Whether nothing shows that rows such as ``1,5`` are two columns."""
    return not named or any(re.fullmatch(r"°.*|\S+/[sh]\S{0,2}", c.label) for c in named[1:])
