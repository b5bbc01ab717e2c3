"""A network from MATLAB's ``getwb`` vector and ``mapminmax`` settings."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from drivermodel.base.arrays import Floats, as_floats, require_finite
from drivermodel.base.errors import InputError
from drivermodel.neural.network import Network
from drivermodel.neural.scaling import Scaling, fold_scaling


def from_getwb(
    wb: ArrayLike,
    sizes: Sequence[int],
    transfers: Sequence[str] | None = None,
    *,
    cascade: bool = False,
    inputs: Mapping[str, ArrayLike] | None = None,
    outputs: Mapping[str, ArrayLike] | None = None,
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

    before = after = None
    if inputs is not None:
        before = _mapminmax("inputs", inputs, shape.sizes[0])
    if outputs is not None:  # these settings map targets to the net's outputs, so they are undone
        gain, shift = _mapminmax("outputs", outputs, shape.sizes[-1])
        after = Scaling(1 / gain, -shift / gain)
    return fold_scaling(network, before, after)


def _mapminmax(side: str, settings: Mapping[str, ArrayLike], count: int) -> Scaling:
    """The map ``(x - xoffset) * gain + ymin``."""

    def field(key: str) -> Floats:
        if not isinstance(settings, Mapping) or key not in settings:
            raise InputError(
                f'{side} has no "{key}"; give mapminmax\'s settings as a dict of xoffset, gain and '
                "ymin, such as scipy.io.loadmat(file, simplify_cells=True) makes of a struct"
            )
        name = f'{side}["{key}"]'
        values = require_finite(name, as_floats(name, settings[key]).ravel())
        if len(values) != count and not (key.startswith("y") and len(values) == 1):
            raise InputError(f"{name} has {len(values)} values, but the net has {count} {side}")
        return values

    ymin = field("ymin")
    if "xmin" in settings and "gain" not in settings:
        offset, span = field("xmin"), field("xmax") - field("xmin")
        if not span.all():
            raise InputError(f"{side} has an xmin equal to its xmax; give xoffset and gain instead")
        gain = (field("ymax") - ymin) / span
    else:
        offset, gain = field("xoffset"), field("gain")
    if not gain.all():
        raise InputError(f"{side} has a gain of 0, which mapminmax never gives")
    return Scaling(gain, ymin - offset * gain)
