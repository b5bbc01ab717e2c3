"""A rule base: Mamdani or Sugeno inference over variables."""

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from drivermodel.base.arrays import Floats
from drivermodel.base.columns import Values
from drivermodel.base.errors import (
    InputError,
    InputWarning,
    require_count,
    require_number,
    rounded_up,
)
from drivermodel.base.model import StoredModel
from drivermodel.fuzzy import survey
from drivermodel.fuzzy.engine import Engine, strengths_of
from drivermodel.fuzzy.inference import Premises, Table
from drivermodel.fuzzy.matching import matching_terms, with_unit_of
from drivermodel.fuzzy.methods import MAMDANI_METHODS, SUGENO_METHODS, checked_methods
from drivermodel.fuzzy.sentences import Output, Rule, checked_rules, format_rule, position
from drivermodel.fuzzy.sugeno import SugenoOutput
from drivermodel.fuzzy.tables import premises_of, table_of
from drivermodel.fuzzy.variable import Fuzzifier, Variable

MAX_RESOLUTION = 100_001
#: Nets may move an output by this many times their worst error, as a share of its spread.
LEEWAY = 8


@dataclass(frozen=True, init=False, repr=False)
class RuleBase(StoredModel):
    """Turns rows of inputs into rows of outputs by fuzzy rules. It keeps no state.

    An input is a ``Variable`` or a trained ``Mapping``. Outputs that are variables make it a
    Mamdani system, and ``SugenoOutput`` a Sugeno one. The keywords ``and_method``, ``or_method``,
    ``implication``, ``aggregation`` and ``defuzzifier`` take MATLAB's names and defaults.
    A Mamdani output is sampled at ``resolution`` even points. By default these are MATLAB's 101,
    or finer ones if a term is too narrow for those.

    >>> gap = Variable.even("gap", 0, 50, ["short", "long"])
    >>> brake = SugenoOutput("brake", 0, 1, {"off": 0, "hard": 1})
    >>> rules = RuleBase([gap], [brake], '''
    ...     if gap is short then brake is hard
    ...     if gap is long then brake is off''')
    >>> rules([10, 25]).tolist()
    [[0.8], [0.5]]
    """

    inputs: tuple[Variable, ...]
    outputs: tuple[Output, ...]
    rules: tuple[Rule, ...] = field(repr=False)
    name: str
    and_method: str
    or_method: str
    implication: str
    aggregation: str
    defuzzifier: str
    resolution: int | None
    delay: float | None
    comments: tuple[str, ...] = field(repr=False, compare=False)
    fuzzifiers: tuple[Fuzzifier, ...] = field(repr=False, init=False)

    def __init__(
        self,
        inputs: Iterable[Fuzzifier],
        outputs: Iterable[Output],
        rules: str | Iterable[str | Rule],
        *,
        name: str = "rules",
        resolution: int | None = None,
        delay: float | None = None,
        comments: Iterable[str] = (),
        **methods: str,
    ) -> None:
        for label, items in {"inputs": inputs, "outputs": outputs, "rules": rules}.items():
            if not isinstance(items, Iterable):
                raise InputError(f"{label} must be a list, even of one")
        fuzzifiers, outputs = tuple(inputs), tuple(outputs)
        variables = tuple(map(_variable_of, fuzzifiers))
        if not variables:
            raise InputError("a rule base needs at least one input")
        if resolution is not None:
            resolution = require_count("resolution", resolution, 2, MAX_RESOLUTION)
        vars(self).update(
            checked_methods(outputs, methods),
            inputs=variables,
            outputs=outputs,
            rules=checked_rules(rules, variables, outputs),
            name=str(name),
            resolution=resolution,
            delay=None if delay is None else require_number("delay", delay, least=0),
            comments=tuple(comments),
            fuzzifiers=fuzzifiers,
        )
        for output in outputs:
            if isinstance(output, SugenoOutput):
                output.planes(len(variables))

    @classmethod
    def from_table(
        cls,
        rows: Fuzzifier,
        columns: Fuzzifier,
        output: Output,
        table: str | Iterable[Iterable[str]],
        **options: Any,
    ) -> Self:
        """A rule for each cell, which names a term of the output, or is ``-`` for no rule."""
        lines = table.strip().splitlines() if isinstance(table, str) else table
        cells = [line.split() if isinstance(line, str) else list(line) for line in lines]
        height, width = (len(_variable_of(side).terms) for side in (rows, columns))
        if [len(line) for line in cells] != [width] * height:
            raise InputError(
                f"the table needs {height} rows of {width} cells, "
                f"but its rows have {[len(line) for line in cells]}"
            )
        rules = [
            Rule((i, j), (1 + position(f"{output.name} term", cell, output.names),))
            for i, line in enumerate(cells, 1)
            for j, cell in enumerate(line, 1)
            if cell != "-"
        ]
        return cls([rows, columns], [output], rules, **options)

    def compute(self, rows: Floats) -> Floats:
        """An output for which no rule fires is the middle of its range, with a warning."""
        out, holes = self._engine.respond(rows, self._middles)
        if any(holes):
            for output, count, middle in zip(self.outputs, holes, self._middles, strict=True):
                where = f" at {count:,} of {len(rows):,} inputs" if len(rows) > 1 else ""
                if count:
                    warnings.warn(
                        f'no rule fires for "{output.name}"{where}; '
                        f"it is given {middle:g}, the middle of its range",
                        InputWarning,
                        stacklevel=3,
                    )
        return out

    def infer(self, rows: Floats) -> Floats:
        """Like ``compute``, but with NaN and no warning where no rule fires."""
        return self._engine.respond(rows, [math.nan] * len(self.outputs))[0]

    def strengths(self, values: Values) -> Floats:
        """``(n, inputs)`` to ``(n, rules)``: each rule's firing strength, times its weight."""
        rows = self.rows(values)
        strengths = strengths_of(self._premises, self.fuzzifiers, rows)
        if self.nets:  # their noise fires nothing where the exact terms do not
            strengths[~self.exact.strengths(rows).any(axis=1)] = 0
        return strengths

    def input(self, name: str) -> Variable:
        """The input of that name."""
        return self.inputs[self._place(name)]

    def using(self, *mappings: Fuzzifier) -> Self:
        """These rules, with each mapping in place of the input that has its variable's name.

        Terms are matched by name if the names agree. Terms of other shapes bring a warning.
        """
        fuzzifiers, rules = list(self.fuzzifiers), self.rules
        places = [self._place(_variable_of(mapping).name) for mapping in mappings]
        if len(set(places)) < len(places):
            raise InputError("two of the models are for the same input; give one for each")
        for j, mapping in zip(places, mappings, strict=True):
            fuzzifiers[j] = with_unit_of(self.inputs[j], mapping)
            order = matching_terms(self.inputs[j], mapping.variable)
            rules = tuple(rule.renumbered(j, order) for rule in rules)
        return self.changed(inputs=fuzzifiers, rules=rules)

    def changed(self, **arguments: Any) -> Self:
        """A copy with other arguments, such as ``defuzzifier="mom"``."""
        return replace(self, **{"inputs": self.fuzzifiers, **arguments})

    @property
    def kind(self) -> str:
        """``mamdani`` or ``sugeno``."""
        return "sugeno" if self.defuzzifier in SUGENO_METHODS["defuzzifier"] else "mamdani"

    @property
    def sentences(self) -> tuple[str, ...]:
        """The rules in words."""
        return tuple(format_rule(rule, self.inputs, self.outputs) for rule in self.rules)

    @cached_property
    def nets(self) -> tuple[Fuzzifier, ...]:
        """The mappings that stand in for inputs."""
        return tuple(one for one in self.fuzzifiers if not isinstance(one, Variable))

    @cached_property
    def exact(self) -> Self:
        """The same rules without nets."""
        return self.changed(inputs=self.inputs) if self.nets else self

    @property
    def caution(self) -> str | None:
        return "; ".join(net.caution for net in self.nets if net.caution) or None

    @cached_property
    def shifts(self) -> tuple[survey.Shift, ...]:
        """For each output, how far the nets were seen to move it, and where."""
        if not self.nets:
            return ()
        return survey.find_shifts(
            self.inputs, self.outputs, self.infer, self.exact.infer, self.leeways
        )

    @cached_property
    def holes(self) -> tuple[survey.Hole, ...]:
        """For each output that has any, the part of the ranges in which no rule fires."""
        return survey.find_holes(self.inputs, self.outputs, self.exact.infer)

    def facts(self) -> dict[str, str]:
        facts = {"rules": f"{len(self.rules):,}, {self.kind.title()}, with {self.defuzzifier}"}
        facts |= super().facts()
        if self.nets:
            facts["nets"] = "; ".join(
                f"{net.name}: worst error {rounded_up(net.worst_error)}" for net in self.nets
            )
            if kept := [one.name for one in self.fuzzifiers if isinstance(one, Variable)]:
                facts["exact terms"] = ", ".join(kept)
        facts |= {f"{shift.output} moved": str(shift) for shift in self.shifts}
        return facts | {f"no rule for {hole.output}": str(hole) for hole in self.holes}

    def content(self) -> dict[str, Any]:
        return {
            "kind": "rules",
            **{key: getattr(self, key) for key in ("name", "delay", "resolution")},
            "methods": self._methods,
            "comments": list(self.comments),
            "inputs": [fuzzifier.content() for fuzzifier in self.fuzzifiers],
            "outputs": [output.content() for output in self.outputs],
            "rules": [vars(rule) for rule in self.rules],
        }

    def __repr__(self) -> str:
        inputs, outputs = (", ".join(v.name for v in side) for side in (self.inputs, self.outputs))
        nets = " behind nets" if self.nets else ""
        rules = f"{len(self.rules):,} {self.kind.title()} rules{nets}"
        return f"<RuleBase {self.name!r}, {rules}, from {inputs!r} to {outputs!r}>"

    @cached_property
    def tables(self) -> tuple[Table, ...]:
        """For each output, its rules as the kernels and the exports read them."""
        if self.nets:
            return self.exact.tables
        return tuple(
            table_of(self.rules, self.inputs, k, output, self._methods, self.resolution)
            for k, output in enumerate(self.outputs)
        )

    @cached_property
    def leeways(self) -> tuple[float, ...]:
        """For each output, the furthest that nets can move it from the exact rules."""
        if not self.nets:
            return (0.0,) * len(self.outputs)
        error = max(net.worst_error for net in self.nets)
        spreads = survey.spreads(self.inputs, self.exact.infer)
        return tuple(LEEWAY * error * spread for spread in spreads)

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self.fuzzifiers, self.tables, self.leeways)

    def _place(self, name: str) -> int:
        return position("input", name, [variable.name for variable in self.inputs])

    @property
    def _methods(self) -> dict[str, str]:
        return {key: getattr(self, key) for key in MAMDANI_METHODS}

    @cached_property
    def _premises(self) -> Premises:
        return premises_of(self.rules, self.inputs, self._methods)

    @cached_property
    def _middles(self) -> list[float]:
        return [(output.low + output.high) / 2 for output in self.outputs]


def _variable_of(fuzzifier: Fuzzifier) -> Variable:
    variable = getattr(fuzzifier, "variable", fuzzifier)
    if not isinstance(variable, Variable):
        raise InputError(f"an input must be a Variable or a Mapping, not {fuzzifier!r:.60}")
    return variable
