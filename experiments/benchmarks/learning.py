"""Learning from data: its speed against anfis-toolbox, and its accuracy on public tables.

The folder of tables holds ``mackey_glass_jang.csv``, ``revs_250lm.csv`` and ``auto_mpg.csv``, whose
sources are in docs/learning.md. In each, the column ``test`` marks the rows that are held out.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import drivermodel as dm
from experiments.benchmarks.harness import Result, one_thread, race

SIDESLIP = ["lateral_acceleration", "yaw_rate", "speed", "road_wheel_angle"], "sideslip"
DRIVE_TASKS = [
    SIDESLIP,
    (["aim_angle", "yaw_rate", "speed"], "road_wheel_angle_in_0.2s"),
    (["road_wheel_angle", "speed"], "yaw_rate"),
]
# What MATLAB's manual prints after one epoch of ANFIS: the training and the held-out RMSE.
MATLAB_ON_CARS = {
    "cylinders": (4.6400, 4.7255),
    "displacement": (4.3106, 4.4316),
    "power": (4.5399, 4.1713),
    "weight": (4.2577, 4.0863),
    "acceleration": (6.9789, 6.9317),
}


def measure(tables: Path | None = None) -> Iterator[Result]:
    with one_thread():
        yield _million_rows()
        if tables is not None:
            drive = _read(tables / "revs_250lm.csv")
            yield _against_anfis(drive)
            yield Result(
                "sideslip, held-out RMSE", _error(drive, *SIDESLIP), target=0.35, unit="deg"
            )
            yield _worst_quarter(drive)
            yield from _mackey_glass(_read(tables / "mackey_glass_jang.csv"))
            yield _first_epochs(_read(tables / "auto_mpg.csv"))


def _read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path).rename(columns=lambda label: label.split(" (")[0])


def _error(table: pd.DataFrame, inputs: list[str], target: str, **options: Any) -> float:
    """The RMSE on the rows marked ``test``, which ``learn`` is never given."""
    known, unseen = table[table["test"] == 0], table[table["test"] == 1]
    rules = dm.learn(known[inputs], known[target], **options)
    return float(np.sqrt(np.mean((rules(unseen[inputs])[:, 0] - unseen[target]) ** 2)))


def _million_rows() -> Result:
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1_000_000, 3))
    y = np.sin(x[:, 0]) * x[:, 1] + x[:, 2] ** 2 + rng.normal(0, 0.05, len(x))
    (seconds,) = race(lambda: dm.learn(x, y), rounds=1)
    return Result("learning from a million rows of three inputs", seconds, target=10)


def _against_anfis(drive: pd.DataFrame) -> Result:
    from anfis_toolbox import ANFISRegressor

    x, y = (drive.loc[drive["test"] == 0, names].to_numpy() for names in SIDESLIP)
    (ours,), started = race(lambda: dm.learn(x, y)), time.perf_counter()
    ANFISRegressor(n_mfs=3, mf_type="triangular", epochs=10).fit(x, y)
    theirs, note = time.perf_counter() - started, "ours with validation, theirs for ten epochs"
    return Result("learning sideslip, 81 rules", ours, "anfis-toolbox", theirs, 50, note=note)


def _worst_quarter(drive: pd.DataFrame) -> Result:
    ratios = []
    for inputs, target in DRIVE_TASKS:
        for quarter in range(4):
            held = np.arange(len(drive)) * 4 // len(drive) == quarter
            scores = dm.learn(drive[inputs], drive[target], held_out=held).validation
            ratios.append(scores.rmse[0] / scores.line_rmse[0])
    work = f"worst of {len(ratios)} held-out quarters of a drive, over a line's RMSE"
    return Result(work, max(ratios), target=1.25, unit="x")


def _mackey_glass(series: pd.DataFrame) -> Iterator[Result]:
    *inputs, target, _ = series.columns
    settings: list[dict[str, Any]] = [{}, {"terms": 2, "shape": "gbellmf"}, {"shape": "gaussmf"}]
    errors = [_error(series, inputs, target, **options) for options in settings]
    for name, error, most in [
        ("default", errors[0], 0.0016),
        ("16 bell rules", errors[1], 0.0015),
        ("best of three shapes", min(errors), 0.0011),
    ]:
        yield Result(f"Mackey-Glass, {name}, held-out RMSE", error, target=most, unit="")


def _first_epochs(cars: pd.DataFrame) -> Result:
    plain: dict[str, Any] = {"terms": 2, "shape": "gbellmf", "penalty": 0, "steps": 0}
    found = []
    for name in MATLAB_ON_CARS:
        scores = dm.learn(cars[name], cars["economy"], held_out=cars["test"], **plain).validation
        found.append(scores.training_rmse + scores.rmse)
    worst = np.abs(np.subtract(found, list(MATLAB_ON_CARS.values()))).max()
    return Result("furthest from MATLAB's ten errors on Auto MPG", worst, target=5e-5, unit="mpg")
