import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import drivermodel as dm
from drivermodel.vehicle import track

ROAD = np.array([(x, track.path(x)[0]) for x in np.arange(-30, 120, 0.3)])


def circle(radius, turns):
    angles = np.arange(0, 2 * np.pi * turns, 0.5 / radius)
    return np.column_stack([radius * np.sin(angles), radius * (1 - np.cos(angles))])


def test_two_laps_of_a_circle_give_the_yaw_rate_of_its_radius():
    drive = dm.follow_path(circle(40, 2), "preview", speed=30)
    log, middle = drive.log, slice(1000, -1000)
    radii = np.hypot(log["x"], log["y"] - 40)
    assert drive.passed and log["heading"][-1] > 700
    assert_allclose(log["lateral_offset"][middle], 40 - radii[middle], atol=2e-3)
    assert_allclose(np.radians(log["yaw_rate"][middle]), 30 / 3.6 / radii[middle], rtol=5e-3)


def test_the_lane_changes_points_give_nearly_the_lane_change():
    along, between_cones = dm.follow_path(ROAD).log, dm.lane_change().log
    assert_allclose(along["y"][:890], between_cones["y"][:890], atol=0.02)


def test_where_a_path_lies_and_points_does_not_matter():
    turn = np.array([[np.cos(3), np.sin(3)], [-np.sin(3), np.cos(3)]])
    here, there = dm.follow_path(ROAD), dm.follow_path(ROAD @ turn + [5e5, 4e6])
    for signal in ("lateral_offset", "steering_wheel_angle"):
        assert_allclose(here.log[signal], there.log[signal], atol=1e-5)


def test_a_figure_of_eight_is_driven_to_its_end():
    eight = np.vstack([circle(50, 1), circle(50, 1) * [1, -1]])
    drive = dm.follow_path(eight, "preview", speed=40)
    assert drive.passed
    assert drive.log["time"][-1] == pytest.approx(4 * np.pi * 50 / (40 / 3.6), rel=0.02)


def test_names_units_gaps_and_a_parked_start_are_understood():
    parked = np.random.default_rng(0).normal(ROAD[0], 0.01, (50, 2))
    x, y = np.vstack([ROAD[:1], parked, [np.nan, 0], ROAD]).T
    table = pd.DataFrame({"Y (mm)": y * 1000, "X (m)": x})
    assert_allclose(dm.follow_path(table).log["y"], dm.follow_path(ROAD).log["y"], atol=1e-9)


def test_a_bend_that_is_too_fast_is_failed():
    drive = dm.follow_path(circle(20, 1), "preview", speed=100)
    assert not drive.passed and drive.path_error > 1.75


@pytest.mark.parametrize(
    ("path", "message"),
    [([[48.1, 11.5], [48.1001, 11.5]], "in metres"), ([[0, 0], [1e7, 0]], "past the limit")],
)
def test_a_path_that_cannot_be_driven_is_refused(path, message):
    with pytest.raises(dm.InputError, match=message):
        dm.follow_path(path)


def linear_net(delay):
    inputs = [dm.Quantity("Aim Angle", unit="rad"), dm.Quantity("YawRate", unit="deg/s")]
    net = dm.Network([([[np.degrees(15), -1.5]], [0])], ["purelin"])
    return net.named(inputs, [dm.Quantity("wheel", unit="deg")], delay)


def test_a_model_drives_with_the_delay_that_it_was_learnt_with():
    law = dm.Driver(lambda view: 15 * view.aim_angle - 1.5 * view.yaw_rate, delay=0.1)
    assert_allclose(dm.lane_change(linear_net(0.1)).log["y"], dm.lane_change(law).log["y"], 0, 1e-9)
    delays = [dm.Driver(linear_net(learnt)).delay for learnt in (0, 0.3, None)]
    assert delays == [0, 0.3, 0.2] and dm.Driver(linear_net(0.3), delay=0.1).delay == 0.1


def test_an_angle_of_the_road_wheels_goes_through_the_steering_ratio():
    net, car = linear_net(0.1), dm.Car(steering_ratio=20)
    geared = net.with_weights(net.weights / 20)
    geared = geared.named(net.inputs, [dm.Quantity("Road Wheel Angle", unit="deg")], 0.1)
    ours, expected = (dm.lane_change(model, car=car).log["y"] for model in (geared, net))
    assert_allclose(ours, expected, atol=1e-9)


def test_a_spin_is_named():
    spin = dm.step_steer(200, 150, car=dm.Car(rear_stiffness=30_000))
    assert spin.facts()["passed"].startswith("no, the car spun after")


def test_rules_are_a_law():
    assert dm.lane_change(dm.Driver(dm.STEERING_RULES)).clearance == dm.lane_change().clearance


def test_a_model_of_another_signal_does_not_steer():
    net = linear_net(None)
    with pytest.raises(dm.InputError, match="steering-wheel angle, not sideslip"):
        dm.Driver(net.named(net.inputs, [dm.Quantity("sideslip", unit="deg")]))


@pytest.mark.parametrize("header", ["x;y\n", "Track 1\nX [m];Y [m]\n", ""])
def test_the_command_takes_a_model_a_path_a_car_and_the_limits(cli, header):
    Path("road.csv").write_text(header + "".join(f"{x!r};{y!r}\n" for x, y in ROAD.tolist()))
    Path("van.toml").write_text("mass = 2100\nyaw_inertia = 4000.0\n")
    linear_net(0.1).save("clone/model.json")
    options = "--driver clone --path road.csv --car van.toml --look-ahead 0.7 --speed 50 --json"
    report = json.loads(cli("drive", *options.split()).stdout)
    driver, van = dm.Driver(linear_net(0.1), look_ahead=0.7), dm.Car(2100, 4000)
    assert report["path_error"] == dm.follow_path(ROAD, driver, 50, car=van).path_error
    assert report["delay"] == 0.1
    assert json.loads(cli("drive", *options.split(), "--delay", 0).stdout)["delay"] == 0


@pytest.mark.parametrize(
    ("text", "message"), [("mas = 1", 'nearest is "mass"'), ('mass = "heavy"', "finite number")]
)
def test_a_faulty_car_file_is_named(cli, text, message):
    Path("car.toml").write_text(text)
    done = cli("drive", "--car", "car.toml")
    assert done.returncode == 2 and "car.toml" in done.stderr and message in done.stderr
