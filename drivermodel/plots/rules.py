"""The control surface of a rule base."""

from collections import abc
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from mpl_toolkits.mplot3d import Axes3D  # type: ignore[import-untyped]
from numpy.typing import NDArray

from drivermodel.base.arrays import Floats
from drivermodel.base.columns import Values
from drivermodel.base.errors import InputError, require_count, require_number
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.sentences import position
from drivermodel.plots.crowding import legend
from drivermodel.plots.look import axis_label, drawing_on, literal, say

_POINTS = 121
_MOST_DOTS = 2000
_DOTS: dict[str, Any] = {"ls": "", "marker": "o", "ms": 2, "mfc": "k", "mec": "w", "mew": 0.25}
_HOLE: dict[str, Any] = {"facecolor": "0.95", "edgecolor": "0.55", "hatch": "////", "linewidth": 0}

Mask = NDArray[np.bool_]


def surface(
    rules: RuleBase,
    ax: Axes | None = None,
    output: str | int | None = None,
    hold: abc.Mapping[str, float] | None = None,
    data: Values = None,
) -> Axes:
    """Draw an output, by default the first, over the first two inputs that ``hold`` leaves free.

    One free input gives a curve, and two give filled contours, or a surface on 3-D axes. Holes are
    hatched, and ``data`` is dots. Further inputs stay at the data's median, or else in the middle.
    """
    names = [variable.name for variable in rules.inputs]
    hold = {} if hold is None else hold
    held = {position("input", name, names): require_number(name, x) for name, x in hold.items()}
    free = [j for j in range(len(names)) if j not in held][:2]
    if not free or not rules.outputs:
        raise InputError("a control surface needs an output, and an input that is not held")
    if isinstance(output, str):
        output = position("output", output, [v.name for v in rules.outputs])
    shown = require_count("output", output or 0, 0, len(rules.outputs) - 1)
    rows = rules.rows([] if data is None else data)
    rows = rows[np.isfinite(rows).all(axis=1)]
    usual = np.median(rows, axis=0) if len(rows) else [(v.low + v.high) / 2 for v in rules.inputs]
    point = [held.get(j, x) for j, x in enumerate(usual)]

    swept, result = [rules.inputs[j] for j in free], rules.outputs[shown]
    grids = np.meshgrid(*(np.linspace(v.low, v.high, _POINTS) for v in swept))
    x = np.tile(point, (grids[0].size, 1))
    x[:, free] = np.column_stack([grid.ravel() for grid in grids])
    heights = rules.infer(x)[:, shown].reshape(grids[0].shape)
    holes = np.isnan(heights)
    heights[holes] = (result.low + result.high) / 2

    with drawing_on(ax, 5.0, 3.8) as ax:
        labels = [axis_label(v.name, v.unit) for v in (*swept, result)]
        fixed = [f"{name} = {point[j]:.4g}" for j, name in enumerate(names) if j not in free]
        ax.set(xlabel=labels[0], ylabel=labels[1], title=literal(", ".join(fixed)))
        dots = rows[:: 1 + len(rows) // _MOST_DOTS, free].T
        marks: dict[str, Any] = _DOTS | {"label": say("data", "数据") if len(rows) else None}
        if len(free) == 1:
            along = ax.get_xaxis_transform()
            ax.plot(*grids, heights)
            ax.fill_between(grids[0], 0, 1, where=holes, transform=along, **_HOLE)
            ax.plot(*dots, np.full(dots.shape[1], 0.02), transform=along, **marks)
        elif isinstance(ax, Axes3D):
            _draw_relief(ax, grids, heights, holes, labels[2])
            ax.plot(*dots, zs=heights.min(), **marks)
        else:
            _draw_contours(ax, grids, heights, holes, labels[2])
            ax.plot(*dots, **marks)
        ax.set_xlim(swept[0].low, swept[0].high)
        keys: list[Any] = [ax.lines[-1]] * bool(len(rows))
        keys += [Patch(label=say("no rule fires", "无规则激活"), **_HOLE)] * bool(holes.any())
        if keys:
            legend(ax, keys, [key.get_label() for key in keys])
    return ax


def _draw_contours(
    ax: Axes, grids: Sequence[Floats], heights: Floats, holes: Mask, label: str
) -> None:
    bands = ax.contourf(*grids, heights, levels=14)
    ax.figure.colorbar(bands, ax=ax, label=label)
    if holes.any():
        paint = {"colors": _HOLE["facecolor"], "hatches": [_HOLE["hatch"]]}
        ax.contourf(*grids, holes, levels=[0.5, 1.5], **paint).set(**_HOLE)
    ax.set_ylim(grids[1].min(), grids[1].max())
    ax.grid(False)


def _draw_relief(
    ax: Axes3D, grids: Sequence[Floats], heights: Floats, holes: Mask, label: str
) -> None:
    mesh = {"rcount": 61, "ccount": 61, "linewidth": 0}
    ax.plot_surface(*grids, np.where(holes, np.nan, heights), cmap="cividis", **mesh)
    if holes.any():
        ax.plot_surface(*grids, np.where(holes, heights, np.nan), shade=False, **mesh).set(**_HOLE)
    ax.set(zlabel=label)
    ax.locator_params(nbins=5)
    ax.view_init(30, -127.5)  # as MATLAB views it
    ax.set_box_aspect(None, zoom=0.85)  # the layout leaves no room for the z label
