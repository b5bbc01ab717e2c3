"""Turning the bytes of a user's file into text."""

import re

from drivermodel.base.errors import InputError
from drivermodel.base.files import PathLike, existing_file

# chardet's statistics cannot judge one or two names among ASCII, and the "öß" of Windows-1252 is
# valid GBK too. But it is a rare character, and Chinese text has a common one or a symbol.
_COMMON_CHINESE = rb"[\xa1-\xd7][\xa1-\xfe]"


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
