"""What a model learnt: its predictions beside the measurements, and how its terms moved."""

import numpy as np
from matplotlib.axes import Axes

from drivermodel.base.errors import InputError
from drivermodel.base.model import StoredModel
from drivermodel.fuzzy.outline import outline
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.sentences import position
from drivermodel.learning.tuning import variables
from drivermodel.learning.validation import Validation
from drivermodel.plots import terms
from drivermodel.plots.crowding import legend
from drivermodel.plots.look import COLORS, axis_label, drawing_on, say

_MOST_POINTS = 20_000


def prediction(model: StoredModel, ax: Axes | None = None, output: str | None = None) -> Axes:
    """Draw a learnt model's output and its target over time, with the held-out parts shaded.

    Several logs follow one another. The output is that of the model which never saw those parts.
    """
    validation = _validation_of(model)
    samples = validation.samples
    k = position("output", output, [one.name for one in model.outputs]) if output else 0
    along = 1.0 + np.flatnonzero(samples.kept) if samples.times is None else samples.times.copy()
    starts = np.cumsum(samples.lengths)[:-1]
    starts = starts[(starts > 0) & (starts < len(along))]
    if samples.times is not None:
        for start in starts:
            along[start:] += along[start - 1] - along[start]
    shown = slice(None, None, 1 + len(along) // _MOST_POINTS)
    x, held = along[shown], validation.held_out[shown]
    measured, predicted = samples.rows.y[shown, k], validation.predicted[shown, k]

    with drawing_on(ax, 7.0, 3.2) as ax:
        ax.plot(x, measured, color="0.6", linestyle="-", label=say("measured", "实测"))
        ax.plot(x, predicted, "-", color=COLORS[0], linewidth=0.8, label=say("predicted", "预测"))
        label = say("held out", "留出") if held.any() else None
        if validation.shuffled:
            ax.plot(x[held], measured[held], "o", color=COLORS[1], markersize=2.5, label=label)
        else:
            bands = ax.fill_between(x, 0, 1, where=held, transform=ax.get_xaxis_transform())
            bands.set(color=COLORS[4], alpha=0.25, linewidth=0, label=label)
        for start in starts:
            ax.axvline(along[start], color="0.25", linewidth=0.7, linestyle=":")
        ax.set_xlabel(say("Row", "行") if samples.times is None else say("Time (s)", "时间 (s)"))
        ax.set_ylabel(axis_label(model.outputs[k].name, model.outputs[k].unit))
        ax.margins(x=0)
        legend(ax)
    return ax


def learnt_terms(rules: RuleBase, ax: Axes | None = None, name: str | None = None) -> Axes:
    """Draw the terms of an input or a Mamdani output over its data, and dotted, before learning."""
    validation = _validation_of(rules)
    if validation.start is None:
        raise InputError("a net has no terms to draw")
    k = position("variable", name, [one.name for one in variables(rules)]) if name else 0
    old, new = variables(validation.start)[k], variables(rules)[k]
    with drawing_on(ax) as ax:
        if old != new:
            x = outline(old, 601)
            ax.plot(x, old(x), color="0.3", linestyle=":", linewidth=0.9)
        terms.variable(new, ax, [*validation.samples.rows.x.T, *validation.samples.rows.y.T][k])
        note = (
            say("dotted: before learning", "点线：学习前")
            if old != new
            else say("not moved", "未移动")
        )
        ax.set_xlabel(f"{ax.get_xlabel()}\n{note}")
    return ax


def _validation_of(model: StoredModel) -> Validation:
    if not isinstance(validation := getattr(model, "validation", None), Validation):
        raise InputError("this figure needs a model fresh from learn, as no file keeps the data")
    return validation
