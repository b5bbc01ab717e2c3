"""How a learnt model did on the rows that were held out."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.summary import Summarised
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.learning.recipe import Learnt
from drivermodel.learning.samples import Samples
from drivermodel.learning.splits import Mask


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Summarised):
    """A learnt model's figures. Errors are RMSE, one for each target, in that target's unit."""

    samples: Samples
    #: For each of the samples, whether it was held out, and what the tested model gave for it.
    held_out: Mask
    predicted: Floats
    shuffled: bool
    #: On the held-out rows: the errors of the model, of a straight line, and of the user's own
    #: rules if learning started from those.
    rmse: tuple[float, ...]
    line_rmse: tuple[float, ...]
    start_rmse: tuple[float, ...] | None
    training_rmse: tuple[float, ...]
    #: The penalty on each Sugeno output, or a net's weight decay.
    penalties: tuple[float, ...]
    #: The rules before tuning, and those of the tuned ones, counted from 1, that no data support.
    start: RuleBase | None
    unsupported: tuple[int, ...] = ()
    #: Whether the model was learnt again from all rows, after these figures had been taken.
    refitted: bool = False

    @classmethod
    def of(cls, learnt: Learnt, samples: Samples, held: Mask, shuffled: bool, tuned: bool) -> Self:
        """Test a model that was learnt without the ``held`` rows, or ``tuned`` without them."""
        rows, plane = samples.rows, samples.rows.at(~held).plane()
        unseen, predicted = rows.at(held), learnt.model.compute(rows.x)
        own = learnt.start if tuned and held.any() else None
        return cls(
            samples,
            held,
            predicted,
            shuffled,
            rmse=_rmse(unseen.y - predicted[held]),
            line_rmse=_rmse(unseen.less(plane).y),
            start_rmse=_rmse(unseen.y - own.compute(rows.x)[held]) if own else None,
            training_rmse=_rmse((rows.y - predicted)[~held]),
            penalties=learnt.penalties,
            start=learnt.start,
        )

    @property
    def beats_line(self) -> tuple[bool, ...]:
        """Whether the model's held-out error is lower than the line's."""
        return tuple(map(_is_lower, self._relative(self.rmse), self._relative(self.line_rmse)))

    @property
    def tuning_failed(self) -> bool:
        """Whether the user's own rules did as well on the held-out rows before tuning."""
        if self.start_rmse is None:
            return False
        return not _is_lower(self._relative(self.rmse).sum(), self._relative(self.start_rmse).sum())

    @property
    def rows(self) -> dict[str, int]:
        """The numbers of rows that were learnt from, held out, and left out for lack of a value."""
        held, left_out = int(self.held_out.sum()), int((~self.samples.kept).sum())
        return {"training": len(self.held_out) - held, "held_out": held, "left_out": left_out}

    def content(self) -> dict[str, Any]:
        """The figures as plain data."""
        figures = ("rmse", "line_rmse", "beats_line", "training_rmse", "start_rmse")
        targets = [
            {"name": one.name, "unit": one.unit}
            | {name: values[k] for name in figures if (values := getattr(self, name))}
            for k, one in enumerate(self.samples.outputs)
        ]
        return {
            "targets": targets,
            "rows": self.rows,
            "error_codes": [code._asdict() for code in self.samples.codes],
            "rules": len(self.start.rules) if self.start else None,
            "unsupported": self.unsupported,
            "shuffled": self.shuffled,
            "refitted": self.refitted,
            "penalties": self.penalties,
        }

    def facts(self) -> dict[str, str]:
        training, held, left_out = self.rows.values()
        facts = {"rows": f"{training:,} learnt from, {held:,} held out"}
        if held:
            facts["rows"] += " at random, as the table is sorted" if self.shuffled else " in blocks"
        if left_out:
            facts["rows"] += f", {left_out:,} left out for a gap, or for lack of a delayed target"
        if self.samples.codes:
            facts["error codes"] = "taken as gaps: " + "; ".join(map(str, self.samples.codes))
        for k, output in enumerate(self.samples.outputs):
            facts[f"RMSE of {output.name}"] = self._verdict(k, f" {output.unit or ''}".rstrip())
        if self.tuning_failed:
            facts["tuning"] = "did not help on the held-out rows, so the rules are unchanged"
        elif self.refitted:
            facts["final model"] = f"learnt again, from all {training + held:,} rows"
        if self.start:
            count = f"{len(self.unsupported):,} of {len(self.start.rules):,}"
            facts["unsupported"] = f"{count} rules have no data behind them"
        return facts

    def _verdict(self, k: int, unit: str) -> str:
        if not self.held_out.any():
            return f"{self.training_rmse[k]:.3g}{unit} in training; nothing was held out to test it"
        text = f"{self.rmse[k]:.3g}{unit} held out"
        if self.start_rmse:
            text += f", and {self.start_rmse[k]:.3g}{unit} before tuning"
        text += f"; a straight line gets {self.line_rmse[k]:.3g}{unit}"
        return text if self.beats_line[k] else f"{text}, so the model is no better than a line"

    def _relative(self, errors: tuple[float, ...]) -> Floats:
        """Errors in standard deviations of their targets."""
        return np.divide(errors, self.samples.rows.spreads()[1])

    def __repr__(self) -> str:
        return f"<Validation: {'; '.join(map(': '.join, self.facts().items()))}>"


def _is_lower(error: float, other: float) -> bool:
    """Whether a relative error is 1% below another, and by more than rounding."""
    return bool(error < 0.99 * other - 1e-9)


def _rmse(errors: Floats) -> tuple[float, ...]:
    """The root of each column's mean square; NaN without rows."""
    return tuple(math.sqrt(e @ e / len(e)) if len(e) else math.nan for e in errors.T)
