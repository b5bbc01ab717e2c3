"""``drivermodel learn``: from logs to a validated model, with its figures."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import drivermodel as dm
from drivermodel.base.errors import InputError
from drivermodel.base.files import require_writable, unused_path, write_files
from drivermodel.cli.figures import FigureFormat, draws
from drivermodel.cli.terminal import (
    AsJson,
    Encoding,
    Span,
    Time,
    option,
    print_facts,
    print_json,
    progress_bar,
)

_FIGURES = ("prediction", "terms", "surface")
_MOST_PANELS = 8


@draws
def learn(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help="Logs, or a table.")],
    inputs: Annotated[
        list[str] | None, option("NAME", "A column to learn from; may repeat.", "--input")
    ] = None,
    targets: Annotated[
        list[str] | None, option("NAME", "A column to predict; may repeat.", "--target")
    ] = None,
    delay: Annotated[float | None, option("S", "How late the target follows the inputs.")] = None,
    out: Annotated[Path | None, option("DIR", "Default: a new folder learn, learn-2, ...")] = None,
    terms: Annotated[str | None, option("3,5", "Terms of each input, or of all (3).")] = None,
    clusters: Annotated[int | None, option("N", "Place N rules by clustering instead.")] = None,
    shape: Annotated[str | None, option("trimf|gaussmf|gbellmf", "The terms' shape.")] = None,
    conclusions: Annotated[str | None, option("linear|constant", "Default: linear.")] = None,
    start: Annotated[Path | None, option("FILE", "Tune these rules, from a .fis file.")] = None,
    hidden: Annotated[str | None, option("10", "Learn a net with these hidden layers.")] = None,
    held_out: Annotated[float, option("SHARE", "The share of the rows to test on.")] = 0.2,
    refit: Annotated[bool, typer.Option(help="After the test, learn again from all rows.")] = True,
    penalty: Annotated[float | None, option("P", "Against overfitting. Default: by folds.")] = None,
    steps: Annotated[int | None, option("N", "Most steps for terms (30) or a net (200).")] = None,
    seed: Annotated[int, option("N", "Seed of clusters and of initial weights.")] = 0,
    file_units: Annotated[
        list[str] | None,
        option("UNIT", "The true unit of each input, then of each target.", "--file-unit"),
    ] = None,
    span: Span = None,
    time: Time = None,
    encoding: Encoding = None,
    format: FigureFormat = "png",
    as_json: AsJson = False,
) -> None:
    """Learn fuzzy rules or a net from logs, and test them on held-out rows."""
    own: Any = dm.load(start, encoding=encoding) if start else None
    if own:
        inputs = inputs or [one.name for one in own.inputs]
        targets = targets or [one.name for one in own.outputs]
    if not inputs or not targets:
        raise InputError("name the columns with --input and --target; `variable LOG` lists them")
    stale = [f"{name}.{form}" for name in _FIGURES for form in dm.plots.FORMATS]
    require_writable(out or Path(), ["model.json", *stale] if out else [])
    reading: dict[str, Any] = {"encoding": encoding, "time": time, "span": span}
    read = [dm.read_logs(log, inputs + targets, file_units=file_units, **reading) for log in logs]
    with progress_bar("learning") as show:
        model = dm.learn(
            [signals[: len(inputs)] for signals in read],
            [signals[len(inputs) :] for signals in read],
            delay=delay,
            terms=_counts("--terms", terms),
            clusters=clusters,
            shape=shape,
            conclusions=conclusions,
            start=own,
            hidden=_counts("--hidden", hidden),
            held_out=held_out,
            refit=refit,
            penalty=penalty,
            steps=steps,
            seed=seed,
            progress=show,
        )
        show(0, 1, "drawing")
        figures = _figures(model, format)
    # The figures of an earlier model would not describe this one. None removes a file.
    removed = dict.fromkeys(stale if out and (out / "model.json").exists() else ())
    contents: dict[str, str | bytes | None] = {**removed, "model.json": model.to_json(), **figures}
    files = list(map(str, write_files(out or unused_path("learn"), contents)))
    if as_json:
        print_json({**model.validation.content(), "delay": model.delay, "files": files})
    else:
        print_facts(model.facts())
        print("wrote", ", ".join(files))


def _counts(option: str, text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(part) for part in text.split(",")]
    except ValueError:
        raise InputError(f'{option} takes whole numbers between commas, not "{text}"') from None


def _figures(model: "dm.RuleBase | dm.Network", format: str) -> dict[str, bytes]:
    """Each figure has a panel for each of some names."""
    outputs = [one.name for one in model.outputs]
    figures: list[tuple[Any, list[str], float]] = [(dm.plots.prediction, outputs, 3.0)]
    if isinstance(model, dm.RuleBase):
        variables = [one.name for one in model.inputs] + outputs * (model.kind == "mamdani")
        surface = partial(dm.plots.surface, data=model.validation.samples.rows.x)
        figures += [(dm.plots.learnt_terms, variables, 3.6), (surface, outputs, 4.6)]
    files = {}
    for title, (draw, names, height) in zip(_FIGURES, figures, strict=False):
        shown = names[:_MOST_PANELS]
        figure = dm.plots.figure(7, height * len(shown))
        for name, ax in zip(shown, dm.plots.panels(figure, len(shown), 1), strict=True):
            draw(model, ax, name)
        files[f"{title}.{format}"] = dm.plots.render(figure, format)
    return files
