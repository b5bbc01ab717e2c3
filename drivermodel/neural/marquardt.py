"""The Levenberg-Marquardt family's steps. The heavy parts are compiled, and this is the logic."""

import contextlib
import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.linalg.blas import dsymv
from threadpoolctl import ThreadpoolController

from drivermodel.base.arrays import Floats
from drivermodel.base.columns import Values
from drivermodel.base.errors import InputError
from drivermodel.neural.cholesky import Cholesky
from drivermodel.neural.curvature import Curvature, curvature_bytes
from drivermodel.neural.layout import Layout, weights_in
from drivermodel.neural.monitor import GOING, Monitor, record
from drivermodel.neural.network import Network
from drivermodel.neural.objective import batch_of
from drivermodel.neural.passes import Batch, measure_loss, predict
from drivermodel.neural.trainers import LevenbergMarquardt

MAX_GIGABYTES = 2.0
_MU_FLOOR = 1e-20
_NOTHING = np.empty(0)


def require_room(layout: Layout) -> None:
    """Refuse a net whose ``J'J`` would be past the memory limit."""
    if (gigabytes := curvature_bytes(layout) / 1e9) > MAX_GIGABYTES:
        weights = weights_in(layout)
        raise InputError(
            f"Levenberg-Marquardt on {weights:,} weights needs {gigabytes:,.1f} GB of memory, past "
            f"the limit of {MAX_GIGABYTES:g} GB; use a smaller net, or trainscg or trainrp"
        )


def normal_equations(network: Network, x: Values, t: Values) -> tuple[Floats, Floats]:
    """``J'J`` and ``J'e``, where ``J`` is the Jacobian of the errors by ``network.weights``."""
    solver = Marquardt(LevenbergMarquardt(), batch_of(network, x, t), network.weights, 1.0)
    upper = np.triu(solver.curvature.at(solver.weights))
    return upper + np.triu(upper, 1).T, solver.gradient


@functools.cache
def _thread_pools() -> Any:
    return ThreadpoolController().select(user_api="blas")


@contextlib.contextmanager
def _repeatable() -> Iterator[None]:
    """One BLAS thread, because sums split over several round differently on each machine."""
    with _thread_pools().limit(limits=1), np.errstate(all="ignore"):  # an overflow is a failed try
        yield


class Marquardt:
    """Lowers the sum of squared errors."""

    def __init__(
        self, trainer: LevenbergMarquardt, batch: Batch, weights: Floats, scale: float
    ) -> None:
        require_room(batch.layout)
        self.trainer, self.batch, self.scale = trainer, batch, scale
        self.mu, self.max_rate = trainer.mu, trainer.mu_max
        self.curvature = Curvature(batch, len(weights))
        self._factor = Cholesky(len(weights))
        self._metric = np.array([np.ones_like(weights), np.zeros_like(weights)])  # the identity
        self.weights = weights
        self.sse, self.gradient = self._measure(weights)

    def advance(self, monitor: Monitor, epochs: int) -> int:
        """Record up to that many epochs, and return the stop that ended them."""
        with _repeatable():
            for _ in range(epochs):
                if monitor.ledger["epoch"] >= 0:  # epoch 0 is the untrained net
                    self._step()
                norm = math.sqrt((slope := self._slope()) @ slope)
                held_out = 0.0
                if len(monitor.validation.x):
                    scale = monitor.validation_scale
                    held_out = measure_loss(monitor.validation, self.weights, scale, _NOTHING)
                stop = record(monitor, self.weights, self.sse * self.scale, norm, self.mu, held_out)
                if stop != GOING:
                    return stop
        return GOING

    def effective_weights(self) -> float | None:
        return None

    def _step(self) -> None:
        self._search(self.curvature.at(self.weights))

    def _search(self, matrix: Floats) -> bool:
        """Raise ``mu`` until a step lowers the cost, and take it. False if none does."""
        cost = self._cost(self.sse, self.weights)
        while self.mu <= self.max_rate:
            step = self._propose(matrix)
            if step is not None:
                trial = self.weights + step
                sse, gradient = self._measure(trial)
                if self._cost(sse, trial) < cost:
                    self.weights, self.sse, self.gradient = trial, sse, gradient
                    self.mu = max(self.mu * self.trainer.mu_dec, _MU_FLOOR)
                    return True
            self.mu *= self.trainer.mu_inc
        return False

    def _propose(self, matrix: Floats) -> Floats | None:
        return self._factor.solve(-self.gradient) if self._factorise(matrix, self.mu) else None

    def _cost(self, sse: float, weights: Floats) -> float:
        return sse

    def _slope(self) -> Floats:
        """Half the gradient of the cost."""
        return self.gradient

    def _measure(self, weights: Floats, batch: Batch | None = None) -> tuple[float, Floats]:
        """The sum of squared errors, and ``J'e``."""
        gradient = np.empty_like(weights)
        return 2 * measure_loss(batch or self.batch, weights, 0.5, gradient), gradient

    def _factorise(self, matrix: Floats, damping: float) -> bool:
        return self._factor.factorise(matrix, damping, self._metric)


