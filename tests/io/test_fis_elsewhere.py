"""What we write, evaluated by fuzzylite and by Octave's fuzzy-logic-toolkit."""

import functools
import os
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose

import drivermodel as dm

EVERY_SHAPE = dm.Variable(
    "横摆 de/dt",
    0,
    10,
    [
        dm.Term("far left", "trimf", [0, 0, 4]),
        dm.Term("single", "trimf", [5, 5, 5]),
        dm.Term("小", "trapmf", [1, 1, 3, 3]),
        dm.Term("大", "linsmf", [2, 7]),
        dm.Term("very", "linzmf", [2, 7]),
        dm.Term("it's", "smf", [1, 8]),
        dm.Term("5%", "zmf", [1, 8]),
        dm.Term("1", "pimf", [0, 3, 5, 9]),
        dm.Term("twin", "gaussmf", [2, 5]),
        dm.Term("twin", "gauss2mf", [1, 3, 2, 6]),
        dm.Term("bell", "gbellmf", [2, 3, 5]),
        dm.Term("fall", "sigmf", [-2, 4]),
        dm.Term("between", "dsigmf", [3, 2, 3, 7]),
        dm.Term("both", "psigmf", [3, 2, -3, 7]),
    ],
    clamp=False,
)
INPUTS = [dm.Variable.even(name, 0, 10, 3) for name in "ab"]
RULES = [
    dm.Rule((1, -2), (1, 0), 0.5),
    dm.Rule((2, 3), (2, 1), 1, "or"),
    dm.Rule((0, 1), (3, 2)),
    dm.Rule((3, 0), (1, 2), 0.8),
    dm.Rule((-3, 2), (2, 1), 0.3),
]
X = np.random.default_rng(0).uniform(0, 10, (8, 2))


@functools.cache
def has_toolkit(octave):
    command = [octave, "--quiet", "--eval", "pkg load fuzzy-logic-toolkit"]
    return subprocess.run(command, capture_output=True, timeout=120).returncode == 0


@pytest.fixture(params=["fuzzylite", "octave"])
def elsewhere(request, program, tmp_path):
    """Both programs integrate a Mamdani output over 100 intervals."""
    flags = "-i a.fis -if fis -of fld -d x -decimals 9 -dheader false -dinputs false"
    arguments = {
        "fuzzylite": flags.split(),
        "octave": [
            "--quiet",
            "--eval",
            "pkg load fuzzy-logic-toolkit; function y = probor(x) y = algebraic_sum(x); end;"
            "printf('%.9f ', evalfis(load('x'), readfis('a.fis'))')",
        ],
    }
    command = [program(request.param), *arguments[request.param]]
    if request.param == "octave" and not has_toolkit(command[0]):
        stop = pytest.fail if os.environ.get("DRIVERMODEL_ALL_TESTS") else pytest.skip
        stop("needs Octave's fuzzy-logic-toolkit")

    def outputs(source, x):
        dm.write_fis(source, tmp_path / "a.fis")
        np.savetxt(tmp_path / "x", x)
        printed = subprocess.check_output(command, cwd=tmp_path, timeout=120)
        return np.array(printed.split(), dtype=float).reshape(len(x), -1)

    return outputs


def test_every_shape_under_awkward_names(elsewhere):
    x = [0, 0.3, 1, 2.2, 3, 4, 5, 6.1, 8.7, 10]
    assert_allclose(elsewhere(EVERY_SHAPE, x), EVERY_SHAPE(x), atol=2e-6)


@pytest.mark.parametrize("elsewhere", ["fuzzylite"], indirect=True)  # Octave keeps to the range
def test_shoulders_hold_beyond_the_range(elsewhere):
    yaw, x = dm.PRESETS["yaw_rate"], [-1e6, -31, -30, 12.5, 30, 300]
    assert_allclose(elsewhere(yaw, x), yaw(x), atol=1e-8)


@pytest.mark.parametrize(
    "methods",
    [
        {},
        {"and_method": "prod", "or_method": "probor", "aggregation": "probor"},
        {"or_method": "sum", "implication": "prod", "aggregation": "sum"},
    ],
)
def test_mamdani(elsewhere, methods):
    outputs = [dm.Variable.even("c", -0.4, 0.6, 3), dm.Variable.even("d", 0, 1, 2)]
    rules = dm.RuleBase(INPUTS, outputs, RULES, **methods)
    theirs = elsewhere(rules, X)
    assert_allclose(theirs, rules(X), atol=0.01)
    assert_allclose(theirs, rules.changed(resolution=20_001)(X), atol=3e-4)


@pytest.mark.filterwarnings("ignore:some rules leave an output out")  # only MATLAB differs
@pytest.mark.parametrize("defuzzifier", ["wtaver", "wtsum"])
def test_sugeno(elsewhere, defuzzifier):
    outputs = [
        dm.SugenoOutput("c", 0, 1, {"one": 1, "plane": [1, -2, 3], "five": 5}),
        dm.SugenoOutput("d", 0, 1, {"no": 0, "yes": 1}),
    ]
    rules = dm.RuleBase(INPUTS, outputs, RULES, defuzzifier=defuzzifier)
    assert_allclose(elsewhere(rules, X), rules(X), atol=1e-8)
