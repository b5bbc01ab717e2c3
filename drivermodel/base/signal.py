"""A signal: the values of one channel of a log, with its name, unit and times."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from drivermodel.base.arrays import Floats, as_floats
from drivermodel.base.errors import InputError
from drivermodel.base.units import convert, known, spell, with_unit

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, init=False, eq=False)
class Signal:
    """One value for each row of a log, NaN in gaps. NumPy and pandas take it as an array.

    ``times`` are in seconds, or ``None`` if they are not known.

    >>> speed = Signal("speed", [10, 20, 30], "mps", times=[0, 0.5, 1])
    >>> speed[1:].to("km/h").values.tolist(), speed[1:].times.tolist()
    ([72.0, 108.0], [0.5, 1.0])
    """

    name: str
    values: Floats
    unit: str | None
    times: Floats | None

    def __init__(
        self, name: str, values: ArrayLike, unit: str | None = None, times: ArrayLike | None = None
    ) -> None:
        values = _read_only_row(name, values)
        if times is not None:
            times = _read_only_row(f"the times of {name}", times)
            if len(times) != len(values):
                raise InputError(f"{name} has {len(values):,} values, but {len(times):,} times")
        vars(self).update(name=name, values=values, unit=spell(unit) if unit else None, times=times)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[float]:
        return map(float, self.values)

    @overload
    def __getitem__(self, rows: int) -> float: ...
    @overload
    def __getitem__(self, rows: slice | list[int] | NDArray[Any]) -> Self: ...
    def __getitem__(self, rows: Any) -> Any:
        """A slice, a mask or a list of rows gives a signal. One row gives its value."""
        values = self.values[rows]
        if values.ndim != 1:
            return values  # Matplotlib also asks for signal[:, None]
        times = None if self.times is None else self.times[rows]
        return type(self)(self.name, values, self.unit, times)

    def __neg__(self) -> Self:
        return type(self)(self.name, 0.0 - self.values, self.unit, self.times)  # never -0.0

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
            return type(self)(self.name, convert(self.values, self.unit, unit), unit, self.times)
        except InputError as error:
            raise InputError(
                f'"{self.name}": {error}; check the column and its unit, '
                "or correct a mislabelled file with `file_unit=`"
            ) from None

    def at(self, times: ArrayLike) -> Self:
        """This signal at other times, and NaN outside its own.

        It is interpolated, but whole numbers without a physical unit, such as gears, are held.
        """
        own, times = self._known_times(), as_floats("times", times)
        order = np.argsort(own, kind="stable")[: np.count_nonzero(~np.isnan(own))]
        own, values = own[order], self.values[order]
        if not known(self.unit or "") and not (self.finite % 1).any():
            found = values[np.searchsorted(own, times, side="right") - 1]
        else:
            found = np.interp(times, own, values)
        inside = (own[0] <= times) & (times <= own[-1])
        return type(self)(self.name, np.where(inside, found, np.nan), self.unit, times)

    def during(self, span: tuple[float, float]) -> Self:
        """The rows from a start to an end time, both included."""
        if (ends := as_floats("`span=`", span)).shape != (2,) or not ends[0] < ends[1]:
            raise InputError(f"`span=` takes a start and a later end, in seconds, not {span}")
        times = self._known_times()
        if not (inside := (ends[0] <= times) & (times <= ends[1])).any():
            raise InputError(
                f"no row lies within `span=`, {ends[0]:.12g} to {ends[1]:.12g} s; "
                f"the times run from {np.nanmin(times):.12g} to {np.nanmax(times):.12g} s"
            )
        return self[np.flatnonzero(inside)]

    def _known_times(self) -> Floats:
        if self.times is None or np.isnan(self.times).all():
            raise InputError(
                f'"{self.name}" has no times; name the log\'s time column with `time=`'
            )
        return self.times

    def to_series(self) -> "pd.Series[float]":
        """A pandas Series with a label such as ``speed (km/h)``, and the times as its index."""
        import pandas as pd

        index = None if self.times is None else pd.Index(self.times, name="time (s)")
        return pd.Series(self.values, index, name=with_unit(self.name, self.unit), copy=True)


def _read_only_row(name: str, values: ArrayLike) -> Floats:
    row = as_floats(name, values).view()
    if row.ndim != 1:
        raise InputError(f"{name} has shape {row.shape}, but a signal is one row of values")
    row.flags.writeable = False
    return row
