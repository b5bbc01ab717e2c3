"""A term: one linguistic value, and what an error bound needs to know of its shape."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from drivermodel.base.errors import InputError, require_choice, require_number
from drivermodel.fuzzy.shapes import SHAPES, Role


@dataclass(frozen=True, init=False)
class Term:
    """A named membership function, with MATLAB's shape names and parameter order.

    >>> Term("ZE", "trimf", [-10, 0, 10]).knots
    (-10.0, 0.0, 10.0)
    """

    name: str
    shape: str
    parameters: tuple[float, ...]

    def __init__(self, name: str, shape: str, parameters: Iterable[float]) -> None:
        if not isinstance(name, str):
            raise InputError(f"a term's name must be text, not {name!r}")
        labels = SHAPES[require_choice("shape", shape, SHAPES)].parameters
        numbers = tuple(require_number(f'a parameter of term "{name}"', p) for p in parameters)
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "shape", shape)
        object.__setattr__(self, "parameters", numbers)
        if len(numbers) != len(labels):
            raise self._refusal(f"takes {len(labels)} parameters ({', '.join(labels)})")
        if any(start > end for start, end in self._sides):
            raise self._refusal("needs its breakpoints in rising order")
        for (label, role), number in zip(labels.items(), numbers, strict=True):
            if role in ("width", "power") and number == 0:
                raise self._refusal(f"needs a {label} other than 0")

    def _refusal(self, reason: str) -> InputError:
        return InputError(f'term "{self.name}": {self.shape} {reason}, not {list(self.parameters)}')

    @property
    def _sides(self) -> list[tuple[float, float]]:
        """Where each side starts and ends, for the shapes that are drawn through breakpoints."""
        p = self.parameters
        return [(p[0], p[1]), (p[-2], p[-1])] if SHAPES[self.shape].has_sides else []

    @property
    def vertical_sides(self) -> tuple[float, ...]:
        """Where a side has no width."""
        return tuple(start for start, end in self._sides if start == end)

    @property
    def knots(self) -> tuple[float, ...]:
        """The corners and inflections, in order.

        Between two of them the term is convex or concave, or else each of its ``parts`` is.
        """
        return tuple(sorted(set(filter(math.isfinite, SHAPES[self.shape].knots(*self.parameters)))))

    @property
    def parts(self) -> tuple[Self, ...]:
        """The two curves that it combines, if its knots miss inflections."""
        parts = SHAPES[self.shape].parts(*self.parameters)
        return tuple(type(self)(self.name, *part) for part in parts)

    def stretched(self, old: tuple[float, float], new: tuple[float, float]) -> Self:
        """The term that is to the range ``new`` what this one is to the range ``old``.

        >>> Term("mid", "gaussmf", [1, 5]).stretched((0, 10), (100, 120)).parameters
        (2.0, 110.0)
        """
        scale = (new[1] - new[0]) / (old[1] - old[0])

        def stretch(role: Role, number: float) -> float:
            share = (number - old[0]) / (old[1] - old[0])
            return {
                "place": new[0] * (1 - share) + new[1] * share,
                "width": number * scale,
                "slope": number / scale,
                "power": number,
            }[role]

        numbers = map(stretch, SHAPES[self.shape].roles, self.parameters)
        return type(self)(self.name, self.shape, numbers)
