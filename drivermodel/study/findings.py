"""Which of a study's varied settings matter, and by how much, in plain sentences."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from drivermodel.base.arrays import Ints
from drivermodel.study.case import describe
from drivermodel.study.scores import Scores
from drivermodel.study.statistics import ALPHA, paired_p, pairs_among

_ENDS = 3  # of a long list of values, only this many of the best and of the worst are compared


def effects(settings: pd.DataFrame, scores: Scores, error: str) -> list[str]:
    """A sentence for each column of ``settings`` that matters, the largest first, then the rest."""
    found = {c: max(_contrasts(settings, c, scores, error), default=None) for c in settings.columns}
    clear = sorted(((effect, c) for c, effect in found.items() if effect), reverse=True)
    sentences = [
        f"The choice of {column} matters{' most' * (k == 0 and len(found) > 1)}. {effect.words}"
        for k, (effect, column) in enumerate(clear)
    ]
    if unclear := [column for column, effect in found.items() if not effect]:
        sentences.append(f"Overall, these seeds show no clear effect of {' or '.join(unclear)}.")
    return sentences


class _Effect(NamedTuple):
    """Effects sort by their fields, so one on reaching the goal outweighs one on the error."""

    raced: bool
    size: float
    words: str


def _contrasts(
    settings: pd.DataFrame, column: str, scores: Scores, error: str
) -> Iterator[_Effect]:
    """The clear differences between two values, over all settings that differ in nothing else."""
    places = pd.Series(np.argsort(scores.order)).groupby(settings[column]).mean()
    values = list(places.sort_values().index)
    tests = 2 * pairs_among(len(values)) * settings.shape[1]
    for pair in combinations(dict.fromkeys(values[:_ENDS] + values[-_ENDS:]), 2):
        sides = _matched(settings, column, *pair)
        ratios, raced = scores.log_ratios(*sides)
        for is_race, part in ((True, raced), (False, ~raced)):
            by_seed = np.where(part, ratios, 0).sum(axis=0)
            if (p := float(tests * paired_p(by_seed))) >= ALPHA:
                continue
            good, bad = (0, 1) if by_seed.sum() < 0 else (1, 0)
            better, worse = describe(column, pair[good]), describe(column, pair[bad])
            size = abs(ratios[part].mean())
            if is_race:
                words = f"With {better}, {arrivals_text(scores, sides[good])}. "
                words += f"With {worse}, {arrivals_text(scores, sides[bad])}"
            else:
                whose = " of the runs that miss the goal" if raced.any() else ""
                words = f"With {worse}, the {error}{whose} is {_times(size)} with {better}"
            yield _Effect(is_race, size, f"{words} ({p_text(p)}).")


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def _matched(settings: pd.DataFrame, column: str, one: object, other: object) -> tuple[Ints, Ints]:
    """The rows with one value, each beside a row with the other that agrees wherever it can."""
    rows = settings.assign(row=settings.index, key=0)  # the key joins rows that share no setting
    left, right = (rows[rows[column] == value].dropna(axis=1) for value in (one, other))
    pairs = left.merge(right, on=[c for c in left if c in right and c not in (column, "row")])
    return pairs["row_x"].to_numpy(), pairs["row_y"].to_numpy()


def arrivals_text(scores: Scores, settings: Ints) -> str:
    epochs = scores.epochs[np.unique(settings)]
    if not len(reached := epochs[np.isfinite(epochs)]):
        return f"none of {epochs.size:,} runs reaches the goal"
    share = f"{len(reached):,} of {epochs.size:,} runs reach the goal"
    return f"{share}, in a median of {np.median(reached):,g} epochs"


def _times(log_ratio: float) -> str:
    if (factor := math.exp(log_ratio)) < 2:
        return f"{100 * (factor - 1):.2g}% larger than"
    return f"{float(f'{factor:.2g}'):,g} times as large as"
