"""The ranking as people read it: in the terminal, in the report and in a thesis."""

import html
import math
import re

import pandas as pd

from drivermodel.study.case import cell_text

_HEADINGS = {
    "hidden": "Hidden neurons", "init": "Initial weights", "max_epochs": "Epoch limit",
    "lr": "Learning rate", "mc": "Momentum", "test_error": "Test mse",
}  # fmt: skip
_POWER = re.compile(r"(?<![\w.])(\d(?:\.\d+)?)e\+?(-?)0*(\d+)(?![\w.])")
_LATEX = {sign: "\\" + sign for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "–": "--",
}  # fmt: skip


def heading(column: str) -> str:
    return _HEADINGS.get(column) or column.replace("_", " ").capitalize()


def readable(ranking: pd.DataFrame, varied: list[str], error: str) -> pd.DataFrame:
    """Rows of a ranking as text. The goal gets columns only if some run reached it."""

    def cells(form: str, *columns: str) -> list[str]:
        rows = zip(*(ranking[column] for column in columns), strict=True)
        return ["never" if math.isinf(row[0]) else form.format(*row) for row in rows]

    marks = ranking["tied_with_best"].map({True: "*", False: ""})
    table = {"Rank": list(ranking["rank"].astype(str) + marks)}
    for column in varied or ["trainer"]:
        table[heading(column)] = ["–" if pd.isna(x) else cell_text(x) for x in ranking[column]]
    if ranking["successes"].any():
        table["Reached goal"] = cells("{}/{}", "successes", "runs")
        table["Epochs to goal"] = cells("{:,.0f}", "epochs_if_reached")
        table["Seconds to goal"] = cells("{:.2g}", "seconds_if_reached")
    table[heading(error)] = cells("{:#.3g}", f"{error}_median")
    table["Its quartiles"] = cells("{:#.2g} to {:#.2g}", f"{error}_q1", f"{error}_q3")
    table["Best run"] = cells("{}", "best_run")
    return pd.DataFrame(table, ranking.index).rename_axis("Row")


def in_latex(text: str) -> str:
    r"""Text that LaTeX prints as it stands, with powers of ten typeset.

    >>> print(in_latex("a_y 100% 2.5e-05"))
    a\_y 100\% $2.5 \times 10^{-5}$
    """
    return _POWER.sub(r"$\1 \\times 10^{\2\3}$", text.translate(str.maketrans(_LATEX)))


def in_html(text: str) -> str:
    """The same for a web page."""
    return _POWER.sub(r"\1 × 10<sup>\2\3</sup>", html.escape(text)).replace("<sup>-", "<sup>−")
