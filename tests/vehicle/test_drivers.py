import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose

import drivermodel as dm
from drivermodel.vehicle import manoeuvres
from drivermodel.vehicle.car import State


@pytest.mark.parametrize("driver", ["preview", "fuzzy", "network"])
def test_each_driver_passes_at_60_and_fails_at_130_in_the_wet(driver):
    easy, hard = dm.lane_change(driver, 60), dm.lane_change(driver, 130, 0.5)
    assert easy.passed
    assert not hard.passed
    assert hard.clearance < 0 < easy.clearance


@pytest.mark.parametrize("driver", ["preview", "fuzzy"])
@pytest.mark.parametrize("speed", [30, 60, 80])
def test_a_driver_settles_on_a_straight_road(driver, speed):
    straight, aside = manoeuvres._straight_road, State(y=0.3)
    views = manoeuvres._views(dm.Car(), dm.Driver.of(driver), straight, aside, speed, 0.9, 0.01)
    log = manoeuvres._log(views, lambda view: view.time >= 10)
    assert np.abs(log["y"][-200:]).max() < 1e-3


def test_the_network_driver_is_near_the_fuzzy_one_but_not_it():
    exact, trained = (dm.lane_change(driver).log["y"] for driver in ("fuzzy", "network"))
    assert 0 < np.abs(exact[:800] - trained[:800]).max() < 0.02


def test_the_wheel_is_late_and_slow():
    log = dm.lane_change(dm.Driver(lambda view: 40, delay=0.3, max_rate=100)).log
    wheel = np.interp([0.29, 0.5, 0.8], log["time"], log["steering_wheel_angle"])
    assert_allclose(wheel, [0, 20, 40], atol=1.001)  # within one time step


def test_a_driver_who_never_steers_hits_the_side_lane():
    drive = dm.lane_change(lambda view: 0)
    assert not drive.passed
    assert drive.clearance == pytest.approx(2.41 / 2 - 3.5 - 0.9)
    assert (drive.path_error, drive.peak_yaw_rate, drive.peak_sideslip) == (3.5, 0, 0)


def test_a_driver_who_leaves_the_road_fails():
    drive = dm.lane_change(lambda view: 1e9, 20)
    assert not drive.passed
    assert drive.clearance < 0
    assert drive.log["steering_wheel_angle"].max() == pytest.approx(35 * 16)


@pytest.mark.parametrize("answer", [np.nan, None, "left"])
def test_a_law_must_return_a_number(answer):
    with pytest.raises(dm.InputError, match="steering at 0 s"):
        dm.lane_change(lambda view: answer)


def test_rules_get_signals_in_their_own_units_and_signs():
    aim, yaw = dm.STEERING_RULES.inputs
    radians = dm.Variable.even("r", *np.radians([yaw.low, yaw.high]), 7, "rad/s")
    mirrored = [
        dataclasses.replace(rule, conditions=(rule.conditions[0], 8 - rule.conditions[1]))
        for rule in dm.STEERING_RULES.rules
    ]
    rules = dm.STEERING_RULES.changed(inputs=[aim, radians], rules=mirrored)
    drive = dm.lane_change(dm.Driver.fuzzy(rules, ["aim_angle", "-yaw_rate"]))
    assert_allclose(drive.log["y"], dm.lane_change("fuzzy").log["y"], atol=1e-9)
    with pytest.raises(dm.InputError, match="which signal"):
        dm.lane_change(rules)
    with pytest.raises(dm.InputError, match='nearest is "yaw_rate"'):
        dm.Driver.fuzzy(rules, ["aim_angle", "yawrate"])


@pytest.mark.parametrize(
    ("variable", "message"),
    [
        (dm.PRESETS["sideslip"], 'the model maps "sideslip"'),
        (dm.Variable.even("yaw_rate", -30, 30, 5), "need 7 terms"),
    ],
)
def test_a_model_must_fit_the_table(variable, message):
    net = dm.Network.random([1, len(variable.terms)], ["purelin"], seed=0)
    with pytest.raises(dm.InputError, match=message):
        dm.Driver.network(dm.Mapping(variable, net))


def test_a_model_with_other_terms_brings_a_warning(recwarn):
    net = dm.Network.random([1, 7], ["purelin"], seed=0)
    same = dm.Variable.even("YawRate", -np.pi / 6, np.pi / 6, 7, "rad/s")
    dm.Driver.network(dm.Mapping(same, net))
    assert not recwarn
    with pytest.warns(dm.InputWarning, match="terms"):
        dm.Driver.network(dm.Mapping(same.respaced(low=-0.3, high=0.3), net))
