"""From a study's fixed and varied settings to its cases."""

import contextlib
import itertools
import math
import warnings
from collections import Counter, abc
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from functools import cached_property, partial
from pathlib import PurePath
from typing import Any

import numpy as np

from drivermodel.base.errors import InputError, InputWarning, require_count, suggest
from drivermodel.fuzzy.variable import MAX_TERMS, Variable
from drivermodel.io.variables import load_variable
from drivermodel.mapping.mapping import Mapping
from drivermodel.mapping.plan import Plan
from drivermodel.mapping.settings import REFINED, Settings
from drivermodel.neural.network import Network
from drivermodel.neural.trainers import TRAINERS, LevenbergMarquardt, Trainer, trainer
from drivermodel.study.batches import one_thread
from drivermodel.study.case import Case, options_of
from drivermodel.study.data import Data

MAX_RUNS = 100_000
MAX_CASES = 10_000

_SETTINGS = [field.name for field in fields(Settings) if field.name != "seed"]
#: For each option, a trainer that has it.
_OPTIONS = {option: kind.name for kind in TRAINERS.values() for option in options_of(kind())}
KEYS = ["variable", "terms", *_SETTINGS, *_OPTIONS]

Axes = dict[str, list[Any]]


class Grid:
    """The runs of a study: each of its ``cases``, with each of its ``seeds``."""

    def __init__(self, fixed: dict[str, Any], grid: Any, seeds: Any, data: Data | None) -> None:
        self.data, self.seeds = data, _seeds(seeds)
        self.cases = _cases(fixed, grid, data, len(self.seeds))
        self._keys = ["max_epochs" if key == "epochs" else key for key in grid]

    @cached_property
    def varied(self) -> list[str]:
        """The columns that tell the settings apart."""
        cells = [case.columns for case in self.cases]
        varied = [k for k in self._keys if len({c[k] for c in cells if k in c}) > 1]
        # The grid may also list one trainer several times, with different options.
        first: dict[tuple[str, str], float] = {}
        for case in self.cases:
            for option, value in case.options.items():
                if first.setdefault((case.trainer, option), value) != value:
                    varied.append(option)
        return list(dict.fromkeys(varied))

    @cached_property
    def labels(self) -> list[str]:
        """A short name for each setting."""
        return [case.label(self.varied) or case.trainer for case in self.cases]

    def replay(self, run: int) -> Mapping | Network:
        """Train the run with that number again, to the same weights. ``.save`` makes a model file.

        A study of your own data gives a bare ``Network``.
        """
        case, seed = divmod(require_count("run", run, 0, len(self) - 1), len(self.seeds))
        with one_thread():
            return self.cases[case].model(self.seeds[seed])

    def __len__(self) -> int:
        return len(self.cases) * len(self.seeds)


@contextlib.contextmanager
def at(place: object) -> Iterator[None]:
    """Start the message of any bad input inside with its place."""
    try:
        yield
    except (InputError, OSError) as error:  # a variable file may be unreadable
        named = str(error).startswith(f"{place} must ")
        raise InputError(str(error) if named else f"{place}: {error}") from None


def require_keys(given: Iterable[object], valid: list[str], table: str = "") -> None:
    """Refuse a misspelt key."""
    for key in given:
        if key not in valid:
            advice = suggest(str(key), valid)
            if table and key in ("seed", "seeds"):
                advice = 'give "seeds", a count or a list, above the grid'
            raise InputError(f'unknown key "{table}{key}"; {advice}')


def _seeds(seeds: Any) -> tuple[int, ...]:
    """The seeds that a count or a list stands for."""
    if not _is_list(seeds):
        return tuple(range(require_count("seeds", seeds, 1, MAX_RUNS)))
    require_count("the number of seeds", len(seeds), 1, MAX_RUNS)
    listed = (require_count(f"seeds[{k}]", seed, 0, 2**63 - 1) for k, seed in enumerate(seeds))
    return tuple(dict.fromkeys(listed))


def _cases(fixed: dict[str, Any], grid: object, data: Data | None, seeds: int) -> list[Case]:
    """Every combination, with the grid's first key changing slowest. All are checked."""
    axes = _axes(fixed, grid)
    if data:
        for key in axes.keys() & {"variable", "terms", "samples"}:
            raise InputError(f'"{key}" does not go with your own x and t')
    else:
        axes["variable"] = _named(axes.get("variable", [load_variable("yaw_rate")]))
    axes.setdefault("trainer", [LevenbergMarquardt() if data else None])
    _require_use(axes)

    # A setting that a trainer lacks stays at its first value, so it multiplies nothing.
    choices = [
        [
            [k] if key == "trainer" else range(len(values) if _applies(key, rule) else 1)
            for key, values in axes.items()
        ]
        for k, rule in enumerate(axes["trainer"])
    ]
    _require_size(sum(math.prod(map(len, choice)) for choice in choices), seeds)
    cases: dict[tuple[str, str], Case] = {}
    for point in sorted(point for choice in choices for point in itertools.product(*choice)):
        indices = dict(zip(axes, point, strict=True))
        place = " with ".join(f"grid.{key}[{k}]" for key, k in indices.items() if axes[key][1:])
        with at(place) if place else contextlib.nullcontext():
            case = _case({key: axes[key][k] for key, k in indices.items()}, data)
        cases.setdefault((case.name, case.key), case)
    return list(cases.values())


