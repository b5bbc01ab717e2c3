"""The paper's scripts measure what they say. Verdicts are tested on made-up numbers only."""

import numpy as np
import pandas as pd
import pytest
import skfuzzy
from scipy.stats import binomtest

import drivermodel as dm
from experiments import Job
from experiments.paper import _criteria as criteria
from experiments.paper import _studies, convergence, fits, interference, layers, width
from experiments.paper._case import LM, TRAINERS, YAW
from experiments.paper._criteria import FAILS, HOLDS, PARTLY, TOO_CLOSE


def runs_with(narrow, wide):
    """Each trainer's lowest errors by seed, with 10 and with 20 neurons."""
    rows = [
        (trainer, neurons, error, error)
        for neurons, errors in ((10, narrow), (20, wide))
        for trainer in errors
        for error in errors[trainer]
    ]
    return pd.DataFrame(rows, columns=["trainer", "width", "lowest", "early"])


def test_six_relu_units_give_the_seven_triangles():
    net, u = layers.exact_network(YAW), np.linspace(0, 1, 1001)
    triangles = [skfuzzy.trimf(u, [(k - 1) / 6, k / 6, (k + 1) / 6]) for k in range(7)]
    assert net.sizes == (1, 6, 7)
    np.testing.assert_allclose(net(u), np.transpose(triangles), atol=1e-14)


def test_the_construction_also_fits_uneven_trapezoids():
    variable = dm.Variable.from_peaks("x", [-3, 0, 0.5, 9], plateau=0.3)
    assert dm.Mapping(variable, layers.exact_network(variable)).worst_error < 1e-8


@pytest.mark.parametrize("seeds", [1, 2, 7, 10, 20])
def test_the_window_is_what_counting_runs_gives(seeds):
    rng = np.random.default_rng(seeds)
    for _ in range(20):
        narrow, wide = ({t: 10 ** rng.normal(m, 0.7, seeds) for t in "ab"} for m in (-4, -5))
        low, high = criteria.window(runs_with(narrow, wide)) or (0, 0)
        for goal in np.geomspace(1e-6, 1.999e-3, 50):
            fails = all(np.mean(errors > goal) >= 0.75 for errors in narrow.values())
            succeeds = any(np.mean(errors <= goal) >= 0.75 for errors in wide.values())
            assert (low <= goal < high) == (fails and succeeds)


@pytest.mark.parametrize("count", [0, 1, 37, 59, 60])
def test_the_interval_of_a_share_is_the_exact_one(count):
    expected = binomtest(count, 60).proportion_ci(0.95, "exact")
    np.testing.assert_allclose(criteria.share_interval(np.arange(60) < count), expected, atol=1e-9)


def test_no_single_seed_turns_yes_into_no():
    calls = [criteria.most(np.arange(60) < count) for count in range(61)]
    assert calls == [False] * 38 + [None] * 14 + [True] * 9
    assert criteria.most([True] * _studies.FEW) and criteria.most([True] * 10) is None


def test_the_resampled_interval_of_a_mean_is_the_normal_one():
    values = np.random.default_rng(1).normal(size=400)
    expected = values.mean() + np.array([-1.96, 1.96]) * values.std() / 20
    np.testing.assert_allclose(criteria.resampled_interval(np.mean, values), expected, atol=0.01)


def verdicts(bp, lm):
    """Those of claims 2 and 3, if both widths end at these errors."""
    errors = dict.fromkeys(TRAINERS, [bp] * 15) | {LM: lm}
    firsts = {f"epochs_to_{goal:g}": 1 for goal in convergence.GOALS}
    runs = runs_with(errors, errors).assign(stop="goal", epochs=1, **firsts)
    blocks = convergence.describe({"runs": runs})
    return blocks["narrow"], blocks["wide"]


