"""Levenberg-Marquardt against torch-levenberg-marquardt and dense NumPy, and the default fit."""

import math
import statistics
import time
import tracemalloc
from collections.abc import Iterator

import numpy as np

import drivermodel as dm
from experiments.benchmarks._peers import numpy_marquardt, torch_marquardt
from experiments.benchmarks._problems import Problem, other_shapes, paper
from experiments.benchmarks.harness import Result, one_thread, race

_TORCH = "torch-levenberg-marquardt"


def measure() -> Iterator[Result]:
    with one_thread():
        for samples, target in (101, 8), (1001, math.nan), (10_001, 15):
            yield from _compare(paper(samples), target)
        for problem in other_shapes():
            yield from _compare(problem, 4)
        yield from _many_samples()
        yield _default_fit()


def _compare(problem: Problem, target: float) -> Iterator[Result]:
    epochs = int(np.clip(5e9 / (problem.t.size * len(problem.net.weights) ** 2), 4, 40))

    def train() -> dm.Run:
        return dm.train(*problem, "trainlm", epochs=epochs, min_grad=0)

    assert train().epochs == epochs
    first = dm.train(*problem, "trainlm", epochs=3).error
    np.testing.assert_allclose(first, numpy_marquardt(problem, 3), rtol=1e-4)  # the same work
    peers = (lambda: torch_marquardt(problem, epochs), lambda: numpy_marquardt(problem, epochs))
    ours, in_torch, in_numpy = (total / epochs for total in race(train, *peers, rounds=3))
    yield Result(f"trainlm epoch, {problem}", ours, _TORCH, in_torch, target)
    yield Result(f"trainlm epoch, {problem}", ours, "dense NumPy", in_numpy, target=1)


def _many_samples() -> Iterator[Result]:
    for samples in (100_000, 1_000_000):
        problem = paper(samples)
        tracemalloc.start()  # kernels allocate nothing, so NumPy's count is all there is
        run = dm.train(*problem, "trainlm", epochs=3)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield Result(f"trainlm epoch, {problem}", run.seconds / run.epochs)
    yield Result(f"trainlm memory beyond the data, {problem}", peak / 1e6, target=150, unit="MB")


def _default_fit() -> Result:
    yaw, seconds, worst = dm.PRESETS["yaw_rate"], [], []
    dm.fit(yaw)  # compiles
    for seed in range(20):
        started = time.perf_counter()
        worst.append(dm.fit(yaw, seed=seed).worst_error)
        seconds.append(time.perf_counter() - started)
    their_seconds, their_worst = [], []
    for seed in range(5):
        started = time.perf_counter()
        net = torch_marquardt(paper(101, seed), 500)
        their_seconds.append(time.perf_counter() - started)
        their_worst.append(dm.Mapping(yaw, net).worst_error)
    return Result(
        "default fit with its bound, median of 20 seeds",
        statistics.median(seconds),
        f"500 epochs of {_TORCH}",
        statistics.median(their_seconds),
        target=1,
        note=f"our slowest seed takes {max(seconds):.2g} s and our worst ends at {max(worst):.3g}; "
        f"the peer's worst error is {min(their_worst):.2g} to {max(their_worst):.2g} (5 seeds)",
    )
