"""What a study gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from drivermodel.base.errors import require_choice, require_count
from drivermodel.base.summary import Summarised
from drivermodel.mapping.mapping import Mapping
from drivermodel.neural.network import Network
from drivermodel.neural.run import Stop
from drivermodel.study import tables
from drivermodel.study.case import Outcome
from drivermodel.study.curve import kept_epochs
from drivermodel.study.findings import effects, p_text, winner
from drivermodel.study.grid import Grid
from drivermodel.study.scores import TEST_MARGIN, Scores
from drivermodel.study.statistics import (
    arrival_quartiles,
    paired_test,
    quartiles,
    wilson_interval,
)

QUARTILES = ("q1", "median", "q3")
_ERRORS = ("error", "test_error", "worst_error")


@dataclass(frozen=True, repr=False)
class Comparison:
    """Two settings, compared seed by seed."""

    #: The chance of so clear a difference, if the two settings were equally good.
    p: float
    #: The first one's ``measure`` over the second's, as a geometric mean. Below 1, it is better.
    effect: float
    #: The 95% confidence interval of ``effect``.
    interval: tuple[float, float]
    measure: str

    def __str__(self) -> str:
        interval = "95% interval {:.3g} to {:.3g}".format(*self.interval)
        return f"{self.effect:.3g} times the {self.measure} ({interval}, {p_text(self.p)})"

    def __repr__(self) -> str:
        return f"<Comparison: {self}>"


class Results(Summarised):
    """A finished study.

    ``runs`` has a row for each run and ``summary`` one for each setting, both in the grid's order.
    ``curves[k]`` is the thinned error curve of the run in row ``k``. ``reused`` counts the runs
    that were already done, and ``files`` lists what was written.
    """

    heading = staticmethod(tables.heading)

    def __init__(self, study: Grid, outcomes: Sequence[Outcome], reused: int) -> None:
        self.study, self.reused = study, reused
        self.files: list[Path] = []
        self.curves = [outcome.curve for outcome in outcomes]
        self.factors = study.varied
        self._error = "test_error" if study.data else "worst_error"
        self._settings = pd.DataFrame([case.columns for case in study.cases])
        self._settings.insert(0, "setting", self._settings.index)
        if "samples" in self._settings and self._settings["samples"].hasnans:
            self._settings["samples"] = self._settings["samples"].astype("Int64")

        runs = self._settings.loc[self._settings.index.repeat(len(study.seeds))]
        runs = runs.reset_index(drop=True).assign(seed=study.seeds * len(study.cases))
        measured = pd.DataFrame([row[:-1] for row in outcomes], columns=Outcome._fields[:-1])
        measured.insert(1, "success", measured["stop"] == Stop.GOAL.value)
        self.runs = pd.concat([runs, measured], axis=1)
        self.runs.insert(0, "run", self.runs.index)

    def _by_seed(self, column: str) -> Any:
        """A row for each setting. A run that missed its goal takes infinitely long to get there."""
        if column.endswith("_to_goal"):
            spent = self._by_seed(column.removesuffix("_to_goal"))
            return np.where(self._by_seed("success"), spent, np.inf)
        return self.runs[column].to_numpy().reshape(-1, len(self.study.seeds))

    @cached_property
    def _scores(self) -> Scores:
        plans = [case.plan for case in self.study.cases]
        goals = np.array([(plan.goal, plan.tolerance) for plan in plans])
        allowed = TEST_MARGIN * goals[:, 0] if self.study.data else np.full(len(plans), np.inf)
        return Scores(
            self._by_seed("epochs_to_goal"),
            self._by_seed(self._error),
            goals=np.unique(goals, axis=0, return_inverse=True)[1].ravel(),
            epoch_limits=np.array([plan.epochs for plan in plans]),
            allowed_errors=allowed,
        )

    @cached_property
    def summary(self) -> pd.DataFrame:
        """For each setting: its rank, its success rate, and quartiles over all its seeds."""
        seeds, successes = len(self.study.seeds), self._by_seed("success").sum(axis=1)
        cells = {"runs": seeds, "successes": successes, "success_rate": successes / seeds}
        cells["success_low"], cells["success_high"] = wilson_interval(successes, seeds)
        for name in (*_ERRORS, "epochs_to_goal", "seconds_to_goal"):
            spread = quartiles(self._by_seed(name))
            cells |= {f"{name}_{q}": values for q, values in zip(QUARTILES, spread, strict=True)}
        best = np.nan_to_num(self._scores.errors, nan=np.inf).argmin(axis=1)
        cells["best_run"] = best + seeds * np.arange(len(best))
        for name in ("epochs", "seconds"):
            cells[f"{name}_if_reached"] = arrival_quartiles(self._by_seed(f"{name}_to_goal"))[1]
        summary = self._settings.assign(**cells, tied_with_best=self._scores.tied)
        summary.insert(1, "rank", np.argsort(self._scores.order) + 1)
        return summary

    @property
    def ranking(self) -> pd.DataFrame:
        """The summary with the best setting first, and a ``label`` that tells each apart."""
        return self.summary.assign(label=self.study.labels).sort_values("rank")

    @property
    def question(self) -> str:
        """The question that the ranking answers."""
        error = self.heading(self._error).lower()
        accuracy = f"Which setting has the lowest median {error}?"
        if np.isinf(self._scores.arrivals).all():
            return accuracy
        race = "the goal most often and soonest"
        if self._scores.has_overfit:
            race += f", with a {error} of at most {TEST_MARGIN} times the goal"
        if self._scores.goals.any():
            return f"{accuracy} Among those with the same goal or tolerance: which reaches {race}?"
        return f"Which setting reaches {race}? Those that do not are ranked by median {error}."

    @cached_property
    def findings(self) -> list[str]:
        """The best setting, and which of the varied ones matter, in a few sentences."""
        scores, error = self._scores, self.heading(self._error).lower()
        varied = self._settings[self.factors]
        return [winner(self.study.labels, scores, error), *effects(varied, scores, error)]

    def compare(self, a: int, b: int) -> Comparison:
        """Test whether the settings in two rows of ``summary`` differ, paired by seed.

        For each seed it compares the epochs to the goal, where a miss counts as twice the epoch
        limit. If both runs missed, or the goals differ, it compares the errors instead.
        """
        a, b = (require_count("a row of summary", k, 0, len(self._settings) - 1) for k in (a, b))
        ratios, raced = self._scores.log_ratios(a, b)
        used = {"epochs_to_goal": raced.any(), self._error: not raced.all()}
        measure = " or ".join(self.heading(name).lower() for name in used if used[name])
        p, interval = paired_test(ratios)
        effect, low, high = np.exp([ratios.mean(), *interval]).tolist()
        return Comparison(p, effect, (low, high), measure)

    def table(self, rows: int | None = None) -> pd.DataFrame:
        """The ranking, or its first rows, as text for people. ``footnote`` explains it."""
        return tables.readable(self.ranking.iloc[:rows], self.factors, self._error)

    @property
    def footnote(self) -> str:
        """How to read ``table``."""
        note = "A star marks the settings that cannot be told from the best, at the 5% level. "
        note += "The numbers are medians over the seeds."
        if self.runs["success"].any():
            note += " Epochs count only the runs that reached the goal. Such a run stops there, "
            note += "so errors do not tell which setting with that goal is more accurate."
        return note

    def spread(self, *columns: str) -> pd.DataFrame:
        """Quartiles for each value of those columns, pooling the runs of the other settings.

        They are of the epochs of the runs that reach the goal, and infinite if half of them miss.
        Where epochs would say nothing or mislead, they are of the error. ``.columns.name`` tells.
        """
        valid, scores = [*self.factors, "setting"], self._scores
        keys = [self._settings[require_choice("varied setting", c, valid)] for c in columns]
        groups = self._settings["setting"].groupby(keys, sort=False)
        pools = [settings.to_numpy() for _, settings in groups]
        epochs = [scores.arrivals[pool].ravel() for pool in pools]
        most_arrive = [np.isfinite(pooled).mean() > 0.5 for pooled in epochs]
        same_goals = len({frozenset(scores.goals[pool]) for pool in pools}) == 1
        if any(most_arrive) and same_goals and not scores.has_overfit:
            measure = "epochs_to_goal"
            cells = np.where(most_arrive, arrival_quartiles(epochs), np.inf).T
        else:
            measure = self._error
            cells = np.array([quartiles(scores.errors[pool].ravel()) for pool in pools])
        return pd.DataFrame(cells, groups.size().index, pd.Index(QUARTILES, name=measure))

    def band(self, setting: int) -> pd.DataFrame:
        """The quartiles of a setting's training error by epoch. An ended run keeps its last."""
        seeds = len(self.study.seeds)
        curves = self.curves[setting * seeds : (setting + 1) * seeds]
        epochs = kept_epochs(max(curve.last_epoch for curve in curves))
        errors = quartiles(np.column_stack([curve.at(epochs) for curve in curves]))
        return pd.DataFrame(errors.T, pd.Index(epochs, name="epoch"), QUARTILES)

    def replay(self, run: int) -> Mapping | Network:
        """Train the run in that row again: see ``Study.replay``."""
        return self.study.replay(run)

    def facts(self) -> dict[str, str]:
        findings = {"ranking": self.findings[0], "effects": " ".join(self.findings[1:]) or "none"}
        runs = f"{len(self.runs):,}, of which {self.runs['success'].sum():,} reached the goal"
        return {"question": self.question, **findings, "runs": runs}

    def __repr__(self) -> str:
        return f"<Results of {len(self.runs):,} runs, {self.runs['success'].sum():,} successful>"
