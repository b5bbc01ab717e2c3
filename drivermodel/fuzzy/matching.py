"""Pairing the terms of a rule base's input with those of a variable that replaces it."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from drivermodel.base.errors import InputError, InputWarning
from drivermodel.fuzzy.variable import Fuzzifier, Variable


def matching_terms(own: Variable, new: Variable) -> list[int]:
    """For each of the rules' own terms, its place in ``new``.

    They are paired by name if the names agree, else by shape if those do, and else in order.
    """
    if len(new.terms) != len(own.terms):
        raise InputError(
            f'the rules need {len(own.terms)} terms of "{own.name}", not {len(new.terms)}'
        )
    if own.unit and new.unit and own.unit != new.unit:
        raise InputError(f'the rules take "{own.name}" in {own.unit}, not in {new.unit}')
    names = ([name.casefold() for name in side.names] for side in (own, new))
    shapes = ([(term.shape, term.parameters) for term in side.terms] for side in (own, new))
    order = _order(*names) or _order(*shapes) or list(range(len(own.terms)))

    knots = np.union1d(own.knots, new.knots).clip(own.low, own.high)
    x = np.linspace(knots[:-1], knots[1:], 9)[1:-1]
    if not np.allclose(new(x)[..., order], own(x), rtol=0, atol=1e-3):
        warnings.warn(
            f'the rules were made for their own terms of "{own.name}" ({own.extent}); '
            "the model's terms differ, so the outputs change",
            InputWarning,
            stacklevel=3,
        )
    return order


def with_unit_of(own: Variable, new: Fuzzifier) -> Fuzzifier:
    """``new``, with the input's unit if it has none, so that values are still converted to that."""
    if new.variable.unit or not own.unit:
        return new
    variable = replace(new.variable, unit=own.unit)
    return variable if new is new.variable else replace(new, variable=variable)  # type: ignore[type-var]


def _order(own: Sequence[object], new: Sequence[object]) -> list[int]:
    """Where each key went, or nothing unless the two lists hold the same keys, once each."""
    agree = set(own) == set(new) and len(set(own)) == len(own)
    return [new.index(key) for key in own] if agree else []
