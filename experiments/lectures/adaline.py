"""Adaline against least squares, on a synthetic noisy line."""

import numpy as np
import pandas as pd

import drivermodel as dm
from drivermodel.plots import COLORS, say
from experiments import Figures, Job, Numbers, table


def compute(job: Job) -> Numbers:
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 2, 40)
    t = 1.5 * x - 1 + rng.normal(0, 0.3, 40)
    design = np.column_stack([x, np.ones(40)])
    (slope, intercept), (least,), *_ = np.linalg.lstsq(design, t)
    units = {
        "batch": dm.classic.Adaline.fit(x, t, epochs=200),
        "online": dm.classic.Adaline.fit(x, t, epochs=200, online=True),
    }
    lines = [
        [name, unit.weights[0, 0], unit.bias[0], unit.run.error] for name, unit in units.items()
    ]
    lines.append(["least squares", slope, intercept, least])
    return {
        "samples": pd.DataFrame({"x": x, "t": t}),
        "lines": pd.DataFrame(lines, columns=["method", "w", "b", "sse"]),
        "excess": pd.DataFrame({name: unit.run.errors - least for name, unit in units.items()}),
    }


def draw(numbers: Numbers) -> Figures:
    figure = dm.plots.figure(7, 3.3)
    left, right = dm.plots.panels(figure, 2)
    lines, ends = numbers["lines"].set_index("method"), np.array([0, 2])
    left.plot("x", "t", "k+", data=numbers["samples"], label=say("Synthetic samples", "合成样本"))
    exact, batch = (lines.w[name] * ends + lines.b[name] for name in ("least squares", "batch"))
    left.plot(
        ends, exact, "-", color="0.8", linewidth=5, zorder=1, label=say("Least squares", "最小二乘")
    )
    left.plot(ends, batch, "-", color=COLORS[0], label="Adaline")
    left.set(xlabel=say("Input", "输入"), ylabel=say("Output", "输出"))
    dm.plots.legend(left)
    right.semilogy(numbers["excess"]["batch"], label=say("An update a pass", "每轮更新一次"))
    right.semilogy(numbers["excess"]["online"], label=say("An update a sample", "每个样本更新一次"))
    right.set(
        xlabel=say("Epoch", "训练轮数"),
        ylabel=say("Excess over the least sse", "超出最小 sse 的量"),
    )
    dm.plots.legend(right)
    return {"adaline": figure}


def describe(numbers: Numbers) -> dict[str, str]:
    lines = numbers["lines"].set_index("method").map("{:.5f}".format).reset_index()
    return {"lines": table(lines.set_axis(["Method", "Weight", "Bias", "sse"], axis=1))}
