"""A learning rate that is too small, about right, and too large."""

import numpy as np
import pandas as pd

import drivermodel as dm
from drivermodel.plots import say
from experiments import Figures, Job, Numbers, table
from experiments.lectures import _curve as curve
from experiments.lectures import _runs as runs

RATES = (0.01, curve.RATE, 0.33, 0.4)


def first_outputs(rate: float) -> list[float]:
    """Seed 0's output at P = 0, epoch by epoch."""
    nets = [curve.network(0)]
    for _ in range(12):
        nets.append(
            dm.train(nets[-1], curve.P, curve.T, dm.GradientDescent(rate), epochs=1).network
        )
    return [net(0).item() for net in nets]


def compute(job: Job) -> Numbers:
    nets = [curve.network(seed) for seed in range(10 if job.quick else 200)]
    errors, rows = {}, []
    for rate in sorted({*RATES, 0.05, 0.1, 0.2, 0.25, 0.275, 0.3, 0.35, 0.375, 0.45}):
        trained = [curve.train(net, dm.GradientDescent(rate)) for net in nets]
        stops = np.array([run.stop for run in trained])
        rows.append(
            [rate, *(100 * np.mean(stops == stop) for stop in ("goal", "epochs", "diverged"))]
        )
        if rate in RATES:
            errors[f"lr {rate}"] = [trained[0].errors]
    return {
        "curves": runs.first_curves(errors),
        "stops": pd.DataFrame(rows, columns=["rate", "goal", "epochs", "diverged"]),
        "outputs": pd.DataFrame({f"lr {rate}": first_outputs(rate) for rate in RATES}),
        "seeds": len(nets),
    }


def draw(numbers: Numbers) -> Figures:
    figure = dm.plots.figure(9, 3.7)
    errors, outputs, stops = dm.plots.panels(figure, 3)
    labels = {f"lr {rate}": f"lr = {rate}" for rate in RATES}
    runs.draw_curves(errors, numbers["curves"], labels, curve.GOAL)
    errors.set_ylim(curve.GOAL / 2, 1e3)
    dm.plots.legend(errors)
    outputs.plot(numbers["outputs"])
    outputs.locator_params("x", integer=True)
    outputs.set(title=say("Seed 0, the first epochs", "随机种子 0，最初几轮"), ylim=(-6, 6))
    outputs.set(xlabel=say("Epoch", "训练轮数"), ylabel=say("Output at P = 0", "P = 0 处的输出"))
    for stop, style, label in [
        ("goal", "ko-", say("Reached the goal", "达到目标")),
        ("epochs", "ks--", say("Ran out of epochs", "轮数用尽")),
        ("diverged", "k^:", say("Diverged", "发散")),
    ]:
        stops.plot("rate", stop, style, data=numbers["stops"], markersize=3.5, label=label)
    stops.set(title=say(f"{numbers['seeds']} seeds", f"{numbers['seeds']} 个随机种子"))
    stops.set(xlabel=say("Learning rate", "学习速率"), ylabel=say("Runs (%)", "所占比例 (%)"))
    dm.plots.legend(stops)
    return {"rate": figure}


def describe(numbers: Numbers) -> dict[str, str]:
    shown = numbers["stops"][numbers["stops"]["rate"].isin([*RATES, 0.25])]
    header = ["Rate", "Reached the goal (%)", "Ran out of epochs (%)", "Diverged (%)"]
    return {"stops": table(shown.set_axis(header, axis=1))}
