"""Overfitting against the width of the hidden layer, on a synthetic noisy sine."""

import itertools

import numpy as np
import pandas as pd

import drivermodel as dm
from drivermodel.plots import say
from experiments import Figures, Job, Numbers, table
from experiments.lectures import _runs as runs
from experiments.lectures._runs import Floats

NOISE = 0.1
WIDTHS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20)
SHOWN = (1, 3, 20)


def noisy_sine(x: Floats, rng: np.random.Generator) -> Floats:
    return np.sin(np.pi * x) + rng.normal(0, NOISE, len(x))


def compute(job: Job) -> Numbers:
    x, new_x = np.linspace(-1, 1, 31), np.linspace(-1, 1, 401)
    fits, rows = {"x": new_x}, []
    for seed, width in itertools.product(range(3 if job.quick else 101), WIDTHS):
        rng = np.random.default_rng(seed)
        t, new_t = noisy_sine(x, rng), noisy_sine(new_x, rng)
        run = dm.train(dm.Network.random([1, width, 1], seed=seed), x, t, "trainlm", epochs=200)
        y = run.network(new_x)[:, 0]
        rows.append([width, seed, run.error, np.mean((y - new_t) ** 2)])
        if seed == 0 and width in SHOWN:
            fits[f"width_{width}"], samples = y, pd.DataFrame({"x": x, "t": t})
    errors = pd.DataFrame(rows, columns=["width", "seed", "training", "test"])
    return {"samples": samples, "fits": pd.DataFrame(fits), "errors": errors}


def draw(numbers: Numbers) -> Figures:
    figure = dm.plots.figure(7, 3.6)
    left, right = dm.plots.panels(figure, 2)
    for width in SHOWN:
        label = say(f"Width {width}", f"{width} 个神经元")
        left.plot("x", f"width_{width}", data=numbers["fits"], label=label)
    left.plot("x", "t", "k+", data=numbers["samples"], label=say("Samples", "样本"))
    left.set(title=say("Seed 0, synthetic data", "随机种子 0，合成数据"), ylim=(-1.5, 1.5))
    left.set(xlabel=say("Input", "输入"), ylabel=say("Output", "输出"))
    dm.plots.legend(left)
    labels = {
        "training": say("Training samples", "训练样本"),
        "test": say("New samples", "测试样本"),
    }
    for k, (column, label) in enumerate(labels.items()):
        runs.draw_band(right, runs.spread(numbers["errors"], "width", column), label, k)
    right.axhline(NOISE**2, color="0.3", linestyle=":", label=say("Noise variance", "噪声方差"))
    right.set(title=runs.describe_spread(numbers["errors"]), yscale="log", ylim=(1e-4, 1))
    right.set(xlabel=say("Hidden neurons", "隐层神经元数"), ylabel=say("Error (mse)", "误差 (mse)"))
    right.set_xticks([1, 5, 10, 15, 20])
    dm.plots.legend(right)
    return {"overfitting": figure}


def describe(numbers: Numbers) -> dict[str, str]:
    medians = numbers["errors"].groupby("width")[["training", "test"]].median()
    shown = medians.loc[sorted({1, medians["test"].idxmin(), 5, 10, 20})].reset_index()
    return {"errors": table(shown.set_axis(["Width", "Training mse", "Test mse"], axis=1))}
