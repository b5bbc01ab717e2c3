"""Carry out a plan: run a named trainer as the paper did, or the refined fit."""

from dataclasses import replace
from typing import Any

import numpy as np

from drivermodel.fuzzy.variable import Variable
from drivermodel.mapping.corners import at_corners
from drivermodel.mapping.mapping import Mapping, Origin
from drivermodel.mapping.plan import STARTS, Plan
from drivermodel.mapping.refined import RefinedFit
from drivermodel.mapping.settings import CORNERS, Settings
from drivermodel.neural.network import Network
from drivermodel.neural.run import Interrupted, Run
from drivermodel.neural.training import Progress


class FitInterrupted(Interrupted):
    """Ctrl-C during a fit. ``mapping`` holds the net so far."""

    def __init__(self, mapping: Mapping, run: Run) -> None:
        super().__init__(run)
        self.mapping = mapping


def fit_variable(
    variable: Variable, plan: Plan, start: Network | None = None, progress: Progress | None = None
) -> Mapping:
    """Train a net on ``variable``, from new weights or from ``start``."""

    def first_net(attempt: int) -> Network:
        if start and attempt == 0:
            return Mapping(variable, start).network  # which refuses other inputs or outputs
        rng = np.random.default_rng([plan.seed, STARTS, attempt])
        seeded = replace(plan, seed=int(rng.integers(2**63))) if attempt else plan
        network = seeded.new_net([(0, 1)], len(variable.terms))
        return at_corners(network, variable, rng) if plan.init == CORNERS else network

    def mapping_of(run: Run) -> Mapping:
        settings = replace(plan.settings, hidden=run.network.sizes[1:-1])
        origin = Origin(settings, start is not None, run.stop, run.epochs, run.error)
        return Mapping(variable, run.network, run, origin)

    try:
        if plan.refined:
            return mapping_of(RefinedFit(variable, plan, first_net, progress).run())
        targets = variable(np.linspace(variable.low, variable.high, plan.samples))
        x = np.linspace(0, 1, plan.samples)
        return mapping_of(plan.train(first_net(0), x, targets, progress))
    except Interrupted as interruption:
        raise FitInterrupted(mapping_of(interruption.run), interruption.run) from None


def fit(variable: Variable, **settings: Any) -> Mapping:
    return fit_variable(variable, Plan.for_variable(Settings(**settings), variable))


def completed(settings: Settings, variable: Variable) -> Settings:
    return Plan.for_variable(settings, variable).settings
