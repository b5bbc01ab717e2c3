"""Function approximation as lecture A specifies it, with plain and halved initial weights."""

import numpy as np
import pandas as pd

import drivermodel as dm
from drivermodel.plots import say
from experiments import Figures, Job, Numbers
from experiments.lectures import _curve as curve
from experiments.lectures import _runs as runs

SCALES = {"plain": 1.0, "halved": 0.5}
LECTURE_EPOCHS = 1900


def compute(job: Job) -> Numbers:
    seeds = range(20 if job.quick else 1000)
    x = np.linspace(-1, 1, 201)
    fits, errors = {"x": x}, {}
    for case, scale in SCALES.items():
        trained = [curve.train(curve.network(seed, scale)) for seed in seeds]
        errors[case] = [run.errors for run in trained]
        fits[f"{case}_before"] = curve.network(0, scale)(x)[:, 0]
        fits[f"{case}_after"] = trained[0].network(x)[:, 0]
    return {"fits": pd.DataFrame(fits)} | runs.race(errors, curve.GOAL, curve.EPOCHS)


def draw(numbers: Numbers) -> Figures:
    labels = {
        "plain": say("Plain initial weights", "原始初始权值"),
        "halved": say("Halved initial weights", "初始权值减半"),
    }
    figure = dm.plots.figure(7, 5.6)
    before, after, errors, shares = dm.plots.panels(figure, 4, columns=2)
    for ax, stage, title in [
        (before, "before", say("Seed 0, untrained", "随机种子 0，训练前")),
        (after, "after", say("Seed 0, trained", "随机种子 0，训练后")),
    ]:
        for case, label in labels.items():
            ax.plot("x", f"{case}_{stage}", data=numbers["fits"], label=label)
        ax.plot(curve.P, curve.T, "k+", label=say("Samples", "样本"))
        ax.set(title=title, xlabel=say("Input P", "输入 P"), ylabel=say("Output", "输出"))
    runs.draw_curves(errors, numbers["curves"], labels, curve.GOAL)
    runs.draw_shares(shares, numbers["epochs"], curve.EPOCHS)
    lecture = say("The lecture's 1900 epochs", "讲义的 1900 轮")
    mark = shares.axvline(LECTURE_EPOCHS, color="black", linestyle=":", label=lecture)
    dm.plots.legend(figure, handles=[*after.lines, mark])
    return {"approximation": figure}


def describe(numbers: Numbers) -> dict[str, str]:
    shares = (numbers["epochs"] <= LECTURE_EPOCHS).mean()
    return {"epochs": runs.describe_race(numbers)} | {
        case: f"{shares[case]:.0%}" for case in SCALES
    }
