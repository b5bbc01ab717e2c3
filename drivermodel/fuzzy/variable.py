"""A variable: a vehicle signal's range and its linguistic terms."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from drivermodel.base.arrays import Floats, Ints, as_floats, require_finite
from drivermodel.base.columns import Values, take
from drivermodel.base.errors import InputError, require_count, require_number
from drivermodel.base.model import Model, Quantity
from drivermodel.base.signal import Signal
from drivermodel.base.units import spell
from drivermodel.fuzzy.names import default_names
from drivermodel.fuzzy.partitions import as_signal, place_peaks
from drivermodel.fuzzy.shapes import SHAPES, fill_memberships
from drivermodel.fuzzy.terms import Term

MAX_TERMS = 1000


class Fuzzifier(Model):
    """A model from one signal to its memberships: a variable, or what stands in for one."""

    variable: "Variable"

    @property
    def worst_error(self) -> float:
        """How far a membership can be from the variable's own."""
        return 0.0

    @abstractmethod
    def content(self) -> dict[str, Any]:
        """The plain data of a model file."""

    def __call__(self, values: Values) -> Floats:
        """Memberships, in the shape of ``values`` with a last axis of terms. A gap gives NaN."""
        x = take(self.inputs, values)
        out = self.compute(x.reshape(-1, 1))
        return out.reshape((*x.shape, out.shape[1]))

    @cached_property
    def inputs(self) -> tuple["Variable"]:  # type: ignore[override]
        return (self.variable,)

    @cached_property
    def outputs(self) -> tuple[Quantity, ...]:  # type: ignore[override]
        return tuple(Quantity(name, 0.0, 1.0) for name in self.variable.names)

    def facts(self) -> dict[str, str]:
        variable = self.variable
        return {variable.name: variable.extent, "terms": ", ".join(variable.names)}


