"""Which figures a study gets, and what each of them shows."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from drivermodel import plots
from drivermodel.plots import literal, say
from drivermodel.study.results import QUARTILES, Results
from drivermodel.study.statistics import quartiles

if TYPE_CHECKING:
    from drivermodel.study.study import Study

_MOST_RANKED, _MOST_PANELS, _MOST_HEAT_MAPS = 30, 6, 6
_MOST_LINES = len(plots.COLORS)
_CHINESE = {
    "variable": "变量", "terms": "语言值个数", "hidden": "隐层神经元数", "trainer": "训练算法",
    "transfers": "传递函数", "cascade": "级联", "init": "初始权值", "samples": "样本数",
    "noise": "噪声", "max_epochs": "最大训练步数", "goal": "目标", "tolerance": "容差",
}  # fmt: skip


class Chart(NamedTuple):
    figure: Figure
    caption: str


def charts_of(study: "Study") -> dict[str, Callable[[Results], Chart]]:
    """How to draw each figure, by the name of its files. These are known before any run."""
    charts: dict[str, Callable[[Results], Chart]] = {"ranking": _ranking, "curves": _curves}
    charts |= {f"by_{column}": partial(_trend, column) for column in study.varied}
    pairs = (pair for pair in itertools.combinations(study.varied, 2) if _cross(study, *pair))
    for rows, columns in itertools.islice(pairs, _MOST_HEAT_MAPS):
        charts[f"heat_{rows}_{columns}"] = partial(_heat_map, rows, columns)
    return charts


def _cross(study: "Study", a: str, b: str) -> bool:
    """Whether two settings both vary among the cases that have both."""
    both = [case.columns for case in study.cases if {a, b} <= case.columns.keys()]
    return all(len({cells[column] for cells in both}) > 1 for column in (a, b))


def _ranking(results: Results) -> Chart:
    best = results.ranking.head(_MOST_RANKED).set_index("label")
    table = pd.DataFrame({q: best[f"{results.study.measure}_{q}"] for q in QUARTILES})
    width = max(6.0, 3.5 + 0.07 * max(map(len, best.index)))
    figure = plots.figure(width, 1.0 + 0.26 * len(table))
    plots.ranking(table, figure.add_subplot()).set_xlabel(_measure(results))
    return Chart(figure, "Medians and quartiles over the seeds." + _shown(len(table), results))


def _curves(results: Results) -> Chart:
    study, summary = results.study, results.summary
    shared = [column for column in study.varied if not summary[column].hasnans]
    split = []
    if len(summary) > 4 and len(study.varied) > 1 and shared:
        split = [min(shared, key=lambda column: (column == "trainer", summary[column].nunique()))]
    rest = [column for column in study.varied if column not in split]

    # The best settings take their places first, and are then drawn in the grid's order.
    panels: list[tuple[str, list[int]]] = []
    for k in results.ranking["setting"]:
        title = study.cases[k].label(split)
        room = [ks for name, ks in panels if name == title and len(ks) < _MOST_LINES]
        if room:
            room[0].append(k)
        elif len(panels) < _MOST_PANELS:
            panels.append((title, [k]))
    panels.sort(key=lambda panel: min(panel[1]))

    columns = min(len(panels), 2)
    rows = -(-len(panels) // columns)
    figure, first = plots.figure(3 + 3 * columns, 0.4 + 3.2 * rows), None
    for place, (title, settings) in enumerate(panels, 1):
        ax = figure.add_subplot(rows, columns, place, sharex=first, sharey=first)
        cases = {k: study.cases[k] for k in sorted(settings)}
        curves = {case.label(rest) or case.trainer: results.band(k) for k, case in cases.items()}
        goals = {case.plan.settings.goal for case in cases.values()} - {None}
        plots.bands(curves, ax, goal=goals.pop() if len(goals) == 1 else None)
        ax.set_title(literal(title))
        first = first or ax
    assert first is not None
    first.set_xlim(0, max(1, *(ax.dataLim.x1 for ax in figure.axes)) * 1.2)
    low, high = first.get_ylim()
    start = max(curve.errors[0] for curve in results.curves)
    if low < 100 * start < high:  # a curve that diverges leaves at the top
        first.set_ylim(top=100 * start)
    caption = "The median training error in its quartile band. An ended run keeps its last error."
    return Chart(figure, caption + _shown(sum(len(settings) for _, settings in panels), results))


def _trend(column: str, results: Results) -> Chart:
    runs = results.runs.dropna(subset=[column])
    others = _varying(results, runs, but=[column])
    apart = sorted(others, key=lambda other: other != "trainer")
    while apart and len(runs[apart].drop_duplicates()) > _MOST_LINES:
        apart.pop()
    cases = results.study.cases
    lacking = say("no ", "无 ") + ", ".join(apart)
    labels = runs["setting"].map({k: case.label(apart) or lacking for k, case in enumerate(cases)})
    lines = {
        str(label): _spread(group, [column], results.study.measure)
        for label, group in runs.groupby(labels, sort=False)
    }
    figure = plots.figure(5.5 + 0.06 * max(map(len, lines)))
    plots.trend(lines, figure.add_subplot()).set(xlabel=_name(column), ylabel=_measure(results))
    pooled = _pooled([other for other in others if other not in apart])
    return Chart(figure, f"Medians and quartiles against {column}.{pooled}")


def _heat_map(rows: str, columns: str, results: Results) -> Chart:
    runs = results.runs.dropna(subset=[rows, columns])
    medians = _spread(runs, [rows, columns], results.study.measure)["median"].unstack()
    table = medians.reindex(index=runs[rows].unique(), columns=runs[columns].unique())
    figure = plots.figure()
    ax = plots.heat_map(table, figure.add_subplot(), label=_measure(results))
    ax.set(xlabel=_name(columns), ylabel=_name(rows))
    pooled = _pooled(_varying(results, runs, but=[rows, columns]))
    return Chart(figure, f"Medians by {rows} and {columns}.{pooled}")


def _spread(runs: pd.DataFrame, by: list[str], measure: str) -> pd.DataFrame:
    groups = runs.groupby(by, sort=False)[measure]
    cells = [quartiles(values.to_numpy()) for _, values in groups]
    return pd.DataFrame(cells, groups.size().index, QUARTILES)


def _varying(results: Results, runs: pd.DataFrame, but: Sequence[str]) -> list[str]:
    return [c for c in results.study.varied if c not in but and runs[c].nunique() > 1]


def _pooled(columns: list[str]) -> str:
    return f" Each pools the runs of every {' and '.join(columns)}." if columns else ""


def _shown(count: int, results: Results) -> str:
    total = len(results.summary)
    return f" Only {count} of the {total:,} settings fit here, best first." if count < total else ""


def _name(column: str) -> str:
    return say(column, _CHINESE.get(column, column))


def _measure(results: Results) -> str:
    if results.study.data:
        return say("Test mse", "测试均方误差")
    return say("Worst error", "最大误差")
