import errno
import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import drivermodel as dm
from drivermodel.base.files import unused_path

QUICK = ("--trainer", "bp", "--epochs", 3)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def test_the_default_fit_writes_its_four_files(cli):
    done = cli("fit", "--json")
    result = json.loads(done.stdout)
    assert done.returncode == 0
    assert sorted(contents("fit")) == ["error.png", "history.csv", "mapping.png", "model.json"]
    assert result["worst_error"] == dm.load("fit/model.json").worst_error <= 0.001
    assert len(pd.read_csv("fit/history.csv")) == result["epochs"] + 1


def test_a_poor_net_opens_with_a_warning_and_replaces_nothing(cli):
    Path("fit").mkdir()
    done = cli("fit", *QUICK, "--format", "svg")
    assert (done.returncode, done.stdout.split()[0]) == (0, "warning:")
    assert not contents("fit") and "error.svg" in contents("fit-2")


def test_options_reach_the_model_file(cli):
    options = shlex.split("--terms 3 --range -5 -1 --set lr=0.05 --samples 11 --seed 4 --out 结果")
    cli("fit", "speed", *QUICK, "--hidden", "[4 2]", *options)
    mapping = dm.load("结果/model.json")
    settings = mapping.origin.settings
    assert (mapping.network.sizes, mapping.variable.low) == ((1, 4, 2, 3), -5)
    assert (settings.trainer, settings.samples, settings.seed) == (dm.GradientDescent(0.05), 11, 4)
    cli("fit", "--start", "结果", *QUICK, "--out", "more")
    assert dm.load("more/model.json").variable == mapping.variable


def test_an_input_of_a_fis_file_is_fitted(cli):
    dm.write_fis(dm.STEERING_RULES, "rules.fis")
    name = dm.STEERING_RULES.inputs[1].name
    assert "--input" in cli("fit", "rules.fis", "--terms", 5).stderr
    assert json.loads(cli("fit", "rules.fis", "--input", name, "--json").stdout)["variable"] == name


def test_a_whole_controller_is_fitted_and_its_faults_are_named(cli):
    ends = [dm.Term("near", "trimf", (0, 0, 3)), dm.Term("far", "trimf", (7, 10, 10))]
    gear = dm.Variable("передача", 0, 5, [dm.Term("low", "trapmf", (0, 0, 2, 2))])
    brake = dm.SugenoOutput("brake", 0, 1, {"off": 0, "on": 1})
    sentences = ["if gap is near then brake is on", "if gap is far then brake is off"]
    rules = dm.RuleBase([dm.Variable("gap", 0, 10, ends), gear], [brake], sentences)
    Path("rules.fis").write_bytes(dm.fis_text(rules).encode("cp1251"))
    printed = cli("fit", "rules.fis", "--encoding", "cp1251", "--out", "run").stdout
    for words in ('"передача" has a vertical side', "measured, not proved", "no rule"):
        assert words in printed
    assert {"model.json", "surface.png", "mapping.png", "error.png"} < contents("run").keys()
    assert set(pd.read_csv("run/history.csv")["input"]) == {"gap"}

    result = json.loads(cli("fit", "run", "--tolerance", 2e-4, "--json").stdout)
    (net,) = dm.load("fit").nets
    assert result["nets"][0]["worst_error"] == net.worst_error <= 2e-4
    assert result["exact_inputs"] == ["передача"]
    assert result["holes"][0]["spans"]["gap"] == pytest.approx([3, 7], abs=0.01)

    cli("fit", *QUICK, "--out", "run")
    assert "surface.png" not in contents("run")


def test_a_model_that_is_being_read_is_refused_before_training(cli):
    cli("fit", *QUICK, "--out", "run")
    endless = "--trainer bp --epochs 1e11 --goal 0"
    done = cli("fit", *endless.split(), "--start", "run/model.json", "--out", "run")
    assert done.returncode == 2 and "being read" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "failure"),
    [
        ("--trainer bp --set lr=1000", "diverged"),
        ("--epochs 2", "missed"),
        ("--trainer lm --epochs 9 --tolerance 0.001", "missed"),
    ],
)
def test_a_failed_run_exits_1_and_leaves_earlier_results_whole(cli, arguments, failure):
    Path("run").mkdir()
    Path("run/model.json").write_bytes(b"earlier")
    assert cli("fit", *arguments.split(), "--out", "run").returncode == 1
    assert contents("run") == {"model.json": b"earlier"}
    assert len(contents(f"run/{failure}")) == 4


def test_ctrl_c_while_drawing_keeps_the_net(cli, monkeypatch):
    monkeypatch.setattr(dm.plots, "render", lambda *_: signal.raise_signal(signal.SIGINT))
    assert cli("fit", *QUICK).returncode == 130
    assert list(contents("fit")) == ["model.json"]


def test_no_figure_of_a_replaced_model_stays_behind(cli):
    cli("fit", *QUICK, "--out", "run", "--format", "svg")
    before = contents("run")
    cli("fit", *QUICK, "--out", "run", "--seed", 1)
    assert not before.items() & contents("run").items()


def test_a_name_is_claimed_when_it_is_chosen(cli):
    assert [unused_path("fit").name for _ in range(2)] == ["fit", "fit-2"]
    assert [unused_path("a", ".toml").name for _ in range(2)] == ["a.toml", "a-2.toml"]


def test_a_full_disk_leaves_earlier_results_whole(cli, monkeypatch):
    cli("fit", *QUICK, "--out", "run")
    before, synced = contents("run"), []

    def fill_up(descriptor):
        synced.append(descriptor)
        if len(synced) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_up)
    done = cli("fit", *QUICK, "--seed", 1, "--out", "run")
    assert (done.returncode, contents("run")) == (2, before)
    assert "No space left" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("yaw_rte", '"yaw_rate"'),
        ("--hidden 20 7", "20,7"),
        ("drive.csv", "drivermodel variable"),
        ("--epochs 2.5", "whole number"),
        ("--trainer adam", "unknown trainer"),
        ("--hidden 20,x", '"x" is not a number'),
        ("--hidden 20,900,900", "GB"),
        ("--terms 1", "terms"),
        ("--range 3 -3", "low to high"),
        ("--set lr=1", "--trainer"),
        ("--trainer lm --set lr=1", 'no option "lr"'),
        ("--format gif", "png"),
        ("--start nothing.json", "does not exist"),
    ],
)
def test_bad_input_gets_one_message_and_no_files(cli, arguments, cause):
    done = cli("fit", *arguments.split())
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr
    assert not list(Path().iterdir())


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_saves_the_net_so_far(tmp_path):
    script = (
        "import contextlib, importlib, drivermodel.cli as cli\n"
        "announce = contextlib.nullcontext(lambda *_: print(flush=True))\n"
        "importlib.import_module('drivermodel.cli.fit').progress_bar = lambda _: announce\n"
        "cli.main()"
    )
    words = [sys.executable, "-c", script, "fit", "--trainer", "bp", "--epochs", "20000000"]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 130
    assert dm.load(tmp_path / "fit" / "model.json").origin.stop == "interrupted"


def test_version(cli):
    assert cli("--version").stdout == f"drivermodel {dm.__version__}\n"


def test_help_loads_no_heavy_library():
    words = [sys.executable, "-X", "importtime", "-m", "drivermodel", "fit", "--help"]
    loaded = {
        line.split("|")[-1].strip()
        for line in subprocess.run(words, capture_output=True, text=True).stderr.splitlines()
    }
    assert "typer" in loaded
    assert not loaded & {"numpy", "numba", "pandas", "matplotlib", "scipy"}
