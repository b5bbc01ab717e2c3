"""The output of a Sugeno rule base, whose terms are numbers instead of fuzzy sets."""

from collections import abc
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from drivermodel.base.arrays import Floats, as_floats, require_finite
from drivermodel.base.errors import InputError, require_number
from drivermodel.base.model import Quantity


class SugenoTerm(NamedTuple):
    """A constant, or a slope for each input followed by a constant."""

    name: str
    parameters: tuple[float, ...]

    @property
    def shape(self) -> str:
        """MATLAB's name for this kind of term."""
        return "constant" if len(self.parameters) == 1 else "linear"


@dataclass(frozen=True, init=False)
class SugenoOutput(Quantity):
    """An output with named levels: constants, or lists ``[slope, ..., constant]``.

    The range does not limit the output. Its middle is the answer when no rule fires.

    >>> SugenoOutput("steering", -90, 90, {"hold": 0, "follow": [4, -1, 0]}).names
    ('hold', 'follow')
    """

    _: KW_ONLY
    terms: tuple[SugenoTerm, ...]

    def __init__(
        self,
        name: str,
        low: float,
        high: float,
        terms: abc.Mapping[str, ArrayLike] | Iterable[tuple[str, ArrayLike]],
        unit: str | None = None,
    ) -> None:
        low = require_number("the low end of the range", low)
        high = require_number("the high end of the range", high, least=low)
        levels = tuple(
            SugenoTerm(label, tuple(require_finite(label, as_floats(label, p).ravel()).tolist()))
            for label, p in (terms.items() if isinstance(terms, abc.Mapping) else terms)
        )
        if not all(isinstance(text, str) for text in (name, unit or "", *dict(levels))):
            raise InputError(f"the names and the unit of output {name!r} must be text")
        vars(self).update(name=name, low=low, high=high, terms=levels, unit=unit or None)

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the terms."""
        return tuple(term.name for term in self.terms)

    def content(self) -> dict[str, Any]:
        """The plain data of a model file."""
        levels = [term._asdict() for term in self.terms]
        return {key: getattr(self, key) for key in ("name", "unit", "low", "high")} | {
            "levels": levels
        }

    def planes(self, inputs: int) -> Floats:
        """A row for each term: its slopes along that many inputs, then its constant."""
        rows = np.zeros((len(self.terms), inputs + 1))
        for row, (label, parameters) in zip(rows, self.terms, strict=True):
            if len(parameters) not in (1, inputs + 1):
                raise InputError(
                    f'term "{label}" needs a constant, or {inputs} slopes and a constant, '
                    f"not {list(parameters)}"
                )
            row[-len(parameters) :] = parameters
        return rows
