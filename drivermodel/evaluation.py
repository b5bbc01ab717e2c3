"""A model's outputs for given values or for each row of a log, in the model's own units."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from drivermodel.base.arrays import Floats, as_floats
from drivermodel.base.columns import Values, columns_of, take
from drivermodel.base.errors import InputError, InputWarning
from drivermodel.base.files import PathLike
from drivermodel.base.model import Model, Quantity
from drivermodel.base.tables import csv_bytes
from drivermodel.base.units import convert

Units = str | Sequence[str | None] | None


@dataclass(frozen=True, eq=False)
class Evaluation:
    """``results[i]`` holds the outputs for ``values[i]``, which is in the inputs' units."""

    inputs: tuple[Quantity, ...]
    outputs: tuple[Quantity, ...]
    values: Floats
    results: Floats

    @property
    def labels(self) -> list[str]:
        """The inputs and then the outputs, each with its unit."""
        return [port.label for port in self.inputs + self.outputs]

    @property
    def gaps(self) -> int:
        """How many rows lack a value."""
        return int(np.isnan(self.values).any(axis=1).sum())

    @property
    def out_of_range(self) -> int:
        """How many values lie beyond their input's range."""
        return sum(map(_count_beyond, self.inputs, self.values.T))

    def csv(self) -> str:
        """A header and one line for each row, in digits that read back exactly."""
        return csv_bytes(self.labels, self.values, self.results).decode()


def evaluate(model: Model, values: Values, units: Units = None) -> Evaluation:
    """The outputs for rows of values, which are converted if ``units`` says what they are in.

    A flat list holds one row after another.

    >>> from drivermodel import PRESETS
    >>> evaluate(PRESETS["speed"], [25], "m/s").values.tolist()
    [[90.0]]
    """
    inputs = model.inputs
    stated = _one_each("unit", units, inputs)
    pairs = list(zip(inputs, stated, strict=True))
    if columns_of(values) is None:
        values = as_floats("values", values)
        if values.ndim < 2:
            if values.size % len(inputs):
                raise _miscounted("value", values.size, inputs)
            values = values.reshape(-1, len(inputs))
    elif any(stated):
        values = take([Quantity(one.name, unit=unit or one.unit) for one, unit in pairs], values)
    columns = list(model.rows(values).T)
    for k, (one, unit) in enumerate(pairs):
        if unit:
            if one.unit is None:
                raise InputError(f'"{one.name}" has no unit to convert {unit} to')
            columns[k] = convert(columns[k], unit, one.unit)
    return _evaluate(model, columns)


def evaluate_log(
    model: Model,
    path: PathLike,
    columns: str | int | Sequence[str | int] | None = None,
    units: Units = None,
    *,
    file_units: Units = None,
    encoding: str | None = None,
) -> Evaluation:
    """The outputs for each row of a log, with each column converted to its input's unit.

    There is a column for each input: by default, the one of its name. ``units`` and
    ``file_units`` are as in ``read_log``, so ``units`` states what the log does not.
    """
    from drivermodel.logs import read_logs

    inputs = model.inputs
    names = [port.name for port in inputs] if columns is None else columns
    signals = read_logs(
        path,
        _one_each("column", names, inputs),
        _one_each("unit", units, inputs),
        file_units=_one_each("file unit", file_units, inputs),
        encoding=encoding,
    )
    pairs = zip(signals, inputs, strict=True)
    return _evaluate(model, [signal.to(port.unit).values for signal, port in pairs])


def _evaluate(model: Model, columns: list[Floats]) -> Evaluation:
    inputs, outputs = model.inputs, model.outputs
    for port, column in zip(inputs, columns, strict=True):
        if count := _count_beyond(port, column):
            warnings.warn(
                f'out of range: {count:,} of {len(column):,} values of "{port.name}", whose range '
                f"is {port.low:g} to {port.high:g} {port.unit or ''}".rstrip(),
                InputWarning,
                stacklevel=3,
            )
    values = np.column_stack(columns)
    return Evaluation(inputs, outputs, values, model.compute(values))


def _one_each(kind: str, given: Any, inputs: tuple[Quantity, ...]) -> list[Any]:
    if given is None:
        return [None] * len(inputs)
    items = [given] if np.isscalar(given) else list(given)
    if len(items) != len(inputs):
        raise _miscounted(kind, len(items), inputs)
    return items


def _miscounted(kind: str, count: int, inputs: tuple[Quantity, ...]) -> InputError:
    names = ", ".join(f'"{port.name}"' for port in inputs)
    return InputError(f"give one {kind} for each input ({names}), not {count} in all")


def _count_beyond(port: Quantity, values: Floats) -> int:
    """A value that was an end of the range before its conversion is not beyond it."""
    slack = 1e-12 * (port.high - port.low)
    return int(np.count_nonzero((values < port.low - slack) | (values > port.high + slack)))
