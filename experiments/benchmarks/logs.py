"""Reading one column of a log with its times, against ``pandas.read_csv`` of that column."""

import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import drivermodel as dm
from experiments.benchmarks.harness import Result, one_thread, race


def write_log(path: Path, rows: int, separator: str = ",", decimal: str = ".") -> None:
    """A synthetic log of eight channels, of which one is "Yaw Rate (deg/s)"."""
    names = ["Time (s)", *(f"Channel {k}" for k in range(6))]
    names.insert(4, "Yaw Rate (deg/s)")
    table = np.random.default_rng(0).laplace(0, 4, (rows, len(names))).round(4)
    table[:, 0] = np.arange(rows) / 100
    pd.DataFrame(table, columns=names).to_csv(path, sep=separator, decimal=decimal, index=False)


def measure() -> Iterator[Result]:
    with one_thread():
        for rows in (10_000, 100_000, 1_000_000):
            yield _compare(rows, ",", ".")
        yield _compare(1_000_000, ";", ",")


def _compare(rows: int, separator: str, decimal: str) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.csv")
        write_log(path, rows, separator, decimal)

        def in_pandas() -> pd.DataFrame:
            return pd.read_csv(path, sep=separator, decimal=decimal, usecols=["Yaw Rate (deg/s)"])

        np.testing.assert_allclose(dm.read_log(path, "yaw rate").values, in_pandas().iloc[:, 0])
        ours, theirs = race(lambda: dm.read_log(path, "yaw rate"), in_pandas)
    work = f"read_log, {rows:,} rows" + (", decimal comma" if decimal == "," else "")
    return Result(work, ours, "pandas", theirs, target=1 if rows == 1_000_000 else math.nan)
