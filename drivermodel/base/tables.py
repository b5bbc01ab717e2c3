"""Columns of numbers as a CSV file."""

import csv
import io
from collections.abc import Iterable

from drivermodel.base.arrays import Floats
from drivermodel.base.files import csv_text


def csv_bytes(labels: Iterable[str], *blocks: Floats, marked: bool = False) -> bytes:
    """A header, then the blocks side by side, in the fewest digits that read back exactly.

    The text is UTF-8, and if ``marked`` it starts with a byte order mark.
    """
    import polars

    header, file = io.StringIO(), io.BytesIO()
    csv.writer(header, lineterminator="\n").writerow(map(csv_text, labels))
    file.write(header.getvalue().encode("utf-8-sig" if marked else "utf-8", "backslashreplace"))
    table = polars.DataFrame([column for block in blocks for column in block.T], nan_to_null=True)
    table.write_csv(file, include_header=False, null_value="nan")
    return file.getvalue()