class GeodesicMarquardt(Marquardt):
    """Adds to each step half its acceleration, from the outputs' second derivative along it.

    Plain damping freezes steep neurons: a weight of 10,000 must change by thousands, in step with
    its bias, to matter. So in a one-input net each first-layer neuron's step is measured in its
    own frame, as the change of its net input at its centre and the relative change of its weight.
    Those steps are damped more, so that the neurons stay put while the later layers settle.
    """

    _PROBE = 0.1
    _MAX_BEND = 0.75
    _STIFFNESS = 100

    def __init__(
        self, trainer: LevenbergMarquardt, batch: Batch, weights: Floats, scale: float
    ) -> None:
        super().__init__(trainer, batch, weights, scale)
        framed = batch.layout[0]["neurons"] if batch.x.shape[1] == 1 else 0
        self._biases = 2 * np.arange(framed)  # each is followed by its neuron's one weight
        self._range = batch.x.min(), batch.x.max()

    def _step(self) -> None:
        b, w = self._biases, self._biases + 1
        centre = np.fmin(
            np.fmax(-self.weights[b] / self.weights[w], self._range[0]), self._range[1]
        )
        diagonal, beside = self._metric
        diagonal[b], beside[b] = self._STIFFNESS, self._STIFFNESS * centre
        diagonal[w] = self._STIFFNESS * (centre**2 + 1 / (1 + self.weights[w] ** 2))
        super()._step()

    def _squared_length(self, step: Floats) -> float:
        diagonal, beside = self._metric
        return float(step @ (diagonal * step) + 2 * step[1:] @ (beside * step)[:-1])

    def _propose(self, matrix: Floats) -> Floats | None:
        velocity = super()._propose(matrix)
        if velocity is None:
            return None
        batch, h = self.batch, self._PROBE
        ahead = np.empty_like(batch.t)
        predict(batch.layout, self.weights + h * velocity, batch.x, _NOTHING, batch.scratch, ahead)
        # With the outputs a little way ahead as targets, -J'e is J' times their change.
        change = -self._measure(self.weights, batch._replace(t=ahead))[1]
        acceleration = self._factor.solve(
            -2 / h * (change / h - dsymv(1.0, matrix.T, velocity, lower=1))
        )
        gentle = self._squared_length(2 * acceleration) <= self._squared_length(
            self._MAX_BEND * velocity
        )
        return velocity + acceleration / 2 if gentle else None


class DecayedMarquardt(Marquardt):
    """Lowers ``beta * sse + alpha * |w|**2``."""

    def __init__(
        self, trainer: LevenbergMarquardt, batch: Batch, weights: Floats, scale: float
    ) -> None:
        super().__init__(trainer, batch, weights, scale)
        self._alpha, self._beta = trainer.options.get("decay", 1.0), 1.0

    def effective_weights(self) -> float | None:
        with _repeatable():
            return self._determined(self.curvature.at(self.weights))

    def _determined(self, matrix: Floats) -> float | None:
        """How many weights the data determine, rather than the penalty."""
        decay = self._alpha / self._beta
        if not self._factorise(matrix, decay):
            return None
        return max(len(self.weights) - decay * self._factor.inverse_trace(), 0.0)

    def _propose(self, matrix: Floats) -> Floats | None:
        damping = (self._alpha + self.mu) / self._beta
        return (
            self._factor.solve(-self._slope() / self._beta)
            if self._factorise(matrix, damping)
            else None
        )

    def _cost(self, sse: float, weights: Floats) -> float:
        return self._beta * sse + self._alpha * float(weights @ weights)

    def _slope(self) -> Floats:
        return self._beta * self.gradient + self._alpha * self.weights


class BayesianMarquardt(DecayedMarquardt):
    """Renews ``alpha`` and ``beta`` after each step.

    While the fit is still poor, the data look like noise, and the factors can shrink the net to a
    line or to nothing. The run then starts over, once, with a few lightly regularised steps.
    """

    _LIGHT_STEPS, _LIGHT_SHARE = 5, 1e-3

    def __init__(
        self, trainer: LevenbergMarquardt, batch: Batch, weights: Floats, scale: float
    ) -> None:
        super().__init__(trainer, batch, weights, scale)
        self._start = weights
        self._may_start_over = len(batch.layout) > 1
        self._begin(light=False)

    def effective_weights(self) -> float:
        return self.gamma

    def _begin(self, light: bool) -> None:
        self.weights, self.mu = self._start, self.trainer.mu
        self.sse, self.gradient = self._measure(self.weights)
        self._matrix = self.curvature.at(self.weights)
        self.gamma = float(len(self.weights))
        self._alpha, self._beta = 1.0, 1.0
        self._weigh_evidence()
        self._alpha *= self._LIGHT_SHARE if light else 1.0
        self._steps_held = self._LIGHT_STEPS if light else 0

    def _step(self) -> None:
        in_a_line = (self.batch.x.shape[1] + 1) * self.batch.t.shape[1]
        if self._may_start_over and self.gamma < in_a_line + 0.5:
            self._may_start_over = False
            self._begin(light=True)
        if not self._search(self._matrix):
            return
        self._matrix = self.curvature.at(self.weights)
        self._steps_held -= 1
        if self._steps_held < 0 and (gamma := self._determined(self._matrix)) is not None:
            self.gamma = gamma
            self._weigh_evidence()

    def _weigh_evidence(self) -> None:
        """Renew each factor that has a positive estimate."""
        size, spare = float(self.weights @ self.weights), self.batch.t.size - self.gamma
        if self.gamma > 0 and size > 0:
            self._alpha = self.gamma / (2 * size)
        if spare > 0 and self.sse > 0:
            self._beta = spare / (2 * self.sse)
