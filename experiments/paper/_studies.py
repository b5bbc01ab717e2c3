"""The runs behind the claims. The base study is done once, and three scripts read it."""

from typing import Any

import numpy as np
import pandas as pd

import drivermodel as dm
from experiments import Job
from experiments.paper._case import LM, LM_EPOCHS, MILLION, NARROW, TRAINERS, WIDE, hidden
from experiments.paper._criteria import TIGHTEST, has_stalled

STALLED = "stalled"
#: Seeds for a setting that decides a verdict, and for one that is far from every threshold. Fifteen
#: that all agree put the share's 95% interval beyond three quarters.
MANY, FEW = 60, 15
DECIDING = {(LM, NARROW), (LM, WIDE), ("traingda", WIDE)}


def seeds(job: Job, count: int = MANY) -> int:
    return 2 if job.quick else count


def seeds_for(job: Job, trainer: str, width: int) -> int:
    return seeds(job, MANY if (trainer, width) in DECIDING else FEW)


def measure(job: Job, name: str, **study: Any) -> pd.DataFrame:
    """A study's runs, each with its first layer's ``width``, its ``curve`` and ``lowest`` mse."""
    study.setdefault("seeds", seeds(job))
    results = dm.Study(goal=TIGHTEST, **study).run(job.work / name, report=False, jobs=job.cores)
    return results.runs.assign(
        width=results.runs["hidden"].str.extract(r"(\d+)", expand=False).astype(int),
        curve=np.array(results.curves),
        # The adaptive rate's error swings, and a goal would have stopped it at its lowest.
        lowest=[curve.lowest[-1] for curve in results.curves],
    )


def base(job: Job) -> pd.DataFrame:
    """10 against 20 neurons by the four trainers: a million epochs, or LM until it stalls."""
    runs = pd.concat(
        _until_stalled(job, width) if trainer == LM else _descents(job, trainer, width)
        for trainer in TRAINERS
        for width in (NARROW, WIDE)
    )
    return runs.sort_values(["trainer", "width", "seed"], ignore_index=True)


def _descents(job: Job, trainer: str, width: int) -> pd.DataFrame:
    count, epochs = seeds_for(job, trainer, width), 2000 if job.quick else MILLION
    return _base_runs(job, trainer, width, count, epochs)


def _base_runs(job: Job, trainer: str, width: int, seeds: Any, epochs: int) -> pd.DataFrame:
    name = f"base/{trainer}-{width}-{epochs}"
    return measure(job, name, seeds=seeds, trainer=trainer, hidden=hidden(width)[0], epochs=epochs)


def _until_stalled(job: Job, width: int) -> pd.DataFrame:
    """LM's runs. One that is still gaining at its limit is run again with twice the epochs."""
    epochs, most = (25, 50) if job.quick else (LM_EPOCHS, MILLION)
    going, ended = list(range(seeds_for(job, LM, width))), []
    while going:
        runs = _base_runs(job, LM, width, going, epochs)
        half = epochs // 2
        halves = (curve.at(np.array([half, epochs])) for curve in runs["curve"])
        slow = [has_stalled(before, after, half) for before, after in halves]
        runs.loc[(runs["stop"] == dm.Stop.EPOCHS) & np.array(slow), "stop"] = STALLED
        gaining = (runs["stop"] == dm.Stop.EPOCHS) & (epochs < most)
        ended.append(runs[~gaining])
        going, epochs = runs.loc[gaining, "seed"].tolist(), min(2 * epochs, most)
    return pd.concat(ended)
