"""The other ways to run a net, and to train it by Levenberg-Marquardt."""

from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.linalg.blas import dsyrk
from scipy.special import expit

import drivermodel as dm
from experiments.benchmarks._problems import Floats, Problem

_TRANSFERS: dict[str, Any] = {"tansig": np.tanh, "logsig": expit, "purelin": lambda z: z}
_SLOPES: dict[str, Any] = {
    "tansig": lambda a: 1 - a * a,
    "logsig": lambda a: a * (1 - a),
    "purelin": np.ones_like,
}


def torch_marquardt(problem: Problem, epochs: int) -> dm.Network:
    """The net after that many epochs of torch-levenberg-marquardt, with its Cholesky solver."""
    import torch
    import torch_levenberg_marquardt as tlm

    torch.set_num_threads(1)
    modules = {"tansig": torch.nn.Tanh, "logsig": torch.nn.Sigmoid, "purelin": torch.nn.Identity}
    model = torch.nn.Sequential()
    for (weights, biases), name in zip(problem.net.layers, problem.net.transfers, strict=True):
        layer = torch.nn.Linear(*weights.shape[::-1], dtype=torch.float64)
        layer.weight.data, layer.bias.data = torch.tensor(weights), torch.tensor(biases)
        model.extend([layer, modules[name]()])
    trainer = tlm.training.LevenbergMarquardtModule(
        model=model, loss_fn=tlm.loss.MSELoss(), learning_rate=1.0, solve_method="cholesky"
    )
    x, t = torch.tensor(problem.x), torch.tensor(problem.t)
    for _ in range(epochs):
        trainer.training_step(x, t)
    layers = [(m.weight.detach().numpy(), m.bias.detach().numpy()) for m in model[::2]]
    return dm.Network(layers, problem.net.transfers)


def numpy_marquardt(problem: Problem, epochs: int) -> float:
    """The mse after that many epochs with a dense Jacobian, ``dsyrk`` and Cholesky."""
    net, mu = problem.net, 1e-3
    signals = _signals(net, problem.x)
    for _ in range(epochs):
        jacobian, errors = _jacobian(net, signals), (signals[-1] - problem.t).ravel()
        matrix, gradient = dsyrk(1.0, jacobian.T), jacobian.T @ errors
        while mu <= 1e10:
            factor = cho_factor(matrix + mu * np.eye(len(matrix)), check_finite=False)
            trial = net.with_weights(net.weights - cho_solve(factor, gradient, check_finite=False))
            tried = _signals(trial, problem.x)
            if np.sum((tried[-1] - problem.t) ** 2) < errors @ errors:
                net, signals, mu = trial, tried, mu / 10
                break
            mu *= 10
    return float(np.mean((signals[-1] - problem.t) ** 2))


def _signals(net: dm.Network, x: Floats) -> list[Floats]:
    signals = [x]
    for (weights, biases), name in zip(net.layers, net.transfers, strict=True):
        signals.append(_TRANSFERS[name](signals[-1] @ weights.T + biases))
    return signals


def _jacobian(net: dm.Network, signals: list[Floats]) -> Floats:
    samples, outputs = signals[-1].shape
    jacobian, end = np.empty((samples, outputs, len(net.weights))), len(net.weights)
    deltas = np.eye(outputs)[None]
    for k, (weights, _) in reversed(list(enumerate(net.layers))):
        deltas = deltas * _SLOPES[net.transfers[k]](signals[k + 1])[:, None]
        inputs = np.column_stack([np.ones(samples), signals[k]])
        start = end - len(weights) * inputs.shape[1]
        block = jacobian[:, :, start:end].reshape(samples, outputs, len(weights), -1)
        np.multiply(deltas[..., None], inputs[:, None, None], out=block)
        deltas, end = deltas @ weights, start
    return jacobian.reshape(samples * outputs, -1)
