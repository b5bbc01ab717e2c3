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
from typing import Any, BinaryIO

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError, import_extra
from drivermodel.base.labels import stated_unit
from drivermodel.base.matfile import Vector, load_mat, vectors
from drivermodel.logs.channels import RAW_CAN, Channel
from drivermodel.logs.text import TextLog
from drivermodel.logs.times import with_clocks

_NO_NUMBERS = "holds text or arrays, not single numbers"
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
            sheets = {name: _as_text(book.get_sheet_by_name(name)) for name in book.sheet_names}
        self.channels: list[Channel] = []
        self.tables: dict[range, TextLog] = {}
        for name, text in sheets.items():
            with contextlib.suppress(*[InputError] * (len(sheets) > 1)):  # a sheet of notes
                table = TextLog(f'{path}, sheet "{name}"', io.BytesIO(text), "utf-8", "\t")
                self.tables[range(len(self.channels), len(self.channels + table.channels))] = table
                for it in table.channels:
                    aliases = (*it.aliases, f"{name} {it.label}")
                    self.channels.append(replace(it, aliases=aliases, table=name + it.table))

    def read(self, columns: list[int]) -> list[Floats | str]:
        results: dict[int, Floats | str] = {}
        for span, table in self.tables.items():
            here = [k for k in columns if k in span]
            results |= zip(here, table.read([k - span.start for k in here]), strict=True)
        return [results[k] for k in columns]


def _as_text(sheet: Any) -> bytes:
    """A sheet with tabs between its cells. A merged cell is repeated in all that it covers."""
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

        with _damage_reported(path, "a Parquet file"):
            self.columns = pl.read_parquet(path, glob=False).get_columns()
        named = [Channel.labelled(it.name, "s" * it.dtype.is_temporal()) for it in self.columns]
        self.channels = with_clocks(named)

    def read(self, columns: list[int]) -> list[Floats | str]:
        results: list[Floats | str] = []
        for it in (self.columns[k] for k in columns):
            it = (it - it.min()).dt.total_microseconds() / 1e6 if it.dtype.is_temporal() else it
            is_numeric = it.dtype.is_numeric() or it.dtype.to_python() is bool
            results.append(it.cast(float).to_numpy() if is_numeric else _NO_NUMBERS)
        return results


class Workspace:
    """The vectors in a .mat file. Those of one struct and one length share a time."""

    def __init__(self, path: Path, *, is_hdf5: bool) -> None:
        self.found = list(vectors(Vector(load_mat(path, "pymatreader:read_mat")), sort=is_hdf5))
        if not self.found:
            raise InputError(
                f"{path} holds no numeric vectors; only MATLAB can open a table or a timeseries, "
                "so save its columns as arrays, or use writetable"
            )
        tables: dict[str, dict[int, Channel]] = {}
        for k, it in enumerate(self.found):
            channel = Channel.labelled(it.label.strip("<>") or it.path, it.unit, [it.path])
            tables.setdefault(f"{it.timed_by} {len(it.values)}", {})[k] = channel
        timed: dict[int, Channel] = {}
        for name, table in tables.items():
            timed |= zip(table, with_clocks(list(table.values()), name), strict=True)
        self.channels = [timed[k] for k in sorted(timed)]

    def read(self, columns: list[int]) -> list[Floats | str]:
        return [np.asarray(self.found[k].values, np.float64) for k in columns]


class Measurement:
    """An MDF file. Each group of its channels has a master, which is most often the time."""

    def __init__(self, path: Path, stack: contextlib.ExitStack) -> None:
        asammdf = import_extra("asammdf", "logs", f"reading {path}")
        self.path, self.channels, self.places = path, list[Channel](), list[tuple[int, int]]()
        with _damage_reported(path, "an MDF file"):
            self.file = stack.enter_context(_open_quietly(asammdf.MDF, path))
            for g, group in enumerate(self.file.groups):
                for c, it in enumerate(group.channels):
                    is_master = c == self.file.masters_db.get(g)
                    unit = self.file.get_channel_unit(group=g, index=c)
                    unit = (
                        _MASTER_UNITS.get(getattr(it, "sync_type", 1), unit) if is_master else unit
                    )
                    channel = Channel.labelled(it.name, unit)
                    self.channels.append(replace(channel, table=str(g), is_clock=is_master))
                    self.places.append((g, c))
        names = [it.label for it in self.channels if not it.is_clock]
        if names and all(re.match(r"(CAN|LIN)_\w*(Frame|Error)", name) for name in names):
            raise InputError(f"{path} {RAW_CAN}")

    def read(self, columns: list[int]) -> list[Floats | str]:
        with _damage_reported(self.path, "an MDF file"):
            signals = self.file.select([(None, *self.places[k]) for k in columns], raw=True)
            return list(map(_physical, signals))


def _physical(signal: Any) -> Floats | str:
    """A channel's values. A code whose text says that there is no value is a gap."""
    raw, conversion = signal.samples, signal.conversion
    values = conversion.convert(raw, ignore_value2text_conversions=True) if conversion else raw
    if values.dtype.kind not in "biuf" or values.ndim != 1:
        return _NO_NUMBERS
    values = values.astype(np.float64)
    if getattr(conversion, "referenced_blocks", None):
        codes = np.unique(raw)
        for code, text in zip(codes, conversion.convert(codes, as_object=True), strict=True):
            # The texts of a gear are its values. Those of a measurement are not, but for "at rest".
            if (
                isinstance(text, bytes)
                and text
                and (
                    _NO_VALUE.search(text) or (stated_unit(signal.unit or conversion.unit) and code)
                )
            ):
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
