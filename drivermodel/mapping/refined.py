"""The refined fit: aim at the worst error, not the mean one.

Classic training can match every sample and still be far off between them, and it spreads its
effort evenly while the error sits at the corners. So this fit places its neurons and its samples
at the knots, and works in rounds. After each it looks between the samples for the worst errors.

In a net that has room for ladders, a round solves for the later layers, and a default net then
gains neurons where it is still wrong. A net that cannot grow trains all its weights, and shifts
weight to the samples that are most wrong, as Lawson's minimax algorithm does. An attempt that
stalls is followed by a more patient one from new weights.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from drivermodel.base.arrays import Floats, Ints
from drivermodel.base.kernel import clock
from drivermodel.fuzzy.outline import subdivided
from drivermodel.fuzzy.variable import Variable
from drivermodel.mapping.ladders import active_inputs, pairs_at, solved
from drivermodel.mapping.mapping import Mapping, scaled
from drivermodel.mapping.plan import MAX_SOLVED_NEURONS, Plan
from drivermodel.neural.network import Network
from drivermodel.neural.objective import loss_and_gradient
from drivermodel.neural.run import Interrupted, Run, Stop
from drivermodel.neural.training import Progress, train

# Where samples lie, as shares of each gap between knots, from either end of it.
_CLUSTER = np.array([0, 0.005, 0.015, 0.04, 0.1, 0.2, 0.33, 0.45])
_LOOKS = 4  # points at which the error is measured, from one sample to the next
_ROUND_EPOCHS = 25
_NEW_SAMPLES = 12  # at most, in a round
# An attempt has stalled when this many rounds bring no gain of 10%. Each next one gets two more.
_PATIENCE, _GAIN = 6, 0.9


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class RefinedRun(Run):
    """All rounds end to end. ``errors`` is the weighted mse on each round's own samples."""

    tolerance: float
    attempts: int
    #: For each round, its last epoch and the worst error that was then measured.
    rounds: Floats = field(repr=False)


class _Samples(NamedTuple):
    values: Floats  # physical, in order
    targets: Floats
    weights: Floats


@dataclass
class _Round:
    mapping: Mapping
    history: Floats  # for each epoch: the mse, the gradient's norm and the damping
    error: float
    worst: float


