"""A feed-forward network as an immutable value."""

import copy
import math
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from drivermodel.base.arrays import Floats, as_floats, as_rows, require_finite
from drivermodel.base.columns import Values
from drivermodel.base.errors import InputError, require_choice, require_count, require_number
from drivermodel.base.model import Quantity, StoredModel
from drivermodel.neural.initial import initial_layers
from drivermodel.neural.layout import fan_ins, lay_out, scratch_size, signal_count
from drivermodel.neural.passes import predict
from drivermodel.neural.samples import numbers
from drivermodel.neural.transfer import TRANSFERS

MAX_WEIGHTS = 2_000_000
MAX_NEURONS = 100_000
MAX_LAYERS = 100

_UNCLAMPED = np.empty(0)


class Network(StoredModel):
    """Layers ``a = transfer(W @ p + b)``, where ``W`` is neurons x inputs.

    A layer's ``p`` is the output of the layer before it. In a cascade net it is the input,
    followed by the outputs of all earlier layers.

    >>> net = Network([([[1.0], [-1.0]], [0, 0]), ([[1, 1]], [0])], ["poslin", "purelin"])
    >>> net
    <Network 1-2-1, poslin-purelin, 7 weights>
    >>> net([-3, 2]).tolist()
    [[3.0], [2.0]]
    """

    name = "network"
    #: What ``named`` gave it. A net without names takes columns by their position.
    named_inputs: tuple[Quantity, ...] = ()
    named_outputs: tuple[Quantity, ...] = ()

    def __init__(
        self,
        layers: Iterable[tuple[ArrayLike, ArrayLike]],
        transfers: Sequence[str],
        cascade: bool = False,
    ) -> None:
        blocks = [_bias_and_weights(k, *layer) for k, layer in enumerate(layers, start=1)]
        if not blocks:
            raise InputError("a network needs at least one layer")
        sizes = [blocks[0].shape[1] - 1, *map(len, blocks)]
        self._sizes, self._transfers = checked_shape(sizes, transfers, cascade)
        self._cascade = bool(cascade)
        for k, (block, signals) in enumerate(zip(blocks, fan_ins(sizes, cascade), strict=True), 1):
            if block.shape[1] - 1 != signals:
                raise InputError(
                    f"W{k} has {block.shape[1] - 1} columns, but layer {k} reads {signals} "
                    "signals; a weight matrix is neurons x inputs"
                )
        self._weights = np.concatenate([block.ravel() for block in blocks])
        self.layout = lay_out(self._sizes, self._transfers, self._cascade)
        self._scratch_size = scratch_size(int(signal_count(self.layout)) + 1)

    @classmethod
    def random(
        cls,
        sizes: Sequence[int],
        transfers: Sequence[str] | None = None,
        *,
        input_range: ArrayLike | None = None,
        seed: int = 0,
        init: str = "nguyen-widrow",
        cascade: bool = False,
    ) -> Self:
        """A net with initial weights from ``seed``: ``"nguyen-widrow"`` or ``"uniform"``.

        ``sizes`` starts with the number of inputs. ``transfers`` defaults to tansig layers and a
        purelin output. ``input_range`` holds each input's low and high, by default -1 and 1.
        """
        if transfers is None:
            transfers = ["tansig"] * (len(sizes) - 2) + ["purelin"]
        sizes, transfers = checked_shape(sizes, transfers, cascade)
        layers = initial_layers(sizes, transfers, cascade, input_range, init, seed)
        return cls(layers, transfers, cascade)

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of inputs, then each layer's number of neurons."""
        return self._sizes

    @property
    def transfers(self) -> tuple[str, ...]:
        """Each layer's transfer function."""
        return self._transfers

    @property
    def cascade(self) -> bool:
        """Whether every layer reads the input and all earlier layers."""
        return self._cascade

    @property
    def weights(self) -> Floats:
        """A copy of all weights: layer by layer, neuron by neuron, its bias and then its row."""
        return self._weights.copy()

    @property
    def layers(self) -> list[tuple[Floats, Floats]]:
        """A copy of each layer's ``(W, b)``."""
        parts = np.split(self._weights, self.layout["first_weight"][1:])
        blocks = (part.reshape(n, -1) for part, n in zip(parts, self.sizes[1:], strict=True))
        return [(block[:, 1:].copy(), block[:, 0].copy()) for block in blocks]

    def with_weights(self, weights: ArrayLike) -> Self:
        """A net of this shape with another vector of ``weights``."""
        vector = require_finite("weights", as_floats("weights", weights))
        if vector.shape != self._weights.shape:
            raise InputError(f"weights has shape {vector.shape}, not {self._weights.shape}")
        other = copy.copy(self)
        other._weights = vector.copy()
        return other

    def named(
        self, inputs: Iterable[Quantity], outputs: Iterable[Quantity], delay: float | None = None
    ) -> Self:
        """This net with names, units and ranges, so that it matches and converts its inputs."""
        other = copy.copy(self)
        other.named_inputs, other.named_outputs = tuple(inputs), tuple(outputs)
        other.delay = None if delay is None else require_number("delay", delay, least=0)
        if (len(other.named_inputs), len(other.named_outputs)) != (self.sizes[0], self.sizes[-1]):
            raise InputError(f"the net {self} needs a name for each input and for each output")
        return other

    @property
    def inputs(self) -> tuple[Quantity, ...]:  # type: ignore[override]
        return self.named_inputs or tuple(Quantity(f"x{k + 1}") for k in range(self.sizes[0]))

    @property
    def outputs(self) -> tuple[Quantity, ...]:  # type: ignore[override]
        return self.named_outputs or tuple(Quantity(f"y{k + 1}") for k in range(self.sizes[-1]))

    def rows(self, values: Values) -> Floats:
        return as_rows("x", numbers("x", values, self.named_inputs), self._sizes[0])

    def compute(self, rows: Floats) -> Floats:
        return outputs_for(self, rows, _UNCLAMPED)

    def content(self) -> dict[str, Any]:
        layers = [
            {"transfer": transfer, "weights": weights.tolist(), "biases": biases.tolist()}
            for (weights, biases), transfer in zip(self.layers, self.transfers, strict=True)
        ]
        names = {
            "inputs": list(map(_stated, self.inputs)),
            "outputs": list(map(_stated, self.outputs)),
            "delay": self.delay,
        }
        head = {"kind": "network", **(names if self.named_inputs else {})}
        return head | {"cascade": self.cascade, "layers": layers}

    def facts(self) -> dict[str, str]:
        shape = {"layers": str(self), "weights": f"{len(self._weights):,}"}
        return shape | super().facts() if self.named_inputs else shape

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Network) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[object, ...]:
        names = self.named_inputs, self.named_outputs, self.delay
        return self.sizes, self.transfers, self.cascade, self._weights.tobytes(), names

    def __repr__(self) -> str:
        return f"<Network {self}, {len(self._weights):,} weights>"

    def __str__(self) -> str:
        shape = "-".join(map(str, self.sizes)) + (" cascade" if self.cascade else "")
        return f"{shape}, {'-'.join(self.transfers)}"


