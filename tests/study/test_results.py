import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import drivermodel as dm
from drivermodel.study.case import Outcome
from drivermodel.study.statistics import quartiles, wilson_interval

X = np.linspace(-1, 1, 40)


@pytest.mark.filterwarnings("ignore:the net for")
def test_a_row_is_the_fit_with_its_settings():
    settings = {"hidden": 6, "epochs": 15, "noise": 0.05, "samples": 21}
    grid = {"trainer": ["online", "lm", "refined"]}
    results = dm.Study("speed", seeds=[7, 3], terms=3, grid=grid, **settings).run(jobs=1)
    variable, dense = dm.PRESETS["speed"].respaced(3), np.linspace(0, 180, 20_001)
    assert results.runs["seed"].tolist() == [7, 3] * 3
    for row in results.runs.itertuples():
        mapping = dm.fit(variable, trainer=row.trainer, seed=row.seed, **settings)
        assert results.replay(row.run) == mapping
        assert (row.error, row.worst_error) == (mapping.run.error, mapping.worst_error)
        clean = np.mean((mapping.raw(dense) - variable(dense)) ** 2)
        assert row.test_error == pytest.approx(clean, rel=0.01)


def test_trainers_start_from_the_same_weights():
    study = dm.Study(seeds=2, epochs=0, grid={"trainer": ["bp", "lm"]})
    assert study.replay(0) == study.replay(2) != study.replay(1)


def test_a_diverged_run_is_a_row():
    runs = dm.Study(seeds=1, trainer="bp", epochs=9, grid={"lr": [1e3, 1e200]}).run(jobs=1).runs
    assert runs["stop"].tolist() == ["diverged"] * 2 and not runs["success"].any()
    assert np.isfinite(runs[["error", "test_error", "worst_error"]]).all(axis=None)


def test_the_refined_fit_succeeds_by_its_tolerance():
    study = dm.Study(seeds=1, terms=3, epochs=50, grid={"tolerance": [0.1, 1e-9]})
    assert study.run(jobs=1).runs["success"].tolist() == [True, False]


def test_runs_that_missed_the_goal_count_as_never_arriving():
    def outcome(stop, epochs):
        return Outcome(stop, epochs, 1.0, 1.0, 1 / epochs, 0.5, dm.Curve.of(np.ones(epochs + 1)))

    most = [("goal", 10), ("diverged", 1), ("goal", 30), ("goal", 20), ("min_grad", 2)]
    few = [("goal", 5), ("goal", 6), *[("epochs", 99)] * 3]
    study = dm.Study(seeds=5, grid={"hidden": [2, 3]})
    summary = dm.Results(study, [outcome(*run) for run in most + few], reused=0).summary
    assert summary.filter(like="epochs_to_goal").to_numpy().tolist() == [
        [20, 30, np.inf],
        [6, np.inf, np.inf],
    ]
    assert summary["seconds_to_goal_median"].tolist() == [0.5, np.inf]
    assert summary["success_rate"].tolist() == [0.6, 0.4]
    assert summary["rank"].tolist() == [2, 1] and summary["best_run"].tolist() == [2, 7]
    assert summary["epochs_if_reached"].tolist() == [20, 5.5]


@pytest.mark.parametrize("runs", [1, 2, 7, 20])
def test_statistics_agree_with_scipy_and_numpy(runs):
    expected = [binomtest(k, runs).proportion_ci(method="wilson") for k in range(runs + 1)]
    np.testing.assert_allclose(np.transpose(wilson_interval(np.arange(runs + 1), runs)), expected)
    values = np.random.default_rng(runs).normal(size=(3, runs))
    np.testing.assert_allclose(quartiles(values), np.quantile(values, [0.25, 0.5, 0.75], axis=1))


def test_a_thinned_curve_knows_when_any_goal_was_first_reached():
    rng = np.random.default_rng(0)
    errors = rng.lognormal(size=1_000_001) / np.arange(1, 1_000_002)
    curve = dm.Curve.of(errors)
    assert curve.points.nbytes < 4000
    assert curve.lowest[-1] == pytest.approx(errors.min(), rel=1e-6)
    for goal in np.geomspace(errors.min() * 1.01, 1, 60):
        first = np.argmax(errors <= goal)
        assert first <= curve.first_epoch(goal) <= 1.05 * first
    assert curve.first_epoch(errors.min() * 0.99) == np.inf


def test_a_band_holds_an_ended_run_at_its_last_error():
    results = dm.Study(seeds=3, trainer="lm", hidden=8, goal=2e-3, epochs=30).run(jobs=1)
    assert results.runs["epochs"].nunique() > 1
    curves = [pd.Series(results.replay(run).run.errors) for run in range(3)]
    full = pd.DataFrame(curves).ffill(axis=1).median()
    np.testing.assert_allclose(results.band(0)["median"], full, rtol=1e-6)


def test_own_data_is_tested_on_the_given_samples():
    unseen = np.array([0.11, 0.52]), np.sin([0.33, 1.56])
    study = dm.Study(x=X, t=np.sin(3 * X), test=unseen, seeds=3, epochs=40, grid={"hidden": [1, 6]})
    results = study.run(jobs=1)
    assert results.ranking["hidden"].tolist() == ["[6]", "[1]"]
    by_hand = np.mean((results.replay(4)(unseen[0])[:, 0] - unseen[1]) ** 2)
    assert results.runs["test_error"][4] == pytest.approx(by_hand)


def test_held_out_samples_are_not_trained_on():
    noise = np.random.default_rng(0).normal(size=(40, 5))
    study = dm.Study(x=noise[:, :3], t=noise[:, 3:], hidden=20, seeds=2, goal=1e-9)
    runs = study.run(jobs=1).runs
    assert (runs["error"] <= 1e-9).all() and (runs["test_error"] > 0.3).all()
