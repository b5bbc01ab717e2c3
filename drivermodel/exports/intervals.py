"""Interval arithmetic through a network with any number of inputs.

An interval is a centre and a radius, with a row for each sample and a column for each signal.
"""

from collections.abc import Callable, Iterator

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.neural.network import Network

_FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "purelin": lambda z: z,
    "tansig": np.tanh,
    "logsig": lambda z: (1 + np.tanh(z / 2)) / 2,
    "poslin": lambda z: np.maximum(z, 0),
}


def rounding_error(network: Network, x: Floats, doubt: Floats, epsilon: float) -> Floats:
    """How far the outputs may move if ``x`` is off by ``doubt``, and each term by ``epsilon``."""
    *_, (low, high) = _output_ranges(network, x, doubt, epsilon)
    return high - low


def slope_spread(network: Network, centre: Floats, radius: Floats) -> Floats:
    """How much the slopes can vary within boxes: ``(boxes, inputs, outputs)``."""
    slope = np.tile(np.eye(network.sizes[0]), (len(centre), 1, 1))
    doubt = np.zeros_like(slope)
    ranges = _output_ranges(network, centre, radius, 0.0)
    for (weights, _), transfer in zip(network.layers, network.transfers, strict=True):
        least, most = (bound[:, None] for bound in _slope_range(transfer, *next(ranges)))
        inner, inner_doubt = slope @ weights.T, doubt @ np.abs(weights.T)
        own = inner * (most + least) / 2
        own_doubt = inner_doubt * most + np.abs(inner) * (most - least) / 2
        slope, doubt = _passed_on(network, slope, own), _passed_on(network, doubt, own_doubt)
    return 2 * own_doubt


def _output_ranges(
    network: Network, centre: Floats, radius: Floats, epsilon: float
) -> Iterator[tuple[Floats, Floats]]:
    """Each layer's lowest and highest outputs. All four transfer functions only rise."""
    for (weights, biases), transfer in zip(network.layers, network.transfers, strict=True):
        z = centre @ weights.T + biases
        reach = (radius + epsilon * np.abs(centre)) @ np.abs(weights.T) + epsilon * np.abs(biases)
        low, high = _FUNCTIONS[transfer](z - reach), _FUNCTIONS[transfer](z + reach)
        own = epsilon * (1 if transfer == "logsig" else np.abs(high))
        low, high = low - own, high + own
        yield low, high
        centre = _passed_on(network, centre, (high + low) / 2)
        radius = _passed_on(network, radius, (high - low) / 2)


def _slope_range(transfer: str, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The least and the greatest slope of a transfer function between two of its outputs."""
    if transfer == "purelin":
        return np.ones_like(low), np.ones_like(low)
    if transfer == "poslin":
        return (low > 0).astype(float), (high > 0).astype(float)
    middle, peak = (0.0, 1.0) if transfer == "tansig" else (0.5, 0.25)
    farthest = np.maximum(high - middle, middle - low)
    nearest = np.clip(middle, low, high) - middle
    return peak - farthest**2, peak - nearest**2


def _passed_on(network: Network, read: Floats, written: Floats) -> Floats:
    """What the next layer reads."""
    return np.concatenate([read, written], axis=-1) if network.cascade else written
