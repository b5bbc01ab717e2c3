"""The points at which a Mamdani output is sampled, and the weight of each in a sum."""

import math
from collections.abc import Iterable

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.fuzzy.variable import Variable

MATLAB_POINTS = 101
#: Even points resolve a term that is about two steps wide, as a triangle on a base of four is.
_RESOLVED_STEPS = 1.99
#: A cell is halved while it holds more than this share of a term's area,
_LARGEST_SHARE = 1 / 64
#: and sooner, by this factor, where the term is steep.
_STEEPNESS = 8
_MOST_CELLS = 5000  # for one term
#: The weight of a knot. It has no width, but it counts where a singleton or a peak stands alone.
_KNOT_WEIGHT = 1e-10


def heights(output: Variable, term: int, points: Floats) -> Floats:
    """A term's memberships. ``k`` is the k-th term, and ``-k`` its negation."""
    alone = Variable(output.name, output.low, output.high, [output.terms[abs(term) - 1]])
    degrees = alone.compute(points)[:, 0]
    return degrees if term > 0 else 1 - degrees


def grid_for(output: Variable, terms: Iterable[int], resolution: int | None) -> Floats:
    """A row of rising points and a row of weights, for the terms that rules conclude.

    Without a ``resolution`` they are MATLAB's, if those resolve every term. Otherwise they are
    the knots, and the middles of cells that are fine enough for the true integral.
    """
    even = np.linspace(output.low, output.high, resolution or MATLAB_POINTS)
    step, plain = even[1] - even[0], np.array([even, np.ones_like(even)])
    if resolution:
        return plain

    def is_resolved(term: int, width: float) -> bool:
        if width == 0:  # a singleton, which must stand on one of the points
            return bool(heights(output, term, even).any())
        return bool(width >= _RESOLVED_STEPS * step)

    cells = {term: _trace(output, term) for term in terms}
    if all(is_resolved(term, width) for term, (_, width) in cells.items()):
        return plain
    edges, knots = np.unique(np.concatenate([own for own, _ in cells.values()])), output.knots
    points = np.concatenate([_middles(edges), knots])
    weights = np.concatenate([np.diff(edges) / step, np.full_like(knots, _KNOT_WEIGHT)])
    return np.array([points, weights]).take(points.argsort(kind="stable"), axis=1)


def _trace(output: Variable, term: int) -> tuple[Floats, float]:
    """The edges of cells that follow a term, and its width: its area over its greatest height."""
    knots = (output.low, output.high, *output.terms[abs(term) - 1].knots)
    edges = np.unique(np.clip(knots, output.low, output.high))
    while True:
        starts, middles, ends = edges[:-1], _middles(edges), edges[1:]
        # Just inside each cell, so that a vertical side at its edge does not count as steep.
        inside = np.array([np.nextafter(starts, ends), middles, np.nextafter(ends, starts)])
        samples = heights(output, term, inside.ravel()).reshape(3, -1)
        if not samples.any():  # a singleton, or a term beyond the range, which any points resolve
            return edges, 0.0 if heights(output, term, edges).any() else math.inf
        samples /= samples.max()
        width = float(samples[1] @ (ends - starts))
        # The root stresses a term's feet, which give the shape when a rule fires weakly.
        need = samples[1] + _STEEPNESS * np.ptp(np.sqrt(samples), axis=0)
        finer = np.union1d(edges, middles[need * (ends - starts) > _LARGEST_SHARE * width])
        if not len(edges) < len(finer) <= _MOST_CELLS:
            return edges, width
        edges = finer


def _middles(edges: Floats) -> Floats:
    return edges[:-1] + np.diff(edges) / 2
