"""Every kind of model takes values through the same door."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import drivermodel as dm

YAW = dm.PRESETS["yaw_rate"]
RULES = dm.STEERING_RULES
NET = dm.Network.random([2, 3, 1]).named(
    [dm.Quantity("aim_angle", unit="deg"), dm.Quantity("yaw_rate", unit="deg/s")],
    [dm.Quantity("steering_wheel_angle", unit="deg")],
)
AIM, RATE = np.array([1.0, -2.5, 4.0]), np.array([20.0, 3.0, -7.0])
RADIANS = np.radians(RATE)

TABLES = {
    "reversed": pd.DataFrame({"yaw_rate": RATE, "aim_angle": AIM}),
    "respelt": pd.DataFrame({"Yaw Rate (rad/s)": RADIANS, "note": list("abc"), "AimAngle": AIM}),
    "other names": pd.DataFrame({"a": AIM, "b [rad/s]": RADIANS}),
    "one name in its place": pd.DataFrame({"a": AIM, "yaw_rate": RATE}),
    "short names in their places": pd.DataFrame({"aim": AIM, "yaw": RATE}),
    "numbered": pd.DataFrame(np.column_stack([AIM, RATE])),
    "dict": {"yaw_rate": dm.Signal("r", RADIANS, "rad/s"), "aim_angle": list(AIM)},
    "signals": [dm.Signal("yaw rate", RADIANS, "rad/s"), dm.Signal("aim angle", AIM, "deg")],
    "series": (pd.Series(RATE, name="yaw_rate"), pd.Series(AIM, name="aim_angle")),
    "records": np.rec.fromarrays([RATE, AIM], names=["yaw_rate", "aim_angle"]),
}


@pytest.mark.parametrize("model", [RULES, NET], ids=["rules", "net"])
@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_columns_find_their_inputs_and_units(model, table):
    expected = model(np.column_stack([AIM, RATE]))
    assert_allclose(model(table), expected, atol=1e-12)
    assert_allclose(dm.evaluate(model, table).results, expected, atol=1e-12)


@pytest.mark.parametrize(
    "row", [{"yaw_rate": 20, "aim_angle": 1}, TABLES["reversed"].iloc[0], pd.Series([1, 20])]
)
def test_one_row_is_matched_by_name_too(row):
    assert_array_equal(RULES(row), RULES([1, 20]))


@pytest.mark.filterwarnings("ignore:.*unreliable")
@pytest.mark.parametrize("model", [YAW, dm.Mapping(YAW, dm.Network.random([1, 4, 7]))])
@pytest.mark.parametrize(
    "values",
    [
        dm.Signal("r", RADIANS, "rad/s"),
        pd.Series(RADIANS, name="Gier [rad/s]"),
        TABLES["respelt"],
        TABLES["signals"],
    ],
)
def test_one_input_is_converted(model, values):
    assert_allclose(model(values), model(RATE), atol=1e-12)
    assert_allclose(dm.evaluate(model, values).results, model(RATE), atol=1e-12)


def test_a_signal_keeps_its_own_unit_where_plain_numbers_are_given_another():
    signal = dm.Signal("r", RATE, "deg/s")
    assert_allclose(dm.evaluate(YAW, signal, "rad/s").values[:, 0], RATE)
    assert_allclose(dm.evaluate(YAW, RADIANS, "rad/s").values[:, 0], RATE)


def test_a_bare_net_takes_columns_by_position_as_training_does():
    net, table = dm.Network.random([2, 3, 1]), pd.DataFrame({"x2": AIM, "x1": RATE})
    assert_array_equal(net(table), net(table.to_numpy()))


def test_an_ending_that_is_part_of_the_inputs_name_is_no_unit():
    gap = dm.Variable.even("gap_m", 0, 100, 2, "cm")
    assert_allclose(gap(pd.DataFrame({"gap_m": [25]})), [[0.75, 0.25]])


@pytest.mark.parametrize(
    "values",
    [
        [[1, pd.NA], [1, 20]],
        [[1, None], [1, 20]],
        pd.DataFrame({"aim_angle": [1, 1], "yaw_rate": pd.array([pd.NA, 20], "Int64")}),
        pd.DataFrame({"aim_angle": [1, 1], "yaw_rate": [pd.NA, 20]}),
        np.ma.masked_equal([[1, 999], [1, 20]], 999),
        list(np.ma.masked_equal([[1, 999], [1, 20]], 999)),
        {"aim_angle": [1, 1], "yaw_rate": np.ma.masked_equal([999, 20], 999)},
    ],
)
def test_missing_values_are_gaps(values):
    assert_array_equal(RULES(values), [[np.nan], *RULES([1, 20])])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"yaw_rate": [1], "aim": [2]}, 'no column is named "aim_angle"'),
        ({"yaw": [1], "aim": [2]}, 'no column is named "aim_angle"'),
        ({"aim_angle": [1], "yaw_rat": [2], "t": [0]}, 'nearest is "yaw_rat"'),
        ({"aim_angle": [1], "yaw rate": [2], "YawRate": [3]}, "one way only"),
        ({"aim_angle": [1], "yaw_rate (km/h)": [2]}, "cannot be converted"),
        ({"aim_angle": [1], "yaw_rate": [2, 3]}, "equally many"),
        ({"aim_angle": [1], "yaw_rate": ["left"]}, "real numbers"),
    ],
)
def test_columns_that_do_not_fit_are_refused(values, message):
    with pytest.raises(dm.InputError, match=message):
        RULES(values)


def test_a_name_stays_text_in_a_notebook():
    shown = dm.Variable.even("<b>x", 0, 1, ["<i>", "&"])._repr_html_()
    assert "&lt;b&gt;x" in shown and "&lt;i&gt;, &amp;" in shown and "<b>" not in shown
