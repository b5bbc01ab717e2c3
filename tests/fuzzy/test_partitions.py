"""Terms placed from synthetic signals that have the troubles of real ones."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import drivermodel as dm
from drivermodel.base.errors import InputWarning
from drivermodel.fuzzy.partitions import METHODS, coverage

pytestmark = pytest.mark.filterwarnings("error::drivermodel.base.errors.InputWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def shares(variable, values):
    return np.bincount(variable(values).argmax(axis=1), minlength=7) / len(values)


def test_a_two_sided_signal_gets_symmetric_terms(rng):
    variable = dm.Variable.from_data(rng.normal(-3, 8, 2000))
    assert_array_equal(variable.knots, -variable.knots[::-1])
    assert variable.names[3] == "ZE"


@pytest.mark.parametrize(("low", "high"), [(-0.01, 120), (-0.04, 0.68)])
def test_a_slight_second_side_does_not_count(low, high):
    variable = dm.Variable.from_data(np.linspace(low, high, 500))
    assert (variable.low, variable.high) == pytest.approx((low, high), abs=high / 50)
    assert variable.names[0] == "VL"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("samples", "spikes"), [(30, [3600]), (3000, [3600]), (900, [-9999] * 50)])
def test_spikes_and_error_codes_are_reported_and_ignored(method, samples, spikes):
    signal = dm.Signal("yaw", [*np.linspace(-30, 30, samples), *spikes, np.nan])
    with pytest.warns(InputWarning, match=f"ignores {len(spikes)} outlier"):
        variable = dm.Variable.from_data(signal, method=method)
    assert -30 <= variable.low < -24 and 24 < variable.high <= 30
    assert coverage(variable.knots, signal).outliers == len(spikes)


@pytest.mark.parametrize("share", [0.05, 0.15, 0.5, 0.95])
@pytest.mark.parametrize("codes", [[-9999], [327.67], [-9999, 9999]])
@pytest.mark.parametrize("terms", [2, 7])
def test_an_error_code_is_ignored_at_any_share(share, codes, terms):
    faulty = np.repeat(codes, round(300 * share / (1 - share)))
    values = np.r_[12 * np.sin(np.arange(300) / 9).round(2), faulty]
    with pytest.warns(InputWarning, match=f"ignores {len(faulty):,} outliers"):
        variable = dm.Variable.from_data(values, terms)
    assert (variable.low, variable.high) == (-12, 12)


@pytest.mark.parametrize("parked", [30, 300, 30_000])
def test_a_parked_cars_zero_is_no_code(parked):
    assert dm.Variable.from_data(np.r_[np.zeros(parked), np.linspace(100, 120, 900)]).low == 0


def test_a_few_levels_are_no_codes():
    variable = dm.Variable.from_data(np.repeat([30, 50, 60, 100], 200), 3)
    assert (variable.low, variable.high) == (30, 100)


def test_a_short_step_steer_is_no_outlier(rng):
    yaw = np.repeat([0, 15, 0], [2000, 150, 2000]) + rng.normal(0, 0.1, 4150)
    assert dm.Variable.from_data(yaw).high == pytest.approx(15, abs=0.5)


@pytest.mark.parametrize("kind", ["mostly straight", "35 values", "one side shorter"])
def test_every_term_gets_used_and_none_dominates(rng, kind):
    values = {
        "mostly straight": np.r_[rng.normal(0, 0.3, 5000), 20 * np.sin(np.arange(600) / 20)],
        "35 values": np.r_[rng.laplace(0, 2, 5000).round().clip(-17, 17), -17:18] / 4,
        "one side shorter": np.r_[rng.normal(0, 0.7, 600).clip(-2, 2), np.linspace(-4.5, -2, 8)],
    }[kind]
    variable = dm.Variable.from_data(values)
    won = shares(variable, values)
    assert won.min() > 0 and won.max() < 0.5
    assert_allclose(coverage(variable.knots, dm.Signal("x", values)).shares, won, atol=0.01)


def test_a_parked_car_does_not_squeeze_the_terms():
    variable = dm.Variable.from_data(np.r_[np.zeros(50_000), np.linspace(0, 100, 200)])
    assert variable.high >= 99 and np.diff(variable.knots).min() > 5


def test_even_spaces_evenly(rng):
    variable = dm.Variable.from_data(rng.laplace(0, 1, 300), 5, "even")
    assert_allclose(variable.knots, np.linspace(-1, 1, 5) * variable.high)


def test_cmeans_finds_clusters(rng):
    values = np.repeat([30, 50, 100], 300) + rng.normal(0, 1, 900)
    assert_allclose(dm.Variable.from_data(values, 3, "cmeans").knots, [30, 50, 100], atol=0.3)


def test_name_and_unit_come_from_the_signal():
    values = np.linspace(0, 10, 50)
    variable = dm.Variable.from_data(dm.Signal("v", values, "m/s"), unit="kph")
    assert (variable.name, variable.unit, variable.high) == ("v", "km/h", 36)
    variable = dm.Variable.from_data(pd.Series(values, name="speed (m/s)"), unit="kph")
    assert (variable.name, variable.unit, variable.high) == ("speed", "km/h", 36)


@pytest.mark.parametrize(
    ("values", "cause"),
    [([], "no values"), ([np.nan], "no values"), ([3] * 9, "constant"), ([0, 1] * 9, "only 2")],
)
def test_refusals_name_the_cause(values, cause):
    with pytest.raises(dm.InputError, match=cause):
        dm.Variable.from_data(values)


@given(st.integers(0, 2**32), st.integers(2, 11), st.floats(-3, 3), st.integers(-9, 9))
def test_terms_from_any_signal_sum_to_one(seed, terms, offset, magnitude):
    values = (np.random.default_rng(seed).standard_t(2, 200) + offset) * 10.0**magnitude
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        variable = dm.Variable.from_data(values, terms)
    assert len(variable.terms) == terms
    assert_allclose(variable(values).sum(axis=1), 1)
