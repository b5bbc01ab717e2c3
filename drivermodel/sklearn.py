"""The trainers as a scikit-learn estimator, for any table of data."""

import math
import warnings
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError, import_extra, require_number
from drivermodel.learning.net import NetProblem, decaying
from drivermodel.learning.rows import Rows
from drivermodel.learning.splits import Splitter, silent
from drivermodel.neural.run import Stop
from drivermodel.neural.trainers import Trainer

import_extra("sklearn", "sklearn", "drivermodel.sklearn")

from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin  # noqa: E402
from sklearn.exceptions import ConvergenceWarning  # noqa: E402
from sklearn.utils.validation import (  # noqa: E402
    check_is_fitted,
    check_random_state,
    validate_data,
)


class Regressor(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A small network with a linear output, like MATLAB's ``fitnet``. It scales for itself.

    ``hidden`` holds the sizes of the hidden layers and ``transfer`` is their function.
    ``trainer`` is a name or a ``Trainer``. The default resists overfitting: folds choose between
    fixed weight decays and Bayesian regularisation. On noisy data the others need a
    ``validation_fraction``: the share of samples that is held out to stop them early.

    After ``fit``, ``network_`` is a plain ``Network`` in the data's own units, ready to save or
    export, and ``run_`` is the training run, whose errors are in scaled units.

    >>> speed = np.linspace(20, 120, 30).reshape(-1, 1)
    >>> braking = Regressor(hidden=3).fit(speed, speed[:, 0] ** 2 / 200)
    >>> braking.predict([[100]]).round(1).tolist(), braking.network_
    ([50.0], <Network 1-3-1, tansig-purelin, 10 weights>)
    """

    def __init__(
        self,
        hidden: int | Sequence[int] = (10,),
        trainer: Trainer | str = "trainbr",
        *,
        transfer: str = "tansig",
        epochs: int = 1000,
        validation_fraction: float = 0.0,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.hidden = hidden
        self.trainer = trainer
        self.transfer = transfer
        self.epochs = epochs
        self.validation_fraction = validation_fraction
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on one sample a row; ``y`` has one target for each, or a row of them."""
        inputs, given = validate_data(self, X, y, dtype=np.float64, multi_output=True)
        targets = np.asarray(given, dtype=np.float64).reshape(len(inputs), -1)
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        problem = NetProblem(Rows(inputs, targets), self.hidden, self.transfer, seed)
        held, trainer = self._held_out(len(inputs), seed), self.trainer
        if trainer == "trainbr":
            trainer = decaying(problem.best_decay(Splitter(seed), self.epochs, silent))
        self.network_, self.run_ = problem.train(
            trainer, self.epochs, silent, held if held.any() else None
        )
        if self.run_.stop == Stop.DIVERGED:
            warnings.warn(self.run_.message, ConvergenceWarning, stacklevel=2)
        self._target_shape = given.shape[1:]
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Predictions, with as many axes as the targets had."""
        check_is_fitted(self)
        inputs = validate_data(self, X, dtype=np.float64, reset=False)
        return self.network_(inputs).reshape(len(inputs), *self._target_shape)

    def _held_out(self, samples: int, seed: int) -> NDArray[np.bool_]:
        """Which samples validate the training."""
        share = require_number("validation_fraction", self.validation_fraction, least=0, below=1)
        count = math.ceil(share * samples)
        if count >= samples:
            raise InputError(
                f"validation_fraction {share:g} leaves none of {samples} samples to train on"
            )
        return np.random.default_rng(seed).permutation(samples) < count
