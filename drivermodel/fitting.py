"""The main job, end to end: from the name of a variable or a rule base to a folder of results."""

import csv
import io
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from drivermodel.base.errors import InputError, InputWarning
from drivermodel.base.files import PathLike, csv_text, write_files
from drivermodel.base.model import Model
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.variable import Fuzzifier, Variable
from drivermodel.io.models import load
from drivermodel.io.variables import load_variable
from drivermodel.mapping.corners import why_no_net
from drivermodel.mapping.fits import fit_rules, fit_variable
from drivermodel.mapping.mapping import Mapping
from drivermodel.mapping.plan import Plan
from drivermodel.mapping.settings import Settings
from drivermodel.neural.network import Network
from drivermodel.neural.run import Run
from drivermodel.neural.trainers import Trainer
from drivermodel.neural.training import Progress

_FIGURES = ("error", "mapping", "surface")
_MOST_PANELS = 8


def fit(
    variable: Variable | RuleBase | PathLike = "yaw_rate",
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
) -> Any:
    """Train a net to stand in for a variable, or put one behind each input of a rule base.

    A variable gives a ``Mapping``, and a rule base a ``RuleBase``. Either may be named by its file,
    and a preset by its name. Ctrl-C raises ``FitInterrupted``, with the mapping so far.

    ==========  ===================================================================================
    trainer     A trainer or its name, run exactly, on even samples, as in the paper. Its
                ``options``, such as ``lr``, are keywords too. Default: the refined fit.
    hidden      Neurons in each hidden layer. Default: follows the terms; (20, 7) for the paper's.
    transfers   A transfer function for each layer. Default: tansig, and purelin outputs.
    cascade     Whether each layer also reads the input and all earlier layers.
    init        "nguyen-widrow" (default), "uniform", or "corners" (the refined fit's default).
    samples     Even samples: 101. The refined fit adds these to its own, and by default none.
    noise       The standard deviation of Gaussian noise on the targets.
    epochs      At most this many: 1000, or 5000 over all rounds of the refined fit.
    goal        The mse to stop at: 1e-5. The refined fit meets yours as well as its tolerance.
    tolerance   The worst error that the refined fit must prove: 0.001.
    seed        Covers the initial weights, the noise and the order of samples.
    start       An earlier net to continue from.
    progress    A function that is told the epoch and its mse as training goes on.
    ==========  ===================================================================================

    >>> fit("yaw_rate", hidden=(20, 7), seed=0).worst_error <= 0.001
    True
    """
    settings = Settings(
        trainer, hidden, transfers, cascade, init, samples, noise, epochs, goal, tolerance, seed
    ).with_options(options)
    subject = variable if isinstance(variable, Model) else load_subject(variable)
    model = fit_model(subject, settings, start, progress)
    for remark in remarks(model, settings):
        warnings.warn(remark, InputWarning, stacklevel=2)
    return model


def load_subject(spec: PathLike, encoding: str | None = None) -> Model:
    """What is to be fitted. Any name but a model's is taken for a variable's."""
    is_model = Path(spec).suffix.lower() in (".fis", ".json") or Path(spec, "model.json").exists()
    return load(spec, encoding=encoding) if is_model else load_variable(spec)


def fit_model(
    subject: Model, settings: Settings, start: Model | None, progress: Progress | None
) -> Mapping | RuleBase:
    """What ``fit`` does, without its warnings."""
    network = start.network if isinstance(start, Mapping) else start
    if not isinstance(network, Network | None):
        raise InputError(f"`start=` needs one net or a mapping, not {start!r:.80}")
    if isinstance(subject, Fuzzifier):
        plan = Plan.for_variable(settings, subject.variable, network)
        return fit_variable(subject.variable, plan, network, progress)
    if not isinstance(subject, RuleBase):
        raise InputError(f"fit needs a variable or a rule base, not {subject!r:.80}")
    if network:
        raise InputError("`start=` continues one net, so fit one input of the rules with it")
    return fit_rules(subject, settings, progress)


def remarks(model: Mapping | RuleBase, settings: Settings) -> list[str]:
    """What a user must be told of a fresh fit: unreliable nets, and inputs that got none."""
    advice = "try another seed, or leave out `trainer=` for the refined fit"
    if settings.trainer is None:
        advice = "allow more epochs or neurons, or use the exact terms"
    reasons = filter(None, map(why_no_net, model.inputs))
    kept = [f"an input keeps its exact terms, because {reason}" for reason in reasons]
    return [f"{model.caution}; {advice}", *kept] if model.caution else kept


def nets_of(model: Mapping | RuleBase) -> list[tuple[Mapping, Run]]:
    """Each net of a fresh fit, with its history."""
    nets: Any = model.nets if isinstance(model, RuleBase) else [model]
    if not all(net.run for net in nets):
        raise InputError("a loaded model has no history to write; use its save method")
    return [(net, net.run) for net in nets]


def file_names() -> list[str]:
    """Every file that ``save_fit`` may write or remove."""
    from drivermodel.plots import FORMATS

    figures = [f"{name}.{form}" for name in _FIGURES for form in FORMATS]
    return ["model.json", "history.csv", *figures]


def save_fit(
    mapping: Mapping | RuleBase, folder: PathLike, *, format: str = "png", lang: str | None = None
) -> list[Path]:
    """Write a fresh fit's model file, its figures and its history, all or none.

    Figures that the folder holds in other formats are drawn anew too, so that none is stale.
    """
    from drivermodel import plots

    earlier = file_names() if Path(folder, "model.json").exists() else []
    contents: dict[str, str | bytes | None] = dict.fromkeys(earlier)  # gone unless written anew
    contents |= {"model.json": mapping.to_json(), "history.csv": _history_csv(mapping)}
    with plots.style(lang):
        for name, figure in _figures(mapping).items():
            for form in dict.fromkeys([format, *plots.FORMATS]):
                if form == format or Path(folder, f"{name}.{form}").exists():
                    contents[f"{name}.{form}"] = plots.render(figure, form)
    return write_files(folder, contents)


def _figures(model: Mapping | RuleBase) -> dict[str, Any]:
    """By their files' names, with a panel for each net or output."""
    from drivermodel import plots

    nets, figures = nets_of(model)[:_MOST_PANELS], {}

    def panels(name: str, height: float, count: int) -> list[Any]:
        figures[name] = plots.figure(height=height * count)
        return plots.panels(figures[name], count, 1)

    if nets:
        for (net, _), ax in zip(nets, panels("mapping", 4.6, len(nets)), strict=True):
            plots.mapping(net, ax)
        for (net, run), ax in zip(nets, panels("error", 3.6, len(nets)), strict=True):
            plots.error(run, ax)
            if isinstance(model, RuleBase):
                ax.set_ylabel(f"{ax.get_ylabel()}: {plots.axis_label(net.name)}")
    if isinstance(model, RuleBase) and model.outputs:
        for k, ax in enumerate(panels("surface", 4.2, min(len(model.outputs), _MOST_PANELS))):
            plots.surface(model, ax, k)
    return figures


def _history_csv(model: Mapping | RuleBase) -> str:
    """A row for each epoch. For a rule base, each row ends with the name of its input."""
    rows: list[list[object]] = [["epoch", "error", "gradient", "rate", "input"]]
    for net, run in nets_of(model):
        curves = np.column_stack([run.errors, run.gradients, run.rates]).tolist()
        rows += [[epoch, *numbers, csv_text(net.name)] for epoch, numbers in enumerate(curves)]
    if not isinstance(model, RuleBase):
        rows = [row[:-1] for row in rows]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
