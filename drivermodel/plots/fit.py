"""The paper's two figures of a fit: the error against epochs, and the mapping against its terms."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from drivermodel.base.errors import InputError, rounded_up
from drivermodel.fuzzy.outline import outline
from drivermodel.mapping.mapping import Mapping
from drivermodel.mapping.refined import RefinedRun
from drivermodel.neural.run import Run
from drivermodel.plots.crowding import legend
from drivermodel.plots.look import COLORS, drawing_on, say, typeset
from drivermodel.plots.terms import axes_below, draw_terms

_MARKS = 101
_STEPS = [1, 2, 5, 10]


def error(trained: Mapping | Run, ax: Axes | None = None) -> Axes:
    """Draw the training error of a mapping or a run, with the goal: the paper's Figure 2."""
    run = trained.run if isinstance(trained, Mapping) else trained
    if run is None:
        raise InputError(
            "only a mapping fresh from fit has a training history, and a model file keeps none; "
            "the fit's folder has it as error.png and history.csv, or draw plots.mapping instead"
        )
    if not isinstance(run, Run):
        raise InputError(f"this draws a mapping from fit, or a run from train; not {run!r:.60}")
    with drawing_on(ax) as ax:
        loss = say(
            f"Training {run.loss}", "训练均方误差" if run.loss == "mse" else "训练误差平方和"
        )
        marker = "o" if run.epochs == 0 else ""
        ax.plot(run.errors, marker=marker, label=f"{loss} ({run.trainer})")
        if run.validation_errors is not None:
            ax.plot(run.validation_errors, label=say(f"Validation {run.loss}", "验证误差"))
        if run.goal > 0:
            _draw_goal(ax, run.goal, say("Goal", "目标"), "--")
        if isinstance(run, RefinedRun):
            label = say("Worst error after each round", "每轮后的最大误差")
            ax.plot(*run.rounds.T, marker="o", markersize=3, linestyle="-", label=label)
            _draw_goal(ax, run.tolerance, say("Goal for the worst error", "最大误差的目标"), ":")
        ax.set(yscale="log", xlabel=say("Epoch", "训练步数"), ylabel=say("Error", "误差"))
        ax.xaxis.set_major_locator(MaxNLocator("auto", steps=_STEPS, integer=True, min_n_ticks=1))
        legend(ax)
    return ax


def _draw_goal(ax: Axes, level: float, name: str, dash: str) -> None:
    ax.axhline(level, color="0.25", linewidth=0.9, ls=dash, label=typeset(f"{name} {level:g}"))


def mapping(mapping: Mapping, ax: Axes | None = None, *, raw: bool = False) -> Axes:
    """Draw the terms as lines and the net's outputs as ``+``, above a panel of the residual.

    With ``raw`` the outputs are not held within [0, 1]. That is the paper's Figure 3.
    """
    if not isinstance(mapping, Mapping):
        raise InputError(f"this draws a mapping, as fit returns; not {mapping!r:.60}")
    variable, outputs = mapping.variable, mapping.raw if raw else mapping
    with drawing_on(ax, height=4.6) as ax:
        views = draw_terms(ax, variable)
        for view, span in views.items():
            marks = np.linspace(*span, _MARKS if view is ax else _MARKS // 3)
            marked = outputs(marks)
            for column, color in zip(marked.T, cycle(COLORS)):
                view.plot(marks, column, "+", color=color, markeredgewidth=0.8)
            view.set_ylim(min(marked.min(), 0) - 0.04, max(marked.max(), 1) + 0.04)

        (panel,) = axes_below(ax, 0.29)
        panel.sharex(ax)
        dense = np.union1d(outline(variable, 2001), mapping.worst_at)
        residual = outputs(dense) - variable(dense)
        for column, color in zip(residual.T, cycle(COLORS)):
            panel.plot(dense, column, color=color, linestyle="-", linewidth=0.8)
        panel.set(xlabel=ax.get_xlabel(), ylabel=say("Net − ideal", "残差"))
        ax.set_xlabel("")
        ax.tick_params(labelbottom=False)

        worst = np.abs(residual).max() if raw else mapping.worst_error
        panel.set_ylim(-1.15 * (worst or 1), 1.15 * (worst or 1))
        bounds = panel.hlines([-worst, worst], dense[0], dense[-1], "0.25", ":", linewidth=0.8)
        name = say("Largest shown", "图中最大误差") if raw else say("Worst error", "最大误差")
        keys = {
            say("Ideal", "理想"): Line2D([], [], color="0.25"),
            say("Net", "网络"): Line2D([], [], color="0.25", marker="+", linestyle=""),
            typeset(f"{name} {rounded_up(worst)}"): bounds,
        }
        legend(panel, keys.values(), keys, handlelength=1, columnspacing=0.8)
    return ax
