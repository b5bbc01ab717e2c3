import os
import signal
import threading

import numpy as np
import oracles
import pandas as pd
import pytest

import drivermodel as dm
from drivermodel.base.model import Quantity
from drivermodel.neural import training
from drivermodel.neural.cholesky import Cholesky
from drivermodel.neural.trainers import TRAINERS, WeightDecay

X = np.linspace(-1, 1, 21)
T = np.sin(3 * X)
NAMES = sorted({kind.name for kind in TRAINERS.values()})


def small(seed=0):
    return dm.Network.random([1, 5, 1], seed=seed)


def test_one_step_of_hagans_worked_example():
    layers = [([[-0.27], [-0.41]], [-0.48, -0.13]), ([[0.09, -0.17]], [0.48])]
    net = dm.Network(layers, ["logsig", "purelin"])
    run = dm.train(net, [1], [1 + np.sin(np.pi / 4)], dm.GradientDescent(lr=0.1), epochs=1)
    (w1, _), (w2, b2) = run.network.layers
    expected = [-0.2650549, -0.4199722, 0.1708999, -0.0771560, 0.7321650]
    np.testing.assert_allclose([*w1.ravel(), *w2.ravel(), *b2], expected, atol=1e-7)


def test_online_is_the_delta_rule_in_an_order_from_the_seed():
    line, x, t = dm.Network([([[0.5]], [0.0])], ["purelin"]), [1.0, 2.0], [1.0, -1.0]

    def by_hand(order):
        w = line.weights
        for n in order:
            w -= 0.1 * (w[0] + w[1] * x[n] - t[n]) * np.array([1, x[n]])
        return tuple(w.round(12))

    runs = (dm.train(line, x, t, dm.Online(lr=0.1), epochs=1, seed=seed) for seed in range(12))
    assert {tuple(run.network.weights.round(12)) for run in runs} == {
        by_hand([0, 1]),
        by_hand([1, 0]),
    }


@pytest.mark.parametrize("name", NAMES)
def test_results_do_not_depend_on_the_burst_length(name, monkeypatch):
    net = small()
    before = net.weights
    long = dm.train(net, X, T, name, epochs=60)
    monkeypatch.setattr(training, "_BURST_SECONDS", 0.0)
    short = dm.train(net, X, T, name, epochs=60)
    assert short.network == long.network
    assert short.errors.tolist() == long.errors.tolist()
    assert len(long.errors) == len(long.gradients) == long.epochs + 1
    assert long.error < long.errors[0]
    assert long.error == pytest.approx(np.mean((oracles.outputs(long.network, X)[:, 0] - T) ** 2))
    assert net.weights.tolist() == before.tolist()


def test_a_sample_of_weight_two_counts_as_two_samples():
    weight = np.where(X > 0, 2, 1)
    weighted = dm.train(small(), X, T, epochs=5, sample_weight=weight)
    repeated = dm.train(small(), X.repeat(weight), T.repeat(weight), epochs=5)
    np.testing.assert_allclose(weighted.network.weights, repeated.network.weights, rtol=1e-7)


@pytest.mark.parametrize("size", [1, 3, 8, 33, 100, 257, 700])
def test_cholesky_agrees_with_lapack(size):
    rng = np.random.default_rng(size)
    half, side = rng.normal(size=(size, size)), rng.normal(size=size)
    metric = np.array([rng.uniform(2, 3, size), rng.uniform(-1, 1, size)])
    beside = np.diag(metric[1, :-1], 1)
    damped = half @ half.T + 0.5 * (np.diag(metric[0]) + beside + beside.T)
    factor = Cholesky(size)
    assert not factor.factorise(np.full((size, size), np.nan), 1.0, metric)
    assert not factor.factorise(-np.eye(size), 0.1, metric)
    assert factor.factorise(np.triu(half @ half.T), 0.5, metric)
    np.testing.assert_allclose(factor.solve(side), np.linalg.solve(damped, side), atol=1e-10)
    assert factor.inverse_trace() == pytest.approx(np.trace(np.linalg.inv(damped)))


