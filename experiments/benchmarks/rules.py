"""Fuzzy inference against scikit-fuzzy and fuzzylite, and a lane change against real time."""

import csv
import itertools
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import drivermodel as dm
from experiments.benchmarks.harness import Result, one_thread, race

# The driver's 49 rules with min and max, which are the defaults of all three tools.
RULES = dm.STEERING_RULES.changed(and_method="min", implication="min", aggregation="max")
# The peers integrate the output where we sum samples of it: 1% of its range.
AGREEMENT = 0.01 * (RULES.outputs[0].high - RULES.outputs[0].low)


def measure() -> Iterator[Result]:
    with one_thread():
        yield _one_step()
        yield _step_in_net_calls()
        yield from map(_lane_change, ("preview", "fuzzy", "network"))
        yield _batch(100_000)
        yield from _growth()


def _one_step() -> Result:
    """One pair of inputs, against ``skfuzzy.control`` with its cache of past answers off."""
    from skfuzzy import control

    aim, yaw = map(dm.to_antecedent, RULES.inputs)
    (output,) = RULES.outputs
    assert isinstance(output, dm.Variable)
    grid = np.linspace(output.low, output.high, 101)
    steering = control.Consequent(grid, output.name)
    for name, curve in zip(output.names, output(grid).T, strict=True):
        steering[name] = curve
    rows, columns, levels = (list(variable.terms.values()) for variable in (aim, yaw, steering))
    table = [(*rule.conditions, *rule.conclusions) for rule in RULES.rules]
    system = [control.Rule(rows[i - 1] & columns[j - 1], levels[k - 1]) for i, j, k in table]
    simulation = control.ControlSystemSimulation(control.ControlSystem(system), cache=False)
    point = [1.3, -4.2]

    def theirs() -> float:
        simulation.inputs(dict(zip((aim.label, yaw.label), point, strict=True)))
        simulation.compute()
        return float(simulation.output[output.name])

    np.testing.assert_allclose(RULES(point), theirs(), atol=AGREEMENT)
    ours, peer = race(lambda: RULES(point), theirs)
    return Result("49 rules, one step", ours, "skfuzzy.control", peer, target=200)


def _step_in_net_calls() -> Result:
    """One pair of inputs, measured in calls of the paper's net on one value."""
    net, point = dm.Network.random([1, 20, 7, 7]), np.array([[1.3, -4.2]])
    value = point[:, :1].copy()
    step, call = race(lambda: RULES(point), lambda: net(value))
    return Result("49 rules, one step, in calls of a net", step / call, target=2.5, unit="x")


def _growth() -> Iterator[Result]:
    """Three inputs with 3 or 9 triangles each. In both grids, eight rules fire at a time."""
    x = np.random.default_rng(0).random((100_000, 3))
    levels = dm.SugenoOutput("y", 0, 6, {f"level{k}": k for k in range(7)})
    for output in dm.Variable.even("y", 0, 6), levels:
        small, large = (
            dm.RuleBase(
                [dm.Variable.even(name, 0, 1, count) for name in "abc"],
                [output],
                [
                    dm.Rule(cell, (1 + sum(cell) % 7,))
                    for cell in itertools.product(range(1, count + 1), repeat=3)
                ],
            )
            for count in (3, 9)
        )
        few, many = race(partial(small, x), partial(large, x))
        work = f"{small.kind.title()} grid, time of 729 rules over that of 27"
        yield Result(work, many / few, target=3, unit="x", note="9 terms an input, and 3")


def _batch(samples: int) -> Result:
    """Many inputs, against fuzzylite's own timer, which leaves out its start and its files."""
    if shutil.which("fuzzylite") is None:
        raise dm.InputError("this benchmark needs the fuzzylite program")
    low, high = np.transpose([(variable.low, variable.high) for variable in RULES.inputs])
    x = np.random.default_rng(0).uniform(low, high, (samples, 2))
    with tempfile.TemporaryDirectory() as folder:

        def fuzzylite(arguments: str) -> str:
            return subprocess.check_output(["fuzzylite", *arguments.split()], cwd=folder, text=True)

        dm.write_fis(RULES, Path(folder, "rules.fis"))
        engine = fuzzylite("-i rules.fis -if fis -of fll -decimals 9")
        engine = engine.replace("Centroid 100", "Centroid 101")
        Path(folder, "rules.fll").write_text(engine, "utf-8")
        np.savetxt(Path(folder, "x.fld"), x)
        answers = fuzzylite("-i rules.fll -if fll -of fld -d x.fld -dheader false -dinputs false")
        report = fuzzylite("benchmark rules.fll x.fld 5")
    np.testing.assert_allclose(RULES(x)[:, 0], np.array(answers.split(), float), atol=AGREEMENT)
    _, row = csv.reader(report.splitlines(), delimiter="\t")
    (ours,), peer = race(lambda: RULES(x)), min(map(float, row[-5:])) / 1e9
    return Result(f"49 rules, {samples:,} inputs", ours, "fuzzylite", peer, target=15)


def _lane_change(driver: str) -> Result:
    """At 60 km/h, with any net already trained."""
    simulated = float(dm.lane_change(driver).log["time"][-1])
    (ours,) = race(lambda: dm.lane_change(driver))
    return Result(f"lane change, {driver} driver", ours, "real time", simulated, target=300)
