"""Slow and obvious versions of what the kernels compute."""

import numpy as np
from scipy.special import expit

TRANSFERS = {
    "tansig": np.tanh,
    "logsig": expit,
    "purelin": lambda z: z,
    "poslin": lambda z: np.maximum(z, 0),
    "satlin": lambda z: np.minimum(np.maximum(z, 0), 1),
    "satlins": lambda z: np.minimum(np.maximum(z, -1), 1),
}


def outputs(net, x):
    signals = np.asarray(x, dtype=float).reshape(-1, net.sizes[0])
    for (weights, biases), transfer in zip(net.layers, net.transfers, strict=True):
        out = TRANSFERS[transfer](signals @ weights.T + biases)
        signals = np.hstack([signals, out]) if net.cascade else out
    return out


def jacobian(net, x, h=1e-6):
    """Central differences of all outputs by all weights."""
    w = net.weights
    columns = [
        outputs(net.with_weights(w + step), x) - outputs(net.with_weights(w - step), x)
        for step in h * np.eye(len(w))
    ]
    return np.reshape(columns, (len(w), -1)).T / (2 * h)
