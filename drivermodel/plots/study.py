"""The figures of a study, each drawn from its ``Results``."""

import math
from collections import abc
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LogNorm
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator
from matplotlib.transforms import offset_copy

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError
from drivermodel.plots.crowding import legend
from drivermodel.plots.look import current_look, drawing_on, literal, say, typeset
from drivermodel.plots.roles import Roles, Studied, setting_text, title, value_text

if TYPE_CHECKING:
    import pandas as pd

Tables = abc.Mapping[str, "pd.DataFrame"]
MOST_RANKED = 12
# A log axis has no place for an exact fit, and a diverged run would flatten all the others.
_SHOWN = 1e-32, 1e12
_MOST_TICKS = 16
_CELL_MM = 19  # a narrower cell of a heat map has no room for its number
_PLAIN: dict[str, Any] = {"color": "0.15", "linestyle": "-"}


def ranking(results: Studied, ax: Axes | None = None) -> Axes:
    """Draw the best settings' medians and quartiles, with the first on top."""
    with drawing_on(ax, *ranking_size(results)) as ax:
        best = results.ranking.head(MOST_RANKED)
        table, tied = results.spread("setting").loc[best.index], best["tied_with_best"].to_numpy()
        ((q1, median, q3),), rows = _on_log_axis(ax.xaxis, [table]), np.arange(len(best))
        ax.hlines(rows, q1, q3, **_PLAIN)
        for chosen, face, label in (
            (tied, "0.15", say("Cannot be told from the best", "与最优无显著差异")),
            (~tied, "white", say("Worse", "较差")),
        ):
            ax.scatter(median[chosen], rows[chosen], 24, face, ec="0.15", zorder=3, label=label)
        ax.set_yticks(rows, [_row_name(results, row) for _, row in best.iterrows()], linespacing=1)
        ax.set(xlabel=title(results, table.columns.name), ylim=(len(best) - 0.5, -0.5))
        if best["successes"].any():
            right = ax.secondary_yaxis("right", ylabel=say("Reached goal", "达到目标"))
            right.set_ticks(rows, map("{}/{}".format, best["successes"], best["runs"]))
        if len(best) > 1:
            legend(ax.figure, *ax.get_legend_handles_labels())
    return ax


def _row_name(results: Studied, row: "pd.Series[Any]") -> str:
    """The tables' short label. That is English, so a Chinese one is made of the settings' names."""
    english, values = typeset(literal(row["label"])), row[results.factors].dropna()
    chinese = "，".join(setting_text(results, str(c), value) for c, value in values.items())
    return say(english, chinese or english)


def ranking_size(results: Studied) -> tuple[float, float]:
    """The inches that ``ranking`` needs. In a narrow figure each name takes two lines."""
    if not hasattr(results, "spread"):
        raise InputError(f"this draws the results of a study's run; not {results!r:.60}")
    is_narrow = (current_look().width or math.inf) <= 160
    return 6.5, 1.1 + min(len(results.ranking), MOST_RANKED) * (0.42 if is_narrow else 0.25)


def bands(curves: Studied | Tables, ax: Axes | None = None, *, goal: float | None = None) -> Axes:
    """Draw median error curves in their quartile bands: all, or named tables of ``results.band``.

    If a study needs several panels, ``ax`` becomes the first, and shares its place with the rest.
    """
    with drawing_on(ax, *bands_size(curves)) as ax:
        if isinstance(curves, abc.Mapping):
            for label, table in curves.items():
                _band(ax, table, label=literal(label))
            _finish_bands(ax, goal)
            legend(ax)
        else:
            _panels(curves, ax)
    return ax


def bands_size(curves: Studied | Tables) -> tuple[float, float]:
    """The inches that ``bands`` needs."""
    rows = 1 if isinstance(curves, abc.Mapping) else Roles(curves).panel_grid()[0]
    return 6.5, 2.0 + 2.1 * rows


