"""Which figures a study gets, and their files. Idle workers do the slow part, the rendering."""

import itertools
import warnings
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from drivermodel import plots
from drivermodel.base.errors import require_choice
from drivermodel.plots.roles import Roles
from drivermodel.plots.study import MOST_RANKED, bands_size, ranking_size
from drivermodel.study.batches import Spread
from drivermodel.study.grid import Grid

if TYPE_CHECKING:  # workers load this module, and can do without pandas
    from drivermodel.study.results import Results

_MOST_HEAT_MAPS = 6


def file_names(study: Grid, format: str) -> list[str]:
    """The files of the figures, which are known before any run."""
    require_choice("figure format", format, plots.FORMATS)
    return [f"{name}.{kind}" for name in _charts(study) for kind in {"png", format}]


def drawn(
    results: "Results", format: str, spread: Spread
) -> tuple[dict[str, bytes], dict[str, str]]:
    """The contents of each file, and the caption of each figure."""
    charts = _charts(results.study)
    figures = (_draw(results, name, by) for name, by in charts.items())  # each is sent on at once
    renderings = spread(_render, figures, itertools.repeat(format))
    files: dict[str, bytes] = {}
    for name, (images, notes) in zip(charts, renderings, strict=True):
        files |= {f"{name}.{kind}": image for kind, image in images.items()}
        for note in notes:
            warnings.warn(note, stacklevel=1)
    return files, {name: _caption(results, name, by) for name, by in charts.items()}


def _charts(study: Grid) -> dict[str, tuple[str, ...]]:
    """The name of each figure, and the settings on its axes."""

    def cross(pair: tuple[str, str]) -> bool:
        both = [case.columns for case in study.cases if set(pair) <= case.columns.keys()]
        return all(len({cells[column] for cells in both}) > 1 for column in pair)

    charts: dict[str, tuple[str, ...]] = {"ranking": (), "curves": ()}
    charts |= {f"by_{column}": (column,) for column in study.varied}
    pairs = list(filter(cross, itertools.combinations(study.varied, 2)))[:_MOST_HEAT_MAPS]
    return charts | {f"heat_{a}_{b}": (a, b) for a, b in pairs}


def _draw(results: "Results", name: str, by: tuple[str, ...]) -> Figure:
    sizes = {"ranking": ranking_size, "curves": bands_size}
    figure = plots.figure(*sizes[name](results)) if name in sizes else plots.figure()
    ax = figure.add_subplot()
    if name == "ranking":
        plots.ranking(results, ax)
    elif name == "curves":
        plots.bands(results, ax)
    elif len(by) == 1:
        plots.trend(results, ax, by=by[0])
    else:
        plots.heat_map(results, ax, by=by)
    return figure


def _caption(results: "Results", name: str, by: tuple[str, ...]) -> str:
    if by:
        settings = " and ".join(results.heading(column).lower() for column in by)
        return f"Medians by {settings}." + " The bars span the quartiles." * (len(by) == 1)
    caption, shown = "Medians and quartiles over the seeds.", MOST_RANKED
    if name == "curves":
        caption = "Median training errors with their quartiles. An ended run keeps its last error."
        shown = len(Roles(results).rows)
    if shown < (total := len(results.summary)):
        caption += f" The best {shown} of the {total:,} settings are shown."
    return caption


def _render(figure: Figure, format: str) -> tuple[dict[str, bytes], list[Warning | str]]:
    """The files, and any warnings for the study's own process. A figure brings its look along."""
    images = {}
    with warnings.catch_warnings(record=True) as caught:
        for kind in dict.fromkeys(["png", format]):
            images[kind] = plots.render(figure, kind)
            figure.set_layout_engine("none")  # the first rendering has placed everything
    return images, [warning.message for warning in caught]
