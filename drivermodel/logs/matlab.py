"""A .mat file as a log: the vectors in its matrices, structs and cells."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from drivermodel.base.errors import InputError
from drivermodel.base.labels import TIME_NAME
from drivermodel.base.matfile import load_mat
from drivermodel.logs.channels import Channel, Log
from drivermodel.logs.times import with_clocks

_MOST_COLUMNS = 10_000


class _Part(NamedTuple):
    """A vector in a file, or on the way to it a part that holds some."""

    values: Any
    path: str = ""  # such as car.wheels{2}(:,1)
    label: Any = ""  # from a field beside the values: one text, or a list with one for each item
    unit: Any = ""
    timed_by: str = ""  # the nearest struct around it that has a time


def open_mat(path: Path, *, is_hdf5: bool) -> Log:
    """The vectors in a .mat file. Those of one struct and one length share a time."""
    found = list(_vectors(_Part(load_mat(path, "pymatreader:read_mat")), sort=is_hdf5))
    if not found:
        raise InputError(
            f"{path} holds no numeric vectors; only MATLAB can open a table or a timeseries, "
            "so save its columns as arrays, or use writetable"
        )
    channels = [Channel.labelled(v.label.strip("<>") or v.path, v.unit, [v.path]) for v in found]
    tables = [f"{vector.timed_by} {len(vector.values)}" for vector in found]
    for table in set(tables):
        places = [k for k, name in enumerate(tables) if name == table]
        for k, timed in zip(places, with_clocks([channels[k] for k in places], table), strict=True):
            channels[k] = timed
    return Log(channels, lambda columns: {k: found[k].values.astype(float) for k in columns})


def _vectors(part: _Part, *, sort: bool) -> Iterator[_Part]:
    """The vectors within a part. Fields come in no fixed order from HDF5, so ``sort`` those."""
    value = part.values
    is_numeric = isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size > 1
    if is_numeric and value.ndim == 1:
        yield part._replace(label=_text(part.label), unit=_text(part.unit))
        return
    inner: Any = []
    if is_numeric and value.ndim == 2 and min(value.shape) <= _MOST_COLUMNS:
        is_tall = value.shape[0] >= value.shape[1]  # samples run along the longer side
        inner = _items(part, list(value.T), "(:,%d)") if is_tall else _items(part, value, "(%d,:)")
    elif isinstance(value, list) and all(isinstance(item, int | float) for item in value):
        inner = [part._replace(values=np.array(value))]  # a struct for each sample
    elif isinstance(value, list):  # a cell array, or one field of a struct array
        inner = _items(part, value, "{%d}")
    elif isinstance(value, dict) and not {"MCOS", b"MCOS"} & set(map(_text, value.values())):
        # "MCOS" marks an object, whose numbers are only MATLAB's references.
        inner = _fields(part, sorted(value) if sort else list(value))
    for each in inner:
        yield from _vectors(each, sort=sort)


def _fields(struct: _Part, keys: list[str]) -> Iterator[_Part]:
    timed_by = struct.path if any(map(TIME_NAME.fullmatch, keys)) else struct.timed_by
    label, unit = _described(struct.values, "labels?|names?"), _described(struct.values, "units?")
    for key in keys:
        field = _Part(struct.values[key], f"{struct.path}.{key}".lstrip("."), timed_by=timed_by)
        if struct.path and re.fullmatch("(?i)data|values?", key):
            field = field._replace(path=struct.path if unit else field.path, label=label, unit=unit)
        yield field


def _items(whole: _Part, items: Any, index: str) -> Iterator[_Part]:
    def share(texts: Any, k: int) -> Any:
        return texts[k] if isinstance(texts, list) and len(texts) == len(items) else texts

    is_struct_array = "{" in index and whole.path.rpartition(".")[0] == whole.timed_by != ""
    for k, item in enumerate(items):
        place = index % (k + 1)
        label = whole.label + place if _text(whole.label) else share(whole.label, k)
        timed_by = whole.timed_by + place if is_struct_array else whole.timed_by
        yield _Part(item, whole.path + place, label, share(whole.unit, k), timed_by)


def _described(struct: dict[str, Any], name: str) -> Any:
    found = (field for key, field in struct.items() if re.fullmatch(name, key, re.IGNORECASE))
    return next((field for field in found if isinstance(field, str | list)), "")


def _text(field: Any) -> Any:
    return field if isinstance(field, str | bytes) else ""
