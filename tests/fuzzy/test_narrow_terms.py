"""Mamdani outputs whose terms slip between MATLAB's 101 points."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import drivermodel as dm

X = dm.Variable.even("x", 0, 1, 2)
POINTS = np.array([0, 0.003, 0.02, 0.2, 0.45, 0.7, 0.99, 1])
DEFUZZIFIERS = ["centroid", "bisector", "mom", "som", "lom"]
WIDE = ("trimf", [1, 2, 3])
PAIRS = {
    "triangle": [("trimf", [0.02, 0.08, 0.14]), WIDE],
    "box": [("trapmf", [0.31, 0.31, 0.37, 0.37]), ("trapmf", [0.9, 0.93, 0.95, 1.02])],
    "gaussians": [("gaussmf", [0.02, 0.5]), ("gaussmf", [0.04, 1.13])],
    "bell": [("gbellmf", [0.03, 2, 0.51]), ("pimf", [1, 1.1, 1.15, 1.2])],
    "at the edge": [("trimf", [-2, -1, 0.1]), ("trimf", [0.4, 0.5, 0.7])],
}


def rules_for(terms, high=20, second=2, **options):
    output = dm.Variable("y", 0, high, [dm.Term("t", *term) for term in terms])
    return dm.RuleBase([X], [output], [dm.Rule((1,), (1,)), dm.Rule((2,), (second,))], **options)


@pytest.mark.parametrize("implication", ["min", "prod"])
@pytest.mark.parametrize("pair", PAIRS)
def test_every_defuzzifier_gives_the_true_result(pair, implication):
    rules = rules_for(PAIRS[pair], implication=implication)
    y = np.linspace(0, 4, 200_001)  # where these terms have nearly all their area
    curves, imply = rules.outputs[0](y), np.minimum if implication == "min" else np.multiply
    expected = []
    for strengths in X(POINTS):
        heights = imply(curves, strengths).max(axis=1)
        top = y[heights >= heights.max() * (1 - 1e-12)]
        half = y[heights.cumsum().searchsorted(heights.sum() / 2)]
        expected.append([np.average(y, weights=heights), half, top.mean(), top[0], top[-1]])
    found = np.hstack([rules.changed(defuzzifier=name)(POINTS) for name in DEFUZZIFIERS])
    spread = np.ptp(expected)
    assert_allclose(found[:, 0], np.array(expected)[:, 0], atol=0.002 * spread)
    assert_allclose(found, expected, atol=0.01 * spread)


def test_singletons():
    rules = rules_for([("trimf", [10, 10, 10]), ("trapmf", [87.5] * 4)], high=100)
    found = np.hstack([rules.changed(defuzzifier=name)([0.1, 0.5, 0.9]) for name in DEFUZZIFIERS])
    assert_allclose(found, [[17.75, *[10] * 4], [48.75, 10, 48.75, 10, 87.5], [79.75, *[87.5] * 4]])


def test_a_singleton_has_no_area_beside_a_wide_term():
    rules = rules_for([("trimf", [0.11, 0.11, 0.11]), WIDE])
    assert_allclose(rules([0, 0.3])[:, 0], [0.11, 2])
    assert rules.changed(defuzzifier="mom")(0.3)[0, 0] == pytest.approx(0.11)


@pytest.mark.parametrize(
    ("terms", "second"),
    [
        ([WIDE, ("gaussmf", [0.3, 7.77])], 2),
        ([WIDE, ("trimf", [5.6, 6, 6.4])], 2),
        ([WIDE, ("trimf", [0, 0, 0])], 2),  # on one of the points, as a closed valve often is
        ([WIDE, ("trimf", [10, 10, 10])], 2),
        ([WIDE, ("trimf", [30, 30, 30])], 2),  # beyond the range
        ([WIDE, ("trimf", [5.1, 5.1, 5.1])], 1),  # in no rule
        ([WIDE, ("trimf", [5.1, 5.1, 5.1])], -2),
    ],
)
def test_matlabs_points_stay_where_they_resolve_every_term(terms, second):
    rules, x = rules_for(terms, second=second), POINTS[:-1]
    assert_array_equal(rules(x), rules.changed(resolution=101)(x))


def test_a_given_resolution_is_obeyed():
    with pytest.warns(dm.InputWarning, match="no rule fires"):
        assert rules_for(PAIRS["triangle"], resolution=101)(0)[0, 0] == 10
