"""Tracing a variable's terms with straight lines: where to sample, and how far off that is."""

import functools

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.fuzzy.terms import Term
from drivermodel.fuzzy.variable import Variable


def outline(variable: Variable, points: int) -> Floats:
    """Even steps over the range, every corner, and the floats beside each vertical side.

    >>> outline(Variable.from_peaks("x", [0, 0.3, 1]), 3).tolist()
    [0.0, 0.3, 0.5, 1.0]
    """
    low, high, knots = variable.low, variable.high, variable.knots
    steps = np.linspace(low, high, points)
    near = 1e-9 * (high - low)  # a step that misses a corner only by rounding would double it
    apart = knots.searchsorted(steps - near) == knots.searchsorted(steps + near, side="right")
    edges = [edge for term in variable.terms for edge in term.vertical_sides if low < edge < high]
    beside = [np.nextafter(edges, end) for end in (low, high)]
    return np.unique(np.concatenate([steps[apart], knots, *beside]))


def subdivided(points: Floats, steps: int) -> Floats:
    """Rising points, with each gap between them cut into even steps."""
    places = np.arange((len(points) - 1) * steps + 1) / steps
    return np.unique(np.interp(places, np.arange(len(points)), points))


def chord_gap(variable: Variable, starts: Floats, ends: Floats) -> Floats:
    """How far each term can stray from its chord, over intervals that hold no knot.

    There a term is convex or concave, and so strays at most twice as far as it does in the middle.
    Or else it combines two such parts. It then strays as far as both together, and the product of
    their chords adds a parabola.
    """
    middles = starts + (ends - starts) / 2
    left, middle, right = np.stack([part([starts, middles, ends]) for part in _parts(variable)], 1)
    with np.errstate(all="ignore"):  # between neighbouring floats there is no middle, and no gap
        share = ((middles - starts) / (ends - starts))[:, None]
        gaps = np.abs(left + share * (right - left) - middle) / np.minimum(share, 1 - share)
    gap = gaps.sum(axis=0) + np.abs(right - left).prod(axis=0) / 4
    return np.where((share > 0) & (share < 1), np.fmin(gap, 1.0), 0.0)


@functools.lru_cache(maxsize=8)
def _parts(variable: Variable) -> list[Variable]:
    """The first part of each term, and the second. For a simple term that is a constant."""
    constant = Term("", "sigmf", (0, 0))
    pairs = [term.parts or (term, constant) for term in variable.terms]
    return [Variable("", variable.low, variable.high, [pair[k] for pair in pairs]) for k in (0, 1)]
