import importlib.util
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from experiments import pages, saved, scripts, table
from experiments.__main__ import main
from experiments.saved import Saved

TOY = '''"""A toy."""
import pandas as pd
import drivermodel as dm

def compute(job):
    with open("computed", "a") as log:
        log.write("x")
    resumed = (job.work / "study").exists()
    (job.work / "study").mkdir(parents=True, exist_ok=True)
    rows = pd.DataFrame({"name": ["NA", "None"], "y": [1.0, 2.0], "gap": [None, 1e999]})
    return {"rows": rows, "seeds": 2 if job.quick else 50, "resumed": resumed}

def draw(numbers):
    figure = dm.plots.figure(1, 1)
    figure.text(0, 0, "plain")
    return {"toy": figure}

def describe(numbers):
    return {"seeds": f"{numbers['seeds']} seeds"}
'''


class Project:
    """A folder with one script, ``lectures/toy``, that logs each time it computes."""

    def __init__(self, capsys):
        self.capsys, self.script = capsys, Path("source/lectures/toy.py")
        self.script.parent.mkdir(parents=True)
        self.script.write_text(TOY)

    def run(self, *words, status=0):
        """Whether the script computed."""
        Path("computed").unlink(missing_ok=True)
        assert main(words) == status
        self.printed = self.capsys.readouterr()
        return Path("computed").exists()

    def numbers(self, out="figures"):
        return Saved.read(scripts.select(["toy"])[0], Path(out)).numbers


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    def load(script):
        spec = importlib.util.spec_from_file_location("toy", script.path)
        module = importlib.util.module_from_spec(spec)
        exec(script.path.read_text(), vars(module))
        return module

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(scripts, "HERE", tmp_path / "source")
    monkeypatch.setattr(scripts.Script, "module", property(load))
    monkeypatch.setattr(saved, "COMMITTED", tmp_path / "figures")
    return Project(capsys)


def test_numbers_are_read_back_as_they_were_returned(project):
    project.run()
    rows = project.numbers()["rows"]
    assert rows["name"].tolist() == ["NA", "None"]
    assert rows["y"].dtype == float and rows["y"].tolist() == [1, 2]
    assert pd.isna(rows["gap"][0]) and rows["gap"][1] == float("inf")


def test_a_rerun_computes_again_and_resumes_studies_unless_fresh(project):
    assert project.run() and not project.numbers()["resumed"]
    assert Path("figures/.work/.gitignore").read_text() == "*\n"
    assert project.run() and project.numbers()["resumed"]
    assert project.run("--fresh") and not project.numbers()["resumed"]


def test_the_figures_take_a_width(project):
    project.run("--width", "85", "--font", "DejaVu Serif", "--grey", "--format", "svg")
    svg = Path("figures/lectures/toy.svg").read_text()
    assert f'width="{85 / 25.4 * 72:.6f}pt"' in svg and "DejaVuSerif" in svg


def test_quick_and_full_numbers_never_stand_in_for_each_other(project):
    project.run("--quick")
    assert not Path("figures").exists() and project.numbers("figures-quick")["seeds"] == 2
    assert project.run("--out", "figures-quick")
    assert project.numbers("figures-quick")["seeds"] == 50
    project.run("--redraw", "--quick", status=2)
    assert "full run" in project.printed.err


def test_redrawing_into_a_new_folder_takes_the_committed_numbers(project):
    project.run("--redraw", status=2)
    assert "python -m experiments lectures/toy" in project.printed.err
    project.run()
    assert not project.run("--redraw", "--out", "print", "--format", "pdf")
    assert Path("print/lectures/toy.pdf").read_bytes().startswith(b"%PDF")
    assert project.numbers("print")["seeds"] == 50


def test_an_interrupted_run_keeps_the_finished_scripts(project):
    later = project.script.with_name("zebra.py")
    later.write_text("def compute(job): raise KeyboardInterrupt")
    assert project.run(status=130) and project.numbers()["seeds"] == 50


@pytest.mark.parametrize("name", ["lectures", "toy", "lectures/toy", "experiments/lectures/toy.py"])
def test_ways_to_name_a_script(project, name):
    assert list(map(str, scripts.select([name, name]))) == ["lectures/toy"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["toy", "tyo"], 'unknown experiment "tyo"; the nearest is "toy"'),
        (["--format", "gif"], "figure format"),
        (["--lang", "fr"], "language"),
        (["--width", "3.3"], "--width is in millimetres"),
        (["--font", "DejaVu Serf"], '"DejaVu Serif"'),
        (["--out", "source/lectures/toy.py"], "toy.py"),
    ],
)
def test_bad_arguments_get_one_line_before_any_work(project, words, message):
    assert not project.run(*words, status=2)
    assert message in project.printed.err and project.printed.err.count("\n") == 1


def test_blocks_in_a_page_are_filled(project):
    project.run()
    mark = "<!-- lectures/toy: seeds -->"
    page = f"Of {mark}old<!-- end -->.\n\n{mark}\nold\n<!-- end -->\n"
    expected = f"Of {mark}50 seeds<!-- end -->.\n\n{mark}\n\n50 seeds\n\n<!-- end -->\n"
    assert (
        pages.filled(page, Path("figures")) == expected == pages.filled(expected, Path("figures"))
    )


def test_table():
    frame = pd.DataFrame({"a|b": [12345], "c": [0.123456], "d": [2500.4]})
    assert table(frame) == "| a\\|b | c | d |\n|---|---|---|\n| 12,345 | 0.123 | 2,500 |"


def test_help_lists_the_scripts_without_loading_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "experiments", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=scripts.HERE.parent)
    assert "lectures/letters" in result.stdout and "numpy" not in result.stderr
