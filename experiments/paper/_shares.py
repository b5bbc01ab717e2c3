"""The panel of claims 2 and 3: the share of runs that converge, against the goal."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from drivermodel.plots import COLORS, legend, say
from experiments.paper._case import NARROW, WIDE
from experiments.paper._criteria import LOOSEST, TIGHTEST, share_interval, window


def draw_shares(ax: Axes, runs: pd.DataFrame) -> None:
    """One trainer's runs, with 95% intervals. Goals where 10 fails and 20 succeeds are hatched."""
    goals = np.geomspace(TIGHTEST, LOOSEST, 600)
    for width, color, dashes in ((WIDE, COLORS[0], "-"), (NARROW, COLORS[1], "--")):
        reached = runs.loc[runs["width"] == width, "lowest"].to_numpy() <= goals[:, None]
        label = say(f"{width} neurons", f"{width} 个神经元")
        ax.plot(goals, 100 * reached.mean(axis=1), color=color, linestyle=dashes, label=label)
        ax.fill_between(goals, *100 * share_interval(reached), color=color, alpha=0.18, linewidth=0)
    if between := window(runs):
        label = say("10 fails and 20 succeeds", "10 个不收敛而 20 个收敛")
        ax.axvspan(*between, fill=False, hatch="////", edgecolor="0.55", linewidth=0, label=label)
    ax.set(xscale="log", xlim=(TIGHTEST, LOOSEST), ylim=(-5, 105), yticks=range(0, 101, 25))
    ax.set_xticks([1e-6, 1e-5, 1e-4, 1e-3])


def draw_keys(figure: Figure) -> None:
    """The axis labels and the legend that the panels share."""
    keys = {
        k: h for ax in figure.axes for h, k in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    legend(figure, keys.values(), keys, loc="outside upper center")
    figure.supxlabel(say("Error goal (mse)", "误差目标 (mse)"))
    figure.supylabel(say("Runs that reach it (%)", "收敛的比例 (%)"))
