"""A study: fits over a grid of settings, each repeated over seeds."""

import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from numpy.typing import ArrayLike

from drivermodel import plots
from drivermodel.base.errors import InputError, require_count
from drivermodel.base.files import PathLike
from drivermodel.base.records import read_toml
from drivermodel.fuzzy.variable import Variable
from drivermodel.study.batches import Task, started
from drivermodel.study.case import Outcome, digest
from drivermodel.study.data import Data, Test
from drivermodel.study.folder import Folder
from drivermodel.study.grid import KEYS, Grid, at, require_keys
from drivermodel.vehicle.presets import PRESETS

if TYPE_CHECKING:
    from drivermodel.study.results import Results

FILE_VERSION = 1
MAX_JOBS = 1024

#: Told how many runs are done, and how many there are.
Progress = Callable[[int, int], None]


class Study(Grid):
    """Fit a variable, or your own ``x`` and ``t``, with every combination in ``grid``.

    Any field of ``Settings``, ``variable``, ``terms`` or a trainer's option can be fixed by a
    keyword or varied in ``grid``. An option applies only to the trainers that have it, ``goal``
    to named trainers and ``tolerance`` to the refined fit. ``seeds`` is a count or a list.
    With your own data, ``test`` is a pair ``(x, t)`` or the share that each seed holds out (0.2).

    >>> study = Study("yaw_rate", seeds=3, epochs=20, grid={"trainer": ["traingdx", "trainlm"]})
    >>> study.run(jobs=1).ranking["label"].tolist()
    ['trainlm', 'traingdx']
    """

    def __init__(
        self,
        variable: Variable | PathLike | None = None,
        *,
        seeds: int | Sequence[int] = 10,
        grid: dict[str, Any] | None = None,
        x: ArrayLike | None = None,
        t: ArrayLike | None = None,
        test: Test | None = None,
        **settings: Any,
    ) -> None:
        data = None if x is None and t is None and test is None else Data.of(x, t, test)
        fixed = {k: v for k, v in ({"variable": variable} | settings).items() if v is not None}
        super().__init__(fixed, {} if grid is None else grid, seeds, data)

    @classmethod
    def from_file(cls, path: PathLike) -> Self:
        """The study in a TOML file. Its variable files are found from that file's folder."""
        keys = read_toml(path)

        def located(spec: object) -> object:
            if not isinstance(spec, str) or spec in PRESETS:
                return spec
            file = Path(path).parent / spec
            return file if file.suffix or file.is_file() else spec

        with at(path):
            if not keys:
                raise InputError("it has no settings")
            if (version := keys.pop("version", FILE_VERSION)) != FILE_VERSION:
                raise InputError(f"this release reads version {FILE_VERSION}, not {version!r:.60}")
            require_keys(keys, [*KEYS, "seeds", "grid"])
            keys["variable"] = located(keys.get("variable"))
            if isinstance(grid := keys.get("grid"), dict) and type(grid.get("variable")) is list:
                grid["variable"] = list(map(located, grid["variable"]))
            return cls(**keys)

    def run(
        self,
        out: PathLike | None = None,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        report: bool = True,
        format: str = "pdf",
        lang: str | None = None,
        progress: Progress | None = None,
    ) -> "Results":
        """Do the runs that the folder ``out`` does not hold yet, and write the results there.

        Without ``out`` nothing is kept. Runs go to ``jobs`` processes, by default one for each
        core, or to the Dask ``scheduler`` at that address. ``report=False`` writes only the tables.
        Figures are saved as PNG and as ``format``. They follow the enclosing ``plots.style``,
        unless ``lang`` gives another language.
        """
        from joblib import cpu_count

        if scheduler is not None and jobs is not None:
            raise InputError("give jobs or a scheduler, not both: a cluster has its own workers")
        jobs = cpu_count() if jobs is None else require_count("jobs", jobs, 1, MAX_JOBS)
        figures = format if report else None
        # Seed by seed, so that the work is evenly mixed and the time left can be told.
        tasks = {(case.key, seed): (case, seed) for seed in self.seeds for case in self.cases}
        plan = digest([self.seeds, [(case.name, case.key) for case in self.cases]])
        folder = None if out is None else Folder(Path(out), plan)
        done = folder.finished_runs(tasks) if folder else {}
        waiting = [task for key, task in tasks.items() if key not in done]

        def keep(finished: list[tuple[Task, Outcome]]) -> None:
            new = {(case.key, seed): outcome for (case, seed), outcome in finished}
            if folder:
                folder.keep(new)
            done.update(new)
            if progress:
                progress(len(done), len(tasks))

        with contextlib.ExitStack() as held, started(waiting, jobs, scheduler) as workers:
            # pandas, SciPy and Matplotlib load while the workers do.
            from drivermodel.study.report import file_names, files_of
            from drivermodel.study.results import Results

            if folder and report:
                held.enter_context(plots.style(lang))
            if folder:
                held.enter_context(folder.locked(file_names(self, figures)))
            keep([])
            workers.run(keep)
            outcomes = [done[case.key, seed] for case in self.cases for seed in self.seeds]
            results = Results(self, outcomes, reused=len(tasks) - len(waiting))
            if folder:
                results.files = folder.publish(files_of(results, figures, workers.spread))
        return results

    def __repr__(self) -> str:
        return f"<Study of {len(self.cases):,} settings with {len(self.seeds):,} seeds>"
