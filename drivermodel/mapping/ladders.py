"""A first layer so well placed that the rest of the net needs no training.

A pair of opposite sigmoids makes a bump, and a corner is a sum of ever narrower bumps. So each knot
gets a *ladder* of pairs, from the width of the gap beside it down to the width at which the terms
look smooth. The outputs are then linear in the next layer's weights, and least squares finds those.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from drivermodel.base.arrays import Floats
from drivermodel.fuzzy.variable import Variable
from drivermodel.mapping.corners import distinct_knots
from drivermodel.neural.network import Network
from drivermodel.neural.transfer import TRANSFERS, Curve

_WIDEST = 0.6  # a ladder's first rung, as a share of the wider gap beside its knot
_ROUGH = 14  # terms are smooth at a width where their fourth difference is within this many aims
# From one rung to the next, widths shrink by at most this ratio, for an aim of 1e-5 and of 1e-2.
_RATIOS = 1.8, 3.6
_RIDGE = 0.03  # a weight of 1 costs this many squared errors of the size of the aim
_JITTER = 0.03  # on each ladder's width, so that seeds differ
_BLOCK = 1024  # samples at a time, which limits the memory
# The net inputs with which a later hidden layer passes on 0 and 1. Every function rises there.
_PASSAGE = np.array([0.1, 0.4])


def suit_ladders(transfers: tuple[str, ...]) -> bool:
    """Whether the first layer bends, and the last one is linear."""
    return not TRANSFERS[transfers[0]].is_linear and TRANSFERS[transfers[-1]].is_linear


def ladder_neurons(variable: Variable, aim: float) -> int:
    """How many neurons the ladders need for a worst error near ``aim``."""
    return 2 * int(_ladders(variable, aim)[-1].sum())


def on_ladders(
    network: Network, variable: Variable, aim: float, rng: np.random.Generator
) -> Network:
    """The net with its first layer shared out among the ladders. An odd neuron stays as it is."""
    places, widest, narrowest, needs = _ladders(variable, aim)
    (weights, biases), *later = network.layers
    shares = needs.cumsum() / needs.sum()
    rungs = np.diff(np.round(shares * (len(biases) // 2)).astype(int), prepend=0)
    widest *= rng.lognormal(0, _JITTER, len(places))
    widths = np.concatenate(list(map(np.geomspace, widest, narrowest, rungs)))
    placed = pairs_at(places.repeat(rungs), widths, network.transfers[0])
    weights[: 2 * len(widths), 0], biases[: 2 * len(widths)] = placed
    return Network([(weights, biases), *later], network.transfers, network.cascade)


def pairs_at(places: Floats, widths: Floats, transfer: str) -> Floats:
    """A row of weights over a row of biases: a neuron half a width to each side of each place."""
    weights = np.repeat(_reach(transfer) / 2 / widths, 2)
    centres = places[:, None] + widths[:, None] * [-0.5, 0.5]
    return np.array([weights, -weights * centres.ravel()])


def _ladders(variable: Variable, aim: float) -> Floats:
    """For each knot, in the scaled input: its place, its first and last width, and its rungs."""
    span = variable.high - variable.low
    places = (distinct_knots(variable) - variable.low) / span
    gaps = np.diff(places, prepend=0, append=1)
    widest, narrowest = _WIDEST * np.maximum(gaps[:-1], gaps[1:]), []
    for place, first in zip(places, widest, strict=True):
        widths = min(first, 0.2) * np.geomspace(1, 1e-9, 90)[:, None]
        # Six points give two differences: one centred on the knot would not see a steep step.
        stencils = np.clip(place, 2 * widths, 1 - 3 * widths) + widths * np.arange(-2, 4)
        roughness = np.abs(np.diff(variable(variable.low + span * stencils), 4, axis=1))
        narrowest.append(widths[roughness.max(axis=(1, 2)) > _ROUGH * aim].min(initial=first))
    ratio = np.interp(np.log10(aim), (-5, -2), _RATIOS)
    rungs = 1 + np.ceil(np.log(widest / narrowest) / np.log(ratio))
    return np.array([places, widest, narrowest, rungs])


def _reach(transfer: str) -> float:
    """The net input at which a neuron has all but levelled off."""
    return (TRANSFERS[transfer].active or (-1, 1))[1]


def active_inputs(first: Floats, transfer: str) -> Floats:
    """Scaled inputs at which samples pin these neurons down: their middles and shoulders."""
    weights, biases = first[:, first[0] != 0, None]
    points = (_reach(transfer) * np.array([-1, 0, 1]) - biases) / weights
    return np.asarray(points[(points > 0) & (points < 1)])


def solved(blank: Network, first: Floats, x: Floats, targets: Floats, aim: float) -> Network:
    """``blank`` with that first layer, and the later ones that fit the samples best.

    Only the second layer is solved for. In any further ones a neuron for each term passes its value
    on, slightly bent, so the targets are first bent the opposite way.
    """
    layers, terms = blank.layers, blank.sizes[-1]
    functions = [TRANSFERS[name].formula for name in blank.transfers]
    levels = passed = np.linspace(-0.25, 1.25, 3001)
    for function in functions[1:-1]:
        low, high = function(_PASSAGE)
        passed = (function(_PASSAGE[0] + np.ptp(_PASSAGE) * passed) - low) / (high - low)
    targets = np.interp(targets, passed, levels) if len(layers) > 2 else targets

    ridge = max(_RIDGE * aim**2, 1e-14 * len(x))  # the second outweighs rounding
    solution = _least_squares(lambda x: functions[0](x * first[0] + first[1]), x, targets, ridge)
    gains, offsets = solution[1:].T, solution[0]  # from a layer's outputs to values of 0 to 1
    for k, (weights, biases) in enumerate(layers[1:], start=1):
        start, end = _PASSAGE if k < len(layers) - 1 else (0, 1)
        weights[:terms] = 0
        weights[:terms, -blank.sizes[k] :][:, : gains.shape[1]] = (end - start) * gains
        biases[:terms] = start + (end - start) * offsets
        low, high = functions[k](_PASSAGE)
        gains, offsets = np.eye(terms) / (high - low), -low / (high - low)
    return Network([(first[0, :, None], first[1]), *layers[1:]], blank.transfers, blank.cascade)


def _least_squares(neurons: Curve, x: Floats, targets: Floats, ridge: float) -> Floats:
    """A row of biases, then the weights on ``neurons(x)``. ``ridge`` keeps them all small."""
    size = 1 + len(neurons(x[0]))
    gram, moments = ridge * np.eye(size), np.zeros((size, targets.shape[1]))
    with threadpool_limits(1):  # sums that are split over threads round differently
        for k in range(0, len(x), _BLOCK):
            signals = np.insert(neurons(x[k : k + _BLOCK, None]), 0, 1.0, axis=1)
            gram += signals.T @ signals
            moments += signals.T @ targets[k : k + _BLOCK]
        return np.asarray(np.linalg.solve(gram, moments), float)
