"""The arithmetic of fuzzy inference, compiled.

Kernels know an operator or a defuzzifier by its place in ``OPERATORS`` or ``DEFUZZIFIERS``.
``fuzzy/tables.py`` turns rules into the tables that are read here.

The *truths* of a row of inputs are all that a condition can be: 0, 1, and then for each term of
each input its membership and its negation.
"""

import math
from typing import Any, NamedTuple

from numpy import uint64

from drivermodel.base.arrays import Floats, Ints
from drivermodel.base.kernel import inline, kernel, subkernel
from drivermodel.base.lanes import matrix_in
from drivermodel.fuzzy.shapes import fill_memberships

OPERATORS = ("min", "prod", "max", "probor", "sum")
MIN, PROD, MAX, PROBOR, SUM = range(len(OPERATORS))
DEFUZZIFIERS = ("centroid", "bisector", "mom", "som", "lom", "wtaver", "wtsum")
CENTROID, BISECTOR, MOM, SOM, LOM, WTAVER, WTSUM = range(len(DEFUZZIFIERS))

#: The rows whose truths are worked out together.
TILE = 48
#: Nets lose their say over this share of a range, beyond its ends.
FADE = 1e-3
#: Sums that are equal on paper still tie, within this share.
TIE = 1e-12


class Inputs(NamedTuple):
    """The terms of all inputs, one after another."""

    shapes: Ints
    parameters: Floats
    firsts: Ints  # each input's first term, and then the number of all terms
    limits: Floats  # for each input, what its values are held within
    ranges: Floats


class Premises(NamedTuple):
    """The "if" halves of some rules, with a row for each rule."""

    conditions: Ints  # for each input, a place in the truths
    skips: Ints  # for each input, the next rule that can fire if this condition is false
    operators: Ints
    weights: Floats


class Table(NamedTuple):
    """The rules that conclude something about one output."""

    premises: Premises
    reads: Ints  # the inputs on which they have conditions
    conclusions: Ints  # for each rule, a row of ``terms``
    terms: Floats  # Mamdani: heights at the points. Sugeno: a slope for each input, and a constant
    spans: Ints  # for each term, the first column that is not 0, and the one after the last
    grid: Floats  # Mamdani: a row of points, and a row of their weights
    implication: int
    aggregation: int
    defuzzifier: int


@kernel
def fill_output(
    plain: tuple[Any, ...],
    fallback: float,
    x: Floats,
    by_nets: Floats,
    scratch: Floats,
    out: Floats,
) -> int:
    """Fill one output, with a fallback where no rule fires. Returns the number of such rows.

    ``by_nets`` holds the memberships behind nets, or is empty. The answer from those is held within
    a leeway of the exact one, and closer where rules fire weakly. There a net's small error would
    otherwise decide the result.
    """
    # numba takes plain tuples from Python several times as fast as named ones.
    inputs, table, leeway = Inputs(*plain[0]), Table(Premises(*plain[1]), *plain[2]), plain[3]
    width = 2 * len(inputs.shapes) + 2
    exact = matrix_in(scratch, 0, TILE, width)
    netted = matrix_in(scratch, TILE * width, TILE, width)
    rest, holes = scratch[2 * TILE * width :], 0
    for start in range(0, len(x), TILE):
        tile = x[start : start + TILE]
        _exact_truths(inputs, tile, netted, exact)  # it borrows the nets' room
        _enter(by_nets[start : start + TILE], 0, netted)
        for i in range(len(tile)):
            answer, fired = _infer(table, tile[i], exact[i], rest)
            if fired == 0:
                answer = fallback
                holes += 1
            elif len(by_nets) and math.isfinite(answer):
                other, other_fired = _infer(table, tile[i], netted[i], rest)
                if other_fired > 0:
                    room = leeway * min(fired, 1.0) * _within_ranges(inputs, tile[i])
                    answer = min(max(other, answer - room), answer + room)
            out[start + i] = answer
    return holes


@kernel
def fill_strengths(
    premises: Premises, degrees: Floats, truths: Floats, fired: Floats, out: Floats
) -> None:
    """``out[i, r]``, which starts as 0: how strongly rule ``r`` fires."""
    for i in range(len(out)):
        _enter(degrees[i : i + 1], 0, truths)
        for k in range(_fire(premises, truths[0], fired)):
            out[i, int(fired[k, 0])] = fired[k, 1]


@inline
def _exact_truths(inputs: Inputs, x: Floats, scratch: Floats, truths: Floats) -> None:
    values = matrix_in(scratch, 0, 1, len(x))[0]
    for j in range(x.shape[1]):
        for i in range(len(x)):
            values[i] = x[i, j]
        first, end = inputs.firsts[j], inputs.firsts[j + 1]
        terms = inputs.shapes[first:end], inputs.parameters[first:end]
        degrees = matrix_in(scratch, TILE, len(x), end - first)
        fill_memberships(*terms, inputs.limits[j, 0], inputs.limits[j, 1], values, degrees)
        _enter(degrees, first, truths)


@subkernel
def _enter(degrees: Floats, first: int, truths: Floats) -> None:
    """Enter the memberships of the terms from ``first`` on, with their negations."""
    for i in range(len(degrees)):
        row = truths[i, 2 * first + 2 :]
        truths[i, 0], truths[i, 1] = 0.0, 1.0
        for k in range(degrees.shape[1]):
            row[2 * k], row[2 * k + 1] = degrees[i, k], 1 - degrees[i, k]


