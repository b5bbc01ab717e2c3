"""A network from MATLAB's ``getwb`` vector and ``mapminmax`` settings."""

from collections import abc
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from drivermodel.base.arrays import as_floats, require_finite
from drivermodel.base.errors import InputError
from drivermodel.io.matlab.parts import Step, with_processing
from drivermodel.neural.network import Network


def from_getwb(
    wb: ArrayLike,
    sizes: Sequence[int],
    transfers: Sequence[str] | None = None,
    *,
    cascade: bool = False,
    inputs: abc.Mapping[str, ArrayLike] | None = None,
    outputs: abc.Mapping[str, ArrayLike] | None = None,
) -> Network:
    """The net whose ``getwb(net)`` is ``wb``, with its scaling folded into the weights.

    ``sizes`` and ``transfers`` are those of ``Network.random``. ``inputs`` and ``outputs`` are the
    ``mapminmax`` settings of each side, which ``wb`` does not hold: ``xoffset``, ``gain`` and
    ``ymin``, or else ``xmin``, ``xmax``, ``ymin`` and ``ymax``.

    >>> speed = {"xmin": 0, "xmax": 200, "ymin": -1, "ymax": 1}
    >>> from_getwb([0.5, 2.0], [1, 1], inputs=speed)([150]).tolist()
    [[1.5]]
    """
    shape = Network.random(sizes, transfers, init="uniform", cascade=cascade)
    vector = require_finite("wb", as_floats("wb", wb).squeeze())
    if vector.shape != shape.weights.shape:
        raise InputError(
            f"wb has shape {vector.shape}, but a net of {shape} has {len(shape.weights)} weights; "
            "sizes starts with the number of inputs, and cascadeforwardnet needs cascade=True"
        )
    # Each layer is the matrix [b, IW, LW...], column by column.
    parts = np.split(vector, shape.layout["first_weight"][1:])
    blocks = [part.reshape(-1, n).T for part, n in zip(parts, shape.sizes[1:], strict=True)]
    network = Network([(block[:, 1:], block[:, 0]) for block in blocks], shape.transfers, cascade)
    steps = ([] if side is None else [Step("mapminmax", side)] for side in (inputs, outputs))
    return with_processing(network, *steps)
