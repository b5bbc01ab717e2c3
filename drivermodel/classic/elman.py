"""Elman's simple recurrent network."""

import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.columns import Values
from drivermodel.base.errors import InputError, require_count
from drivermodel.base.kernel import kernel
from drivermodel.neural.monitor import DIVERGENCE
from drivermodel.neural.network import Network
from drivermodel.neural.objective import loss_and_gradient
from drivermodel.neural.samples import finite_rows, frozen, pairs
from drivermodel.neural.trainers import Momentum

# Recurrent weights start this much below Nguyen and Widrow's, so that the state fades.
_FADING = 0.3


@dataclass(frozen=True, eq=False)
class Elman:
    """``h(t) = tansig(W x(t) + U h(t-1) + b)`` from a zero state, and a linear output layer.

    ``network`` is one time step: it reads ``x(t)`` and then ``h(t-1)``, the context. The rows of
    ``x`` and ``t`` are the steps of one sequence.

    >>> bits = np.random.default_rng(0).integers(0, 2, 100)
    >>> echo = Elman.fit(bits, np.r_[0, bits[:-1]])  # learns to repeat the previous bit
    >>> (echo([0, 1, 1, 0, 0, 1, 0])[1:, 0] > 0.5).astype(int).tolist()
    [0, 1, 1, 0, 0, 1]
    """

    network: Network
    #: The mse of each epoch of training.
    errors: Floats = field(default_factory=lambda: np.empty(0), repr=False)

    def __post_init__(self) -> None:
        net = self.network
        if net.transfers != ("tansig", "purelin") or net.cascade or net.sizes[0] <= net.sizes[1]:
            raise InputError(
                f"an Elman net is tansig-purelin, and reads its inputs and then its context: {net}"
            )

    @classmethod
    def fit(
        cls,
        x: Values,
        t: Values,
        *,
        hidden: int = 8,
        lr: float = 0.05,
        mc: float = 0.9,
        epochs: int = 1000,
        seed: int = 0,
    ) -> Self:
        """Descend with momentum on Elman's (1990) gradient, which takes the context for an input.

        That gradient looks back one step only, so the error may rise again: the net returned is
        the best seen. Targets should be of the order of 1.
        """
        inputs, targets = pairs(x, t)
        rule = Momentum(lr, mc)
        net = _initial(inputs, require_count("hidden", hidden), targets.shape[1], seed)
        errors: list[float] = []
        best, least = net, math.inf
        for epoch in range(require_count("epochs", epochs, 0) + 1):
            error, gradient = loss_and_gradient(net, _with_context(net, inputs), targets)
            errors.append(error)
            if not (math.isfinite(error) and error <= DIVERGENCE * errors[0]):
                raise InputError(f"training diverged at epoch {epoch}; lower lr, or scale the data")
            if error < least:
                best, least = net, error
            if epoch == 0:
                step = -rule.lr * gradient
            step = rule.mc * step - (1 - rule.mc) * rule.lr * gradient
            net = net.with_weights(net.weights + step)
        return cls(best, frozen(np.array(errors)))

    def __call__(self, x: Values) -> Floats:
        """Outputs, ``(steps, outputs)``, for one sequence."""
        signals, hidden, _ = self.network.sizes
        return self.network(_with_context(self.network, finite_rows("x", x, signals - hidden)))


def _initial(x: Floats, hidden: int, outputs: int, seed: int) -> Network:
    ranges = [*zip(x.min(axis=0), x.max(axis=0), strict=True), *[(-1, 1)] * hidden]
    net = Network.random([len(ranges), hidden, outputs], input_range=ranges, seed=seed)
    (weights, bias), output_layer = net.layers
    weights[:, -hidden:] *= _FADING
    return Network([(weights, bias), output_layer], net.transfers)


def _with_context(net: Network, x: Floats) -> Floats:
    """The rows ``x(t), h(t-1)``."""
    weights, bias = net.layers[0]
    rows = np.hstack([x, np.zeros((len(x), len(bias)))])
    _fill_context(weights, bias, rows)
    return rows


@kernel
def _fill_context(weights: Floats, bias: Floats, rows: Floats) -> None:
    hidden, signals = weights.shape
    for step in range(len(rows) - 1):
        for unit in range(hidden):
            net = bias[unit]
            for i in range(signals):
                net += weights[unit, i] * rows[step, i]
            rows[step + 1, signals - hidden + unit] = math.tanh(net)
