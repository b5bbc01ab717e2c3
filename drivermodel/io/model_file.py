"""What a model file may hold for a variable, a network or a mapping, and how each is rebuilt."""

import math
from typing import Literal

from drivermodel.base.errors import InputError, require_choice
from drivermodel.base.model import Quantity
from drivermodel.base.records import Record
from drivermodel.fuzzy.terms import Term
from drivermodel.fuzzy.variable import Variable
from drivermodel.mapping.mapping import Mapping, Origin
from drivermodel.mapping.settings import REFINED, Settings
from drivermodel.neural.network import Network
from drivermodel.neural.run import Stop
from drivermodel.neural.trainers import trainer


class TermRecord(Record):
    name: str
    shape: str
    parameters: list[float]

    def build(self) -> Term:
        return Term(self.name, self.shape, self.parameters)


class VariableRecord(Record):
    name: str
    unit: str | None
    low: float
    high: float
    clamp: bool
    terms: list[TermRecord]

    def build(self) -> Variable:
        terms = [term.build() for term in self.terms]
        return Variable(self.name, self.low, self.high, terms, self.unit, clamp=self.clamp)


class QuantityRecord(Record):
    name: str
    unit: str | None
    low: float = -math.inf
    high: float = math.inf


class LayerRecord(Record):
    transfer: str
    weights: list[list[float]]
    biases: list[float]


class NetworkRecord(Record):
    kind: Literal["network"] = "network"
    inputs: list[QuantityRecord] | None = None
    outputs: list[QuantityRecord] | None = None
    delay: float | None = None
    cascade: bool
    layers: list[LayerRecord]

    def build(self) -> Network:
        layers = [(layer.weights, layer.biases) for layer in self.layers]
        network = Network(layers, [layer.transfer for layer in self.layers], self.cascade)
        if (self.inputs, self.outputs, self.delay) == (None, None, None):
            return network
        inputs, outputs = (
            [Quantity(**dict(one)) for one in side or ()] for side in (self.inputs, self.outputs)
        )
        return network.named(inputs, outputs, self.delay)


class ScalingRecord(Record):
    """For readers who apply the weights by hand. It follows from the variable's range."""

    rule: str = ""
    low: float
    high: float


class SettingsRecord(Record):
    """The settings that the net's own record does not show."""

    trainer: str
    options: dict[str, float]
    init: str | None
    samples: int | None
    noise: float
    epochs: int | None
    goal: float | None
    tolerance: float | None
    seed: int

    def build(self, network: Network) -> Settings:
        return Settings(
            trainer=None if self.trainer == REFINED else trainer(self.trainer, **self.options),
            hidden=network.sizes[1:-1],
            transfers=network.transfers,
            cascade=network.cascade,
            **self.model_dump(exclude={"trainer", "options"}),
        )


class TrainingRecord(Record):
    settings: SettingsRecord
    continued: bool
    stop: str
    epochs: int
    error: float

    def build(self, network: Network) -> Origin:
        stop = Stop(require_choice("stop", self.stop, Stop))
        return Origin(self.settings.build(network), self.continued, stop, self.epochs, self.error)


class MappingRecord(Record):
    kind: Literal["mapping"]
    variable: VariableRecord
    scaling: ScalingRecord
    training: TrainingRecord | None
    worst_error: float  # for readers; a loaded mapping proves its own, in case of edits
    network: NetworkRecord

    def build(self) -> Mapping:
        variable, network = self.variable.build(), self.network.build()
        if (self.scaling.low, self.scaling.high) != (variable.low, variable.high):
            raise InputError("its scaling is not the range of its variable")
        origin = self.training.build(network) if self.training else None
        return Mapping(variable, network, origin=origin)
