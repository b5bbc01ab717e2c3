"""The main job, end to end: from a variable's name to a folder of results."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from drivermodel.base.errors import InputError, InputWarning
from drivermodel.base.files import PathLike, write_files
from drivermodel.fuzzy.variable import Variable
from drivermodel.io.variables import load_variable
from drivermodel.mapping.fits import fit_variable
from drivermodel.mapping.mapping import Mapping
from drivermodel.mapping.plan import Plan
from drivermodel.mapping.settings import Settings
from drivermodel.neural.network import Network
from drivermodel.neural.run import Run
from drivermodel.neural.trainers import Trainer
from drivermodel.neural.training import Progress


def fit(
    variable: Variable | PathLike = "yaw_rate",
    *,
    trainer: Trainer | str | None = None,
    hidden: Sequence[int] | int | None = None,
    transfers: Sequence[str] | None = None,
    cascade: bool = False,
    init: str | None = None,
    samples: int | None = None,
    noise: float = 0.0,
    epochs: int | None = None,
    goal: float | None = None,
    tolerance: float | None = None,
    seed: int = 0,
    start: Mapping | Network | None = None,
    progress: Progress | None = None,
    **options: float,
) -> Mapping:
    """Train a net to stand in for a variable, a preset's name or a variable file.

    Without a ``trainer`` this is the refined fit, which stops once its worst error is proved to be
    within ``tolerance``. With one, it runs exactly that trainer on even samples, as the paper did.
    ``Settings`` lists all settings. ``start`` continues from an earlier net. Ctrl-C raises
    ``FitInterrupted``, with the mapping so far.

    >>> fit("yaw_rate", hidden=(20, 7), seed=0).worst_error <= 0.002
    True
    """
    settings = Settings(
        trainer, hidden, transfers, cascade, init, samples, noise, epochs, goal, tolerance, seed
    ).with_options(options)
    variable, network = load_variable(variable), getattr(start, "network", start)
    plan = Plan.for_variable(settings, variable, network)
    mapping = fit_variable(variable, plan, network, progress)
    if mapping.caution:
        advice = "allow more `epochs=`" if plan.refined else "leave out `trainer=`"
        warnings.warn(f"{mapping.caution}; {advice}", InputWarning, stacklevel=2)
    return mapping


def save_fit(
    mapping: Mapping, folder: PathLike, *, format: str = "png", lang: str | None = None
) -> list[Path]:
    """Write a fresh fit's model file, its two figures and its history, all or none.

    Figures that the folder holds in other formats are drawn anew too, so that none is stale.
    """
    from drivermodel import plots

    run = mapping.run
    if run is None:
        raise InputError("a loaded mapping has no history to write; use mapping.save")
    with plots.style(lang):
        errors, memberships = plots.figure(), plots.figure(height=4.6)
        plots.error(run, errors.add_subplot())
        plots.mapping(mapping, memberships.add_subplot())
        figures = {
            f"{name}.{form}": plots.render(figure, form)
            for name, figure in (("error", errors), ("mapping", memberships))
            for form in dict.fromkeys([format, *plots.FORMATS])
            if form == format or Path(folder, f"{name}.{form}").exists()
        }
    texts = {"model.json": mapping.to_json(), "history.csv": _history_csv(run)}
    return write_files(folder, {**texts, **figures})


def _history_csv(run: Run) -> str:
    curves = run.errors.tolist(), run.gradients.tolist(), run.rates.tolist()
    rows = map("{},{!r},{!r},{!r}\n".format, range(run.epochs + 1), *curves)
    return "epoch,error,gradient,rate\n" + "".join(rows)
