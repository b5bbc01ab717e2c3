"""The four trainers on the 1-20-7-7 net, by epochs and by time."""

import time

import numpy as np
import pandas as pd

import drivermodel as dm
from drivermodel.plots import say
from experiments import Figures, Job, Numbers
from experiments.paper import _case as case
from experiments.paper._case import LM, TRAINERS, WIDE, YAW
from experiments.paper._studies import base


def compute(job: Job) -> Numbers:
    runs, bands = base(job), []
    for trainer, group in runs[runs["width"] == WIDE].groupby("trainer"):
        epochs = np.unique(np.geomspace(1, group["epochs"].max(), 150).round().astype(int))
        lowest = {
            seed: np.interp(epochs, curve.epochs, curve.lowest)
            for seed, curve in zip(group["seed"], group["curve"], strict=True)
        }
        seconds = epochs * _seconds_an_epoch(str(trainer), job)
        band = case.quartiles(pd.DataFrame(lowest))
        bands.append(band.assign(trainer=trainer, epoch=epochs, seconds=seconds))
    return {"bands": pd.concat(bands)}


def _seconds_an_epoch(trainer: str, job: Job) -> float:
    """On the processor's clock: a study's own seconds would count a busy machine's other work."""
    epochs, costs = (200 if trainer == LM else 20_000) // (10 if job.quick else 1), []
    for seed in range(3):
        started = time.thread_time()
        fit = dm.fit(
            YAW, trainer=trainer, hidden=case.hidden(WIDE)[0], epochs=epochs, goal=0, seed=seed
        )
        assert fit.run
        costs.append((time.thread_time() - started) / fit.run.epochs)
    return float(min(costs))


def draw(numbers: Numbers) -> Figures:
    figure = dm.plots.figure(7, 3.4)
    left, right = dm.plots.panels(figure, 2, sharey=True)
    lines = (0, "-"), (1, "--"), (2, "-."), (6, ":")
    for trainer, (k, dashes) in zip(TRAINERS, lines, strict=True):
        band = case.of(numbers["bands"], trainer)
        case.draw_band(
            left, band.set_index("epoch"), k, ls=dashes, label=case.describe_trainer(trainer)
        )
        case.draw_band(right, band.set_index("seconds"), k, ls=dashes)
    left.set(xscale="log", yscale="log", xlabel=say("Epoch", "训练步数"))
    figure.supylabel(say("Lowest training mse so far", "迄今最小的训练均方误差"))
    right.set(xscale="log", xlabel=say("Processor time (s)", "处理器时间 (s)"))
    figure.suptitle(case.describe_spread())
    dm.plots.legend(figure)
    return {"trainers": figure}