def _panels(results: Studied, first: Axes) -> None:
    roles, figure, place = Roles(results), first.figure, first.get_subplotspec()
    styles = {column: roles.styles(column) for column in roles.colour + roles.dash}
    goals = roles.rows.reindex(columns=["goal"])["goal"].dropna().unique()
    panels, (rows, columns) = roles.by_panel(), roles.panel_grid()
    grid = (place or figure.add_gridspec()[0]).subgridspec(rows, columns)
    first.set_subplotspec(grid[0])
    for k, settings in enumerate(panels):
        ax = figure.add_subplot(grid[k], sharex=first, sharey=first) if k else first
        for _, row in settings.iterrows():
            style = {key: x for c in styles for key, x in styles[c][row[c]].items()}
            stagger = 0.03 * (row["setting"] % 7)  # so that the markers do not hide each other
            _band(ax, results.band(row["setting"]), markevery=(stagger, 0.25), **_PLAIN | style)
        _finish_bands(ax, goals[0] if len(goals) == 1 else None)
        ax.set_title("\n".join(setting_text(results, c, row[c]) for c in roles.panels))
        lowest, leftmost = k + columns >= len(panels), k % columns == 0
        ax.xaxis.label.set_visible(lowest)
        ax.yaxis.label.set_visible(leftmost)
        ax.tick_params(which="both", labelbottom=lowest, labelleft=leftmost)
    start = max(np.asarray(line.get_ydata())[0] for line in first.lines)
    first.set_ylim(top=min(first.get_ylim()[1], 100 * start))  # a diverged curve leaves there
    keys = [
        Line2D([], [], label=setting_text(results, column, value), **_PLAIN | style)
        for column in styles
        for value, style in styles[column].items()
    ]
    if handles := [*keys, *first.get_legend_handles_labels()[0]]:
        legend(figure, handles=handles)


def _band(ax: Axes, table: "pd.DataFrame", **style: Any) -> None:
    q1, median, q3 = _quartiles(table).clip(*_SHOWN)
    if len(table) == 1:
        style = {"marker": "o"} | style | {"markevery": None}
    (line,) = ax.plot(table.index, median, linewidth=1.1, markersize=3, **style)
    ax.fill_between(table.index, q1, q3, color=line.get_color(), alpha=0.12, linewidth=0)


def _finish_bands(ax: Axes, goal: float | None) -> None:
    if goal:  # broad and pale, since every dash may stand for a setting
        label = typeset(f"{say('Goal', '目标')} {goal:g}")
        ax.axhline(goal, color="0.8", linewidth=3, linestyle="-", zorder=1, label=label)
    ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.set(yscale="log", xlabel=say("Epoch", "训练步数"))
    ax.set_ylabel(say("Training mse", "训练均方误差"))
    ax.set_xlim(left=0, auto=True)


def trend(results: Studied, ax: Axes | None = None, *, by: str | None = None) -> Axes:
    """Draw medians and quartiles against the setting ``by``, or else the first that varies."""
    by = by or _first_varied(results, 1)[0]
    with drawing_on(ax) as ax:
        tables, styles = zip(*_lines(results, by), strict=True)
        places = _lay_out_values(ax, list(results.spread(by).index))
        for k, quartiles in enumerate(_on_log_axis(ax.yaxis, tables)):
            x = tables[k].index.map(places)
            q1, median, q3 = quartiles[:, x.argsort()]
            aside = 3 * (k - (len(tables) - 1) / 2)  # so that the bars do not hide each other
            shifted = offset_copy(ax.transData, ax.figure.figure, aside, units="points")
            bars = [median - q1, q3 - median]
            ax.errorbar(x.sort_values(), median, bars, capsize=2, transform=shifted, **styles[k])
        ax.set(xlabel=title(results, by), ylabel=title(results, tables[0].columns.name))
        if "label" in styles[0]:
            legend(ax)
    return ax


def _lines(results: Studied, by: str) -> list[tuple[Any, dict[str, Any]]]:
    """A table and a style for each colour, or for each dash if ``by`` is the colour."""
    roles, whole = Roles(results), results.spread(by)
    complete = results.ranking.dropna(subset=by).dropna(axis=1)  # lines by lr would leave LM out
    lines = []
    if apart := next((c for c in roles.colour + roles.dash if c != by and c in complete), None):
        split = results.spread(apart, by)
        for value, style in roles.styles(apart).items():
            if value in list(split.index.unique(0)):
                named = {"marker": ".", "label": setting_text(results, apart, value)}
                lines.append((split.xs(value), _PLAIN | named | style))
    joined = "-" if whole.index.dtype.kind in "if" else ""  # nothing lies between two names
    return lines or [(whole, _PLAIN | {"marker": "o", "linestyle": joined})]


