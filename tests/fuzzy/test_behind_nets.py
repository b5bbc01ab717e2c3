"""A rule base with nets in front stays close to the exact one."""

import functools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import drivermodel as dm

fit = functools.cache(functools.partial(dm.fit, tolerance=0.002))
BELLS = [dm.Term(f"at{c}", "gaussmf", [3, c]) for c in (0, 30, 60)]
APART = [dm.Term("low", "trimf", [-1, 0, 0.3]), dm.Term("high", "trimf", [0.7, 1, 2])]
INPUTS = [dm.Variable("gap", 0, 60, BELLS, clamp=False), dm.Variable("x", 0, 1, APART, clamp=False)]
RULES = [
    dm.Rule((1, 1), (1,)),
    dm.Rule((2, 0), (2,), 0.01),
    dm.Rule((3, -1), (3,)),
    dm.Rule((1, 2), (2,), 0.5, "or"),
]
LEVELS = dm.SugenoOutput("y", 0, 1, {"a": 1000, "b": 1001, "c": 1003})
PLANES = dm.SugenoOutput("y", 0, 1, {"a": [9, -40, 0], "b": [-9, 50, 270], "c": [9, 0, -540]})
SYSTEMS = [
    dm.RuleBase(INPUTS, [dm.Variable.even("y", 0, 1, 3)], RULES),
    dm.RuleBase(INPUTS, [dm.Variable.even("y", 0, 1, 3)], RULES, defuzzifier="mom"),
    dm.RuleBase(INPUTS, [LEVELS], RULES),
    dm.RuleBase(INPUTS, [LEVELS], RULES, defuzzifier="wtsum"),
    dm.RuleBase(INPUTS, [PLANES], RULES),
]


@pytest.mark.parametrize("exact", SYSTEMS)
def test_good_nets_stay_within_two_percent_everywhere(exact):
    netted = exact.using(*map(fit, INPUTS))
    x = np.random.default_rng(1).uniform([-60, -2], [120, 3], (200_000, 2))
    inside = ((x >= 0) & (x <= [60, 1])).all(axis=1)
    ours, theirs = netted.infer(x)[:, 0], exact.infer(x)[:, 0]
    spread = np.nanmax(theirs[inside]) - np.nanmin(theirs[inside])
    assert_array_equal(np.isnan(ours), np.isnan(theirs))
    assert 0 < np.nanmax(abs(ours - theirs)) < 0.02 * spread
    far = ((x < [-0.06, -0.001]) | (x > [60.06, 1.001])).any(axis=1)
    assert_array_equal(ours[far], theirs[far])

    (shift,) = netted.shifts
    place = [list(shift.at.values())]
    assert_allclose(abs(netted(place) - exact(place)), shift.largest)
    assert 0.9 * np.nanmax(abs(ours - theirs)[inside]) < shift.largest <= shift.limit * (1 + 1e-9)


def test_a_hole_keeps_its_warning():
    rules = dm.RuleBase(INPUTS[1:], [LEVELS], [dm.Rule((1,), (1,)), dm.Rule((2,), (3,))])
    with pytest.warns(dm.InputWarning, match="at 3 of 4 inputs"):
        out = rules.using(fit(INPUTS[1]))([0.3001, 0.5, 9, 0.29999])
    assert_allclose(out[:, 0], [0.5, 0.5, 0.5, 1000], atol=1e-5)
    assert not rules.using(fit(INPUTS[1])).strengths([0.3001, 0.5, 9]).any()


def test_the_exact_terms_take_over_without_a_jump():
    output = dm.SugenoOutput("y", 0, 1, {"a": 1, "b": 0.5, "c": 0})
    exact = dm.RuleBase(INPUTS[:1], [output], [dm.Rule((k,), (k,)) for k in (1, 2, 3)])
    x = np.linspace(-10, 70, 100_001)
    moved = (exact.using(fit(INPUTS[0]))(x) - exact(x))[:, 0]
    assert abs(np.diff(moved)).max() < 0.1 * abs(moved).max()


@pytest.mark.filterwarnings("ignore:the net")
def test_a_rough_net_has_its_whole_effect():
    rough = dm.fit("yaw_rate", trainer="traingdx", epochs=200)
    levels = np.linspace(-3, 3, 7)
    output = dm.SugenoOutput("y", -3, 3, [("t", level) for level in levels])
    rules = dm.RuleBase([rough], [output], [dm.Rule((k,), (k,)) for k in range(1, 8)])
    x = np.linspace(-30, 30, 61)
    assert_allclose(rules(x)[:, 0], rough(x) @ levels / rough(x).sum(axis=1), atol=1e-12)


def test_the_facts_say_which_inputs_have_nets():
    facts = SYSTEMS[0].using(fit(INPUTS[0])).facts()
    assert facts["nets"].startswith("gap: worst error 0.00")
    assert facts["exact terms"] == "x"
    assert facts["y moved"].endswith("measured, not proved")
