"""The one training loop."""

import math
from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from drivermodel.base.arrays import Floats
from drivermodel.base.columns import Values
from drivermodel.base.errors import InputError, require_count, require_number
from drivermodel.base.kernel import clock
from drivermodel.neural import trainers
from drivermodel.neural.descent import Descent
from drivermodel.neural.monitor import (
    DIVERGENCE,
    GRADIENT,
    LEDGER,
    LOSS,
    RATE,
    STOPS,
    VALIDATION,
    Monitor,
)
from drivermodel.neural.network import Network
from drivermodel.neural.objective import batch_of, loss_scale
from drivermodel.neural.passes import Batch
from drivermodel.neural.run import Interrupted, Run, Stop
from drivermodel.neural.trainers import Trainer

MAX_EPOCHS = 10**12
# Python hears Ctrl-C, the clock and the progress bar only between bursts of compiled epochs.
_BURST_SECONDS = 0.05

#: Told the epoch and its loss, about twenty times a second.
Progress = Callable[[int, float], None]


class _Stepper(Protocol):
    max_rate: float

    def effective_weights(self) -> float | None: ...

    def advance(self, monitor: Monitor, epochs: int) -> int: ...


def train(
    network: Network,
    x: Values,
    t: Values,
    trainer: Trainer | str = "trainlm",
    *,
    epochs: int = 1000,
    goal: float = 0.0,
    min_grad: float = 1e-10,
    time: float | None = None,
    loss: str = "mse",
    validation: tuple[Values, Values] | None = None,
    max_fail: int = 6,
    sample_weight: ArrayLike | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Run:
    """Train a copy of ``network`` to give the targets ``t`` for the inputs ``x``.

    It stops at the first of: a ``loss`` (``"mse"`` or ``"sse"``) of at most ``goal``; ``epochs``;
    ``time`` seconds; a gradient norm below ``min_grad``; ``mu`` above the trainer's ``mu_max``;
    ``max_fail`` epochs worse than the best on the ``validation`` pair; divergence. ``seed``
    shuffles the online trainer's samples. Ctrl-C raises ``Interrupted``, with the run so far.

    >>> net = Network.random([1, 5, 1], seed=0)
    >>> x = np.linspace(-1, 1, 21)
    >>> train(net, x, np.sin(3 * x), "trainlm", goal=1e-5).stop.value
    'goal'
    """
    rule = trainer if isinstance(trainer, Trainer) else trainers.trainer(trainer)
    seconds = math.inf if time in (None, math.inf) else require_number("time", time, least=0)
    batch = batch_of(network, x, t, sample_weight)
    monitor = _monitor(network, batch, loss, validation)
    ledger = monitor.ledger
    ledger["epochs"] = require_count("epochs", epochs, 0, MAX_EPOCHS)
    ledger["goal"] = require_number("goal", goal, least=0)
    ledger["min_grad"] = require_number("min_grad", min_grad, least=0)
    ledger["max_fail"] = require_count("max_fail", max_fail, 1, MAX_EPOCHS)
    seed = require_count("seed", seed, 0)
    stepper = _stepper(rule, batch, network.weights, loss_scale(loss, batch), seed)
    ledger["max_rate"] = stepper.max_rate

    stop, burst, elapsed = None, 1, 0.0
    try:
        stop = STOPS[stepper.advance(monitor, 1)]  # epoch 0
        started = clock()
        while stop is None and elapsed < seconds:
            monitor = _with_room(monitor, burst)
            stop = STOPS[stepper.advance(monitor, burst)]
            before, elapsed = elapsed, clock() - started
            fitting = burst * min(_BURST_SECONDS, seconds - elapsed) / (elapsed - before + 1e-9)
            burst = max(1, min(int(fitting), 50 * burst))
            if progress:
                progress(int(ledger["epoch"]), float(monitor.history[ledger["epoch"], LOSS]))
    except KeyboardInterrupt:
        if ledger["epoch"] < 0:
            raise
        run = _run(network, rule, loss, monitor, stepper, Stop.INTERRUPTED, elapsed)
        raise Interrupted(run) from None
    return _run(network, rule, loss, monitor, stepper, stop or Stop.TIME, elapsed)


def _stepper(rule: Trainer, batch: Batch, weights: Floats, scale: float, seed: int) -> _Stepper:
    if not isinstance(rule, trainers.LevenbergMarquardt):
        return Descent(rule, batch, weights, scale, seed)
    from drivermodel.neural import marquardt  # SciPy's LAPACK is slow to import

    match rule:
        case trainers.Geodesic():
            return marquardt.GeodesicMarquardt(rule, batch, weights, scale)
        case trainers.WeightDecay():
            return marquardt.DecayedMarquardt(rule, batch, weights, scale)
        case trainers.BayesianRegularization():
            return marquardt.BayesianMarquardt(rule, batch, weights, scale)
    return marquardt.Marquardt(rule, batch, weights, scale)


def _monitor(
    network: Network, batch: Batch, loss: str, validation: tuple[Values, Values] | None
) -> Monitor:
    if validation is None:
        held_out = batch._replace(x=batch.x[:0], t=batch.t[:0])
    elif isinstance(validation, tuple | list) and len(validation) == 2:
        held_out = batch_of(network, *validation, role="validation ")
    else:
        raise InputError("validation must be a pair (x, t)")
    ledger = np.zeros(1, LEDGER)[0]
    ledger["epoch"] = -1
    # A trained net's loss is so low that an ordinary first step can multiply it by a million.
    ledger["harmless"] = 100 * loss_scale(loss, batch) * np.einsum("ij,ij", batch.t, batch.t)
    history, scale = np.empty((1024, 4)), loss_scale(loss, held_out)
    return Monitor(ledger, history, network.weights, network.weights, held_out, scale)


def _with_room(monitor: Monitor, epochs: int) -> Monitor:
    """The monitor, with a history long enough for that many more epochs."""
    recorded = int(monitor.ledger["epoch"]) + 1
    if recorded + epochs <= len(monitor.history):
        return monitor
    history = np.empty((2 * (recorded + epochs), 4))
    history[:recorded] = monitor.history[:recorded]
    return monitor._replace(history=history)


def _run(
    network: Network,
    rule: Trainer,
    loss: str,
    monitor: Monitor,
    stepper: _Stepper,
    stop: Stop,
    seconds: float,
) -> Run:
    ledger, validated = monitor.ledger, len(monitor.validation.x) > 0
    history = monitor.history[: ledger["epoch"] + 1]
    keep_best = validated or stop == Stop.DIVERGED
    reason = _reason(stop, loss, ledger, history, seconds)
    return Run(
        network=network.with_weights(monitor.best if keep_best else monitor.latest),
        error=float(history[ledger["best_epoch"] if keep_best else -1, LOSS]),
        stop=stop,
        message=f"stopped at epoch {ledger['epoch']}: {reason}",
        trainer=rule.name,
        loss=loss,
        goal=float(ledger["goal"]),
        seconds=seconds,
        errors=history[:, LOSS].copy(),
        gradients=history[:, GRADIENT].copy(),
        rates=history[:, RATE].copy(),
        validation_errors=history[:, VALIDATION].copy() if validated else None,
        gamma=stepper.effective_weights(),
    )


def _reason(stop: Stop, loss: str, ledger: np.void, history: Floats, seconds: float) -> str:
    """The value that ended a run, its threshold, and what to do about it."""
    error, kept = f"{loss} {history[-1, LOSS]:.3g}", f"kept the net of epoch {ledger['best_epoch']}"
    match stop:
        case Stop.GOAL:
            return f"{error} reached the goal {ledger['goal']:g}"
        case Stop.EPOCHS:
            goal = (
                f", above the goal {ledger['goal']:g}; allow more epochs" if ledger["goal"] else ""
            )
            return f"the epoch limit, with {error}{goal}"
        case Stop.TIME:
            return f"the time limit, after {seconds:.3g} s, with {error}"
        case Stop.MIN_GRAD:
            return (
                f"the gradient {history[-1, GRADIENT]:.3g} fell below min_grad "
                f"{ledger['min_grad']:g}, so {error} is a minimum or a plateau"
            )
        case Stop.MU_MAX:
            return (
                f"mu {history[-1, RATE]:.3g} passed mu_max {ledger['max_rate']:g}, so no step "
                f"lowers {error}; if that is too high, try another seed"
            )
        case Stop.VALIDATION:
            return f"the validation error was above its best {ledger['failures']} times; {kept}"
        case Stop.DIVERGED:
            return (
                f"diverged, as {error} is not within {DIVERGENCE:g} times the first; {kept}; "
                "take smaller steps, or scale the data"
            )
    return f"interrupted, with {error}"
