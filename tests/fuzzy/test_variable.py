"""Variables and the shapes of their terms, against scikit-fuzzy and closed forms."""

import numpy as np
import pandas as pd
import pytest
import skfuzzy
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import drivermodel as dm
from drivermodel.fuzzy.shapes import SHAPES

X = np.linspace(-10, 10, 2001)
UNIT = dm.Variable.even("u", 0, 1, 7)
# Our parameters are in MATLAB's order; scikit-fuzzy puts a centre before its width or slope.
REFERENCES = {
    "trimf": ([-4, 1, 3], lambda *p: skfuzzy.trimf(X, p)),
    "trapmf": ([-6, -1, 2, 3], lambda *p: skfuzzy.trapmf(X, p)),
    "linsmf": ([-2, 5], lambda a, b: skfuzzy.trapmf(X, [a, b, 99, 99])),
    "linzmf": ([-2, 5], lambda a, b: skfuzzy.trapmf(X, [-99, -99, a, b])),
    "smf": ([-2, 5], lambda *p: skfuzzy.smf(X, *p)),
    "zmf": ([-2, 5], lambda *p: skfuzzy.zmf(X, *p)),
    "pimf": ([-6, -1, 2, 3], lambda *p: skfuzzy.pimf(X, *p)),
    "gaussmf": ([2, 1], lambda s, c: skfuzzy.gaussmf(X, c, s)),
    "gauss2mf": ([2, -1, 0.5, 3], lambda s, c, t, d: skfuzzy.gauss2mf(X, c, s, d, t)),
    "gbellmf": ([2, 3, 1], lambda *p: skfuzzy.gbellmf(X, *p)),
    "sigmf": ([-2, 1], lambda a, c: skfuzzy.sigmf(X, c, a)),
    "dsigmf": ([3, -2, 3, 4], lambda a, c, b, d: skfuzzy.dsigmf(X, c, a, d, b)),
    "psigmf": ([3, -2, -1, 4], lambda a, c, b, d: skfuzzy.psigmf(X, c, a, d, b)),
}


def lone(shape, parameters):
    return dm.Variable("x", -10, 10, [dm.Term("T", shape, parameters)])


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_equals_scikit_fuzzys(shape):
    parameters, reference = REFERENCES[shape]
    variable = lone(shape, parameters)
    assert_allclose(variable(X)[:, 0], reference(*parameters), rtol=0, atol=1e-14)
    assert_array_equal(variable([np.nan, -np.inf, 11]), [[np.nan], *variable([-10, 10])])


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_goes_to_an_antecedent_and_back(shape):
    parameters, reference = REFERENCES[shape]
    antecedent = dm.to_antecedent(lone(shape, parameters))
    sampled = skfuzzy.interp_membership(antecedent.universe, antecedent["T"].mf, X)
    assert_allclose(sampled, reference(*parameters), atol=1e-3)
    assert_allclose(dm.from_antecedent(antecedent)(X)[:, 0], reference(*parameters), atol=1e-5)


def test_a_peak_between_grid_points_is_exactly_one():
    assert UNIT(1 / 6).tolist() == [0, 1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("value", [1.0000001, 5, np.inf])
def test_the_outer_term_holds_beyond_the_range(value):
    assert UNIT([value, -value]).tolist() == [[0] * 6 + [1], [1] + [0] * 6]


@pytest.mark.parametrize(
    "values", [0.5, [0, 1], np.ones((2, 3)), np.arange(2), pd.Series([0.25, 1], [7, 3]), []]
)
def test_memberships_have_the_shape_of_the_values(values):
    degrees = UNIT(values)
    assert degrees.shape == (*np.shape(values), 7)
    assert_allclose(degrees @ np.linspace(0, 1, 7), values)  # even terms interpolate


def test_a_vertical_side_is_one_where_it_stands():
    assert lone("trimf", [0, 0, 0.3])([-1e-9, 0, 0.15]).ravel().tolist() == [0, 1, 0.5]


@given(
    st.lists(st.floats(-1e6, 1e6, allow_subnormal=False), min_size=2, max_size=12, unique=True),
    st.sampled_from([0, 0.3, 0.9]),
    st.lists(st.floats(allow_nan=False)),
)
def test_memberships_sum_to_one(peaks, plateau, values):
    variable = dm.Variable.from_peaks("x", sorted(peaks), plateau=plateau)
    degrees = variable([*values, *peaks, *np.linspace(variable.low, variable.high, 50)])
    assert degrees.min() >= 0
    assert_allclose(degrees.sum(axis=1), 1, atol=1e-12)


def test_presets_have_units_and_fitting_names():
    assert all(variable.unit for variable in dm.PRESETS.values())
    assert dm.PRESETS["yaw_rate"].names == ("NB", "NM", "NS", "ZE", "PS", "PM", "PB")
    assert dm.PRESETS["speed"].names == ("VL", "L", "ML", "M", "MH", "H", "VH")


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: dm.Variable.even("x", 1, 1), "low to high"),
        (lambda: dm.Variable.even("x", 0, np.inf), "finite"),
        (lambda: dm.Variable.even("x", 0, 1, 1), "from 2 to"),
        (lambda: dm.Variable.even("x", 0, 1, ["a", "a"]), "different names"),
        (lambda: dm.Variable.from_peaks("x", [0, 2, 1]), "rise"),
        (lambda: dm.Term("T", "trimf", [0, 2, 1]), "rising order"),
        (lambda: dm.Term("T", "gaussmf", [0, 1]), "sigma"),
        (lambda: UNIT("left"), "real numbers"),
    ],
)
def test_refusals_name_the_cause(build, cause):
    with pytest.raises(dm.InputError, match=cause):
        build()
