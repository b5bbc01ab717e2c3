"""A model as files that run without Python."""

import math
import warnings
from collections import abc
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from drivermodel.base.arrays import as_rows, require_finite
from drivermodel.base.errors import InputError, InputWarning, require_choice
from drivermodel.base.files import PathLike, file_stem, require_writable, unused_path, write_files
from drivermodel.base.model import Model
from drivermodel.exports.code import c_files, matlab_files
from drivermodel.exports.fmu import fmu_files
from drivermodel.exports.graph import onnx_files
from drivermodel.exports.names import identifier
from drivermodel.exports.program import Program
from drivermodel.exports.table import table_files
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.variable import Fuzzifier
from drivermodel.io.fis.writer import fis_text
from drivermodel.neural.network import Network

#: Each format, and the options that it takes.
FORMATS = {
    "c": ["float32"],
    "matlab": [],
    "fmu": [],
    "onnx": ["float32"],
    "table": ["rows", "input_range"],
    "fis": [],
}
_WRITERS: dict[str, abc.Callable[[Program], abc.Mapping[str, str | bytes]]]
_WRITERS = {"c": c_files, "matlab": matlab_files, "fmu": fmu_files, "onnx": onnx_files}


class Exported(NamedTuple):
    """The files that were written. A lookup table comes with its own ``worst_error``."""

    files: list[Path]
    worst_error: float | None = None


def export(
    model: Model,
    to: str,
    folder: PathLike | None = None,
    *,
    name: str | None = None,
    float32: bool = False,
    rows: int | None = None,
    input_range: ArrayLike | None = None,
) -> Exported:
    """Write any model as ``"c"``, ``"matlab"``, an ``"fmu"`` or a lookup ``"table"``.

    ``"onnx"`` writes a mapping or a network. ``"fis"`` writes exact rules or an exact variable.

    Without a ``folder``, a new one is made. ``name`` names the files and functions, in place of
    the model's name. ``float32`` makes C and ONNX single precision. A table has ``rows`` values
    of each input, and a network's table spans ``input_range``: a low and a high for each input.
    """
    require_choice("format", to, FORMATS)
    options = {"float32": float32 or None, "rows": rows, "input_range": input_range}
    for option, value in options.items():
        if value is not None and option not in FORMATS[to]:
            takers = " and ".join(f'"{key}"' for key, taken in FORMATS.items() if option in taken)
            raise InputError(f'{option.replace("_", " ")} applies to {takers}, not to "{to}"')
    if not isinstance(model, Model):
        raise InputError(f"export needs a model, such as `load` gives, not {model!r:.60}")
    if folder is not None:
        require_writable(folder)
    if model.caution:
        warnings.warn(model.caution, InputWarning, stacklevel=2)

    is_learnt_net = isinstance(model, Network) and model.named_outputs
    name = name or (model.outputs[0].name if is_learnt_net else model.name)
    files: abc.Mapping[str, str | bytes]
    worst_error = None
    if to == "fis":
        if not isinstance(model, Fuzzifier | RuleBase):
            raise InputError(f"a .fis file holds a variable or a rule base, not {model!r:.60}")
        name = file_stem(name)
        files = {f"{name}.fis": fis_text(model)}
    else:
        name = identifier(name)
        program = Program(_spanning(model, input_range), name, float32)
        with np.errstate(all="ignore"):  # infinity and NaN are among the values that are tried
            if to == "table":
                files, worst_error = table_files(program, rows)
            else:
                files = _WRITERS[to](program)
    folder = unused_path(f"{name}_{to}") if folder is None else folder
    return Exported(write_files(folder, files), worst_error)


def _spanning(model: Model, input_range: ArrayLike | None) -> Model:
    """A network with these ranges for its inputs."""
    if input_range is None:
        return model
    if not isinstance(model, Network):
        raise InputError("this model's table spans its variables' ranges, and takes no other")
    ends = require_finite("input_range", as_rows("input_range", input_range, 2)).tolist()
    if len(ends) != len(model.inputs) or not all(0 < b - a < math.inf for a, b in ends):
        raise InputError(
            f"the range needs a low and a higher high for each of its {len(model.inputs)} inputs"
        )
    inputs = [replace(one, low=a, high=b) for one, (a, b) in zip(model.inputs, ends, strict=True)]
    return model.named(inputs, model.outputs, model.delay)
