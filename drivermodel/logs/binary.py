"""Logs that other libraries open: spreadsheets, Parquet, MATLAB's .mat and MDF."""

import contextlib
import csv
import gc
import io
import re
import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError, import_extra
from drivermodel.base.matfile import load_mat
from drivermodel.logs.channels import RAW_CAN, Channel
from drivermodel.logs.text import TextLog
from drivermodel.logs.times import TIME_NAME, with_clocks

_NUMERIC = "biuf"
_NO_NUMBERS = "holds text or arrays, not single numbers"
_MOST_COLUMNS = 10_000
_NO_VALUE = re.compile(rb"(?i)not.?av|unavail|\bs?n/?a\b|invalid|error|fault|init|fehler|unknown")
_MASTER_UNITS = {1: "s", 2: "rad", 3: "m", 4: "samples"}  # by MDF 4's kind of synchronisation


@contextlib.contextmanager
def _damage_reported(path: Path, kind: str) -> Iterator[None]:
    """On a damaged file these libraries raise whatever their parser ran into."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:
        raise InputError(f"{path} is damaged or cut off, or is not {kind}: {error}") from None


class Workbook:
    """The tables on a spreadsheet's sheets, each read as delimited text would be."""

    def __init__(self, path: Path, stream: BinaryIO) -> None:
        calamine = import_extra("python_calamine", "logs", f"reading {path}")
        with _damage_reported(path, "a spreadsheet"):
            book = calamine.CalamineWorkbook.from_filelike(stream)
            sheets = {name: _sheet_text(book, name) for name in book.sheet_names}
        self.channels: list[Channel] = []
        self.tables: dict[range, TextLog] = {}
        refusals = []
        for name, text in sheets.items():
            try:
                table = TextLog(f'{path}, sheet "{name}"', io.BytesIO(text), separators="\t")
            except InputError as refusal:  # a sheet of notes
                refusals.append(refusal)
                continue
            first = len(self.channels)
            self.tables[range(first, first + len(table.channels))] = table
            named = [replace(c, aliases=(*c.aliases, f"{name} {c.label}")) for c in table.channels]
            self.channels += with_clocks(named, first)
        if refusals and not self.channels:
            raise refusals[0]

    def read(self, columns: list[int]) -> list[Floats | str]:
        results: dict[int, Floats | str] = {}
        for span, table in self.tables.items():
            here = [k for k in columns if k in span]
            results |= zip(here, table.read([k - span.start for k in here]), strict=True)
        return [results[k] for k in columns]


