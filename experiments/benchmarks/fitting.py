"""The default fit, from a variable to a net whose worst error is proved."""

import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import drivermodel as dm
from experiments.benchmarks.harness import Result, one_thread, race

_SEEDS = 200
# The parameters of a term at a place, for a width near the distance between two terms.
_SHAPES: dict[str, Callable[[float, float], tuple[float, ...]]] = {
    "gbellmf": lambda at, width: (0.7 * width, 2.5, at),
    "gaussmf": lambda at, width: (0.6 * width, at),
    "trapmf": lambda at, width: (at - 1.5 * width, at - width / 4, at + width / 4, at + width),
}


def measure() -> Iterator[Result]:
    gaps = np.random.default_rng(0).lognormal(0, 1.5, 30)
    seventy = dm.Variable.even("70 triangles", 0, 1, 70)
    targets = [
        (dm.Variable.even("15 triangles", 0, 1, 15), 0.3),
        (dm.Variable.from_peaks("30 very uneven triangles", gaps.cumsum()), 2.0),
        *((_overlapping(shape, 30), 2.0) for shape in _SHAPES),
        (seventy, 6.0),
        (_overlapping("trapmf", 70), 6.0),
    ]
    with one_thread():
        yield from _the_papers()
        for variable, target in targets:
            (seconds,) = race(partial(_proved, variable), rounds=1)
            yield Result(f"fit {variable.name} to 0.001", seconds, target=target)
        tracemalloc.start()
        _proved(seventy)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
    note = "the most that Python and NumPy hold at once, without the loaded libraries"
    yield Result("memory of a fit of 70 triangles", peak, target=300, unit="MB", note=note)


def _the_papers() -> Iterator[Result]:
    variable, times = dm.PRESETS["yaw_rate"], []
    _proved(variable)  # compiles
    for seed in range(_SEEDS):
        started = time.perf_counter()
        _proved(variable, seed)
        times.append(time.perf_counter() - started)
    work = f"fit the paper's net to 0.001, {_SEEDS} seeds"
    yield Result(f"{work}: the median", statistics.median(times), target=0.3)
    yield Result(f"{work}: the slowest", max(times), target=2.0)


def _overlapping(shape: str, count: int) -> dm.Variable:
    """Terms of uneven widths, so that no two share a corner."""
    widths = np.random.default_rng(0).uniform(0.7, 1.5, count).tolist()
    terms = [dm.Term(f"t{k}", shape, _SHAPES[shape](k, width)) for k, width in enumerate(widths)]
    return dm.Variable(f"{count} overlapping {shape} terms", 0, count - 1, terms)


def _proved(variable: dm.Variable, seed: int = 0) -> None:
    assert dm.fit(variable, seed=seed).worst_error <= 0.001
