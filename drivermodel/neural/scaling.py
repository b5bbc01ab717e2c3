"""Scaling folded into a net's weights, so that the net alone works in the data's own units."""

from typing import NamedTuple

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.neural.network import Network


class Scaling(NamedTuple):
    """The map ``column * gain + shift``, for each column of a table."""

    gain: Floats
    shift: Floats


def fold_scaling(network: Network, before: Scaling | None, after: Scaling | None) -> Network:
    """The net that gives ``after(network(before(x)))``.

    It has the same shape, except that a nonlinear last layer gets a linear one behind it.
    """
    layers, transfers = network.layers, list(network.transfers)
    if before is not None:
        for weights, biases in layers if network.cascade else layers[:1]:
            on_inputs = weights[:, : network.sizes[0]]
            biases += on_inputs @ before.shift
            on_inputs *= before.gain
    if after is not None:
        if transfers[-1] != "purelin":
            outputs, skipped = network.sizes[-1], sum(network.sizes[:-1]) * network.cascade
            layers.append((np.eye(outputs, skipped + outputs, skipped), np.zeros(outputs)))
            transfers.append("purelin")
        weights, biases = layers[-1]
        layers[-1] = after.gain[:, None] * weights, after.gain * biases + after.shift
    return Network(layers, transfers, network.cascade)
