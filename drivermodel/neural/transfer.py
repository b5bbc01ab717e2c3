"""Transfer functions: one record for each, and its formula and slope for the kernels."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.exponential import logistic, tanh
from drivermodel.base.kernel import subkernel
from drivermodel.base.lanes import LONG, WIDE, if_less, load, store

Curve = Callable[[Floats], Floats]


@dataclass(frozen=True, kw_only=True)
class Transfer:
    """All that is known of a function from a neuron's net input ``z`` to its output ``a``.

    It is smooth, or else straight between corners.
    """

    formula: Curve
    #: The derivative by ``z``, written in terms of ``a``.
    slope: Curve
    #: The lowest and the highest output.
    limits: tuple[float, float]
    #: The net inputs that Nguyen-Widrow spreads over the data; ``None`` leaves weights as drawn.
    active: tuple[float, float] | None
    #: The formula for C and MATLAB alike. ``if_less(a, b, p, q)`` is ``p if a < b else q``.
    text: str
    #: The ONNX operator, and its constant inputs.
    onnx: tuple[str, *tuple[float, ...]]
    #: For a function of straight pieces, the net inputs at which they meet.
    corners: tuple[float, ...] = ()
    #: For a smooth function: the second derivative in terms of ``a``, and a bound on the size of
    #: the third wherever ``z`` is at least a given distance from 0.
    bends: tuple[Curve, Curve] | None = None

    @property
    def is_linear(self) -> bool:
        return not (self.corners or self.bends)


TRANSFERS = {
    "purelin": Transfer(
        formula=lambda z: z,
        slope=np.ones_like,
        limits=(-math.inf, math.inf),
        active=None,
        text="z",
        onnx=("Identity",),
    ),
    "tansig": Transfer(
        formula=np.tanh,
        slope=lambda a: 1 - a * a,
        limits=(-1.0, 1.0),
        active=(-2.0, 2.0),
        text="tanh(z)",
        onnx=("Tanh",),
        bends=(lambda a: -2 * a * (1 - a * a), lambda far: np.minimum(2, 16 * np.exp(-2 * far))),
    ),
    "logsig": Transfer(
        formula=lambda z: (1 + np.tanh(z / 2)) / 2,
        slope=lambda a: a - a * a,
        limits=(0.0, 1.0),
        active=(-4.0, 4.0),
        text="1 / (1 + exp(-z))",
        onnx=("Sigmoid",),
        bends=(lambda a: (a - a * a) * (1 - 2 * a), lambda far: np.minimum(1 / 8, np.exp(-far))),
    ),
    "poslin": Transfer(
        formula=lambda z: np.maximum(z, 0),
        slope=lambda a: np.where(a > 0, 1.0, 0.0),
        limits=(0.0, math.inf),
        active=(-2.0, 2.0),  # as for tansig, which spreads the corners over the range
        text="if_less(z, 0, 0, z)",
        onnx=("Relu",),
        corners=(0.0,),
    ),
    "satlin": Transfer(
        formula=lambda z: np.clip(z, 0, 1),
        slope=lambda a: np.where((a > 0) & (a < 1), 1.0, 0.0),
        limits=(0.0, 1.0),
        active=(0.0, 1.0),
        text="if_less(z, 0, 0, if_less(1, z, 1, z))",
        onnx=("Clip", 0.0, 1.0),
        corners=(0.0, 1.0),
    ),
    "satlins": Transfer(
        formula=lambda z: np.clip(z, -1, 1),
        slope=lambda a: np.where(abs(a) < 1, 1.0, 0.0),
        limits=(-1.0, 1.0),
        active=(-1.0, 1.0),
        text="if_less(z, -1, -1, if_less(1, z, 1, z))",
        onnx=("Clip", -1.0, 1.0),
        corners=(-1.0, 1.0),
    ),
}
# Kernels know a function by its place in TRANSFERS. Those from POSLIN to SATLINS are ramps, which
# hold z within their limits.
PURELIN, TANSIG, LOGSIG, POSLIN, SATLIN, SATLINS = range(len(TRANSFERS))
_LIMITS = tuple(transfer.limits for transfer in TRANSFERS.values())


@subkernel
def activate(transfer: int, rows: Floats, width: int) -> None:
    """Replace net inputs by outputs. Columns past ``width`` may be changed too."""
    if transfer == PURELIN:
        return
    is_ramp, (low, high) = POSLIN <= transfer <= SATLINS, _LIMITS[transfer]
    for i in range(len(rows)):
        for n in range(0, width, LONG):
            z = load(rows, i, n, LONG)
            if transfer == TANSIG:
                a = tanh(z)
            elif transfer == LOGSIG:
                a = logistic(z)
            elif is_ramp:
                a = if_less(z, low, low, if_less(high, z, high, z))
            else:
                raise NotImplementedError("this transfer function has no formula here")
            store(rows, i, n, a)


@subkernel
def scale_by_slope(transfer: int, outputs: Floats, deltas: Floats, width: int) -> None:
    """Turn derivatives by the outputs into derivatives by the net inputs."""
    if transfer == PURELIN:
        return
    is_ramp, (low, high) = POSLIN <= transfer <= SATLINS, _LIMITS[transfer]
    for i in range(len(deltas)):
        for n in range(0, width, WIDE):
            a, delta = load(outputs, i, n, WIDE), load(deltas, i, n, WIDE)
            if transfer == TANSIG:
                scaled = delta * (1.0 - a * a)
            elif transfer == LOGSIG:
                scaled = delta * (a - a * a)
            elif is_ramp:
                scaled = if_less(low, a, if_less(a, high, delta, 0.0), 0.0)
            else:
                raise NotImplementedError("this transfer function has no slope here")
            store(deltas, i, n, scaled)
