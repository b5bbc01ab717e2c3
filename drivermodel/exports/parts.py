"""The parts that generated code is put together from.

A part is one function in that code. It has a template for each language, and it can *replay* the
C function in NumPy, which shows what single precision does to a model.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.model import Quantity
from drivermodel.fuzzy.outline import subdivided
from drivermodel.fuzzy.shapes import HELPERS, SHAPES
from drivermodel.fuzzy.variable import Variable
from drivermodel.mapping.mapping import Mapping
from drivermodel.neural.network import Network
from drivermodel.neural.transfer import TRANSFERS

#: Unlike ``min`` and ``max``, this lets NaN through.
CLAMP = {"clamp(x, low, high)": "if_less(x, low, low, if_less(high, x, high, x))"}
_PRIMITIVES = {"exp": np.exp, "tanh": np.tanh, "if_less": lambda a, b, p, q: np.where(a < b, p, q)}


class Part(ABC):
    """``name`` is its function's, and ``template`` that of its file in each language's folder."""

    name: str
    template: str
    #: The parts that it calls, and its own formulas, from signature to text.
    parts: Sequence["Part"] = ()
    formulas: dict[str, str]
    #: How many numbers it stores, keeps on the stack, and works through in one call.
    stored = stacked = work = 0

    @abstractmethod
    def replay(self, x: Floats) -> Floats:
        """What the C function gives for rows of inputs, computed in their number type."""

    def landmarks(self) -> Floats:
        """For a part that is a whole model: inputs at the ranges' ends, corners and slopes."""
        raise NotImplementedError

    def walk(self) -> Iterator["Part"]:
        """This part and all that it calls, each one before its caller."""
        for part in self.parts:
            yield from part.walk()
        yield self

    @cached_property
    def numpy(self) -> dict[str, Any]:
        """The formulas as NumPy functions. No text of a user's is ever part of a formula."""
        functions = dict(_PRIMITIVES)
        for signature, text in (HELPERS | self.formulas).items():
            name, _, arguments = signature.removesuffix(")").partition("(")
            functions[name] = eval(f"lambda {arguments}: {text}", functions)
        return functions


class Net(Part):
    """A network's layers."""

    template = "net"

    def __init__(self, name: str, network: Network) -> None:
        self.name, self.network = name, network
        self.layers = [np.column_stack([biases, weights]) for weights, biases in network.layers]
        self.formulas = {f"{key}(z)": TRANSFERS[key].text for key in network.transfers}
        self.stored = self.work = len(network.weights)
        self.stacked = sum(network.sizes[:-1])

    def replay(self, x: Floats) -> Floats:
        for layer, transfer in zip(self.layers, self.network.transfers, strict=True):
            products = np.insert(x, 0, 1, axis=1)[:, None] * layer.astype(x.dtype)
            out: Floats = self.numpy[transfer](added_up(products))
            x = np.hstack([x, out]) if self.network.cascade else out
        return out

    def landmarks(self) -> Floats:
        """Where the first layer's neurons turn. For a net without ranges, that gives them."""
        weights, biases = self.network.layers[0]
        low, high = ranges(self.network.inputs)
        if has_ranges := np.isfinite(high - low).all():
            start, scale = np.random.default_rng(0).uniform(low, high, weights.shape), high - low
        else:
            start = np.asarray(np.linalg.lstsq(weights, -biases)[0], float)
            scale = 1 / np.abs(weights).max(axis=0)
        # For each neuron, the step that raises its net input by 1; none if it has no weights.
        step = weights * np.nan_to_num(scale, posinf=0) ** 2
        step = np.nan_to_num(step / (step * weights).sum(axis=1, keepdims=True))
        at_start = (biases + (weights * start).sum(axis=1))[:, None]
        points = np.vstack([start + (z - at_start) * step for z in (-2, -0.5, 0.5, 2)])
        if not has_ranges:
            low, high = np.quantile(points, [0.05, 0.95], axis=0)
        return np.vstack([low, high, points.clip(low, high)])


class Terms(Part):
    """A variable's exact memberships."""

    template = "terms"

    def __init__(self, name: str, variable: Variable) -> None:
        self.name, self.variable = name, variable
        self.formulas = (CLAMP if variable.clamp else {}) | {
            f"{shape}(x, {', '.join('abcd'[: len(SHAPES[shape].parameters)])})": SHAPES[shape].text
            for shape in (term.shape for term in variable.terms)
        }
        self.stored = self.work = sum(len(term.parameters) for term in variable.terms)

    def replay(self, x: Floats) -> Floats:
        variable, out = self.variable, np.empty((len(x), len(self.variable.terms)), x.dtype)
        held = x[:, 0].clip(variable.low, variable.high) if variable.clamp else x[:, 0]
        for k, term in enumerate(variable.terms):
            out[:, k] = self.numpy[term.shape](held, *np.array(term.parameters, x.dtype))
        return np.where(np.isnan(x), x, out)

    def landmarks(self) -> Floats:
        return subdivided(self.variable.knots, 3)[:, None]


class Memberships(Part):
    """A mapping: the scaling and the limits around its net."""

    template = "memberships"
    formulas = CLAMP

    def __init__(self, name: str, mapping: Mapping) -> None:
        self.name, self.variable = name, mapping.variable
        scaled = mapping.network.named([Quantity("scaled", 0, 1)], mapping.outputs)
        self.net = Net(f"{name}_net", scaled)
        self.parts = [self.net]

    def replay(self, x: Floats) -> Floats:
        low, high = ranges([self.variable]).astype(x.dtype)
        return self.net.replay((x.clip(low, high) - low) / (high - low)).clip(0, 1)

    def landmarks(self) -> Floats:
        turns = np.interp(self.net.landmarks(), (0, 1), ranges([self.variable])[:, 0])
        return np.vstack([Terms(self.name, self.variable).landmarks(), turns])


def ranges(quantities: Iterable[Quantity]) -> Floats:
    """A row of lows, and a row of highs."""
    return np.array([(one.low, one.high) for one in quantities], float).reshape(-1, 2).T


def added_up(numbers: Floats) -> Floats:
    """Sums along the last axis, from first to last as in C. NumPy's own ``sum`` rounds less."""
    return numbers.cumsum(axis=-1)[..., -1] if numbers.shape[-1] else numbers.sum(axis=-1)
