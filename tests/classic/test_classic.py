import itertools

import numpy as np
import pytest

import drivermodel as dm
from drivermodel.classic import RBF, Adaline, Elman, Hopfield, Perceptron
from experiments.lectures._alphabet import LETTERS
from experiments.lectures._curve import P, T

CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_perceptron_ends_at_the_textbook_weights():
    unit = Perceptron.fit([[2, 2], [1, -2], [-2, 2], [-1, 1]], [0, 1, 0, 1])
    assert (unit.weights.tolist(), unit.bias.tolist()) == ([[-2, -3]], [1])


def test_perceptron_learns_every_gate_but_xor_and_its_negation():
    gates = list(itertools.product([0, 1], repeat=4))
    units = {gate: Perceptron.fit(CORNERS, gate, epochs=50) for gate in gates}
    assert [gate for gate in gates if not units[gate].converged] == [(0, 1, 1, 0), (1, 0, 0, 1)]
    for gate, unit in units.items():
        assert (tuple(unit(CORNERS)[:, 0]) == gate) == unit.converged


def test_perceptron_units_learn_independently():
    both = Perceptron.fit(CORNERS, [[0, 0], [0, 1], [0, 1], [1, 1]])
    assert both.weights[1].tolist() == Perceptron.fit(CORNERS, [0, 1, 1, 1]).weights[0].tolist()


def test_perceptron_fires_on_its_line():
    assert Perceptron([1, -1], 0)([[2, 2], [2, 2.001]]).tolist() == [[1], [0]]


def test_adaline_converges_to_least_squares(rng):
    x, t = rng.normal(size=(30, 3)), rng.normal(size=(30, 2))
    design = np.column_stack([x, np.ones(30)])
    unit, solution = Adaline.fit(x, t), np.linalg.lstsq(design, t)[0]
    assert unit.lr == pytest.approx(0.9999 / np.linalg.eigvalsh(design.T @ design).max())
    np.testing.assert_allclose(np.vstack([unit.weights.T, unit.bias]), solution, atol=1e-9)
    np.testing.assert_allclose(unit(x), design @ solution, atol=1e-9)


@pytest.mark.parametrize("online", [False, True])
def test_adaline_step_by_hand(online):
    unit = Adaline.fit([[2, -1]], [3], lr=0.1, epochs=1, online=online)
    np.testing.assert_allclose([*unit.weights[0], *unit.bias], [0.6, -0.3, 0.3])


def test_adaline_diverges_past_twice_its_safe_rate():
    safe = Adaline.fit(P, T).lr
    assert Adaline.fit(P, T, lr=1.9 * safe).run.stop == "min_grad"
    assert Adaline.fit(P, T, lr=2.1 * safe).run.stop == "diverged"


def test_rbf_needs_six_centres_for_the_lectures_curve():
    net = RBF.fit(P, T, spread=1, goal=0.02)
    assert len(net.centres) == 6
    assert net.errors[-1] == pytest.approx(np.sum((net(P)[:, 0] - T) ** 2))
    assert net.errors[-1] <= 0.02 < net.errors[-2]


def test_rbf_matches_a_brute_force_search(rng):
    x, t, new = rng.normal(size=(25, 2)), rng.normal(size=(25, 2)), rng.normal(size=(4, 2))

    def bumps(rows, chosen):
        return np.exp(-((0.8325546 * np.linalg.norm(rows[:, None] - x[chosen], axis=2) / 0.7) ** 2))

    def with_bias(rows, chosen):
        return np.column_stack([bumps(rows, chosen), np.ones(len(rows))])

    chosen, errors = [], []
    for _ in range(6):
        rest = set(range(25)) - set(chosen)
        chosen += [min(rest, key=lambda k: np.linalg.lstsq(bumps(x, [*chosen, k]), t)[1].sum())]
        solution, residuals, *_ = np.linalg.lstsq(with_bias(x, chosen), t)
        errors.append(residuals.sum())
    net = RBF.fit(x, t, spread=0.7, max_centres=6)
    np.testing.assert_array_equal(net.centres, x[chosen])
    np.testing.assert_allclose(net.errors[1:], errors, rtol=1e-6)
    np.testing.assert_allclose(net(new), with_bias(new, chosen) @ solution, atol=1e-6)


def test_rbf_on_degenerate_samples():
    assert RBF.fit([1, 2, 3], [5, 5, 5])([7])[0, 0] == pytest.approx(5)
    repeated = RBF.fit([0, 0, 1, 1], [0, 2, 3, 5])
    np.testing.assert_allclose(repeated([0, 1, np.nan])[:, 0], [1, 4, np.nan])
    assert repeated([]).shape == (0, 1)


def unrolled(net, x):
    (first, bias), (second, offset) = net.layers
    states = [np.zeros(len(bias))]
    for row in x:
        states.append(np.tanh(first @ np.r_[row, states[-1]] + bias))
    return np.array(states[:-1]), np.array(states[1:]) @ second.T + offset


def test_elman_follows_its_equation(rng):
    net, x = dm.Network.random([5, 3, 2]), rng.normal(size=(12, 2))
    np.testing.assert_allclose(Elman(net)(x), unrolled(net, x)[1], atol=1e-12)


