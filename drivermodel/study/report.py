"""A study's files: its tables, its figures, and the page that holds them all."""

import base64
import platform
from importlib import metadata

import pandas as pd

from drivermodel import __version__
from drivermodel.base.files import csv_text
from drivermodel.mapping.settings import REFINED
from drivermodel.study import tables
from drivermodel.study.batches import Spread
from drivermodel.study.case import REVISION, TEST_POINTS, cell_text
from drivermodel.study.grid import Grid
from drivermodel.study.results import Results
from drivermodel.study.scores import TEST_MARGIN

_TABLES = ("runs.csv", "summary.csv")
#: Each is filled in from the template of the same name.
_PAGES = ("report.html", "ranking.html", "ranking.tex")


def file_names(study: Grid, format: str | None) -> list[str]:
    """What ``files_of`` will give."""
    if format is None:
        return list(_TABLES)
    from drivermodel.study import charts

    return [*_TABLES, *_PAGES, *charts.file_names(study, format)]


def files_of(results: Results, format: str | None, spread: Spread) -> dict[str, bytes]:
    """The contents of each file, with figures in that format, or else only the tables."""
    files = dict(zip(_TABLES, map(_csv, (results.runs, results.summary)), strict=True))
    if format is None:
        return files
    from drivermodel.study import charts

    figures, captions = charts.drawn(results, format, spread)
    images = {name: base64.b64encode(figures[f"{name}.png"]).decode() for name in captions}
    return files | _pages(results, images, captions) | figures


def _csv(table: pd.DataFrame) -> bytes:
    if "variable" in table:
        table = table.assign(variable=table["variable"].map(csv_text))
    text = table.to_csv(index=False, lineterminator="\n")
    mark = "" if text.isascii() else "\ufeff"  # without it, Excel assumes ANSI
    return (mark + text).encode(errors="backslashreplace")


def _pages(results: Results, images: dict[str, str], captions: dict[str, str]) -> dict[str, bytes]:
    import jinja2

    study = results.study
    # Each setting's values, and the trainers that take each.
    settings: dict[str, dict[object, dict[str, None]]] = {}
    for case in study.cases:
        for column, cell in case.columns.items():
            settings.setdefault(column, {}).setdefault(cell, {})[case.trainer] = None
    release = f"{__version__} (numerics revision {REVISION})"
    versions = {"drivermodel": release, "Python": platform.python_version()}
    versions |= {name: metadata.version(name) for name in ("numpy", "scipy", "numba")}
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("drivermodel.study"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
    )
    environment.filters |= {"in_latex": tables.in_latex, "in_html": tables.in_html}
    environment.globals |= {
        "study": study,
        "results": results,
        "table": results.table(),
        "test_margin": TEST_MARGIN,
        "stops": results.runs["stop"].value_counts().to_dict(),
        "images": images,
        "captions": captions,
        "settings": {column: _by_trainers(values) for column, values in settings.items()},
        "trainers": len(settings["trainer"]),
        "variables": {(case.name, case.subject): None for case in study.cases},
        "refined": REFINED in settings["trainer"],
        "test_points": len(TEST_POINTS),
        "versions": versions,
        "machine": f"{platform.system()} {platform.machine()}",
    }
    pages = {name: environment.get_template(name).render() for name in _PAGES}
    return {name: page.encode(errors="backslashreplace") for name, page in pages.items()}


def _by_trainers(values: dict[object, dict[str, None]]) -> dict[tuple[str, ...], list[object]]:
    grouped: dict[tuple[str, ...], list[object]] = {}
    for value, trainers in values.items():
        grouped.setdefault(tuple(trainers), []).append(cell_text(value))
    return grouped
