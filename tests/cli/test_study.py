import base64
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.image import imread

import drivermodel as dm

STUDY = """
variable = "v.toml"
seeds = 2
epochs = 10
[grid]
hidden = [2, 4]
trainer = ["traingd", "trainlm"]
"""


def prepare(name="v"):
    dm.save_variable(dm.Variable.even(name, 0, 1, terms=3), "v.toml")
    Path("s.toml").write_text(STUDY)


def test_the_report_holds_everything_and_names_stay_text(cli):
    prepare("=<b>$x$横摆")
    done = cli("study", "s.toml", "--jobs", 1, "--out", "out")
    best = pd.read_csv("out/summary.csv").sort_values("rank").iloc[0]
    assert done.returncode == 0 and best["variable"] == "'=<b>$x$横摆"
    assert f"hidden {best.hidden}, {best.trainer}," in done.stdout.splitlines()[0]

    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "<b>" not in page and "&lt;b&gt;$x$横摆" in page
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)', page))
    names = ["ranking", "curves", "by_hidden", "by_trainer", "heat_hidden_trainer"]
    images = [base64.b64decode(image) for image in re.findall(r'base64,([^"]*)', page)]
    assert images == [Path(f"out/{name}.png").read_bytes() for name in names]
    assert all(Path(f"out/{name}.pdf").read_bytes().startswith(b"%PDF") for name in names)

    # The same study keeps its report; another would be misdescribed by it.
    cli("study", "s.toml", "--jobs", 1, "--out", "out", "--no-report")
    assert Path("out/report.html").exists()
    Path("s.toml").write_text(STUDY.replace("10", "11"))
    cli("study", "s.toml", "--jobs", 1, "--out", "out", "--no-report")
    assert {path.name for path in Path("out").glob("[!.]*")} == {"runs.csv", "summary.csv"}
    (copy,) = Path("out/.replaced").glob("[!.]*report.html")
    assert copy.read_text(encoding="utf-8") == page


def test_an_edited_variable_file_gets_new_runs(cli):
    def run():
        result = json.loads(cli("study", "s.toml", "--jobs", 1, "--no-report", "--json").stdout)
        return Path(result["files"][0]).parent.name, result["reused"]

    prepare()
    assert [run(), run()] == [("s", 0), ("s", 8)]
    dm.save_variable(dm.Variable.from_peaks("v", [0, 0.4, 1]), "v.toml")
    assert run() == ("s", 0)


def test_the_figures_take_the_look_and_the_format(cli):
    Path("s.toml").write_text('seeds = 1\nepochs = 3\ntrainer = "bp"')
    cli("study", "s.toml", "--jobs", 1, "--width", 85, "--grey", "--format", "svg")
    picture = imread("s/curves.png")
    assert picture.shape[1] == pytest.approx(85 / 25.4 * 300, abs=1)
    assert (picture[..., 0] == picture[..., 2]).all()
    assert {path.name for path in Path("s").glob("curves.*")} == {"curves.png", "curves.svg"}


def test_a_run_is_replayed_into_a_model_file(cli):
    prepare()
    assert cli("study", "s.toml", "--replay", 7).stdout == "wrote s-run-7.json\n"
    assert dm.load("s-run-7.json") == dm.fit("v.toml", hidden=4, trainer="lm", epochs=10, seed=1)
    assert cli("study", "s.toml", "--replay", 8).returncode == 2


def test_bad_input_writes_nothing(cli):
    Path("s.toml").write_text("sedes = 3")
    done = cli("study", "s.toml")
    assert done.returncode == 2 and '"seeds"' in done.stderr and not Path("s").exists()
