"""Which setting is best, and whether a difference is real."""

import numpy as np
import pytest
from scipy import stats

import drivermodel as dm
from drivermodel.study.case import Outcome
from drivermodel.study.scores import Scores
from drivermodel.study.statistics import paired_p, paired_test

NEVER = np.inf
CURVE = dm.Curve.of(np.ones(2))


def made_up(epochs, errors, **keys):
    """Results with those epochs to the goal and errors: a row for a setting, a column a seed."""
    epochs, errors = np.broadcast_arrays(np.array(epochs, float), errors)
    keys.setdefault("grid", {"hidden": list(range(1, len(epochs) + 1))})
    study = dm.Study(seeds=epochs.shape[1], epochs=100, **{"trainer": "lm"} | keys)
    outcomes = [
        Outcome("goal" if n < NEVER else "epochs", int(min(n, 100)), e, e, e, 1.0, CURVE)
        for n, e in zip(epochs.flat, errors.flat, strict=True)
    ]
    return dm.Results(study, outcomes, reused=0)


def order(results):
    return results.ranking["setting"].tolist()


X = np.linspace(-1, 1, 200)


@pytest.mark.parametrize(
    "subject", [{"hidden": [10, 7]}, {}, {"x": X, "t": np.sin(3 * X), "hidden": 5}]
)
def test_clean_data_ranks_above_noise_although_it_stops_less_accurate(subject):
    study = dm.Study(trainer="lm", goal=1e-3, epochs=150, grid={"noise": [0.03, 0]}, **subject)
    results = study.run(jobs=1)
    noisy, clean = results.summary["test_error_median"]
    assert noisy < clean and order(results) == [1, 0]
    assert "most often" in results.question


def test_how_often_comes_before_how_soon_unless_it_could_be_luck():
    arrivals = [(0, 0), (5, 2), (10, 50), (0, 0), (10, 30), (1, 1), (9, 20)]  # how many, how soon
    epochs = [[soon] * count + [NEVER] * (10 - count) for count, soon in arrivals]
    errors = [[0.002], [0.1], [0.2], [0.001], [0.3], [0.4], [0.5]]
    assert order(made_up(epochs, errors)) == [6, 4, 2, 1, 5, 3, 0]


def test_three_more_successes_in_ten_outweigh_a_few_epochs():
    assert order(made_up([[12] * 5 + [NEVER] * 5, [15] * 8 + [NEVER] * 2], 0.1)) == [1, 0]


def test_a_lucky_leader_is_not_called_the_best():
    clean, noisy = [9, 20, 14, 11, 30, 16], [12, 13, 10, 25, 11, 15]
    results = made_up([clean, noisy], [[0.2], [0.1]], grid={"noise": [0, 0.03]})
    opening, effect = results.findings
    assert order(results) == [1, 0] and "no clear effect of noise" in effect
    assert opening.startswith("No setting is clearly the best") and "may be luck" in opening
    assert "errors do not tell which setting" in results.footnote
    assert made_up([[3] * 6, noisy], 0.1).findings[0].startswith("The best setting is hidden [1]")


def test_the_error_at_a_stop_does_not_even_break_a_tie():
    assert order(made_up([[5, 5], [5, 5]], [[0.2], [0.1]])) == [0, 1]


def test_without_arrivals_the_question_is_accuracy():
    results = made_up(NEVER, [[0.2, 0.2], [0.1, 0.1]])
    assert order(results) == [1, 0]
    assert results.question == "Which setting has the lowest median worst error?"


@pytest.mark.parametrize("keys", [("goal", "lm"), ("tolerance", "refined")])
def test_a_looser_goal_does_not_win_by_being_reached_sooner(keys):
    grid = {keys[0]: [0.1, 0.001], "noise": [0.01, 0]}
    epochs, errors = [[4], [3], [40], [30]], [[0.2], [0.3], [0.02], [0.03]]
    results = made_up(epochs, errors, trainer=keys[1], grid=grid)
    assert order(results) == [3, 2, 1, 0]
    assert results.compare(3, 1).measure == "worst error"
    assert results.compare(3, 2).measure == "epochs to goal"


def test_learning_own_samples_by_heart_does_not_win():
    x = np.linspace(-1, 1, 25)
    t = x + np.random.default_rng(0).normal(0, 0.1, 25)
    results = dm.Study(x=x, t=t, seeds=5, epochs=100, grid={"hidden": [30, 1]}).run(jobs=1)
    assert results.summary["successes"].tolist() == [5, 0]
    assert order(results) == [1, 0] and results.compare(0, 1).measure == "test mse"


