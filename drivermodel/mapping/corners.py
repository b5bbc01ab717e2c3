"""Shape a net after a variable's corners, which are where a smooth net errs most."""

import math

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.fuzzy.variable import Variable
from drivermodel.neural.network import Network
from drivermodel.neural.transfer import TRANSFERS

_NEURONS_PER_CORNER, _NEURONS_PER_BEND = 4, 1.5
# A knot's gentlest neuron spans a gap beside it. A corner's steepest one is so narrow
# that across it the corner's change of slope adds up to only 1 / _STEEPEST.
_GENTLEST, _STEEPEST = 1.5, 100.0
_JITTER = 0.25  # on each slope and place, so that seeds differ


def why_no_net(variable: Variable) -> str | None:
    """Why no net can stand in for this variable, if there is a reason."""
    for k, term in enumerate(variable.terms):
        for edge in term.vertical_sides:
            around = np.nextafter(edge, [-np.inf, edge, np.inf])
            if np.ptp(variable(np.clip(around, variable.low, variable.high))[:, k]) > 1e-6:
                return (
                    f'term "{term.name}" of "{variable.name}" has a vertical side at {edge:g}, '
                    "inside the range; a net can follow it only if you give it some width"
                )
    return None if variable.terms else f'"{variable.name}" has no terms to fit'


def is_the_papers(variable: Variable) -> bool:
    """Whether these are seven even triangles, over any range."""
    values, even = np.linspace(variable.low, variable.high, 25), variable.respaced(7)
    return len(variable.terms) == 7 and np.allclose(variable(values), even(values))


def default_hidden(variable: Variable) -> tuple[int, int]:
    """The paper's 20 and 7 neurons for its seven triangles, and in proportion for other terms."""
    terms, kinks = len(variable.terms), _knots(variable)[2]
    for_knots = math.ceil(np.where(kinks > 0, _NEURONS_PER_CORNER, _NEURONS_PER_BEND).sum())
    return max(3 * terms - 1, for_knots, 5), max(terms, 3)


def at_corners(network: Network, variable: Variable, rng: np.random.Generator) -> Network:
    """The net with its first layer moved to the knots, each with slopes from gentle to steep."""
    places, gaps, kinks = _knots(variable)
    (_, biases), *later = network.layers
    if len(places) == 0 or not later:
        return network
    # Corners take their turns first, the sharpest ahead; inflections share what is left.
    turns = np.argsort(-kinks, kind="stable")[: np.count_nonzero(kinks)]
    queue = np.concatenate(
        [np.tile(turns, _NEURONS_PER_CORNER), rng.permutation(np.flatnonzero(kinks == 0))]
    )
    knot = np.sort(np.resize(queue, len(biases)))
    rank, count = np.arange(len(knot)) - knot.searchsorted(knot), np.bincount(knot)[knot]
    gentlest = _GENTLEST / gaps[knot]
    steepest = np.maximum(_STEEPEST * kinks[knot], gentlest)
    weights = gentlest * (steepest / gentlest) ** (rank / np.maximum(count - 1, 1))
    weights *= rng.lognormal(0, _JITTER, len(knot))
    biases = rng.normal(0, _JITTER, len(knot)) - weights * places[knot]
    if corners := TRANSFERS[network.transfers[0]].corners:  # its own corner frees its slope
        weights = rng.choice([-1.0, 1.0], len(knot)) * gentlest
        biases = corners[0] - weights * places[knot]
    return Network([(weights[:, None], biases), *later], network.transfers, network.cascade)


def distinct_knots(variable: Variable) -> Floats:
    """The knots, without those that differ from the one before only by rounding."""
    knots = variable.knots
    return knots[np.diff(knots, prepend=-np.inf) > 1e-9 * (variable.high - variable.low)]


def _knots(variable: Variable) -> tuple[Floats, Floats, Floats]:
    """In the scaled input: the inner knots, a gap beside each, and its change of slope.

    A corner has the wider of its gaps. A smooth bend has the narrower, unless that is narrow by
    chance, and a change of 0.
    """
    knots, span = distinct_knots(variable), variable.high - variable.low
    inner = knots[1:-1]
    narrow, wide = np.sort([inner - knots[:-2], knots[2:] - inner], axis=0)
    h = 1e-4 * narrow
    bends = np.abs(variable(inner - h) - 2 * variable(inner) + variable(inner + h))
    kinks = bends.max(axis=1, initial=0) / h
    is_corner = kinks * np.sqrt(narrow * wide) > 0.01
    slopes = np.abs(np.diff(variable(knots), axis=0)).max(axis=1) / np.diff(knots)
    # A span within which no term moves much.
    steady = 0.2 / (np.maximum(slopes[:-1], slopes[1:]) + 0.2 / wide)
    gaps = np.where(is_corner, wide, np.maximum(narrow, steady))
    return (inner - variable.low) / span, gaps / span, np.where(is_corner, kinks * span, 0)