def _sheet_text(book: Any, name: str) -> bytes:
    """A sheet with tabs between its cells. A merged cell is repeated in all that it covers."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except sys.modules["python_calamine"].MergedCellsNotSupported:  # in .ods
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = rows[top][left : left + 1] * len(row[left : right + 1])
    text = io.StringIO()
    csv.writer(text, "excel-tab").writerows(rows)
    return text.getvalue().encode()


class Parquet:
    """A Parquet table. Its dates and durations become seconds since the first row."""

    def __init__(self, path: Path) -> None:
        import polars as pl

        self.path, self.table = path, pl.scan_parquet(path, glob=False, hive_partitioning=False)
        with _damage_reported(path, "a Parquet file"):
            self.types = list(self.table.collect_schema().items())
        units = (Channel.labelled(name, "s" * kind.is_temporal()) for name, kind in self.types)
        self.channels = with_clocks(list(units))

    def read(self, columns: list[int]) -> list[Floats | str]:
        import polars as pl

        with _damage_reported(self.path, "a Parquet file"):
            table = self.table.select(pl.nth(columns)).collect()
        results: list[Floats | str] = []
        for column in table:
            if column.dtype.is_temporal():
                start = column.first(ignore_nulls=True)
                column = (column - start).dt.total_microseconds() / 1e6
            is_numeric = column.dtype.is_numeric() or column.dtype == pl.Boolean
            results.append(column.cast(float).to_numpy() if is_numeric else _NO_NUMBERS)
        return results


class _Vector(NamedTuple):
    channel: Channel
    values: Any
    struct: str  # the nearest one around it that has a time


class Workspace:
    """The vectors in a .mat file, with those in structs and cells, and the columns of matrices."""

    def __init__(self, path: Path, *, is_hdf5: bool) -> None:
        self.is_hdf5 = is_hdf5
        found = list(self._vectors("", load_mat(path, "pymatreader:read_mat"), "", "", ""))
        if not found:
            raise InputError(
                f"{path} holds no numeric vectors; only MATLAB can open a table or a timeseries, "
                "so save its columns as arrays, or use writetable"
            )
        self.vectors = [vector.values for vector in found]
        self.channels = [vector.channel for vector in found]
        tables: dict[tuple[str, int], list[int]] = {}
        for k, vector in enumerate(found):
            tables.setdefault((vector.struct, len(vector.values)), []).append(k)
        for places in tables.values():
            for k, it in zip(places, with_clocks([self.channels[k] for k in places]), strict=True):
                self.channels[k] = replace(it, clock=None if it.clock is None else places[it.clock])

    def read(self, columns: list[int]) -> list[Floats | str]:
        return [np.asarray(self.vectors[k], np.float64) for k in columns]

    def _vectors(
        self, path: str, value: Any, label: Any, unit: Any, struct: str
    ) -> Iterator[_Vector]:
        """``label`` and ``unit`` come from the fields beside a value: one text, or one a part."""
        parts: dict[str, Any] = {}
        if isinstance(value, dict):
            if "MCOS" in (str(field) for field in value.values() if isinstance(field, str | bytes)):
                return  # an object, whose numbers are only MATLAB's references
            struct = path if any(map(TIME_NAME.fullmatch, value)) else struct
            label, unit = (_field(value, it) for it in ("labels?|names?", "units?"))
            for key in sorted(value) if self.is_hdf5 else value:  # which come in no fixed order
                inner, is_data = f"{path}.{key}".lstrip("."), re.fullmatch("(?i)data|values?", key)
                told = (label, unit) if is_data else ("", "")
                yield from self._vectors(
                    path if is_data and unit and path else inner, value[key], *told, struct
                )
        elif isinstance(value, list) and all(isinstance(item, int | float) for item in value):
            yield from self._vectors(path, np.array(value), label, unit, struct)
        elif isinstance(value, list):  # a cell array, or one field of a struct array
            parts = {f"{{{k}}}": item for k, item in enumerate(value, 1)}
        elif isinstance(value, np.ndarray) and value.dtype.kind in _NUMERIC and value.size > 1:
            if value.ndim == 1:
                yield _Vector(
                    Channel.labelled(_text(label).strip("<>") or path, _text(unit), [path]),
                    value,
                    struct,
                )
            elif value.ndim == 2 and min(value.shape) <= _MOST_COLUMNS:
                tall = value.shape[0] >= value.shape[1]  # samples run along the longer side
                columns = enumerate(value.T if tall else value, 1)
                parts = {f"(:,{k})" if tall else f"({k},:)": column for k, column in columns}
        for k, (index, part) in enumerate(parts.items()):
            own = [
                it[k] if isinstance(it, list) and len(it) == len(parts) else _text(it)
                for it in (label, unit)
            ]
            own[0] = label + index if _text(label) else own[0]
            yield from self._vectors(
                path + index,
                part,
                *own,
                struct + index
                if path.rpartition(".")[0] == struct and "{" in index and struct
                else struct,
            )


def _field(struct: dict[str, Any], name: str) -> Any:
    found = (field for key, field in struct.items() if re.fullmatch(name, key, re.IGNORECASE))
    return next((field for field in found if isinstance(field, str | list)), "")


def _text(field: Any) -> str:
    return field if isinstance(field, str) else ""


class Measurement:
    """An MDF file. Each group of its channels has a master, which is most often the time."""

    def __init__(self, path: Path, stack: contextlib.ExitStack) -> None:
        asammdf = import_extra("asammdf", "logs", f"reading {path}")
        self.path = path
        self.channels: list[Channel] = []
        self.places: list[tuple[int, int]] = []
        with _damage_reported(path, "an MDF file"):
            self.file = stack.enter_context(_open_quietly(asammdf.MDF, path))
            for g, group in enumerate(self.file.groups):
                master = self.file.masters_db.get(g)
                clock = None if master is None else len(self.channels) + master
                for c, channel in enumerate(group.channels):
                    unit = self.file.get_channel_unit(group=g, index=c)
                    if c == master:
                        unit = _MASTER_UNITS.get(getattr(channel, "sync_type", 1), unit)
                    self.channels.append(replace(Channel.labelled(channel.name, unit), clock=clock))
                    self.places.append((g, c))
        names = [channel.label for k, channel in enumerate(self.channels) if k != channel.clock]
        if names and all(re.match(r"(CAN|LIN)_\w*(Frame|Error)", name) for name in names):
            raise InputError(f"{path} {RAW_CAN}")

    def read(self, columns: list[int]) -> list[Floats | str]:
        with _damage_reported(self.path, "an MDF file"):
            signals = self.file.select([(None, *self.places[k]) for k in columns], raw=True)
            return [
                _physical(it, self.channels[k].unit) for it, k in zip(signals, columns, strict=True)
            ]


def _physical(signal: Any, unit: str | None) -> Floats | str:
    """A channel's values. A code whose text says that there is no value is a gap."""
    raw, conversion = signal.samples, signal.conversion
    values = conversion.convert(raw, ignore_value2text_conversions=True) if conversion else raw
    if values.dtype.kind not in _NUMERIC or values.ndim != 1:
        return _NO_NUMBERS
    values = values.astype(np.float64)
    if getattr(conversion, "referenced_blocks", None):
        codes = np.unique(raw)
        for code, text in zip(codes, conversion.convert(codes, as_object=True), strict=True):
            # The texts of a gear are its values. Those of a measurement are not, but for "at rest".
            if isinstance(text, bytes) and text and (_NO_VALUE.search(text) or (unit and code)):
                values[raw == code] = np.nan
    if signal.invalidation_bits is not None:
        values[np.asarray(signal.invalidation_bits)] = np.nan
    return values  # type: ignore[no-any-return]


def _open_quietly(reader: Any, path: Path) -> Any:
    """When asammdf's half-built reader of a damaged file is collected, it prints a traceback."""
    usual, sys.unraisablehook = sys.unraisablehook, lambda _: None
    try:
        try:
            return reader(path)
        except Exception as error:
            reason = str(error)
        gc.collect()
        raise ValueError(reason)
    finally:
        sys.unraisablehook = usual
