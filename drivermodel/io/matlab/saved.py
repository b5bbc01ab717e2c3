"""A ``network`` object in a .mat file, by the properties that MATLAB documents for it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from drivermodel.base.arrays import as_floats
from drivermodel.base.errors import InputError
from drivermodel.base.files import PathLike, existing_file
from drivermodel.base.matfile import load_mat
from drivermodel.io.matlab.parts import Layer, Step, connected, unsupported, with_processing
from drivermodel.neural.network import Network

_MAX_MEGABYTES = 500


def read_saved_net(path: PathLike) -> Network:
    """The one net in the file. It may lie in a struct or a cell, where MATLAB's apps put it."""
    file = existing_file(path, _MAX_MEGABYTES)
    with file.open("rb") as stream:
        if stream.read(10) == b"MATLAB 7.3":
            raise InputError(
                f"{path} has format 7.3; save the net again, as in: save net.mat net -v7"
            )
    variables = load_mat(file)
    try:
        found = [net for name, value in variables.items() for net in _nets_in(name, value)]
        if len(found) == 1:
            return _network(found[0][1])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is damaged: its network lacks a part ({error!r:.80})") from None
    names = ", ".join(name for name, _ in found[:5])
    raise InputError(
        f"{path} holds {len(found)} networks ({names}); save only one, as in: save one.mat net"
        if found
        else f"{path} holds no network object, such as fitnet, feedforwardnet and newff make; "
        "a dlnetwork, a SeriesNetwork or a RegressionNeuralNetwork cannot be read"
    )


def _nets_in(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, np.ndarray) or not value.dtype.hasobject:
        return
    fields = value.dtype.names or ()
    for item in np.asarray(value).flat:
        if {"IW", "LW", "b"} <= set(fields):
            yield name, item
        elif fields:
            for field in fields:
                yield from _nets_in(f"{name}.{field}", item[field])
        else:
            yield from _nets_in(name, item)


def _network(net: Any) -> Network:
    # A layer's sources are the input and then the layers, as in ``Layer.weights``.
    reads = np.hstack([net["inputConnect"], net["layerConnect"]])
    matrices = np.hstack([net["IW"], net["LW"]])
    connections = np.hstack([net["inputWeights"], net["layerWeights"]])
    for connection in map(_struct, connections[reads != 0]):
        if connection["delays"].tolist() != [[0]]:
            raise unsupported(f"delays ({', '.join(map(str, connection['delays'].flat)):.40})")
        if (function := connection["weightFcn"].item()) != "dotprod":
            raise unsupported(f"the weight function {function:.40}")
    if net["inputs"].size != 1:
        raise unsupported(f"{net['inputs'].size} separate inputs (numInputs)")
    if np.flatnonzero(net["outputConnect"]).tolist() != [len(reads) - 1]:
        raise unsupported("outputs from another layer than the last (outputConnect)")
    layers = []
    for k, layer in enumerate(map(_struct, net["layers"].flat)):
        if (function := layer["netInputFcn"].item()) != "netsum":
            raise unsupported(f"the net input function {function:.40}")
        weights = {int(m): as_floats("a weight", matrices[k, m]) for m in np.flatnonzero(reads[k])}
        bias = net["b"].flat[k] if net["biasConnect"].flat[k] else None
        layers.append(Layer(layer["transferFcn"].item(), bias, weights))
    ends = net["inputs"].flat[0], net["outputs"].flat[-1]
    return with_processing(connected(layers), *(list(_steps(_struct(end))) for end in ends))


def _steps(end: dict[str, Any]) -> Iterator[Step]:
    """The processing of the input or the output. Before 2007 a net had none."""
    functions, settings = (np.ravel(end.get(key, [])) for key in ("processFcns", "processSettings"))
    for function, values in zip(functions, map(_struct, settings), strict=True):
        # newff adds fixunknowns and removeconstantrows, which mostly find nothing to do.
        idle = any(np.size(values.get(key, 0)) == 0 for key in ("unknown", "remove"))
        if not idle and not np.any(values.get("no_change")):
            yield Step(function.item(), values)


def _struct(value: Any) -> dict[str, Any]:
    return dict(zip(value.dtype.names, value.item(), strict=True))
