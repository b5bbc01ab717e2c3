"""Figure 1: the geometric pyramid rule, beside the net that the paper went on to build."""

from itertools import pairwise, product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

import drivermodel as dm
from drivermodel.plots import COLORS, say
from experiments import Figures, Job, Numbers
from experiments.paper._case import SECOND_LAYER, WIDE, YAW

INPUTS, OUTPUTS = 16, 2


def compute(job: Job) -> Numbers:
    terms = len(YAW.terms)
    return {
        "pyramid": [INPUTS, *dm.pyramid_rule(INPUTS, OUTPUTS, layers=2), OUTPUTS],
        "rule": [1, *dm.pyramid_rule(1, terms, layers=2), terms],
        "paper": [1, WIDE, SECOND_LAYER, terms],
    }


def draw(numbers: Numbers) -> Figures:
    figure = dm.plots.figure(7, 2.6)
    left, right = dm.plots.panels(figure, 2, sharex=True, sharey=True)
    _draw_net(left, numbers["pyramid"], say("The geometric pyramid rule", "几何金字塔规则"))
    _draw_net(right, numbers["paper"], say("The paper's yaw-rate net", "论文的横摆角速度网络"))
    layers = [say(f"Hidden {k}", f"第 {k} 隐层") for k in (1, 2)]
    left.set_yticks(range(4), [say("Input", "输入层"), *layers, say("Output", "输出层")])
    return {"figure1": figure}


def _draw_net(ax: Axes, sizes: list[int], title: str) -> None:
    rows = [[(k - (size - 1) / 2, y) for k in range(size)] for y, size in enumerate(sizes)]
    links = [link for below, above in pairwise(rows) for link in product(below, above)]
    ax.add_collection(LineCollection(links, colors="0.65", linewidths=0.3, linestyles="-"))
    for row in rows:
        ax.plot(*np.transpose(row), "o", color=COLORS[0], markersize=5.5, markeredgecolor="white")
    ax.set(title=f"{title}: {describe_sizes(sizes)}", xticks=[], frame_on=False)
    ax.margins(y=0.08)
    ax.tick_params(length=0)
    ax.grid(False)


def describe_sizes(sizes: list[int]) -> str:
    return "-".join(map(str, sizes))


def describe(numbers: Numbers) -> dict[str, str]:
    return {"rule": describe_sizes(numbers["rule"])}
