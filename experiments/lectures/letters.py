"""Letter recognition as lecture A specifies it: trained on clean letters, and on noisy ones."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import binomtest

import drivermodel as dm
from drivermodel.plots import say
from experiments import Figures, Job, Numbers, table
from experiments.lectures import _alphabet as alphabet
from experiments.lectures import _runs as runs
from experiments.lectures._alphabet import LETTERS, TARGETS, draw_letter

NOISES = np.linspace(0, 0.2, 11)
ALPHABETS = 100
SHOWN = (0, 0.1, 0.2)


def both_networks(seed: int, rng: np.random.Generator) -> tuple[dm.Run, dm.Run]:
    first = alphabet.train(alphabet.network(LETTERS, 10, 26, seed), LETTERS, TARGETS, 800)
    net = first.network
    for _ in range(10):
        x = np.vstack([rng.normal(LETTERS, noise) for noise in (0, 0, 0.1, 0.2)])
        net = alphabet.train(net, x, np.tile(TARGETS, (4, 1)), 300).network
    return first, alphabet.train(net, LETTERS, TARGETS, 500)


def compute(job: Job) -> Numbers:
    rows, training = [], []
    for seed in range(3 if job.quick else 50):
        rng = np.random.default_rng(seed)
        trained = dict(enumerate(both_networks(seed, rng), start=1))
        training += [[k, seed, run.epochs, run.error, run.stop] for k, run in trained.items()]
        for noise in NOISES:
            x = rng.normal(np.tile(LETTERS, (ALPHABETS, 1)), noise)
            rows += [
                [k, seed, noise, alphabet.misread(run.network, x)] for k, run in trained.items()
            ]
    rng = np.random.default_rng(0)
    return {
        "errors": pd.DataFrame(rows, columns=["network", "seed", "noise", "misread"]),
        "training": pd.DataFrame(training, columns=["network", "seed", "epochs", "sse", "stop"]),
        "y": pd.DataFrame({f"noise_{noise}": rng.normal(LETTERS[24], noise) for noise in SHOWN}),
    }


def draw(numbers: Numbers) -> Figures:
    figure = dm.plots.figure(7, 3.3)
    left, right = dm.plots.panels(figure, 2, sharey=True)
    errors = numbers["errors"].eval(f"percent = 100 * misread / {26 * ALPHABETS}")
    labels = [
        say("Network 1: trained on clean letters", "网络 1：无噪声训练"),
        say("Network 2: trained with noise too", "网络 2：加噪声训练"),
    ]
    for k, (_, rows) in enumerate(errors.groupby("network")):
        first = rows[rows["seed"] == 0].set_index("noise")
        limits = [
            binomtest(n, 26 * ALPHABETS).proportion_ci(method="wilson") for n in first.misread
        ]
        low, high = 100 * np.transpose(limits)
        runs.draw_band(left, first.assign(median=first.percent, low=low, high=high), labels[k], k)
        runs.draw_band(right, runs.spread(rows, "noise", "percent"), labels[k], k)
    left.set(title=say("Seed 0, with 95% intervals", "随机种子 0 及 95% 置信区间"))
    figure.supylabel(say("Letters misread (%)", "误识率 (%)"))
    right.set(title=runs.describe_spread(errors))
    for ax in (left, right):
        ax.set(
            xlabel=say("Noise (standard deviation)", "噪声 (标准差)"), xticks=np.linspace(0, 0.2, 5)
        )
    dm.plots.legend(figure, handles=left.lines)
    return {"letters": figure, "letters_y": draw_ys(numbers["y"])}


def draw_ys(ys: pd.DataFrame) -> Figure:
    figure = dm.plots.figure(4.8, 2.1)
    for ax, noise in zip(figure.subplots(1, 3), SHOWN, strict=True):
        draw_letter(ax, ys[f"noise_{noise}"], -0.4, 1.4)
        ax.set_title(say(f"Noise {noise}", f"噪声 {noise}"))
    figure.colorbar(
        ax.images[0], ax=figure.axes, label=say("Pixel value", "像素值"), ticks=[0, 0.5, 1]
    )
    return figure


def describe(numbers: Numbers) -> dict[str, str]:
    misread = numbers["errors"].pivot_table("misread", ["noise", "seed"], "network")
    rows = []
    for noise in SHOWN:
        at = 100 * misread.loc[noise] / (26 * ALPHABETS)
        cells = [
            "{median:.2f} ({low:.2f} to {high:.2f})".format(**runs.quartiles(at[k])) for k in at
        ]
        rows.append(
            [
                noise,
                *cells,
                f"{sum(at[2] < at[1])} of {len(at)}",
                f"{sum(at[2] > at[1])} of {len(at)}",
            ]
        )
    header = ["Noise", "Network 1, % misread", "Network 2, % misread", "2 is better", "2 is worse"]
    stops = numbers["training"].query("network == 1")["stop"]
    return {
        "rates": table(pd.DataFrame(rows, columns=header)),
        "reached": f"{sum(stops == 'goal')} of {len(stops)}",
    }
