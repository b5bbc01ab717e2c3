"""The figures of a study.

Each takes the study's ``Results``, or tables with the columns ``q1``, ``median`` and ``q3``.
"""

from collections import abc
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LogNorm
from matplotlib.lines import Line2D
from matplotlib.ticker import LogFormatter, LogLocator

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError
from drivermodel.plots.crowding import legend
from drivermodel.plots.look import current_look, draw_threshold, drawing_on, literal, say, typeset
from drivermodel.plots.roles import MARKERS, Roles, Studied, title, value_text

if TYPE_CHECKING:
    import pandas as pd

Tables = abc.Mapping[str, "pd.DataFrame"]
MOST_RANKED = 12
# A log axis has no place for an exact fit, and a diverged run would flatten all the others.
_SHOWN = 1e-32, 1e12
_MOST_TICKS = 16
_PLAIN: dict[str, Any] = {"color": "0.15", "linestyle": "-"}


def ranking(results: "Studied | pd.DataFrame", ax: Axes | None = None) -> Axes:
    """Draw the best settings' medians and quartiles, with the first on top."""
    with drawing_on(ax, *ranking_size(results)) as ax:
        if isinstance(results, Studied):
            best = results.ranking.head(MOST_RANKED)
            table = results.spread("setting").loc[best.index].set_axis(best["label"])
            tied = best["tied_with_best"].to_numpy()
            ax.set_xlabel(title(results, table.columns.name))
        else:
            table, tied = results, np.full(len(results), True)
        ((q1, median, q3),), rows = _on_log_axis(ax.xaxis, [table]), np.arange(len(table))
        ax.hlines(rows, q1, q3, **_PLAIN)
        for chosen, face, label in (
            (tied, "0.15", say("Cannot be told from the best", "与最优无显著差异")),
            (~tied, "white", say("Worse", "较差")),
        ):
            ax.scatter(median[chosen], rows[chosen], 24, face, ec="0.15", zorder=3, label=label)
        ax.set_yticks(rows, [typeset(literal(str(name))) for name in table.index])
        ax.set_ylim(len(table) - 0.5, -0.5)
        if isinstance(results, Studied) and len(table) > 1:
            legend(ax.figure, *ax.get_legend_handles_labels())
    return ax


def ranking_size(results: "Studied | pd.DataFrame") -> tuple[float, float]:
    """The inches that ``ranking`` needs. In a narrow figure each name takes two lines."""
    rows = min(len(results.ranking), MOST_RANKED) if isinstance(results, Studied) else len(results)
    return 6.5, 1.1 + rows * (0.25 if (current_look().width or 165) > 160 else 0.42)


def bands(curves: Studied | Tables, ax: Axes | None = None, *, goal: float | None = None) -> Axes:
    """Draw median error curves in their quartile bands. Each table's index is the epoch.

    If a study needs several panels, ``ax`` becomes the first, and shares its place with the rest.
    """
    with drawing_on(ax, *bands_size(curves)) as ax:
        if isinstance(curves, Studied):
            _panels(curves, ax)
            return ax
        for label, table in curves.items():
            _band(ax, table, label=literal(label))
        _finish_bands(ax, goal)
        legend(ax)
    return ax


