"""A model's outputs for given values or for each row of a log, in the model's own units."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from drivermodel.base.arrays import Floats, as_floats
from drivermodel.base.columns import Values, columns_of, take
from drivermodel.base.errors import InputError, InputWarning
from drivermodel.base.files import PathLike
from drivermodel.base.model import Model, Quantity
from drivermodel.base.signal import Signal
from drivermodel.base.tables import csv_bytes
from drivermodel.base.units import convert
from drivermodel.fuzzy.partitions import error_codes

Columns = str | int | Sequence[str | int] | None
Units = str | Sequence[str | None] | None


class Score(NamedTuple):
    """An output's errors against a measured column, beside that column's standard deviation."""

    output: str
    unit: str | None
    rows: int
    rmse: float
    largest: float
    deviation: float

    @classmethod
    def of(cls, output: Quantity, results: Floats, measured: Floats) -> Self:
        both = np.isfinite(results) & np.isfinite(measured)
        if not both.any():
            raise InputError(f'no row has both a result and a measured value of "{output.name}"')
        errors = np.abs(results[both] - measured[both])
        figures = np.sqrt(np.mean(errors**2)), errors.max(), measured[both].std()
        return cls(output.name, output.unit, len(errors), *map(float, figures))

    def __str__(self) -> str:
        unit = f" {self.unit}" if self.unit else ""
        return (
            f"{self.output}: RMSE {self.rmse:.4g}{unit} on {self.rows:,} rows, largest error "
            f"{self.largest:.4g}{unit}; the mean alone would give {self.deviation:.4g}{unit}"
        )


@dataclass(frozen=True, eq=False)
class Evaluation:
    """``results[i]`` holds the outputs for ``values[i]``, which is in the inputs' units.

    ``measured[i]``, if a log gave it, is what those outputs should have been.
    """

    inputs: tuple[Quantity, ...]
    outputs: tuple[Quantity, ...]
    values: Floats
    results: Floats
    measured: Floats | None = None

    @property
    def labels(self) -> list[str]:
        """The inputs, the outputs and then any measured outputs, each with its unit."""
        labels = [one.label for one in self.inputs + self.outputs]
        scored = () if self.measured is None else self.outputs
        return labels + [f"measured {one.label}" for one in scored]

    @property
    def scores(self) -> list[Score]:
        """How each output did on the rows that have both a result and a measured value."""
        if self.measured is None:
            return []
        return list(map(Score.of, self.outputs, self.results.T, self.measured.T))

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
        return self.csv_file().decode("utf-8-sig")

    def csv_file(self) -> bytes:
        """That text as a file, with the mark at its start by which Excel knows UTF-8."""
        measured = [] if self.measured is None else [self.measured]
        return csv_bytes(self.labels, self.values, self.results, *measured, marked=True)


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
    columns: Columns = None,
    units: Units = None,
    *,
    targets: Columns = None,
    file_units: Units = None,
    **reading: Any,
) -> Evaluation:
    """The outputs for each row of a log, with each column converted to its input's unit.

    There is a column for each input: by default, the one of its name. ``targets`` names a measured
    column for each output, to score the model against; a model that has a delay is compared with
    what was measured that much later. ``units`` and ``file_units`` are as in ``read_logs``, for the
    inputs and then, if need be, the targets. So are ``span``, ``time`` and ``encoding``.
    """
    from drivermodel.logs import read_logs

    inputs, scored = model.inputs, () if targets is None else model.outputs
    names = [one.name for one in inputs] if columns is None else columns
    signals = read_logs(
        path,
        _one_each("column", names, inputs) + _one_each("target", targets, scored),
        _one_each("unit", units, inputs, scored),
        file_units=_one_each("file unit", file_units, inputs, scored),
        **reading,
    )
    signals = list(map(_without_codes, signals)) if scored else signals
    signals = [signal.to(one.unit) for signal, one in zip(signals, inputs + scored, strict=True)]
    done = _evaluate(model, [signal.values for signal in signals[: len(inputs)]])
    if not scored:
        return done
    from drivermodel.learning.samples import delayed  # it loads SciPy, which is slow

    later = [delayed(signal, model.delay) for signal in signals[len(inputs) :]]
    return replace(done, measured=np.column_stack(later))


def _without_codes(signal: Signal) -> Signal:
    """An error code is no measurement, and a few of them would decide a score."""
    is_code = np.isin(signal.values, error_codes(signal.values))
    if is_code.any():
        code, count = signal.values[is_code][0], is_code.sum()
        doubt = f'"{signal.name}" has an error code such as {code:g} in {count:,} rows'
        warnings.warn(f"{doubt}, which are not scored", InputWarning, stacklevel=3)
    return Signal(signal.name, np.where(is_code, np.nan, signal.values), signal.unit, signal.times)


def _evaluate(model: Model, columns: list[Floats]) -> Evaluation:
    inputs, outputs = model.inputs, model.outputs
    if model.caution:
        warnings.warn(model.caution, InputWarning, stacklevel=3)
    for one, column in zip(inputs, columns, strict=True):
        if count := _count_beyond(one, column):
            warnings.warn(
                f'out of range: {count:,} of {len(column):,} values of "{one.name}", whose range '
                f"is {one.extent}",
                InputWarning,
                stacklevel=3,
            )
    values = np.column_stack(columns)
    return Evaluation(inputs, outputs, values, model.compute(values))


def _one_each(
    kind: str, given: Any, needed: tuple[Quantity, ...], optional: tuple[Quantity, ...] = ()
) -> list[Any]:
    """One item for each of these quantities, or ``None`` where none is given."""
    items = [] if given is None else [given] if np.isscalar(given) else list(given)
    if given is not None and len(items) not in (len(needed), len(needed + optional)):
        raise _miscounted(kind, len(items), needed)
    return items + [None] * (len(needed + optional) - len(items))


def _miscounted(kind: str, count: int, needed: tuple[Quantity, ...]) -> InputError:
    side = "output" if kind == "target" else "input"
    names = ", ".join(f'"{one.name}"' for one in needed)
    return InputError(f"give one {kind} for each {side} ({names}), not {count} in all")


def _count_beyond(one: Quantity, values: Floats) -> int:
    """A value that was an end of the range before its conversion is not beyond it."""
    slack = 1e-12 * (one.high - one.low)
    return int(np.count_nonzero((values < one.low - slack) | (values > one.high + slack)))
