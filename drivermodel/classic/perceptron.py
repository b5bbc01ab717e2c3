"""Rosenblatt's perceptron."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from drivermodel.base.arrays import Floats, as_floats, require_finite
from drivermodel.base.columns import Values
from drivermodel.base.errors import InputError, require_count
from drivermodel.base.kernel import inline, kernel
from drivermodel.neural.samples import finite_rows, frozen, pairs, table


@dataclass(frozen=True, eq=False, init=False)
class Perceptron:
    """A layer of threshold units: 1 where ``weights @ x + bias >= 0``, and 0 elsewhere.

    >>> unit = Perceptron.fit([[2, 2], [1, -2], [-2, 2], [-1, 1]], [0, 1, 0, 1])
    >>> unit.weights.tolist(), unit.bias.tolist(), unit.converged
    ([[-2.0, -3.0]], [1.0], True)
    >>> Perceptron([[1, 1]], [-2])([[0, 1], [1, 1]]).tolist()  # AND, set by hand
    [[0.0], [1.0]]
    """

    weights: Floats
    bias: Floats
    #: The wrong outputs met in each pass of training.
    mistakes: tuple[int, ...] = field(repr=False)

    def __init__(self, weights: ArrayLike, bias: ArrayLike, mistakes: tuple[int, ...] = ()) -> None:
        biases = table("bias", as_floats("bias", bias).ravel()).ravel()
        matrix = require_finite("weights", np.atleast_2d(as_floats("weights", weights)))
        if matrix.ndim != 2 or len(matrix) != len(biases) or matrix.size == 0:
            raise InputError(
                f"weights has shape {matrix.shape}, but its {len(biases)} biases call for "
                f"({len(biases)}, inputs)"
            )
        vars(self).update(weights=frozen(matrix), bias=frozen(biases), mistakes=mistakes)

    @classmethod
    def fit(cls, x: Values, t: Values, *, epochs: int = 1000) -> Self:
        """From zero weights, sample by sample, add ``(target - output) * x``.

        It stops after a pass without a mistake, which comes only if a plane separates the
        classes, or else after ``epochs`` passes; ``converged`` says which.
        """
        inputs, targets = pairs(x, t)
        if (odd := targets[(targets != 0) & (targets != 1)]).size:
            raise InputError(f"t holds {odd[0]:g}, but a perceptron's targets are 0 and 1")
        weights, bias = np.zeros((targets.shape[1], inputs.shape[1])), np.zeros(targets.shape[1])
        by_unit, mistakes = np.ascontiguousarray(targets.T), []
        for _ in range(require_count("epochs", epochs)):
            mistakes.append(_one_pass(inputs, by_unit, weights, bias))
            if mistakes[-1] == 0:
                break
        return cls(weights, bias, tuple(mistakes))

    @property
    def converged(self) -> bool:
        """Whether training ended with every sample right."""
        return self.mistakes[-1:] == (0,)

    def __call__(self, x: Values) -> Floats:
        """Outputs, ``(samples, units)``."""
        rows = finite_rows("x", x, self.weights.shape[1])
        out = np.empty((len(rows), len(self.bias)))
        _fire_all(rows, as_floats("weights", self.weights), as_floats("bias", self.bias), out)
        return out


@inline
def _fires(x: Floats, n: int, weights: Floats, bias: Floats, unit: int) -> bool:
    """Training and use share this sum, so they round a sample on the boundary the same way."""
    net = bias[unit]
    for i in range(x.shape[1]):
        net += weights[unit, i] * x[n, i]
    return bool(net >= 0)


@kernel
def _fire_all(x: Floats, weights: Floats, bias: Floats, out: Floats) -> None:
    for n in range(len(x)):
        for unit in range(len(bias)):
            out[n, unit] = _fires(x, n, weights, bias, unit)


@kernel
def _one_pass(x: Floats, targets: Floats, weights: Floats, bias: Floats) -> int:
    mistakes = 0
    for unit in range(len(bias)):
        for n in range(len(x)):
            error = targets[unit, n] - _fires(x, n, weights, bias, unit)
            if error != 0:
                mistakes += 1
                bias[unit] += error
                for i in range(x.shape[1]):
                    weights[unit, i] += error * x[n, i]
    return mistakes
