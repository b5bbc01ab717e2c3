"""What every model is: named inputs and outputs with units, and a rule from one to the other.

``Variable``, ``Mapping``, ``Network`` and ``RuleBase`` are models. Evaluating, exporting and
driving ask nothing more of one than what stands here.
"""

import copy
import json
import math
import re
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Self

from drivermodel.base.arrays import Floats, as_rows
from drivermodel.base.columns import Values, take
from drivermodel.base.files import PathLike, write_file
from drivermodel.base.summary import Summarised
from drivermodel.base.units import with_unit

MODEL_FORMAT, MODEL_VERSION = "drivermodel", 2


@dataclass(frozen=True)
class Quantity:
    """An input or an output of a model, with the range that the model was made for."""

    name: str
    low: float = -math.inf
    high: float = math.inf
    unit: str | None = None

    @property
    def label(self) -> str:
        """The name and the unit, as they head a column."""
        return with_unit(self.name, self.unit)

    @property
    def extent(self) -> str:
        """The range and the unit, in words.

        >>> Quantity("yaw_rate", -30, 30, "deg/s").extent
        '-30 to 30 deg/s'
        """
        span = f"{self.low:g} to {self.high:g}" if self.high - self.low < math.inf else "any value"
        return f"{span} {self.unit or ''}".rstrip()


class Model(Summarised):
    """Turns rows of inputs into rows of outputs. It keeps no state between calls."""

    name: str
    inputs: tuple[Quantity, ...]
    outputs: tuple[Quantity, ...]
    #: For a model that was learnt with a delay: the seconds by which outputs follow inputs.
    delay: float | None = None

    @abstractmethod
    def compute(self, rows: Floats) -> Floats:
        """``(n, outputs)`` for ``(n, inputs)`` that are in order and in the inputs' units."""

    def rows(self, values: Values) -> Floats:
        """A user's values as ``compute`` needs them: matched by name, and converted."""
        return as_rows("the input", take(self.inputs, values), len(self.inputs))

    def __call__(self, values: Values) -> Floats:
        """``(n, inputs)`` to ``(n, outputs)``. A gap gives NaN."""
        return self.compute(self.rows(values))

    @property
    def caution(self) -> str | None:
        """Why this model should not be trusted, if there is a reason."""
        return None

    def facts(self) -> dict[str, str]:
        facts = {
            side: "; ".join(f"{one.name}: {one.extent}" for one in quantities)
            for side, quantities in (("inputs", self.inputs), ("outputs", self.outputs))
        }
        return facts if self.delay is None else facts | {"delay": f"{self.delay:g} s"}


class StoredModel(Model):
    """A model that has a model file."""

    #: For a model fresh from ``learn``: how it did on held-out data. No file keeps this.
    validation: Any = None

    def validated(self, validation: Summarised) -> Self:
        """A copy that carries its validation."""
        other = copy.copy(self)
        vars(other)["validation"] = validation
        return other

    def facts(self) -> dict[str, str]:
        return super().facts() | (self.validation.facts() if self.validation else {})

    @abstractmethod
    def content(self) -> dict[str, Any]:
        """The file's ``kind`` and all that follows it, as plain data."""

    def to_json(self) -> str:
        """The file's text: a row of numbers on each line, in digits that read back exactly."""
        document = {"format": MODEL_FORMAT, "version": MODEL_VERSION} | self.content()
        text = json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
        # Only layout holds real line breaks: JSON escapes those inside strings.
        return re.sub(r"\[\n[-+\d.e,\s]+\]", lambda row: json.dumps(json.loads(row[0])), text)

    def save(self, path: PathLike) -> None:
        """Write a model file, which ``drivermodel.load`` reads back bit for bit."""
        write_file(path, self.to_json())
