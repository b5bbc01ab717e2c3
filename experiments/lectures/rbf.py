"""An RBF net against back-propagation, on lecture A's curve and to the same goal."""

from collections.abc import Callable

import numpy as np
import pandas as pd

import drivermodel as dm
from drivermodel.classic import RBF
from drivermodel.plots import say
from experiments import Figures, Job, Numbers, table
from experiments.lectures import _curve as curve
from experiments.lectures import _runs as runs
from experiments.lectures._runs import Floats

TRAINERS = {"traingd": dm.GradientDescent(curve.RATE), "trainlm": dm.LevenbergMarquardt()}


def fit(method: str, x: Floats, t: Floats, seed: int) -> tuple[Callable[[Floats], Floats], Floats]:
    """The model, and its mse after each step: a new centre, or an epoch."""
    if method == "RBF":
        net = RBF.fit(x, t, spread=1, goal=curve.GOAL * len(x))
        return net, net.errors / len(x)
    run = dm.train(
        curve.network(seed), x, t, TRAINERS[method], epochs=curve.EPOCHS, goal=curve.GOAL
    )
    return run.network, run.errors


def left_out_error(method: str, seed: int) -> float:
    """The rms error at each inner sample, of a model that was fitted without it."""
    misses = []
    for k in range(1, len(curve.P) - 1):
        model, _ = fit(method, np.delete(curve.P, k), np.delete(curve.T, k), seed)
        misses.append(model(curve.P[k : k + 1]) - curve.T[k])
    return float(np.sqrt(np.mean(np.square(misses))))


def compute(job: Job) -> Numbers:
    x = np.linspace(-1, 1, 201)
    fits, errors, rows = {"x": x}, {}, []
    for method in ("RBF", *TRAINERS):
        seeds = range(1 if method == "RBF" else 3 if job.quick else 51)
        models, errors[method] = zip(
            *(fit(method, curve.P, curve.T, s) for s in seeds), strict=True
        )
        fits[method] = models[0](x)[:, 0]
        rows += [
            [method, seed, len(mse) - 1, mse[-1], left_out_error(method, seed)]
            for seed, mse in enumerate(errors[method])
        ]
    return {
        "fits": pd.DataFrame(fits),
        "curves": runs.first_curves(errors),
        "runs": pd.DataFrame(rows, columns=["method", "seed", "steps", "mse", "left_out_rms"]),
        "largest_weight": np.abs(RBF.fit(curve.P, curve.T, goal=0.02).weights).max(),
    }


def draw(numbers: Numbers) -> Figures:
    labels = {"RBF": "RBF", "traingd": "BP (traingd)", "trainlm": "BP (trainlm)"}
    figure = dm.plots.figure(7, 3.2)
    left, right = dm.plots.panels(figure, 2)
    for method, label in labels.items():
        left.plot("x", method, data=numbers["fits"], label=label)
    left.plot(curve.P, curve.T, "k+", label=say("Samples", "样本"))
    left.set(
        title=say("Seed 0", "随机种子 0"),
        xlabel=say("Input P", "输入 P"),
        ylabel=say("Output", "输出"),
    )
    runs.draw_curves(right, numbers["curves"], labels, curve.GOAL)
    right.set_xlabel(say("Centres (RBF) or epochs (BP)", "中心数 (RBF) 或训练轮数 (BP)"))
    dm.plots.legend(figure, handles=left.lines)
    return {"rbf": figure}


def describe(numbers: Numbers) -> dict[str, str]:
    summary = (
        numbers["runs"]
        .groupby("method", as_index=False)
        .agg({"seed": "count", "steps": "median", "mse": "median", "left_out_rms": "median"})
    )
    header = ["Method", "Runs", "Centres or epochs", "mse", "rms error at a left-out sample"]
    return {
        "medians": table(summary.set_axis(header, axis=1)),
        "weight": f"{numbers['largest_weight']:.0e}",
    }
