"""A Hopfield net recalling three noisy letters, and how many patterns it can hold."""

import numpy as np
import pandas as pd

import drivermodel as dm
from drivermodel.classic import Hopfield
from drivermodel.plots import say
from experiments import Figures, Job, Numbers, table
from experiments.lectures._alphabet import LETTERS, draw_letter
from experiments.lectures._runs import Floats

FLIPS = 5


def damaged(patterns: Floats, rng: np.random.Generator) -> Floats:
    """Each pattern with ``FLIPS`` of its pixels flipped."""
    flips = rng.permuted(np.tile(np.arange(35) < FLIPS, (len(patterns), 1)), axis=1)
    return np.where(flips, 1 - patterns, patterns)


def held(patterns: Floats) -> float:
    """The percentage of the patterns that stay as they are, once all are stored."""
    return 100 * float(np.all(Hopfield.fit(patterns)(patterns) == patterns, axis=1).mean())


def compute(job: Job) -> Numbers:
    rng, trials = np.random.default_rng(0), 10 if job.quick else 500
    memory = Hopfield.fit(LETTERS[:3])
    originals = np.tile(LETTERS[:3], (1000, 1))
    noisy = damaged(originals, rng)
    recalled = memory(noisy)
    capacity = [
        {
            "stored": count,
            "random": np.mean([held(rng.random((count, 35)).round()) for _ in range(trials)]),
            "letters": np.mean([held(rng.permutation(LETTERS)[:count]) for _ in range(trials)]),
            "from_a": held(LETTERS[:count]),
        }
        for count in range(1, 13)
    ]
    pictures = {"stored": originals, "noisy": noisy, "recalled": recalled}
    return {
        "pixels": pd.DataFrame(
            {stage: rows[:3].ravel().astype(int) for stage, rows in pictures.items()}
        ),
        "energies": [memory.energy(memory.path(probe)) for probe in noisy[:3]],
        "recall_rate": np.all(recalled == originals, axis=1).mean(),
        "capacity": pd.DataFrame(capacity),
    }


def draw(numbers: Numbers) -> Figures:
    figure = dm.plots.figure(8, 3.1)
    pictures, left, right = dm.plots.panels(figure, 3)
    pictures.set_axis_off()
    titles = [say("Stored", "存储"), say("Noisy", "加噪"), say("Recalled", "回忆")]
    for column, (stage, title) in enumerate(zip(numbers["pixels"], titles, strict=True)):
        pictures.text((column + 0.5) / 3, 1, title, ha="center", va="top")
        for row, pixels in enumerate(np.reshape(numbers["pixels"][stage], (3, 35))):
            draw_letter(pictures.inset_axes((column / 3, 0.6 - 0.31 * row, 1 / 3, 0.28)), pixels)
    for letter, energies in zip("ABC", numbers["energies"], strict=True):
        left.plot(energies, label=letter)
    left.set(xlabel=say("Units flipped", "已翻转的单元数"), ylabel=say("Energy", "能量"))
    left.locator_params(axis="x", integer=True)
    dm.plots.legend(left)
    for k, (case, label) in enumerate([
        ("random", say("Random", "随机模式")),
        ("letters", say("Any letters", "任取字母")),
        ("from_a", "A, B, C, ..."),
    ]):  # fmt: skip
        right.plot("stored", case, data=numbers["capacity"], marker="os^"[k], label=label)
    right.set(
        xlabel=say("Patterns stored", "存储的模式数"),
        ylabel=say("Stable patterns (%)", "稳定模式的比例 (%)"),
    )
    right.set(xticks=range(2, 13, 2), ylim=(-3, 103), yticks=range(0, 101, 20))
    dm.plots.legend(right)
    return {"hopfield": figure}


def describe(numbers: Numbers) -> dict[str, str]:
    shown = numbers["capacity"].query("stored in (3, 4, 5, 8)").round()
    header = ["Stored", "Random patterns, % stable", "Any letters", "A, B, C, ..."]
    return {
        "recall": f"{numbers['recall_rate']:.0%}",
        "capacity": table(shown.set_axis(header, axis=1)),
    }
