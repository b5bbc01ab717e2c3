"""A trained model as files that run without Python."""

from pathlib import Path
from typing import NamedTuple

from numpy.typing import ArrayLike

from drivermodel.base.errors import InputError, require_choice
from drivermodel.base.files import PathLike, file_stem, unused_path, write_files
from drivermodel.base.model import Model
from drivermodel.exports.code import c_files, matlab_files
from drivermodel.exports.graph import onnx_files
from drivermodel.exports.subject import Subject
from drivermodel.exports.table import Table, table_files
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.variable import Variable
from drivermodel.io.fis.writer import fis_text
from drivermodel.mapping.mapping import Mapping

#: Each format, and the options that it takes.
FORMATS = {
    "c": ["float32"],
    "matlab": [],
    "onnx": ["float32"],
    "table": ["rows", "input_range"],
    "fis": [],
}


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
    """Write a mapping or a bare network as ``"c"``, ``"matlab"``, ``"onnx"`` or a ``"table"``.

    ``"fis"`` writes a rule base, a variable, or a mapping's exact variable.

    Files in ``folder`` are replaced; without one, a new folder is made. ``name`` names the files
    and functions, in place of the variable's name. ``float32`` makes C and ONNX single precision.
    A table has ``rows`` values of each input. A bare network has no range of its own, so its
    table needs an ``input_range``: a low and a high for each input.
    """
    require_choice("format", to, FORMATS)
    options = {"float32": float32 or None, "rows": rows, "input_range": input_range}
    for option, value in options.items():
        if value is not None and option not in FORMATS[to]:
            takers = " and ".join(f'"{key}"' for key, taken in FORMATS.items() if option in taken)
            raise InputError(f'{option.replace("_", " ")} applies to {takers}, not to "{to}"')

    files: dict[str, str] | dict[str, bytes]
    worst_error = None
    if to == "fis":
        source = model.variable if isinstance(model, Mapping) else model
        if not isinstance(source, Variable | RuleBase):
            raise InputError(f"a .fis file holds a variable or a rule base, not {source!r:.60}")
        stem = file_stem(name or source.name)
        files = {f"{stem}.fis": fis_text(source)}
    else:
        subject = Subject.of(model, name, float32)
        stem = subject.name
        if to == "table":
            table = Table.of(subject, rows, input_range)
            files, worst_error = table_files(subject, table), table.worst_error
        elif to == "onnx":
            files = onnx_files(subject)
        else:
            files = c_files(subject) if to == "c" else matlab_files(subject)
    folder = unused_path(f"{stem}_{to}") if folder is None else folder
    return Exported(write_files(folder, files), worst_error)
