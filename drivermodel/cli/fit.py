"""``drivermodel fit``."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import drivermodel as dm
from drivermodel.base.errors import InputError, rounded_up
from drivermodel.base.files import require_writable, unused_path
from drivermodel.cli.figures import FigureFormat, draws
from drivermodel.cli.terminal import (
    INTERRUPTED,
    MISSED,
    AsJson,
    print_json,
    progress_bar,
    warn,
)

if TYPE_CHECKING:
    from drivermodel import Mapping, Network, Run, Trainer, Variable

#: Without --tolerance, a refined fit that ends above this has missed.
USABLE_ERROR = 0.01
ALARMING_ERROR = 0.1


def _option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


@draws
def fit(
    variable: Annotated[
        str | None, typer.Argument(help="A preset (default: yaw_rate), variable file or .fis file.")
    ] = None,
    hidden: Annotated[str | None, _option("20,7", "Neurons in each hidden layer.")] = None,
    trainer: Annotated[
        str | None,
        _option("NAME", "bp, momentum, adaptive, lm, or a MATLAB name. Default: the refined fit."),
    ] = None,
    seed: Annotated[int, _option("N", "Seed of the initial weights (default: 0).")] = 0,
    out: Annotated[Path | None, _option("DIR", "Default: a new folder fit, fit-2, ...")] = None,
    as_json: AsJson = False,
    terms: Annotated[int | None, _option("N", "Use this many evenly spaced terms.")] = None,
    span: Annotated[
        tuple[float, float] | None, _option("LOW HIGH", "Stretch to this range.", "--range")
    ] = None,
    tolerance: Annotated[float | None, _option("E", "Worst error allowed (0.002).")] = None,
    samples: Annotated[float | None, _option("N", "Even samples (101 with --trainer).")] = None,
    epochs: Annotated[float | None, _option("N", "Epoch limit (1000 with --trainer).")] = None,
    goal: Annotated[float | None, _option("E", "Goal for the mse (1e-5 with --trainer).")] = None,
    options: Annotated[
        list[str] | None, _option("lr=0.05", "An option of the trainer; may repeat.", "--set")
    ] = None,
    transfers: Annotated[
        str | None, _option("tansig,tansig,purelin", "Each layer's transfer function.")
    ] = None,
    start: Annotated[Path | None, _option("MODEL", "Continue from this model's net.")] = None,
    fis_input: Annotated[str | None, _option("NAME", "The .fis input to fit.", "--input")] = None,
    format: FigureFormat = "png",
) -> None:
    """Train a net on a variable, bound its error, and draw it."""
    from drivermodel.mapping.plan import Plan

    earlier = dm.load(start) if start else None
    if not isinstance(earlier, dm.Mapping | dm.Network | None):
        raise InputError(f"{start} holds no net to start from")
    target = _variable(variable, fis_input, earlier).respaced(terms, *(span or ()))
    settings: dict[str, Any] = {
        "trainer": _trainer(trainer, options or []),
        "hidden": None if hidden is None else [_number("--hidden", n) for n in _split(hidden)],
        "transfers": None if transfers is None else _split(transfers),
        "samples": samples,
        "epochs": epochs,
        "goal": goal,
        "tolerance": tolerance,
        "seed": seed,
    }
    plan = Plan.for_variable(dm.Settings(**settings), target, getattr(earlier, "network", earlier))
    require_writable(out or Path())

    with progress_bar("training") as show:
        try:
            mapping = dm.fit(
                target,
                start=earlier,
                progress=lambda epoch, error: show(epoch, plan.epochs or 0, f"mse {error:.3g}"),
                **settings,
            )
        except dm.FitInterrupted as interruption:
            mapping = interruption.mapping
    assert mapping.run is not None

    limit = tolerance or (USABLE_ERROR if plan.refined else None)
    home = out or unused_path("fit")
    try:
        failure = _failure(mapping, mapping.run, limit)
        if failure != "interrupted":  # whose figures would keep the user waiting
            files = dm.save_fit(mapping, _folder(home, failure), format=format)
    except KeyboardInterrupt:
        failure = "interrupted"
    if failure == "interrupted":
        files = [_folder(home, failure) / "model.json"]
        mapping.save(files[0])
    _report(mapping, mapping.run, files, as_json)
    if failure == "missed":
        print(f"missed: the worst error is above {limit:g}", file=sys.stderr)
    if failure:
        raise typer.Exit(INTERRUPTED if failure == "interrupted" else MISSED)


def _variable(
    source: str | None, fis_input: str | None, earlier: "Mapping | Network | None"
) -> "Variable":
    if source and source.isdecimal() and not Path(source).exists():
        raise InputError(
            f'"{source}" is no variable; put commas between sizes, as in --hidden 20,7'
        )
    if source and Path(source).suffix.lower() == ".fis":
        rules = dm.read_fis(source)
        if fis_input is None and len(rules.inputs) > 1:
            names = ", ".join(f'"{variable.name}"' for variable in rules.inputs)
            raise InputError(f"{source} has the inputs {names}; choose one with --input")
        return rules.inputs[0] if fis_input is None else rules.input(fis_input)
    if fis_input is not None:
        raise InputError("--input chooses an input of a .fis file, but none is given")
    if source is None and isinstance(earlier, dm.Mapping):
        return earlier.variable
    return dm.load_variable("yaw_rate" if source is None else source)


def _trainer(name: str | None, assignments: list[str]) -> "Trainer | str | None":
    if not assignments:
        return name
    if name is None or dm.Settings(trainer=name).trainer is None:
        raise InputError("--set changes an option of a named trainer; add one, as in --trainer lm")
    options = {}
    for assignment in assignments:
        option, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f'--set takes NAME=VALUE, as in lr=0.05, not "{assignment}"')
        options[option.strip()] = _number(f"--set {option}", value)
    return dm.trainer(name, **options)


def _split(text: str) -> list[str]:
    """The items of ``20,7``, or of ``[20 7]`` as MATLAB writes it."""
    return text.strip("[]{}() ").replace(",", " ").split()


def _number(option: str, text: str) -> float:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise InputError(f'{option}: "{text}" is not a number') from None


def _failure(mapping: "Mapping", run: "Run", limit: float | None) -> str | None:
    if run.stop in (dm.Stop.INTERRUPTED, dm.Stop.DIVERGED):
        return run.stop.value
    return "missed" if limit and mapping.worst_error > limit else None


def _folder(home: Path, failure: str | None) -> Path:
    """Where the files go: a failed run never replaces a result."""
    return unused_path(str(home / failure)) if failure and (home / "model.json").exists() else home


def _report(mapping: "Mapping", run: "Run", files: list[Path], as_json: bool) -> None:
    variable = mapping.variable
    unit = f" {variable.unit}" if variable.unit else ""
    worst, alarm = rounded_up(mapping.worst_error), None
    if mapping.worst_error > ALARMING_ERROR:
        alarm = f"this net is unreliable: a membership is off by up to {worst}"
        if run.trainer != "refined":
            alarm += "; try another seed, or leave out --trainer for the refined fit"
    if as_json:
        if alarm:
            warn(alarm)
        print_json(
            {
                "variable": variable.name,
                "unit": variable.unit,
                "sizes": mapping.network.sizes,
                "trainer": run.trainer,
                "seed": mapping.origin.settings.seed if mapping.origin else None,
                "stop": run.stop.value,
                "message": run.message,
                "epochs": run.epochs,
                "error": run.error,
                "worst_error": mapping.worst_error,
                "worst_at": mapping.worst_at,
                "worst_term": mapping.worst_term,
                "seconds": run.seconds,
                "files": [str(path) for path in files],
            }
        )
        return
    if alarm:
        print(f"warning: {alarm}")
    print(
        f"{variable.name}: {len(variable.terms)} terms from {variable.low:g} to "
        f"{variable.high:g}{unit}; net {mapping.network}; trainer {run.trainer}",
        run.message,
        f"training mse {run.error:.3g}, after {run.seconds:.2g} s",
        f"worst error  {worst}, proved over the whole range; "
        f"in {mapping.worst_term} at {mapping.worst_at:.4g}{unit}",
        f"wrote {', '.join(map(str, files))}",
        sep="\n",
    )
