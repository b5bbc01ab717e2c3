"""The one door by which values enter a model.

Plain numbers are taken as they are: in the inputs' order and units. Columns that have names are
matched to the inputs by name, and converted from the units that they state.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from drivermodel.base.arrays import Floats, as_floats
from drivermodel.base.errors import InputError, suggest
from drivermodel.base.labels import folded, name_and_unit
from drivermodel.base.signal import Signal
from drivermodel.base.units import convert

#: Numbers, a ``Signal``, a Series, a list of either, a DataFrame, or a dict from names to any.
Values = Any


class Input(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def unit(self) -> str | None: ...


class Column(NamedTuple):
    """Values under a label, such as ``Yaw Rate (rad/s)``. They need not be numbers."""

    label: str
    values: Any

    def is_named(self, name: str) -> bool:
        return folded(name) in (folded(self.label), folded(name_and_unit(self.label)[0]))

    def signal(self) -> Signal:
        """The values with their name and their unit, which a ``Signal`` states for itself."""
        if isinstance(self.values, Signal):
            return self.values
        name, unit = name_and_unit(self.label)
        values = np.atleast_1d(as_floats(f'"{self.label}"', self.values))
        return Signal(name, values, unit, _seconds(getattr(self.values, "index", None)))


def elapsed(times: Any) -> Floats | None:
    """Dates or durations as seconds since the earliest, or ``None`` for any other values."""
    if getattr(getattr(times, "dtype", None), "kind", None) not in ("m", "M"):
        return None
    return as_floats("the times", (times - times.min()) / np.timedelta64(1, "s"))


def _seconds(index: Any) -> Floats | None:
    """The times of a Series, if its index holds clock times or is named like ``time (s)``."""
    if not hasattr(index, "dtype") or len(index) == 0:
        return None
    if (seconds := elapsed(index)) is not None:
        return seconds
    name, unit = name_and_unit(str(index.name))
    if folded(name) not in ("t", "time") or index.dtype.kind not in "iuf":
        return None
    return convert(as_floats("the times", index), unit or "s", "s")


def columns_of(values: Values) -> list[Column] | None:
    """The named columns in ``values``, or ``None`` if these are plain numbers."""
    if isinstance(values, float):
        return None
    if isinstance(values, np.ndarray):
        names = values.dtype.names
        return [Column(name, values[name]) for name in names] if names else None
    if isinstance(values, (list, tuple)):
        if not (values and _is_column(values[0])) and not (values and _is_column(values[-1])):
            return None
        return [Column(str(getattr(one, "name", None) or ""), one) for one in values]
    if _is_column(values):
        return columns_of([values])
    if hasattr(values, "items"):
        return [Column(str(label), one) for label, one in values.items()]
    return [Column(str(label), values[label]) for label in getattr(values, "columns", ())] or None


def _is_column(values: Values) -> bool:
    return hasattr(values, "name") and hasattr(values, "__array__")


def take(inputs: Sequence[Input], values: Values) -> Floats:
    """Values as floats, with NaN in gaps. Named ones get the order and the units of ``inputs``.

    >>> from drivermodel.base.model import Quantity
    >>> inputs = Quantity("gap", unit="m"), Quantity("speed", unit="km/h")
    >>> take(inputs, {"Speed (m/s)": [10, 20], "note": ["a", "b"], "gap": [5, 6]}).tolist()
    [[5.0, 36.0], [6.0, 72.0]]
    """
    if len(inputs) > 1 and _is_column(values) and hasattr(values, "items"):
        columns: list[Column] | None = [Column(str(k), v) for k, v in values.items()]  # one row
    elif (columns := columns_of(values)) is None:
        return as_floats("the input", values)
    found = [_converted(column, wanted) for column, wanted in _paired(inputs, columns or [])]
    if len({len(column) for column in found}) > 1:
        raise InputError(f"the inputs need equally many values, not {[len(c) for c in found]}")
    return as_floats("the input", np.column_stack(found) if len(found) > 1 else found[0])


def _paired(inputs: Sequence[Input], columns: list[Column]) -> list[tuple[Column, Input]]:
    """By name if each input finds its own column, or by position if no name says otherwise."""
    places = [_places(wanted.name, columns) for wanted in inputs]
    if all(len(found) == 1 for found in places) and len({*map(tuple, places)}) == len(inputs):
        return [(columns[found[0]], wanted) for found, wanted in zip(places, inputs, strict=True)]
    if len(inputs) == 1 and columns and not places[0]:  # a table of values of that one input
        return [(column, inputs[0]) for column in columns]
    if len(columns) == len(inputs):
        likely = [
            found or _akin(one.name, columns) for one, found in zip(inputs, places, strict=True)
        ]
        if all(k in found for k, found in enumerate(likely) if found):
            return list(zip(columns, inputs, strict=True))
    labels = [column.label for column in columns]
    for wanted, found in zip(inputs, places, strict=True):
        if wanted.name and not found:
            raise InputError(f'no column is named "{wanted.name}"; {suggest(wanted.name, labels)}')
    names = [wanted.name for wanted in inputs]
    raise InputError(
        f"the columns {labels[:20]} do not fit the inputs {names} in one way only"
        if any(names)
        else f"there are {len(columns)} columns, but {len(inputs)} inputs"
    )


def _places(name: str, columns: list[Column]) -> list[int]:
    """The columns that bear this name. The exact spelling wins, so ``e`` and ``E`` can differ."""
    exact = [k for k, column in enumerate(columns) if name and column.label == name]
    return exact or [k for k, column in enumerate(columns) if name and column.is_named(name)]


def _akin(name: str, columns: list[Column]) -> list[int]:
    """The columns whose label is this name cut short, as ``yaw`` is of ``yaw_rate``."""
    labels = (folded(name_and_unit(column.label)[0]) for column in columns)
    return [k for k, label in enumerate(labels) if label[2:] and folded(name).startswith(label)]


def _converted(column: Column, wanted: Input) -> Floats:
    signal = column.signal()
    # In an input that is itself named "gap_m", the ending is part of the name.
    states_unit = isinstance(column.values, Signal) or column.label != wanted.name
    return (signal.to(wanted.unit) if signal.unit and states_unit else signal).values
