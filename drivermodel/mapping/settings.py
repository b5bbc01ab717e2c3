"""The settings of a fit."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any, Self

from drivermodel.base.errors import InputError, require_choice, require_count, require_number
from drivermodel.neural import trainers
from drivermodel.neural.initial import INITIALISERS
from drivermodel.neural.network import MAX_NEURONS, checked_shape
from drivermodel.neural.trainers import TRAINERS, Trainer
from drivermodel.neural.training import MAX_EPOCHS

REFINED = "refined"
CORNERS = "corners"
MAX_SAMPLES = 10_000_000


@dataclass(frozen=True)
class Settings:
    """The settings of ``fit``, which explains them, as a checked value. ``None`` is the default.

    >>> Settings(trainer="momentum", hidden=12).trainer
    Momentum(lr=0.01, mc=0.9)
    """

    trainer: Trainer | str | None = None
    hidden: Sequence[int] | int | None = None
    transfers: Sequence[str] | None = None
    cascade: bool = False
    init: str | None = None
    samples: int | None = None
    noise: float = 0.0
    epochs: int | None = None
    goal: float | None = None
    tolerance: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for field in fields(self):
            if (value := getattr(self, field.name)) is not None or field.default is not None:
                object.__setattr__(self, field.name, _checked(field.name, value))
        if isinstance(self.hidden, tuple) and self.transfers is not None:
            checked_shape([1, *self.hidden, 1], self.transfers, self.cascade)

    def with_options(self, options: dict[str, float]) -> Self:
        """These settings, with options of their trainer, such as ``lr``."""
        known = self.trainer.options if isinstance(self.trainer, Trainer) else {}
        for name in options:
            require_choice("setting", name, [*vars(self), *known])
        if not isinstance(self.trainer, Trainer):
            return self
        return replace(self, trainer=replace(self.trainer, **options))


def _checked(name: str, value: Any) -> object:
    match name:
        case "trainer" if isinstance(value, Trainer):
            return value
        case "trainer":
            known = require_choice("trainer", str(value).lower(), [REFINED, *TRAINERS])
            return None if known == REFINED else trainers.trainer(known)
        case "hidden":
            widths = [value] if isinstance(value, Real | str) else value
            return tuple(require_count("a hidden size", n, 1, MAX_NEURONS) for n in widths)
        case "transfers":
            if isinstance(value, str | Real):
                raise InputError(f"transfers must list a function for each layer, not {value!r}")
            return checked_shape([1] * (len(value) + 1), value, False)[1]
        case "cascade" if not isinstance(value, bool):
            raise InputError(f"cascade must be true or false, not {value!r}")
        case "init":
            return require_choice("initialiser", value, [*INITIALISERS, CORNERS])
        case "samples":
            return require_count(name, value, 2, MAX_SAMPLES)
        case "epochs":
            return require_count(name, value, 0, MAX_EPOCHS)
        case "seed":
            return require_count(name, value, 0)
        case "noise" | "goal":
            return require_number(name, value, least=0)
        case "tolerance":
            return require_number(name, value, above=0)
    return value
