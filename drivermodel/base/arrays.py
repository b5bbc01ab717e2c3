"""Users' numbers as float64 arrays."""

import math
import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drivermodel.base.errors import InputError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
_FLOAT = np.dtype(np.float64)


def as_floats(name: str, values: ArrayLike) -> Floats:
    """A C-ordered float64 array of the same shape, with NaN in gaps; copied only if need be."""
    if type(values) is float:  # one value at a time is how a simulation calls a model
        return np.array(values)
    if type(values) is np.ndarray and values.dtype is _FLOAT and values.flags.carray:
        return values
    try:
        array = values if type(values) is np.ndarray else _with_gaps_as_nan(values)
        if array.dtype.kind == "O" and (pandas := sys.modules.get("pandas")):
            array = np.where(pandas.isna(array), math.nan, array)
        if array.dtype.kind in "cmM" or values is None:
            raise TypeError(f"got {array.dtype if values is not None else None}")
        # numba would compile each kernel again for read-only arrays, so those are copied.
        return array.astype(np.float64, order="C", copy=not array.flags.behaved)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must hold real numbers only: {error}") from None


def _with_gaps_as_nan(values: Any) -> NDArray[Any]:
    """NumPy would turn what a mask hides into numbers, also in a list of masked rows."""
    first = values[0] if isinstance(values, (list, tuple)) and values else values
    if hasattr(first, "filled"):
        return np.asarray(np.ma.asarray(values, float).filled(math.nan))
    return np.asarray(values)


def as_rows(name: str, values: ArrayLike, columns: int) -> Floats:
    """A table with one sample a row. A flat list is one column, or else one sample."""
    array = as_floats(name, values)
    if array.ndim < 2 and (columns == 1 or array.size in (0, columns)):
        return array.reshape(-1, columns)
    if array.ndim == 2 and array.shape[1] == columns:
        return array
    swapped = array.ndim == 2 and array.shape[0] == columns
    raise InputError(
        f"{name} has shape {array.shape}, but (samples, {columns}) is expected"
        + ("; samples are rows here, so transpose it" if swapped else "")
    )


def require_finite(name: str, array: Floats) -> Floats:
    """``array``, unless it holds a NaN or an infinity, whose place the error then names."""
    if array.size and not (math.isfinite(array.min()) and math.isfinite(array.max())):
        place = np.unravel_index(np.isfinite(array).argmin(), array.shape)
        index = ", ".join(map(str, place))
        raise InputError(f"{name}[{index}] is {array[place]}; every value must be finite")
    return array


def require_paired(x: Floats, t: Floats, role: str = "") -> None:
    """Refuse inputs and targets that do not pair up; ``role`` tells sets apart in the message."""
    if len(x) != len(t) or len(x) == 0:
        raise InputError(
            f"{role}x has {len(x)} samples and {role}t has {len(t)}; "
            "they need the same number, at least one, with one sample a row"
        )
