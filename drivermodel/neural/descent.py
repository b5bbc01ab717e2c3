"""The first-order trainers' steps. An epoch takes microseconds, so whole bursts are compiled."""

import math
from typing import NamedTuple

import numpy as np

from drivermodel.base.arrays import Floats, Ints
from drivermodel.base.errors import InputError
from drivermodel.base.kernel import inline, kernel, subkernel
from drivermodel.base.lanes import WIDE, load, matrix_in, total, zeros
from drivermodel.neural import trainers
from drivermodel.neural.monitor import GOING, Monitor, copy, record
from drivermodel.neural.passes import Batch, measure_loss

_MOMENTUM, _ADAPTIVE, _RESILIENT, _CONJUGATE, _ONLINE = range(5)
_RULES = {
    trainers.GradientDescent: _MOMENTUM,  # with mc = 0
    trainers.Momentum: _MOMENTUM,
    trainers.AdaptiveRate: _ADAPTIVE,
    trainers.AdaptiveMomentum: _ADAPTIVE,
    trainers.Resilient: _RESILIENT,
    trainers.ScaledConjugateGradient: _CONJUGATE,
    trainers.Online: _ONLINE,
}
_ONLINE_WORK = 2_000_000  # samples times weights, in one call
_OPTIONS = sorted({option for kind in _RULES for option in kind().options})
_NUMBERS = np.dtype(
    [(name, np.float64) for name in (*_OPTIONS, "scale", "loss", "curvature", "lambda_bar")]
    + [("rule", np.int64), ("accepted", np.int64), ("position", np.int64), ("random", np.uint64)]
)


class _State(NamedTuple):
    batch: Batch
    numbers: np.void  # the options and running scalars, a _NUMBERS record
    weights: Floats
    gradient: Floats
    step: Floats  # the last step, Rprop's step sizes, or the conjugate direction
    trial: Floats
    other_gradient: Floats  # at the trial weights, or Rprop's previous one
    order: Ints  # of the samples, for the online rule


class Descent:
    """Runs a first-order trainer."""

    max_rate = math.inf

    def __init__(
        self, trainer: trainers.Trainer, batch: Batch, weights: Floats, scale: float, seed: int
    ) -> None:
        if type(trainer) not in _RULES:
            raise InputError(f"{trainer!r} is none of the trainers; their rules are compiled in")
        numbers = np.zeros(1, _NUMBERS)[0]
        for name, value in trainer.options.items():
            numbers[name] = value
        numbers["rule"] = rule = _RULES[type(trainer)]
        numbers["scale"], numbers["accepted"] = scale, True
        order = np.arange(len(batch.x) if rule == _ONLINE else 0)
        if rule == _ONLINE:
            numbers["random"] = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]
        gradient = np.empty_like(weights)
        numbers["loss"] = measure_loss(batch, weights, scale, gradient)
        if rule == _RESILIENT:
            step = np.full_like(weights, numbers["delta0"])
        else:
            step = -gradient * (1.0 if rule == _CONJUGATE else numbers["lr"])
        self._state = _State(
            batch, numbers, weights, gradient, step, weights.copy(), gradient.copy(), order
        )

    def advance(self, monitor: Monitor, epochs: int) -> int:
        """Record up to that many epochs, and return the stop that ended them."""
        return _advance(self._state, monitor, epochs)

    def effective_weights(self) -> None:
        return None


@kernel
def _advance(state: _State, monitor: Monitor, epochs: int) -> int:
    numbers, rule = state.numbers, state.numbers["rule"]
    for _ in range(epochs):
        if monitor.ledger["epoch"] < 0:
            pass  # epoch 0 is the untrained net
        elif rule == _RESILIENT:
            _resilient_step(state)
        elif rule == _CONJUGATE:
            _conjugate_step(state, monitor.ledger["epoch"] % len(state.weights) == 0)
        elif rule == _ONLINE:
            if not _online_steps(state):
                continue
        else:
            _momentum_step(state)
        rate = numbers["lambda_"] if rule == _CONJUGATE else numbers["lr"]
        rate = math.nan if rule == _RESILIENT else rate
        norm = math.sqrt(_dot(state.gradient, state.gradient))
        held_out, scale = 0.0, monitor.validation_scale
        if len(monitor.validation.x):
            held_out = measure_loss(monitor.validation, state.weights, scale, state.gradient[:0])
        stop = record(monitor, state.weights, numbers["loss"], norm, rate, held_out)
        if stop != GOING:
            return stop
    return GOING


@subkernel
def _dot(a: Floats, b: Floats) -> float:
    whole = len(a) - len(a) % WIDE
    left, right, sums = matrix_in(a, 0, 1, whole), matrix_in(b, 0, 1, whole), zeros(WIDE)
    for k in range(0, whole, WIDE):
        sums += load(left, 0, k, WIDE) * load(right, 0, k, WIDE)
    result: float = total(sums)
    for k in range(whole, len(a)):
        result += a[k] * b[k]
    return result


