"""A study's folder: the runs that are done, and the files made from them.

``.study/runs.log`` gains a line for each finished run, and is never rewritten. A line starts with
its own checksum, so one that a crash cut short is passed over, and its run is done again.
``.study/manifest.json`` holds the format's version, and lists the files that studies wrote here.
No other file is ever replaced or removed.
"""

import base64
import contextlib
import glob
import json
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

import filelock
import numpy as np

from drivermodel.base.errors import InputError
from drivermodel.base.files import require_writable, unused_path, write_files
from drivermodel.base.records import Record, parse_record, require_known_version
from drivermodel.study.case import Outcome
from drivermodel.study.curve import Curve

FORMAT, VERSION = "drivermodel study", 1
_LOG, _MANIFEST, _LOCK = ".study/runs.log", ".study/manifest.json", ".study/lock"

#: A case's key and a seed.
RunKey = tuple[str, int]
Runs = dict[RunKey, Outcome]
Contents = Mapping[str, bytes]


class _Manifest(Record):
    format: str
    version: int
    plan: str  # the digest of the study that ran here last
    files: dict[str, str]  # and of the study that each file shows

    @property
    def plans(self) -> set[str]:
        return {self.plan, *self.files.values()}


class Folder:
    """The folder of the study whose digest is ``plan``.

    Without ``overwrite`` it is the first of ``path``, ``path-2``, ... that holds this very study
    and can take ``contents`` without a change to any file; or else a new one, which is made when
    it is locked. The others lend it their runs.
    """

    def __init__(self, path: Path, plan: str, contents: Contents, overwrite: bool) -> None:
        self._first, self._plan, self._overwrite = path, plan, overwrite
        siblings = {} if overwrite else _studies_beside(path)
        own = (f for f, held in siblings.items() if held.plans == {plan} and _agrees(f, contents))
        self._found = path if overwrite else next(own, None)
        self._lenders = [folder for folder in siblings if folder != self._found]
        self._borrowed: Runs = {}
        self._files: dict[str, str] = {}
        require_writable(self._found or path.parent)
        if self._found:
            _manifest(self._found)  # refuses a newer format before its log is read

    @cached_property
    def path(self) -> Path:
        """Where it is. Asking claims a new folder's name."""
        return self._found or unused_path(str(self._first))

    def finished_runs(self, wanted: Collection[RunKey]) -> Runs:
        """Those of the wanted runs that are done."""
        own = _logged(self._found, wanted) if self._found else {}
        for lender in self._lenders:
            self._borrowed |= _logged(lender, set(wanted) - own.keys())
        return own | self._borrowed

    @contextlib.contextmanager
    def locked(self, names: Collection[str]) -> Iterator[None]:
        """Hold the folder, to write those files in the end. The lock ends with its process."""
        if self._overwrite:
            _require_own(self.path, names)
        (self.path / _LOCK).parent.mkdir(parents=True, exist_ok=True)
        taken = InputError(f"another study is running in {self.path}; wait, or use another folder")
        try:
            lock = filelock.FileLock(self.path / _LOCK).acquire(blocking=False)
        except filelock.Timeout:
            raise taken from None
        with lock:
            manifest = _manifest(self.path)
            if manifest and not self._overwrite and manifest.plans != {self._plan}:
                raise taken
            self._note(manifest.files if manifest else {})
            self.keep(self._borrowed)
            yield

    def keep(self, runs: Runs) -> None:
        """Add finished runs to the log."""
        try:
            with (self.path / _LOG).open("ab") as log:
                log.writelines(_line(key, outcome) for key, outcome in runs.items())
        except OSError as error:  # a failed write names no file
            raise OSError(error.errno, error.strerror, str(self.path / _LOG)) from None

    def publish(self, contents: Contents, runs: Collection[RunKey]) -> list[Path]:
        """Write the results of those runs, and remove another study's, which would now mislead."""
        if self._overwrite:
            _require_own(self.path, contents)
        elif not _agrees(self.path, contents):  # an edit, another language, another release
            successor = Folder(self._first, self._plan, contents, overwrite=False)
            successor.finished_runs(runs)
            with successor.locked(contents):
                return successor.publish(contents, runs)
        fresh = dict.fromkeys(contents, self._plan)
        self._note(fresh | self._files)  # they are ours, even if we are killed while writing
        written = write_files(self.path, contents)
        files = self._files | fresh
        for path in self.path.iterdir():
            if files.get(path.name, self._plan) != self._plan:
                path.unlink()
        self._note({name: plan for name, plan in files.items() if plan == self._plan})
        return written

    def _note(self, files: dict[str, str]) -> None:
        self._files = files
        manifest = _Manifest(format=FORMAT, version=VERSION, plan=self._plan, files=files)
        write_files(self.path, {str(_MANIFEST): manifest.model_dump_json(indent=2)}, keep=False)


def _studies_beside(path: Path) -> dict[Path, _Manifest]:
    studies = {}
    for folder in [path, *sorted(path.parent.glob(f"{glob.escape(path.name)}-[0-9]*"))]:
        with contextlib.suppress(InputError, OSError):  # what we cannot read, we leave alone
            if manifest := _manifest(folder):
                studies[folder] = manifest
    return studies


def _agrees(folder: Path, contents: Contents) -> bool:
    """Whether writing those files would change none that exists."""
    paths = (folder / name for name in contents if (folder / name).exists())
    return all(path.is_file() and path.read_bytes() == contents[path.name] for path in paths)


def _logged(folder: Path, wanted: Collection[RunKey]) -> Runs:
    if not (folder / _LOG).is_file():
        return {}
    with (folder / _LOG).open("rb") as log:
        return {run[0]: run[1] for run in map(_parsed, log) if run and run[0] in wanted}


def _manifest(folder: Path) -> _Manifest | None:
    path = folder / _MANIFEST
    if not path.exists():
        return None
    try:
        document = json.loads(path.read_bytes())
        version = document["version"]
    except (ValueError, TypeError, KeyError):
        raise InputError(
            f"{path} is damaged; delete it and the results beside .study, and no run is lost"
        ) from None
    require_known_version(folder, version, VERSION)
    return parse_record(_Manifest, document, path)


def _require_own(folder: Path, names: Iterable[str]) -> None:
    own = manifest.files if (manifest := _manifest(folder)) else {}
    for name in names:
        if name not in own and (folder / name).exists():
            raise InputError(
                f"{folder / name} exists, and no study wrote it; move it, or use another folder"
            )


def _line(key: RunKey, outcome: Outcome) -> bytes:
    points = base64.b64encode(zlib.compress(outcome.curve.points.astype("<f4").tobytes()))
    text = json.dumps([*key, *outcome[:-1], points.decode()]).encode()
    return b"\n%08x %s" % (zlib.crc32(text), text)  # the break comes first, to end a torn line


def _parsed(line: bytes) -> tuple[RunKey, Outcome] | None:
    checksum, _, text = line.strip().partition(b" ")
    if not text or checksum != b"%08x" % zlib.crc32(text):
        return None
    case, seed, stop, epochs, error, test_error, worst_error, seconds, packed = json.loads(text)
    points = np.frombuffer(zlib.decompress(base64.b64decode(packed)), "<f4").reshape(2, -1)
    outcome = Outcome(stop, epochs, error, test_error, worst_error, seconds, Curve(epochs, points))
    return (case, seed), outcome
