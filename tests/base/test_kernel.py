"""The kernels' disk cache. Each run is a new process, on a package of one kernel and its callee."""

import importlib
import inspect
import os
import subprocess
import sys
from pathlib import Path

import pytest

import drivermodel
from drivermodel.base import kernel

CALLEE = """
from drivermodel.base.kernel import inline
@inline
def factor(): return {}
"""
CALLER = """
from drivermodel.base.kernel import kernel
from tiny.callee import factor
@kernel
def scaled(x): return factor() * x
"""
CALL = "from tiny.caller import scaled; print(scaled(1.0), bool(scaled.stats.cache_hits))"


@pytest.fixture
def tiny(tmp_path):
    (tmp_path / "tiny").mkdir()
    (tmp_path / "tiny" / "caller.py").write_text(CALLER)
    (tmp_path / "tiny" / "callee.py").write_text(CALLEE.format(2.0))
    return tmp_path / "tiny"


def run(tiny, program=CALL, **variables):
    """What the program prints, and how often it says that it compiles."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tiny.parent / "cache")} | variables
    command = [sys.executable, "-B", "-c", program]
    done = subprocess.run(command, cwd=tiny.parent, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip(), done.stderr.count("compiling")


def test_a_kernel_is_compiled_again_only_if_its_callee_or_its_file_has_changed(tiny):
    assert run(tiny) == ("2.0 False", 1)
    assert run(tiny) == ("2.0 True", 0)
    (tiny / "callee.py").write_text(CALLEE.format(3.0))
    assert run(tiny) == ("3.0 False", 1)
    (stored,) = (tiny.parent / "cache").rglob("*.nbc")
    stored.write_bytes(stored.read_bytes()[:500])
    assert run(tiny) == ("3.0 False", 1)
    assert run(tiny) == ("3.0 True", 0)


WITHOUT_STATS = "from tiny.caller import scaled; print(scaled(1.0))"


def test_it_runs_where_no_folder_can_be_written(tiny):
    # A file where a folder belongs stops even an administrator, which permissions would not.
    (blocked := tiny / "__pycache__").touch()
    homes = ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME", "LOCALAPPDATA")
    assert run(tiny, WITHOUT_STATS, **dict.fromkeys(homes, str(blocked))) == ("2.0", 1)
    assert not list(tiny.parent.rglob("*.nbc"))


@pytest.mark.parametrize("name", ["caching.CompileResultCacheImpl", "caching.CacheImpl.locator"])
def test_a_numba_without_a_private_name_compiles_each_time(tiny, name):
    program = f"from numba.core import caching; del {name}; {WITHOUT_STATS}"
    assert run(tiny)[0] == "2.0 False"
    assert run(tiny, program) == ("2.0", 1)


def test_worker_processes_do_not_repeat_the_announcement(tiny):
    program = f"""
import multiprocessing
worker = multiprocessing.get_context("spawn").Process(target=exec, args=({WITHOUT_STATS!r},))
worker.start()
worker.join()
"""
    assert run(tiny, program) == ("2.0", 0)


def callees(function):
    for name in function.__code__.co_names:
        found = function.__globals__.get(name)
        if inspect.isfunction(callee := getattr(found, "py_func", found)):
            yield callee
            yield from callees(callee)


def test_kernels_call_only_what_their_cache_watches():
    root = Path(drivermodel.__file__).parent
    files = [file for file in root.rglob("*.py") if "\n@kernel\n" in file.read_text("utf-8")]
    assert files
    for file in files:
        name = ".".join(file.relative_to(root.parent).with_suffix("").parts)
        for value in vars(importlib.import_module(name)).values():
            if (function := getattr(value, "py_func", None)) and function.__module__ == name:
                sources = {Path(callee.__code__.co_filename) for callee in callees(function)}
                assert sources <= set(kernel._watched(file.parent)), function
