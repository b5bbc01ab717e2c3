"""MATLAB's .mat files: opening one safely, and finding the vectors in its structs and cells."""

import importlib.util
import pickle
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from drivermodel.base.errors import InputError, import_extra
from drivermodel.base.labels import TIME_NAME

_MOST_COLUMNS = 10_000
_PROGRAM = """
import pickle, pkgutil, sys
reader, path, options = pickle.load(sys.stdin.buffer)
pickle.dump(pkgutil.resolve_name(reader)(path, **options), sys.stdout.buffer, protocol=5)
"""


def load_mat(path: Path, reader: str = "scipy.io:loadmat", **options: Any) -> dict[str, Any]:
    """The variables in a file, as ``reader(path, **options)`` gives them.

    A damaged file can crash SciPy, so the reader runs in a process of its own.
    """
    if importlib.util.find_spec(library := reader.partition(":")[0].partition(".")[0]) is None:
        import_extra(library, "logs", f"reading {path}")
    done = subprocess.run(
        [sys.executable, "-P", "-Wignore", "-c", _PROGRAM],  # -P: import no file of the user's
        input=pickle.dumps((reader, str(path), options)),
        capture_output=True,
        check=False,
    )
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = last_line or "it made the reader crash"
        raise InputError(f"{path} is damaged or cut off, or is not a MATLAB file: {cause}")
    variables: dict[str, Any] = pickle.loads(done.stdout)
    return variables


class Vector(NamedTuple):
    """Numbers in a file, or on the way to them a part that holds some."""

    values: Any
    path: str = ""  # such as car.wheels{2}(:,1)
    label: Any = ""  # from a field beside the values: one text, or a list with one for each part
    unit: Any = ""
    timed_by: str = ""  # the nearest struct around it that has a time


def vectors(part: Vector, *, sort: bool) -> Iterator[Vector]:
    """The vectors within a part. Fields come in no fixed order from HDF5, so ``sort`` those."""
    value, path = part.values, part.path
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size > 1:
        if value.ndim == 1:
            yield part._replace(label=_text(part.label), unit=_text(part.unit))
        elif value.ndim == 2 and min(value.shape) <= _MOST_COLUMNS:
            is_tall = value.shape[0] >= value.shape[1]  # samples run along the longer side
            index = "(:,%d)" if is_tall else "(%d,:)"
            yield from _of_items(part, list(value.T if is_tall else value), index, sort)
    elif isinstance(value, list) and all(isinstance(item, int | float) for item in value):
        yield from vectors(part._replace(values=np.array(value)), sort=sort)  # a struct a sample
    elif isinstance(value, list):  # a cell array, or one field of a struct array
        yield from _of_items(part, value, "{%d}", sort)
    elif isinstance(value, dict) and not {"MCOS", b"MCOS"} & set(map(_text, value.values())):
        # "MCOS" marks an object, whose numbers are only MATLAB's references.
        timed_by = path if any(map(TIME_NAME.fullmatch, value)) else part.timed_by
        label, unit = _field(value, "labels?|names?"), _field(value, "units?")
        for key in sorted(value) if sort else value:
            inner = Vector(value[key], f"{path}.{key}".lstrip("."), timed_by=timed_by)
            if path and re.fullmatch("(?i)data|values?", key):
                inner = inner._replace(path=path if unit else inner.path, label=label, unit=unit)
            yield from vectors(inner, sort=sort)


def _of_items(whole: Vector, items: list[Any], index: str, sort: bool) -> Iterator[Vector]:
    is_struct_array = "{" in index and whole.path.rpartition(".")[0] == whole.timed_by != ""
    for k, item in enumerate(items):
        place = index % (k + 1)
        label, unit = (
            it[k] if isinstance(it, list) and len(it) == len(items) else it for it in whole[2:4]
        )
        label = label + place if _text(whole.label) else label
        timed_by = whole.timed_by + place if is_struct_array else whole.timed_by
        yield from vectors(Vector(item, whole.path + place, label, unit, timed_by), sort=sort)


def _field(struct: dict[str, Any], name: str) -> Any:
    found = (field for key, field in struct.items() if re.fullmatch(name, key, re.IGNORECASE))
    return next((field for field in found if isinstance(field, str | list)), "")


def _text(field: Any) -> Any:
    return field if isinstance(field, str | bytes) else ""
