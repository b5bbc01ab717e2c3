"""Reading a log, and running a model over one, against pandas."""

import math
import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import drivermodel as dm
from experiments.benchmarks.harness import Result, one_thread, race

_YAW = "Yaw Rate (deg/s)"
_MILLION = 1_000_000
# The model is ours in the script too, so that only reading and writing differ.
_WITH_PANDAS = f"""
import pandas as pd, drivermodel as dm
yaw = pd.read_csv("log.csv", usecols=["{_YAW}"])
yaw.join(pd.DataFrame(dm.load("model.json")(yaw.to_numpy()[:, 0]))).to_csv("out.csv", index=False)
"""
_EVAL = "-m drivermodel eval model.json --log log.csv --column YawRate --out out.csv"
# The peak that getrusage gives would include the parent's.
_PEAK = """
import drivermodel as dm
dm.read_log("large.csv", "yaw rate")
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def write_log(path: Path, rows: int, separator: str = ",", decimal: str = ".") -> None:
    """A synthetic log of eight channels, of which one is "Yaw Rate (deg/s)"."""
    names = ["Time (s)", *(f"Channel {k}" for k in range(6))]
    names.insert(4, _YAW)
    table = np.random.default_rng(0).laplace(0, 4, (rows, len(names))).round(4)
    table[:, 0] = np.arange(rows) / 100
    pd.DataFrame(table, columns=names).to_csv(path, sep=separator, decimal=decimal, index=False)


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        log, other = folder / "log.csv", folder / "other.csv"
        for rows in (10_000, 100_000):
            write_log(log, rows)
            yield from _read(log, f"{rows:,} rows")
        write_log(log, _MILLION)
        yield from _read(log, f"{_MILLION:,} rows", target=1)
        text = log.read_bytes()
        other.write_bytes(text.replace(b",", b";").replace(b".", b","))
        yield from _read(other, f"{_MILLION:,} rows, decimal comma", target=1, sep=";", decimal=",")
        other.write_bytes(b'"' + text.replace(b",", b'","').replace(b"\n", b'"\r\n"')[:-1])
        yield from _read(other, f"{_MILLION:,} rows, quoted")
        yield _evaluate(folder)
        if sys.platform == "linux":
            header, line_end, body = text.partition(b"\n")
            (folder / "large.csv").write_bytes(
                header + line_end + body * math.ceil(5e8 / len(body))
            )
            peak = int(_python(folder, "-c", _PEAK)) * 1024 / 1e6
            yield Result("read_log, a 500 MB log: peak memory", peak, target=1000, unit="MB")


def _read(path: Path, case: str, target: float = math.nan, **dialect: str) -> Iterator[Result]:
    # Polars makes its threads once, so one core takes a new process.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        ours, theirs = process.submit(_race_on_one_core, path, dialect).result()
    yield Result(f"read_log, {case}", ours, "pandas", theirs, target)
    if case.startswith(f"{_MILLION:,}"):
        ours, theirs = _race(path, dialect)
        yield Result(f"read_log, {case}, default threads", ours, "pandas", theirs, target)


def _race_on_one_core(path: Path, dialect: dict[str, Any]) -> list[float]:
    with one_thread():
        return _race(path, dialect)


def _race(path: Path, dialect: dict[str, Any]) -> list[float]:
    """We also read the times and check every row. Pandas reads only the one column."""

    def ours() -> dm.Signal:
        return dm.read_log(path, "yaw rate")

    def theirs() -> Any:
        return pd.read_csv(path, usecols=[_YAW], **dialect)

    np.testing.assert_allclose(ours().values, theirs()[_YAW])
    return race(ours, theirs)


def _evaluate(folder: Path) -> Result:
    dm.fit().save(folder / "model.json")

    def run(*arguments: str) -> None:
        _python(folder, *arguments)
        (folder / "out.csv").unlink()

    ours, theirs = race(lambda: run(*_EVAL.split()), lambda: run("-c", _WITH_PANDAS), rounds=2)
    return Result(f"`drivermodel eval --log --out`, {_MILLION:,} rows", ours, "pandas", theirs, 4)


def _python(folder: Path, *arguments: str) -> bytes:
    command = [sys.executable, *arguments]
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # as after pip install
    return subprocess.check_output(command, cwd=folder, env=variables, stderr=subprocess.DEVNULL)