def bands_size(curves: Studied | Tables) -> tuple[float, float]:
    """The inches that ``bands`` needs."""
    rows, _ = Roles(curves).panel_grid() if isinstance(curves, Studied) else (1, 1)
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
        ax.set_title("\n".join(roles.label(column, row[column]) for column in roles.panels))
        ax.xaxis.label.set_visible(lowest := k + columns >= len(panels))
        ax.yaxis.label.set_visible(leftmost := k % columns == 0)
        ax.tick_params(which="both", labelbottom=lowest, labelleft=leftmost)
    start = max(np.asarray(line.get_ydata())[0] for line in first.lines)
    first.set_ylim(top=min(first.get_ylim()[1], 100 * start))  # a diverged curve leaves there
    keys = [
        Line2D([], [], label=roles.label(column, value), **_PLAIN | style)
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
    if goal:
        draw_threshold(ax, goal, say("Goal", "目标"))
    ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.set(yscale="log", xlabel=say("Epoch", "训练步数"))
    ax.set_ylabel(say("Training mse", "训练均方误差"))
    ax.set_xlim(left=0, auto=True)


def trend(results: Studied | Tables, ax: Axes | None = None, *, by: str | None = None) -> Axes:
    """Draw medians and quartiles against the setting ``by``, or against each table's index."""
    with drawing_on(ax) as ax:
        if isinstance(results, Studied):
            lines = _lines(results, by or _first_varied(results, 1)[0], ax)
        else:
            named = zip(results.items(), cycle(MARKERS))
            lines = [(table, {"label": literal(name), "marker": m}) for (name, table), m in named]
        values = list(dict.fromkeys(value for table, _ in lines for value in table.index))
        numeric = not any(isinstance(value, str | bool) or value > _SHOWN[1] for value in values)
        tables = [table.sort_index() if numeric else table for table, _ in lines]
        for k, (q1, median, q3) in enumerate(_on_log_axis(ax.yaxis, tables)):
            aside = 0.06 * (k - (len(lines) - 1) / 2)  # so that the bars do not hide each other
            x = tables[k].index if numeric else [values.index(v) + aside for v in tables[k].index]
            style: Any = lines[k][1] | ({} if numeric or len(lines) > 1 else {"linestyle": ""})
            ax.errorbar(x, median, [median - q1, q3 - median], capsize=2, **style)
        if not numeric:
            _name_ticks(ax.xaxis, values)
            ax.set_xlim(-0.5, len(values) - 0.5)
        elif 0 < 20 * min(values) < max(values):
            ax.set_xscale("log")
        elif 20 * (least := min(filter(None, values), default=1)) < max(values):
            ax.set_xscale("symlog", linthresh=least)  # a log axis with a place for 0
            ax.set_xlim(-0.2 * least, 1.3 * max(values))
        elif len(values) <= 10:
            ax.set_xticks(values)
        if len(lines) > 1:
            legend(ax)
    return ax


def _lines(results: Studied, by: str, ax: Axes) -> list[tuple["pd.DataFrame", dict[str, Any]]]:
    """A line for each colour, or for each dash if ``by`` is the colour. It names the axes too."""
    roles, table = Roles(results), results.spread(by)
    complete = results.ranking.dropna(subset=by).dropna(axis=1)  # lines by lr would leave LM out
    lines: list[tuple[Any, dict[str, Any]]] = []
    if apart := next((c for c in roles.colour + roles.dash if c != by and c in complete), None):
        split = results.spread(apart, by)
        for value, style in roles.styles(apart).items():
            if value in list(split.index.unique(0)):
                named = {"marker": ".", "label": roles.label(apart, value)}
                lines.append((split.xs(value), _PLAIN | named | style))
    lines = lines or [(table, _PLAIN | {"marker": "o"})]
    ax.set(xlabel=title(results, by), ylabel=title(results, lines[0][0].columns.name))
    return lines


def heat_map(
    results: "Studied | pd.DataFrame",
    ax: Axes | None = None,
    *,
    by: abc.Sequence[str] = (),
    label: str = "",
) -> Axes:
    """Draw medians by the two settings ``by``, or a table of errors that ``label`` names."""
    with drawing_on(ax) as ax:
        table: Any = results
        if isinstance(results, Studied):
            if len(by := by or _first_varied(results, 2)) != 2:
                raise InputError(f"`by=` must name two settings, not {by!r}")
            spread = results.spread(*by)
            order = spread.index.unique
            table = spread["median"].unstack().reindex(index=order(0), columns=order(1))
            label = title(results, spread.columns.name)
            ax.set(ylabel=title(results, by[0]), xlabel=title(results, by[1]))
        cells = table.to_numpy(dtype=float)
        shown = np.where(np.isinf(cells), np.nan, cells.clip(*_SHOWN))
        norm = LogNorm(least := np.nanmin(shown), max(np.nanmax(shown), 2 * least))
        image = ax.imshow(shown, norm=norm, aspect="auto", interpolation="none")
        _label_log_ticks(ax.figure.colorbar(image, ax=ax, label=label, format=_Decimals()).ax.yaxis)
        _name_ticks(ax.xaxis, list(table.columns))
        _name_ticks(ax.yaxis, list(table.index))
        ax.grid(False)
        if len(table) <= _MOST_TICKS and len(table.columns) <= (current_look().width or 152) / 19:
            for row, column in np.argwhere(~np.isnan(cells)):
                cell = cells[row, column]
                color = "white" if np.less(norm(cell), 0.55) else "black"
                text = _missed() if np.isinf(cell) else typeset(f"{float(f'{cell:.2g}'):g}")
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


def _on_log_axis(axis: Axis, tables: list["pd.DataFrame"]) -> list[Floats]:
    """Lay out a log axis for these quartiles, with a last tick for infinity; give their places."""
    values = [_quartiles(table) for table in tables]
    known = np.concatenate([part[np.isfinite(part)] for part in values]).clip(*_SHOWN)
    low, high = (known.min() / 1.25, known.max() * 1.25) if len(known) else (1.0, 10.0)
    step = (high / low) ** 0.04
    never = high * step**6 if any(np.isinf(part).any() for part in values) else high
    name = "x" if axis is axis.axes.xaxis else "y"
    axis.axes.set(**{f"{name}scale": "log", f"{name}lim": (low / step, never * step)})
    _label_log_ticks(axis)
    if never > high:
        digits = (1,) if high > 100 * low else (1, 2, 5) if high > 8 * low else (1, 1.5, 2, 3, 5, 7)
        ticks = [x for x in LogLocator(subs=digits).tick_values(low, high) if low <= x <= high]
        axis.set_ticks([*ticks, never], [*map(value_text, ticks), _missed()])
        axis.set_ticks([], minor=True)
    return [np.where(np.isinf(part), never, part.clip(*_SHOWN)) for part in values]


class _Decimals(LogFormatter):
    """Labels the ticks that Matplotlib would, as 0.3 rather than 3 x 10^-1."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return super().__call__(x, pos) and typeset(f"{x:g}")


def _label_log_ticks(axis: Axis) -> None:
    low, high = axis.get_view_interval()
    if high < 100 * low:
        axis.set_major_formatter(_Decimals())
        axis.set_minor_formatter(_Decimals(minor_thresholds=(2, 0.4)))


def _name_ticks(axis: Axis, values: list[object]) -> None:
    places = range(0, len(values), -(-len(values) // _MOST_TICKS))
    axis.set_ticks(places, [value_text(values[k]) for k in places])
