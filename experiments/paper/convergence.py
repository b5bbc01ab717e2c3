"""Claims 2 and 3: 10 against 20 neurons for a million epochs, across lecture A's goals."""

import math

import numpy as np
import pandas as pd

import drivermodel as dm
from experiments import Figures, Job, Numbers, table
from experiments.paper import _case as case
from experiments.paper import _criteria as criteria
from experiments.paper._case import LM, NAMES, NARROW, TRAINERS, WIDE, describe_number
from experiments.paper._criteria import FAST, LOOSEST, TIGHTEST
from experiments.paper._shares import draw_keys, draw_shares
from experiments.paper._studies import STALLED, base

GOALS = (LOOSEST, 1e-4, 1e-5, TIGHTEST)
#: For each trainer and goal, whether each seed did as the claim says.
Hits = dict[tuple[str, float], pd.Series]


def compute(job: Job) -> Numbers:
    runs = base(job)
    runs["early"] = [curve.lowest[curve.epochs <= FAST][-1] for curve in runs["curve"]]
    firsts = {f"epochs_to_{g:g}": [curve.first_epoch(g) for curve in runs["curve"]] for g in GOALS}
    kept = ["trainer", "width", "seed", "stop", "epochs", "error", "lowest", "early", "worst_error"]
    return {"runs": runs[kept].assign(**firsts)}


def draw(numbers: Numbers) -> Figures:
    figure = dm.plots.figure(7, 4.4)
    axes = figure.subplots(2, 2, sharex=True, sharey=True, gridspec_kw={"wspace": 0.07})
    for ax, trainer in zip(axes.flat, TRAINERS, strict=True):
        draw_shares(ax, case.of(numbers["runs"], trainer))
        ax.set_title(case.describe_trainer(trainer))
    draw_keys(figure)
    return {"claim2_convergence": figure}


def describe(numbers: Numbers) -> dict[str, str]:
    runs = numbers["runs"]
    narrow, wide = (runs[runs["width"] == width] for width in (NARROW, WIDE))
    windows = [[NAMES[t], criteria.describe_window(case.of(runs, t))] for t in TRAINERS]
    windows.append(
        ["All four fail with 10, and one succeeds with 20", criteria.describe_window(runs)]
    )
    failures = {(t, g): case.of(narrow, t)["lowest"] > g for t in TRAINERS for g in GOALS}
    successes = {(t, g): case.of(wide, t)["early"] <= g for t in TRAINERS for g in GOALS}
    return {
        "narrow": _describe_narrow(failures),
        "wide": _describe_wide(successes),
        "failures": _describe_calls(failures),
        "successes": _describe_calls(successes),
        "reached": _describe_reached(runs),
        "windows": table(pd.DataFrame(windows, columns=["Trainer", "Goals (mse)"])),
        "ends": _describe_ends(case.of(runs, LM)),
    }


def _describe_narrow(failures: Hits) -> str:
    """The verdict on claim 2: at a goal, every trainer fails."""
    cases = {
        describe_number(goal): criteria.each(criteria.most(failures[t, goal]) for t in TRAINERS)
        for goal in GOALS
    }
    return criteria.verdict(cases, "a goal of ")


def _describe_wide(successes: Hits) -> str:
    """The verdict on claim 3: a trainer succeeds, and fast. Its goals are named if they differ."""
    cases = {}
    for trainer, name in NAMES.items():
        calls = {describe_number(goal): criteria.most(successes[trainer, goal]) for goal in GOALS}
        for call in calls.values():
            goals = [goal for goal in calls if calls[goal] is call]
            some = f"{name} (goal {case.describe_list(goals, 'or')})"
            cases[name if len(goals) == len(GOALS) else some] = call
    return criteria.verdict(cases)


def _describe_calls(hits: Hits) -> str:
    def cell(seeds: pd.Series) -> str:
        return f"{criteria.WORDS[criteria.most(seeds)]}: {criteria.describe_share(seeds)}"

    rows = [[NAMES[t], *(cell(hits[t, g]) for g in GOALS)] for t in TRAINERS]
    header = ["Trainer", *(f"Goal {describe_number(g)}" for g in GOALS)]
    return table(pd.DataFrame(rows, columns=header))


def _describe_reached(runs: pd.DataFrame) -> str:
    def cell(epochs: pd.Series) -> str:
        # In whole runs, since the mean of a count and "never" is no count.
        median = np.quantile(epochs, 0.5, method="inverted_cdf")
        return f"{float(f'{median:.2g}'):,.0f}" if math.isfinite(median) else "not reached"

    rows = [
        {
            "Trainer": NAMES[trainer],
            "Neurons": width,
            "Seeds": len(group),
            "Median lowest mse": describe_number(group["lowest"].median()),
            **{f"Goal {describe_number(g)}": cell(group[f"epochs_to_{g:g}"]) for g in GOALS},
        }
        for trainer in TRAINERS
        for width, group in case.of(runs, trainer).groupby("width")
    ]
    return table(pd.DataFrame(rows))


def _describe_ends(runs: pd.DataFrame) -> str:
    words = {
        dm.Stop.GOAL: f"reached {describe_number(TIGHTEST)}",
        STALLED: "stalled",
        dm.Stop.EPOCHS: "ran out of epochs",
    }
    counts = runs["stop"].value_counts().items()
    ends = [f"{n} {words.get(str(stop), f'stopped on `{stop}`')}" for stop, n in counts]
    return (
        f"Of {len(runs)} LM runs, {case.describe_list(ends)}; "
        f"the longest took {runs['epochs'].max():,} epochs"
    )
