"""A mapping: a variable, and the net that was trained to stand in for it."""

import copy
import sys
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.columns import Values, take
from drivermodel.base.errors import InputError, rounded_up
from drivermodel.base.model import StoredModel
from drivermodel.fuzzy.variable import Fuzzifier, Variable
from drivermodel.mapping.bound import WorstError, prove_worst_error
from drivermodel.mapping.settings import REFINED, Settings
from drivermodel.neural.network import Network, outputs_for
from drivermodel.neural.run import Run, Stop
from drivermodel.neural.trainers import Trainer

SCALING = "input = (clip(value, low, high) - low) / (high - low); clip outputs to [0, 1]"
#: A mapping whose worst error is above this is unreliable.
ALARMING_ERROR = 0.1


@dataclass(frozen=True)
class Origin:
    """How a mapping was fitted: the part of its run that a model file keeps."""

    settings: Settings
    continued: bool  # from an earlier net, so the seed alone does not repeat it
    stop: Stop
    epochs: int
    error: float

    def content(self) -> dict[str, Any]:
        """The plain data of a model file, without the settings that the net itself shows."""
        chosen = self.settings
        keys = ("init", "samples", "noise", "epochs", "goal", "tolerance", "seed")
        settings: dict[str, Any] = {"trainer": REFINED, "options": {}}
        if isinstance(chosen.trainer, Trainer):
            settings = {"trainer": chosen.trainer.name, "options": chosen.trainer.options}
        return {
            "settings": settings | {key: getattr(chosen, key) for key in keys},
            "continued": self.continued,
            "stop": self.stop.value,
            "epochs": self.epochs,
            "error": min(sys.float_info.max, self.error),  # JSON has no infinity or NaN
        }


@dataclass(frozen=True, eq=False, repr=False)
class Mapping(Fuzzifier, StoredModel):
    """Turns physical values into memberships, as ``variable`` does, but through ``network``.

    The net's input is ``(value - low) / (high - low)``, with the value held within the variable's
    range. Its outputs are held within [0, 1].

    >>> line = Network([([[-1.0], [1.0]], [1, 0])], ["purelin"])
    >>> mapping = Mapping(Variable.even("speed", 0, 80, terms=2), line)
    >>> mapping([20, 100]).tolist()
    [[0.75, 0.25], [0.0, 1.0]]
    >>> mapping.worst_error < 1e-9
    True
    """

    variable: Variable
    network: Network
    #: The training history; None once loaded from a file.
    run: Run | None = None
    origin: Origin | None = None

    def __post_init__(self) -> None:
        inputs, *_, outputs = self.network.sizes
        if (inputs, outputs) != (1, len(self.variable.terms)):
            raise InputError(
                f'"{self.variable.name}" needs a net with 1 input and {len(self.variable.terms)} '
                f"outputs, but this one is {self.network}"
            )

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.variable.name

    def compute(self, rows: Floats) -> Floats:
        return outputs_for(self.network, rows, self._limits)

    def with_history(self, run: Run, origin: Origin) -> Self:
        """A copy that says how it was fitted, and need not prove its worst error again."""
        other = copy.copy(self)
        vars(other).update(run=run, origin=origin)
        return other

    def raw(self, values: Values) -> Floats:
        """The net's own outputs, not held within [0, 1], as the paper draws them."""
        x = take(self.inputs, values)
        out = self.network(scaled(self.variable, x.ravel()))
        return out.reshape((*x.shape, out.shape[1]))

    @property
    def worst_error(self) -> float:
        """A proved bound on any membership's error in the range, within 2% of the maximum."""
        return self._worst.bound

    @property
    def worst_at(self) -> float:
        """The value at which the worst error occurs."""
        return self._worst.at

    @property
    def worst_term(self) -> str:
        """The term in which the worst error occurs."""
        return self._worst.term

    @cached_property
    def _worst(self) -> WorstError:
        return prove_worst_error(self.variable, self.network)

    @cached_property
    def _limits(self) -> Floats:
        return np.array([self.variable.low, self.variable.high])

    @property
    def caution(self) -> str | None:
        if self.worst_error <= ALARMING_ERROR:
            return None
        return (
            f'the net for "{self.name}" is unreliable: '
            f"a membership is off by up to {rounded_up(self.worst_error)}"
        )

    def facts(self) -> dict[str, str]:
        where = f"in {self.worst_term} at {self.worst_at:.4g} {self.variable.unit or ''}".rstrip()
        worst = f"{rounded_up(self.worst_error)}, proved over the whole range; {where}"
        facts = super().facts() | {"net": str(self.network)}
        if run := self.run:
            facts["training"] = f"{run.trainer}; mse {run.error:.3g}, after {run.seconds:.2g} s"
            facts["stop"] = run.message
        return facts | {"worst error": worst}

    def content(self) -> dict[str, Any]:
        net = self.network.content()
        return {
            "kind": "mapping",
            "variable": self.variable.content(),
            "scaling": {"rule": SCALING, "low": self.variable.low, "high": self.variable.high},
            "training": self.origin.content() if self.origin else None,
            "worst_error": self.worst_error,
            "network": {"cascade": net["cascade"], "layers": net["layers"]},
        }

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping):
            return NotImplemented
        return (self.variable, self.network) == (other.variable, other.network)

    def __hash__(self) -> int:
        return hash((self.variable, self.network))

    def __repr__(self) -> str:
        return f"<Mapping of {self.variable.name!r} by {self.network}>"


def scaled(variable: Variable, values: Floats) -> Floats:
    """Physical values as a mapping's net sees them."""
    low, high = variable.low, variable.high
    return (np.clip(values, low, high) - low) / (high - low)
