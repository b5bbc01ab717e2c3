"""A rule base: Mamdani or Sugeno inference over variables."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from drivermodel.base.arrays import Floats, Ints
from drivermodel.base.columns import Values
from drivermodel.base.errors import (
    InputError,
    InputWarning,
    require_choice,
    require_count,
    require_number,
)
from drivermodel.base.model import StoredModel
from drivermodel.fuzzy.inference import (
    DEFUZZIFIERS,
    OPERATORS,
    fill_mamdani,
    fill_strengths,
    fill_sugeno,
)
from drivermodel.fuzzy.sentences import Output, Rule, format_rule, parse_rule, position
from drivermodel.fuzzy.sugeno import SugenoOutput
from drivermodel.fuzzy.variable import Fuzzifier, Variable

# The first choice of each method is its default.
MAMDANI_METHODS = {
    "and_method": ("min", "prod"),
    "or_method": ("max", "probor", "sum"),
    "implication": ("min", "prod"),
    "aggregation": ("max", "sum", "probor"),
    "defuzzifier": ("centroid", "bisector", "mom", "som", "lom"),
}
SUGENO_METHODS = {
    "and_method": ("prod", "min"),
    "or_method": ("probor", "max", "sum"),
    "implication": ("prod",),
    "aggregation": ("sum",),
    "defuzzifier": ("wtaver", "wtsum"),
}
RESOLUTION = 101
MAX_RESOLUTION = 100_001
MAX_RULES = 100_000
_BLOCK = 1 << 16  # firing strengths at a time: they stay in cache, and Ctrl-C gets its turn


@dataclass(frozen=True, init=False, repr=False)
class RuleBase(StoredModel):
    """Turns rows of inputs into rows of outputs by fuzzy rules. It keeps no state.

    An input is a ``Variable`` or a trained ``Mapping``. Outputs that are variables make it a
    Mamdani system, and ``SugenoOutput`` a Sugeno one. The keywords ``and_method``, ``or_method``,
    ``implication``, ``aggregation`` and ``defuzzifier`` take MATLAB's names and defaults.
    A Mamdani output is sampled at ``resolution`` even points, both ends included.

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
        fuzzifiers, outputs = _listed("inputs", inputs), _listed("outputs", outputs)
        variables = tuple(map(_variable_of, fuzzifiers))
        if not variables:
            raise InputError("a rule base needs at least one input")
        if resolution is not None:
            resolution = require_count("resolution", resolution, 2, MAX_RESOLUTION)
        vars(self).update(
            _checked_methods(outputs, methods),
            inputs=variables,
            outputs=outputs,
            rules=_checked_rules(rules, variables, outputs),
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

    def compute(self, x: Floats) -> Floats:
        """``(n, inputs)`` to ``(n, outputs)``. NaN gives NaN.

        An output for which no rule fires is the middle of its range, with a warning.
        """
        middles = [(output.low + output.high) / 2 for output in self.outputs]
        out = np.array(middles).repeat(len(x)).reshape(len(middles), len(x))
        silent = [0] * len(out)
        rows = 1 + _BLOCK // max(len(self.rules), self.resolution or RESOLUTION)
        for start in range(0, len(x), rows):
            block = x[start : start + rows]
            strengths = self.strengths(block)
            for k in range(len(out)):
                silent[k] += self._conclude(k, strengths, block, out[k, start : start + rows])
        for output, count, middle in zip(self.outputs, silent, middles, strict=True):
            if count:
                where = f" at {count:,} of {len(x):,} inputs" if len(x) > 1 else ""
                warnings.warn(
                    f'no rule fires for "{output.name}"{where}; '
                    f"it is given {middle:g}, the middle of its range",
                    InputWarning,
                    stacklevel=3,
                )
        return out.T

    def strengths(self, values: Values) -> Floats:
        """``(n, inputs)`` to ``(n, rules)``: each rule's firing strength, times its weight."""
        x = self.rows(values)
        degrees = [fuzzify(x[:, j]) for j, fuzzify in enumerate(self.fuzzifiers)]
        out = np.empty((len(x), len(self.rules)))
        fill_strengths(np.concatenate(degrees, axis=1), *self._premises, out)
        return out

    def input(self, name: str) -> Variable:
        """The input of that name."""
        return self.inputs[self._place(name)]

    def using(self, *mappings: Fuzzifier) -> Self:
        """These rules, with each mapping in place of the input that has its variable's name."""
        fuzzifiers = list(self.fuzzifiers)
        for mapping in mappings:
            new = _variable_of(mapping)
            old = self.input(new.name)
            if len(new.terms) != len(old.terms):
                raise InputError(
                    f'the rules need {len(old.terms)} terms of "{old.name}", not {len(new.terms)}'
                )
            if old.unit and new.unit and old.unit != new.unit:
                raise InputError(f'the rules take "{old.name}" in {old.unit}, not in {new.unit}')
            fuzzifiers[self._place(new.name)] = mapping
        return self.changed(inputs=fuzzifiers)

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

    @property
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

    def facts(self) -> dict[str, str]:
        rules = f"{len(self.rules):,}, {self.kind.title()}, with {self.defuzzifier}"
        return {"rules": rules} | super().facts()

    def content(self) -> dict[str, Any]:
        return {
            "kind": "rules",
            **{key: getattr(self, key) for key in ("name", "delay", "resolution")},
            "methods": {key: getattr(self, key) for key in MAMDANI_METHODS},
            "comments": list(self.comments),
            "inputs": [fuzzifier.content() for fuzzifier in self.fuzzifiers],
            "outputs": [output.content() for output in self.outputs],
            "rules": [vars(rule) for rule in self.rules],
        }

    def __repr__(self) -> str:
        inputs, outputs = (", ".join(v.name for v in side) for side in (self.inputs, self.outputs))
        rules = f"{len(self.rules):,} {self.kind.title()} rules{' behind nets' * bool(self.nets)}"
        return f"<RuleBase {self.name!r}, {rules}, from {inputs!r} to {outputs!r}>"

    def _place(self, name: str) -> int:
        return position("input", name, [variable.name for variable in self.inputs])

    @cached_property
    def _premises(self) -> tuple[Ints, Ints, Floats]:
        """Conditions, operators and weights, with terms numbered on from input to input."""
        terms = np.array([rule.conditions for rule in self.rules], dtype=np.int64)
        terms = terms.reshape(-1, len(self.inputs))
        before = np.cumsum([0, *(len(variable.terms) for variable in self.inputs[:-1])])
        methods = {"and": self.and_method, "or": self.or_method}
        operators = [OPERATORS.index(methods[rule.connective]) for rule in self.rules]
        weights = np.array([rule.weight for rule in self.rules], dtype=np.float64)
        return terms + np.sign(terms) * before, np.array(operators, dtype=np.int64), weights

    @cached_property
    def _conclusions(self) -> list[tuple[Ints, Floats]]:
        """For each output, the term of each rule and a table with a row for each term.

        A Mamdani table starts with one more row: the points at which the terms were sampled.
        """
        found = []
        for k, output in enumerate(self.outputs):
            if isinstance(output, SugenoOutput):
                table = output.planes(len(self.inputs))
            else:
                grid = np.linspace(output.low, output.high, self.resolution or RESOLUTION)
                table = np.array([grid, *output(grid).T])
            found.append((np.array([rule.conclusions[k] for rule in self.rules], np.int64), table))
        return found

    def _conclude(self, output: int, strengths: Floats, x: Floats, out: Floats) -> int:
        """Fill one output where a rule fires, and count the samples where none does."""
        terms, table = self._conclusions[output]
        defuzzifier = DEFUZZIFIERS.index(self.defuzzifier)
        if self.kind == "sugeno":
            return fill_sugeno(strengths, terms, x, table, defuzzifier, out)
        methods = OPERATORS.index(self.implication), OPERATORS.index(self.aggregation), defuzzifier
        scratch = np.empty(table.shape[1])
        return fill_mamdani(strengths, terms, table[0], table[1:], *methods, scratch, out)


def _listed(name: str, items: Iterable[Any]) -> tuple[Any, ...]:
    if not isinstance(items, Iterable):
        raise InputError(f"{name} must be a list, even of one")
    return tuple(items)


def _variable_of(fuzzifier: Fuzzifier) -> Variable:
    variable = getattr(fuzzifier, "variable", fuzzifier)
    if not isinstance(variable, Variable):
        raise InputError(f"an input must be a Variable or a Mapping, not {fuzzifier!r:.60}")
    return variable


def _checked_methods(outputs: Sequence[Output], chosen: dict[str, str]) -> dict[str, str]:
    """Every method: the one chosen, or else the first that this kind of system allows."""
    kinds = {type(output) for output in outputs}
    if len(kinds) > 1 or not kinds <= {Variable, SugenoOutput}:
        raise InputError("the outputs must be all Variable (Mamdani) or all SugenoOutput")
    weighted = chosen.get("defuzzifier") in SUGENO_METHODS["defuzzifier"]
    sugeno = SugenoOutput in kinds if kinds else weighted
    kind, allowed = ("Sugeno", SUGENO_METHODS) if sugeno else ("Mamdani", MAMDANI_METHODS)
    for key in chosen:
        require_choice("argument", key, allowed)
    return {
        key: require_choice(f"{kind} {key}", chosen.get(key, choices[0]), choices)
        for key, choices in allowed.items()
    }


def _checked_rules(
    rules: str | Iterable[str | Rule], inputs: Sequence[Variable], outputs: Sequence[Output]
) -> tuple[Rule, ...]:
    if isinstance(rules, str):
        rules = filter(None, map(str.strip, rules.splitlines()))
    listed, checked = _listed("rules", rules), []
    require_count("the number of rules", len(listed), 0, MAX_RULES)
    for number, given in enumerate(listed, 1):
        try:
            rule = given if isinstance(given, Rule) else parse_rule(str(given), inputs, outputs)
            rule.check(inputs, outputs)
        except InputError as error:
            raise InputError(f"rule {number}, {given!r:.200}: {error}") from None
        checked.append(rule)
    return tuple(checked)
