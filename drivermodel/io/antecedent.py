"""Variables to and from scikit-fuzzy's ``Antecedent``, which holds samples in place of shapes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from drivermodel.base.arrays import Floats, as_floats, require_finite
from drivermodel.base.errors import InputError, require_count
from drivermodel.fuzzy.outline import outline
from drivermodel.fuzzy.shapes import SHAPES, fill_memberships
from drivermodel.fuzzy.terms import Term
from drivermodel.fuzzy.variable import Variable
from drivermodel.io.variables import require_named_terms

_TOLERANCE = 1e-6


def to_antecedent(variable: Variable, points: int = 1001) -> Any:
    """A ``skfuzzy.control.Antecedent``, sampled at ``points`` even steps and at every corner.

    scikit-fuzzy joins samples by lines, so straight terms carry over exactly.
    """
    from skfuzzy.control import Antecedent

    universe = outline(require_named_terms(variable), require_count("points", points, 2, 10**7))
    antecedent = Antecedent(universe, variable.name)
    for name, degrees in zip(variable.names, variable(universe).T, strict=True):
        antecedent[name] = degrees
    return antecedent


def from_antecedent(antecedent: Any, unit: str | None = None) -> Variable:
    """The variable whose terms pass through an ``Antecedent``'s or a ``Consequent``'s samples.

    Each term's shape and parameters are recovered. A term that is none of the shapes is refused.
    """
    if not all(hasattr(antecedent, part) for part in ("universe", "terms", "label")):
        raise InputError(f"expected a skfuzzy.control.Antecedent, not {type(antecedent).__name__}")
    x = require_finite("universe", as_floats("universe", antecedent.universe))
    if x.ndim != 1 or len(x) < 2 or np.diff(x).min() <= 0:
        raise InputError(f'the universe of "{antecedent.label}" must be two or more rising values')
    terms = [
        _recover(str(name), x, require_finite(str(name), as_floats(str(name), term.mf)))
        for name, term in antecedent.terms.items()
    ]
    return Variable(str(antecedent.label), x[0], x[-1], terms, unit)


def _recover(name: str, x: Floats, y: Floats) -> Term:
    """The first shape, from simple to rich, that can be fitted to the samples."""
    from scipy.optimize import least_squares

    def ordered(shape: str, parameters: Floats) -> Floats:
        return np.sort(parameters) if SHAPES[shape].has_sides else parameters

    def misfit(parameters: Floats, shape: str) -> Floats:
        row, out = np.zeros((1, 4)), np.empty((len(x), 1))
        row[0, : len(parameters)] = ordered(shape, parameters)
        fill_memberships(np.array([list(SHAPES).index(shape)]), row, x[0], x[-1], x, out)
        return np.nan_to_num(out[:, 0] - y, nan=1.0)

    for shape, guess in _guesses(x, y):
        parameters = np.array(guess, dtype=float)
        if np.abs(misfit(parameters, shape)).max() > 1e-12:
            parameters = least_squares(
                misfit,
                parameters,
                x_scale="jac",
                xtol=1e-14,
                gtol=1e-14,
                max_nfev=100,
                args=[shape],
            ).x
        if np.abs(misfit(parameters, shape)).max() <= _TOLERANCE:
            return Term(name, shape, ordered(shape, parameters).tolist())
    raise InputError(
        f'the samples of term "{name}" follow none of the shapes {", ".join(SHAPES)}; '
        "build it as a Term"
    )


def _guesses(x: Floats, y: Floats) -> Iterator[tuple[str, list[float]]]:
    """Shapes with rough parameters, read from where the samples rise and fall."""
    top = np.flatnonzero(y >= y.max() - 1e-12)
    inside = np.flatnonzero(y >= min(y.max(), 1e-12))
    b, c = x[top[0]], x[top[-1]]
    a, d = x[max(inside[0] - 1, 0)], x[min(inside[-1] + 1, len(x) - 1)]
    yield ("trimf", [a, b, d]) if b == c else ("trapmf", [a, b, c, d])

    def side(xs: Floats, ys: Floats) -> tuple[float, float]:
        """The middle and the width of a side that rises along these samples."""
        low, middle, high = np.interp(
            ys[0] + np.array([0.25, 0.5, 0.75]) * (ys[-1] - ys[0]), ys, xs
        )
        return middle, 2 * abs(high - low) or (x[-1] - x[0]) / 4

    left, rise = side(x[: top[0] + 1], y[: top[0] + 1])
    right, fall = side(x[top[-1] :][::-1], y[top[-1] :][::-1])
    # A side that the universe cuts off is put wholly outside it.
    left, right = left - rise * (top[0] == 0), right + fall * (top[-1] == len(x) - 1)
    middle, half = (b + c) / 2, (right - left) / 2
    yield "trimf", [left - rise / 2, middle, right + fall / 2]
    yield "trapmf", [left - rise / 2, left + rise / 2, right - fall / 2, right + fall / 2]
    yield "gaussmf", [0.85 * half, middle]
    yield "smf", [left - 0.85 * rise, left + 0.85 * rise]
    yield "zmf", [right - 0.85 * fall, right + 0.85 * fall]
    yield "sigmf", [4.4 / rise, left] if y[-1] > y[0] else [-4.4 / fall, right]
    yield "gbellmf", [half, 2, middle]
    yield "pimf", [a, b, c, d]
    yield "pimf", [left - 0.85 * rise, left + 0.85 * rise, right - 0.85 * fall, right + 0.85 * fall]
    yield "gauss2mf", [0.55 * rise, left + 0.65 * rise, 0.55 * fall, right - 0.65 * fall]
    yield "psigmf", [4.4 / rise, left, -4.4 / fall, right]
    yield "dsigmf", [4.4 / rise, left, 4.4 / fall, right]
