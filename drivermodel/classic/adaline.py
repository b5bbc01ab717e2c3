"""Widrow and Hoff's adaptive linear neuron."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.columns import Values
from drivermodel.base.errors import require_number
from drivermodel.neural.network import Network
from drivermodel.neural.run import Run
from drivermodel.neural.samples import pairs
from drivermodel.neural.trainers import GradientDescent, Online
from drivermodel.neural.training import train


@dataclass(frozen=True, eq=False)
class Adaline:
    """A linear layer that descends to the least-squares solution.

    ``run`` holds the sse of each epoch, and says why training stopped. Inputs of very different
    sizes, or far from zero, slow the descent, so centre and scale them first.

    >>> line = Adaline.fit([0, 1, 2], [1, 3, 5])
    >>> line.weights.round(6).tolist(), line.bias.round(6).tolist()
    ([[2.0]], [1.0])
    """

    run: Run
    lr: float

    @classmethod
    def fit(
        cls,
        x: Values,
        t: Values,
        *,
        lr: float | None = None,
        epochs: int = 10_000,
        goal: float = 0.0,
        online: bool = False,
        seed: int = 0,
    ) -> Self:
        """From zero weights, add ``lr * (target - output) * x``, until the sse is ``goal``.

        The additions are summed over a pass or, if ``online``, made after each sample, in an order
        from ``seed``. ``lr`` defaults to ``0.9999 / max eigenvalue of X'X`` (MATLAB's
        ``maxlinlr``), where ``X`` has a column of ones; past twice that, batch descent diverges.
        """
        inputs, targets = pairs(x, t)
        if lr is None:
            design = np.column_stack([inputs, np.ones(len(inputs))])
            lr = 0.9999 * float(np.linalg.norm(design, 2)) ** -2
        lr = require_number("lr", lr, above=0)
        units = targets.shape[1]
        zero = Network([(np.zeros((units, inputs.shape[1])), np.zeros(units))], ["purelin"])
        rule = Online(lr) if online else GradientDescent(lr / 2)  # the sse's gradient is 2 e x
        run = train(zero, inputs, targets, rule, epochs=epochs, goal=goal, loss="sse", seed=seed)
        return cls(run, lr)

    @property
    def weights(self) -> Floats:
        """Units x inputs."""
        return self.run.network.layers[0][0]

    @property
    def bias(self) -> Floats:
        """One for each unit."""
        return self.run.network.layers[0][1]

    def __call__(self, x: Values) -> Floats:
        """Outputs, ``(samples, units)``."""
        return self.run.network(x)
