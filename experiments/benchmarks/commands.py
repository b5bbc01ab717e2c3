"""Every command as a user meets it, from the start of Python to its exit."""

import math
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import drivermodel as dm
from experiments.benchmarks.harness import Result, race
from experiments.benchmarks.logs import write_log

_LOGS = {"10k.csv": 10_000, "100k.csv": 100_000, "1M.csv": 1_000_000}
_TARGETS = {"--help": 0.3, "fit": 6.0, "eval fit/model.json 12.5": 1.0}
_LEARN = "learn lap/log.csv --input aim_angle --input yaw_rate --target steering_wheel_angle"
# One of each kind, in an order in which each finds the files that it reads.
_FIRST = [
    "fit",
    "eval fit/model.json 12.5",
    "variable 10k.csv --column YawRate",
    "export fit/model.json --to c",
    "drive --out lap",
    f"{_LEARN} --delay 0.2 --out driver",
]
_COMMANDS = [
    *_TARGETS,
    "fit --terms 15",
    "fit --terms 70",
    "fit steering.fis",
    "fit --trainer traingdx --epochs 100000",
    "fit --trainer trainlm --samples 10001 --epochs 100",
    *(f"variable {log} --column YawRate" for log in _LOGS),
    *(f"eval fit/model.json --log {log} --column YawRate" for log in _LOGS),
    *(f"export fit/model.json --to {form}" for form in ("c", "matlab", "onnx", "table", "fis")),
    *(f"export driver/model.json --to {form}" for form in ("c", "matlab", "table", "fmu")),
    *(f"drive --driver {driver}" for driver in ("fuzzy", "network", "driver/model.json")),
    f"{_LEARN} --delay 0.2",
    f"{_LEARN} --delay 0.2 --hidden 10",
    "learn 1M.csv --input Channel0 --input Channel1 --input Channel2 --target YawRate",
]


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:

        def run(command: str, cache: str = "cache") -> None:
            # Python may keep its own compiled code, as it does after pip install.
            variables = {"NUMBA_CACHE_DIR": str(Path(folder, cache)), "PYTHONDONTWRITEBYTECODE": ""}
            words = [sys.executable, "-m", "drivermodel", *shlex.split(command)]
            subprocess.run(
                words, cwd=folder, env=os.environ | variables, check=True, capture_output=True
            )

        for name, rows in _LOGS.items():
            write_log(Path(folder, name), rows)
        dm.write_fis(dm.STEERING_RULES, Path(folder, "steering.fis"))
        for command in _FIRST:
            kind, started = command.split()[0], time.perf_counter()
            run(command, f"empty-{kind}")
            work = f"the first `drivermodel {kind}`, which compiles"
            yield Result(work, time.perf_counter() - started, target=14)
        for command in _COMMANDS:
            (seconds,) = race(partial(run, command), rounds=2)
            yield Result(
                f"`drivermodel {command}`", seconds, target=_TARGETS.get(command, math.nan)
            )
