"""The transfer functions and their slopes."""

import numpy as np
import pandas as pd

import drivermodel as dm
from drivermodel.plots import say
from experiments import Figures, Job, Numbers

NAMES = ("purelin", "logsig", "tansig")


def compute(job: Job) -> Numbers:
    n = np.linspace(-4, 4, 161)
    curves = {"n": n}
    for name in NAMES:
        neuron = dm.Network([([[1.0]], [0.0])], [name])
        curves[name] = neuron(n)[:, 0]
        curves[f"{name}_slope"] = (neuron(n + 1e-5) - neuron(n - 1e-5))[:, 0] / 2e-5
    return {"curves": pd.DataFrame(curves)}


def draw(numbers: Numbers) -> Figures:
    curves = numbers["curves"]
    figure = dm.plots.figure(7, 2.7)
    axes = dm.plots.panels(figure, 3, sharey=True)
    formulas = ("$a = n$", "$a = 1\\,/\\,(1 + e^{-n})$", r"$a = \tanh\,n$")
    for ax, name, formula in zip(axes, NAMES, formulas, strict=True):
        ax.plot(curves["n"], curves[name], label=say("Output a", "输出 a"))
        ax.plot(curves["n"], curves[f"{name}_slope"], label=say("Slope", "导数"))
        ax.set(title=f"{name}:  {formula}", xlabel=say("Net input n", "净输入 n"), ylim=(-1.5, 1.5))
    figure.supylabel(say("Output, slope", "输出、导数"))
    dm.plots.legend(figure, handles=axes[0].lines)
    return {"transfer": figure}
