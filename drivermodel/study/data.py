"""A user's own samples, as the subject of a study."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from drivermodel.base.arrays import Floats, as_rows
from drivermodel.base.errors import InputError, require_number
from drivermodel.mapping.plan import SPLIT, Plan
from drivermodel.mapping.settings import Settings
from drivermodel.neural.run import Run
from drivermodel.neural.samples import pairs

Samples = tuple[Floats, Floats]
#: Test samples, or the share of all samples to hold out.
Test = tuple[ArrayLike, ArrayLike] | float


@dataclass(frozen=True, eq=False)
class Data:
    """Inputs and targets, with test samples or the number that each seed holds out."""

    x: Floats
    t: Floats
    test: Samples | int

    @classmethod
    def of(cls, x: ArrayLike | None, t: ArrayLike | None, test: Test | None) -> Self:
        """Checked copies, which later edits to the caller's arrays cannot reach."""
        if x is None or t is None:
            raise InputError("your own data needs both x and t")
        inputs, targets = map(np.copy, pairs(x, t))
        if isinstance(test, Real | None):
            share = require_number("test", 0.2 if test is None else test, above=0, below=1)
            held_out = max(1, round(share * len(inputs)))
            if held_out == len(inputs):
                raise InputError(f"testing on {held_out} of {len(inputs)} samples leaves none")
            return cls(inputs, targets, held_out)
        if not isinstance(test, tuple | list) or len(test) != 2:
            raise InputError("test must be a pair (x, t), or the share of samples to hold out")
        x_test = as_rows("test x", test[0], inputs.shape[1])
        t_test = as_rows("test t", test[1], targets.shape[1])
        x_test, t_test = map(np.copy, pairs(x_test, t_test, "test "))
        return cls(inputs, targets, (x_test, t_test))

    @cached_property
    def content(self) -> object:
        """All that a run depends on."""
        held_out, given = (self.test, ()) if isinstance(self.test, int) else (0, self.test)
        arrays = self.x, self.t, *given
        return held_out, [(a.shape, hashlib.sha256(a.data).hexdigest()) for a in arrays]

    def plan(self, settings: Settings) -> Plan:
        """The plan for these samples. Refuses a run that could not start."""
        return Plan.for_samples(settings, self.x.shape[1], self.t.shape[1])

    def split(self, seed: int) -> tuple[Samples, Samples]:
        """The samples that this seed trains on, and those it is tested on."""
        if not isinstance(self.test, int):
            return (self.x, self.t), self.test
        unseen = np.random.default_rng([seed, SPLIT]).permutation(len(self.x)) < self.test
        return (self.x[~unseen], self.t[~unseen]), (self.x[unseen], self.t[unseen])

    def run(self, plan: Plan) -> Run:
        """Train on the samples of the plan's seed."""
        (x, t), _ = self.split(plan.seed)
        ranges = np.column_stack([x.min(axis=0), x.max(axis=0)])
        return plan.train(plan.new_net(ranges, t.shape[1]), x, t)

    def __str__(self) -> str:
        return f"{len(self.x):,} samples, {self.x.shape[1]} in and {self.t.shape[1]} out"
