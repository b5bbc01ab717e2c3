"""Many rows at a time, parsed by polars. It is given only what needs no judgement."""

from typing import Any

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.clock import clock_seconds
from drivermodel.logs.block import TOTALS
from drivermodel.logs.cells import GAPS, TRUTH, Kind
from drivermodel.logs.table import Table


def plain_rows(piece: bytes, table: Table, wanted: list[int]) -> list[Floats] | None:
    """The wanted columns, if every line is a whole row of data."""
    import polars as pl

    block, separator = table.block, table.block.separator
    # Where a quote did matter, the row is left with the wrong number of cells, and is noticed.
    size, piece = len(piece), piece.replace(b'"', b"")
    if (size - len(piece)) % 2 or not piece.endswith(b"\n"):
        return None
    if table.decimal == ",":
        piece = piece.replace(b".", b"'")  # polars would take the point in 1.234 as decimal too
    if separator == " ":  # keep only the last blank of each run between two cells
        text = np.frombuffer(b"\n" + piece.replace(b"\t", b" "), np.uint8)
        is_needed = (text != ord(" ")) | (np.roll(text, -1) > ord(" "))
        piece = text[is_needed].tobytes().replace(b"\n ", b"\n")[1:]
    cells = piece.count(separator.encode(), 0, piece.find(b"\n")) + 1
    if cells < block.columns.needed:
        return None
    lead = next(k for k, kind in enumerate(block.columns.kinds) if kind is not Kind.EMPTY)
    types: list[Any] = [pl.String] * max(cells, table.used + 1)
    for k in (lead, *wanted):
        if k not in table.clocks and (k in wanted or block.columns.kind(k) is Kind.NUMBER):
            types[k] = pl.Boolean if table.examples[k].lower() in TRUTH else pl.Float64
    types[table.used] = pl.Boolean  # the quickest type for a column that should be empty
    gaps = {cell for k in wanted for cell in table.cells(k) if cell.lower() in GAPS}
    try:
        found = pl.read_csv(
            piece,
            has_header=False,
            columns=sorted({lead, table.used, *wanted}),
            schema={str(k): kind for k, kind in enumerate(types)},
            separator=separator,
            decimal_comma=table.decimal == ",",
            null_values=list(gaps) or None,
            quote_char=None,
            missing_columns="insert",
            truncate_ragged_lines=True,
        )
    except pl.exceptions.PolarsError:
        return None
    # If no row is too long and the separators add up, then none is too short either.
    has_long_row = found[str(table.used)].null_count() < len(found)
    separators = np.count_nonzero(np.frombuffer(piece, np.uint8) == ord(separator))
    first = found[str(lead)]
    if has_long_row or separators != len(found) * (cells - 1) or first.has_nulls():
        return None
    remark = r"^\s*[^\s\d]" if block.columns.kind(lead) is Kind.STAMP else rf"^\s*([#%/]|{TOTALS}$)"
    if first.dtype == pl.String and first.str.contains(remark).any():
        return None
    columns = (found[str(k)] for k in wanted)
    return [clock_seconds(c) if c.dtype == pl.String else c.cast(float).to_numpy() for c in columns]