@inline
def _within_ranges(inputs: Inputs, x: Floats) -> float:
    """1, fading to 0 as an input leaves its range, unless it is held. A net cannot follow it."""
    share = 1.0
    for j in range(len(x)):
        low, high = inputs.ranges[j, 0], inputs.ranges[j, 1]
        if inputs.limits[j, 0] < low and (x[j] < low or x[j] > high):
            share = min(share, 1 - max(low - x[j], x[j] - high) / (FADE * (high - low)))
    return max(share, 0.0)


@subkernel
def _infer(table: Table, x: Floats, truths: Floats, scratch: Floats) -> tuple[float, float]:
    """The output for one row of inputs, and the total strength, which is 0 in a hole."""
    for j in table.reads:
        if math.isnan(x[j]):
            return math.nan, math.nan
    count = _fire(table.premises, truths, matrix_in(scratch, 0, len(table.conclusions), 2))
    fired, total = matrix_in(scratch, 0, count, 2), 0.0
    for k in range(count):
        total += fired[k, 1]
    if table.defuzzifier >= WTAVER:
        answer = _sugeno(table, fired, x)
        return answer / total if table.defuzzifier == WTAVER else answer, total
    answer = _mamdani(table, fired, scratch[2 * count :])
    return answer, 0.0 if math.isnan(answer) else total


@subkernel
def _fire(premises: Premises, truths: Floats, fired: Floats) -> int:
    """List each rule that fires, as its number and its strength. Returns how many they are."""
    conditions, skips, operators, weights = premises
    # Unsigned indices spare numba's test for negative ones.
    rule, end, count = uint64(0), uint64(len(weights)), 0
    while rule < end:
        operator = operators[rule]
        strength = 1.0 if operator <= PROD else 0.0
        for j in range(conditions.shape[1]):
            truth = truths[uint64(conditions[rule, j])]
            if truth == 0 and operator <= PROD:
                rule = uint64(skips[rule, j])
                break
            strength = _combine(operator, strength, truth)
        else:
            fired[count, 0], fired[count, 1] = rule, strength * weights[rule]
            count += fired[count, 1] > 0
            rule += uint64(1)
    return count


@inline
def _combine(operator: int, a: float, b: float) -> float:
    if operator == MIN:
        return min(a, b)
    if operator == MAX:
        return max(a, b)
    if operator == PROD:
        return a * b
    return a + b if operator == SUM else a + b - a * b


@inline
def _sugeno(table: Table, fired: Floats, x: Floats) -> float:
    """The sum of the rules' conclusions, each times its strength."""
    total = 0.0
    for k in range(len(fired)):
        term = uint64(table.conclusions[uint64(fired[k, 0])])
        level = table.terms[term, len(x)]
        for j in range(uint64(table.spans[term, 0]), uint64(len(x))):
            if table.terms[term, j] != 0:  # a constant stays one at an infinite input
                level += table.terms[term, j] * x[j]
        total += fired[k, 1] * level
    return total


@inline
def _mamdani(table: Table, fired: Floats, scratch: Floats) -> float:
    """The defuzzified output, or NaN if it has no area."""
    terms, points = len(table.terms), table.grid.shape[1]
    levels, heights = scratch[:terms], scratch[terms : terms + points]
    for k in range(terms + points):
        scratch[k] = 0.0
    # Under these methods, the rules that share a term act as one rule of their joint strength.
    merge = table.aggregation == MAX or (table.aggregation == SUM and table.implication == PROD)
    first, end = points, 0
    for k in range(len(fired)):
        term, strength = table.conclusions[uint64(fired[k, 0])], fired[k, 1]
        first, end = min(first, table.spans[term, 0]), max(end, table.spans[term, 1])
        if merge:
            levels[term] = _combine(table.aggregation, levels[term], strength)
        else:
            _aggregate(table, term, strength, heights)
    for term in range(terms):
        if levels[term] > 0:
            _aggregate(table, term, levels[term], heights)
    grid = table.grid[0, first:end], table.grid[1, first:end]
    return _defuzzify(table.defuzzifier, *grid, heights[first:end])


@subkernel
def _aggregate(table: Table, term: int, strength: float, heights: Floats) -> None:
    """Add a term, cut or scaled to that strength, to the output's heights."""
    curve = table.terms[term]
    for k in range(uint64(table.spans[term, 0]), uint64(table.spans[term, 1])):
        implied = _combine(table.implication, strength, curve[k])
        heights[k] = _combine(table.aggregation, heights[k], implied)


@inline
def _defuzzify(defuzzifier: int, points: Floats, weights: Floats, heights: Floats) -> float:
    """One value for the heights at these points, or NaN if all are 0."""
    area = moment = top = 0.0
    for k in range(len(points)):
        area += weights[k] * heights[k]
        moment += weights[k] * heights[k] * points[k]
    if defuzzifier == CENTROID or area == 0:
        return moment / area
    if defuzzifier == BISECTOR:
        passed = 0.0
        for k in range(len(points)):
            passed += weights[k] * heights[k]
            if passed >= area / 2 * (1 - TIE):
                break
        return float(points[k])
    for height in heights:
        top = max(top, height)
    width, moment, smallest, largest = 0.0, 0.0, math.inf, 0.0
    for k in range(len(points)):
        if heights[k] >= top * (1 - TIE):
            width += weights[k]
            moment += weights[k] * points[k]
            smallest = points[k] if abs(points[k]) < abs(smallest) else smallest
            largest = points[k] if abs(points[k]) > abs(largest) else largest
    return moment / width if defuzzifier == MOM else smallest if defuzzifier == SOM else largest
