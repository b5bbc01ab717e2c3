"""Fault tolerance and robustness of the letter net: failed nodes, cut and perturbed weights."""

import itertools

import numpy as np
import pandas as pd

import drivermodel as dm
from drivermodel.plots import say
from experiments import Figures, Job, Numbers, table
from experiments.lectures import _alphabet as alphabet
from experiments.lectures import _runs as runs
from experiments.lectures._alphabet import LETTERS, TARGETS

WIDTHS = (10, 30)
PERCENTAGES = (0, 10, 20, 30, 40, 50)
TRIALS = 20


def fail_nodes(net: dm.Network, share: float, rng: np.random.Generator) -> dm.Network:
    """That share of the hidden neurons give 0."""
    first, (weights, biases) = net.layers
    alive = rng.permutation(net.sizes[1]) >= round(share * net.sizes[1])
    return dm.Network([first, (weights * alive, biases)], net.transfers)


def cut_weights(net: dm.Network, share: float, rng: np.random.Generator) -> dm.Network:
    """That share of the weights and biases become 0."""
    count = len(net.weights)
    return net.with_weights(net.weights * (rng.permutation(count) >= round(share * count)))


def perturb_weights(net: dm.Network, share: float, rng: np.random.Generator) -> dm.Network:
    """Each weight and bias gets Gaussian noise whose deviation is that share of itself."""
    return net.with_weights(net.weights * rng.normal(1, share, len(net.weights)))


FAULTS = {
    "failed nodes": fail_nodes,
    "cut weights": cut_weights,
    "perturbed weights": perturb_weights,
}


def compute(job: Job) -> Numbers:
    rows = []
    for width, seed in itertools.product(WIDTHS, range(2 if job.quick else 21)):
        net = alphabet.train(
            alphabet.network(LETTERS, width, 26, seed), LETTERS, TARGETS, 800
        ).network
        rng = np.random.default_rng(seed)
        for (name, fault), percent in itertools.product(FAULTS.items(), PERCENTAGES):
            wrong = [
                alphabet.misread(fault(net, percent / 100, rng), LETTERS) for _ in range(TRIALS)
            ]
            rows.append([name, width, percent, seed, 100 * np.mean(wrong) / 26])
    return {"rates": pd.DataFrame(rows, columns=["fault", "width", "percent", "seed", "misread"])}


def draw(numbers: Numbers) -> Figures:
    figure, rates = dm.plots.figure(7, 3), numbers["rates"]
    axes = dm.plots.panels(figure, 3, sharey=True)
    names = [
        say("Hidden nodes failed (%)", "失效的隐层结点 (%)"),
        say("Weights cut (%)", "失效的连接权 (%)"),
        say("Noise on weights (%)", "权值摄动 (%)"),
    ]
    for ax, fault, name in zip(axes, FAULTS, names, strict=True):
        for k, (width, rows) in enumerate(rates[rates["fault"] == fault].groupby("width")):
            label = say(f"{width} hidden neurons", f"{width} 个隐层神经元")
            runs.draw_band(ax, runs.spread(rows, "percent", "misread"), label, k)
        ax.set(xlabel=name, xticks=PERCENTAGES)
    figure.supylabel(say("Clean letters misread (%)", "无噪声字母的误识率 (%)"))
    figure.suptitle(runs.describe_spread(rates))
    dm.plots.legend(figure, handles=axes[0].lines)
    return {"faults": figure}


def describe(numbers: Numbers) -> dict[str, str]:
    medians = (
        numbers["rates"]
        .query("percent == 20")
        .pivot_table("misread", "fault", "width", "median", sort=False)
    )
    medians = medians.round(1).add_suffix(" hidden neurons, % misread")
    return {"rates": table(medians.reset_index(names="Fault, at 20%"))}
