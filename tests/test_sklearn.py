import numpy as np
import pytest

import drivermodel as dm

pytest.importorskip("sklearn")

from sklearn.datasets import load_wine, make_friedman1
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from drivermodel.sklearn import Regressor


def steering(samples, seed=0):
    """Speed in km/h and yaw rate in rad/s, and an understeering car's steering angle in degrees."""
    x = np.random.default_rng(seed).uniform([40, -0.3], [140, 0.3], (samples, 2))
    speed = x[:, 0] / 3.6
    return x, 16 * np.degrees(x[:, 1] * (2.7 / speed + 0.002 * speed))


@parametrize_with_checks([Regressor(epochs=30), Regressor(trainer="trainlm", epochs=30)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("trainer", ["trainbr", "trainlm", dm.Geodesic()])
def test_it_learns_from_data_in_any_units(trainer):
    (x, y), (unseen, expected) = steering(200), steering(200, seed=1)
    units = np.array([1e6, 1e-6])
    model = Regressor(trainer=trainer, epochs=100).fit(x * units + [1e9, 0], y * 1e-8)
    assert model.score(unseen * units + [1e9, 0], expected * 1e-8) > 0.9999


def test_its_network_alone_predicts_and_survives_a_file(tmp_path):
    x, y = steering(100)
    targets = np.column_stack([y, x[:, 0] * x[:, 1]])
    model = Regressor(epochs=100).fit(x, targets)
    (w1, b1), (w2, b2) = model.network_.layers
    np.testing.assert_allclose(np.tanh(x @ w1.T + b1) @ w2.T + b2, model.predict(x), atol=1e-9)
    assert model.score(x, targets) > 0.9999
    model.network_.save(tmp_path / "net.json")
    np.testing.assert_array_equal(dm.load(tmp_path / "net.json")(x), model.predict(x))


def error_on_a_noisy_sine(seed, **options):
    x, between = np.linspace(0, 6, 40), np.linspace(0, 6, 400)
    noisy = np.sin(x) + np.random.default_rng(seed).normal(0, 0.1, 40)
    model = Regressor(random_state=seed, **options).fit(x[:, None], noisy)
    return np.sqrt(np.mean((model.predict(between[:, None]) - np.sin(between)) ** 2))


@pytest.mark.parametrize("seed", range(5))
def test_the_default_is_nearer_the_truth_than_its_noisy_samples(seed):
    assert error_on_a_noisy_sine(seed) < 0.1


@pytest.mark.parametrize("seed", range(5))
def test_so_it_is_with_more_weights_than_samples(seed):
    assert error_on_a_noisy_sine(seed, hidden=20) < 0.1


def noisy_line(rows, columns):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, columns))
    return x, x @ rng.normal(size=columns) + rng.normal(0, 0.7 * columns**0.5, rows)


def median_score(model, x, y):
    return np.median(
        cross_val_score(model, x, y, cv=ShuffleSplit(3, test_size=0.25, random_state=0))
    )


WINE = load_wine().data


@pytest.mark.parametrize(
    "table", [(WINE[:, 1:], WINE[:, 0]), noisy_line(60, 5), noisy_line(200, 20)]
)
def test_small_noisy_tables_are_not_memorised(table):
    assert median_score(Regressor(), *table) > median_score(LinearRegression(), *table) - 0.1


@pytest.mark.parametrize("seed", range(3))
def test_clean_detail_is_not_taken_for_noise(seed):
    x, between = np.random.default_rng(seed).uniform(-1, 1, (100, 1)), np.linspace(-0.9, 0.9, 200)
    model = Regressor().fit(x, np.sin(15 * x[:, 0]))
    assert model.score(between[:, None], np.sin(15 * between)) > 0.999


def test_a_curved_law_is_still_found_under_noise():
    (x, y), unseen = (make_friedman1(n, noise=1, random_state=n) for n in (200, 2000))
    model = Regressor().fit(x, y)
    assert model.score(*unseen) > 0.88
    assert 11 < model.run_.gamma < len(model.network_.weights)


def test_constant_columns_neither_disturb_nor_drift():
    x, y = steering(50)
    stuck = np.where(np.arange(50) % 2, 0.3, 0.1 + 0.2)
    model = Regressor(epochs=20).fit(np.column_stack([x, stuck]), np.column_stack([y, [7] * 50]))
    here, there = model.predict([[80, 0.1, 0.3], [80, 0.1, 500]])
    assert here.tolist() == there.tolist()
    assert here[1] == 7


def test_held_out_samples_stop_lm_early():
    x, y = steering(60)
    noisy = y + np.random.default_rng(0).normal(0, 5, 60)
    assert (
        Regressor(20, "trainlm", validation_fraction=0.25).fit(x, noisy).run_.stop == "validation"
    )


def test_divergence_is_a_warning():
    with pytest.warns(ConvergenceWarning, match="diverged"):
        Regressor(trainer=dm.GradientDescent(lr=1000)).fit(*steering(20))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trainer": "trianlm"}, "trainlm"),
        ({"hidden": (4, 0)}, "layer's size"),
        ({"transfer": "tanh"}, "tansig"),
        ({"validation_fraction": 0.99}, "leaves none"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(dm.InputError, match=message):
        Regressor(**options).fit(*steering(20))
