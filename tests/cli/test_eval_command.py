import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import drivermodel as dm

LOG = "t,v (m/s),gap [ft],bare\n0,5,0,20\n1,,50,40\n2,30,100,60\n"


@pytest.fixture(autouse=True)
def files(cli):
    """The net is a straight line, so H is speed / 80."""
    speed = dm.Variable.even("v", 0, 80, terms=2, unit="km/h")
    dm.Mapping(speed, dm.Network([([[-1.0], [1.0]], [1, 0])], ["purelin"])).save("model.json")
    dm.Network([([[2.0, 1.0]], [0.5])], ["purelin"]).save("net.json")
    gap = dm.Variable.even("gap", 0, 50, terms=2, unit="m")
    brake = dm.SugenoOutput("brake", 0, 1, {"off": 0, "hard": 1})
    dm.write_fis(dm.RuleBase.from_table(speed, gap, brake, "off off\nhard off"), "rules.fis")
    Path("drive.csv").write_text(LOG)


def table(text):
    header, *rows = csv.reader(text.splitlines())
    return header, np.array(rows, dtype=float)


def test_negative_numbers_are_plain_arguments(cli):
    done = cli("eval", "yaw_rate", "-12.5", "-1e1", "-.5", "-inf", "nan", "--json")
    result = json.loads(done.stdout)
    assert result["values"] == [[-12.5], [-10], [-0.5], [None], [None]]
    assert result["results"][0] == [0, 0.25, 0.75, 0, 0, 0, 0]
    assert (result["out_of_range"], result["gaps"]) == (1, 1)


def test_values_are_converted_and_printed_as_a_table(cli):
    lines = cli("eval", "model.json", 5, "--unit", "m/s").stdout.splitlines()
    assert [line.split() for line in lines] == [
        ["v", "(km/h)", "L", "H"],
        ["18", "0.7750", "0.2250"],
    ]


def test_a_network_takes_row_after_row(cli):
    result = json.loads(cli("eval", "net.json", 1, -2, 3, 4, "--json").stdout)
    assert result["results"] == [[0.5], [10.5]]


def test_a_log_gives_one_row_for_each_of_its_own(cli):
    done = cli("eval", "model.json", "--log", "drive.csv", "--column", "v")
    header, rows = table(done.stdout)
    assert header == ["v (km/h)", "L", "H"]
    assert_allclose(rows, [[18, 0.775, 0.225], [math.nan] * 3, [108, 0, 1]])
    assert 'out of range: 1 of 3 values of "v"' in done.stderr


def test_a_column_without_a_unit_needs_one(cli):
    command = ("eval", "model.json", "--log", "drive.csv", "--column", "bare")
    refused = cli(*command)
    assert refused.returncode == 2 and "--unit" in refused.stderr
    assert_allclose(table(cli(*command, "--unit", "mph").stdout)[1][0, 0], 20 * 1.609344)


def test_a_rule_base_finds_its_columns_by_name(cli):
    done = cli("eval", "rules.fis", "--log", "drive.csv", "--out", "out.csv", "--json")
    header, rows = table(Path("out.csv").read_text("utf-8-sig"))
    assert header == ["v (km/h)", "gap (m)", "brake"]
    assert_allclose(rows[:, 2], [0.225, math.nan, 1 - 30.48 / 50])
    assert json.loads(done.stdout)["rows"] == 3


def test_names_stay_text_in_csv():
    variable = dm.Variable.even("=1+1", 0, 1, ["a,b", "@c"])
    assert table(dm.evaluate(variable, 0.5).csv())[0] == ["'=1+1", "a,b", "'@c"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("model.json", "either values"),
        ("model.json 1 --log drive.csv", "either values"),
        ("model.json 1 --column v", "need --log"),
        ("model.json 12,5", "with a point"),
        ("model.json 1 --jsn", '"--jsn" is not'),
        ("--jsn model.json 1", '"--jsn" is not'),
        ("model.json 1 --unit deg", "cannot be converted"),
        ("net.json 1 2 3", "one value for each input"),
        ("net.json 1 2 --unit m --unit m", "no unit"),
        ("missing.json 1", "does not exist"),
        ("drive.csv 1", "not a model file"),
        ("model.json --log drive.csv --column gap", "ft cannot be converted to km/h"),
        ("rules.fis --log drive.csv --column v", "one column for each input"),
        ("model.json --log drive.csv --out drive.csv", "is being read"),
    ],
)
def test_refusals_name_the_cause(cli, words, cause):
    done = cli("eval", *words.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert Path("drive.csv").read_text() == LOG


def test_a_model_is_scored_against_what_was_measured_one_delay_later(cli):
    times = np.arange(100) / 10
    aim, miss = np.sin(times), 0.01 * (-1) ** np.arange(100)
    wheel = 3 * np.sin(times - 0.2) + miss
    rows = "".join(f"{t},{a},{np.radians(w)}\n" for t, a, w in zip(times, aim, wheel, strict=True))
    Path("lap.csv").write_text("time (s),aim (deg),wheel (rad)\n" + rows)
    names = [dm.Quantity("aim", -0.9, 2, "deg")], [dm.Quantity("steering", unit="deg")]
    dm.Network([([[3.0]], [0])], ["purelin"]).named(*names, delay=0.2).save("clone.json")
    command = ["eval", "clone.json", "--log", "lap.csv", "--target", "wheel"]
    report = json.loads(cli(*command, "--json").stdout)
    (score,) = report["scores"]
    assert (score["rows"], score["unit"], report["out_of_range"]) == (98, "deg", sum(aim < -0.9))
    assert [score["rmse"], score["largest"]] == pytest.approx([0.01, 0.01])
    assert "RMSE 0.01 deg on 19 rows" in cli(*command, "--span", 1, 3, "--out", "o.csv").stdout
    assert Path("o.csv").read_bytes().startswith(b"\xef\xbb\xbfaim (deg),steering (deg),measured s")


def test_a_workbook_is_not_faked_and_a_log_needs_its_option(cli):
    assert "name a .csv" in cli("eval", "yaw_rate", 3, "--out", "m.xlsx").stderr
    assert not Path("m.xlsx").exists()
    assert "--log before" in cli("eval", "yaw_rate", "drive.csv").stderr


def test_an_unreliable_net_is_called_so(cli):
    dm.Mapping(dm.PRESETS["yaw_rate"], dm.Network.random([1, 3, 7])).save("rough.json")
    assert "unreliable" in cli("eval", "rough.json", 3).stderr
    assert cli("eval", "yaw_rate", 3).stderr == ""


def test_an_error_code_is_not_scored(cli):
    rows = "".join(f"{k},{65535 if k % 20 == 7 else 2 * k + 1}\n" for k in range(100))
    Path("lap.csv").write_text("x1,y\n" + rows)
    dm.Network([([[2.0]], [0])], ["purelin"]).save("twice.json")
    done = cli("eval", "twice.json", "--log", "lap.csv", "--target", "y")
    assert "RMSE 1 on 95 rows" in done.stdout and "65535 in 5 rows" in done.stderr