class RefinedFit:
    """One fit. ``starts`` gives each attempt's first net."""

    def __init__(
        self,
        variable: Variable,
        plan: Plan,
        starts: Callable[[int], Network],
        progress: Progress | None,
    ) -> None:
        self.variable, self.plan, self.starts = variable, plan, starts
        self.progress, self.noisy = progress or (lambda *_: None), plan.noise_source()
        self.rounds: list[_Round] = []
        self.spent, self.attempts = 0, 1
        self.samples = self._first_samples()
        self.lookout = subdivided(self.samples.values, _LOOKS)
        self.errors = np.empty(0)  # of the last round's net, on the lookout

    def run(self) -> tuple[Mapping, Run]:
        """Go on until the tolerance is proved, or cannot be. Keep the best round's net."""
        started, stop = clock(), Stop.MIN_GRAD
        try:
            for _ in self._all_rounds():
                if (met := self._meets_tolerance()) or self.spent >= self.plan.epochs:
                    stop = Stop.GOAL if met else Stop.EPOCHS
                    break
        except KeyboardInterrupt as interruption:
            if not self.rounds:
                raise
            if isinstance(interruption, Interrupted):
                self._keep_trained(interruption.run)
            stop = Stop.INTERRUPTED
        return self._result(stop, clock() - started)

    def _all_rounds(self) -> Iterator[None]:
        """Pauses after each round, so that ``run`` can judge it."""
        network = self.starts(0)
        self._keep_untrained(network)
        yield  # a net that the user brings may be good enough
        if self.plan.solves:
            yield from self._solving(network)
            network = self.rounds[-1].mapping.network
        while self.plan.trains:
            yield from self._training(network)
            network, self.samples = self.starts(self.attempts), self._first_samples()
            self.attempts += 1

    def _solving(self, network: Network) -> Iterator[None]:
        variable, plan, transfer = self.variable, self.plan, self.plan.transfers[0]
        # The first layer and its newest neurons, each as a row of weights over a row of biases.
        first = new = np.column_stack(network.layers[0]).T
        while new.size and first.shape[1] <= MAX_SOLVED_NEURONS and not self._stalled(0, _PATIENCE):
            span = variable.high - variable.low
            self._add_samples(variable.low + span * active_inputs(new, transfer))
            values, targets, _ = self.samples
            self.lookout = subdivided(values, _LOOKS)
            shape = replace(plan, hidden=(first.shape[1], *plan.hidden[1:]))
            blank = shape.new_net([(0, 1)], len(variable.terms))
            self._keep_untrained(solved(blank, first, scaled(variable, values), targets, plan.aim))
            self.spent += 1
            self.progress(self.spent, self.rounds[-1].error)
            yield
            new = self._new_neurons() if plan.widens else first[:, :0]
            first = np.hstack([first, new])

    def _new_neurons(self) -> Floats:
        """A pair at each peak of the error that is not noise, as wide as the samples are apart."""
        floor = min(0.9 * self.plan.aim, 0.7 * self.rounds[-1].worst) + 3 * self.plan.noise
        places = scaled(self.variable, self.lookout[self._peaks(floor, 2 * _LOOKS)])
        x = scaled(self.variable, self.samples.values)
        return pairs_at(places, np.interp(places, x, np.gradient(x)), self.plan.transfers[0])

    def _training(self, network: Network) -> Iterator[None]:
        trainer: Any = self.plan.trainer
        since = len(self.rounds)
        while not self._stalled(since, _PATIENCE + 2 * (self.attempts - 1)):
            values, targets, weights = self.samples
            run = train(
                network,
                scaled(self.variable, values),
                targets,
                trainer,
                epochs=min(_ROUND_EPOCHS, self.plan.epochs - self.spent),
                sample_weight=weights,
                progress=lambda epoch, error: self.progress(self.spent + epoch, error),
            )
            self.spent += max(run.epochs, 1)  # even rounds that stop at once must run out
            self._keep_trained(run)
            yield
            network, trainer = run.network, replace(trainer, mu=min(run.rates[-1], 1.0))
            self._refocus(network)

    def _stalled(self, since: int, patience: int) -> bool:
        worst = [one.worst for one in self.rounds[since:]]
        return len(worst) > patience and min(worst) > _GAIN * min(worst[:-patience])

    def _first_samples(self) -> _Samples:
        variable = self.variable
        left, right = variable.knots[:-1, None], variable.knots[1:, None]
        values = np.union1d(left + (right - left) * _CLUSTER, right - (right - left) * _CLUSTER)
        values = np.union1d(values, np.linspace(variable.low, variable.high, self.plan.samples))
        return _Samples(values, self.noisy(variable(values)), np.ones(len(values)))

    def _add_samples(self, more: Floats) -> None:
        """Each new sample is as weighty as its neighbours."""
        values, targets, weights = self.samples
        weights = np.append(weights, np.interp(more, values, weights))
        targets = np.vstack([targets, self.noisy(self.variable(more))])
        values, order = np.unique(np.append(values, more), return_index=True)
        self.samples = _Samples(values, targets[order], weights[order])

    def _refocus(self, network: Network) -> None:
        """More weight where the net is most wrong, and new samples where it is worse between."""
        values, targets, weights = self.samples
        misfit = np.abs(network(scaled(self.variable, values)) - targets).max(axis=1)
        # Lawson's step, softened so that no sample is forgotten and the weights do not swing.
        weights = weights * (misfit / (misfit.max() or 1.0) + 0.1) ** 0.7
        self.samples = _Samples(values, targets, np.maximum(weights / weights.mean(), 0.02))
        seen = 1.3 * np.interp(self.lookout, values, misfit)
        peaks = self._peaks(np.maximum(seen, 0.8 * self.plan.tolerance), 1)
        self._add_samples(self.lookout[peaks[:_NEW_SAMPLES]])

    def _peaks(self, floor: Floats | float, apart: int) -> Ints:
        """The places on the lookout where the error peaks above ``floor``, the worst first."""
        nearby = sliding_window_view(np.pad(self.errors, apart), 2 * apart + 1).max(axis=1)
        peaks = np.flatnonzero((self.errors == nearby) & (self.errors > floor))
        return peaks[np.argsort(-self.errors[peaks])]

    def _keep_untrained(self, network: Network) -> None:
        values, targets, _ = self.samples
        sse, gradient = loss_and_gradient(network, scaled(self.variable, values), targets, "sse")
        mse = sse / targets.size
        self._keep(network, np.array([[mse, np.linalg.norm(gradient) / 2, 0.0]]), mse)

    def _keep_trained(self, run: Run) -> None:
        history = np.column_stack([run.errors, run.gradients, run.rates])
        self._keep(run.network, history[1:], run.error)

    def _keep(self, network: Network, history: Floats, error: float) -> None:
        mapping = Mapping(self.variable, network)
        self.errors = _errors(mapping, self.lookout)
        self.rounds.append(_Round(mapping, history, error, float(self.errors.max())))

    def _meets_tolerance(self) -> bool:
        last = self.rounds[-1]
        if last.worst > self.plan.tolerance or last.error > self.plan.goal:
            return False
        last.worst = last.mapping.worst_error
        if last.worst > self.plan.tolerance:  # at a place that the lookout may have missed
            self.lookout = np.union1d(self.lookout, last.mapping.worst_at)
            self.errors = _errors(last.mapping, self.lookout)
        return last.worst <= self.plan.tolerance

    def _result(self, stop: Stop, seconds: float) -> tuple[Mapping, RefinedRun]:
        rounds, tolerance = self.rounds, self.plan.tolerance
        kept = rounds[-1] if stop == Stop.GOAL else min(rounds, key=lambda one: one.worst)
        ends = np.cumsum([len(one.history) for one in rounds]) - 1
        errors, gradients, rates = np.vstack([one.history for one in rounds]).T.copy()
        reason = {
            Stop.GOAL: f"the worst error is within the tolerance {tolerance:g}",
            Stop.EPOCHS: f"the epoch limit, short of the tolerance {tolerance:g}; "
            "allow more epochs or more neurons",
            Stop.MIN_GRAD: f"the error no longer falls, short of the tolerance {tolerance:g} or "
            "the goal; ask for less",
            Stop.INTERRUPTED: "interrupted; kept the best round's net",
        }[stop]
        return kept.mapping, RefinedRun(
            network=kept.mapping.network,
            error=kept.error,
            stop=stop,
            message=f"stopped at epoch {ends[-1]}: {reason}",
            trainer=self.plan.name,
            loss="mse",
            goal=self.plan.settings.goal or 0.0,
            seconds=seconds,
            errors=errors,
            gradients=gradients,
            rates=rates,
            tolerance=tolerance,
            attempts=self.attempts,
            rounds=np.column_stack([ends, [one.worst for one in rounds]]),
        )


def _errors(mapping: Mapping, values: Floats) -> Floats:
    """At each value, the error of the term that is most wrong."""
    return np.asarray(np.abs(mapping(values) - mapping.variable(values)).max(axis=1))