def test_a_comparison_is_the_paired_t_test_with_one_more_tie():
    a, b = np.array([[10, 14, 9, 30, 12, 11], [15, 19, 20, NEVER, 13, 25]])
    results = made_up([a, b], 0.1)
    logs = np.log([[*a, 1], [*np.minimum(b, 201), 1]])
    found = results.compare(0, 1)
    assert found.p == pytest.approx(stats.ttest_rel(*logs).pvalue)
    assert found.effect == pytest.approx(stats.gmean(a / np.minimum(b, 201)))
    for end in found.interval:
        assert paired_p((logs[0] - logs[1])[:-1] - np.log(end)) == pytest.approx(0.05)
    assert paired_p((logs[0] - logs[1])[:-1]) == pytest.approx(found.p)
    assert repr(found).startswith("<Comparison: 0.4") and len(repr(found)) < 100
    back = results.compare(1, 0)
    assert (back.p, back.effect) == pytest.approx((found.p, 1 / found.effect))
    assert (results.compare(0, 0).p, results.compare(0, 0).effect) == (1, 1)
    with pytest.raises(dm.InputError, match="from 0 to 1"):
        results.compare(0, 2)


def test_pairing_finds_a_small_steady_difference_among_wild_seeds():
    errors = np.random.default_rng(0).lognormal(-4, 2, 10)
    assert made_up(NEVER, [errors, 1.05 * errors]).compare(0, 1).p < 0.001


def test_misses_count_against_a_setting_that_is_quick_when_it_arrives():
    results = made_up([[10] * 20, [8] * 8 + [NEVER] * 12], 0.1)
    assert results.compare(0, 1).p < 0.01
    assert results.summary["tied_with_best"].tolist() == [True, False]


def test_one_seed_proves_nothing():
    results = made_up([[1], [NEVER]], 0.1)
    assert results.compare(0, 1).interval == (0, np.inf) and results.summary["tied_with_best"].all()


def equally_good(rng, settings, seeds, misses):
    """Skewed whole epochs with many ties, some misses, and seeds that are hard for all."""
    hardness = rng.normal(size=seeds) + rng.normal(size=(2, settings, seeds))
    epochs = np.ceil(3 * np.exp(0.3 * hardness[0]))
    epochs[rng.random(epochs.shape) < misses] = NEVER
    same = np.zeros(settings, int)
    return Scores(epochs, np.exp(hardness[1]), same, same + 1000, same + np.inf)


@pytest.mark.parametrize("misses", [0, 0.5, 1])
@pytest.mark.parametrize("seeds", [3, 10, 30])
def test_false_alarms_of_a_comparison(seeds, misses):
    scores = equally_good(np.random.default_rng(0), 8000, seeds, misses)
    ratios, _ = scores.log_ratios(np.arange(4000), np.arange(4000, 8000))
    assert np.mean(paired_p(ratios) < 0.05) < 0.06


@pytest.mark.parametrize("misses", [0, 0.5, 1])
@pytest.mark.parametrize(("settings", "seeds"), [(4, 20), (60, 5), (60, 10)])
def test_false_alarms_against_a_best_that_the_data_picked(settings, seeds, misses):
    rng = np.random.default_rng(0)
    alarms = sum(not equally_good(rng, settings, seeds, misses).tied.all() for _ in range(150))
    assert stats.binomtest(alarms, 150, 0.05, alternative="greater").pvalue > 0.05


def test_the_interval_covers_the_true_effect():
    samples = np.random.default_rng(0).normal(2, 1, (1000, 8))
    covered = [low < 2 < high for _, (low, high) in map(paired_test, samples)]
    assert 0.93 < np.mean(covered) < 0.98


def test_findings_name_what_matters_and_by_how_much():
    grid = {"hidden": [2, 3], "noise": [0, 0.1], "samples": [11, 21]}
    wobble = np.random.default_rng(0).lognormal(0, 0.02, (8, 10))
    errors = 0.01 * np.kron([1, 1.5], np.kron([1, 8], [1, 1]))[:, None] * wobble
    _, first, second, rest = made_up(NEVER, errors, grid=grid).findings
    assert "noise matters most" in first and "noise 0.1, the worst error is 8 times" in first
    wider = stats.gmean(errors[4:] / errors[:4], axis=None) - 1
    assert f"hidden [3], the worst error is {wider:.0%} larger than with hidden [2]" in second
    assert rest.endswith("no clear effect of samples.")


def test_what_matters_most_is_what_changes_most_runs():
    """Only LM arrives, and not with one of its three widths."""
    grid = {"trainer": ["lm", "bp", "trainrp", "traingdx"], "hidden": [1, 2, 3]}
    epochs = [[NEVER] * 10, [2] * 10, [20] * 10] + [[NEVER] * 10] * 9
    assert "trainer matters most" in made_up(epochs, 0.1, trainer=None, grid=grid).findings[1]


def test_a_large_effect_on_three_seeds_is_mentioned_but_not_claimed():
    _, finding = made_up(NEVER, [[0.01] * 3, [0.5] * 3]).findings
    assert "may matter" in finding and "50 times" in finding and "p =" not in finding


def test_findings_compare_trainers_that_have_different_options():
    grid = {"trainer": ["bp", "lm"], "lr": [0.1, 0.2]}
    results = made_up([[NEVER] * 10, [NEVER] * 10, [7] * 10], 0.1, trainer=None, grid=grid)
    assert "10 of 10 runs reach the goal, typically at epoch 7" in results.findings[1]
    assert "traingd, none of 20 runs" in results.findings[1]
