"""Claim 4: the error along the yaw rate, against the terms' crossings and corners."""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import drivermodel as dm
from drivermodel.plots import say
from experiments import Figures, Job, Numbers, table
from experiments.paper import _case as case
from experiments.paper import _criteria as criteria
from experiments.paper._case import ALONG, LM, NAMES, TRAINERS, WIDE, YAW, Floats
from experiments.paper._studies import base, seeds_for

CORNERS = YAW.knots
CROSSINGS = (CORNERS[:-1] + CORNERS[1:]) / 2


def near_crossing(values: Floats) -> np.typing.NDArray[np.bool_]:
    """Whether each value is nearer to a crossing than to a corner."""
    crossing, corner = (np.abs(values[:, None] - at).min(axis=1) for at in (CROSSINGS, CORNERS))
    return np.asarray(crossing < corner)


def compute(job: Job) -> Numbers:
    descent, marquardt = (2000, 50) if job.quick else (200_000, case.LM_EPOCHS)
    bands, peaks, near = [], [], near_crossing(ALONG)
    for trainer in TRAINERS:
        # A study keeps no weights, so these nets are trained anew, in shorter runs.
        study = dm.Study(
            YAW,
            seeds=seeds_for(job, trainer, WIDE),
            trainer=trainer,
            hidden=case.hidden(WIDE)[0],
            epochs=marquardt if trainer == LM else descent,
            goal=case.GOAL,
        )
        mappings = Parallel(job.cores)(map(delayed(study.replay), range(len(study))))
        errors = pd.DataFrame(index=pd.Index(ALONG, name="yaw_rate"))
        for seed, mapping in zip(study.seeds, mappings, strict=True):
            assert isinstance(mapping, dm.Mapping)
            errors[seed] = error = case.largest_error(mapping, ALONG)
            peaks.append([trainer, seed, error[near].max(), error[~near].max()])
        bands.append(case.quartiles(errors).reset_index().assign(trainer=trainer))
    return {
        "bands": pd.concat(bands),
        "peaks": pd.DataFrame(peaks, columns=["trainer", "seed", "crossings", "corners"]),
        "worst": base(job).query(f"width == {WIDE}")[["trainer", "seed", "worst_error"]],
        "epochs": descent,
    }


def draw(numbers: Numbers) -> Figures:
    figure = dm.plots.figure(7, 6)
    axes = figure.subplots(len(TRAINERS), 1, sharex=True)
    marks = {
        say("Corner: a term's peak", "拐点：语言值的顶点"): (CORNERS, "0.85", "-", 3),
        say("Crossing of two terms", "两个语言值的交点"): (CROSSINGS, "0.3", ":", 0.9),
    }
    for ax, trainer in zip(axes, TRAINERS, strict=True):
        band = case.of(numbers["bands"], trainer).set_index("yaw_rate")
        case.draw_band(ax, band, 0, linewidth=1, label=case.describe_spread())
        for label, (places, grey, dashes, thickness) in marks.items():
            ax.vlines(
                places, 0, 1, colors=grey, linestyles=dashes, label=label,
                transform=ax.get_xaxis_transform(), linewidth=thickness, zorder=0.9,
            )  # fmt: skip
        ax.set(title=case.describe_trainer(trainer), ylim=(0, None))
        ax.margins(x=0.01)
        ax.grid(False, axis="x")
    axes[-1].set_xlabel(case.describe_yaw())
    figure.supylabel(say("Largest error of a term", "各语言值的最大误差"))
    dm.plots.legend(figure, *axes[0].get_legend_handles_labels())
    return {"claim4_interference": figure}


def describe(numbers: Numbers) -> dict[str, str]:
    good, at_crossings, rows = {}, {}, []
    for trainer, name in NAMES.items():
        worst = case.of(numbers["worst"], trainer)["worst_error"]
        peaks = case.of(numbers["peaks"], trainer)
        there = peaks["crossings"] > peaks["corners"]
        fine = worst <= criteria.VERY_GOOD
        good[name] = criteria.most(fine, 0.5)  # the median is very good if half the seeds are
        at_crossings[name] = criteria.most(there)
        rows.append(
            {
                "Trainer": name,
                "Median worst error": case.describe_number(worst.median()),
                "Very good": criteria.describe_share(fine),
                "Median error near crossings": case.describe_number(peaks["crossings"].median()),
                "Near corners": case.describe_number(peaks["corners"].median()),
                "Largest near a crossing": criteria.describe_share(there),
            }
        )
    return {
        "good": criteria.verdict(good),
        "crossings": criteria.verdict(at_crossings),
        "errors": table(pd.DataFrame(rows)),
        "epochs": f"{numbers['epochs']:,}",
    }
