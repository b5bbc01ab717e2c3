"""Delimited text: find the layout in the first rows, then read columns from all rows."""

import codecs
from pathlib import Path
from typing import Self

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError
from drivermodel.base.text import detect_encoding
from drivermodel.logs.body import Body
from drivermodel.logs.cells import Kind
from drivermodel.logs.layout import SEPARATORS, find_layout

_ENCODING_SAMPLE = 1 << 17  # bytes


class TextLog:
    """A log in delimited text, held as bytes in an encoding that keeps ASCII as it is."""

    def __init__(
        self, source: str, data: bytes, encoding: str = "utf-8", separators: str = SEPARATORS
    ) -> None:
        self.source, self.data, self.encoding = source, data, encoding
        self.layout = find_layout(source, data, encoding, separators)
        self.channels = self.layout.channels

    @classmethod
    def from_file(cls, path: Path, encoding: str | None) -> Self:
        data = path.read_bytes()
        try:
            encoding = codecs.lookup(encoding or detect_encoding(data[:_ENCODING_SAMPLE])).name
            if encoding.startswith("utf-8"):
                data, encoding = data.removeprefix(codecs.BOM_UTF8), "utf-8"
            elif "\n".encode(encoding) != b"\n":
                data, encoding = data.decode(encoding, "replace").lstrip("\ufeff").encode(), "utf-8"
        except (LookupError, UnicodeError):
            raise InputError(f'unknown encoding "{encoding}"; try utf-8, gbk or cp1252') from None
        data = data.rstrip(b"\0\x1a")  # what a logger that lost power leaves, and DOS's end mark
        if data.count(0, 0, 1000) > min(len(data), 1000) / 10:
            raise InputError(f"{path} is not text in {encoding}; if it is text, give --encoding")
        return cls(str(path), data, encoding)

    def read(self, columns: list[int]) -> list[Floats | str]:
        block = self.layout.block
        results: dict[int, Floats | str] = {}
        for k in columns:
            if block.columns.kind(k) in (Kind.WORD, Kind.STAMP):
                cells = {row.kinds[k]: row.cells[k] for row in block.rows if k in row.filled}
                if cells and Kind.NUMBER not in cells:
                    example = cells.get(block.columns.kind(k), "")
                    results[k] = f'holds text such as "{example:.40}", not numbers'
        if wanted := [k for k in columns if k not in results]:
            body = Body(self.source, self.data, self.encoding, self.layout, wanted)
            results |= zip(wanted, body.read(), strict=True)
        return [results[k] for k in columns]
