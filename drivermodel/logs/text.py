"""Delimited text: find the table in the first rows, then read columns from all rows."""

import codecs
import io
import re
from typing import BinaryIO, Self

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError
from drivermodel.base.text import detect_encoding
from drivermodel.logs.body import Body
from drivermodel.logs.cells import Kind
from drivermodel.logs.channels import RAW_CAN
from drivermodel.logs.separator import SAMPLES, SEPARATORS, find_table
from drivermodel.logs.times import with_clocks

_ENCODING_SAMPLE = 1 << 17  # bytes
# Vector's .blf and .asc, PEAK's .trc, candump, and a table of frames.
_CAN_FRAMES = re.compile(
    rb"\ALOGG|^base (hex|dec) +timestamps|^;\$FILEVERSION|can\d +[0-9A-F]{3,8}(#| +\[\d+\])"
    rb"|\b(?i:id\b.*\b(dlc|len)\b.*\b(data ?bytes|data|d1))\b",
    re.MULTILINE,
)


class TextLog:
    """A log in delimited text, whose bytes keep ASCII as it is and end a line with LF."""

    def __init__(
        self, source: str, stream: BinaryIO, encoding: str = "utf-8", separators: str = SEPARATORS
    ) -> None:
        self.source, self.stream, self.encoding = source, stream, encoding
        start = stream.read(SAMPLES[-1]).removeprefix(codecs.BOM_UTF8)
        self.table = find_table(source, start, encoding, separators)
        self.channels = with_clocks(self.table.channels())

    @classmethod
    def from_file(cls, source: str, stream: BinaryIO, encoding: str | None) -> Self:
        start = stream.read(_ENCODING_SAMPLE)
        if not start.strip():
            raise InputError(f"{source} is empty")
        if _CAN_FRAMES.search(start[:2000]):
            raise InputError(f"{source} {RAW_CAN}")
        try:
            encoding = codecs.lookup(encoding or detect_encoding(start)).name.removesuffix("-sig")
            stream.seek(0)
            if "\n".encode(encoding) != b"\n" or re.search(rb"\r[^\n]", start):
                text = stream.read().decode(encoding, "replace").lstrip("\ufeff")
                start = re.sub(r"\r\r\n|\r\n?", "\n", text).encode()
                stream, encoding = io.BytesIO(start), "utf-8"
        except (LookupError, UnicodeError):
            raise InputError(f'unknown encoding "{encoding}"; try utf-8, gbk or cp1252') from None
        if 10 * start[:1000].rstrip(b"\0").count(0) > len(start[:1000]):
            raise InputError(f"{source} is not text in {encoding}; if it is text, give `encoding=`")
        return cls(source, stream, encoding)

    def read(self, columns: list[int]) -> list[Floats | str]:
        results: dict[int, Floats | str] = {}
        for k in set(columns) - set(self.table.clocks):
            kinds = {row.kinds[k] for row in self.table.block.rows if row.cell(k)}
            if kinds - {Kind.GAP} and Kind.NUMBER not in kinds:
                results[k] = f'holds text such as "{self.table.examples[k]:.40}", not numbers'
        if wanted := [k for k in columns if k not in results]:
            body = Body(self.source, self.table, wanted)
            results |= zip(wanted, body.read(self.stream, self.encoding), strict=True)
        return [results[k] for k in columns]
