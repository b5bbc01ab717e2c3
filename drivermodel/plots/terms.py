"""A variable's terms, over the histogram of a signal."""

import math

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from drivermodel.base.arrays import Floats
from drivermodel.base.columns import take
from drivermodel.base.signal import Signal
from drivermodel.fuzzy.outline import outline
from drivermodel.fuzzy.variable import Variable
from drivermodel.plots.look import COLORS, axes_or_new, axis_label, literal, say, style

_BINS = 60
_LETTERS_ACROSS = 60  # how many fit side by side above axes of the usual width


def variable(
    variable: Variable, ax: Axes | None = None, signal: Signal | ArrayLike | None = None
) -> Axes:
    """Draw the terms with their names, over the histogram of ``signal`` if there is one."""
    with style():
        ax = axes_or_new(ax)
        if signal is not None:
            _draw_histogram(ax, variable, signal)
        x = outline(variable, 601)
        degrees = variable(x)
        for k, name in enumerate(variable.names):
            color = COLORS[k % len(COLORS)]
            ax.plot(x, degrees[:, k], color=color, linestyle="-", label=literal(name))
        _name_terms(ax, variable, x, degrees)
        ax.set(
            xlabel=axis_label(variable.name, variable.unit),
            ylabel=say("Degree of membership", "隶属度"),
            ylim=(0, 1.04),
        )
        ax.margins(x=0.02)
    return ax


def _name_terms(ax: Axes, variable: Variable, x: Floats, degrees: Floats) -> None:
    """Write each name above its term's top, in as many rows as keep them apart."""
    tops = [x[column >= column.max() - 1e-9] for column in degrees.T]
    places = sorted(((top[0] + top[-1]) / 2, k) for k, top in enumerate(tops))
    letter = (variable.high - variable.low) / _LETTERS_ACROSS * 5.4 * ax.figure.dpi / ax.bbox.width
    ends = [-math.inf] * 3
    for place, k in places:
        name = variable.names[k]
        reach = sum(1 if letter.isascii() else 1.6 for letter in name) * letter / 2 + letter / 4
        row = next((row for row, end in enumerate(ends) if end <= place - reach), None)
        if row is not None:  # among dozens of terms, some go unnamed
            ends[row] = place + reach
            ax.annotate(
                literal(name),
                (place, 1),
                xycoords=("data", "axes fraction"),
                xytext=(0, 11 * row),
                textcoords="offset points",
                ha="center",
                va="bottom",
            )


def _draw_histogram(ax: Axes, variable: Variable, signal: Signal | ArrayLike) -> None:
    values = take(variable.inputs, signal)
    values = values[~np.isnan(values)]
    # Values beyond the range count as its ends, as they do for the terms.
    span = (variable.low, variable.high)
    counts, edges = np.histogram(np.clip(values, *span), _BINS, span)
    shares = 100 * counts / max(len(values), 1)
    scale = (shares.max() or 100) / 0.9
    ax.stairs(shares / scale, edges, fill=True, color="0.82", linewidth=0)
    right = ax.secondary_yaxis(
        "right", functions=(lambda y: np.multiply(y, scale), lambda y: np.divide(y, scale))
    )
    right.set_ylabel(say("Samples in each grey bar (%)", "灰色直方图：样本占比 (%)"))
