"""Claim 1: one hidden layer against two, and the exact net of six ReLU units."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

import drivermodel as dm
from drivermodel.plots import COLORS, say
from experiments import Figures, Job, Numbers, table
from experiments.paper import _case as case
from experiments.paper import _criteria as criteria
from experiments.paper._case import LM, YAW
from experiments.paper._studies import measure

# 26 neurons in one layer have about as many weights as the paper's two layers.
ONE, TWO = [26], [case.WIDE, case.SECOND_LAYER]


def exact_network(variable: dm.Variable) -> dm.Network:
    """A ReLU unit at each corner but the last. Its output weights are the changes of slope."""
    corners = (variable.knots - variable.low) / (variable.high - variable.low)
    heights = variable(variable.knots)
    slopes = np.diff(heights, axis=0) / np.diff(corners)[:, None]
    ramps = np.ones((len(slopes), 1)), -corners[:-1]
    bends = np.diff(slopes, axis=0, prepend=0).T, heights[0]
    return dm.Network([ramps, bends], ["poslin", "purelin"])


def compute(job: Job) -> Numbers:
    epochs, grid = 30 if job.quick else 1000, {"hidden": [ONE, TWO]}
    runs = measure(job, "layers", trainer=LM, epochs=epochs, grid=grid)
    runs["net"] = np.where(runs["hidden"] == str(ONE), "one", "two")
    mappings = {
        "one": dm.fit(YAW, hidden=ONE, trainer=LM, epochs=epochs, goal=criteria.TIGHTEST),
        "two": dm.fit(YAW, hidden=TWO, trainer=LM, epochs=epochs, goal=criteria.TIGHTEST),
        "exact": dm.Mapping(YAW, exact_network(YAW)),
    }
    x = case.ALONG
    along = {net: case.largest_error(mapping, x) for net, mapping in mappings.items()}
    exact = {
        "net": "exact",
        "error": np.mean((mappings["exact"].raw(x) - YAW(x)) ** 2),
        "worst_error": mappings["exact"].worst_error,
    }
    kept = ["net", "seed", "stop", "epochs", "error", "worst_error"]
    return {
        "runs": pd.concat([runs[kept], pd.DataFrame([exact])]).astype(
            {"seed": "Int64", "epochs": "Int64"}
        ),
        "along": pd.DataFrame({"yaw_rate": x, **along}),
        "shapes": {net: "-".join(map(str, m.network.sizes)) for net, m in mappings.items()},
        "weights": {net: len(m.network.weights) for net, m in mappings.items()},
    }


def draw(numbers: Numbers) -> Figures:
    figure = dm.plots.figure(7, 5.2)
    *axes, seeds = dm.plots.panels(figure, 4, columns=2)
    titles = {
        "one": say("One tansig layer, seed 0", "单个 tansig 隐层，种子 0"),
        "two": say("Two tansig layers, seed 0", "两个 tansig 隐层，种子 0"),
        "exact": say("One ReLU layer, built", "单个 ReLU 隐层（构造）"),
    }
    along = numbers["along"]
    for k, (ax, net) in enumerate(zip(axes, titles, strict=True)):
        ax.plot(along["yaw_rate"], along[net], color=COLORS[k], linewidth=0.9)
        ax.set(title=f"{titles[net]}: {numbers['shapes'][net]}", xlabel=case.describe_yaw())
        ax.set(ylabel=say("Largest error of a term", "各语言值的最大误差"))
        ax.set_ylim(np.array([-0.03, 1.05]) * along[list(titles)].max(axis=None))
    axes[2].grid(False)
    note = say("rounding only;\nmeasured: ", "仅有舍入误差\n实测：") + f"{along['exact'].max():.0e}"
    axes[2].text(
        0.5, 0.5, dm.plots.typeset(note), transform=axes[2].transAxes, ha="center", va="center"
    )
    _draw_seeds(seeds, numbers["runs"])
    return {"claim1_layers": figure}


def _draw_seeds(ax: Axes, runs: pd.DataFrame) -> None:
    for k, net in enumerate(["one", "two"]):
        errors = runs.loc[runs["net"] == net, "worst_error"]
        ax.plot(errors, k + np.linspace(-0.2, 0.2, len(errors)), "o", color=COLORS[k], mfc="none")
        ax.vlines(errors.median(), k - 0.35, k + 0.35, color="black", linestyle="-")
    ax.set_yticks([0, 1], [say("One\nlayer", "单隐层"), say("Two\nlayers", "双隐层")])
    ax.set(
        title=say(
            f"LM, {len(errors)} seeds and their median", f"L-M，{len(errors)} 个随机种子及中位数"
        ),
        xlabel=say("Worst membership error", "隶属度的最大误差"),
        xscale="log",
        ylim=(1.5, -0.5),
    )


def _ratio_of_medians(pairs: case.Floats) -> float:
    return float(np.divide(*np.median(pairs, axis=0)))


def describe(numbers: Numbers) -> dict[str, str]:
    runs, number = numbers["runs"], case.describe_number
    worst = runs.groupby("net")["worst_error"].median()
    names = {
        "one": "One tansig layer, LM",
        "two": "Two tansig layers, LM",
        "exact": "One ReLU layer, built",
    }
    rows = [
        {
            "Net": names[net],
            "Sizes": numbers["shapes"][net],
            "Weights": numbers["weights"][net],
            "Median mse": number(group["error"].median()),
            "Median worst error": number(worst[net]),
            "Largest worst error": number(group["worst_error"].max()),
        }
        for net, group in runs.groupby("net", sort=False)
    ]
    seeds = runs[runs["net"] != "exact"].pivot(index="seed", columns="net", values="worst_error")
    trained = criteria.resampled_interval(_ratio_of_medians, seeds[["one", "two"]])
    built = criteria.resampled_interval(lambda two: worst["exact"] / np.median(two), seeds["two"])
    needed = criteria.each(criteria.reaches(ratio, 1) for ratio in (trained, built))
    return {
        "verdict": criteria.verdict({"both nets of one layer": needed}),
        "ratio": "{:.2f} times that of two layers (interval {:.2f} to {:.2f})".format(
            worst["one"] / worst["two"], *trained
        ),
        "nets": table(pd.DataFrame(rows)),
        "seeds": str(runs["seed"].nunique()),
    }
