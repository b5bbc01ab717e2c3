"""The epochs needed against the accuracy asked for."""

import itertools
import math

import numpy as np
import pandas as pd

import drivermodel as dm
from drivermodel.plots import say
from experiments import Figures, Job, Numbers, table
from experiments.lectures import _curve as curve
from experiments.lectures import _runs as runs

GOALS = np.logspace(-1, -6, 11)
TRAINERS = (dm.GradientDescent(curve.RATE), dm.AdaptiveMomentum(), dm.LevenbergMarquardt())


def compute(job: Job) -> Numbers:
    seeds, limit = (3, 20_000) if job.quick else (21, 2_000_000)
    rows = []
    for trainer, seed in itertools.product(TRAINERS, range(seeds)):
        epochs = limit // 100 if trainer.name == "trainlm" else limit
        run = dm.train(
            curve.network(seed), curve.P, curve.T, trainer, epochs=epochs, goal=GOALS[-1]
        )
        rows += [[trainer.name, seed, goal, runs.epochs_to(goal, run.errors)] for goal in GOALS]
    return {
        "epochs": pd.DataFrame(rows, columns=["trainer", "seed", "goal", "epochs"]),
        "limit": limit,
    }


def draw(numbers: Numbers) -> Figures:
    figure = dm.plots.figure(5, 3.4)
    ax = figure.subplots()
    for k, (name, rows) in enumerate(numbers["epochs"].groupby("trainer")):
        runs.draw_band(ax, runs.spread(rows, "goal", "epochs"), name, k)
    ax.set(title=runs.describe_spread(numbers["epochs"]), xscale="log", yscale="log")
    ax.set(xlabel=say("Goal (mse)", "目标误差 (mse)"), ylabel=say("Epochs needed", "所需训练轮数"))
    ax.invert_xaxis()
    dm.plots.legend(figure)
    return {"accuracy": figure}


def describe(numbers: Numbers) -> dict[str, str]:
    medians = numbers["epochs"].pivot_table("epochs", "goal", "trainer", "median").iloc[::-2]
    cells = medians.map(lambda epochs: f"{epochs:,.0f}" if epochs < math.inf else "not reached")
    factors = (medians / medians.shift()).to_numpy()
    return {
        "epochs": table(cells.rename(index="{:.0e}".format).reset_index(names="Goal (mse)")),
        "factor": f"{factors[np.isfinite(factors)].max():.0f}",
    }
