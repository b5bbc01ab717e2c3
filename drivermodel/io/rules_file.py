"""What a model file may hold for a rule base, and how it is rebuilt."""

from typing import Annotated, Any, Literal

from pydantic import Discriminator, Tag

from drivermodel.base.records import Record
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.sentences import Rule
from drivermodel.fuzzy.sugeno import SugenoOutput
from drivermodel.io.model_file import MappingRecord, VariableRecord


class LevelRecord(Record):
    name: str
    parameters: list[float]


class SugenoRecord(Record):
    name: str
    unit: str | None
    low: float
    high: float
    levels: list[LevelRecord]

    def build(self) -> SugenoOutput:
        levels = [(level.name, level.parameters) for level in self.levels]
        return SugenoOutput(self.name, self.low, self.high, levels, self.unit)


class RuleRecord(Record):
    conditions: list[int]
    conclusions: list[int]
    weight: float
    connective: str


def _variable_or(other: type[Record], key: str) -> Any:
    """A table is the ``other`` record if it has this key. So an error blames the right one."""
    return Annotated[
        Annotated[VariableRecord, Tag("variable")] | Annotated[other, Tag(key)],
        Discriminator(
            lambda table: key if isinstance(table, dict) and key in table else "variable"
        ),
    ]


class MethodsRecord(Record):
    and_method: str
    or_method: str
    implication: str
    aggregation: str
    defuzzifier: str


class RulesRecord(Record):
    kind: Literal["rules"]
    name: str
    delay: float | None
    resolution: int | None
    methods: MethodsRecord
    comments: list[str]
    inputs: list[_variable_or(MappingRecord, "network")]  # type: ignore[valid-type]
    outputs: list[_variable_or(SugenoRecord, "levels")]  # type: ignore[valid-type]
    rules: list[RuleRecord]

    def build(self) -> RuleBase:
        return RuleBase(
            [one.build() for one in self.inputs],
            [one.build() for one in self.outputs],
            [Rule(**dict(rule)) for rule in self.rules],
            **self.model_dump(include={"name", "delay", "resolution", "comments"}),
            **dict(self.methods),
        )