def outputs_for(network: Network, rows: Floats, clamp: Floats) -> Floats:
    """A net's call on rows that ``as_floats`` has made. For ``clamp``, see ``predict``."""
    out = np.empty((len(rows), network._sizes[-1]))
    predict(network.layout, network._weights, rows, clamp, np.empty(network._scratch_size), out)
    return out


def checked_shape(
    sizes: Sequence[int], transfers: Sequence[str], cascade: bool
) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """The sizes and transfer functions as tuples, if a net of that shape can be built."""
    require_count("the number of layers", len(sizes) - 1, 1, MAX_LAYERS)
    sizes = tuple(require_count("a layer's size", size, 1, MAX_NEURONS) for size in sizes)
    if isinstance(transfers, str) or len(transfers) != len(sizes) - 1:
        raise InputError(f"{len(sizes) - 1} layers need as many transfer functions: {transfers!r}")
    if (count := weight_count(sizes, cascade)) > MAX_WEIGHTS or sum(sizes) > MAX_NEURONS:
        raise InputError(
            f"a net with {count:,} weights and {sum(sizes):,} neurons and inputs is past the "
            f"limit of {MAX_WEIGHTS:,} weights or {MAX_NEURONS:,} neurons and inputs"
        )
    return sizes, tuple(require_choice("transfer function", name, TRANSFERS) for name in transfers)


def weight_count(sizes: Sequence[int], cascade: bool) -> int:
    """The weights and biases in a net of these sizes."""
    return sum(
        n * (1 + signals) for n, signals in zip(sizes[1:], fan_ins(sizes, cascade), strict=True)
    )


def _stated(quantity: Quantity) -> dict[str, Any]:
    """A quantity for a file, without the ends that its range lacks: JSON has no infinity."""
    ends = {"low": quantity.low, "high": quantity.high}
    finite = {key: float(end) for key, end in ends.items() if math.isfinite(end)}
    return {"name": quantity.name, "unit": quantity.unit, **finite}


def _bias_and_weights(k: int, weights: ArrayLike, bias: ArrayLike) -> Floats:
    matrix = require_finite(f"W{k}", as_floats(f"W{k}", weights))
    column = require_finite(f"b{k}", as_floats(f"b{k}", bias).ravel())
    if matrix.ndim != 2 or len(matrix) != len(column):
        raise InputError(
            f"W{k} has shape {matrix.shape}, but its {len(column)} biases call for "
            f"({len(column)}, inputs); a weight matrix is neurons x inputs"
        )
    return np.column_stack([column, matrix])
