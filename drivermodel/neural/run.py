"""What training gives back."""

from dataclasses import dataclass
from enum import StrEnum

from drivermodel.base.arrays import Floats
from drivermodel.base.summary import Summarised
from drivermodel.neural.network import Network


class Stop(StrEnum):
    """Why a run ended."""

    GOAL = "goal"
    EPOCHS = "epochs"
    TIME = "time"
    MIN_GRAD = "min_grad"
    MU_MAX = "mu_max"
    VALIDATION = "validation"
    DIVERGED = "diverged"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True, eq=False, repr=False)
class Run(Summarised):
    """A trained net and its history. Each curve has an entry for each of epochs 0 to ``epochs``.

    ``network`` is the last net, except that with validation samples it is the best on those, and
    after divergence the best that was seen. ``error`` is that net's loss.
    """

    network: Network
    error: float
    stop: Stop
    message: str
    trainer: str
    loss: str
    goal: float
    seconds: float
    errors: Floats
    gradients: Floats
    #: The learning rate, or the damping ``mu`` or ``lambda``; NaN for ``trainrp``.
    rates: Floats
    validation_errors: Floats | None = None
    #: For ``trainbr``, the effective number of weights.
    gamma: float | None = None

    @property
    def epochs(self) -> int:
        """The steps taken, rejected ones included."""
        return len(self.errors) - 1

    def facts(self) -> dict[str, str]:
        facts = {
            "network": str(self.network),
            "trainer": self.trainer,
            self.loss: f"{self.error:.3g}, from {self.errors[0]:.3g}",
            "epochs": f"{self.epochs:,}, in {self.seconds:.3g} s",
            "end": self.message,
        }
        return facts if self.gamma is None else facts | {"effective weights": f"{self.gamma:.1f}"}

    def __repr__(self) -> str:
        result = f"{self.loss} {self.error:.3g} after {self.epochs:,} epochs"
        return f"<Run {self.trainer}, {result}, stop: {self.stop}>"


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during training. ``run`` is the run so far."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.run = run

    def __str__(self) -> str:
        return self.run.message
