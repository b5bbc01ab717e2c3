"""Rules as the tables that the kernels of ``fuzzy/inference.py`` read."""

from collections.abc import Sequence

import numpy as np

from drivermodel.base.arrays import Floats, Ints
from drivermodel.fuzzy.inference import DEFUZZIFIERS, OPERATORS, Inputs, Premises, Table
from drivermodel.fuzzy.quadrature import grid_for, heights
from drivermodel.fuzzy.sentences import Output, Rule
from drivermodel.fuzzy.sugeno import SugenoOutput
from drivermodel.fuzzy.variable import Variable


def inputs_of(variables: Sequence[Variable]) -> Inputs:
    """The terms of these variables, one after another."""
    shapes, parameters = map(np.concatenate, zip(*(v.packed for v in variables), strict=True))
    limits, ranges = [v.limits for v in variables], [(v.low, v.high) for v in variables]
    return Inputs(shapes, parameters, _firsts(variables), np.array(limits), np.array(ranges))


def premises_of(
    rules: Sequence[Rule], inputs: Sequence[Variable], methods: dict[str, str]
) -> Premises:
    """The premises of these rules, in their order."""
    terms = _conditions(rules, inputs)
    is_and = np.array([rule.connective == "and" for rule in rules], dtype=np.int64)
    # An input that a rule leaves out counts as true under "and", and as false under "or".
    conditions = np.where(
        terms, 2 * (_firsts(inputs)[:-1] + abs(terms)) + (terms < 0), is_and[:, None]
    )

    # A false condition also stops the rules that follow, as long as they begin in the same way.
    differs = (terms[1:] != terms[:-1]) | (is_and[1:] != is_and[:-1])[:, None]
    skips = np.empty_like(conditions)
    for j, changes in enumerate(np.logical_or.accumulate(differs, axis=1).T):
        starts = np.append(np.flatnonzero(changes) + 1, len(rules))
        skips[:, j] = starts[starts.searchsorted(np.arange(len(rules)), side="right")]

    operators = [OPERATORS.index(methods[f"{rule.connective}_method"]) for rule in rules]
    weights = np.array([rule.weight for rule in rules], dtype=np.float64)
    return Premises(conditions, skips, np.array(operators, dtype=np.int64), weights)


def table_of(
    rules: Sequence[Rule],
    inputs: Sequence[Variable],
    place: int,
    output: Output,
    methods: dict[str, str],
    resolution: int | None,
) -> Table:
    """The table of the output at that place. Sorted rules let one false condition skip many."""
    own = [rule for rule in rules if rule.conclusions[place]]
    own.sort(key=lambda rule: (rule.connective, rule.conditions))
    concluded = np.array([rule.conclusions[place] for rule in own], dtype=np.int64)
    used, conclusions = np.unique(concluded, return_inverse=True)
    if isinstance(output, SugenoOutput):
        grid, terms = np.empty((2, 0)), output.planes(len(inputs))[used - 1]
    else:
        grid = grid_for(output, used, resolution)
        terms = np.empty((len(used), grid.shape[1]))
        for row, term in zip(terms, used, strict=True):
            row[:] = heights(output, term, grid[0])
    return Table(
        premises_of(own, inputs, methods),
        np.flatnonzero(_conditions(own, inputs).any(axis=0)),
        conclusions,
        terms,
        np.array([_span(row) for row in terms], dtype=np.int64).reshape(-1, 2),
        grid,
        OPERATORS.index(methods["implication"]),
        OPERATORS.index(methods["aggregation"]),
        DEFUZZIFIERS.index(methods["defuzzifier"]),
    )


def _firsts(inputs: Sequence[Variable]) -> Ints:
    return np.cumsum([0, *(len(variable.terms) for variable in inputs)], dtype=np.int64)


def _conditions(rules: Sequence[Rule], inputs: Sequence[Variable]) -> Ints:
    return np.array([rule.conditions for rule in rules], dtype=np.int64).reshape(-1, len(inputs))


def _span(row: Floats) -> tuple[int, int]:
    places = np.flatnonzero(row)
    return (places[0], places[-1] + 1) if len(places) else (0, 0)
