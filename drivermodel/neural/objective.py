"""A net's loss on samples, as a function of its weights."""

import numpy as np
from numpy.typing import ArrayLike

from drivermodel.base.arrays import Floats, as_floats, require_finite, require_paired
from drivermodel.base.columns import Values
from drivermodel.base.errors import InputError, require_choice
from drivermodel.neural.layout import scratch_size, signal_count
from drivermodel.neural.network import Network
from drivermodel.neural.passes import Batch, measure_loss
from drivermodel.neural.samples import finite_rows

LOSSES = ("mse", "sse")


def batch_of(
    network: Network,
    x: Values,
    t: Values,
    sample_weight: ArrayLike | None = None,
    role: str = "",
) -> Batch:
    """Checked samples for ``network``; ``role`` tells validation data apart in messages."""
    inputs = finite_rows(f"{role}x", x, network.sizes[0], network.named_inputs)
    targets = finite_rows(f"{role}t", t, network.sizes[-1], network.named_outputs)
    require_paired(inputs, targets, role)
    emphasis = np.empty(0)
    if sample_weight is not None:
        given = require_finite("sample_weight", as_floats("sample_weight", sample_weight))
        if given.shape != (len(inputs),) or given.min() < 0:
            raise InputError(f"sample_weight needs {len(inputs)} numbers, none negative")
        emphasis = np.sqrt(given)
    scratch = np.empty(scratch_size(2 * signal_count(network.layout) + 1))
    return Batch(network.layout, inputs, targets, emphasis, scratch)


def loss_scale(loss: str, batch: Batch) -> float:
    """What turns the sum of squared errors into that loss."""
    return 1 / max(batch.t.size, 1) if require_choice("loss", loss, LOSSES) == "mse" else 1.0


def loss_and_gradient(
    network: Network, x: Values, t: Values, loss: str = "mse"
) -> tuple[float, Floats]:
    """The loss, and its gradient by ``network.weights``, from one pass of back-propagation.

    >>> line = Network([([[2.0]], [0.0])], ["purelin"])
    >>> loss_and_gradient(line, [3], [5], "sse")
    (1.0, array([2., 6.]))
    """
    batch, weights = batch_of(network, x, t), network.weights
    gradient = np.empty_like(weights)
    return measure_loss(batch, weights, loss_scale(loss, batch), gradient), gradient
