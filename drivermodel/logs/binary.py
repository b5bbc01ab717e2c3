"""Logs that other libraries open: spreadsheets, MATLAB's .mat and MDF."""

import contextlib
import csv
import gc
import io
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError, import_extra
from drivermodel.logs.channels import Channel

_NUMERIC = "biuf"
_MOST_COLUMNS = 10_000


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

    def __init__(self, path: Path) -> None:
        from drivermodel.logs.text import TextLog

        calamine = import_extra("python_calamine", "logs", f"reading {path}")
        with _damage_reported(path, "a spreadsheet"), path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
            sheets = {
                name: book.get_sheet_by_name(name).to_python(skip_empty_area=False)
                for name in book.sheet_names
            }
        self.channels: list[Channel] = []
        self.tables: dict[range, TextLog] = {}
        for name, rows in sheets.items():
            text = io.StringIO()
            csv.writer(text, "excel-tab").writerows(rows)
            with contextlib.suppress(InputError):  # a sheet of notes
                table = TextLog(
                    f'{path}, sheet "{name}"', text.getvalue().encode(), separators="\t"
                )
                first = len(self.channels)
                self.tables[range(first, first + len(table.channels))] = table
                self.channels += [
                    Channel(c.label, c.name, c.unit, (*c.aliases, f"{name} {c.label}"))
                    for c in table.channels
                ]

    def read(self, columns: list[int]) -> list[Floats | str]:
        results: dict[int, Floats | str] = {}
        for span, table in self.tables.items():
            here = [k for k in columns if k in span]
            results |= zip(here, table.read([k - span.start for k in here]), strict=True)
        return [results[k] for k in columns]


class Workspace:
    """The vectors in a .mat file, with those in structs and cells, and the columns of matrices."""

    def __init__(self, path: Path) -> None:
        pymatreader = import_extra("pymatreader", "logs", f"reading {path}")
        with _damage_reported(path, "a MATLAB file"):
            found = [
                vector
                for name, value in pymatreader.read_mat(path).items()
                if not name.startswith("__")
                for vector in _vectors(name, value)
            ]
        if not found:
            raise InputError(
                f"{path} holds no numeric vectors; only MATLAB can open a table or a timeseries, "
                "so save its columns as arrays, or use writetable"
            )
        self.channels = [Channel.labelled(name, unit) for name, unit, _ in found]
        self.vectors = [values for _, _, values in found]

    def read(self, columns: list[int]) -> list[Floats | str]:
        return [np.asarray(self.vectors[k], np.float64) for k in columns]


def _vectors(name: str, value: Any, unit: str = "") -> Iterator[tuple[str, str, Any]]:
    if isinstance(value, dict):
        if "MCOS" in (str(field) for field in value.values() if isinstance(field, str | bytes)):
            return  # an object, whose numbers are only MATLAB's references
        units = [
            v for k, v in value.items() if k.lower() in ("unit", "units") and isinstance(v, str)
        ]
        for key, field in value.items():
            if units and key.lower() in ("data", "value", "values"):
                yield from _vectors(name, field, units[0])
            else:
                yield from _vectors(f"{name}.{key}", field)
    elif isinstance(value, list):
        for k, item in enumerate(value, 1):
            yield from _vectors(f"{name}{{{k}}}", item)
    elif isinstance(value, np.ndarray) and value.dtype.kind in _NUMERIC and value.size > 1:
        if value.ndim == 1:
            yield name, unit, value
        elif value.ndim == 2 and min(value.shape) <= _MOST_COLUMNS:
            tall = value.shape[0] >= value.shape[1]  # samples run along the longer side
            for k, vector in enumerate(value.T if tall else value, 1):
                yield f"{name}(:,{k})" if tall else f"{name}({k},:)", unit, vector


class Measurement:
    """An MDF file. Its channels have their own times, so they are aligned when read together."""

    def __init__(self, path: Path, stack: contextlib.ExitStack, *, align: bool) -> None:
        asammdf = import_extra("asammdf", "logs", f"reading {path}")
        self.path, self.align = path, align
        self.channels: list[Channel] = []
        self.places: list[tuple[int, int]] = []
        with _damage_reported(path, "an MDF file"):
            self.file = stack.enter_context(_open_quietly(asammdf.MDF, path))
            for g, group in enumerate(self.file.groups):
                for c, channel in enumerate(group.channels):
                    unit = self.file.get_channel_unit(group=g, index=c)
                    self.channels.append(Channel.labelled(channel.name, unit))
                    self.places.append((g, c))

    def read(self, columns: list[int]) -> list[Floats | str]:
        with _damage_reported(self.path, "an MDF file"):
            signals = self.file.select(
                [(None, *self.places[k]) for k in columns], ignore_value2text_conversions=True
            )
        results: list[Floats | str] = []
        for signal in signals:
            if signal.samples.dtype.kind not in _NUMERIC or signal.samples.ndim != 1:
                results.append("holds text or arrays, not single numbers")
                continue
            values, times = signal.samples.astype(np.float64), signals[0].timestamps
            if signal.invalidation_bits is not None:
                values[np.asarray(signal.invalidation_bits)] = np.nan
            if self.align and values.size and not np.array_equal(times, signal.timestamps):
                values = np.interp(times, signal.timestamps, values, np.nan, np.nan)
            results.append(values)
        return results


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
