"""The one writer: nothing that is read is replaced, and nothing that is replaced is lost."""

import re
from pathlib import Path

import pytest

import drivermodel as dm
from drivermodel.base.files import COPIES


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def copies(folder):
    return [file.read_text() for file in Path(folder, ".replaced").glob("[0-9]*")]


def test_what_a_person_wrote_outlasts_any_number_of_reruns(tmp_path):
    (tmp_path / "log.csv").write_text("mine")
    for run in range(3 * COPIES):
        dm.write_files(tmp_path, {"log.csv": f"run {run}"})
        if run == 4:
            (tmp_path / "log.csv").write_text("edited")
    latest = [f"run {run}" for run in range(2 * COPIES - 1, 3 * COPIES - 1)]
    assert sorted(copies(tmp_path)) == sorted(["mine", "edited", *latest])


def test_a_stale_file_is_removed_by_the_same_rule(tmp_path):
    dm.write_files(tmp_path, {"old.png": "stale"})
    written = dm.write_files(tmp_path, {"new.png": "fresh", "old.png": None, "never.png": None})
    assert written == list(tmp_path.glob("*.png")) == [tmp_path / "new.png"]
    assert copies(tmp_path) == ["stale"]


def test_a_command_that_picks_a_new_name_replaces_nothing(cli):
    Path("log.csv").write_text("r (deg/s)\n" + "\n".join(map(str, range(-15, 15))))
    assert cli("variable", "log.csv", "--column", "r").returncode == 0
    assert sorted(file.name for file in Path().iterdir()) == ["log.csv", "r.png", "r.toml"]


def test_the_same_result_again_leaves_no_copy(tmp_path):
    for _ in range(2):
        dm.write_files(tmp_path, {"a.txt": "same"})
    assert list(tmp_path.iterdir()) == [tmp_path / "a.txt"]


@pytest.mark.parametrize("step", ["open", "replace"])
def test_a_locked_file_is_named_and_nothing_changes(tmp_path, monkeypatch, step):
    dm.write_files(tmp_path, {"model.json": "old", "history.csv": "old"})
    before, real = contents(tmp_path), getattr(Path, step)

    def locked(self, *given, **options):
        if (self.name, *given) == ("history.csv", "r+b") or tmp_path / "history.csv" in given:
            raise PermissionError(13, "Permission denied")
        return real(self, *given, **options)

    monkeypatch.setattr(Path, step, locked)
    with pytest.raises(PermissionError, match=r"close it.*history\.csv"):
        dm.write_files(tmp_path, {"model.json": "new", "more.png": b"new", "history.csv": "new"})
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "command",
    [
        "eval run --log log.csv --out run/model.json",
        "eval run --log log.csv --out ./run/../log.csv",
        "export yaw_rate.fis --to fis --name yaw_rate --out .",
        "fit --start run/model.json --out run",
        "drive --path log.csv --out .",
        "variable log.csv --column yaw_rate --out log.csv",
    ],
)
def test_no_command_replaces_what_it_reads(cli, command):
    yaw = dm.PRESETS["yaw_rate"]
    dm.Mapping(yaw, dm.Network.random([1, 3, 7])).save("run/model.json")
    dm.write_fis(yaw, "yaw_rate.fis")
    Path("log.csv").write_text(
        "x,y,yaw_rate (deg/s)\n" + "".join(f"{k},0,{k - 15}\n" for k in range(30))
    )
    before = contents(".")
    done = cli(*command.split())
    assert (done.returncode, contents(".")) == (2, before)


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("drive --out data", "data/log.csv"),
        ("export yaw_rate --to fis --out .", "yaw_rate.fis"),
        ("variable log.csv --column r --out yaw.toml", "yaw.toml"),
        ("variable log.csv --column r --out yaw.toml", "yaw.png"),
        ("fit --trainer traingd --epochs 1 --out run", "run/model.json"),
        ("eval yaw_rate 3 --out rows.csv", "rows.csv"),
    ],
)
def test_every_command_says_where_a_replaced_file_is(cli, caplog, command, file):
    Path("log.csv").write_text("r (deg/s)\n" + "\n".join(map(str, range(-15, 15))))
    dm.write_files(".", {file: "mine"})
    assert cli(*command.split()).returncode == 0
    named = re.findall(r"\S*\.replaced[^,\s]*", caplog.text)
    assert "mine" in [Path(copy).read_text() for copy in named]
