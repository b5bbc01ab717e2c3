"""A variable's terms, over the histogram of a signal, with narrow terms enlarged beneath."""

import math
from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from drivermodel.base.arrays import Floats
from drivermodel.base.columns import take
from drivermodel.base.signal import Signal
from drivermodel.fuzzy.outline import outline
from drivermodel.fuzzy.variable import Variable
from drivermodel.plots.look import (
    COLORS,
    DASHES,
    Drawing,
    axis_label,
    current_look,
    drawing_on,
    literal,
    say,
)

Span = tuple[float, float]

_BINS, _POINTS = 60, 601
_NARROW = 0.03  # of the axis: a term this wide, or two tops this close, cannot be made out
_MOST_VIEWS, _MOST_ROWS = 3, 3


def variable(
    variable: Variable, ax: Axes | None = None, signal: Signal | ArrayLike | None = None
) -> Axes:
    """Draw the terms with their names, over the histogram of ``signal`` if there is one."""
    with drawing_on(ax) as ax:
        if signal is not None:
            _draw_histogram(ax, variable, signal)
        draw_terms(ax, variable)
    return ax


def draw_terms(ax: Axes, variable: Variable) -> dict[Axes, Span]:
    """Draw the whole range on ``ax``, and narrow terms on new axes. Say which axes show what."""
    whole = variable.low, variable.high
    spans = list(islice(_narrow_spans(variable, whole), _MOST_VIEWS))
    views = {ax: whole}
    if spans:
        if isinstance(ax.figure, Drawing) and len(ax.figure.axes) == 1:
            ax.figure.set_figheight(1.35 * ax.figure.get_figheight())
        views |= zip(axes_below(ax, 0.32, len(spans)), spans, strict=True)
    x = np.unique(np.concatenate([_points(variable, span) for span in views.values()]))
    degrees = variable(x)
    dashes = cycle(DASHES[:3] if current_look().grey else "-")
    lines = list(zip(degrees.T, variable.names, cycle(COLORS), dashes))
    for view, span in views.items():
        for column, name, color, dash in lines:
            view.plot(x, column, color=color, linestyle=dash, label=literal(name))
        view.set_ylim(0, 1.04)
        inner = [part for part in spans if part != span and span[0] <= part[0] < part[1] <= span[1]]
        _name_terms(view, variable, span, inner)
    ax.set_xlabel(axis_label(variable.name, variable.unit))
    ax.set_ylabel(say("Degree of membership", "隶属度"))
    ax.margins(x=0.02)
    for k, (view, span) in enumerate(list(views.items())[1:]):
        view.set(xlim=span, yticks=[0, 1], facecolor="0.96")
        view.set_ylabel("" if k else say("Enlarged", "局部放大"))
        ax.axvspan(*span, color="0.5", alpha=0.2, linewidth=0)
    return views


def axes_below(ax: Axes, share: float, count: int = 1) -> list[Axes]:
    """A row of new axes, which take that share of the place that ``ax`` had."""
    place = ax.get_subplotspec()
    if place is None:  # axes that were placed by hand have no grid to share
        below = -0.6 - 0.6 * len(ax.child_axes)
        return [ax.inset_axes((k / count, below, 1 / count, 0.35)) for k in range(count)]
    grid = place.subgridspec(2, count, height_ratios=(1 - share, share))
    ax.set_subplotspec(grid[0, :])
    return [ax.figure.add_subplot(grid[1, k]) for k in range(count)]


def _points(variable: Variable, span: Span) -> Floats:
    x = outline(variable, _POINTS)
    if span == (variable.low, variable.high):
        return x
    return np.union1d(x[(span[0] <= x) & (x <= span[1])], np.linspace(*span, _POINTS))


def _extents(variable: Variable, span: Span, level: float) -> dict[str, Span]:
    """For each term whose top is in the span: where it is within ``level`` of that top."""
    x, heights = _points(variable, span), variable(outline(variable, _POINTS)).max(axis=0)
    found = {}
    for name, column, height in zip(variable.names, variable(x).T, heights, strict=True):
        if 0 < 0.999 * height <= column.max():
            near = x[column >= level * column.max()]
            found[name] = near[0], near[-1]
    return found


def _tops(variable: Variable, span: Span) -> dict[str, float]:
    return {name: (a + b) / 2 for name, (a, b) in _extents(variable, span, 1 - 1e-9).items()}


def _narrow_spans(variable: Variable, span: Span) -> Iterator[Span]:
    """The parts of a span that need a closer look, and then the parts of those that still do."""
    low, high = span
    least = _NARROW * (high - low)
    # An end of the range cuts its term in half.
    narrow = [
        (start, end)
        for start, end in _extents(variable, span, 0.5).values()
        if end - start < (least / 2 if start == low or end == high else least)
    ]
    x = _points(variable, span)
    for start, end in _joined(narrow, gap=least):
        # Take in the next point on each side, and then half as much again as a margin.
        start, end = x[x < start].max(initial=low), x[x > end].min(initial=high)
        start, end = max(start - (end - start) / 2, low), min(end + (end - start) / 2, high)
        is_point = end - start <= 1e-9 * max(-low, high)  # it looks the same however enlarged
        if end - start < (high - low) / 2 and not is_point:
            yield start, end
            yield from _narrow_spans(variable, (start, end))


def _joined(spans: list[Span], gap: float) -> list[Span]:
    """The spans in order, with those that are closer than ``gap`` made into one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] < gap:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return joined


def _name_terms(ax: Axes, variable: Variable, span: Span, enlarged: list[Span]) -> None:
    """Write each name above its term's top, in as many rows as keep them apart."""
    per_pixel = (span[1] - span[0]) / ax.bbox.width
    ends = [-math.inf] * _MOST_ROWS
    for name, place in sorted(_tops(variable, span).items(), key=lambda top: top[1]):
        if any(low <= place <= high for low, high in enlarged):
            continue
        text = ax.annotate(
            literal(name), (place, 1), (0, 0), xycoords=("data", "axes fraction"),
            textcoords="offset fontsize", ha="center", va="bottom", annotation_clip=False,
        )  # fmt: skip
        reach = per_pixel * (0.55 * text.get_window_extent().width + 2)
        row = next((row for row, end in enumerate(ends) if end <= place - reach), None)
        if row is None:  # among dozens of terms, some go unnamed
            text.remove()
        else:
            ends[row], text.xyann = place + reach, (0, 1.2 * row)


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