def test_nguyen_widrow_spreads_five_neurons_as_published():
    weights, biases = small().layers[0]
    np.testing.assert_allclose(abs(weights), 7)
    np.testing.assert_allclose(abs(biases), [7, 3.5, 0, 3.5, 7], atol=1e-14)
    weights, biases = dm.Network.random([1, 5, 1], input_range=[(10, 50)]).layers[0]
    np.testing.assert_allclose(np.sort(-biases / weights[:, 0]), [10, 20, 30, 40, 50])


def test_lm_trains_with_fewer_samples_than_weights():
    x = np.linspace(0.1, 1, 10)
    net = dm.Network.random([1, 20, 7, 7], input_range=(0, 1))
    assert dm.train(net, x, dm.Variable.even("x", 0, 1)(x), goal=1e-10).stop == "goal"


@pytest.mark.parametrize("name", ["trainlm", "geodesic", "trainbr"])
@pytest.mark.parametrize("weight", [0.0, 1.0, 1e6])
def test_identical_and_saturated_neurons_end_without_a_crash(name, weight):
    net = dm.Network([([[weight]] * 2, [0, 0]), ([[1, 1]], [0.5])], ["tansig", "purelin"])
    run = dm.train(net, X, T, dm.trainer(name, mu=1e-20), epochs=300)
    assert run.error < run.errors[0]


@pytest.mark.parametrize("name", ["traingd", "traingdm", "online"])
@pytest.mark.parametrize("lr", [10, 1000, 1e300])
def test_a_diverging_run_returns_its_best_net(name, lr):
    run = dm.train(small(), X, T, dm.trainer(name, lr=lr))
    assert run.stop == "diverged"
    assert dm.loss_and_gradient(run.network, X, T)[0] == run.error == np.nanmin(run.errors)


def test_an_ordinary_step_away_from_a_trained_net_is_no_divergence():
    run = dm.train(dm.train(small(), X, T).network, X, T, "trainrp", epochs=20)
    assert run.errors.max() > 1e6 * run.errors[0]
    assert run.stop == "epochs"


def test_a_long_online_pass_visits_each_sample_once():
    x = np.zeros(2_500_000)
    line = dm.Network([([[0.0]], [0.0])], ["purelin"])
    run = dm.train(line, x, x + 1, dm.Online(lr=1e-7), epochs=2)
    assert run.network([0])[0, 0] == pytest.approx(1 - (1 - 1e-7) ** (2 * len(x)), rel=1e-8)


def test_each_stop_names_its_threshold():
    assert "mu_max 0.01" in dm.train(small(), X, T, dm.trainer("lm", mu=1, mu_max=0.01)).message
    assert "min_grad 100" in dm.train(small(), X, T, "bp", min_grad=100).message
    assert dm.train(small(), X, T, "bp", epochs=10**9, time=0.01).stop == "time"
    assert dm.train(small(), X, T, epochs=0).network == small()


def test_bayesian_regularization_does_not_collapse_with_more_weights_than_data():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (60, 3))
    t = x[:, 0] * x[:, 1] + rng.normal(0, 0.05, 60)
    for seed in range(12):
        run = dm.train(dm.Network.random([3, 15, 1], seed=seed), x, t, "trainbr", epochs=150)
        assert run.error < t.var() / 10


