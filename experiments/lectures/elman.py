"""An Elman net on temporal XOR: does this bit differ from an earlier one?"""

import itertools

import numpy as np
import pandas as pd

import drivermodel as dm
from drivermodel.plots import COLORS, say
from experiments import Figures, Job, Numbers, table
from experiments.lectures import _runs as runs
from experiments.lectures._runs import Floats

STEPS = 300
SHOWN = 40


def sequence(rng: np.random.Generator, delay: int) -> tuple[Floats, Floats]:
    bits = rng.integers(0, 2, STEPS).astype(float)
    earlier = np.r_[np.zeros(delay), bits[:-delay]]
    return bits, np.abs(bits - earlier)


def compute(job: Job) -> Numbers:
    rows = []
    for delay, seed in itertools.product(range(1, 7), range(1 if job.quick else 21)):
        rng = np.random.default_rng(seed)
        (x, t), (new_x, new_t) = sequence(rng, delay), sequence(rng, delay)
        elman = dm.classic.Elman.fit(x, t, epochs=500 if job.quick else 2000, seed=seed)
        plain = dm.train(dm.Network.random([1, 8, 1], seed=seed), x, t, epochs=20).network
        outputs = {"elman": elman(new_x)[:, 0], "plain": plain(new_x)[:, 0]}
        rows.append([delay, seed, *(100 * np.mean((y > 0.5) == new_t) for y in outputs.values())])
        if (delay, seed) == (1, 0):
            example = pd.DataFrame({"bit": new_x, "target": new_t} | outputs).head(SHOWN)
    return {"example": example, "right": pd.DataFrame(rows, columns=["delay", "seed", *outputs])}


def draw(numbers: Numbers) -> Figures:
    figure = dm.plots.figure(7, 3.3)
    outputs, right = dm.plots.panels(figure, 2)
    place = outputs.get_subplotspec()
    assert place
    parts = place.subgridspec(2, 1, height_ratios=[1, 2.5])
    inputs = figure.add_subplot(parts[0])
    outputs.set_subplotspec(parts[1])
    example = numbers["example"]
    inputs.step(example.index, example["bit"], "k-", where="mid", linewidth=1)
    inputs.set(title=say("Seed 0, delay 1, a new sequence", "随机种子 0，延迟 1，新序列"))
    inputs.set(ylabel=say("Input", "输入"), yticks=[0, 1], xticklabels=[])
    outputs.step(
        example.index, example["target"], "-", where="mid", color="0.6", label=say("Target", "目标")
    )
    outputs.set(xlabel=say("Time step", "时间步"), ylabel=say("Output", "输出"))
    labels = {
        "elman": say("Elman net", "Elman 网络"),
        "plain": say("Net without memory", "无记忆网络"),
    }
    for k, (name, label) in enumerate(labels.items()):
        outputs.plot(example[name], "os"[k], color=COLORS[k], markersize=3.5, label=label)
        spread = runs.spread(numbers["right"], "delay", name)
        runs.draw_band(right, spread, label, k)
    right.set(title=runs.describe_spread(numbers["right"]), xticks=spread.index)
    right.set(
        xlabel=say("Delay (steps)", "延迟 (步)"),
        ylabel=say("New bits right (%)", "新序列正确率 (%)"),
    )
    dm.plots.legend(figure, handles=outputs.lines)
    return {"elman": figure}


def describe(numbers: Numbers) -> dict[str, str]:
    rows = [
        [delay, of.elman.median(), f"{sum(of.elman >= 95)} of {len(of)}", of.plain.median()]
        for delay, of in numbers["right"].groupby("delay")
    ]
    header = [
        "Delay",
        "Elman, median % right",
        "Seeds with 95% or more",
        "No memory, median % right",
    ]
    return {"right": table(pd.DataFrame(rows, columns=header))}
