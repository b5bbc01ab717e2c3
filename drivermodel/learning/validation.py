"""How a learnt model did on the rows that were held out."""

import math
from dataclasses import dataclass
from typing import Any

from drivermodel.base.arrays import Floats
from drivermodel.base.summary import Summarised
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.learning.samples import Samples
from drivermodel.learning.splits import Mask


def is_lower(error: float, other: float, spread: float) -> bool:
    """Whether an error is 1% below another, and by more than the rounding of such values."""
    return bool(error < 0.99 * other - 1e-9 * spread)


def rmse(errors: Floats) -> tuple[float, ...]:
    """The root of each column's mean square; NaN without rows."""
    return tuple(math.sqrt(e @ e / len(e)) if len(e) else math.nan for e in errors.T)


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Summarised):
    """A learnt model's figures. Errors are RMSE, one for each target, in that target's unit."""

    samples: Samples
    #: For each of the samples, whether it was held out, and what the tested model gave for it.
    held_out: Mask
    predicted: Floats
    #: The plane that fits the training rows best, as ``Rows.plane`` gives it.
    plane: Floats
    shuffled: bool
    #: Whether the model was learnt again from all rows, after these figures had been taken.
    refitted: bool
    #: The penalty on each Sugeno output, or a net's weight decay.
    penalties: tuple[float, ...]
    #: The rules before tuning, and those of the tuned ones, counted from 1, that no data support.
    start: RuleBase | None = None
    unsupported: tuple[int, ...] = ()
    #: The held-out error of the user's own rules, if learning started from those.
    start_rmse: tuple[float, ...] | None = None

    @property
    def rmse(self) -> tuple[float, ...]:
        """The model's error on the held-out rows."""
        return rmse((self.samples.rows.y - self.predicted)[self.held_out])

    @property
    def training_rmse(self) -> tuple[float, ...]:
        """The model's error on the rows that it learnt from."""
        return rmse((self.samples.rows.y - self.predicted)[~self.held_out])

    @property
    def line_rmse(self) -> tuple[float, ...]:
        """A straight line's error on the held-out rows."""
        held = self.samples.rows.at(self.held_out)
        return rmse(held.y - held.x @ self.plane[:-1] - self.plane[-1])

    @property
    def beats_line(self) -> tuple[bool, ...]:
        """Whether the model's held-out error is lower than the line's."""
        return tuple(map(is_lower, self.rmse, self.line_rmse, self.samples.rows.y.std(axis=0)))

    @property
    def rows(self) -> dict[str, int]:
        """The numbers of rows that were learnt from, held out, and left out for a gap."""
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
        choices = {key: getattr(self, key) for key in ("shuffled", "refitted", "penalties")}
        rules = len(self.start.rules) if self.start else None
        counts = {"rows": self.rows, "rules": rules, "unsupported": self.unsupported}
        return {"targets": targets, **counts, **choices}

    def facts(self) -> dict[str, str]:
        training, held, left_out = self.rows.values()
        how = "at random, as the table is sorted" if self.shuffled else "in blocks"
        facts = {"rows": f"{training:,} learnt from, {held:,} held out{f' {how}' * bool(held)}"}
        if left_out:
            facts["rows"] += f", {left_out:,} left out for lack of a value"
        for k, output in enumerate(self.samples.outputs):
            facts[f"RMSE of {output.name}"] = self._verdict(k, f" {output.unit or ''}".rstrip())
        if self.start_rmse == self.rmse:
            facts["tuning"] = "did not help on the held-out rows, so the rules are unchanged"
        elif self.refitted:
            facts["final model"] = (
                f"learnt again in the same way, from all {training + held:,} rows"
            )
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

    def __repr__(self) -> str:
        return f"<Validation: {'; '.join(map(': '.join, self.facts().items()))}>"
