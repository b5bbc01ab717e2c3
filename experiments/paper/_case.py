"""The paper's case, as all its scripts read it: the net, the trainers, and their labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

import drivermodel as dm
from drivermodel.plots import COLORS, say

Floats = NDArray[np.float64]

YAW = dm.PRESETS["yaw_rate"]
#: Yaw rates a tenth of a deg/s apart, which include every corner and crossing of the terms.
ALONG = np.linspace(YAW.low, YAW.high, 601)
NARROW, WIDE = 10, 20
SECOND_LAYER = 7
MILLION = 1_000_000
#: LM gets this many epochs before it is first asked whether it has stalled.
LM_EPOCHS = 16_000
#: The goal of Figures 2 and 3, which is the default of ``dm.fit``.
GOAL = 1e-5
FIRST_ORDER = ("traingd", "traingdm", "traingda")
LM = "trainlm"
TRAINERS = (*FIRST_ORDER, LM)
NAMES = dict(zip(TRAINERS, ("BP", "momentum", "adaptive rate", "LM"), strict=True))
_CHINESE = dict(zip(TRAINERS, ("BP 算法", "动量法", "自适应学习率", "L-M 算法"), strict=True))


def hidden(*widths: int) -> list[list[int]]:
    """The hidden layers of the paper's net, for each width of the first."""
    return [[width, SECOND_LAYER] for width in widths]


def of(rows: pd.DataFrame, trainer: str) -> pd.DataFrame:
    """One trainer's rows."""
    return rows[rows["trainer"] == trainer]


def largest_error(mapping: dm.Mapping, values: Floats) -> Floats:
    """At each value, the largest error among the net's raw outputs."""
    return np.asarray(np.abs(mapping.raw(values) - mapping.variable(values)).max(axis=1))


def quartiles(values: pd.DataFrame) -> pd.DataFrame:
    """Across the columns, which are seeds: the ``low``, ``median`` and ``high`` of each row."""
    found = values.quantile([0.25, 0.5, 0.75], axis=1).T
    return found.set_axis(["low", "median", "high"], axis=1)


def describe_number(value: float) -> str:
    """Two digits, written as people write them.

    >>> describe_number(0.0234), describe_number(2e-3), describe_number(1.04e-6)
    ('0.023', '2e-3', '1e-6')
    """
    if value >= 0.01 or value == 0:
        return f"{float(f'{value:.2g}'):g}"
    digits, exponent = f"{value:.1e}".split("e")
    return f"{float(digits):g}e{int(exponent)}"


def describe_list(words: Sequence[str], joint: str = "and") -> str:
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def describe_trainer(trainer: str) -> str:
    """A trainer's label in a figure."""
    name = NAMES[trainer]
    return say(name[0].upper() + name[1:], _CHINESE[trainer])


def describe_yaw() -> str:
    return say("Yaw rate ω (deg/s)", "横摆角速度 ω (deg/s)")


def describe_spread() -> str:
    return say("Median and quartiles over the seeds", "各随机种子的中位数与四分位数")


def draw_band(ax: Axes, spread: pd.DataFrame, k: int, **line: Any) -> None:
    """The median in the ``k``-th colour, in a band between the quartiles."""
    x = spread.index
    ax.plot(x, spread["median"], color=COLORS[k], **line)
    ax.fill_between(x, spread["low"], spread["high"], color=COLORS[k], alpha=0.18, linewidth=0)
