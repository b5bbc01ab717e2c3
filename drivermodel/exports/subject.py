"""What is exported: a mapping or a bare network, under a name that code can carry."""

import re
import unicodedata
import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError, InputWarning, rounded_up
from drivermodel.base.files import file_stem
from drivermodel.exports.intervals import rounding_error
from drivermodel.fuzzy.variable import Variable
from drivermodel.mapping.mapping import Mapping
from drivermodel.neural.network import Network

# On the include path, a header of one of these names would hide the C library's.
_C_HEADERS = re.compile(
    r"(?i)assert|complex|ctype|errno|features|fenv|float|inttypes|iso646|limits|locale|math|setjmp"
    r"|signal|std(arg|bool|def|int|io|lib)|strings?|tgmath|time|wchar|wctype"
)
# MATLAB keeps 63 characters of a name, and "_memberships" follows.
_MAX_NAME = 50
_SAMPLES, _FAR = 41, 1e15
# Rounding past this share of the largest output is worth a warning.
_COARSE = 0.01


@dataclass(frozen=True)
class Subject:
    """A model, the identifier that its files and functions start with, and their number type."""

    model: Mapping | Network
    name: str
    real: type[np.float32 | np.float64]

    @classmethod
    def of(cls, model: object, name: str | None, float32: bool) -> Self:
        if not isinstance(model, Mapping | Network):
            advice = "; fit a network to it first" if isinstance(model, Variable) else ""
            raise InputError(
                f"this format needs a mapping or a network, not a {type(model).__name__}{advice}"
            )
        name = name or (model.variable.name if isinstance(model, Mapping) else "network")
        subject = cls(model, identifier(name), np.float32 if float32 else np.float64)
        subject._check_precision()
        return subject

    @property
    def network(self) -> Network:
        return self.model.network if isinstance(self.model, Mapping) else self.model

    @property
    def variable(self) -> Variable | None:
        return self.model.variable if isinstance(self.model, Mapping) else None

    @property
    def function(self) -> str:
        """The suffix keeps any name clear of keywords and built-in functions."""
        return f"{self.name}_{'memberships' if self.variable else 'outputs'}"

    @property
    def description(self) -> list[str]:
        """Lines for a comment. ``repr`` keeps users' text on one line and inside its quotes."""
        lines = [f"A neural network: {self.network}."]
        if isinstance(self.model, Mapping):
            v, error = self.model.variable, rounded_up(self.model.worst_error)
            lines = [
                f"Memberships of {v.name!r}{f' in {v.unit!r}' if v.unit else ''}, "
                f"from a neural network: {self.network}.",
                f"A value beyond {v.low!r} to {v.high!r} counts as the nearer end. NaN gives NaN.",
                f"Within that range, no membership is more than {error} from the exact one.",
            ]
        if self.real is np.float32:
            added = rounded_up(self.tolerance)
            lines.append(f"Rounding in float may add up to about {added}, but usually far less.")
        return lines

    def __call__(self, rows: Floats) -> Floats:
        """What Python gives for ``(samples, inputs)``."""
        return self.model(rows[:, 0] if self.variable else rows)

    @cached_property
    def samples(self) -> Floats:
        """Inputs that exercise the net: across the range, or where the first layer responds."""
        if v := self.variable:
            return np.linspace(v.low, v.high, _SAMPLES)[:, None]
        weights, biases = self.network.layers[0]
        net_inputs = np.random.default_rng(0).normal(0, 2, (len(biases), _SAMPLES))
        inputs = np.linalg.lstsq(weights, net_inputs - biases[:, None])[0].T
        return np.asarray(inputs.clip(-_FAR, _FAR), np.float64)

    @cached_property
    def tolerance(self) -> float:
        """How far rounding in ``real`` may move an output on ``samples``: a cautious estimate."""
        epsilon = float(np.finfo(self.real).eps)
        x, doubt = self.samples, epsilon * np.abs(self.samples)
        if v := self.variable:
            span = v.high - v.low
            x, doubt = (x - v.low) / span, (doubt + epsilon * abs(v.low)) / span + epsilon
        return float(rounding_error(self.network, x, doubt, epsilon).max())

    def _check_precision(self) -> None:
        """Refuse numbers whose products would overflow, and warn of coarse rounding."""
        v, limit = self.variable, float(np.finfo(self.real).max) ** 0.5
        outputs = self(self.samples)
        scales = [v.low, v.high, 1 / (v.high - v.low)] if v else []
        numbers = np.concatenate([self.network.weights, outputs.ravel(), scales])
        if not np.abs(numbers).max() < limit or (v and self.real(v.low) == self.real(v.high)):
            kind = "float" if self.real is np.float32 else "double"
            raise InputError(f"{kind} cannot hold this model's weights, outputs or range safely")
        if self.real is np.float32 and self.tolerance > _COARSE * (1 if v else abs(outputs).max()):
            warnings.warn(
                f"in float, rounding may move an output by up to {rounded_up(self.tolerance)}; "
                "check that on your target, or export as double",
                InputWarning,
                stacklevel=4,
            )


def identifier(text: str) -> str:
    """A user's name as one that C, MATLAB and every file system take.

    >>> [identifier(name) for name in ("de/dt", "2nd", "Δψ", "Längs", "车速", "math")]
    ['de_dt', 'x2nd', 'deltapsi', 'Langs', 'x8f66901f', 'math_']
    """
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    # The last word of a letter's Unicode name spells it; that of an ideograph is its number.
    spelt = (
        c if c.isascii() else re.split("[ -]", unicodedata.name(c, "_"))[-1].lower()
        for c in file_stem(plain)
    )
    word = file_stem("".join(spelt))
    word = ("x" + word if word[0].isdigit() else word)[:_MAX_NAME]
    return word + "_" if _C_HEADERS.fullmatch(word) else word