def test_elman_steps_down_the_gradient_with_the_context_held(rng):
    x, t = rng.normal(size=(10, 1)), rng.normal(size=(10, 1))
    start, moved = (Elman.fit(x, t, hidden=3, lr=1e-3, epochs=n).network for n in (0, 1))
    rows = np.hstack([x, unrolled(start, x)[0]])

    def mse(step):
        return np.mean((start.with_weights(start.weights + step)(rows) - t) ** 2)

    gradient = np.array([mse(h) - mse(-h) for h in 1e-6 * np.eye(len(start.weights))]) / 2e-6
    np.testing.assert_allclose(moved.weights, start.weights - 1e-3 * gradient, atol=1e-10)


def test_elman_learns_temporal_xor(rng):
    old, new = rng.integers(0, 2, (2, 200))
    net = Elman.fit(old, old ^ np.r_[0, old[:-1]])
    assert np.mean((net(new)[1:, 0] > 0.5) == new[1:] ^ new[:-1]) > 0.95
    assert np.mean((net(old)[:, 0] - (old ^ np.r_[0, old[:-1]])) ** 2) == pytest.approx(
        min(net.errors)
    )


def test_hopfield_weights_by_hand():
    memory = Hopfield.fit([[1, -1, 1], [1, 1, 1]])
    assert memory.weights.tolist() == [[0, 0, 2], [0, 0, 0], [2, 0, 0]]
    assert memory([1, -1, 1]).tolist() == [[1, -1, 1]]  # the middle unit is tied, and stays
    assert memory.energy([1, -1, 1]).tolist() == [-2]


def test_hopfield_recalls_three_letters_from_grey_noise(rng):
    letters = LETTERS[:3]
    assert (Hopfield.fit(letters)(rng.normal(letters, 0.2)) == letters).all()


def test_hopfield_repairs_any_three_pixels_of_a():
    memory, signs = Hopfield.fit(LETTERS[:3]), 2 * LETTERS[0] - 1
    assert (memory.weights @ signs * signs).min() > 3 * 6  # a flip moves a net input by 6 at most
    flips = np.eye(35)[list(itertools.combinations(range(35), 3))].sum(axis=1)
    assert (memory(np.abs(LETTERS[0] - flips)) == LETTERS[0]).all()


def test_hopfield_keeps_only_one_of_four_letters():
    assert np.all(Hopfield.fit(LETTERS[:4])(LETTERS[:4]) == LETTERS[:4], axis=1).sum() == 1


def test_hopfield_energy_falls_with_each_flip_to_a_fixed_point(rng):
    memory, probes = Hopfield.fit(rng.choice([-1, 1], (6, 30))), rng.choice([-1, 1], (20, 30))
    for probe, settled in zip(probes, memory(probes), strict=True):
        path = memory.path(probe)
        assert (np.diff(memory.energy(path)) < 0).all()
        assert (np.count_nonzero(np.diff(path, axis=0), axis=1) == 1).all()
        assert (path[0] == probe).all() and (path[-1] == settled).all()
        assert (memory.weights @ settled * settled >= 0).all()


@pytest.mark.parametrize("model", [Perceptron, Adaline, RBF, Elman])
@pytest.mark.parametrize(
    ("x", "t", "message"),
    [
        ([[0, 1, 0], [1, 1, 0]], [0, 1, 1], "one sample a row"),
        ([0, np.nan], [0, 1], r"x\[1\] is nan"),
        ([], [], "needs samples"),
        (["a", "b"], [0, 1], "real numbers"),
    ],
)
def test_bad_samples_are_refused(model, x, t, message):
    with pytest.raises(dm.InputError, match=message):
        model.fit(x, t)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Perceptron.fit(CORNERS, [-1, 1, 1, 1]), "0 and 1"),
        (lambda: Perceptron([[1, 1]], [0, 0]), "2 biases"),
        (lambda: Perceptron([[1, 1]], [0])([np.nan, 1]), "finite"),
        (lambda: Adaline.fit(P, T, lr=-1), "lr"),
        (lambda: RBF.fit(P, T, spread=0), "spread"),
        (lambda: RBF.fit(np.zeros(5001), np.zeros(5001)), "limit of 5,000"),
        (lambda: Elman.fit(P, T, lr=100), "diverged"),
        (lambda: Elman(dm.Network.random([2, 3, 1])), "context"),
        (lambda: Hopfield.fit([[0, 1, -1]]), "only 0 and 1"),
        (lambda: Hopfield.fit(LETTERS[:2])(LETTERS[:2].T), "transpose"),
        (lambda: Hopfield.fit(LETTERS[:2]).path(LETTERS[:2]), "one pattern"),
    ],
)
def test_bad_settings_are_refused(call, message):
    with pytest.raises(dm.InputError, match=message):
        call()


@pytest.mark.parametrize("kind", [Perceptron, Adaline, RBF, Elman])
def test_a_list_of_signals_is_columns_and_a_masked_value_is_a_gap(kind):
    x, t = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]), [0, 0, 0, 1]
    signals = [dm.Signal("a", x[:, 0]), dm.Signal("b", x[:, 1])]
    np.testing.assert_array_equal(kind.fit(signals, t)(signals), kind.fit(x, t)(x))
    with pytest.raises(dm.InputError, match=r"x\[1, 1\] is nan"):
        kind.fit(np.ma.masked_equal(x, 1), t)