@pytest.mark.skipif(os.name == "nt", reason="sends itself a POSIX signal")
@pytest.mark.parametrize("name", ["traingd", "trainlm"])
def test_ctrl_c_raises_with_the_run_so_far(name):
    x = np.linspace(0, 1, 2000)
    net, t = dm.Network.random([1, 20, 7, 7]), dm.Variable.even("x", 0, 1)(x)
    timer = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(dm.Interrupted) as caught:
        dm.train(net, x, t, name, epochs=10**7, progress=lambda *_: timer.ident or timer.start())
    run = caught.value.run
    assert run.stop == "interrupted"
    assert dm.loss_and_gradient(run.network, x, t)[0] == pytest.approx(run.errors[-1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dm.train(small(), [0, np.nan], [0, 1]), r"x\[1, 0\] is nan"),
        (lambda: dm.train(small(), X[None], T), "transpose"),
        (lambda: dm.train(small(), X, T[1:]), "21 samples and t has 20"),
        (lambda: dm.train(small(), X, T, "trianlm"), "trainlm"),
        (lambda: dm.train(small(), X, T, epochs=-1), "epochs"),
        (lambda: dm.trainer("traingd", mc=0.5), 'no option "mc"'),
        (lambda: dm.Momentum(mc=1), "below 1"),
        (lambda: dm.Network.random([1, 0, 1]), "size"),
        (lambda: dm.Network.random([1, 5000, 5000]), "limit"),
        (lambda: dm.train(dm.Network.random([1, 316, 316, 1]), X, T), "GB of memory.*trainscg"),
        (lambda: dm.Network([([[1, 2]], [0]), ([[1, 2]], [0])], ["tansig"] * 2), "W2 has 2"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_weight_decay_on_a_linear_net_is_ridge_regression():
    rng = np.random.default_rng(0)
    x, t = rng.normal(size=(12, 3)), rng.normal(size=12)
    design = np.column_stack([np.ones(12), x])
    inverse = np.linalg.inv(design.T @ design + 2.5 * np.eye(4))
    run = dm.train(dm.Network.random([3, 1]), x, t, WeightDecay(decay=2.5))
    np.testing.assert_allclose(run.network.weights, inverse @ design.T @ t, atol=1e-7)
    assert run.gamma == pytest.approx(np.trace(design @ inverse @ design.T))


@pytest.mark.parametrize("inputs", [1, 2])
def test_one_geodesic_step_by_hand(inputs):
    x = np.array([[0.1, 0.9], [0.4, -0.3], [0.7, 0.2], [1.0, -0.8]])[:, :inputs]
    t, w, mu = np.array([0.2, 0.5, 0.7, 0.8]), np.array([-0.3, 1.5, 0.1])[: 1 + inputs], 0.01
    signals = np.column_stack([np.ones(4), x])
    a = np.tanh(signals @ w)
    jacobian = (1 - a * a)[:, None] * signals
    metric = np.eye(3)
    if inputs == 1:  # the change of the net input at the neuron's centre, and of its weight
        frame = np.array([[1, -w[0] / w[1]], [0, 1 / np.hypot(1, w[1])]])
        metric = 100 * frame.T @ frame
    solve = np.linalg.inv(jacobian.T @ jacobian + mu * metric) @ jacobian.T
    velocity = -solve @ (a - t)
    ahead = np.tanh(signals @ (w + 0.1 * velocity))
    acceleration = -solve @ (2 / 0.1 * ((ahead - a) / 0.1 - jacobian @ velocity))

    run = dm.train(dm.Network([([w[1:]], w[:1])], ["tansig"]), x, t, dm.Geodesic(mu=mu), epochs=1)
    assert np.abs(acceleration).max() > 1e-3
    np.testing.assert_allclose(run.network.weights, w + velocity + acceleration / 2, atol=1e-11)
    assert run.rates.tolist() == [mu, mu / 2]


def test_samples_may_be_named_columns_and_a_gap_in_them_is_refused():
    x, t = np.array([[10.0, 1.0], [20.0, 3.0], [5.0, 2.0]]), np.array([1.0, 2.0, 4.0])
    net = dm.Network.random([2, 3, 1])
    expected = dm.loss_and_gradient(net, x, t)[0]
    signals = [dm.Signal("speed", x[:, 0], "m/s"), dm.Signal("gap", x[:, 1], "m")]
    assert dm.train(net, signals, [dm.Signal("brake", t)], epochs=0).error == expected

    named = net.named([Quantity("speed", unit="m/s"), Quantity("gap")], [Quantity("brake")])
    table = pd.DataFrame({"gap": x[:, 1], "brake": t, "Speed (km/h)": 3.6 * x[:, 0]})
    assert dm.loss_and_gradient(named, table, table["brake"])[0] == pytest.approx(expected)

    for gappy in (pd.Series([1.0, pd.NA, 4.0]), np.ma.array(t, mask=[0, 1, 0])):
        with pytest.raises(dm.InputError, match=r"t\[1, 0\] is nan"):
            dm.train(net, x, gappy)


def test_a_run_says_little_in_a_notebook():
    run = dm.train(dm.Network([([[2.0]], [0.0])], ["purelin"]), [3], [5], "traingd", epochs=0)
    assert repr(run) == "<Run traingd, mse 1 after 0 epochs, stop: epochs>"
    assert run.message in run._repr_html_()
