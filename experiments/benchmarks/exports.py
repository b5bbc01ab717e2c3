"""A step of exported C against a sample of our own batch, and the time that an export takes."""

import ctypes
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import drivermodel as dm
from experiments.benchmarks.harness import Result, one_thread, race

_SAMPLES = 100_000
# In a file of its own, so that the compiler cannot merge the steps.
_LOOP = """
#include "rules.h"
void run(const double *x, double *y, int count)
{
    for (int n = 0; n < count; ++n) rules_outputs(x + n * RULES_INPUTS, y + n * RULES_OUTPUTS);
}
"""


def measure() -> Iterator[Result]:
    if shutil.which("cc") is None:
        raise dm.InputError("this benchmark needs a C compiler")
    rules = dm.STEERING_RULES
    min_max = rules.changed(and_method="min", implication="min", aggregation="max")
    behind_nets = dm.fit(rules)
    peaks = np.array([-1, -0.5, -0.2, 0, 0.25, 0.6, 1])  # uneven terms get a wide net
    uneven = [dm.Variable.from_peaks(one.name, peaks * one.high) for one in rules.inputs]
    wide_nets = dm.fit(rules.changed(inputs=uneven))
    with one_thread(), tempfile.TemporaryDirectory() as folder:
        yield _step("49 rules", rules, Path(folder, "prod"), target=1)
        yield _step("49 rules with min and max", min_max, Path(folder, "min"), target=1)
        yield _step("49 rules behind nets", behind_nets, Path(folder, "nets"))
        yield _step("49 rules behind wide nets", wide_nets, Path(folder, "wide"))
        for to in ("c", "fmu"):
            (seconds,) = race(partial(dm.export, behind_nets, to, folder), rounds=2)
            yield Result(f"export 49 rules behind nets to {to}", seconds)


def _step(work: str, rules: dm.RuleBase, folder: Path, target: float = np.nan) -> Result:
    """At random inputs, and compiled with plain ``-O2``."""
    dm.export(rules, "c", folder, name="rules")
    (folder / "loop.c").write_text(_LOOP, "utf-8")
    build = "cc -std=c99 -O2 -shared -fPIC rules.c loop.c -lm -o rules.so"
    subprocess.run(build.split(), cwd=folder, check=True)
    run = ctypes.CDLL(str(folder / "rules.so")).run
    low, high = np.transpose([(variable.low, variable.high) for variable in rules.inputs])
    x, y = np.random.default_rng(0).uniform(low, high, (_SAMPLES, 2)), np.empty((_SAMPLES, 1))
    in_c, batch = race(lambda: run(x.ctypes, y.ctypes, _SAMPLES), lambda: rules(x))
    np.testing.assert_allclose(y, rules(x), 0, 1e-9)
    return Result(f"{work}, a step in C", in_c / _SAMPLES, "our batch", batch / _SAMPLES, target)
