"""The refined fit: train for the worst error, not the mean one.

Classic training can match every sample and still be far off between them, and it spreads its
effort evenly while the error sits at the corners. So this fit clusters its samples at the knots
and trains in short rounds. After each it looks between the samples, adds the worst points, and
shifts weight to the samples that are most wrong, as Lawson's minimax algorithm does. An attempt
that stalls is followed by a more patient one from new weights.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.fuzzy.variable import Variable
from drivermodel.mapping.mapping import Mapping, scaled
from drivermodel.mapping.plan import Plan
from drivermodel.mapping.settings import REFINED
from drivermodel.neural.network import Network
from drivermodel.neural.run import Interrupted, Run, Stop
from drivermodel.neural.trainers import Geodesic
from drivermodel.neural.training import Progress, train

# Where samples lie, as shares of each gap between knots, from either end of it.
_CLUSTER = np.array([0, 0.005, 0.015, 0.04, 0.1, 0.2, 0.33, 0.45])
_LOOKOUT = np.concatenate([[0], np.geomspace(1e-4, 0.1, 40), np.linspace(0.11, 0.5, 40)])
_ROUND_EPOCHS = 25
_NEW_SAMPLES = 12  # at most, in a round
# An attempt has stalled when this many rounds bring no gain of 10%. Each next one gets two more.
_PATIENCE, _GAIN = 6, 0.9


@dataclass(frozen=True, eq=False, kw_only=True)
class RefinedRun(Run):
    """All rounds end to end. ``errors`` is the weighted mse on each round's own samples."""

    tolerance: float
    attempts: int
    #: For each round, its last epoch and the worst error that was then measured.
    rounds: Floats = field(repr=False)


@dataclass(frozen=True)
class _Samples:
    values: Floats  # physical, in order
    noise: Floats
    weights: Floats

    def plus(self, values: Floats, noise: Floats) -> Self:
        """With more values, each as weighty as its neighbours."""
        weights = np.append(self.weights, np.interp(values, self.values, self.weights))
        values, order = np.unique(np.append(self.values, values), return_index=True)
        return type(self)(values, np.vstack([self.noise, noise])[order], weights[order])


