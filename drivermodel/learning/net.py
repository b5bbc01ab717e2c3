"""A BP net for measured data: scaled for training, and kept from learning their noise."""

from collections.abc import Iterator, Sequence

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.learning.samples import Rows
from drivermodel.learning.splits import FOLDS, Mask, Progress, Splitter, most_cautious
from drivermodel.neural.network import Network
from drivermodel.neural.run import Run
from drivermodel.neural.scaling import Scaling, fold_scaling
from drivermodel.neural.trainers import Trainer, WeightDecay
from drivermodel.neural.training import train

#: Beside the sum of squared errors. At 0, Bayesian regularisation finds its own.
DECAYS = (3.0, 1.0, 0.3, 0.1, 0.03, 0.01, 1e-3, 0.0)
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
        """The weight decay under which the other folds predict each fold best."""
        rows = self._rows.thinned(_TRIAL_ROWS)

        def errors(decay: float) -> Iterator[float]:
            progress(DECAYS.index(decay), len(DECAYS), "choosing the penalty")
            for fold in splitter.folds(len(rows.x)):
                known, unseen = rows.at(~fold), rows.at(fold)
                run = train(self._start, *known, decaying(decay), epochs=min(epochs, _TRIAL_EPOCHS))
                yield np.square(run.network(unseen.x) - unseen.y).sum()

        if len(rows.x) < 2 * FOLDS:
            return 0.0
        return most_cautious(DECAYS, errors) * len(self._rows.x) / len(rows.x)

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


def decaying(decay: float) -> Trainer | str:
    """The trainer for one of ``DECAYS``."""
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
