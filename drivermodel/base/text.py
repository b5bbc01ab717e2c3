"""Turning the bytes of a user's file into text."""

from drivermodel.base.errors import InputError
from drivermodel.base.files import PathLike, existing_file


def detect_encoding(data: bytes) -> str:
    """The encoding of text as Western and Chinese editors and spreadsheets save it."""
    import chardet

    likely = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]
    telling = b"\n".join(line for line in data.splitlines() if not line.isascii())
    return chardet.detect(telling or data, include_encodings=likely)["encoding"] or "utf-8"


def read_text(path: PathLike, megabytes: float, encoding: str | None = None) -> str:
    """The text of a small file that a person may have written or edited."""
    data = existing_file(path, megabytes).read_bytes()
    try:
        return data.decode(encoding or detect_encoding(data))
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{path} cannot be read as text: {error}") from None