class RefinedFit:
    """One fit. ``starts`` gives each attempt's first net."""

    def __init__(
        self,
        variable: Variable,
        plan: Plan,
        starts: Callable[[int], Network],
        progress: Progress | None,
    ) -> None:
        self.variable, self.settings, self.starts = variable, plan, starts
        noisy, settings = plan.noise_source(), plan
        self.noise = lambda count: noisy(np.zeros((count, len(variable.terms))))
        self.budget, self.tolerance, self.progress = settings.epochs, settings.tolerance, progress
        self.lookout = _between_knots(variable, _LOOKOUT)
        self.runs: list[Run] = []
        self.worst: list[float] = []  # after each run
        self.spent = self.attempts = 0

    def run(self) -> RefinedRun:
        """Train until the tolerance is proved or the budget is spent; keep the best round's net."""
        try:
            while not (met := self._attempt()) and self.spent < self.budget:
                pass
        except KeyboardInterrupt as interruption:
            del self.runs[len(self.worst) :]
            if isinstance(interruption, Interrupted):
                self._keep(interruption.run)
            if not self.runs:
                raise
            raise Interrupted(self._joined(Stop.INTERRUPTED)) from None
        return self._joined(Stop.GOAL if met else Stop.EPOCHS)

    def _attempt(self) -> bool:
        """Rounds from one start. True if they met the tolerance."""
        network, trainer = self.starts(self.attempts), Geodesic()
        patience, first = _PATIENCE + 2 * self.attempts, len(self.runs)
        self.attempts += 1
        even = np.linspace(self.variable.low, self.variable.high, self.settings.samples or 0)
        values = np.union1d(_between_knots(self.variable, _CLUSTER), even)
        samples = _Samples(values, self.noise(len(values)), np.ones(len(values)))
        if not self.runs:  # a net that the user brings may be good enough, or never be bettered
            self._keep(self._train(network, samples, trainer, 0))
            if self._meets_tolerance(self.runs[0]):
                return True
        while True:
            run = self._train(network, samples, trainer, _ROUND_EPOCHS)
            self._keep(run)
            if self._meets_tolerance(run):
                return True
            worst = self.worst[first:]
            stalled = len(worst) > patience and min(worst) > _GAIN * min(worst[:-patience])
            if stalled or self.spent >= self.budget:
                return False
            network, trainer = run.network, replace(trainer, mu=min(run.rates[-1], 1.0))
            samples = self._refocused(samples, network)

    def _train(self, network: Network, samples: _Samples, trainer: Geodesic, epochs: int) -> Run:
        spent, report = self.spent, self.progress
        run = train(
            network,
            scaled(self.variable, samples.values),
            self.variable(samples.values) + samples.noise,
            trainer,
            epochs=min(epochs, self.budget - spent),
            sample_weight=samples.weights,
            progress=(lambda epoch, error: report(spent + epoch, error)) if report else None,
        )
        self.spent += max(run.epochs, min(epochs, 1))  # even rounds that stop at once must run out
        return run

    def _keep(self, run: Run) -> None:
        worst = float(self._lookout_errors(run.network).max())
        self.runs.append(run)
        self.worst.append(worst)

    def _lookout_errors(self, network: Network) -> Floats:
        mapped = Mapping(self.variable, network)(self.lookout)
        return np.asarray(np.abs(mapped - self.variable(self.lookout)).max(axis=1))

    def _meets_tolerance(self, run: Run) -> bool:
        goal = self.settings.goal
        if self.worst[-1] > self.tolerance or (goal is not None and run.error > goal):
            return False
        mapping = Mapping(self.variable, run.network)
        self.worst[-1] = mapping.worst_error
        self.lookout = np.union1d(self.lookout, mapping.worst_at)  # which it may have missed
        return mapping.worst_error <= self.tolerance

    def _refocused(self, samples: _Samples, network: Network) -> _Samples:
        """More weight where the net is most wrong, and new samples where it is worse between."""
        outputs = network(scaled(self.variable, samples.values))
        misfit = np.abs(outputs - self.variable(samples.values) - samples.noise).max(axis=1)
        weights = samples.weights * (misfit / (misfit.max() or 1.0) + 0.1) ** 0.7
        samples = replace(samples, weights=np.maximum(weights / weights.mean(), 0.02))

        errors = self._lookout_errors(network)
        is_peak = (errors >= np.roll(errors, 1)) & (errors >= np.roll(errors, -1))
        unseen = errors > 1.3 * np.interp(self.lookout, samples.values, misfit)
        peaks = np.flatnonzero(is_peak & unseen & (errors > 0.8 * self.tolerance))
        values = self.lookout[peaks[np.argsort(-errors[peaks])[:_NEW_SAMPLES]]]
        return samples.plus(values, self.noise(len(values)))

    def _joined(self, stop: Stop) -> RefinedRun:
        runs = self.runs
        kept = len(runs) - 1 if stop == Stop.GOAL else int(np.argmin(self.worst))
        ends = np.cumsum([run.epochs for run in runs])
        reason = {
            Stop.GOAL: f"the worst error is within the tolerance {self.tolerance:g}",
            Stop.EPOCHS: f"the epoch limit, short of the tolerance {self.tolerance:g}; "
            "allow more epochs or more neurons",
            Stop.INTERRUPTED: "interrupted; kept the best round's net",
        }[stop]

        def joined(curve: str) -> Floats:
            later = (getattr(run, curve)[1:] for run in runs)
            return np.concatenate([getattr(runs[0], curve)[:1], *later])

        return RefinedRun(
            network=runs[kept].network,
            error=runs[kept].error,
            stop=stop,
            message=f"stopped at epoch {ends[-1]}: {reason}",
            trainer=REFINED,
            loss="mse",
            goal=self.settings.settings.goal or 0.0,
            seconds=sum(run.seconds for run in runs),
            errors=joined("errors"),
            gradients=joined("gradients"),
            rates=joined("rates"),
            tolerance=self.tolerance,
            attempts=self.attempts,
            rounds=np.column_stack([ends, self.worst]),
        )


def _between_knots(variable: Variable, shares: Floats) -> Floats:
    left, right = variable.knots[:-1, None], variable.knots[1:, None]
    return np.union1d(left + (right - left) * shares, right - (right - left) * shares)
