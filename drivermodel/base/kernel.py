"""The decorators that compile hot loops with numba.

A kernel allocates nothing: it fills its caller's arrays and returns scalars. That removes
numba's reference counting from the loops, and lets Ctrl-C arrive safely when it returns.
A kernel may call only kernels in its own folder and in ``_SHARED``, because the disk cache is
keyed on those sources.
"""

import contextlib
import functools
import gc
import hashlib
import logging
import multiprocessing
import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from drivermodel.base.files import write_files

F = TypeVar("F", bound=Callable[..., Any])

_SHARED = ("kernel.py", "lanes.py", "exponential.py")
# "contract" allows fused multiply-adds. Full fastmath would also erase the NaN checks.
_OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}, "_nrt": False, "nogil": True}


class _Compiling(event.Listener):  # type: ignore[misc]
    """Times numba's work. Meanwhile the garbage collector is paused, as it slows that work."""

    seconds = 0.0
    _depth = 0

    def on_start(self, _: Any) -> None:
        self._depth += 1
        if self._depth == 1:
            self._started, self._was_collecting = time.perf_counter(), gc.isenabled()
            gc.disable()

    def on_end(self, _: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            self.seconds += time.perf_counter() - self._started
            if self._was_collecting:
                gc.enable()


_COMPILING = _Compiling()
event.register("numba:compiler_lock", _COMPILING)


def clock() -> float:
    """Seconds on a clock that stands still while kernels are compiled or loaded."""
    return time.perf_counter() - _COMPILING.seconds


def kernel(function: F) -> F:
    """Compile a function that Python calls, and keep the machine code on disk."""
    dispatcher = numba.njit(no_cfunc_wrapper=True, **_OPTIONS)(function)
    dispatcher._cache = _DiskCache(function)
    return cast(F, dispatcher)


def subkernel(function: F) -> F:
    """Compile a function that only other kernels call."""
    return cast(F, numba.extending.register_jitable(**_OPTIONS)(function))


def inline(function: F) -> F:
    """A subkernel so small that it should melt into its callers' loops."""
    return cast(F, numba.extending.register_jitable(forceinline=True, **_OPTIONS)(function))


def view(function: F) -> F:
    """An inline function that returns part of an array, which numba allows only if it counts."""
    options = _OPTIONS | {"_nrt": True}
    return cast(F, numba.extending.register_jitable(forceinline=True, **options)(function))


class _DiskCache:
    """What numba asks for a kernel's machine code before it compiles, and gives it afterwards.

    numba's own cache watches only the caller's file, so it would keep a stale callee. This one
    borrows numba's choice of folder and its packing of code, which are private. If they change, or
    a file is damaged or cannot be written, the only cost is that the kernel is compiled again.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._stamp = numba.__version__, _fingerprint(Path(function.__code__.co_filename).parent)

    def load_overload(self, signature: Any, context: Any) -> Any:
        with contextlib.suppress(Exception):
            from numba.core.runtime import rtsys

            stamp, stored_for, code = pickle.loads(self._file(signature, context).read_bytes())
            if (stamp, stored_for) == (self._stamp, signature):
                # numba would import all that it can compile here, which is half of a short
                # command's time. Finished code needs only the runtime.
                rtsys.initialize(context)
                return self._packer.rebuild(context, code)
        _announce_compilation()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):
            from numba.core.serialize import dumps

            if self._packer.check_cachable(compiled):
                file = self._file(signature, compiled.target_context)
                content = dumps((self._stamp, signature, self._packer.reduce(compiled)))
                write_files(file.parent, {file.name: content}, keep=False)

    @property
    def cache_path(self) -> str:
        return str(self._packer.locator.get_cache_path())

    @functools.cached_property
    def _packer(self) -> Any:
        from numba.core.caching import CompileResultCacheImpl

        return CompileResultCacheImpl(self._function)

    def _file(self, signature: Any, context: Any) -> Path:
        """Each signature, processor and Python has its own, so machines can share a folder."""
        kind = signature, context.codegen().magic_tuple(), sys.implementation.cache_tag
        digest = hashlib.sha256(repr(kind).encode()).hexdigest()[:16]
        name = f"{self._function.__module__}.{self._function.__name__}.{digest}.nbc"
        return Path(self.cache_path, name)


def _watched(folder: Path) -> list[Path]:
    return [*map(Path(__file__).with_name, _SHARED), *sorted(folder.glob("*.py"))]


@functools.cache
def _fingerprint(folder: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in _watched(folder))).hexdigest()


@functools.cache
def _announce_compilation() -> None:
    if multiprocessing.parent_process() is None:  # workers would each repeat it
        logging.getLogger("drivermodel").warning(
            "compiling for this machine; that takes some seconds, once for each kind of work"
        )
