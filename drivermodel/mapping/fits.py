"""Carry out a plan: run a named trainer as the paper did, or the refined fit."""

from dataclasses import replace

import numpy as np

from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.variable import Variable
from drivermodel.mapping.corners import at_corners, why_no_net
from drivermodel.mapping.ladders import on_ladders
from drivermodel.mapping.mapping import Mapping, Origin
from drivermodel.mapping.plan import STARTS, Plan
from drivermodel.mapping.refined import RefinedFit
from drivermodel.mapping.settings import CORNERS, Settings
from drivermodel.neural.network import Network
from drivermodel.neural.run import Interrupted, Run, Stop
from drivermodel.neural.training import Progress


class FitInterrupted(Interrupted):
    """Ctrl-C during a fit. ``mapping`` holds the net so far."""

    def __init__(self, mapping: Mapping, run: Run) -> None:
        super().__init__(run)
        self.mapping = mapping


def fit_rules(rules: RuleBase, settings: Settings, progress: Progress | None = None) -> RuleBase:
    """The rules with a new net behind each input, but for those that no net can follow."""
    plans = {v: Plan.for_variable(settings, v) for v in rules.inputs if not why_no_net(v)}
    nets = {v: fit_variable(v, plan, progress=progress) for v, plan in plans.items()}
    return rules.changed(inputs=[nets.get(variable, variable) for variable in rules.inputs])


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
        if plan.solves:
            return on_ladders(network, variable, plan.aim, rng)
        return at_corners(network, variable, rng) if plan.init == CORNERS else network

    if plan.refined:
        mapping, run = RefinedFit(variable, plan, first_net, progress).run()
    else:
        targets = variable(np.linspace(variable.low, variable.high, plan.samples))
        try:
            run = plan.train(first_net(0), np.linspace(0, 1, plan.samples), targets, progress)
        except Interrupted as interruption:
            run = interruption.run
        mapping = Mapping(variable, run.network)
    settings = replace(plan.settings, hidden=run.network.sizes[1:-1])
    origin = Origin(settings, start is not None, run.stop, run.epochs, run.error)
    mapping = mapping.with_history(run, origin)
    if run.stop == Stop.INTERRUPTED:
        raise FitInterrupted(mapping, run)
    return mapping
