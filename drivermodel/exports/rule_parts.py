"""The parts of a rule base: one for each output's inference, and one that calls them all."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from drivermodel.base.arrays import Floats
from drivermodel.exports.parts import CLAMP, Memberships, Part, Terms, added_up
from drivermodel.fuzzy.inference import FADE, OPERATORS, TIE
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.mapping.mapping import Mapping

_OPERATORS = {
    "min": "if_less(a, b, a, b)",
    "max": "if_less(a, b, b, a)",
    "prod": "a * b",
    "probor": "a + b - a * b",
    "sum": "a + b",
}
_FADED = {"faded(share, x, a, b, c, d)": "lesser(share, lesser(rise(x, a, b), fall(x, c, d)))"}


class Inference(Part):
    """The rules of one output, from the tables that Python's own inference reads.

    It takes the inputs followed by their memberships. It gives the output, and the total strength
    of the rules, which is 0 in a hole.
    """

    def __init__(self, rules: RuleBase, k: int) -> None:
        self.name, self.template = f"infer{k + 1}", rules.kind
        self.base, self.output, self.table = rules, rules.outputs[k], rules.tables[k]
        self.middle = (self.output.low + self.output.high) / 2
        self.is_or = self.table.premises.operators != OPERATORS.index(rules.and_method)
        # Which point "som" or "lom" prefers is settled here, since in float some would tie.
        sizes = abs(self.table.grid[0]) * (-1 if rules.defuzzifier == "lom" else 1)
        self.ranks = sizes.argsort(kind="stable").argsort()
        # Sums that differ by less than this share are equal on paper. A bisector's are longer.
        self.tie = {"float64": TIE, "float32": 2e-6 if rules.defuzzifier == "bisector" else 5e-7}
        methods = ["and_method", "or_method"]
        methods += ["implication", "aggregation"] if rules.kind == "mamdani" else []
        self.formulas = {f"{key}(a, b)": _OPERATORS[getattr(rules, key)] for key in methods}
        self.stored = sum(map(np.size, (*self.table.premises, self.table.terms, self.table.grid)))
        self.stacked = len(sizes)
        self.work = self.stored + len(self.is_or) * len(sizes)

    def replay(self, x: Floats) -> Floats:
        x, degrees = np.split(x, [len(self.base.inputs)], axis=1)
        premises, truths = (
            self.table.premises,
            np.zeros((len(x), 2 + 2 * degrees.shape[1]), x.dtype),
        )
        truths[:, 1], truths[:, 2::2], truths[:, 3::2] = 1, degrees, 1 - degrees
        strengths = truths[:, premises.conditions[:, 0]]
        for places in premises.conditions.T[1:]:
            pair = strengths, truths[:, places]
            both, either = self.numpy["and_method"](*pair), self.numpy["or_method"](*pair)
            strengths = np.where(self.is_or, either, both)
        strengths *= premises.weights.astype(x.dtype)
        is_sugeno = self.base.kind == "sugeno"
        y, fires = self._sugeno(strengths, x) if is_sugeno else self._mamdani(strengths)
        y = np.where(fires, y, self.middle)
        y[np.isnan(x[:, self.table.reads]).any(axis=1)] = np.nan
        return np.array([y, added_up(strengths) * fires])

    def _sugeno(self, strengths: Floats, x: Floats) -> tuple[Floats, NDArray[np.bool]]:
        planes = self.table.terms[self.table.conclusions].astype(x.dtype)
        slopes = planes[:, :-1]
        levels = planes[:, -1] + added_up(np.where(slopes == 0, 0, slopes * x[:, None]))
        total, fired = added_up(np.where(strengths > 0, strengths * levels, 0)), added_up(strengths)
        return total / fired if self.base.defuzzifier == "wtaver" else total, fired > 0

    def _mamdani(self, strengths: Floats) -> tuple[Floats, NDArray[np.bool]]:
        real, table = strengths.dtype, self.table
        (points, widths), curves = table.grid.astype(real), table.terms.astype(real)
        heights, almost = np.zeros((len(strengths), len(points)), real), 1 - self.tie[real.name]
        for r in np.flatnonzero(strengths.any(axis=0)):
            rows, curve = strengths[:, r] > 0, curves[table.conclusions[r]]
            implied = self.numpy["implication"](strengths[rows, r, None], curve)
            heights[rows] = self.numpy["aggregation"](heights[rows], implied)
        masses = widths * heights
        area, at_top = added_up(masses), heights >= almost * heights.max(axis=1, keepdims=True)
        match self.base.defuzzifier:
            case "centroid":
                y = added_up(masses * points) / area
            case "bisector":
                y = points[(masses.cumsum(axis=1) >= almost * area[:, None] / 2).argmax(axis=1)]
            case "mom":
                y = added_up(at_top * widths * points) / added_up(at_top * widths)
            case "som" | "lom":
                y = points[np.where(at_top, self.ranks, len(points)).argmin(axis=1)]
        return y, area > 0


class Rules(Part):
    """A rule base. Behind nets it infers twice, and the exact result limits that of the nets."""

    template = "rules"

    def __init__(self, name: str, rules: RuleBase) -> None:
        self.name, self.base = name, rules
        self.terms = [Terms(f"terms{j}", one) for j, one in enumerate(rules.inputs, 1)]
        self.fuzzifiers = [
            Memberships(f"mapping{j}", one) if isinstance(one, Mapping) else exact
            for j, (one, exact) in enumerate(zip(rules.fuzzifiers, self.terms, strict=True), 1)
        ]
        self.inferences = [Inference(rules, k) for k in range(len(rules.outputs))]
        self.parts = [*dict.fromkeys([*self.terms, *self.fuzzifiers]), *self.inferences]
        # Beyond the range of an input that is not clamped, the nets' say fades out.
        self.fades = {
            j: (v.low - (margin := FADE * (v.high - v.low)), v.low, v.high, v.high + margin)
            for j, v in enumerate(rules.inputs)
            if rules.nets and not v.clamp
        }
        self.formulas = (CLAMP if rules.nets else {}) | (_FADED if self.fades else {})
        self.memberships = sum(len(variable.terms) for variable in rules.inputs)
        self.stacked = 5 * self.memberships

    def replay(self, x: Floats) -> Floats:
        y, fired = self._inferred(x, self.terms)
        if not self.base.nets:
            return y
        z, also_fired = self._inferred(x, self.fuzzifiers)
        share = np.ones((len(x), 1), x.dtype)
        for j, corners in self.fades.items():
            share = self.numpy["faded"](share, x[:, [j]], *corners)
        room = np.array(self.base.leeways, x.dtype) * share * np.minimum(fired, 1)
        return np.where(np.isfinite(y) & (also_fired > 0), z.clip(y - room, y + room), y)

    def _inferred(self, x: Floats, fuzzifiers: Sequence[Part]) -> tuple[Floats, Floats]:
        read = np.hstack([x, *(part.replay(x[:, [j]]) for j, part in enumerate(fuzzifiers))])
        y, fired = np.stack([part.replay(read) for part in self.inferences], axis=-1)
        return y, fired

    def landmarks(self) -> Floats:
        """Each input's own in random company, and for each rule a place at which it fires."""
        random, own = np.random.default_rng(0), [part.landmarks()[:, 0] for part in self.terms]
        longest, columns = max(map(len, own)), []
        for j, (variable, x) in enumerate(zip(self.base.inputs, own, strict=True)):
            degrees = variable(x) * random.random((len(x), 1))  # so that not only peaks are chosen
            true_at = {0: random.choice(x)}  # for each condition, by its number in a rule
            for k, curve in enumerate(degrees.T, 1):
                true_at[k], true_at[-k] = x[curve.argmax()], x[curve.argmin()]
            firing = [true_at[rule.conditions[j]] for rule in self.base.rules]
            columns.append([*np.resize(random.permutation(x), longest), *firing])
        return np.array(columns).T
