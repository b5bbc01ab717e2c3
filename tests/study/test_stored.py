"""A study folder of format version 1, which every release must open, and the numerics in it.

Run as a script, this file adds the runs of the current revision to that folder.
"""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import drivermodel as dm
from drivermodel.neural.trainers import TRAINERS

STORED = Path(__file__).with_name("stored")
RENEW = "run `python tests/study/test_stored.py` and commit tests/study/stored"
X = np.arange(-10, 11) / 8  # exact, as runs are found by the bytes of their data
NAMES = list(dict.fromkeys(kind.name for kind in TRAINERS.values()))
SHARED = {"seeds": [1], "noise": 0.01}
STUDIES = {
    "data": dm.Study(x=X, t=X * X, hidden=3, epochs=5, **SHARED),
    "refined": dm.Study(terms=3, hidden=[3, 3], epochs=28, **SHARED),  # into its second round
    "trainers": dm.Study(terms=3, hidden=[4, 3], epochs=8, grid={"trainer": NAMES}, **SHARED),
}


@pytest.mark.parametrize("name", STUDIES)
def test_stored_runs_are_reused_and_still_hold(tmp_path, name):
    study = STUDIES[name]
    stored = study.run(shutil.copytree(STORED, tmp_path / "copy"), jobs=1, report=False)
    assert stored.reused == len(study), (
        f"users' stored runs are no longer found; if that is meant, {RENEW}"
    )
    fresh = study.run(jobs=1)
    changed = f"the numerics have changed: raise REVISION in study/case.py, then {RENEW}"
    assert fresh.runs[["stop", "epochs"]].equals(stored.runs[["stop", "epochs"]]), changed
    errors = ["error", "test_error", "worst_error"]
    np.testing.assert_allclose(fresh.runs[errors], stored.runs[errors], 1e-6, err_msg=changed)
    for new, old in zip(fresh.curves, stored.curves, strict=True):
        np.testing.assert_allclose(new.errors, old.errors, 1e-6, err_msg=changed)


def test_a_folder_of_the_first_release_opens_whole(tmp_path):
    released = shutil.copytree(STORED.with_name("release-0.1.0"), tmp_path / "copy")
    table, log = released / "study/runs.csv", released / "study/.study/runs.log"
    old_table, old_log, old = table.read_bytes(), log.read_bytes(), pd.read_csv(table)
    results = dm.Study.from_file(released / "study.toml").run(table.parent, jobs=1, report=False)
    named = old["trainer"] != "refined"  # that fit has changed, so its runs are done again
    assert results.reused == named.sum() == 8
    pd.testing.assert_frame_equal(pd.read_csv(table)[named], old[named])
    assert log.read_bytes().startswith(old_log)
    assert old_table in [copy.read_bytes() for copy in released.glob("study/.replaced/*")]


if __name__ == "__main__":
    for study in STUDIES.values():
        study.run(STORED, jobs=1, report=False)
