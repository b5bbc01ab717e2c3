"""Columns of numbers as a CSV file."""

import csv
import io
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.files import csv_text

_ROWS_AT_A_TIME = 50_000


def csv_bytes(labels: Iterable[str], *blocks: Floats, marked: bool = False) -> bytes:
    """A header, then the blocks side by side, in the fewest digits that read back exactly.

    The text is UTF-8, and if ``marked`` it starts with a byte order mark.
    """
    import pyarrow
    import pyarrow.csv

    def lines(start: int) -> bytes:
        columns = np.vstack([block[start : start + _ROWS_AT_A_TIME].T for block in blocks])
        arrays = [  # pyarrow.array would load pandas, which takes longer than most tables
            pyarrow.Array.from_buffers(pyarrow.float64(), len(c), [None, pyarrow.py_buffer(c)])
            for c in np.ascontiguousarray(columns)
        ]
        table = pyarrow.RecordBatch.from_arrays(arrays, names=[""] * len(arrays))
        text = io.BytesIO()
        pyarrow.csv.write_csv(table, text, pyarrow.csv.WriteOptions(include_header=False))
        return text.getvalue()

    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(map(csv_text, labels))
    with ThreadPoolExecutor(pyarrow.cpu_count()) as pool:
        body = pool.map(lines, range(0, len(blocks[0]), _ROWS_AT_A_TIME))
        head = header.getvalue().encode("utf-8-sig" if marked else "utf-8", "backslashreplace")
        return b"".join([head, *body])
