"""Figures 2 and 3: the training error and the mapping, by each of the paper's four trainers."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

import drivermodel as dm
from experiments import Figures, Job, Numbers, table
from experiments.paper import _case as case
from experiments.paper._case import GOAL, LM, LM_EPOCHS, TRAINERS, YAW, Floats

STRETCHES = 400


def compute(job: Job) -> Numbers:
    fits, curves = {}, []
    for trainer in TRAINERS:
        limit = (LM_EPOCHS if trainer == LM else case.MILLION) // (200 if job.quick else 1)
        hidden = (case.WIDE, case.SECOND_LAYER)
        mapping = dm.fit(YAW, trainer=trainer, hidden=hidden, epochs=limit, goal=GOAL, seed=0)
        run = mapping.run
        assert run
        fits[trainer] = {
            "stop": run.stop.value,
            "epochs": run.epochs,
            "error": run.error,
            "worst_error": mapping.worst_error,
            "transfers": run.network.transfers,
            "layers": run.network.layers,
        }
        curves.append(_envelope(run.errors).assign(trainer=trainer))
    return {"curves": pd.concat(curves), "fits": fits}


def _envelope(errors: Floats) -> pd.DataFrame:
    """The ends, and the least and greatest error of each short stretch: it draws the same."""
    curve = pd.Series(errors, name="error").rename_axis("epoch")
    stretches = curve.groupby(curve.index * STRETCHES // len(curve))
    kept = np.unique([0, *stretches.idxmin(), *stretches.idxmax(), len(curve) - 1])
    return curve.iloc[kept].reset_index()


def draw(numbers: Numbers) -> Figures:
    error, mapping = dm.plots.figure(), dm.plots.figure(height=4.6)
    _draw_error(error.add_subplot(), numbers, LM)
    _draw_mapping(mapping.add_subplot(), numbers, LM)
    errors, mappings = dm.plots.figure(9, 6), dm.plots.figure(9, 7.6)
    for ax, trainer in zip(_draw_quarters(errors), TRAINERS, strict=True):
        _draw_error(ax, numbers, trainer)
        ax.set_ylim(GOAL / 3, 10 ** np.ceil(np.log10(numbers["curves"]["error"].max())))
    for ax, trainer in zip(_draw_quarters(mappings), TRAINERS, strict=True):
        _draw_mapping(ax, numbers, trainer)
    return {
        "figure2": error,
        "figure3": mapping,
        "figure2_trainers": errors,
        "figure3_trainers": mappings,
    }


def _draw_quarters(figure: Figure) -> list[Axes]:
    """A titled panel for each trainer, with room to grow panels of its own."""
    places = dm.plots.panels(figure, len(TRAINERS), columns=2)
    panels = []
    for ax, trainer in zip(places, TRAINERS, strict=True):
        place = ax.get_subplotspec()
        assert place
        ax.remove()
        part = figure.add_subfigure(place)
        part.suptitle(case.describe_trainer(trainer), fontsize="large")
        panels.append(part.add_subplot())
    return panels


def _draw_error(ax: Axes, numbers: Numbers, trainer: str) -> None:
    fit, curve = numbers["fits"][trainer], case.of(numbers["curves"], trainer)
    errors = np.interp(np.arange(fit["epochs"] + 1), curve["epoch"], curve["error"])
    unsaved = np.full_like(errors, np.nan)
    run = dm.Run(
        dm.Network(fit["layers"], fit["transfers"]), fit["error"], dm.Stop(fit["stop"]),
        message="", trainer=trainer, loss="mse", goal=GOAL, seconds=np.nan,
        errors=errors, gradients=unsaved, rates=unsaved,
    )  # fmt: skip
    dm.plots.error(run, ax).xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    if trainer != LM:
        ax.set_xticks(np.linspace(0, run.epochs, 3))


def _draw_mapping(ax: Axes, numbers: Numbers, trainer: str) -> None:
    fit = numbers["fits"][trainer]
    dm.plots.mapping(dm.Mapping(YAW, dm.Network(fit["layers"], fit["transfers"])), ax, raw=True)
    ax.figure.axes[-1].set_xlabel(case.describe_yaw())


def describe(numbers: Numbers) -> dict[str, str]:
    rows = [
        {
            "Trainer": f"{case.NAMES[trainer]} (`{trainer}`)",
            "Epochs": fit["epochs"],
            "Reached the goal": "yes" if fit["stop"] == dm.Stop.GOAL else "no",
            "Training mse": case.describe_number(fit["error"]),
            "Worst error": case.describe_number(fit["worst_error"]),
        }
        for trainer, fit in numbers["fits"].items()
    ]
    return {"fits": table(pd.DataFrame(rows))}