def test_claim_2_follows_the_best_trainer_and_claim_3_names_each():
    assert verdicts(0.1, [0.01] * 60) == (HOLDS, FAILS)
    assert verdicts(1e-7, [1e-7] * 60) == (FAILS, HOLDS)
    assert verdicts(1e-7, [0.1] * 60)[0] == FAILS
    narrow, wide = verdicts(0.1, [3e-5] * 60)
    assert narrow.startswith(f"{PARTLY} It holds for a goal of 1e-5 and 1e-6. It does not")
    assert wide.startswith(f"{PARTLY} It holds for LM (goal 2e-3 or 1e-4). It does not")


@pytest.mark.parametrize("reached", [14, 15, 16])
def test_a_share_at_its_threshold_is_too_close_to_call(reached):
    narrow, _ = verdicts(0.1, [1e-7] * reached + [3e-6] * (60 - reached))
    assert narrow.startswith(f"{TOO_CLOSE} It does not hold for a goal of 2e-3")


@pytest.mark.parametrize(("crossings", "expected"), [(0.03, HOLDS), (0.01, FAILS)])
def test_claim_4_compares_crossings_with_corners(crossings, expected):
    nets = pd.DataFrame({"trainer": 15 * TRAINERS, "crossings": crossings, "corners": 0.02})
    worst = nets.assign(worst_error=15 * [0.2, 0.2, 0.2, 0.03])
    blocks = interference.describe({"peaks": nets, "worst": worst, "epochs": 1})
    assert blocks["crossings"] == expected
    assert blocks["good"].startswith(f"{PARTLY} It holds for LM. ")


def test_crossings_are_where_two_terms_are_one_half():
    assert np.allclose(np.sort(YAW(interference.CROSSINGS))[:, -2:], 0.5)
    x = np.linspace(-29.95, 29.95, 200)
    assert (interference.near_crossing(x) == (YAW(x).max(axis=1) < 0.75)).all()


@pytest.mark.parametrize(
    ("training", "test", "expected"),
    [
        ([1e-2, 1e-3, 1e-4], [1e-2, 1e-3, 1e-2], True),
        ([1e-2, 1e-3, 1e-2], [1e-2, 1e-3, 1e-2], False),  # merely stuck
        ([1e-2, 1e-3, 1e-4], [1e-2, 1e-3, 1e-4], False),
        ([1e-2, 2e-7, 9e-7], [1e-2, 1e-3, 1e-2], True),  # both stopped at the goal
    ],
)
def test_claim_5_needs_a_worse_test_at_no_worse_training(training, test, expected):
    assert width.overfit(np.array([[training, test]])) == pytest.approx(10 if expected else 1)


def test_a_stall_is_judged_by_the_thousand_epochs():
    assert criteria.has_stalled(1.0, 0.99**8, 8000)
    assert not criteria.has_stalled(1.0, 0.97**8, 8000)


@pytest.mark.parametrize(
    ("stalls", "stop", "epochs"), [(True, "stalled", 25), (False, "epochs", 50)]
)
def test_lm_goes_on_unless_it_has_stalled(tmp_path, monkeypatch, stalls, stop, epochs):
    monkeypatch.setattr(_studies, "has_stalled", lambda *_: stalls)
    runs = _studies._until_stalled(Job(True, tmp_path), 10)
    assert runs[["seed", "stop", "epochs"]].to_numpy().tolist() == [
        [k, stop, epochs] for k in (0, 1)
    ]
    direct = dm.fit(YAW, trainer=LM, hidden=(10, 7), epochs=epochs, seed=1).run
    assert runs["error"].iloc[1] == pytest.approx(direct.error, rel=1e-3)


def test_a_thinned_curve_keeps_its_ends_and_spikes():
    errors = np.linspace(2, 1, 100_001)
    errors[[12_345, 67_891]] = 9, 0.1
    kept = fits._envelope(errors).set_index("epoch")["error"]
    assert len(kept) < 1000
    assert kept[[0, 12_345, 67_891, 100_000]].tolist() == [2, 9, 0.1, 1]
