"""Turning the bytes of a user's file into text."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from drivermodel.base.errors import InputError
from drivermodel.base.files import PathLike, existing_file

# chardet's statistics cannot judge one or two names among ASCII, and the "öß" of Windows-1252 is
# valid GBK too. But it is a rare character, and Chinese text has a common one or a symbol.
_COMMON_CHINESE = rb"[\xa1-\xd7][\xa1-\xfe]"
_SAMPLE = 1 << 17  # bytes
_LONGEST_CELL = 100  # lines


def detect_encoding(data: bytes) -> str:
    """The encoding of text as Western and Chinese editors and spreadsheets save it."""
    import chardet

    likely = ["utf-8", "utf-8-sig", "utf-16"]
    if re.search(_COMMON_CHINESE, data):
        likely.append("gb18030")
    found = chardet.detect(data, include_encodings=likely, no_match_encoding=None)
    return found["encoding"] or "cp1252"


def read_text(path: PathLike, megabytes: float, encoding: str | None = None) -> str:
    """The text of a small file that a person may have written or edited."""
    data = existing_file(path, megabytes).read_bytes()
    try:
        return data.decode(encoding or detect_encoding(data))
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{path} cannot be read as text: {error}") from None


def byte_lines(source: str, stream: BinaryIO, encoding: str | None) -> tuple[BinaryIO, str]:
    """A large text as bytes that keep ASCII as it is and end a line with LF, and their encoding.

    Most files are like that already, and are not loaded. The stream stands after any BOM.
    """
    start = stream.read(_SAMPLE)
    try:
        encoding = codecs.lookup(encoding or detect_encoding(start)).name.removesuffix("-sig")
        stream.seek(len(start) - len(start.removeprefix(codecs.BOM_UTF8)))
        if "\n".encode(encoding) != b"\n" or re.search(rb"\r[^\n]", start):
            text = stream.read().decode(encoding, "replace").lstrip("\ufeff")
            return io.BytesIO(re.sub(r"\r\r\n|\r\n?", "\n", text).encode()), "utf-8"
    except (LookupError, UnicodeError):
        raise InputError(f'unknown encoding "{encoding}"; try utf-8, gbk or cp1252') from None
    if 10 * start[:1000].rstrip(b"\0").count(0) > len(start[:1000]):
        raise InputError(f"{source} is not text in {encoding}; if it is text, give `encoding=`")
    return stream, encoding


def pieces(stream: BinaryIO, size: int) -> Iterator[bytes]:
    """About ``size`` bytes at a time, cut where a line ends and no quote is open."""
    while True:
        start = stream.tell()
        stream.seek(start + size)
        length = size + len(stream.readline())
        stream.seek(start)
        if not (piece := stream.read(length)):
            return
        quotes, more = piece.count(b'"') if b'"' in piece else 0, list[bytes]()
        while quotes % 2 and len(more) < _LONGEST_CELL:
            more.append(stream.readline())
            quotes += more[-1].count(b'"')
        yield piece + b"".join(more)
