"""Many rows at a time, parsed by polars. It is given only what needs no judgement."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.logs.block import TOTALS, Block
from drivermodel.logs.cells import GAPS, TRUTH, Kind
from drivermodel.logs.times import clock_seconds

_LONGEST_CELL = 100  # lines


def pieces(stream: BinaryIO, size: int) -> Iterator[bytes]:
    """About ``size`` bytes at a time, cut where a line ends and no quote is open."""
    while piece := stream.read(size):
        lines = [piece, stream.readline()]
        quotes = sum(line.count(b'"') for line in lines if b'"' in line)
        while quotes % 2 and len(lines) < _LONGEST_CELL:
            lines.append(stream.readline())
            quotes += lines[-1].count(b'"')
        yield b"".join(lines)


def plain_rows(
    piece: bytes, block: Block, decimal: str, used: int, wanted: list[int], clocks: list[int]
) -> list[Floats] | None:
    """The wanted columns, if every line is a whole row of data with no cell past ``used``."""
    import polars as pl

    if not piece.endswith(b"\n"):
        return None
    piece = _without_frills(piece, block.separator, decimal)
    separator = block.separator.encode()
    cells = piece.count(separator, 0, piece.index(b"\n")) + 1
    lead = next(k for k, kind in enumerate(block.columns.kinds) if kind is not Kind.EMPTY)
    types: dict[int, Any] = {k: pl.String for k in range(max(cells, used) + 1)}
    for k in {*wanted, *[lead] * (block.columns.kind(lead) is Kind.NUMBER)} - {*clocks}:
        types[k] = pl.Boolean if "".join(block.cells(k)[:1]).lower() in TRUTH else pl.Float64
    gaps = {cell for k in wanted for cell in block.cells(k) if cell.lower() in GAPS}
    try:
        table = pl.read_csv(
            separator * (len(types) - 1) + b"\n" + piece,  # this first line sets the width
            columns=sorted({lead, used, *wanted}),
            schema={str(k): dtype for k, dtype in types.items()},
            separator=block.separator,
            decimal_comma=decimal == ",",
            null_values=list(gaps) or None,
            quote_char=None,
            truncate_ragged_lines=True,
        )
    except pl.exceptions.PolarsError:
        return None
    # No row is long, since column ``used`` is empty. So if the separators add up, none is short.
    separators = np.count_nonzero(np.frombuffer(piece, np.uint8) == separator[0])
    is_even = separators == len(table) * (cells - 1) and table[str(used)].null_count() == len(table)
    first = table[str(lead)]
    remark = r"^\s*[^\s\d]" if block.columns.kind(lead) is Kind.STAMP else rf"^\s*([#%/]|{TOTALS}$)"
    has_remark = first.has_nulls() or (
        first.dtype == pl.String and first.str.contains(remark).any()
    )
    if not is_even or cells < block.columns.needed or has_remark:
        return None
    return [
        clock_seconds(table[str(k)].str.replace_all("'", ".", literal=True))
        if k in clocks
        else table[str(k)].cast(pl.Float64).to_numpy()
        for k in wanted
    ]


def _without_frills(piece: bytes, separator: str, decimal: str) -> bytes:
    """Where a quote did matter, the row is left with the wrong number of cells, and is noticed."""
    piece = piece.replace(b'"', b"")
    if decimal == ",":
        piece = piece.replace(b".", b"'")  # polars would take the point in 1.234 as decimal too
    if separator == " ":
        text = np.frombuffer(b"\n" + piece.replace(b"\t", b" "), np.uint8)
        needed = (text != ord(" ")) | (np.roll(text, -1) > ord(" "))
        piece = text[needed].tobytes().replace(b"\n ", b"\n")[1:]
    return piece
