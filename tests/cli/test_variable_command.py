import json
from pathlib import Path

import numpy as np
import pytest

import drivermodel as dm

DRIVE = Path(__file__).parents[2] / "examples" / "drive.csv"


def test_without_a_column_the_channels_are_listed(cli):
    speed = np.loadtxt(DRIVE, delimiter=",", skiprows=3, usecols=1)
    row = cli("variable", DRIVE).stdout.splitlines()[2].split()
    assert row == ["1", "Speed", "km/h", "1,200", f"{speed.min():g}", f"{speed.max():g}"]
    assert not list(Path().iterdir())


def test_the_file_holds_the_terms_whose_shares_are_printed(cli):
    options = ("--unit", "rad/s", "--terms", 5, "--out", "a/yaw.toml", "--json")
    result = json.loads(cli("variable", DRIVE, "--column", "yaw rate", *options).stdout)
    variable = dm.load_variable("a/yaw.toml")
    yaw = np.radians(np.loadtxt(DRIVE, delimiter=",", skiprows=3, usecols=3))
    assert (variable.name, variable.unit) == ("Yaw Rate", "rad/s")
    assert result["shares"] == pytest.approx(np.bincount(variable(yaw).argmax(1)) / len(yaw))
    assert result["out_of_range"] == np.count_nonzero(np.abs(yaw) > variable.high)
    assert Path("a/yaw.png").read_bytes().startswith(b"\x89PNG")


def test_a_name_is_no_path_and_nothing_is_overwritten(cli):
    Path("de_dt_x.toml").write_text("earlier")
    done = cli("variable", DRIVE, "--column", 1, "--name", "../de/dt $x$", "--format", "svg")
    assert "wrote de_dt_x-2.toml and de_dt_x-2.svg" in done.stdout
    assert Path("de_dt_x.toml").read_text() == "earlier"
    assert dm.load_variable("de_dt_x-2.toml").name == "../de/dt $x$"


def test_a_span_of_a_reversed_column(cli):
    done = cli("variable", DRIVE, "--column", "-speed", "--span", 10, 20, "--json")
    time, speed = np.loadtxt(DRIVE, delimiter=",", skiprows=3, usecols=(0, 1), unpack=True)
    speed = speed[(time >= 10) & (time <= 20)]
    result = json.loads(done.stdout)
    assert result["samples"] == len(speed)
    assert result["range"] == pytest.approx([-speed.max(), -speed.min()], abs=0.5)


@pytest.mark.parametrize("log", ["a.toml", "a.png"])
def test_the_log_is_never_replaced_and_no_work_is_done(cli, log):
    Path(log).write_text("not even a log")
    done = cli("variable", log, "--column", "speed", "--out", "a.toml")
    assert done.returncode == 2 and "is being read" in done.stderr
    assert Path(log).read_text() == "not even a log"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--column yaw_rte", '"Yaw Rate"'),
        ("--column speed --method kmeans", '"cmeans"'),
        ("--column speed --terms 1", "from 2 to"),
        ("--column speed --out speed.png", ".toml"),
        ("--out speed.toml", "needs --column"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(cli, words, cause):
    done = cli("variable", DRIVE, *words.split())
    assert done.returncode == 2 and cause in done.stderr
    assert not list(Path().iterdir())


def test_the_figure_draws_every_term_over_the_histogram():
    variable = dm.Variable.even("v", 0, 60, 3, "km/h")
    signal = dm.Signal("v", [0.1, 0.1, np.nan, 99], "m/s")
    ax = dm.plots.variable(variable, dm.plots.figure().add_subplot(), signal)
    for k, line in enumerate(ax.lines):
        assert np.interp([0, 30, 60], *line.get_data()).tolist() == np.eye(3)[k].tolist()
    assert [text.get_text() for text in ax.texts] == ["L", "M", "H"]
    bars = ax.patches[0].get_data().values
    assert bars[0] == 2 * bars[-1] > 0 and not bars[1:-1].any()
