"""A plan: settings with every default decided. Python, the command and studies all run one."""

import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError, require_count
from drivermodel.fuzzy.variable import Variable
from drivermodel.mapping.corners import default_hidden, is_the_papers, why_no_net
from drivermodel.mapping.ladders import ladder_neurons, suit_ladders
from drivermodel.mapping.settings import CORNERS, REFINED, Settings
from drivermodel.neural.layout import lay_out
from drivermodel.neural.network import Network, checked_shape
from drivermodel.neural.run import Run
from drivermodel.neural.trainers import Geodesic, LevenbergMarquardt, Trainer
from drivermodel.neural.training import Progress, train

MAX_TARGETS = 100_000_000
#: The most terms and first-layer neurons of a net that is solved.
MAX_SOLVED_TERMS, MAX_SOLVED_NEURONS = 100, 8000
_PAPERS_BEST = 0.001  # the tightest tolerance that the paper's net surely meets
_ROOMY = 0.55  # ladders are the better start if a net has this share of the neurons they need
#: Independent random streams of one seed, beside the one that draws the first weights.
NOISE, STARTS, SPLIT = 1, 2, 3


def defaults_for(settings: Settings) -> dict[str, Any]:
    """The defaults of this kind of fit, apart from the net's shape."""
    if settings.trainer is None:
        return {"trainer": Geodesic(), "init": CORNERS, "epochs": 5000, "tolerance": 0.001}
    return {"init": "nguyen-widrow", "samples": 101, "epochs": 1000, "goal": 1e-5}


@dataclass(frozen=True, kw_only=True)
class Plan:
    """All that a fit will do, checked to be possible. ``help(fit)`` explains the settings."""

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
    #: Whether this is the refined fit, and which of its steps it takes: solving a net that stands
    #: on ladders, adding neurons to ``hidden``, and training all weights with ``trainer``.
    refined: bool
    solves: bool = False
    widens: bool = False
    trains: bool = True

    @classmethod
    def for_variable(
        cls, settings: Settings, variable: Variable, start: Network | None = None
    ) -> Self:
        """The plan for a net that stands in for ``variable``; ``start`` sets its shape."""
        if reason := why_no_net(variable):
            raise InputError(reason)
        terms, may_widen = len(variable.terms), settings.hidden is None
        if (settings.samples or 0) * terms > MAX_TARGETS:
            raise InputError(
                f"{settings.samples:,} samples of {terms} terms are past the limit of "
                f"{MAX_TARGETS:,} targets"
            )
        if start is not None:
            settings = replace(settings, **_shape_of(start, settings))
        plan = cls._filled(settings, hidden=default_hidden(variable))
        if plan.refined and plan.init == CORNERS and suit_ladders(plan.transfers):
            plan = plan._on_ladders(settings, variable, may_widen)
        return plan._checked(1, terms)

    @classmethod
    def for_samples(cls, settings: Settings, inputs: int, outputs: int) -> Self:
        """The plan for a user's own samples, with that many columns."""
        if settings.trainer is None or settings.init == CORNERS:
            raise InputError(f'the refined fit and "{CORNERS}" need a variable, not x and t')
        return cls._filled(settings, hidden=(10,), samples=0)._checked(inputs, outputs)

    @classmethod
    def _filled(cls, settings: Settings, **defaults: Any) -> Self:
        asked = {name: value for name, value in vars(settings).items() if value is not None}
        chosen = defaults_for(settings) | defaults | asked
        chosen.setdefault("transfers", ("tansig",) * len(chosen["hidden"]) + ("purelin",))
        return cls(refined=settings.trainer is None, **chosen)

    def _on_ladders(self, asked: Settings, variable: Variable, may_widen: bool) -> Self:
        """This plan with a net that is solved, unless its shape is too tight for that."""
        terms, plan = len(variable.terms), self
        if asked.hidden is None:
            if is_the_papers(variable) and self.aim >= _PAPERS_BEST and len(self.transfers) == 3:
                return self
            if terms > MAX_SOLVED_TERMS:
                raise InputError(
                    f'"{variable.name}" has {terms} terms, past the limit of {MAX_SOLVED_TERMS} '
                    "for the refined fit; use fewer, or use the exact terms"
                )
            transfers = tuple(asked.transfers or ("tansig", "purelin"))
            later = [terms] * (len(transfers) - 2)
            hidden = ladder_neurons(variable, self.aim), *later
            plan = replace(self, hidden=hidden, transfers=transfers)
        elif not self._has_room(variable):
            return self
        require_count("the first layer's size", plan.hidden[0], 1, MAX_SOLVED_NEURONS)
        plan = replace(plan, solves=True, widens=may_widen, trains=False)
        if not may_widen:
            with contextlib.suppress(InputError):  # a net that is too large to train is only solved
                return replace(plan, trains=True)._checked(1, terms)
        return plan

    def _has_room(self, variable: Variable) -> bool:
        """Whether the first layer can hold most of the ladders, and each later one every term."""
        first, *later = self.hidden
        if len(variable.terms) > min([MAX_SOLVED_TERMS, *later]):
            return False
        return first >= _ROOMY * ladder_neurons(variable, self.aim)

    def _checked(self, inputs: int, outputs: int) -> Self:
        shape = checked_shape([inputs, *self.hidden, outputs], self.transfers, self.cascade)
        if self.trains and isinstance(self.trainer, LevenbergMarquardt):
            from drivermodel.neural.marquardt import require_room  # SciPy is slow to import

            require_room(lay_out(*shape, self.cascade))
        return self

    @property
    def aim(self) -> float:
        """The worst error that ladders are built for. An mse is about a ninth of its square."""
        return max(min(self.tolerance, 3 * math.sqrt(self.goal)), self.noise, 1e-5)

    @property
    def name(self) -> str:
        """The trainer's name, or ``"refined"``."""
        return REFINED if self.refined else self.trainer.name

    @property
    def settings(self) -> Settings:
        """This plan as a user would ask for it, and as files keep it."""
        own = {field.name: getattr(self, field.name) for field in fields(Settings)}
        own |= {name: None for name in ("goal", "tolerance") if own[name] == math.inf}
        own |= {"trainer": None if self.refined else self.trainer, "samples": self.samples or None}
        return Settings(**own)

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
