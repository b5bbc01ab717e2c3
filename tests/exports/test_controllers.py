"""Whole rule bases in C and MATLAB, against Python."""

import re

import numpy as np
import pytest
from exports.running import behind_net, in_c, in_matlab, in_python, inputs_for, random_rules

import drivermodel as dm

pytestmark = pytest.mark.filterwarnings("ignore:the net for")  # these nets are rough


def agree(run, rules, x, folder, program):
    np.testing.assert_allclose(run(rules, x, folder, program), in_python(rules, x), 0, 1e-9)


@pytest.mark.parametrize("seed", range(21))
def test_random_rule_bases_agree_in_c(seed, tmp_path, program):
    rules = random_rules(seed)
    agree(in_c, rules, inputs_for(rules, 2000), tmp_path, program)


@pytest.mark.parametrize("seed", range(21, 28))
def test_random_rule_bases_agree_in_matlab(seed, tmp_path, program):
    rules = random_rules(seed)
    agree(in_matlab, rules, inputs_for(rules, 200), tmp_path, program)


@pytest.mark.parametrize("defuzzifier", ["bisector", "mom", "som", "lom"])
def test_ties_are_broken_as_in_python(defuzzifier, tmp_path, program):
    methods = {"and_method": "min", "implication": "min", "aggregation": "max"}
    rules = dm.STEERING_RULES.changed(defuzzifier=defuzzifier, **methods)
    x = np.mgrid[-6:6:25j, -30:30:25j].reshape(2, -1).T  # at the peaks, and evenly between them
    agree(in_c, rules, x, tmp_path, program)


@pytest.mark.parametrize("run", [in_c, in_matlab])
def test_holes_nan_and_the_ends_of_a_range_behind_a_net(run, tmp_path, program):
    terms = [dm.Term("near", "trimf", [-5, 0, 4]), dm.Term("far", "gaussmf", [2, 9])]
    gap = behind_net(dm.Variable("gap", 0, 10, terms, clamp=False))
    speed = dm.Variable.even("speed", 0, 1, ["slow", "fast"])
    outputs = [dm.SugenoOutput(name, 0, 8, {"a": 1, "b": 7}) for name in ("brake", "horn", "idle")]
    sentences = """
        if gap is near then brake is a
        if gap is far then brake is b
        if gap is near and speed is fast then horn is b
    """
    rules = dm.RuleBase([gap, speed], outputs, sentences)
    gaps = [*np.linspace(-0.02, 12, 90), -0.005, 10.004, 83, 84, np.nan]
    x = np.array([(value, other) for value in gaps for other in (0.5, np.nan)])
    assert in_python(rules, np.array([[5.0, 0.5]]))[0, 1:].tolist() == [4, 4]
    agree(run, rules, x, tmp_path, program)


def test_a_matlab_function_is_written_for_simulink(tmp_path):
    rules = dm.STEERING_RULES.using(behind_net(dm.PRESETS["yaw_rate"]))
    text = dm.export(rules, "matlab", tmp_path).files[0].read_text()
    assert text.startswith("function out = fuzzy_driver_outputs(x) %#codegen\n")
    assert not re.search(r"(?m)^\s*(\w+) = \[\1\b|\bend ?\+ ?1|= \[\];", text)  # growing arrays
