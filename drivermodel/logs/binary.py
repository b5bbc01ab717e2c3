"""Logs that other libraries open: spreadsheets, Parquet and MDF."""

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
import polars as pl

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError, import_extra
from drivermodel.base.labels import stated_unit
from drivermodel.logs.channels import RAW_CAN, Channel, Log
from drivermodel.logs.text import open_text
from drivermodel.logs.times import with_clocks

_TEXT = "holds text or arrays, not single numbers"
_NO_VALUE = re.compile(rb"(?i)not.?av|unavail|\bs?n/?a\b|invalid|error|fault|init|fehler|unknown")
_MASTER_UNITS = {1: "s", 2: "rad", 3: "m", 4: "samples"}  # by MDF 4's kind of synchronisation


@contextlib.contextmanager
def _damage_reported(path: Path, kind: str, also: Any = Exception) -> Iterator[None]:
    """On a damaged file these libraries raise whatever their parser ran into."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (Exception, also) as error:
        raise InputError(f"{path} is damaged or cut off, or is not {kind}: {error}") from None


def open_workbook(path: Path, stream: BinaryIO) -> Log:
    """The tables on a spreadsheet's sheets, each read as delimited text would be."""
    calamine = import_extra("python_calamine", "logs", f"reading {path}")
    with _damage_reported(path, "a spreadsheet"):
        book = calamine.CalamineWorkbook.from_filelike(stream)
        texts = {name: _as_text(book.get_sheet_by_name(name)) for name in book.sheet_names}
    channels: list[Channel] = []
    sheets: dict[int, Log] = {}  # by the place of their first channel
    for name, text in texts.items():
        try:
            sheet = open_text(f'{path}, sheet "{name}"', io.BytesIO(text), "utf-8", "\t")
        except InputError:
            if len(texts) == 1:
                raise
            continue  # a sheet of notes
        sheets[len(channels)] = sheet
        for it in sheet.channels:
            aliases = (*it.aliases, f"{name} {it.label}")
            channels.append(replace(it, aliases=aliases, table=name + it.table))
    if not channels:
        raise InputError(f"{path} has no sheet with a table of numbers")

    def read(columns: list[int]) -> dict[int, Floats | str]:
        found: dict[int, Floats | str] = {}
        for first, sheet in sheets.items():
            if own := [k - first for k in columns if 0 <= k - first < len(sheet.channels)]:
                found |= {first + k: values for k, values in sheet.read(own).items()}
        return found

    return Log(channels, read)


def _as_text(sheet: Any) -> bytes:
    """A sheet with tabs between its cells. A merged cell is repeated in all that it covers."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = rows[top][left : left + 1] * len(row[left : right + 1])
    text = io.StringIO()
    csv.writer(text, "excel-tab").writerows(rows)
    return text.getvalue().encode()


def open_parquet(path: Path) -> Log:
    """A Parquet table. Its dates and durations become seconds since the earliest."""
    with _damage_reported(path, "a Parquet file", pl.exceptions.PanicException):
        table = pl.read_parquet(path, glob=False)
    named = [Channel.labelled(it.name, "s" * it.dtype.is_temporal()) for it in table]

    def values(it: pl.Series) -> Floats | str:
        it = (it - it.min()).dt.total_microseconds() / 1e6 if it.dtype.is_temporal() else it
        is_numeric = it.dtype.is_numeric() or it.dtype == pl.Boolean
        return it.cast(float).to_numpy() if is_numeric else _TEXT

    return Log(with_clocks(named), lambda columns: {k: values(table[:, k]) for k in columns})


def open_mdf(path: Path, stack: contextlib.ExitStack) -> Log:
    """An MDF file. Each group of its channels has a master, which is most often the time."""
    asammdf = import_extra("asammdf", "logs", f"reading {path}")
    channels, places = [], []
    with _damage_reported(path, "an MDF file"):
        file = stack.enter_context(_open_quietly(asammdf.MDF, path))
        for g, group in enumerate(file.groups):
            for c, it in enumerate(group.channels):
                unit = file.get_channel_unit(group=g, index=c)
                if is_master := c == file.masters_db.get(g):
                    unit = _MASTER_UNITS.get(getattr(it, "sync_type", 1), unit)
                channel = Channel.labelled(it.name, unit)
                channels.append(replace(channel, table=str(g), is_clock=is_master))
                places.append((None, g, c))
    names = [it.label for it in channels if not it.is_clock]
    if names and all(re.match(r"(CAN|LIN)_\w*(Frame|Error)", name) for name in names):
        raise InputError(f"{path} {RAW_CAN}")

    def read(columns: list[int]) -> dict[int, Floats | str]:
        with _damage_reported(path, "an MDF file"):
            signals = file.select([places[k] for k in columns], raw=True)
            return dict(zip(columns, map(_physical, signals), strict=True))

    return Log(channels, read)


def _physical(signal: Any) -> Floats | str:
    """A channel's values. A code whose text says that there is no value is a gap."""
    raw, conversion = signal.samples, signal.conversion
    found = conversion.convert(raw, ignore_value2text_conversions=True) if conversion else raw
    if found.dtype.kind not in "biuf" or found.ndim != 1:
        return _TEXT
    values: Floats = found.astype(float)
    if getattr(conversion, "referenced_blocks", None):
        codes, unit = np.unique(raw), stated_unit(signal.unit or conversion.unit)
        for code, text in zip(codes, conversion.convert(codes, as_object=True), strict=True):
            # The texts of a gear are its values. Those of a measurement are not, but for "at rest".
            if isinstance(text, bytes) and (_NO_VALUE.search(text) or (text and unit and code)):
                values[raw == code] = np.nan
    if signal.invalidation_bits is not None:
        values[np.asarray(signal.invalidation_bits)] = np.nan
    return values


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