@subkernel
def _combine(p: float, a: Floats, q: float, b: Floats, out: Floats) -> None:
    """``out = p * a + q * b``."""
    for k in range(len(out)):
        out[k] = p * a[k] + q * b[k]


@inline
def _try(state: _State, length: float) -> float:
    """The loss at ``length`` times the step from here, leaving its gradient in the state."""
    _combine(1.0, state.weights, length, state.step, state.trial)
    return measure_loss(state.batch, state.trial, state.numbers["scale"], state.other_gradient)


@inline
def _accept(state: _State, loss: float) -> None:
    copy(state.trial, state.weights)
    copy(state.other_gradient, state.gradient)
    state.numbers["loss"] = loss


@inline
def _momentum_step(state: _State) -> None:
    numbers, mc = state.numbers, state.numbers["mc"]
    _combine(mc, state.step, -(1 - mc) * numbers["lr"], state.gradient, state.step)
    loss = _try(state, 1.0)
    if numbers["rule"] == _ADAPTIVE:
        if not loss <= numbers["max_perf_inc"] * numbers["loss"]:  # also true of NaN
            numbers["lr"] *= numbers["lr_dec"]
            _combine(0.0, state.gradient, -numbers["lr"], state.gradient, state.step)
            return
        if loss < numbers["loss"]:
            numbers["lr"] *= numbers["lr_inc"]
    _accept(state, loss)


@inline
def _resilient_step(state: _State) -> None:
    numbers, previous = state.numbers, state.other_gradient
    for k in range(len(state.weights)):
        sign = np.sign(state.gradient[k])
        agreement = sign * previous[k]
        factor = numbers["delt_dec"] if agreement < 0 else 1.0
        factor = numbers["delt_inc"] if agreement > 0 else factor
        state.step[k] = min(state.step[k] * factor, numbers["deltamax"])
        state.weights[k] -= sign * state.step[k]
        previous[k] = sign
    numbers["loss"] = measure_loss(state.batch, state.weights, numbers["scale"], state.gradient)


@inline
def _conjugate_step(state: _State, restart: bool) -> None:
    numbers, direction = state.numbers, state.step
    gradient, new_gradient = state.gradient, state.other_gradient
    damping, delta = numbers["lambda_"], numbers["curvature"]
    length_squared, slope = _dot(direction, direction), -_dot(direction, gradient)
    if slope == 0:  # nowhere to go along this direction
        _combine(0.0, gradient, -1.0, gradient, direction)
        return
    if numbers["accepted"]:  # measure the curvature along the new direction
        probe = numbers["sigma"] / math.sqrt(length_squared)
        _try(state, probe)
        delta = (_dot(direction, new_gradient) + slope) / probe
    delta += (damping - numbers["lambda_bar"]) * length_squared
    if delta <= 0:  # damp enough to make it positive
        raised = 2 * (damping - delta / length_squared)
        delta, damping = damping * length_squared - delta, raised

    loss = _try(state, slope / delta)
    quality = 2 * delta * (numbers["loss"] - loss) / slope**2 if math.isfinite(loss) else -1.0
    numbers["accepted"] = quality >= 0
    numbers["lambda_bar"] = 0.0 if quality >= 0 else damping
    if quality >= 0:
        beta = (_dot(new_gradient, new_gradient) - _dot(new_gradient, gradient)) / slope
        _combine(0.0 if restart else beta, direction, -1.0, new_gradient, direction)
        _accept(state, loss)
    if quality >= 0.75:
        damping /= 4
    elif quality < 0.25:
        damping += delta * (1 - quality) / _dot(direction, direction)
    numbers["lambda_"], numbers["curvature"] = min(damping, 1e100), delta


@inline
def _online_steps(state: _State) -> bool:
    """Go on through the samples. True at the end; a long pass takes several calls, for Ctrl-C."""
    numbers, batch, order = state.numbers, state.batch, state.order
    start = numbers["position"]
    stop = min(start + 1 + _ONLINE_WORK // len(state.weights), len(order))
    for k in range(start, stop):
        # A Fisher-Yates shuffle, drawing from the high bits of Knuth's congruential generator.
        numbers["random"] *= np.uint64(6364136223846793005)
        numbers["random"] += np.uint64(1442695040888963407)
        other = k + np.int64(numbers["random"] >> np.uint64(24)) % (len(order) - k)
        order[k], order[other] = order[other], order[k]
        one = slice(order[k], order[k] + 1)
        sample = Batch(batch.layout, batch.x[one], batch.t[one], batch.emphasis[one], batch.scratch)
        measure_loss(sample, state.weights, 0.5, state.gradient)
        _combine(1.0, state.weights, -numbers["lr"], state.gradient, state.weights)
    numbers["position"] = stop % len(order)
    if stop < len(order):
        return False
    numbers["loss"] = measure_loss(batch, state.weights, numbers["scale"], state.gradient)
    return True
