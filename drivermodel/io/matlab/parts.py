"""A network from the parts that MATLAB describes: layers, and processing steps on both sides."""

from collections import abc
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from drivermodel.base.arrays import Floats, as_floats, require_finite
from drivermodel.base.errors import InputError, require_count
from drivermodel.neural.network import MAX_NEURONS, Network, checked_shape
from drivermodel.neural.scaling import Scaling, fold_scaling
from drivermodel.neural.transfer import TRANSFERS

#: Each scales by ``(x - xoffset) * gain + anchor``. The value is the name of its anchor.
_SCALINGS = {"mapminmax": "ymin", "mapstd": "ymean"}
PROCESSING = (*_SCALINGS, "removeconstantrows")


class Layer(NamedTuple):
    transfer: str
    bias: Floats | None
    #: A matrix for each source that it reads: 0 is the input, and ``k`` is layer ``k``.
    weights: dict[int, Floats]


class Step(NamedTuple):
    """A processing function. On both sides it leads from the data's units to the net's."""

    function: str
    settings: abc.Mapping[str, Any]


def unsupported(feature: str) -> InputError:
    return InputError(
        f"the net uses {feature}, which drivermodel does not have; it reads feed-forward and "
        f"cascade nets without delays, made of {', '.join([*TRANSFERS, *PROCESSING])}"
    )


def connected(layers: Sequence[Layer]) -> Network:
    """A plain net if each layer reads only the one before it, and otherwise a cascade net."""
    for k, layer in enumerate(layers, start=1):
        if layer.transfer not in TRANSFERS:
            raise unsupported(f"the transfer function {layer.transfer:.40}")
        if not layer.weights or max(layer.weights) >= k:
            raise unsupported(f"a layer {k} that reads nothing, itself or a later layer")
    if not all(matrix.size for layer in layers for matrix in layer.weights.values()):
        raise InputError("the net has no weights yet; train it before you save it")
    neurons = [max(map(len, layer.weights.values())) for layer in layers]
    sizes = [layers[0].weights[0].shape[1], *neurons]
    transfers = [layer.transfer for layer in layers]
    cascade = any(layer.weights.keys() != {k} for k, layer in enumerate(layers))
    checked_shape(sizes, transfers, cascade)
    blocks = []
    for k, layer in enumerate(layers):
        empty = {m: np.zeros((sizes[k + 1], sizes[m])) for m in range(0 if cascade else k, k + 1)}
        if any(matrix.shape != empty[m].shape for m, matrix in layer.weights.items()):
            raise InputError(f"the weights of layer {k + 1} do not fit the layers that it reads")
        bias = np.zeros(sizes[k + 1]) if layer.bias is None else layer.bias
        blocks.append((np.hstack([*(empty | layer.weights).values()]), bias))
    return Network(blocks, transfers, cascade)


@np.errstate(all="ignore")  # a weight that overflows is refused by Network
def with_processing(network: Network, inputs: Sequence[Step], outputs: Sequence[Step]) -> Network:
    """The net that works in the data's own units. The steps nearest to it are folded in first."""
    for step in [*inputs, *outputs]:
        if step.function not in PROCESSING:
            raise unsupported(f"the processing function {step.function:.40}")
    for step in reversed(inputs):
        if step.function in _SCALINGS:
            network = fold_scaling(network, _scaling(step, "inputs", network.sizes[0]), None)
        else:
            network = _with_unused_inputs(network, _kept(step, "inputs", network.sizes[0]))
    for step in reversed(outputs):
        if step.function in _SCALINGS:
            gain, shift = _scaling(step, "outputs", network.sizes[-1])
            network = fold_scaling(network, None, Scaling(1 / gain, -shift / gain))
        else:
            kept = _kept(step, "outputs", network.sizes[-1])
            constants = _setting(step, "outputs", "constants", len(kept) - network.sizes[-1])
            network = _with_constant_outputs(network, kept, constants)
    return network


def _setting(step: Step, side: str, key: str, count: int) -> Floats:
    if not isinstance(step.settings, abc.Mapping) or key not in step.settings:
        raise InputError(f'{side} has no "{key}"; {step.function}\'s settings are needed as a dict')
    name = f'{side}["{key}"]'
    values = require_finite(name, as_floats(name, step.settings[key]).ravel())
    if len(values) != count and not (key.startswith("y") and len(values) == 1):
        raise InputError(f"{name} has {len(values)} values, but the net has {count} {side}")
    return values


def _scaling(step: Step, side: str, count: int) -> Scaling:
    def setting(key: str) -> Floats:
        return _setting(step, side, key, count)

    anchor = setting(_SCALINGS[step.function])
    if "gain" in step.settings or not step.settings.keys() & {"xmin", "xmean"}:
        offset, old, new = setting("xoffset"), np.ones(count), setting("gain")
    elif step.function == "mapminmax":  # older toolboxes keep no gain
        offset = setting("xmin")
        old, new = setting("xmax") - offset, setting("ymax") - anchor
    else:
        offset, old, new = setting("xmean"), setting("xstd"), setting("ystd")
    if not old.all():
        raise InputError(f"{side} has an xmin equal to its xmax, or an xstd of 0, and no gain")
    if not new.all():
        raise InputError(f"{side} has a gain of 0, which {step.function} never gives")
    return Scaling(new / old, anchor - offset * (new / old))


def _kept(step: Step, side: str, count: int) -> NDArray[np.bool_]:
    """Which of the data's columns ``removeconstantrows`` left for the net."""
    keep, (columns,) = _setting(step, side, "keep", count), _setting(step, side, "xrows", 1)
    kept = np.isin(1 + np.arange(require_count("xrows", columns, 1, MAX_NEURONS)), keep)
    if not np.array_equal(1 + np.flatnonzero(kept), keep):
        raise InputError(f'{side}["keep"] must hold rising numbers from 1 to {columns:g}')
    return kept


def _with_unused_inputs(network: Network, kept: NDArray[np.bool_]) -> Network:
    layers, gaps = network.layers, np.cumsum(kept)[~kept]
    for k, (weights, biases) in enumerate(layers if network.cascade else layers[:1]):
        layers[k] = np.insert(weights, gaps, 0.0, axis=1), biases
    return Network(layers, network.transfers, network.cascade)


def _with_constant_outputs(network: Network, kept: NDArray[np.bool_], values: Floats) -> Network:
    count, gaps = network.sizes[-1], np.cumsum(kept)[~kept]
    linear = fold_scaling(network, None, Scaling(np.ones(count), np.zeros(count)))
    *hidden, (weights, biases) = linear.layers
    last = np.insert(weights, gaps, 0.0, axis=0), np.insert(biases, gaps, values)
    return Network([*hidden, last], linear.transfers, linear.cascade)
