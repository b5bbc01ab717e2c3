"""One point of a study's grid, and one run of it."""

import functools
import hashlib
import json
import math
import warnings
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from drivermodel.fuzzy.variable import Variable
from drivermodel.mapping.fits import fit_variable
from drivermodel.mapping.mapping import Mapping
from drivermodel.mapping.plan import Plan
from drivermodel.neural.network import Network
from drivermodel.neural.trainers import Trainer
from drivermodel.study.curve import Curve
from drivermodel.study.data import Data

#: Raise this with any change that gives the same settings and seed other numbers. Stored runs are
#: reused by every release of the same revision, and by no other.
REVISION = 1
#: Raise this instead when only the refined fit changes.
REFINED_REVISION = 2

# An irrational offset keeps these shares of a range off every even grid of training samples.
TEST_POINTS = (np.arange(1000) + (math.sqrt(5) - 1) / 2) / 1000


class Outcome(NamedTuple):
    """What is kept of a run."""

    stop: str
    epochs: int
    error: float
    test_error: float
    worst_error: float
    seconds: float
    curve: Curve


@dataclass(frozen=True, eq=False)
class Case:
    """A subject and the plan to fit it. ``name`` is what tables call the subject."""

    name: str
    subject: Variable | Data
    plan: Plan

    @property
    def trainer(self) -> str:
        """The trainer's name."""
        return self.plan.name

    @property
    def options(self) -> dict[str, float]:
        """The trainer's options."""
        return options_of(None if self.plan.refined else self.plan.trainer)

    @functools.cached_property
    def key(self) -> str:
        """A digest of all that determines a run but its seed. Names play no part."""
        if isinstance(subject := self.subject, Variable):
            shapes = [(term.shape, term.parameters) for term in subject.terms]
            content: object = subject.low, subject.high, subject.clamp, shapes
        else:
            content = subject.content
        refinement = [REFINED_REVISION, self.plan.widens] if self.plan.refined else []
        return digest([REVISION, content, self.trainer, asdict(self.plan.settings), *refinement])

    @functools.cached_property
    def columns(self) -> dict[str, Any]:
        """Its settings as cells of a table. Those that do not apply are left out."""
        plan, chosen, subject = self.plan, self.plan.settings, {}
        if isinstance(self.subject, Variable):
            subject = {"variable": self.name, "terms": len(self.subject.terms)}
        cells = subject | {
            # In brackets, because a spreadsheet would take 10-7 for a date.
            "hidden": "default" if plan.widens else str(list(plan.hidden)),
            "trainer": self.trainer,
            "transfers": "-".join(plan.transfers),
            "cascade": chosen.cascade,
            "init": chosen.init,
            "samples": chosen.samples,
            "noise": chosen.noise,
            "max_epochs": chosen.epochs,
            "goal": chosen.goal,
            "tolerance": chosen.tolerance,
        }
        return {name: cell for name, cell in cells.items() if cell is not None} | self.options

    def label(self, columns: Iterable[str]) -> str:
        """Those of its settings in words, as in ``traingd, hidden [20, 7], lr 0.1``."""
        return ", ".join(describe(k, self.columns[k]) for k in columns if k in self.columns)

    def model(self, seed: int) -> Mapping | Network:
        """What that seed's run trains."""
        plan = replace(self.plan, seed=seed)
        if isinstance(self.subject, Data):
            return self.subject.run(plan).network
        return fit_variable(self.subject, plan)

    def outcome(self, seed: int) -> Outcome:
        """Train with that seed, and measure the net."""
        if isinstance(subject := self.subject, Data):
            run, worst = subject.run(replace(self.plan, seed=seed)), math.nan
            _, (x, t) = subject.split(seed)
        else:
            with warnings.catch_warnings(action="ignore"):  # a loose bound is still a bound
                mapping = self.model(seed)
                assert isinstance(mapping, Mapping) and mapping.run
                run, worst = mapping.run, mapping.worst_error
            x, t = TEST_POINTS, subject(subject.low + (subject.high - subject.low) * TEST_POINTS)
        with np.errstate(all="ignore"):
            test_error = float(np.mean((run.network(x) - t) ** 2))
        curve = Curve.of(run.errors)
        return Outcome(run.stop.value, run.epochs, run.error, test_error, worst, run.seconds, curve)


def options_of(rule: Trainer | None) -> dict[str, float]:
    """A trainer's options under MATLAB's names. The refined fit has none."""
    return {name.rstrip("_"): value for name, value in rule.options.items()} if rule else {}


def cell_text(cell: object) -> str:
    """A setting's value as people write it."""
    return f"{cell:.10g}" if isinstance(cell, float) else str(cell)


def describe(column: str, cell: object) -> str:
    """One setting in words. Names speak for themselves; numbers need their column."""
    is_name = column in ("variable", "trainer", "transfers", "init")
    return cell_text(cell) if is_name else f"{column} {cell_text(cell)}"


def digest(content: object) -> str:
    """A short name for plain data, which is the same on every machine."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:24]
