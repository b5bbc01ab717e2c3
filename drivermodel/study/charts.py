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
    figures, captions = zip(*(_draw(results, *chart) for chart in charts.items()), strict=True)
    files: dict[str, bytes] = {}
    renderings = spread(_render, figures, itertools.repeat(format))
    for name, (images, notes) in zip(charts, renderings, strict=True):
        files |= {f"{name}.{kind}": image for kind, image in images.items()}
        for note in notes:
            warnings.warn(note, stacklevel=1)
    return files, dict(zip(charts, captions, strict=True))


def _charts(study: Grid) -> dict[str, tuple[str, ...]]:
    """The name of each figure, and the settings on its axes."""

    def cross(pair: tuple[str, str]) -> bool:
        both = [case.columns for case in study.cases if set(pair) <= case.columns.keys()]
        return all(len({cells[column] for cells in both}) > 1 for column in pair)

    charts: dict[str, tuple[str, ...]] = {"ranking": (), "curves": ()}
    charts |= {f"by_{column}": (column,) for column in study.varied}
    pairs = list(filter(cross, itertools.combinations(study.varied, 2)))[:_MOST_HEAT_MAPS]
    return charts | {f"heat_{a}_{b}": (a, b) for a, b in pairs}


def _draw(results: "Results", name: str, by: tuple[str, ...]) -> tuple[Figure, str]:
    shown = total = len(results.summary)
    if name == "ranking":
        plots.ranking(results, (figure := plots.figure(*ranking_size(results))).add_subplot())
        caption, shown = "Medians and quartiles over the seeds.", MOST_RANKED
    elif name == "curves":
        plots.bands(results, (figure := plots.figure(*bands_size(results))).add_subplot())
        caption = "Median training errors in their quartile bands. An ended run keeps its last."
        shown = len(Roles(results).rows)
    elif len(by) == 1:
        plots.trend(results, (figure := plots.figure()).add_subplot(), by=by[0])
        caption = f"Medians and quartiles against {by[0]}."
    else:
        plots.heat_map(results, (figure := plots.figure()).add_subplot(), by=by)
        caption = f"Medians by {' and '.join(by)}."
    cut = f" The best {shown} of the {total:,} settings are shown." if shown < total else ""
    return figure, caption + cut


def _render(figure: Figure, format: str) -> tuple[dict[str, bytes], list[Warning | str]]:
    """The files, and any warnings for the study's own process. A figure brings its look along."""
    images = {}
    with warnings.catch_warnings(record=True) as caught:
        for kind in dict.fromkeys(["png", format]):
            images[kind] = plots.render(figure, kind)
            figure.set_layout_engine("none")  # the first rendering has placed everything
    return images, [warning.message for warning in caught]
