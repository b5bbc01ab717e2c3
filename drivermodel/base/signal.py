"""A signal: the values of one channel of a log, with its name and unit."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from drivermodel.base.arrays import Floats, as_floats
from drivermodel.base.errors import InputError
from drivermodel.base.units import convert, spell


@dataclass(frozen=True, init=False, eq=False)
class Signal:
    """One value for each row of a log, NaN in gaps. NumPy takes it as an array.

    >>> Signal("speed", [10, 20], "mps").to("km/h").values.tolist()
    [36.0, 72.0]
    """

    name: str
    values: Floats
    unit: str | None

    def __init__(self, name: str, values: ArrayLike, unit: str | None = None) -> None:
        row = as_floats(name, values).view()
        if row.ndim != 1:
            raise InputError(f"{name} has shape {row.shape}, but a signal is one row of values")
        row.flags.writeable = False
        vars(self).update(name=name, values=row, unit=spell(unit) if unit else None)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def finite(self) -> Floats:
        """The values without the gaps."""
        return self.values[np.isfinite(self.values)]

    def to(self, unit: str | None) -> Self:
        """This signal converted to ``unit``; with ``None``, as it is."""
        if not unit:
            return self
        if self.unit is None:
            raise InputError(
                f'"{self.name}" has no unit, so it cannot be converted to {spell(unit)}; '
                "state the unit that it was logged in with `unit=`"
            )
        try:
            return type(self)(self.name, convert(self.values, self.unit, unit), unit)
        except InputError as error:
            raise InputError(
                f'"{self.name}": {error}; check the column and `unit=`, '
                "or correct a mislabelled file with `file_unit=`"
            ) from None
