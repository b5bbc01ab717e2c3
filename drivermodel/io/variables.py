"""Variable files: short TOML that a person can write."""

import contextlib
import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from drivermodel.base.errors import InputError, suggest
from drivermodel.base.files import PathLike, write_file
from drivermodel.base.records import Record, parse_record, read_toml, require_known_version
from drivermodel.fuzzy.variable import Variable
from drivermodel.io.model_file import TermRecord
from drivermodel.vehicle.presets import PRESETS

VERSION = 1
_LOG_SUFFIXES = (".csv", ".tsv", ".vbo", ".xlsx", ".mat", ".mf4", ".mdf")
_Range = Annotated[list[float], Field(min_length=2, max_length=2)]


class _File(Record):
    version: int = Field(VERSION, ge=1)
    name: str
    unit: str | None = None


class _Partition(_File):
    """Terms that sum to 1, spaced evenly over a range or placed at peaks."""

    range: _Range | None = None
    peaks: list[float] | None = None
    terms: Any = None  # a count or names
    plateau: float = 0.0

    def build(self) -> Variable:
        names = self.terms if isinstance(self.terms, list) else None
        if names is None and not isinstance(self.terms, int | float | None):
            raise InputError(f"terms must be a count, names or [[terms]] tables: {self.terms!r}")
        if names and not all(isinstance(name, str) for name in names):
            raise InputError(f"the names of terms must be text; give numbers as peaks: {names}")
        if self.peaks is None:
            if self.range is None:
                raise InputError('"range" is missing; give range = [low, high], or peaks')
            terms = 7 if self.terms is None else self.terms
            low, high = self.range
            return Variable.even(self.name, low, high, terms, self.unit, plateau=self.plateau)
        variable = Variable.from_peaks(
            self.name, self.peaks, self.unit, names=names, plateau=self.plateau
        )
        if names is None and self.terms not in (None, len(self.peaks)):
            raise InputError(f"terms is {self.terms}, but there are {len(self.peaks)} peaks")
        if self.range not in (None, [variable.low, variable.high]):
            raise InputError(f"the peaks must start and end with the range {self.range}")
        return variable


class _Shapes(_File):
    """Terms that are each written out."""

    range: _Range
    clamp: bool = True
    terms: list[TermRecord]

    def build(self) -> Variable:
        terms = [term.build() for term in self.terms]
        low, high = self.range
        return require_named_terms(
            Variable(self.name, low, high, terms, self.unit, clamp=self.clamp)
        )


def load_variable(spec: Variable | PathLike) -> Variable:
    """A preset by its name, or the variable in a TOML file. A ``Variable`` passes through.

    >>> load_variable("speed").unit
    'km/h'
    """
    if isinstance(spec, Variable):
        return spec
    if isinstance(spec, str):
        if spec in PRESETS:
            return PRESETS[spec]
        if not Path(spec).suffix and not Path(spec).is_file():
            raise InputError(f'"{spec}" is no preset and no file; {suggest(spec, PRESETS)}')
    if Path(spec).suffix.lower() in _LOG_SUFFIXES:
        raise InputError(f'{spec} is a log; "drivermodel variable" makes a variable file from it')
    data = read_toml(spec)
    require_known_version(spec, data.get("version"), VERSION)
    terms = data.get("terms")
    written_out = isinstance(terms, list) and any(isinstance(term, dict) for term in terms)
    record = (
        parse_record(_Shapes, data, spec) if written_out else parse_record(_Partition, data, spec)
    )
    try:
        return record.build()
    except InputError as error:
        raise InputError(f"{spec}: {error}") from None


def save_variable(variable: Variable, path: PathLike) -> None:
    """Write the shortest variable file that reads back as exactly this variable."""
    write_file(path, variable_text(variable))


def variable_text(variable: Variable) -> str:
    """The content of a variable's file."""
    require_named_terms(variable)
    head = {"version": VERSION, "name": variable.name, "unit": variable.unit}
    span, names = [variable.low, variable.high], list(variable.names)
    peaks = [term.parameters[1] for term in variable.terms]
    for layout in ({"range": span}, {"range": span, "peaks": peaks}):
        keys = head | layout | {"terms": names}
        with contextlib.suppress(InputError):
            if _Partition.model_validate(keys).build() == variable:
                return _assignments(keys)
    keys = head | {"range": span, "clamp": None if variable.clamp else False}
    tables = [_assignments(vars(term)) for term in variable.terms]
    return "\n[[terms]]\n".join([_assignments(keys), *tables])


def _assignments(keys: dict[str, Any]) -> str:
    """TOML with each list on one line. JSON's values are TOML's, but for a bare DEL."""
    lines = (
        f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in keys.items() if v is not None
    )
    return "".join(lines).replace("\x7f", r"\u007f")


def require_named_terms(variable: Variable) -> Variable:
    """``variable``, if it has terms and no two of them share a name."""
    if not variable.terms:
        raise InputError(f'"{variable.name}" has no terms')
    name, count = Counter(variable.names).most_common(1)[0]
    if count > 1:
        raise InputError(f'{count} terms are named "{name}"; each needs a name of its own')
    return variable
