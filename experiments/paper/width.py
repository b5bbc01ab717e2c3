"""Claim 5: training and test error against the width of the first hidden layer."""

import numpy as np
import pandas as pd

import drivermodel as dm
from drivermodel.plots import say
from experiments import Figures, Job, Numbers, table
from experiments.paper import _case as case
from experiments.paper import _criteria as criteria
from experiments.paper._studies import measure

WIDTHS = (2, 3, 5, 10, 20, 40)


def compute(job: Job) -> Numbers:
    epochs = 10 if job.quick else 500
    grid = {"samples": [21, 101], "noise": [0, 0.05], "hidden": case.hidden(*WIDTHS)}
    runs = measure(job, "width", trainer=case.LM, epochs=epochs, grid=grid)
    kept = ["samples", "noise", "width", "seed", "stop", "error", "test_error"]
    return {"runs": runs[kept], "epochs": epochs}


def overfit(errors: case.Floats) -> float:
    """How many times worse than the best width a wider net tests, though it trains as well.

    ``errors`` has the training and the test error, for each seed and width: ``(seeds, 2, widths)``.
    """
    training, test = np.median(errors, axis=0)
    best = test.argmin()
    trains_as_well = training[best:] <= max(training[best], criteria.TIGHTEST)
    return float(test[best:][trains_as_well].max() / test[best])


def describe_samples(samples: int, noise: float) -> str:
    if noise:
        return say(f"{samples} noisy samples", f"{samples} 个带噪声的样本")
    return say(f"{samples} exact samples", f"{samples} 个精确样本")


def draw(numbers: Numbers) -> Figures:
    figure = dm.plots.figure(7, 5)
    axes = figure.subplots(2, 2, sharex=True, sharey=True)
    lines = {
        "error": {"label": say("Training samples", "训练样本"), "marker": "o", "ls": "-"},
        "test_error": {"label": say("Unseen points", "测试点"), "marker": "s", "ls": "--"},
    }
    for ax, (key, runs) in zip(
        axes.flat, numbers["runs"].groupby(["samples", "noise"]), strict=True
    ):
        for k, (column, line) in enumerate(lines.items()):
            errors = runs.pivot(index="width", columns="seed", values=column)
            case.draw_band(ax, case.quartiles(errors), k, markersize=3.5, **line)
        ax.set(title=describe_samples(*key), xscale="log", yscale="log")
        ax.set_xticks(WIDTHS, map(str, WIDTHS))
        ax.set_xticks([], minor=True)
    figure.supxlabel(say("Neurons in the first hidden layer", "第 1 隐层的神经元数"))
    figure.supylabel(say("Error (mse)", "误差 (mse)"))
    keys = axes[0, 0].get_legend_handles_labels()
    dm.plots.legend(figure, *keys, loc="outside upper center", title=case.describe_spread())
    return {"claim5_width": figure}


def describe(numbers: Numbers) -> dict[str, str]:
    found, rows = {}, []
    for key, runs in numbers["runs"].groupby(["samples", "noise"]):
        errors = runs.pivot(index="seed", columns="width", values=["error", "test_error"])
        by_seed = errors.to_numpy().reshape(len(errors), 2, -1)
        low, high = interval = criteria.resampled_interval(overfit, by_seed)
        medians = runs.groupby("width")[["error", "test_error"]].median()
        name, best = describe_samples(*key), medians["test_error"].idxmin()
        found[name] = criteria.reaches(interval, criteria.OVERFIT)
        pairs = (" / ".join(map(case.describe_number, medians.loc[n])) for n in (best, WIDTHS[-1]))
        factor = f"{overfit(by_seed):.1f} ({low:.1f} to {high:.1f})"
        rows.append([name, best, *pairs, factor, criteria.WORDS[found[name]]])
    header = ["Data", "Best width", "Training / test mse there", f"At {WIDTHS[-1]}"]
    header += ["Factor", "Overfits"]
    return {
        "verdict": criteria.verdict(found),
        "errors": table(pd.DataFrame(rows, columns=header)),
        "epochs": f"{numbers['epochs']:,}",
    }
