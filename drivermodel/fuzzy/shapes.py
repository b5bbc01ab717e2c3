"""Membership shapes: one record for each, and its formula for the kernels.

Names and parameter orders are MATLAB's.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from drivermodel.base.arrays import Floats, Ints
from drivermodel.base.exponential import exp, logistic
from drivermodel.base.kernel import inline, kernel
from drivermodel.base.lanes import LONG, Lanes, if_less, load_rest, power, store_down, zeros

#: How a parameter follows the axis. A place moves with it, a width grows with it, a slope shrinks
#: as it grows, and a power stays as it is.
Role = Literal["place", "width", "slope", "power"]


@dataclass(frozen=True)
class Shape:
    """All that is known of a shape. Its functions take the parameters as their arguments."""

    #: Each parameter's name and role, in order.
    parameters: dict[str, Role]
    #: The membership of ``x`` for C and MATLAB alike, with the parameters as ``a`` to ``d``.
    text: str
    #: The corners and inflections. Between two of them the shape is convex or concave, unless it
    #: has ``parts``. The proved error relies on that.
    knots: Callable[..., Iterable[float]]
    #: Where two curves are multiplied or subtracted, the knots miss inflections. Then these are
    #: the two, each as a shape and its parameters. Between the knots each is convex or concave.
    parts: Callable[..., Iterable[tuple[str, tuple[float, ...]]]] = lambda *_: ()

    @property
    def roles(self) -> tuple[Role, ...]:
        return tuple(self.parameters.values())

    @property
    def has_sides(self) -> bool:
        """Whether its first two parameters are the ends of a side, and so are its last two."""
        return set(self.roles) == {"place"}


def _places(names: str) -> dict[str, Role]:
    return dict.fromkeys(names, "place")


def _trapezoid_knots(a: float, b: float, c: float, d: float) -> list[float]:
    if b <= c:
        return [a, b, c, d]
    return [a, b, c, d, (a * (d - c) + d * (b - a)) / (d - c + b - a or 1)]  # the sides cross


def _eased_knots(start: float, end: float) -> list[float]:
    return [start, (start + end) / 2, end]


def _bell_knots(width: float, exponent: float, centre: float) -> list[float]:
    n = 2 * abs(exponent)
    reach = width * (((n - 1) / (n + 1)) ** (1 / n) if n > 1 else 1)
    return [centre - reach, centre, centre + reach]


SHAPES = {
    "trimf": Shape(_places("abc"), "lesser(rise(x, a, b), fall(x, b, c))", lambda *p: p),
    "trapmf": Shape(_places("abcd"), "lesser(rise(x, a, b), fall(x, c, d))", _trapezoid_knots),
    "linsmf": Shape(_places("ab"), "rise(x, a, b)", lambda *p: p),
    "linzmf": Shape(_places("ab"), "1 - rise(x, a, b)", lambda *p: p),
    "smf": Shape(_places("ab"), "eased(rise(x, a, b))", _eased_knots),
    "zmf": Shape(_places("ab"), "eased(fall(x, a, b))", _eased_knots),
    "pimf": Shape(
        _places("abcd"),
        "eased(rise(x, a, b)) * eased(fall(x, c, d))",
        lambda a, b, c, d: _eased_knots(a, b) + _eased_knots(c, d),
        lambda a, b, c, d: [("smf", (a, b)), ("zmf", (c, d))],
    ),
    "gaussmf": Shape(
        {"sigma": "width", "centre": "place"},
        "gaussian((x - b) / a)",
        lambda sigma, centre: (centre - sigma, centre, centre + sigma),
    ),
    "gauss2mf": Shape(
        {"sigma1": "width", "centre1": "place", "sigma2": "width", "centre2": "place"},
        "gaussian(lesser(x - b, 0) / a) * gaussian(lesser(d - x, 0) / c)",
        lambda a, b, c, d: (b - abs(a), b, d, d + abs(c)),
        lambda a, b, c, d: [("gauss2mf", (a, b, a, 1e308)), ("gauss2mf", (c, -1e308, c, d))],
    ),
    "gbellmf": Shape(
        {"width": "width", "power": "power", "centre": "place"},
        "1 / (1 + pow(abs((x - c) / a), 2 * b))",
        _bell_knots,
    ),
    "sigmf": Shape({"slope": "slope", "centre": "place"}, "sigmoid(x, a, b)", lambda _, b: (b,)),
    "dsigmf": Shape(
        {"slope1": "slope", "centre1": "place", "slope2": "slope", "centre2": "place"},
        "abs(sigmoid(x, a, b) * sigmoid(x, -c, d) - sigmoid(x, -a, b) * sigmoid(x, c, d))",
        lambda a, b, c, d: (b, d, (a * b - c * d) / (a - c) if a != c else b),  # and their crossing
        lambda a, b, c, d: [("sigmf", (a, b)), ("sigmf", (c, d))],
    ),
    "psigmf": Shape(
        {"slope1": "slope", "centre1": "place", "slope2": "slope", "centre2": "place"},
        "sigmoid(x, a, b) * sigmoid(x, c, d)",
        lambda _a, b, _c, d: (b, d),
        lambda a, b, c, d: [("sigmf", (a, b)), ("sigmf", (c, d))],
    ),
}
#: What the texts call, besides ``abs``, ``exp``, ``pow`` and ``if_less(a, b, p, q)``, which is
#: ``p if a < b else q``. Each of these calls only those above it. They cut ``exp`` off at
#: ±690 as the kernels do, because rules divide by memberships however small.
HELPERS = {
    "lesser(a, b)": "if_less(a, b, a, b)",
    "rise(x, foot, top)": "if_less(x, top, if_less(foot, x, (x - foot) / (top - foot), 0), 1)",
    "fall(x, top, foot)": "rise(-x, -foot, -top)",
    "eased(u)": "if_less(2 * u, 1, 2 * u * u, 1 - 2 * (1 - u) * (1 - u))",
    "gaussian(z)": "if_less(1380, z * z, 0, exp(-z * z / 2))",
    "logistic(y)": "1 / (1 + exp(lesser(690, -y)))",
    "sigmoid(x, slope, centre)": "logistic(if_less(0, abs(slope), slope * (x - centre), 0))",
}

# Kernels know a shape by its place in SHAPES. One that they have no formula for gives NaN.
TRI, TRAP, LINS, LINZ, S, Z, PI, GAUSS, GAUSS2, BELL, SIG, DSIG, PSIG = range(len(SHAPES))


@inline
def _lesser(a: Lanes, b: Lanes) -> Lanes:
    """Like ``_greater``, it gives ``b`` if either is NaN."""
    return if_less(a, b, a, b)


@inline
def _greater(a: Lanes, b: Lanes) -> Lanes:
    return if_less(b, a, a, b)


@inline
def _rise(x: Lanes, foot: float, top: float) -> Lanes:
    """0 up to the foot, 1 from the top on. A vertical side is 1 where it stands."""
    return if_less(x, top, _greater((x - foot) / (top - foot), 0.0), 1.0)


@inline
def _fall(x: Lanes, top: float, foot: float) -> Lanes:
    return _rise(0.0 - x, -foot, -top)


@inline
def _trapezoid(x: Lanes, a: float, b: float, c: float, d: float) -> Lanes:
    if b > c:  # the sides cross below 1
        return _lesser(_rise(x, a, b), _fall(x, c, d))
    side = if_less(x, b, x - a, d - x) / if_less(x, b, b - a, d - c)  # one division for both
    return _greater(_lesser(side, 1.0), 0.0)  # on a vertical side that is 0 / 0, which gives 1


@inline
def _eased(u: Lanes) -> Lanes:
    """A ramp bent into two parabolas."""
    return if_less(u, 0.5, 2.0 * u * u, 1.0 - 2.0 * (1.0 - u) * (1.0 - u))


@inline
def _gaussian(x: Lanes, sigma: float, centre: float) -> Lanes:
    z = (x - centre) * (1 / sigma)
    return exp(-0.5 * z * z)


@inline
def _sigmoid(x: Lanes, slope: float, centre: float) -> Lanes:
    return logistic(slope * (x - centre) if slope != 0 else zeros(LONG))


@inline
def _bell(x: Lanes, width: float, exponent: float, centre: float) -> Lanes:
    z = (x - centre) / width
    if not (0 < exponent < 100 and exponent % 1 == 0):
        return 1.0 / (1.0 + power(z * z, exponent))
    result, square, bits = zeros(LONG) + 1.0, z * z, int(exponent)
    while bits:  # the usual whole exponent, by repeated squaring
        result, square, bits = result * square if bits & 1 else result, square * square, bits >> 1
    return 1.0 / (1.0 + result)


@inline
def _degree(shape: int, x: Lanes, a: float, b: float, c: float, d: float) -> Lanes:
    """The membership of ``x`` in a shape with up to four parameters."""
    if shape == TRI:
        return _trapezoid(x, a, b, b, c)
    if shape == TRAP:
        return _trapezoid(x, a, b, c, d)
    if shape == LINS:
        return _rise(x, a, b)
    if shape == LINZ:
        return 1.0 - _rise(x, a, b)
    if shape == S:
        return _eased(_rise(x, a, b))
    if shape == Z:
        return _eased(_fall(x, a, b))
    if shape == PI:
        return _eased(_rise(x, a, b)) * _eased(_fall(x, c, d))
    if shape == GAUSS:
        return _gaussian(x, a, b)
    if shape == GAUSS2:
        return _gaussian(_lesser(x, b), a, b) * _gaussian(_greater(x, d), c, d)
    if shape == BELL:
        return _bell(x, a, b, c)
    first = _sigmoid(x, a, b)
    if shape == SIG:
        return first
    second = _sigmoid(x, c, d)
    if shape == DSIG:  # first - second, in a form that keeps its digits where both are near 1
        difference = first * _sigmoid(x, -c, d) - _sigmoid(x, -a, b) * second
        return _greater(difference, 0.0 - difference)
    if shape == PSIG:
        return first * second
    return x * math.nan


@kernel
def fill_memberships(
    shapes: Ints, parameters: Floats, low: float, high: float, values: Floats, out: Floats
) -> None:
    """``out[i, k]``: the membership in term ``k`` of ``values[i]``, held within low and high."""
    for i in range(0, len(values), LONG):
        x = _lesser(high, _greater(low, load_rest(values, i, LONG)))
        gaps = 0.0 * _lesser(1.0, _greater(0.0, x))  # NaN where x is, and otherwise 0
        for k in range(len(shapes)):
            a, b, c, d = parameters[k, 0], parameters[k, 1], parameters[k, 2], parameters[k, 3]
            store_down(out, i, k, gaps + _degree(shapes[k], x, a, b, c, d))
