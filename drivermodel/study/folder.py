"""A study's folder: the runs that are done, and the files made from them.

``.study/runs.log`` gains a line for each finished run, and is never rewritten. A line starts with
its own checksum, so one that a crash cut short is passed over, and its run is done again.
``.study/manifest.json`` holds the format's version, and says which study each result file shows.
"""

import base64
import contextlib
import json
import zlib
from collections import abc
from collections.abc import Collection, Iterator
from pathlib import Path

import filelock
import numpy as np

from drivermodel.base.errors import InputError
from drivermodel.base.files import require_writable, write_files
from drivermodel.base.records import Record, parse_record, require_known_version
from drivermodel.study.case import Outcome
from drivermodel.study.curve import Curve

FORMAT, VERSION = "drivermodel study", 1
_LOG, _MANIFEST, _LOCK = ".study/runs.log", ".study/manifest.json", ".study/lock"

#: A case's key and a seed.
RunKey = tuple[str, int]
Runs = dict[RunKey, Outcome]


class _Manifest(Record):
    format: str
    version: int
    plan: str  # the digest of the study that ran here last
    files: dict[str, str]  # and of the study that each file shows


class Folder:
    """The folder of the study whose digest is ``plan``."""

    def __init__(self, path: Path, plan: str) -> None:
        self.path, self._plan = require_writable(path), plan
        self._shown()  # refuses a newer format before its log is read

    def finished_runs(self, wanted: Collection[RunKey]) -> Runs:
        """Those of the wanted runs that are done."""
        if not (self.path / _LOG).is_file():
            return {}
        with (self.path / _LOG).open("rb") as log:
            return {run[0]: run[1] for run in map(_parsed, log) if run and run[0] in wanted}

    @contextlib.contextmanager
    def locked(self, names: Collection[str]) -> Iterator[None]:
        """Hold the folder, to write those files in the end. The lock ends with its process."""
        require_writable(self.path, [*names, *self._outdated()])
        (self.path / _LOCK).parent.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self.path / _LOCK).acquire(blocking=False)
        except filelock.Timeout:
            raise InputError(
                f"another study is running in {self.path}; wait, or use another folder"
            ) from None
        with lock:
            self._note(self._shown())
            yield

    def keep(self, runs: Runs) -> None:
        """Add finished runs to the log."""
        try:
            with (self.path / _LOG).open("ab") as log:
                log.writelines(_line(key, outcome) for key, outcome in runs.items())
        except OSError as error:  # a failed write names no file
            raise OSError(error.errno, error.strerror, str(self.path / _LOG)) from None

    def publish(self, contents: abc.Mapping[str, bytes]) -> list[Path]:
        """Write the results, and set aside those of another study, which would now mislead."""
        written = write_files(self.path, dict.fromkeys(self._outdated()) | dict(contents))
        current = [name for name, plan in self._shown().items() if plan == self._plan]
        self._note(dict.fromkeys([*current, *contents], self._plan))
        return written

    def _outdated(self) -> list[str]:
        shown, present = self._shown(), (file.name for file in self.path.glob("*"))
        return [name for name in present if shown.get(name, self._plan) != self._plan]

    def _shown(self) -> dict[str, str]:
        """For each result file, the study that it shows."""
        path = self.path / _MANIFEST
        if not path.exists():
            return {}
        try:
            document = json.loads(path.read_bytes())
            version = document["version"]
        except (ValueError, TypeError, KeyError):
            raise InputError(f"{path} is damaged; delete it, and no run is lost") from None
        require_known_version(self.path, version, VERSION)
        return parse_record(_Manifest, document, path).files

    def _note(self, files: dict[str, str]) -> None:
        manifest = _Manifest(format=FORMAT, version=VERSION, plan=self._plan, files=files)
        write_files(self.path, {_MANIFEST: manifest.model_dump_json(indent=2)}, keep=False)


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
