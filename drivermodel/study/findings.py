"""Which setting is best, and which of the varied ones matter by how much, in plain sentences."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from drivermodel.base.arrays import Ints
from drivermodel.study.case import describe
from drivermodel.study.scores import Scores
from drivermodel.study.statistics import ALPHA, paired_p, pairs_among, quartiles
from drivermodel.study.tables import heading

_ENDS = 3  # of a long list of values, only this many of the best and of the worst are compared
# An effect that is not proved is still mentioned if it is this large, with a p below this.
_LARGE, _HINT = math.log(2), 0.1


class _Effect(NamedTuple):
    """Effects sort by their fields."""

    proved: bool
    #: Whether it is more than a difference between runs that miss the same goal.
    decisive: bool
    #: Its size, times the share of the runs in which it shows.
    weight: float
    words: str


def winner(labels: list[str], scores: Scores, error: str) -> str:
    """What leads the ranking. It is called the best only if the seeds bear that out."""
    first, rivals, others = scores.order[0], scores.tied.sum() - 1, len(labels) - 1
    if not others:
        words = f"The only setting is {labels[first]}."
    elif not rivals:
        words = f"The best setting is {labels[first]}, and every other is clearly worse."
    else:
        which = f"{rivals:,} of the {others:,} others" if rivals < others else "the rest"
        words = f"No setting is clearly the best. The ranking starts with {labels[first]}, "
        words += f"but its lead over {which} may be luck; more seeds could tell."
    if np.isfinite(scores.epochs[first]).any():
        words += f" With it, {_arrivals(scores, scores.order[:1])}."
    return f"{words} Its median {error} is {quartiles(scores.errors[first])[1]:.3g}."


def effects(settings: pd.DataFrame, scores: Scores, error: str) -> list[str]:
    """A sentence for each column of ``settings`` that matters, the largest first, then the rest."""
    clear, unclear = [], []
    for column in settings.columns:
        name = heading(column).lower()
        if effect := max(_effects_of(column, settings, scores, error), default=None):
            clear.append((effect, name))
        else:
            unclear.append(name)
    sentences: list[str] = []
    for effect, name in sorted(clear, reverse=True):
        if not effect.proved:
            verdict = "may matter, but it takes more seeds to be sure"
        else:
            verdict = "matters" if sentences or settings.shape[1] == 1 else "matters most"
        sentences.append(f"The choice of {name} {verdict}. {effect.words}.")
    if unclear:
        sentences.append(f"Overall, these seeds show no clear effect of {' or '.join(unclear)}.")
    return sentences


def _effects_of(
    column: str, settings: pd.DataFrame, scores: Scores, error: str
) -> Iterator[_Effect]:
    """The differences between two values, over all the settings that differ in nothing else."""
    mean_places = pd.Series(np.argsort(scores.order)).groupby(settings[column]).mean()
    values = list(mean_places.sort_values().index)
    # Each pair of values in each column is tested twice: by its races, and by its errors.
    tests = int(2 * pairs_among(len(values)) * settings.shape[1])
    for pair in combinations(dict.fromkeys(values[:_ENDS] + values[-_ENDS:]), 2):
        sides = _matched(settings, column, *pair)
        ratios, raced = scores.log_ratios(*sides)
        goals_differ = bool((scores.goals[sides[0]] != scores.goals[sides[1]]).any())
        for is_race, part in ((True, raced), (False, ~raced)):
            by_seed = np.where(part, ratios, 0).sum(axis=0)
            p, size = float(paired_p(by_seed)), abs(by_seed.sum()) / max(part.sum(), 1)
            proved, likely = tests * p < ALPHA, size >= _LARGE and p <= _HINT
            if not (proved or likely):
                continue
            good, bad = (0, 1) if by_seed.sum() < 0 else (1, 0)
            better, worse = describe(column, pair[good]), describe(column, pair[bad])
            if is_race:
                words = f"With {better}, {_arrivals(scores, sides[good])}. "
                words += f"With {worse}, {_arrivals(scores, sides[bad])}"
            else:
                words = f"With {worse}, the {error} is {_times(size)} with {better}"
                words += ", among the runs that fall short" if raced.any() else ""
            words += f" ({p_text(tests * p)})" if proved else ""
            yield _Effect(proved, is_race or goals_differ, size * part.mean(), words)


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def _matched(settings: pd.DataFrame, column: str, one: object, other: object) -> tuple[Ints, Ints]:
    """The rows with one value, each beside a row with the other that agrees wherever it can."""
    rows = settings.assign(row=settings.index, key=0)  # the key joins rows that share no setting
    left, right = (rows[rows[column] == value].dropna(axis=1) for value in (one, other))
    pairs = left.merge(right, on=[c for c in left if c in right and c not in (column, "row")])
    return pairs["row_x"].to_numpy(), pairs["row_y"].to_numpy()


def _arrivals(scores: Scores, settings: Ints) -> str:
    epochs = scores.epochs[np.unique(settings)]
    if not len(reached := epochs[np.isfinite(epochs)]):
        return f"none of {epochs.size:,} runs reaches the goal"
    share = f"{len(reached):,} of {epochs.size:,} runs reach the goal"
    return f"{share}, typically at epoch {np.median(reached):,.0f}"


def _times(log_ratio: float) -> str:
    if (factor := math.exp(log_ratio)) < 2:
        return f"{100 * (factor - 1):.2g}% larger than"
    return f"{float(f'{factor:.2g}'):,g} times as large as"
