"""The options of ``learn`` that say how a model is made, and making it from some rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from drivermodel.base.errors import InputError, require_count, require_number
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.learning import first_guess
from drivermodel.learning.net import learn_net
from drivermodel.learning.rows import Rows
from drivermodel.learning.samples import Samples
from drivermodel.learning.splits import Progress, Splitter
from drivermodel.learning.tuning import Tuner, variables
from drivermodel.neural.network import Network

STEPS, EPOCHS = 30, 200
MAX_GRID_INPUTS = 5  # unless the user asks for a grid
# Terms move if that brings the squared error below this share. A smaller gain on a log is mostly
# luck. The user's own terms may risk it, since the held-out rows can still undo their tuning.
_NEW_TERMS, _OWN_TERMS = 0.75, 0.97


class Learnt(NamedTuple):
    model: RuleBase | Network
    penalties: tuple[float, ...]
    #: The rules before they were tuned.
    start: RuleBase | None = None

    @property
    def terms_moved(self) -> bool:
        """Whether tuning changed more than Sugeno conclusions."""
        return self.start is not None and variables(self.start) != variables(self.model)


@dataclass(frozen=True)
class Recipe:
    """``learn`` describes each option. ``None`` stands for its default."""

    start: RuleBase | None
    hidden: int | Sequence[int] | None
    terms: int | Sequence[int] | None
    clusters: int | None
    shape: str | None
    conclusions: str | None
    penalty: float | None
    steps: int | None
    seed: int

    def __post_init__(self) -> None:
        design = ("start", "hidden", "terms", "clusters", "shape", "conclusions")
        given = [name for name in design if getattr(self, name) is not None]
        if given[1:] and (given[0] in ("start", "hidden") or given[:2] == ["terms", "clusters"]):
            raise InputError(f"`{given[0]}=` and `{given[1]}=` do not go together; leave one out")
        own = self.start
        if own is not None and not (isinstance(own, RuleBase) and own.rules and own.outputs):
            raise InputError(f"`start=` needs a rule base with rules and outputs, not {own!r:.60}")
        if self.penalty is not None:
            require_number("`penalty=`", self.penalty, least=0, most=1e12)
        if self.steps is not None:
            require_count("`steps=`", self.steps, 0)
        require_count("`seed=`", self.seed, 0)

    def learn(
        self,
        samples: Samples,
        rows: Rows,
        splitter: Splitter,
        progress: Progress,
        tested: Learnt | None = None,
    ) -> Learnt:
        """A model of these rows alone. The samples only give it names, units and its delay.

        If a ``tested`` model moved no terms, this one moves none either, and takes its penalties.
        """
        settled = tested.penalties if tested and not tested.terms_moved else None
        if self.hidden is not None:
            decay = settled[0] if settled else self.penalty
            epochs = EPOCHS if self.steps is None else self.steps
            net, decay = learn_net(rows, self.hidden, splitter, decay, epochs, self.seed, progress)
            return Learnt(net.named(*samples.ranges(rows), samples.delay), (decay,))
        first = self._first_rules(samples, rows).changed(delay=samples.delay)
        tuner = Tuner(first, rows, splitter, progress)
        if settled:
            return Learnt(tuner.unmoved(np.array(settled)), settled, first)
        steps = STEPS if self.steps is None else self.steps
        rules, penalties = tuner.tuned(
            self.penalty, steps, _OWN_TERMS if self.start else _NEW_TERMS
        )
        return Learnt(rules, tuple(penalties.tolist()), first)

    def _first_rules(self, samples: Samples, rows: Rows) -> RuleBase:
        if self.start:
            return self.start.exact
        inputs, outputs = samples.ranges(rows)
        if self.terms is not None or (self.clusters is None and len(inputs) <= MAX_GRID_INPUTS):
            terms = first_guess.TERMS if self.terms is None else self.terms
            premises = first_guess.grid(inputs, rows.x, terms, self.shape or "trimf")
        else:
            count = first_guess.CLUSTERS if self.clusters is None else self.clusters
            premises = first_guess.clusters(inputs, rows, count, self.shape or "gaussmf", self.seed)
        return first_guess.on_plane(premises, outputs, rows.plane(), self.conclusions or "linear")
