"""Reading files within a size limit, and the one writer, which loses nothing.

The writer has one rule. A file that the running command has read is never replaced. Any other
file is first copied to the folder ``.replaced`` beside it, and the user is told.
"""

import contextlib
import hashlib
import logging
import os
import re
import shutil
import uuid
from collections import abc
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path

from drivermodel.base.errors import InputError

PathLike = str | os.PathLike[str]
MEGABYTE = 1_000_000
REPLACED = ".replaced"
#: How many copies of a result are kept. A file that a person made or edited is kept for ever.
COPIES = 10
_NAMED = 4

_being_read: ContextVar[list[Path] | None] = ContextVar("being_read", default=None)


@contextlib.contextmanager
def protecting_inputs() -> Iterator[None]:
    """Within this, the writer refuses to replace a file that ``existing_file`` has passed."""
    token = _being_read.set([])
    try:
        yield
    finally:
        _being_read.reset(token)


def existing_file(path: PathLike, megabytes: float) -> Path:
    """``path``, if it is a file of at most that size. Every reader starts here."""
    file = Path(path)
    if not file.is_file():
        raise InputError(f"{file} {'is not a file' if file.exists() else 'does not exist'}")
    size = file.stat().st_size / MEGABYTE
    if size > megabytes:
        raise InputError(f"{file} has {size:,.1f} MB, past the limit of {megabytes:,g} MB")
    if (read := _being_read.get()) is not None:
        read.append(file)
    return file


def require_writable(folder: PathLike, names: Iterable[str] = ()) -> Path:
    """``folder``, if it can take files of these names. Ask before the work, not only after it."""
    nearest = next(p for p in (Path(folder), *Path(folder).absolute().parents) if p.exists())
    if not nearest.is_dir():
        raise InputError(f"cannot write to {folder}: {nearest} is a file, not a folder")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write to {folder}: {nearest} is read-only")
    for target in filter(Path.exists, (Path(folder, name) for name in names)):
        if target.is_dir():
            raise InputError(f"cannot write {target}: it is a folder")
        if any(file.exists() and target.samefile(file) for file in _being_read.get() or ()):
            raise InputError(f"{target} is being read, so it is not replaced; write elsewhere")
        with _blamed_on(target):
            target.open("r+b").close()  # fails while Excel has it open
    return Path(folder)


def write_files(
    folder: PathLike, contents: abc.Mapping[str, str | bytes | None], *, keep: bool = True
) -> list[Path]:
    """Write files that belong together, text as UTF-8: all of them, or else none.

    A content of ``None`` removes a file that would be stale beside the others. What is replaced or
    removed is kept in ``.replaced``, unless ``keep`` is off, as it is for one file of bookkeeping.
    """
    require_writable(folder, contents)
    data = {Path(folder, name): _encoded(content) for name, content in contents.items()}
    changed = {target: new for target, new in data.items() if not _holds(target, new)}
    drafts = {target: target.with_name(f".{uuid.uuid4().hex}.tmp") for target in changed}
    copies: dict[Path, Path] = {}
    with contextlib.ExitStack() as undo:
        for target, new in changed.items():
            with _blamed_on(target):
                target.parent.mkdir(parents=True, exist_ok=True)
                if new is not None:
                    undo.callback(drafts[target].unlink, missing_ok=True)
                    _write_through(drafts[target], new)
                # An empty file, such as ``unused_path`` makes, has nothing to lose.
                if keep and target.exists() and target.stat().st_size:
                    copies[target] = _place_for_copy(target)
                    undo.callback(copies[target].unlink, missing_ok=True)
                    shutil.copy2(target, copies[target])
        for target, new in changed.items():
            with _blamed_on(target):
                target.unlink() if new is None else drafts[target].replace(target)
            if keep:
                undo.callback(copies[target].replace if target in copies else Path.unlink, target)
        undo.pop_all()
    for target in copies:
        _note_as_ours(target, changed[target] or b"")
    if copies:
        named = ", ".join(map(str, list(copies.values())[:_NAMED]))
        more = f" and {len(copies) - _NAMED} more beside them" if len(copies) > _NAMED else ""
        logging.getLogger("drivermodel").warning("kept what was replaced, as %s%s", named, more)
    return [target for target, new in data.items() if new is not None]


def write_file(path: PathLike, content: str | bytes) -> Path:
    """Write one file, by the same rule."""
    return write_files(Path(path).parent, {Path(path).name: content})[0]


def _encoded(content: str | bytes | None) -> bytes | None:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def _holds(target: Path, data: bytes | None) -> bool:
    if data is None:
        return not target.exists()
    return target.is_file() and target.stat().st_size == len(data) and target.read_bytes() == data


def _write_through(path: Path, data: bytes) -> None:
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


@contextlib.contextmanager
def _blamed_on(target: Path) -> Iterator[None]:
    """An error names the user's file, not our draft of it."""
    try:
        yield
    except OSError as error:
        locked = isinstance(error, PermissionError)
        advice = "; close it if another program has it open" if locked else ""
        reason = f"{error.strerror or error}{advice}. Nothing was changed"
        raise OSError(error.errno, reason, str(target)) from None


def _copies_of(target: Path) -> dict[int, Path]:
    """By their numbers: ``3.log.csv`` is a result of ours, and ``1.kept.log.csv`` may not be."""
    pattern = re.compile(rf"(\d+)\.(kept\.)?{re.escape(target.name)}")
    files = (target.parent / REPLACED).iterdir()
    return {int(found[1]): file for file in files if (found := pattern.fullmatch(file.name))}


def _checksum_file(target: Path) -> Path:
    return target.parent / REPLACED / f".{target.name}.sha256"


def _place_for_copy(target: Path) -> Path:
    (target.parent / REPLACED).mkdir(exist_ok=True)
    is_ours = _holds(_checksum_file(target), hashlib.sha256(target.read_bytes()).digest())
    number = max(_copies_of(target), default=0) + 1
    return target.parent / REPLACED / f"{number}.{'' if is_ours else 'kept.'}{target.name}"


def _note_as_ours(target: Path, data: bytes) -> None:
    """Remember what we wrote, to tell it from an edited file later, and drop its oldest copies."""
    with contextlib.suppress(OSError):  # which at worst keeps a copy too many
        _checksum_file(target).write_bytes(hashlib.sha256(data).digest())
        copies = sorted(_copies_of(target).items())
        for old in [file for n, file in copies if file.name == f"{n}.{target.name}"][:-COPIES]:
            old.unlink()


def unused_path(stem: str, suffix: str = "") -> Path:
    """The first of ``stem``, ``stem-2``, ... that is free: a folder, or with a suffix a file.

    It is created empty, so that a command that runs at the same time gets another.
    """
    Path(stem).parent.mkdir(parents=True, exist_ok=True)
    number = 1
    while True:
        path = Path(f"{stem}-{number}{suffix}" if number > 1 else stem + suffix)
        try:
            path.touch(exist_ok=False) if suffix else path.mkdir()
            return path
        except FileExistsError:
            number += 1


def file_stem(text: str) -> str:
    """A user's name as a file name that stays in its folder, on Windows too.

    >>> file_stem("../de/dt"), file_stem("con")
    ('de_dt', 'con_')
    """
    stem = re.sub(r"\W+", "_", text).strip("_")[:60] or "unnamed"
    return stem + "_" if re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", stem) else stem


def csv_text(text: str) -> str:
    """A user's text as a CSV cell that a spreadsheet will not run as a formula.

    >>> csv_text("=1+1")
    "'=1+1"
    """
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
