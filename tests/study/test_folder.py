import errno
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import drivermodel as dm
from drivermodel.base.files import COPIES
from drivermodel.study import case, folder


def run(out, variable="yaw_rate", *, progress=None, **settings):
    study = dm.Study(variable, **{"seeds": 3, "trainer": "bp", "epochs": 5, "hidden": 3} | settings)
    return study.run(out, jobs=1, report=False, progress=progress)


def contents(out):
    return {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}


def test_a_second_time_gives_the_same_files_without_running(tmp_path):
    first, before = run(tmp_path), contents(tmp_path)
    second = run(tmp_path)
    assert (first.reused, second.reused) == (0, 3) and contents(tmp_path) == before
    assert np.array_equal(first.curves[2].points, second.curves[2].points)
    read = pd.read_csv(tmp_path / "runs.csv")
    pd.testing.assert_frame_equal(read, second.runs, rtol=1e-14)


@pytest.mark.parametrize(
    ("change", "reused"),
    [
        ({"seeds": 5}, 3),
        ({"hidden": None, "grid": {"hidden": [2, 3]}}, 3),
        ({"lr": 0.01, "samples": 101}, 3),
        ({"variable": dm.Variable.even("renamed", -30, 30, list("abcdefg"))}, 3),
        ({"variable": dm.Variable.even("yaw_rate", -30, 30, 7, "deg/s", plateau=0.1)}, 0),
        *[
            ({key: value}, 0)
            for key, value in {
                "lr": 0.02, "trainer": "online", "epochs": 6, "goal": 1e-4, "noise": 0.1,
                "samples": 50, "terms": 5, "init": "uniform", "cascade": True,
                "transfers": "logsig",
            }.items()
        ],
    ],
)  # fmt: skip
def test_runs_are_reused_by_content(tmp_path, change, reused):
    run(tmp_path)
    assert run(tmp_path, **change).reused == reused


def test_another_revision_of_the_numerics_reuses_nothing(tmp_path, monkeypatch):
    run(tmp_path)
    monkeypatch.setattr(case, "REVISION", case.REVISION + 1)
    assert run(tmp_path).reused == 0


def test_changed_data_is_not_reused(tmp_path):
    x = np.linspace(0, 1, 9)
    tries = [{"t": x}, {"t": x.tolist()}, {"t": x + 1e-12}, {"t": x, "test": 0.5}]
    assert [run(tmp_path, None, x=x, **keys).reused for keys in tries] == [0, 3, 0, 0]


def test_an_interrupted_study_resumes(tmp_path):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, progress=interrupt)
    resumed = run(tmp_path)
    assert resumed.reused == 2 and resumed.runs["error"].equals(run(None).runs["error"])


def test_a_torn_or_altered_line_is_run_again(tmp_path):
    expected, log = run(tmp_path).runs["error"], tmp_path / ".study/runs.log"
    whole = log.read_bytes()
    cuts = [whole[:cut] for cut in range(0, len(whole), 97)]
    for damaged in [*cuts, whole.replace(b", 5,", b", 4,", 1)]:
        log.write_bytes(damaged)
        resumed = run(tmp_path)
        assert resumed.reused < 3 and resumed.runs["error"].equals(expected)
        assert run(tmp_path).reused == 3


def test_what_a_study_replaces_can_be_got_back_and_other_files_stay(tmp_path, caplog):
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "summary.csv").write_text("mine too")
    run(tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine" and ".replaced" in caplog.text
    assert list(contents(tmp_path / ".replaced").values()).count(b"mine too") == 1
    earlier = (tmp_path / "runs.csv").read_bytes()
    assert run(tmp_path, seeds=4).reused == 3
    assert earlier in contents(tmp_path / ".replaced").values()


def test_changing_a_study_again_and_again_piles_up_nothing(tmp_path):
    counts = []
    for k in range(COPIES + 5):
        run(tmp_path / "s", seeds=1 + k % 2)
        counts.append(len(contents(tmp_path)))
    assert counts[-1] == counts[-3] and [path.name for path in tmp_path.iterdir()] == ["s"]


@pytest.mark.parametrize("locked_from_run", [0, 4])
def test_a_locked_table_changes_nothing_and_loses_no_run(tmp_path, monkeypatch, locked_from_run):
    def results():
        return {
            path: data for path, data in contents(tmp_path).items() if ".study" not in path.parts
        }

    def as_in_excel(path, mode="r", *args, **options):
        if path.name == "summary.csv" and mode != "rb" and finished[-1] >= locked_from_run:
            raise PermissionError(errno.EACCES, "Permission denied")
        return plain_open(path, mode, *args, **options)

    run(tmp_path)
    before, finished, plain_open = results(), [0], Path.open
    with monkeypatch.context() as patch, pytest.raises(PermissionError, match=r"summary\.csv"):
        patch.setattr(Path, "open", as_in_excel)
        run(tmp_path, seeds=5, progress=lambda done, _: finished.append(done))
    assert results() == before
    assert run(tmp_path, seeds=5).reused == (5 if locked_from_run else 3)


def test_a_refused_study_makes_no_folder(tmp_path):
    with pytest.raises(dm.InputError, match="figure format"):
        dm.Study(seeds=1).run(tmp_path / "s", format="gif")
    assert not any(tmp_path.iterdir())


def test_a_full_disk_is_reported_with_its_folder(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(folder, "_line", full)
    with pytest.raises(OSError, match="No space") as caught:
        run(tmp_path)
    assert caught.value.filename.startswith(str(tmp_path))


def test_a_newer_or_damaged_folder_is_refused(tmp_path):
    run(tmp_path)
    manifest = tmp_path / ".study/manifest.json"
    newer = json.dumps(json.loads(manifest.read_text()) | {"version": 2})
    for text, message in ((newer, "upgrade"), ("{", "damaged")):
        manifest.write_text(text)
        with pytest.raises(dm.InputError, match=message):
            run(tmp_path)
