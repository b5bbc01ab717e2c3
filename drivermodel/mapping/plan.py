"""A plan: settings with every default decided. Python, the command and studies all run one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError
from drivermodel.fuzzy.variable import Variable
from drivermodel.mapping.corners import default_hidden, require_continuous
from drivermodel.mapping.settings import CORNERS, REFINED, Settings
from drivermodel.neural.layout import lay_out
from drivermodel.neural.network import Network, checked_shape
from drivermodel.neural.run import Run
from drivermodel.neural.trainers import Geodesic, LevenbergMarquardt, Trainer
from drivermodel.neural.training import Progress, train

MAX_TARGETS = 100_000_000
_NAMED_DEFAULTS = {"init": "nguyen-widrow", "epochs": 1000, "goal": 1e-5}
_REFINED_DEFAULTS = {"trainer": Geodesic(), "init": CORNERS, "epochs": 5000, "tolerance": 0.002}
#: Independent random streams of one seed, beside the one that draws the first weights.
NOISE, STARTS, SPLIT = 1, 2, 3


@dataclass(frozen=True, kw_only=True)
class Plan:
    """All that a fit will do, checked to be possible. ``Settings`` explains the fields."""

    #: Whether this is the refined fit, which uses ``trainer`` in rounds.
    refined: bool
    #: Whether the fit may add neurons, so that ``hidden`` is only where it starts.
    widens: bool = False
    trainer: Trainer
    hidden: tuple[int, ...]
    transfers: tuple[str, ...]
    cascade: bool
    init: str
    samples: int = 0
    noise: float
    epochs: int
    goal: float = math.inf
    tolerance: float = math.inf
    seed: int

    @classmethod
    def for_variable(
        cls, settings: Settings, variable: Variable, start: Network | None = None
    ) -> Self:
        """The plan for a net that stands in for ``variable``; ``start`` sets its shape."""
        require_continuous(variable)
        terms = len(variable.terms)
        if (settings.samples or 0) * terms > MAX_TARGETS:
            raise InputError(
                f"{settings.samples:,} samples of {terms} terms are past the limit of "
                f"{MAX_TARGETS:,} targets"
            )
        if start is not None:
            settings = replace(settings, **_shape_of(start, settings))
        defaults = _NAMED_DEFAULTS | {"samples": 101} if settings.trainer else _REFINED_DEFAULTS
        return cls._of(settings, defaults | {"hidden": default_hidden(variable)}, 1, terms)

    @classmethod
    def for_samples(cls, settings: Settings, inputs: int, outputs: int) -> Self:
        """The plan for a user's own samples, with that many columns."""
        if settings.trainer is None or settings.init == CORNERS:
            raise InputError(f'the refined fit and "{CORNERS}" need a variable, not x and t')
        return cls._of(settings, _NAMED_DEFAULTS | {"hidden": (10,)}, inputs, outputs)

    @classmethod
    def _of(cls, settings: Settings, defaults: dict[str, Any], inputs: int, outputs: int) -> Self:
        chosen = defaults | {name: x for name, x in vars(settings).items() if x is not None}
        chosen.setdefault("transfers", ("tansig",) * len(chosen["hidden"]) + ("purelin",))
        plan = cls(refined=settings.trainer is None, **chosen)
        shape = checked_shape([inputs, *plan.hidden, outputs], plan.transfers, plan.cascade)
        if isinstance(plan.trainer, LevenbergMarquardt):
            from drivermodel.neural.marquardt import require_room  # SciPy is slow to import

            require_room(lay_out(*shape, plan.cascade))
        return plan

    @property
    def name(self) -> str:
        """The trainer's name, or ``"refined"``."""
        return REFINED if self.refined else self.trainer.name

    @property
    def settings(self) -> Settings:
        """This plan as a user would ask for it, and as files keep it."""
        own = {field.name: getattr(self, field.name) for field in fields(Settings)}
        unset = {name: None for name in ("goal", "tolerance") if own[name] == math.inf}
        trainer = None if self.refined else self.trainer
        return Settings(**own | unset | {"trainer": trainer, "samples": self.samples or None})

    def new_net(self, input_range: ArrayLike, outputs: int) -> Network:
        """Random weights, for inputs that each have a row ``(low, high)``."""
        return Network.random(
            [len(np.asarray(input_range)), *self.hidden, outputs],
            self.transfers,
            input_range=input_range,
            seed=self.seed,
            init="nguyen-widrow" if self.init == CORNERS else self.init,
            cascade=self.cascade,
        )

    def noise_source(self) -> Callable[[Floats], Floats]:
        """A function that gives targets with this plan's noise, drawn anew at each call."""
        rng = np.random.default_rng([self.seed, NOISE])
        return lambda targets: rng.normal(targets, self.noise) if self.noise else targets

    def train(self, net: Network, x: Floats, t: Floats, progress: Progress | None = None) -> Run:
        """One run of the named trainer."""
        limits: dict[str, Any] = {"epochs": self.epochs, "goal": self.goal, "seed": self.seed}
        return train(net, x, self.noise_source()(t), self.trainer, progress=progress, **limits)


def _shape_of(start: Network, settings: Settings) -> dict[str, Any]:
    shape = {"hidden": start.sizes[1:-1], "transfers": start.transfers, "cascade": start.cascade}
    for name, value in shape.items():
        if (asked := getattr(settings, name)) and asked != value:
            raise InputError(f"{name} is {asked}, but the net to start from is {start}")
    return shape