def _lay_out_values(ax: Axes, values: list[Any]) -> dict[Any, float]:
    """Mark a setting's values along the x axis, and give their places. Numbers are to scale."""
    if any(isinstance(value, str | bool) or value > _SHOWN[1] for value in values):
        _name_ticks(ax.xaxis, values)
        ax.set_xlim(-0.5, len(values) - 0.5)
        return {value: place for place, value in enumerate(values)}
    least = min(filter(None, values), default=1)
    if max(values) > 20 * least:
        ax.set_xscale("symlog", linthresh=least)  # a log axis with a place for 0
    ax.update_datalim([(value, 1) for value in values], updatey=False)
    ax.margins(x=0.08)
    if len(values) <= 10:
        ax.set_xticks(values, map(value_text, values))
        ax.set_xticks([], minor=True)
    return {value: value for value in values}


def heat_map(results: Studied, ax: Axes | None = None, *, by: abc.Sequence[str] = ()) -> Axes:
    """Draw medians by the two settings ``by``, or else the first two that vary."""
    by = by or _first_varied(results, 2)
    if len(by) != 2:
        raise InputError(f"`by=` must name two settings, not {by!r}")
    spread = results.spread(*by)
    rows, columns = spread.index.unique(0), spread.index.unique(1)
    cells = spread["median"].unstack().reindex(index=rows, columns=columns).to_numpy(dtype=float)
    shown = np.where(np.isinf(cells), np.nan, cells.clip(*_SHOWN))
    low, high = np.nanmin(shown), max(np.nanmax(shown), 2 * np.nanmin(shown))
    with drawing_on(ax) as ax:
        image = ax.imshow(shown, norm=LogNorm(low, high), aspect="auto", interpolation="none")
        bar = ax.figure.colorbar(image, ax=ax, label=title(results, spread.columns.name))
        _set_log_ticks(bar.ax.yaxis, low, high)
        _name_ticks(ax.xaxis, list(columns))
        _name_ticks(ax.yaxis, list(rows))
        ax.set(ylabel=title(results, by[0]), xlabel=title(results, by[1]))
        ax.grid(False)
        if len(rows) <= _MOST_TICKS and len(columns) <= (current_look().width or 152) / _CELL_MM:
            for row, column in np.argwhere(~np.isnan(cells)):
                cell = cells[row, column]
                color = "white" if np.less(image.norm(cell), 0.55) else "black"
                text = _missed() if np.isinf(cell) else value_text(float(f"{cell:.2g}"))
                ax.text(column, row, text, color=color, ha="center", va="center")
    return ax


def _first_varied(results: Studied, count: int) -> list[str]:
    if len(results.factors) < count:
        raise InputError(f"this figure needs a study that varies at least {count} of its settings")
    return results.factors[:count]


def _missed() -> str:
    return say("missed", "未达到")


def _quartiles(table: "pd.DataFrame") -> Floats:
    return np.asarray(table[["q1", "median", "q3"]].to_numpy(dtype=float).T)


def _on_log_axis(axis: Axis, tables: abc.Sequence["pd.DataFrame"]) -> list[Floats]:
    """Lay out a log axis for these quartiles, with a last tick for infinity; give their places."""
    values = [_quartiles(table) for table in tables]
    every = np.concatenate(values, axis=1)
    known = every[np.isfinite(every)].clip(*_SHOWN)
    low, high = (known.min() / 1.25, known.max() * 1.25) if len(known) else (1.0, 10.0)
    margin = (high / low) ** 0.04
    end = high * margin**6 if np.isinf(every).any() else high
    name = "x" if axis is axis.axes.xaxis else "y"
    axis.axes.set(**{f"{name}scale": "log", f"{name}lim": (low / margin, end * margin)})
    _set_log_ticks(axis, low, high, missed=end if end > high else None)
    return [np.where(np.isinf(part), end, part.clip(*_SHOWN)) for part in values]


def _set_log_ticks(axis: Axis, low: float, high: float, missed: float | None = None) -> None:
    """A few round numbers, where Matplotlib would label only the powers of ten."""
    is_wide = high > 300 * low
    locator = LogLocator(subs=(1,) if is_wide else (1, 3) if high > 30 * low else (1, 2, 5))
    places = (locator if high > 6 * low else MaxNLocator(6, steps=[1, 2, 5])).tick_values(low, high)
    form = ".0e" if is_wide and low < 1e-4 else "g"
    ticks = {x: typeset(format(x, form)) for x in places if low <= x <= high}
    if missed:
        ticks[missed] = _missed()
    axis.set_ticks(list(ticks), ticks.values())
    axis.set_ticks([], minor=True)


def _name_ticks(axis: Axis, values: list[object]) -> None:
    places = range(0, len(values), math.ceil(len(values) / _MOST_TICKS))
    axis.set_ticks(places, [value_text(values[k]) for k in places])
