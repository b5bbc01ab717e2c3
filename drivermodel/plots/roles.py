"""The role of each varied setting in a study's figures: colour, dash or panel, and never two."""

import math
from typing import TYPE_CHECKING, Any, Protocol

from drivermodel.plots.look import COLORS, DASHES, axis_label, current_look, literal, say, typeset

if TYPE_CHECKING:
    import pandas as pd

#: A marker goes with each colour, to tell the lines apart in grey.
MARKERS = "osD^vPX"
_MOST_DASHES, _MOST_PANELS = 4, 9
_PANEL_MM = 40
_CHINESE = {
    "variable": "变量", "terms": "语言值个数", "hidden": "隐层神经元数", "trainer": "训练算法",
    "transfers": "传递函数", "cascade": "级联", "init": "初始权值", "samples": "样本数",
    "noise": "噪声", "max_epochs": "最大训练步数", "goal": "目标", "tolerance": "容差",
    "lr": "学习率", "mc": "动量因子", "epochs_to_goal": "达到目标的步数",
    "worst_error": "最大误差", "test_error": "测试均方误差",
}  # fmt: skip


class Studied(Protocol):
    """What the figures need of a study's ``Results``."""

    factors: list[str]

    @property
    def ranking(self) -> "pd.DataFrame": ...
    def heading(self, column: str) -> str: ...
    def spread(self, *columns: str) -> "pd.DataFrame": ...
    def band(self, setting: int) -> "pd.DataFrame": ...


def title(results: Studied, column: object) -> str:
    """The name of a setting or a measure, in the figure's language."""
    heading = results.heading(str(column))
    return say(heading, _CHINESE.get(str(column), heading))


def value_text(value: object) -> str:
    """A setting's value as a label."""
    return typeset(f"{value:g}") if isinstance(value, float) else literal(str(value))


def setting_text(results: Studied, column: str, value: object) -> str:
    """One value, with the name of its setting unless it speaks for itself."""
    if column in ("variable", "trainer"):
        return axis_label(str(value))
    return f"{title(results, column)} {value_text(value)}"


class Roles:
    """The trainer, or else the setting with most values, is the colour. The next is the dash.

    The others make the panels. ``rows`` holds the best settings that fit, in the grid's order.
    """

    def __init__(self, results: Studied) -> None:
        lacking = {c: say("none", "无") for c in results.factors}  # as LM has no learning rate
        rows = results.ranking.astype(dict.fromkeys(lacking, object)).fillna(lacking)
        counts = rows[results.factors].nunique()
        by_need = sorted(results.factors, key=lambda c: (c != "trainer", -counts[c]))
        self.colour = by_need[:1]
        self.dash = [c for c in by_need[1:] if counts[c] <= _MOST_DASHES][:1]
        self.panels = [c for c in results.factors if c not in self.colour + self.dash]
        for role, most in ((self.colour, len(COLORS)), (self.panels, _MOST_PANELS)):
            if role:
                rows = rows[rows.groupby(role, sort=False).ngroup() < most]
        self.rows = rows.sort_index()

    def by_panel(self) -> list["pd.DataFrame"]:
        """The rows of each panel."""
        return [rows for _, rows in self.rows.groupby(self.panels or (lambda _: 0), sort=False)]

    def panel_grid(self) -> tuple[int, int]:
        """The rows and columns of panels. If it can, the last setting changes along a row."""
        in_pairs = not self.panels or self.rows[self.panels[-1]].nunique() in (2, 4)
        count, room = len(self.by_panel()), (current_look().width or 500) // _PANEL_MM
        columns = min(count, 2 if in_pairs else 3, int(room))
        return math.ceil(count / columns), columns

    def styles(self, column: str) -> dict[Any, dict[str, Any]]:
        """How to draw each value of the colour's or the dash's column."""
        values = enumerate(self.rows[column].unique())
        if column in self.colour:
            return {value: {"color": COLORS[k], "marker": MARKERS[k]} for k, value in values}
        return {value: {"linestyle": DASHES[k]} for k, value in values}
