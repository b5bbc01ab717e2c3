import json
from pathlib import Path

import numpy as np
import pytest

import drivermodel as dm

COLUMNS = "--input", "aim_angle", "--input", "yaw_rate", "--target", "steering_wheel_angle"


def eager(view):
    return 11 * view.aim_angle + 0.35 * view.aim_angle**3 - 1.4 * view.yaw_rate


def linear(view):
    return 15 * view.aim_angle - 1.5 * view.yaw_rate


def laps(teacher, speeds=(50, 60, 70)):
    rng = np.random.default_rng(0)
    for speed in speeds:
        drive = dm.lane_change(lambda view: teacher(view) + rng.normal(0, 2), speed)
        Path(f"{speed}.csv").write_text(drive.csv())
    return [f"{speed}.csv" for speed in speeds]


@pytest.mark.parametrize("teacher", [linear, eager])
def test_a_clone_drives_as_its_teacher_at_another_speed(cli, teacher):
    done = cli("learn", *laps(teacher), *COLUMNS, "--delay", 0.2, "--out", "driver", "--json")
    summary = json.loads(done.stdout)
    assert summary["targets"][0]["rmse"] == pytest.approx(2, rel=0.2)
    assert summary["targets"][0]["beats_line"] == (teacher is eager)
    assert summary["rows"]["left_out"] == 3 * 20
    assert {Path(file).stem for file in summary["files"]} == {
        "model",
        "prediction",
        "terms",
        "surface",
    }
    clone, wanted = (
        dm.lane_change(dm.load("driver/model.json"), 65),
        dm.lane_change(teacher, 65).log,
    )
    assert clone.passed
    assert np.abs(np.interp(wanted["x"], clone.log["x"], clone.log["y"]) - wanted["y"]).max() < 0.05


def test_units_can_be_stated_for_a_log_that_has_none(cli):
    np.savetxt("bare.csv", np.random.default_rng(0).normal(size=(50, 2)), header="a b", comments="")
    units = "--file-unit", "m", "--file-unit", "deg"
    done = cli(
        "learn", "bare.csv", "--input", "a", "--target", "b", *units, "--hidden", 1, "--json"
    )
    assert json.loads(done.stdout)["targets"][0]["unit"] == "deg"


def test_own_rules_name_the_columns_and_a_net_leaves_no_stale_figures(cli):
    logs = laps(eager, [60])
    dm.write_fis(dm.STEERING_RULES, "mine.fis")
    done = cli("learn", *logs, "--start", "mine.fis", "--delay", 0.2, "--steps", 2, "--out", "run")
    assert "before tuning" in done.stdout
    assert dm.load("run/model.json").sentences == dm.STEERING_RULES.sentences
    done = cli("learn", *logs, *COLUMNS, "--hidden", 3, "--span", 1, 4.995, "--out", "run")
    assert "320 learnt from, 80 held out" in done.stdout
    assert {file.name for file in Path("run").glob("[!.]*")} == {"model.json", "prediction.png"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "--input and --target"),
        ((*COLUMNS, "--input", "yaw_rate"), "given twice"),
        ((*COLUMNS, "--input", "speed"), '"speed" is constant'),
        ((*COLUMNS, "--input", "steering_wheel_angle"), "with --delay"),
        ((*COLUMNS, "--terms", 100), "--clusters"),
        ((*COLUMNS, "--terms", "many"), "whole numbers"),
    ],
)
def test_bad_input_writes_nothing(cli, options, message):
    done = cli("learn", *laps(linear, [60]), *options)
    assert done.returncode == 2 and message in done.stderr
    assert not Path("learn").exists()


def test_joined_logs_are_refused(cli):
    header, *rows = Path(laps(linear, [60])[0]).read_text().splitlines()
    Path("twice.csv").write_text("\n".join([header, *rows, *rows]))
    assert "time runs backwards" in cli("learn", "twice.csv", *COLUMNS).stderr
