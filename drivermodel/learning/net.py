"""A BP net for measured data: scaled for training, and kept from learning their noise."""

import functools
from collections.abc import Sequence

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.learning.rows import Rows
from drivermodel.learning.splits import FOLDS, Mask, Progress, Splitter, most_cautious
from drivermodel.neural.network import Network
from drivermodel.neural.run import Run
from drivermodel.neural.scaling import Scaling, fold_scaling
from drivermodel.neural.trainers import Trainer, WeightDecay
from drivermodel.neural.training import train

#: Beside the sum of squared errors.
DECAYS = (10.0, 3.0, 1.0, 0.3, 0.1, 0.03)
_TRIAL_ROWS, _TRIAL_EPOCHS = 2000, 60


class NetProblem:
    """Scaled rows, and a net with initial weights for them."""

    def __init__(self, rows: Rows, hidden: int | Sequence[int], transfer: str, seed: int) -> None:
        (x, centre, spread), (y, y_centre, y_spread) = map(_scaled, rows)
        # Nothing can be learnt about a constant input, so its gain of 0 shuts it out.
        gain = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
        self._scalings = Scaling(gain, -centre * gain), Scaling(y_spread, y_centre)
        self._rows, self._seed, sizes = Rows(x, y), seed, np.ravel(hidden).tolist()
        self._start = Network.random(
            [x.shape[1], *sizes, y.shape[1]],
            [transfer] * len(sizes) + ["purelin"],
            input_range=np.column_stack([x.min(axis=0), x.max(axis=0)]),
            seed=seed,
        )

    def best_decay(self, splitter: Splitter, epochs: int, progress: Progress) -> float:
        """The weight decay under which the other folds predict each fold best.

        The best fixed decay then meets ``trainbr``, which stands for 0. If the least decay won,
        the data have little noise, so a tie goes to ``trainbr``.
        """
        rows, epochs = self._rows.thinned(_TRIAL_ROWS), min(epochs, _TRIAL_EPOCHS)
        folds = [(rows.without(fold), rows.at(fold)) for fold in splitter.folds(len(rows.x))]

        @functools.cache
        def errors(decay: float) -> list[float]:
            progress((*DECAYS, 0).index(decay), len(DECAYS) + 1, "choosing the penalty")
            found = []
            for known, unseen in folds:
                net = train(self._start, *known, decaying(decay), epochs=epochs).network
                found.append(np.square(net(unseen.x) - unseen.y).sum())
            return found

        if len(rows.x) < 2 * FOLDS:
            return 0.0
        decay = most_cautious(DECAYS, errors)
        finalists = (0.0, decay) if decay == DECAYS[-1] else (decay, 0.0)
        return most_cautious(finalists, errors) * len(self._rows.x) / len(rows.x)

    def train(
        self, trainer: Trainer | str, epochs: int, progress: Progress, stop_by: Mask | None = None
    ) -> tuple[Network, Run]:
        """The net in the data's units, and its run. The rows ``stop_by`` only end that early."""
        run = train(
            self._start,
            *(self._rows if stop_by is None else self._rows.at(~stop_by)),
            trainer,
            epochs=epochs,
            validation=None if stop_by is None else self._rows.at(stop_by),
            seed=self._seed,
            progress=lambda epoch, _: progress(epoch, epochs, "training"),
        )
        return fold_scaling(run.network, *self._scalings), run


def learn_net(
    rows: Rows,
    hidden: int | Sequence[int],
    splitter: Splitter,
    decay: float | None,
    epochs: int,
    seed: int,
    progress: Progress,
) -> tuple[Network, float]:
    """A net, and its decay. Its neurons learn only what the best plane leaves.

    That plane joins the inputs straight to the outputs, so the net follows it beyond the data,
    where the neurons level off.
    """
    plane = rows.plane()
    problem = NetProblem(rows.less(plane), hidden, "tansig", seed)
    decay = problem.best_decay(splitter, epochs, progress) if decay is None else decay
    net, _ = problem.train(decaying(decay), epochs, progress)
    return _with_plane(net, plane), decay


def _with_plane(net: Network, plane: Floats) -> Network:
    """The sum of both, as a cascade net: each layer sees the inputs and all earlier layers."""
    *layers, (weights, biases) = [
        (np.pad(weights, [(0, 0), (sum(net.sizes[:k]), 0)]), biases)
        for k, (weights, biases) in enumerate(net.layers)
    ]
    weights[:, : net.sizes[0]] += plane[:-1].T
    return Network([*layers, (weights, biases + plane[-1])], net.transfers, cascade=True)


def decaying(decay: float) -> Trainer | str:
    """The trainer for a decay. For 0 that is Bayesian regularisation, which finds its own."""
    return WeightDecay(decay=decay) if decay else "trainbr"


def _scaled(table: Floats) -> tuple[Floats, Floats, Floats]:
    """``(table - centre) / spread``, the centre and the spread, which is 0 for a constant column.

    Two standard deviations put most values within ±1, as ``mapminmax`` does, but give way far
    less to one outlier.
    """
    low, span = table.min(axis=0), np.ptp(table, axis=0)
    varies = span > 1e-14 * np.abs(low)  # by more than rounding
    unit = np.divide(table - low, span, out=np.zeros_like(table), where=varies)
    centre, spread = unit.mean(axis=0), 2 * unit.std(axis=0)
    return (unit - centre) / np.where(varies, spread, 1), low + span * centre, span * spread
