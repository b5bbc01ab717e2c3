"""Do many runs, in batches long enough to hide their overhead and short enough to lose little."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from functools import cache, partial
from time import perf_counter
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from drivermodel.base.errors import InputError
from drivermodel.study import pools
from drivermodel.study.case import REVISION, Case, Outcome

_BATCH_SECONDS = 0.1
_TRIES_ALONE = 2

#: A case and a seed.
Task = tuple[Case, int]
Keep = Callable[[list[tuple[Task, Outcome]]], None]
#: Works like ``map``.
Spread = Callable[..., Iterator[Any]]


class Workers(NamedTuple):
    #: Does the runs, and hands on each as it ends.
    run: Callable[[Keep], None]
    #: Shares other work among this machine's workers, if there are any.
    spread: Spread = map


@contextlib.contextmanager
def started(tasks: Sequence[Task], jobs: int, scheduler: str | None) -> Iterator[Workers]:
    """Start as many workers as those runs can use."""
    if scheduler and tasks:
        with pools.cluster(scheduler) as pool:
            yield Workers(partial(_share_out, tasks, pool))
    elif (jobs := min(jobs, len(tasks))) > 1:
        with pools.processes(jobs, preload=__name__) as pool:
            yield Workers(partial(_share_out, tasks, pool), pool.executor.map)
    else:
        yield Workers(partial(_run_here, tasks))


def one_thread() -> Any:
    """Hold BLAS to one thread: the error bound's products round according to their split."""
    return threadpool_limits(1, "blas")


_keep_to_one_thread = cache(one_thread)


def _run_here(tasks: Sequence[Task], keep: Keep) -> None:
    with one_thread():
        for case, seed in tasks:
            keep([((case, seed), case.outcome(seed))])


def _compile(tasks: Sequence[Task]) -> None:
    """Fill the kernels' disk cache, so that workers load what each would otherwise compile."""
    for case in {case.trainer: case for case, _ in tasks}.values():
        replace(case, plan=replace(case.plan, epochs=1)).outcome(0)


def _share_out(tasks: Sequence[Task], pool: pools.Pool, keep: Keep) -> None:
    _compile(tasks)
    lost = _in_batches(tasks, pool, keep)
    # Dask blames all that a dead worker held. Only a run that is sent alone can be the cause.
    for _ in range(_TRIES_ALONE):
        lost = [task for task in lost if _in_batches([task], pool, keep)]
    if lost:
        case, seed = lost[0]
        raise ChildProcessError(
            f"workers kept dying on {len(lost):,} of the runs, perhaps for lack of memory; one is "
            f"seed {seed} of {case.label(case.columns)}. All other runs are finished and kept"
        )


def _in_batches(tasks: Sequence[Task], pool: pools.Pool, keep: Keep) -> list[Task]:
    """Do the runs, and return those that the pool gave up on."""
    running: dict[Future[list[Outcome]], list[Task]] = {}
    lost: list[Task] = []
    waiting, size = deque(tasks), 1
    while waiting or running:
        # One spare batch for each worker spares it the wait for the next.
        slots = 2 * pool.width()
        while waiting and len(running) < slots:
            batch = [waiting.popleft() for _ in range(max(1, min(size, len(waiting) // slots)))]
            running[pool.executor.submit(_run_batch, batch, REVISION)] = batch
        # Without a timeout, Windows would not hear Ctrl-C.
        for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
            batch = running.pop(future)
            if isinstance(future.exception(), pool.losses):
                lost += batch
                continue
            outcomes = future.result()
            keep(list(zip(batch, outcomes, strict=False)))
            waiting.extendleft(reversed(batch[len(outcomes) :]))
            size = 2 * len(outcomes)
    return lost


def _run_batch(batch: list[Task], revision: int) -> list[Outcome]:
    """In a worker: the outcomes of as many of the runs as start within a batch's time."""
    if revision != REVISION:
        raise InputError(
            f"a worker's drivermodel has revision {REVISION} of the numerics, but this study "
            f"needs {revision}; install the same release on every machine"
        )
    _keep_to_one_thread()
    outcomes, deadline = [], perf_counter() + _BATCH_SECONDS
    for case, seed in batch:
        outcomes.append(case.outcome(seed))
        if perf_counter() > deadline:
            break
    return outcomes
