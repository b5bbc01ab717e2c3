"""``drivermodel fit``."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import drivermodel as dm
from drivermodel.base.errors import InputError
from drivermodel.base.files import require_writable, unused_path
from drivermodel.cli.figures import FigureFormat, draws
from drivermodel.cli.terminal import (
    INTERRUPTED,
    MISSED,
    AsJson,
    Encoding,
    in_options,
    option,
    print_facts,
    print_json,
    progress_bar,
    warn,
)

if TYPE_CHECKING:
    from drivermodel import Mapping, Model, RuleBase, Run, Trainer

#: Without --tolerance, a refined fit that ends above this has missed.
USABLE_ERROR = 0.01


@draws
def fit(
    variable: Annotated[
        str | None,
        typer.Argument(help="A preset (default: yaw_rate), variable file, .fis file or model."),
    ] = None,
    hidden: Annotated[str | None, option("20,7", "Neurons in each hidden layer.")] = None,
    trainer: Annotated[
        str | None,
        option("NAME", "bp, momentum, adaptive, lm, or a MATLAB name. Default: the refined fit."),
    ] = None,
    seed: Annotated[int, option("N", "Seed of the initial weights (default: 0).")] = 0,
    out: Annotated[Path | None, option("DIR", "Default: a new folder fit, fit-2, ...")] = None,
    as_json: AsJson = False,
    terms: Annotated[int | None, option("N", "Use this many evenly spaced terms.")] = None,
    span: Annotated[
        tuple[float, float] | None, option("LOW HIGH", "Stretch to this range.", "--range")
    ] = None,
    tolerance: Annotated[float | None, option("E", "Worst error allowed (0.001).")] = None,
    samples: Annotated[float | None, option("N", "Even samples (101 with --trainer).")] = None,
    epochs: Annotated[float | None, option("N", "Epoch limit (1000 with --trainer).")] = None,
    goal: Annotated[float | None, option("E", "Goal for the mse (1e-5 with --trainer).")] = None,
    options: Annotated[
        list[str] | None, option("lr=0.05", "An option of the trainer; may repeat.", "--set")
    ] = None,
    transfers: Annotated[
        str | None, option("tansig,tansig,purelin", "Each layer's transfer function.")
    ] = None,
    start: Annotated[Path | None, option("MODEL", "Continue from this model's net.")] = None,
    fis_input: Annotated[str | None, option("NAME", "Fit only this input.", "--input")] = None,
    encoding: Encoding = None,
    format: FigureFormat = "png",
) -> None:
    """Train a net on a variable, or on each input of a rule base, and prove its error."""
    from drivermodel import fitting
    from drivermodel.mapping.plan import defaults_for

    earlier = dm.load(start) if start else None
    if variable and variable.isdecimal() and not Path(variable).exists():
        raise InputError(f'"{variable}" is no variable; put commas between sizes: --hidden 20,7')
    if variable is None and isinstance(earlier, dm.Mapping):
        subject: Model = earlier
    else:
        subject = fitting.load_subject("yaw_rate" if variable is None else variable, encoding)
    subject = _narrowed(subject, fis_input, terms, span)
    settings = dm.Settings(
        trainer=_trainer(trainer, options or []),
        hidden=None if hidden is None else [_number("--hidden", n) for n in _split(hidden)],
        transfers=None if transfers is None else _split(transfers),
        samples=samples,  # type: ignore[arg-type]  # floats, so that 1e6 can be typed
        epochs=epochs,  # type: ignore[arg-type]
        goal=goal,
        tolerance=tolerance,
        seed=seed,
    )
    require_writable(out or Path(), fitting.file_names() if out else ())

    most = settings.epochs or defaults_for(settings)["epochs"]
    with progress_bar("training") as show:
        try:
            model = fitting.fit_model(
                subject, settings, earlier, lambda epoch, mse: show(epoch, most, f"mse {mse:.3g}")
            )
        except dm.FitInterrupted as interruption:
            if isinstance(subject, dm.RuleBase):  # of which one net alone is no result
                raise KeyboardInterrupt from None
            model = interruption.mapping

    runs, home = fitting.nets_of(model), out or unused_path("fit")
    limit = tolerance or (None if settings.trainer else USABLE_ERROR)
    try:
        failure = next(filter(None, (_failure(net, run, limit) for net, run in runs)), None)
        if failure != "interrupted":  # whose figures would keep the user waiting
            files = dm.save_fit(model, _folder(home, failure), format=format)
    except KeyboardInterrupt:
        failure = "interrupted"
    if failure == "interrupted":
        files = [_folder(home, failure) / "model.json"]
        model.save(files[0])

    for remark in fitting.remarks(model, settings):
        warn(remark) if as_json else print(f"warning: {in_options(remark)}")
    if as_json:
        print_json(_summary(model, runs, seed) | {"files": [str(path) for path in files]})
    else:
        print_facts(model.facts() | {"wrote": ", ".join(map(str, files))})
    if failure == "missed":
        print(f"missed: the worst error is above {limit:g}", file=sys.stderr)
    if failure:
        raise typer.Exit(INTERRUPTED if failure == "interrupted" else MISSED)


def _narrowed(
    subject: "Model", name: str | None, terms: int | None, span: tuple[float, float] | None
) -> "Model":
    """The subject as ``--input``, ``--terms`` and ``--range`` change it."""
    if name is not None:
        if not isinstance(subject, dm.RuleBase):
            raise InputError("--input chooses an input of a rule base, such as a .fis file")
        subject = subject.input(name)
    if isinstance(subject, dm.Variable | dm.Mapping):
        return subject.variable.respaced(terms, *(span or ()))
    if terms is not None or span:
        raise InputError("--terms and --range change one variable; choose it with --input")
    return subject


def _trainer(name: str | None, assignments: list[str]) -> "Trainer | str | None":
    if not assignments:
        return name
    if name is None or dm.Settings(trainer=name).trainer is None:
        raise InputError("--set changes an option of a named trainer; add one, as in --trainer lm")
    options = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f'--set takes NAME=VALUE, as in lr=0.05, not "{assignment}"')
        options[key.strip()] = _number(f"--set {key}", value)
    return dm.trainer(name, **options)


def _split(text: str) -> list[str]:
    """The items of ``20,7``, or of ``[20 7]`` as MATLAB writes it."""
    return text.strip("[]{}() ").replace(",", " ").split()


def _number(flag: str, text: str) -> Any:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise InputError(f'{flag}: "{text}" is not a number') from None


def _failure(mapping: "Mapping", run: "Run", limit: float | None) -> str | None:
    if run.stop in (dm.Stop.INTERRUPTED, dm.Stop.DIVERGED):
        return run.stop.value
    return "missed" if limit and mapping.worst_error > limit else None


def _folder(home: Path, failure: str | None) -> Path:
    """Where the files go: a failed run never replaces a result."""
    return unused_path(str(home / failure)) if failure and (home / "model.json").exists() else home


def _summary(
    model: "Mapping | RuleBase", runs: "list[tuple[Mapping, Run]]", seed: int
) -> dict[str, Any]:
    """The summary for ``--json``."""
    nets: list[dict[str, Any]] = [
        {"variable": net.name, "unit": net.variable.unit, "sizes": net.network.sizes, "seed": seed}
        | {k: getattr(run, k) for k in ("trainer", "stop", "message", "epochs", "error", "seconds")}
        | {k: getattr(net, k) for k in ("worst_error", "worst_at", "worst_term")}
        for net, run in runs
    ]
    if isinstance(model, dm.Mapping):
        return nets[0]
    return {
        "name": model.name,
        "nets": nets,
        "exact_inputs": [one.name for one in model.fuzzifiers if isinstance(one, dm.Variable)],
        "shifts": [shift._asdict() | {"proved": False} for shift in model.shifts],
        "holes": [hole._asdict() for hole in model.holes],
    }
