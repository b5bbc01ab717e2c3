"""Where runs are done: on this machine's cores, or on a Dask cluster.

New worker processes load this module first, so it imports nothing heavy.
"""

import contextlib
import gc
import importlib
import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import NamedTuple

from drivermodel.base.errors import InputError, InputWarning, import_extra

_CONNECT_SECONDS = 10
_KEPT = "finished runs are kept, so start the study again"


class Pool(NamedTuple):
    executor: Executor
    #: How many runs it can do at once, as of now.
    width: Callable[[], int]
    #: The errors with which it gives up on one piece of work, and can still do others.
    losses: tuple[type[Exception], ...] = ()


@contextlib.contextmanager
def processes(count: int, preload: str) -> Iterator[Pool]:
    """Worker processes that end with this block, or with this process however it dies.

    Each imports the module named ``preload`` as it starts.
    """
    from joblib.externals import loky  # unlike multiprocessing, it needs no __main__ guard

    lifeline, held = multiprocessing.Pipe(duplex=False)
    threads = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
    env = dict.fromkeys(threads, "1")
    executor = loky.ProcessPoolExecutor(
        count, initializer=_start_worker, initargs=(lifeline, preload), env=env
    )
    with lifeline, held:
        try:
            with _ctrl_c_held_back():
                executor.submit(int)  # starts them, so they load while the caller prepares
            yield Pool(executor, lambda: count)
        except BrokenExecutor:
            raise ChildProcessError(
                f"a worker was killed, perhaps for lack of memory; {_KEPT}, with fewer jobs"
            ) from None
        finally:
            executor.shutdown(kill_workers=True)


@contextlib.contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Processes started inside inherit this, so an early Ctrl-C prints no tracebacks of theirs."""
    with contextlib.ExitStack() as stack:
        if hasattr(signal, "pthread_sigmask"):  # Windows has none
            resource_tracker.ensure_running()  # its start would lift the mask
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _start_worker(lifeline: Connection, preload: str) -> None:
    def end_with_parent() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=end_with_parent, daemon=True).start()
    importlib.import_module(preload)
    gc.freeze()  # without psutil, loky collects garbage every second; spare it all those modules


@contextlib.contextmanager
def cluster(address: str) -> Iterator[Pool]:
    """The workers of a Dask scheduler, which gives a dead worker's runs to the others."""
    distributed = import_extra("distributed", "cluster", "a study on a cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f'no Dask scheduler answers at "{address}": {error}') from None

    def width() -> int:
        if not (threads := sum(client.nthreads().values())):
            warnings.warn(f"{address} has no workers now; waiting", InputWarning, stacklevel=1)
        return max(1, threads)

    with client:
        try:
            yield Pool(client.get_executor(pure=False), width, (distributed.KilledWorker,))
        except ImportError as error:
            raise InputError(f"each worker of {address} needs drivermodel: {error}") from None
        except (CancelledError, distributed.comm.CommClosedError):
            raise ConnectionError(f"lost the cluster at {address}; {_KEPT}") from None