def _axes(fixed: dict[str, Any], grid: object) -> Axes:
    """The checked values of each setting that is given. A fixed one has a single value."""
    if not isinstance(grid, abc.Mapping):
        raise InputError(f"grid must be a table of settings and their values, not {grid!r:.60}")
    require_keys(fixed, [*KEYS, "seeds", "grid"])
    require_keys(grid, KEYS, "grid.")
    axes: Axes = {}
    for key, values in grid.items():
        if key in fixed:
            raise InputError(f'"{key}" is both fixed and in the grid; keep one of the two')
        if not _is_list(values) or len(values) == 0:
            raise InputError(
                f"grid.{key} must list its values, not {values!r:.60}; "
                "a fixed setting goes above the grid"
            )
        require_count(f"the length of grid.{key}", len(values), 1, MAX_CASES)
        axes[key] = [_value(f"grid.{key}[{k}]", key, value) for k, value in enumerate(values)]
    return axes | {key: [_value(key, key, value)] for key, value in fixed.items()}


def _is_list(values: object) -> bool:
    return isinstance(values, list | tuple | range) or getattr(values, "ndim", 0) > 0


def _value(place: str, key: str, value: Any) -> Any:
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    listed = _is_list(value)
    with at(place):
        if listed and (key not in ("hidden", "transfers") or any(map(_is_list, value))):
            hint = "; to vary a setting, put it in the grid" if place == key else ""
            raise InputError(f"one value is expected, not {value!r:.60}{hint}")
        match key:
            case "variable" if isinstance(value, Variable | str | PurePath):
                return load_variable(value)
            case "variable":
                raise InputError(f"a preset or a variable file is expected, not {value!r:.60}")
            case "terms":
                return require_count(key, value, 2, MAX_TERMS)
            case "trainer" if isinstance(value, abc.Mapping):
                options = dict(value)
                if "name" not in options:
                    raise InputError('"name" is missing, as in {name = "traingd", lr = 0.1}')
                return trainer(options.pop("name"), **options)
            case "transfers" if isinstance(value, str):
                value = [value, "purelin"]
            case "hidden" | "transfers" if not (listed or isinstance(value, int | float | None)):
                raise InputError(f"a list with an entry a layer is expected, not {value!r:.60}")
            case _ if key in _OPTIONS:
                return options_of(trainer(_OPTIONS[key], **{key: value}))[key]
        return getattr(Settings(**{key: value}), key)


def _named(variables: list[Variable]) -> list[tuple[str, Variable]]:
    """The variables with names for tables, numbered where different ones share a name."""
    numbers = {variable: k for k, variable in enumerate(dict.fromkeys(variables), 1)}
    uses = Counter(variable.name for variable in numbers)
    return [(v.name if uses[v.name] == 1 else f"{v.name} ({numbers[v]})", v) for v in variables]


def _applies(key: str, rule: Trainer | None) -> bool:
    if key in ("goal", "tolerance"):
        return (key == "tolerance") == (rule is None)
    return key not in _OPTIONS or key in options_of(rule)


def _require_use(axes: Axes) -> None:
    rules = axes["trainer"]
    names = ", ".join(dict.fromkeys(rule.name if rule else REFINED for rule in rules))
    for key in axes:
        if any(_applies(key, rule) for rule in rules):
            continue
        if key in _OPTIONS:
            options = [option for rule in rules for option in options_of(rule)]
            raise InputError(f'"{key}" is no option of {names}; {suggest(key, options)}')
        instead = "tolerance" if key == "goal" else "goal"
        message = f'"{key}" does not apply to {names}, where success is set by "{instead}"'
        warnings.warn(message, InputWarning, stacklevel=4)


def _require_size(cases: int, seeds: int) -> None:
    if cases > MAX_CASES or cases * seeds > MAX_RUNS:
        raise InputError(
            f"the grid has {cases:,} settings and {cases * seeds:,} runs, past the limit of "
            f"{MAX_CASES:,} settings or {MAX_RUNS:,} runs"
        )


def _case(point: dict[str, Any], data: Data | None) -> Case:
    rule = point["trainer"]
    given = {key: value for key, value in point.items() if _applies(key, rule)}
    if options := {key: value for key, value in given.items() if key in _OPTIONS}:
        given["trainer"] = trainer(rule.name, **options_of(rule) | options)
    transfers = given.pop("transfers", None)
    settings = Settings(**{key: value for key, value in given.items() if key in _SETTINGS})
    name, variable = point.get("variable", ("data", None))
    subject: Any = data or variable.respaced(point.get("terms"))
    plan_for = data.plan if data else partial(Plan.for_variable, variable=subject)
    if transfers and len(transfers) == 2:  # for the hidden layers, however many, and the outputs
        transfers = transfers[:1] * len(plan_for(settings).hidden) + transfers[1:]
    return Case(name, subject, plan_for(replace(settings, transfers=transfers)))
