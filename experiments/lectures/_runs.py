"""Training runs as tables and panels: error curves, and the epochs that many seeds need."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from drivermodel.plots import COLORS, figure, legend, panels, say
from experiments import Numbers, table

Floats = NDArray[np.float64]


def epochs_to(goal: float, errors: Floats) -> float:
    """The first epoch at the goal, or infinity."""
    reached = np.flatnonzero(errors <= goal)
    return float(reached[0]) if len(reached) else math.inf


def first_curves(errors: Mapping[str, Sequence[Floats]], points: int = 300) -> pd.DataFrame:
    """Seed 0's error curve in each case, at epochs that are even on a log axis."""
    parts = []
    for case, (curve, *_) in errors.items():
        epochs = np.unique(np.geomspace(1, len(curve) - 1, points).round().astype(int))
        parts.append(pd.DataFrame({"case": case, "epoch": epochs, "error": curve[epochs]}))
    return pd.concat(parts)


def race(errors: Mapping[str, Sequence[Floats]], goal: float, limit: int) -> Numbers:
    """What ``draw_race`` needs, from each case's error curves, one for each seed from 0."""
    epochs = pd.DataFrame({case: [epochs_to(goal, e) for e in errors[case]] for case in errors})
    return {"curves": first_curves(errors), "epochs": epochs, "goal": goal, "limit": limit}


def quartiles(values: pd.Series | Floats) -> dict[str, float]:
    """Values that occurred, with no interpolation, because some may be infinite."""
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75], method="inverted_cdf")
    return {"low": low, "median": median, "high": high}


def spread(rows: pd.DataFrame, by: str, column: str) -> pd.DataFrame:
    """The quartiles of a column over the seeds, for each value of ``by``."""
    return pd.DataFrame({x: quartiles(values) for x, values in rows.groupby(by)[column]}).T


def describe_race(numbers: Numbers) -> str:
    rows, limit = [], numbers["limit"]
    for case, column in numbers["epochs"].items():
        low, median, high = (
            f"{q:,.0f}" if q <= limit else f"over {limit:,}" for q in quartiles(column).values()
        )
        rows.append([case, f"{np.isfinite(column).sum()} of {len(column)}", median, low, high])
    header = ["Case", "Reached the goal", "Median epochs", "Lower quartile", "Upper quartile"]
    return table(pd.DataFrame(rows, columns=header))


def draw_guide(ax: Axes, y: float, label: str) -> None:
    """A level line, named at its left end."""
    ax.axhline(y, color="0.45", linewidth=0.8, linestyle="-", zorder=1)
    ax.annotate(
        label, (0, y), (3, 2), xycoords=("axes fraction", "data"), textcoords="offset points",
        color="0.3",
    )  # fmt: skip


def draw_curves(
    ax: Axes, curves: pd.DataFrame, labels: Mapping[str, str], goal: float, loss: str = "mse"
) -> None:
    for case, label in labels.items():
        ax.loglog("epoch", "error", data=curves[curves["case"] == case], label=label)
    draw_guide(ax, goal, say("Goal", "目标"))
    ax.set(
        title=say("Seed 0", "随机种子 0"),
        xlabel=say("Epoch", "训练轮数"),
        ylabel=say(f"Error ({loss})", f"误差 ({loss})"),
    )


def draw_shares(ax: Axes, epochs: pd.DataFrame, limit: int) -> None:
    """The share of seeds that have reached the goal by each epoch."""
    decade = math.floor(math.log10(min(epochs.min().min(), limit / 10)))
    steps = np.geomspace(10**decade, limit, 1000)
    for _, column in epochs.items():
        ax.semilogx(steps, 100 * np.mean(column.to_numpy() <= steps[:, None], axis=1))
    ax.set(
        title=say(f"{len(epochs)} seeds", f"{len(epochs)} 个随机种子"),
        xlabel=say("Epoch", "训练轮数"),
        ylabel=say("Runs at the goal (%)", "达到目标的比例 (%)"),
        ylim=(-2, 102),
    )
    ax.tick_params(which="minor", labelbottom=False)


def draw_race(numbers: Numbers, labels: Mapping[str, str], loss: str = "mse") -> Figure:
    """Seed 0's error curves, beside the share of all seeds that reach the goal."""
    drawing = figure(7, 3.3)
    left, right = panels(drawing, 2)
    draw_curves(left, numbers["curves"], labels, numbers["goal"], loss)
    draw_shares(right, numbers["epochs"], numbers["limit"])
    legend(drawing)
    return drawing


def draw_band(ax: Axes, spread: pd.DataFrame, label: str, k: int) -> None:
    """The median as the ``k``-th line of the panel, in a band from low to high."""
    x = spread.index
    ax.plot(x, spread["median"], marker="os^"[k], markersize=3.5, label=label)
    ax.fill_between(x, spread["low"], spread["high"], color=COLORS[k], alpha=0.18, linewidth=0)


def describe_spread(rows: pd.DataFrame) -> str:
    """The title of a panel of bands."""
    seeds = rows["seed"].nunique()
    return say(f"Median and quartiles, {seeds} seeds", f"{seeds} 个随机种子的中位数与四分位数")
