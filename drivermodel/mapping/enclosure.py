"""Enclose everything that a one-input network outputs over an interval, by Taylor models.

With ``t`` running from -1 to 1 across the interval, each signal is known as

    centre + slope * t + bend * t**2, give or take doubt.

The polynomial passes through the weights exactly, so large weights that cancel do no harm, and
the doubt shrinks with the cube of the interval's width. It also covers floating-point rounding,
both here and in the network's own forward pass.
"""

from typing import NamedTuple

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.neural.network import Network
from drivermodel.neural.transfer import TRANSFERS, Curve, Transfer

EPSILON = float(np.finfo(float).eps)


class Enclosure(NamedTuple):
    """Each array has a row for each interval and a column for each signal."""

    centre: Floats
    slope: Floats
    bend: Floats
    doubt: Floats

    @property
    def reach(self) -> Floats:
        """How far a signal can be from its centre."""
        return abs(self.slope) + abs(self.bend) + self.doubt


def enclose(network: Network, starts: Floats, ends: Floats) -> Enclosure:
    """The outputs over each interval of inputs within [0, 1]."""
    a, b = starts[:, None], ends[:, None]
    signals = Enclosure((a + b) / 2, (b - a) / 2, np.zeros_like(a), 4 * EPSILON * b)
    for (weights, biases), transfer in zip(network.layers, network.transfers, strict=True):
        outputs = _activate(_weigh(signals, weights, biases), TRANSFERS[transfer])
        signals = (
            Enclosure(*map(np.hstack, zip(signals, outputs, strict=True)))
            if network.cascade
            else outputs
        )
    return outputs


def _weigh(p: Enclosure, weights: Floats, biases: Floats) -> Enclosure:
    rounding = (weights.shape[1] + 4) * EPSILON
    doubt = p.doubt + rounding * (np.abs(p.centre) + p.reach)
    return Enclosure(
        p.centre @ weights.T + biases,
        p.slope @ weights.T,
        p.bend @ weights.T,
        doubt @ np.abs(weights.T) + rounding * np.abs(biases),
    )


def _activate(z: Enclosure, transfer: Transfer) -> Enclosure:
    if transfer.bends:
        return _along_curve(z, transfer, *transfer.bends)
    return _across_corners(z, transfer) if transfer.corners else z


def _along_curve(z: Enclosure, transfer: Transfer, second: Curve, third: Curve) -> Enclosure:
    """Taylor's formula about the centre, with the third derivative's term as doubt."""
    a, reach = transfer.formula(z.centre), z.reach
    first, half_second = transfer.slope(a), second(a) / 2
    distance_from_zero = np.clip(np.abs(z.centre) - reach, 0, 300)
    square = z.slope * z.slope
    doubt = (
        first * z.doubt
        + np.abs(half_second) * (reach * reach - square)
        + reach * (third(distance_from_zero) / 6 * reach * reach + 8 * EPSILON * (1 + reach))
        + 8 * EPSILON
    )
    return Enclosure(a, first * z.slope, first * z.bend + half_second * square, doubt)


def _across_corners(z: Enclosure, transfer: Transfer) -> Enclosure:
    """Straight pieces follow their chord, and stray from it most at the corners."""
    reach = z.reach
    start, end = z.centre - reach, z.centre + reach
    rise = transfer.formula(end) - transfer.formula(start)
    chord = np.divide(rise, end - start, out=np.zeros_like(rise), where=rise != 0)
    points = np.array([start, end, *(np.clip(corner, start, end) for corner in transfer.corners)])
    strays = transfer.formula(points) - chord * points
    least, most = strays.min(axis=0), strays.max(axis=0)
    doubt = chord * z.doubt + (most - least) / 2 + 4 * EPSILON * (1 + np.abs(z.centre) + reach)
    return Enclosure(chord * z.centre + (least + most) / 2, chord * z.slope, chord * z.bend, doubt)
