"""Claims 2 and 3 again, in shorter runs: with other samples, and with logsig outputs."""

from typing import Any

import numpy as np
import pandas as pd

import drivermodel as dm
from drivermodel.plots import say
from experiments import Figures, Job, Numbers, table
from experiments.paper import _case as case
from experiments.paper import _criteria as criteria
from experiments.paper._case import FIRST_ORDER, LM, NAMES, NARROW, TRAINERS, WIDE, YAW
from experiments.paper._shares import draw_keys, draw_shares
from experiments.paper._studies import measure, seeds


def _samples(shares: case.Floats) -> tuple[case.Floats, case.Floats]:
    return shares, YAW(YAW.low + (YAW.high - YAW.low) * shares)


def compute(job: Job) -> Numbers:
    x, t = _samples(np.arange(1, 11) / 10)
    unseen = _samples((np.arange(1000) + 0.5) / 1000)
    variations: dict[str, dict[str, Any]] = {
        "universe": {"x": x, "t": t, "test": unseen},
        **{f"{n} samples": {"samples": n} for n in (21, 101, 201)},
        "logsig": {"transfers": ["tansig", "tansig", "logsig"]},
    }
    descent, marquardt = (400, 10) if job.quick else (100_000, 1000)
    parts = [
        measure(
            job,
            f"variations/{name}-{epochs}",
            seeds=seeds(job, 10),  # these runs decide no verdict
            epochs=epochs,
            grid={"hidden": case.hidden(NARROW, WIDE), "trainer": trainers},
            **settings,
        ).assign(variation=name)
        for name, settings in variations.items()
        for trainers, epochs in ((FIRST_ORDER, descent), ([LM], marquardt))
    ]
    kept = ["variation", "trainer", "width", "seed", "stop", "epochs", "lowest", "test_error"]
    return {"runs": pd.concat(parts)[kept], "epochs": [descent, marquardt]}


def describe_variation(name: str) -> str:
    labels = {
        "universe": say("Ten-point universe", "十点论域"),
        "logsig": say("101 samples, logsig", "101 个样本，logsig"),
    }
    return labels.get(name) or say(name, name.replace("samples", "个样本"))


def draw(numbers: Numbers) -> Figures:
    variations = numbers["runs"].groupby("variation", sort=False)
    figure = dm.plots.figure(8, 8.4)
    axes = figure.subplots(len(variations), len(TRAINERS), sharex=True, sharey=True)
    for row, (name, runs) in zip(axes, variations, strict=True):
        for ax, trainer in zip(row, TRAINERS, strict=True):
            draw_shares(ax, case.of(runs, trainer))
        row[-1].yaxis.set_label_position("right")
        row[-1].set_ylabel(describe_variation(name), labelpad=6)
    for ax, trainer in zip(axes[0], TRAINERS, strict=True):
        ax.set_title(case.describe_trainer(trainer))
    draw_keys(figure)
    return {"claim2_variations": figure}


def describe(numbers: Numbers) -> dict[str, str]:
    rows = [
        {
            "Variation": describe_variation(name),
            **{NAMES[t]: criteria.describe_window(case.of(runs, t)) for t in TRAINERS},
            "All four": criteria.describe_window(runs),
            "Test mse": case.describe_number(
                runs.loc[(runs["trainer"] == LM) & (runs["width"] == WIDE), "test_error"].median()
            ),
        }
        for name, runs in numbers["runs"].groupby("variation", sort=False)
    ]
    epochs = "{:,} epochs, or {:,} for LM".format(*numbers["epochs"])
    return {"windows": table(pd.DataFrame(rows)), "epochs": epochs}
