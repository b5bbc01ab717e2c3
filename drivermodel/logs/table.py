"""One reading of the top of a text: a block of numbers, and the channels that it holds."""

from dataclasses import replace

from drivermodel.base.units import known
from drivermodel.logs.block import Block
from drivermodel.logs.cells import marks, unit_in
from drivermodel.logs.channels import Channel
from drivermodel.logs.header import read_header
from drivermodel.logs.times import is_clock_text


class Table:
    def __init__(self, block: Block) -> None:
        self.block = block
        self.named, self.strays = read_header(block)
        # Without names to say otherwise, rows wider than most hold seldom filled columns.
        ends = sorted(row.filled[-1] + 1 for row in block.rows)
        recurring = ends[-3] if len(ends) > 3 and not self.named else 0
        self.width = max(block.columns.width, len(self.named), recurring)
        labelled = [k + 1 for k, channel in enumerate(self.named) if channel.label]
        #: The width without the empty column that a separator at the end of each row makes.
        self.used = min(self.width, max(ends[-1], *labelled)) if labelled else self.width
        self.examples = [next(block.cells(k), "") for k in range(self.width)]
        self.clocks = [k for k, cell in enumerate(self.examples) if is_clock_text(cell)]
        points = ("." in cell and marks(cell) for row in block.rows for cell in row.cells)
        self.decimal = block.decimal or ("," if block.separator == ";" and not any(points) else ".")

    def channels(self) -> list[Channel]:
        """One for each column. A unit that the cells show counts for more than the header's."""
        unnamed = [Channel("", "", None)] * (self.width - len(self.named))
        shown = ("s" if is_clock_text(cell) else known(unit_in(cell)) for cell in self.examples)
        pairs = zip(self.named + unnamed, shown, strict=True)
        return [replace(channel, unit=unit or channel.unit) for channel, unit in pairs]
