"""Opening a MATLAB .mat file safely."""

import importlib.util
import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

from drivermodel.base.errors import InputError, import_extra

_PROGRAM = """
import pickle, pkgutil, sys
reader, path, options = pickle.load(sys.stdin.buffer)
pickle.dump(pkgutil.resolve_name(reader)(path, **options), sys.stdout.buffer, protocol=5)
"""


def load_mat(path: Path, reader: str = "scipy.io:loadmat", **options: Any) -> dict[str, Any]:
    """The variables in a file, as ``reader(path, **options)`` gives them.

    A damaged file can crash SciPy, so the reader runs in a process of its own.
    """
    if importlib.util.find_spec(library := reader.partition(":")[0].partition(".")[0]) is None:
        import_extra(library, "logs", f"reading {path}")
    done = subprocess.run(
        [sys.executable, "-P", "-Wignore", "-c", _PROGRAM],  # -P: import no file of the user's
        input=pickle.dumps((reader, str(path), options)),
        capture_output=True,
        check=False,
    )
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = last_line or "it made the reader crash"
        raise InputError(f"{path} is damaged or cut off, or is not a MATLAB file: {cause}")
    variables: dict[str, Any] = pickle.loads(done.stdout)
    return variables
