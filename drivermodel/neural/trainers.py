"""The trainers. Each is a small value that holds its own options, under MATLAB's names.

In the equations ``w`` holds all weights and ``g`` is the gradient of the loss.
"""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

from drivermodel.base.errors import InputError, require_choice, require_number, suggest

_POSITIVE, _SHRINKS, _GROWS = {"above": 0}, {"above": 0, "below": 1}, {"above": 1}
_LIMITS: dict[str, dict[str, int]] = {
    "mc": {"least": 0, "below": 1},
    "decay": {"least": 0},
    "lr_inc": {"least": 1},
    "max_perf_inc": {"least": 1},
    "lr_dec": _SHRINKS,
    "delt_inc": _GROWS,
    "delt_dec": _SHRINKS,
    "mu_inc": _GROWS,
    "mu_dec": _SHRINKS,
}


@dataclass(frozen=True)
class Trainer:
    """A rule that changes the weights once an epoch; ``train`` runs it."""

    name: ClassVar[str]

    def __post_init__(self) -> None:
        for option, value in self.options.items():
            checked = require_number(option, value, **_LIMITS.get(option, _POSITIVE))
            object.__setattr__(self, option, checked)

    @property
    def options(self) -> dict[str, float]:
        """Its options by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


@dataclass(frozen=True)
class GradientDescent(Trainer):
    """Plain back-propagation (MATLAB's ``traingd``): ``w -= lr * g``."""

    name = "traingd"
    lr: float = 0.01


@dataclass(frozen=True)
class Momentum(Trainer):
    """Gradient descent with momentum (MATLAB's ``traingdm``).

    ``step = mc * step - (1 - mc) * lr * g``, starting from a plain step.
    """

    name = "traingdm"
    lr: float = 0.01
    mc: float = 0.9


@dataclass(frozen=True)
class AdaptiveRate(Trainer):
    """Gradient descent with an adaptive learning rate (MATLAB's ``traingda``).

    A step that multiplies the loss by more than ``max_perf_inc`` is dropped, and ``lr`` is
    multiplied by ``lr_dec``. One that lowers the loss multiplies ``lr`` by ``lr_inc``.
    """

    name = "traingda"
    lr: float = 0.01
    lr_inc: float = 1.05
    lr_dec: float = 0.7
    max_perf_inc: float = 1.04


@dataclass(frozen=True)
class AdaptiveMomentum(AdaptiveRate):
    """``Momentum``'s step under ``AdaptiveRate``'s test (MATLAB's ``traingdx``).

    After a dropped step the momentum starts again from a plain step.
    """

    name = "traingdx"
    mc: float = 0.9


@dataclass(frozen=True)
class Online(Trainer):
    """The delta rule: a step after every sample, down the gradient of its ``0.5 * sum(e**2)``.

    An epoch is one pass over the samples, in an order shuffled from the seed of ``train``.
    """

    name = "online"
    lr: float = 0.01


@dataclass(frozen=True)
class Resilient(Trainer):
    """Rprop (Riedmiller and Braun 1993; MATLAB's ``trainrp``): ``w -= delta * sign(g)``.

    Each weight's ``delta`` starts at ``delta0``. It grows by ``delt_inc``, up to ``deltamax``,
    while its gradient keeps its sign, and shrinks by ``delt_dec`` when the sign flips.
    """

    name = "trainrp"
    delta0: float = 0.07
    delt_inc: float = 1.2
    delt_dec: float = 0.5
    deltamax: float = 50.0


@dataclass(frozen=True)
class ScaledConjugateGradient(Trainer):
    """Conjugate gradients without a line search (Møller 1993; MATLAB's ``trainscg``).

    ``sigma`` is the length of the probe that measures curvature. ``lambda_``, which is MATLAB's
    ``lambda``, is the first damping.
    """

    name = "trainscg"
    sigma: float = 5e-5
    lambda_: float = 5e-7


@dataclass(frozen=True)
class LevenbergMarquardt(Trainer):
    """Damped Gauss-Newton steps (Hagan and Menhaj 1994; MATLAB's ``trainlm``).

    ``(J'J + mu I) step = -J'e``. If the step lowers the loss, ``mu`` is multiplied by ``mu_dec``;
    otherwise by ``mu_inc``, and the step is tried again. ``J'J`` is not divided by the number of
    errors, and the gradient norm that a run records is that of ``J'e``.
    """

    name = "trainlm"
    mu: float = 1e-3
    mu_dec: float = 0.1
    mu_inc: float = 10.0
    mu_max: float = 1e10


@dataclass(frozen=True)
class Geodesic(LevenbergMarquardt):
    """Levenberg-Marquardt with geodesic acceleration (Transtrum and Sethna 2012).

    A second solve with the same factor bends each step along the curved valley of the loss.
    In a one-input net, the first layer is damped in a way that suits steep neurons. The refined fit
    is built on this trainer.
    """

    name = "geodesic"
    mu_dec: float = 0.5
    mu_inc: float = 3.0


@dataclass(frozen=True)
class WeightDecay(LevenbergMarquardt):
    """Levenberg-Marquardt on ``sse + decay * |w|**2``. ``learn`` chooses ``decay`` for it."""

    name = "weight decay"
    decay: float = 0.01


@dataclass(frozen=True)
class BayesianRegularization(LevenbergMarquardt):
    """Levenberg-Marquardt on ``beta * sse + alpha * |w|**2`` (MATLAB's ``trainbr``).

    After each step ``alpha`` and ``beta`` are renewed from ``gamma``, the number of weights that
    the data determine (MacKay 1992; Foresee and Hagan 1997). Ending on ``mu_max`` is normal.
    """

    name = "trainbr"
    mu: float = 0.005


TRAINERS: dict[str, type[Trainer]] = {
    kind.name: kind
    for kind in (
        GradientDescent,
        Momentum,
        AdaptiveRate,
        AdaptiveMomentum,
        Online,
        Resilient,
        ScaledConjugateGradient,
        LevenbergMarquardt,
        Geodesic,
        BayesianRegularization,
    )
} | {
    "bp": GradientDescent,
    "momentum": Momentum,
    "adaptive": AdaptiveRate,
    "lm": LevenbergMarquardt,
}


def trainer(name: str, /, **options: Any) -> Trainer:
    """A trainer by MATLAB's names for it and its options, or by the paper's name for it.

    >>> trainer("momentum", lr=0.05)
    Momentum(lr=0.05, mc=0.9)
    """
    kind = TRAINERS[require_choice("trainer", str(name).lower(), TRAINERS)]
    valid = {option.rstrip("_"): option for option in kind().options}  # Python reserves "lambda"
    for option in options:
        if option.rstrip("_") not in valid:
            raise InputError(f'{kind.name} has no option "{option}"; {suggest(option, valid)}')
    return kind(**{valid[option.rstrip("_")]: value for option, value in options.items()})