@dataclass(frozen=True, init=False, repr=False)
class Variable(Quantity, Fuzzifier):
    """Turns values of a signal into degrees of membership, one for each term.

    A value beyond the range counts as the nearer end, so the outer terms stay at 1. With
    ``clamp=False`` the terms follow their formulas everywhere instead, as MATLAB's do.

    >>> yaw = Variable.even("yaw_rate", -30, 30, terms=7, unit="deg/s")
    >>> yaw.names
    ('NB', 'NM', 'NS', 'ZE', 'PS', 'PM', 'PB')
    >>> yaw(12.5).tolist()
    [0.0, 0.0, 0.0, 0.0, 0.75, 0.25, 0.0]
    """

    _: KW_ONLY
    terms: tuple[Term, ...]
    clamp: bool

    def __init__(
        self,
        name: str,
        low: float,
        high: float,
        terms: Iterable[Term],
        unit: str | None = None,
        *,
        clamp: bool = True,
    ) -> None:
        if not isinstance(name, str) or not isinstance(unit, str | None):
            raise InputError(f"a variable's name and unit must be text, not {name!r} and {unit!r}")
        low, high = _checked_range(low, high)
        terms = tuple(terms)
        require_count("the number of terms", len(terms), 0, MAX_TERMS)
        if not all(isinstance(term, Term) for term in terms):
            raise InputError(f'the terms of "{name}" must be Term objects')
        vars(self).update(
            name=name, low=low, high=high, terms=terms, unit=spell(unit or "") or None, clamp=clamp
        )

    @classmethod
    def even(
        cls,
        name: str,
        low: float,
        high: float,
        terms: int | Sequence[str] = 7,
        unit: str | None = None,
        *,
        plateau: float = 0.0,
    ) -> Self:
        """Evenly spaced terms from ``low`` to ``high``, given by their count or their names."""
        low, high = _checked_range(low, high)
        names = list(terms) if isinstance(terms, Sequence) else None
        count = require_count("terms", terms if names is None else len(names), 2, MAX_TERMS)
        # Dividing last puts each peak on the nearest float: 1/6 of [0, 1], the 0 of [-a, a].
        inner = [(low * (count - 1 - k) + high * k) / (count - 1) for k in range(1, count - 1)]
        return cls.from_peaks(name, [low, *inner, high], unit, names=names, plateau=plateau)

    @classmethod
    def from_peaks(
        cls,
        name: str,
        peaks: ArrayLike,
        unit: str | None = None,
        *,
        names: Sequence[str] | None = None,
        plateau: float = 0.0,
    ) -> Self:
        """Terms that sum to 1 everywhere: each falls to 0 where its neighbours reach 1.

        They are triangles, or trapezoids if flat tops take the share ``plateau`` of each gap.
        """
        points = require_finite("peaks", as_floats("peaks", peaks)).ravel().tolist()
        require_count("the number of peaks", len(points), 2, MAX_TERMS)
        if any(left >= right for left, right in pairwise(points)):
            raise InputError(f"peaks must rise strictly, but they are {points}")
        low, high = points[0], points[-1]
        names = default_names(len(points), low, high) if names is None else names
        if len(set(names)) != len(points) or len(names) != len(points):
            raise InputError(f"{len(points)} terms need as many different names, not {names}")
        inset = require_number("plateau", plateau, least=0, below=1) / 2
        slopes = [(a + inset * (b - a), b - inset * (b - a)) for a, b in pairwise(points)]
        sides = pairwise([(low, low), *slopes, (high, high)])
        terms = [
            Term(label, "trapmf", (a, b, c, d)) if plateau else Term(label, "trimf", (a, b, d))
            for label, ((a, b), (c, d)) in zip(names, sides, strict=True)
        ]
        return cls(name, low, high, terms, unit)

    @classmethod
    def from_data(
        cls,
        signal: Signal | ArrayLike,
        terms: int = 7,
        method: str = "quantile",
        *,
        name: str | None = None,
        unit: str | None = None,
    ) -> Self:
        """Terms placed where a signal's values lie, by ``quantile``, ``even`` or ``cmeans``.

        The range ignores gaps and outliers. ``unit`` converts a signal that has another.
        """
        signal = as_signal(signal, name, unit)
        return cls.from_peaks(signal.name, place_peaks(signal, terms, method), signal.unit)

    def compute(self, rows: Floats) -> Floats:
        out = np.empty((len(rows), len(self.terms)))
        fill_memberships(*self.packed, *self.limits, rows.ravel(), out)
        return out

    def content(self) -> dict[str, Any]:
        terms = [vars(term) | {"parameters": list(term.parameters)} for term in self.terms]
        keys = ("name", "unit", "low", "high", "clamp")
        return {key: getattr(self, key) for key in keys} | {"terms": terms}

    def __repr__(self) -> str:
        return f"<Variable {self.name!r}, {self.extent}, {len(self.terms)} terms>"

    @property
    def variable(self) -> Self:  # type: ignore[override]
        """A variable stands in for itself."""
        return self

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the terms."""
        return tuple(term.name for term in self.terms)

    @property
    def knots(self) -> Floats:
        """The ends of the range, and every term's corners and inflections between them."""
        points = [knot for term in self.terms for knot in term.knots]
        return np.unique(np.clip([self.low, *points, self.high], self.low, self.high))

    @cached_property
    def limits(self) -> tuple[float, float]:
        """What a value is held within."""
        return (self.low, self.high) if self.clamp else (-math.inf, math.inf)

    @cached_property
    def packed(self) -> tuple[Ints, Floats]:
        """The terms as kernels take them: shape numbers, and rows of four parameters."""
        shapes = [list(SHAPES).index(term.shape) for term in self.terms]
        rows = [(*term.parameters, 0.0, 0.0)[:4] for term in self.terms]
        return np.array(shapes, dtype=np.int64), np.array(rows).reshape(-1, 4)

    def respaced(
        self, terms: int | None = None, low: float | None = None, high: float | None = None
    ) -> Self:
        """This signal with another term count or range.

        A range stretches the terms that it has. A count replaces them by even triangles.
        """
        low, high = _checked_range(
            self.low if low is None else low, self.high if high is None else high
        )
        if terms is not None:
            return self.even(self.name, low, high, terms, self.unit)
        if (low, high) == (self.low, self.high):
            return self
        count = len(self.terms)
        if count >= 2 and self == self.even(self.name, self.low, self.high, count, self.unit):
            return self.even(self.name, low, high, count, self.unit)  # with names that suit it
        stretched = [term.stretched((self.low, self.high), (low, high)) for term in self.terms]
        return type(self)(self.name, low, high, stretched, self.unit, clamp=self.clamp)


def _checked_range(low: float, high: float) -> tuple[float, float]:
    low, high = (require_number("each end of the range", end) for end in (low, high))
    if not 0 < high - low < math.inf:
        raise InputError(f"a range must run from low to high, not from {low:g} to {high:g}")
    return low, high
