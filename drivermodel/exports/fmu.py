"""An FMU for FMI 2.0: the C code behind FMI's functions, as source and compiled by Zig."""

import io
import logging
import struct
import subprocess
import sys
import tempfile
import uuid
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import numpy as np

from drivermodel.base.errors import import_extra
from drivermodel.base.units import known, measure
from drivermodel.exports.code import c_files, render
from drivermodel.exports.parts import ranges
from drivermodel.exports.program import Program

_TARGETS = (
    "x86_64-windows-gnu",
    "x86_64-linux-gnu.2.17",
    "x86_64-macos.11.0",
    "aarch64-macos.11.0",
)
# Without contraction, every processor rounds alike.
_FLAGS = "-shared -std=c99 -O2 -s -ffp-contract=off -fvisibility=hidden -lm"
_PAGE_BITS = 14
#: Each letter of a unit's dimension, as powers of FMI's base units.
_POWERS = {
    "L": {"m": 1},
    "T": {"s": 1},
    "A": {"rad": 1},
    "M": {"kg": 1},
    "I": {"A": 1},
    "K": {"K": 1},
    "F": {"kg": 1, "m": 1, "s": -2},
    "V": {"kg": 1, "m": 2, "s": -3, "A": -1},
}


def fmu_files(program: Program) -> dict[str, bytes]:
    """``NAME.fmu``, for co-simulation and for model exchange."""
    import_extra("ziglang", "fmu", "FMU export")
    name, sources = program.name, c_files(program, self_test=False)
    guid = uuid.uuid5(uuid.NAMESPACE_OID, "".join(sources.values()))
    starts = np.clip(0, *ranges(program.model.inputs)).tolist()
    description = render("fmu/description", program, guid=guid, starts=starts, in_si=_in_si)
    sources[f"{name}_fmu.c"] = render("fmu/functions", program, guid=guid, starts=starts)
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(_compiled, sources, target) for target in _TARGETS]
        if wait(jobs, timeout=10).not_done:
            logging.getLogger("drivermodel").warning(
                "compiling; the first FMU takes a minute or more"
            )
    windows, linux, *mac = (job.result() for job in jobs)
    members: dict[str, str | bytes] = {
        "modelDescription.xml": description,
        f"binaries/win64/{name}.dll": windows,
        f"binaries/linux64/{name}.so": linux,
        f"binaries/darwin64/{name}.dylib": _universal(mac),
        **{f"sources/{file}": text for file, text in sources.items()},
    }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, content in members.items():
            entry = zipfile.ZipInfo(path)  # without today's date, so an export repeats exactly
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return {f"{name}.fmu": data.getvalue()}


def _in_si(unit: str) -> dict[str, float]:
    """The attributes of a ``BaseUnit``, with which an importer converts a unit that we know."""
    if not (spelt := known(unit)):
        return {}
    word, powers = measure(spelt), Counter[str]()
    for letter in word.dimension:
        (powers.update if letter.isupper() else powers.subtract)(_POWERS[letter.upper()])
    return {**powers, "factor": float(word.size), "offset": word.zero}


def _compiled(sources: dict[str, str], target: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        for file, text in sources.items():
            Path(folder, file).write_text(text, "utf-8")
        files = [file for file in sources if file.endswith(".c")]
        zig = [sys.executable, "-m", "ziglang", "cc", "-target", target, "-o", "model.so", *files]
        done = subprocess.run([*zig, *_FLAGS.split()], cwd=folder, capture_output=True)
        if done.returncode:
            reason = done.stderr.decode(errors="replace").strip()[-1000:]
            raise OSError(f"Zig could not compile the FMU for {target}: {reason}")
        return Path(folder, "model.so").read_bytes()


def _universal(libraries: list[bytes]) -> bytes:
    """One macOS library for Intel and Apple processors: a table, then each on a page of its own."""
    table, body, page = struct.pack(">2I", 0xCAFEBABE, len(libraries)), b"", 1 << _PAGE_BITS
    for library in libraries:
        body += bytes(-len(body) % page)
        processor = struct.unpack_from("<2I", library, 4)
        table += struct.pack(">5I", *processor, page + len(body), len(library), _PAGE_BITS)
        body += library
    return table.ljust(page, b"\0") + body
