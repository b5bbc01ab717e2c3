"""Users' samples as checked arrays, with one sample a row."""

from collections.abc import Sequence

from drivermodel.base.arrays import Floats, as_floats, as_rows, require_finite, require_paired
from drivermodel.base.columns import Values, columns_of, take
from drivermodel.base.errors import InputError
from drivermodel.base.model import Quantity


def numbers(name: str, values: Values, quantities: Sequence[Quantity] = ()) -> Floats:
    """Floats, with NaN in gaps. Columns are matched to ``quantities``, or else keep their order."""
    if (columns := columns_of(values)) is None:
        return as_floats(name, values)
    return take(quantities or [Quantity("")] * len(columns), values)


def finite_rows(
    name: str, values: Values, columns: int, quantities: Sequence[Quantity] = ()
) -> Floats:
    """Rows of a known length, without a gap."""
    return require_finite(name, as_rows(name, numbers(name, values, quantities), columns))


def table(name: str, values: Values) -> Floats:
    """Rows of any length, without a gap; a flat list is one column."""
    array = require_finite(name, numbers(name, values))
    if array.ndim not in (1, 2) or array.size == 0:
        raise InputError(f"{name} has shape {array.shape}, but needs samples, one a row")
    return array.reshape(len(array), -1)


def pairs(x: Values, t: Values, role: str = "") -> tuple[Floats, Floats]:
    """Inputs and their targets; ``role`` tells test data apart in messages."""
    inputs, targets = table(f"{role}x", x), table(f"{role}t", t)
    require_paired(inputs, targets, role)
    return inputs, targets


def frozen(array: Floats) -> Floats:
    """A copy that cannot be changed."""
    copy = array.copy()
    copy.flags.writeable = False
    return copy
