"""The scripts behind every figure in ``figures/``; ``python -m experiments --help`` runs them.

A script is a module in ``paper/`` or ``lectures/``, or is ``driver.py`` or ``learning.py``. The
first line of its docstring says what it shows. It uses only the public names of ``drivermodel``,
and defines::

    def compute(job: Job) -> Numbers:
        return {"curve": pd.DataFrame(...), "seeds": 3 if job.quick else 100}

    def draw(numbers: Numbers) -> Figures:
        figure = dm.plots.figure()
        ...
        return {"name": figure}

    def describe(numbers: Numbers) -> dict[str, str]:  # optional: Markdown for the docs
        return {"summary": table(numbers["curve"]), "seeds": f"{numbers['seeds']} seeds"}

``compute`` does all the work. Each ``DataFrame`` that it returns is saved as
``GROUP/SCRIPT_KEY.csv``, without its index and to seven digits. All other values, which may hold
NumPy numbers, go into ``GROUP/SCRIPT.json``.

``draw`` and ``describe`` see only what was read back from those files, and train nothing.
``draw`` runs inside ``dm.plots.style`` and labels with ``dm.plots.say``. Its keys name the
files, ``GROUP/KEY.png``. ``experiments.pages`` puts what ``describe`` returns into the docs.

Code that scripts share goes in a module beside them whose name starts with ``_``.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Numbers = dict[str, Any]
Figures = dict[str, "Figure"]


@dataclass(frozen=True)
class Job:
    """What ``compute`` is asked for."""

    #: Make the same files from fewer seeds and epochs.
    quick: bool
    #: A folder for resumable studies, which git ignores. The scripts of a group share it, so they
    #: can share a study. ``--fresh`` empties it.
    work: Path

    @property
    def cores(self) -> int:
        """How many processes to use. A quick run would end before more had started."""
        from joblib import cpu_count

        return 1 if self.quick else int(cpu_count())


def table(frame: "pd.DataFrame") -> str:
    """A Markdown table of the columns; a float that is not yet text gets three digits."""

    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"
        return f"{value:,}" if isinstance(value, int) else str(value).replace("|", r"\|")

    header, *rows = (
        "| " + " | ".join(map(cell, row)) + " |"
        for row in [tuple(frame.columns), *frame.itertuples(index=False)]
    )
    return "\n".join([header, "|---" * frame.shape[1] + "|", *rows])
