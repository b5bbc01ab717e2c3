"""Real processes: local workers, a killed command, and a Dask cluster on loopback."""

import os
import signal
import subprocess
import sys
import time
from functools import partial
from types import SimpleNamespace
from warnings import catch_warnings

import pandas as pd
import pytest

import drivermodel as dm
from drivermodel.study import batches
from drivermodel.study.case import Case

STUDY = 'seeds = 30\nepochs = 12\ngrid.trainer = ["traingdx", "trainlm"]'


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "s.toml"
    path.write_text(STUDY)
    return path


@pytest.fixture(scope="module")
def assert_same_as_alone(file):
    alone = dm.Study.from_file(file).run(jobs=1).runs.drop(columns="seconds")
    return lambda results: pd.testing.assert_frame_equal(
        results.runs.drop(columns="seconds"), alone, check_exact=True
    )


@pytest.mark.parametrize("ending", ["kill", "interrupt"])
def test_a_stopped_command_resumes_to_the_same_table(file, tmp_path, assert_same_as_alone, ending):
    if ending == "interrupt" and os.name == "nt":
        pytest.skip("Ctrl-C cannot be sent to one process group on Windows")
    endless, log = tmp_path / "endless.toml", tmp_path / "out/.study/runs.log"
    endless.write_text(STUDY.replace("30", "20000"))
    command = [sys.executable, "-m", "drivermodel", "study", endless, "--out", "out", "--jobs", "2"]
    with subprocess.Popen(
        [*command, "--no-report"], cwd=tmp_path, stderr=subprocess.PIPE, start_new_session=True
    ) as process:
        try:
            deadline = time.monotonic() + 300
            while not log.exists() or log.read_bytes().count(b"\n") < 20:
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.02)
            with pytest.raises(dm.InputError, match="another study is running"):
                dm.Study.from_file(file).run(tmp_path / "out", jobs=1)
            process.kill() if ending == "kill" else os.killpg(process.pid, signal.SIGINT)
            _, said = process.communicate(timeout=60)  # the pipe closes when the last worker ends
        finally:
            process.kill()
    if ending == "interrupt":
        assert process.returncode == 130 and b"resumes" in said and b"Traceback" not in said
    resumed = dm.Study.from_file(file).run(tmp_path / "out", jobs=1, report=False)
    assert resumed.reused > 0
    assert_same_as_alone(resumed)


def local_cluster(distributed, workers):
    return distributed.LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", protocol="tcp://",
        scheduler_port=0, processes=False, dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )  # fmt: skip


def test_a_cluster_outlives_a_killed_worker(file, tmp_path, assert_same_as_alone):
    distributed = pytest.importorskip("distributed")
    with local_cluster(distributed, workers=0) as cluster:
        address, workers = cluster.scheduler_address, []
        options = "--host 127.0.0.1 --nthreads 1 --no-nanny --no-dashboard"
        options += " --dashboard-address 127.0.0.1:0 --local-directory ."
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, *options.split()]

        def kill_one_midway(done, total):
            if total // 3 < done < total and workers[0].poll() is None:
                workers[0].kill()
                workers[0].wait()

        try:
            for name in "ab":
                (tmp_path / name).mkdir()
                workers.append(subprocess.Popen(command, cwd=tmp_path / name))
            cluster.wait_for_workers(2, timeout=120)
            study = dm.Study.from_file(file)
            results = study.run(scheduler=address, progress=kill_one_midway)
            assert workers[0].poll() is not None and workers[1].poll() is None
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert_same_as_alone(results)


@pytest.mark.parametrize("deaths", [1, 100])
def test_a_run_that_dask_gives_up_on_is_tried_again(tmp_path, monkeypatch, deaths):
    """Dask raises KilledWorker for a task once four workers have died holding it."""
    distributed = pytest.importorskip("distributed")
    outcome, left = Case.outcome, [deaths]

    def fatal(case, seed):
        if seed == 3 and left[0]:
            left[0] -= 1
            raise distributed.KilledWorker("task", SimpleNamespace(address="worker"), 3)
        return outcome(case, seed)

    monkeypatch.setattr(Case, "outcome", fatal)
    study = dm.Study(seeds=12, trainer="bp", epochs=3)
    with local_cluster(distributed, workers=1) as cluster:
        run = partial(study.run, tmp_path, scheduler=cluster.scheduler_address, report=False)
        if deaths > 1:
            with pytest.raises(ChildProcessError, match=r"on 1 of the runs.* seed 3 of"):
                run()
            left[0] = 0
        assert run().reused == (11 if deaths > 1 else 0) and left == [0]


def test_a_worker_with_other_numerics_refuses_the_runs():
    with pytest.raises(dm.InputError, match="revision"):
        batches._run_batch([], batches.REVISION + 1)


def test_workers_draw_the_same_figures_and_pass_their_warnings_on(tmp_path):
    names = [dm.Variable.even(name, 0, 1, k) for k, name in enumerate(["a", "\u0e01"], 2)]
    study = dm.Study(seeds=1, trainer="bp", epochs=3, grid={"variable": names})
    figures = []
    for jobs in (1, 2):
        warned = (
            pytest.warns(UserWarning, match="font") if jobs == 2 else catch_warnings(record=True)
        )
        with warned, dm.plots.style(width=85, grey=True, font="DejaVu Serif"):
            files = study.run(tmp_path / str(jobs), jobs=jobs).files
        figures.append([path.read_bytes() for path in files if path.suffix in (".png", ".pdf")])
    assert len(figures[0]) == 6 and figures[0] == figures[1]


def test_jobs_are_checked(file):
    with pytest.raises(dm.InputError, match="jobs must be"):
        dm.Study.from_file(file).run(jobs=0)
