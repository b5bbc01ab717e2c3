"""What the paper's words are taken to mean, and how seeds decide whether they hold.

A measure gets a 95% interval. If the interval lies on one side of its threshold, the call is true
or false. If it straddles the threshold, the call is ``None``: too close.
"""

import math
from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from experiments.paper._case import NARROW, WIDE, Floats, describe_list, describe_number

#: Lecture A's range of goals for the mse.
TIGHTEST, LOOSEST = 1e-6, 2e-3
#: The share of seeds that makes a result: a setting succeeds, or fails, if this many do.
MOST = 0.75
#: "Fast" is a hundredth of the epochs that the paper spent in vain.
FAST = 10_000
#: The worst membership error of a "very good" mapping.
VERY_GOOD = 0.05
#: An overfitted net's test error is at least this many times that of a narrower one.
OVERFIT = 2
#: LM has stalled once a thousand epochs take less than this share off its error.
STALL = 0.02

HOLDS, PARTLY, FAILS = "**Holds.**", "**Partly.**", "**Does not hold.**"
TOO_CLOSE = "**Too close to call.**"
WORDS = {True: "yes", None: "too close to call", False: "no"}
_TAIL, _RESAMPLES = 0.025, 2000

Call = bool | None


def share_interval(hits: ArrayLike) -> Floats:
    """Clopper and Pearson's exact interval for the share of seeds, the last axis, that hit."""
    count, seeds = np.count_nonzero(hits, axis=-1), np.shape(hits)[-1]
    low = stats.beta.ppf(_TAIL, count, seeds - count + 1)
    high = stats.beta.isf(_TAIL, count + 1, seeds - count)
    return np.array([np.where(count > 0, low, 0), np.where(count < seeds, high, 1)])


def resampled_interval(measure: Callable[[Floats], float], by_seed: ArrayLike) -> Floats:
    """The bootstrap's percentile interval for a measure of rows, one for each seed."""
    rows, rng = np.asarray(by_seed), np.random.default_rng(0)
    values = [measure(rng.choice(rows, len(rows))) for _ in range(_RESAMPLES)]
    return np.quantile(values, [_TAIL, 1 - _TAIL])


def reaches(interval: Floats, threshold: float) -> Call:
    low, high = interval
    return True if low >= threshold else False if high < threshold else None


def most(hits: ArrayLike, share: float = MOST) -> Call:
    """Whether at least that share of all seeds would hit."""
    return reaches(share_interval(hits), share)


def each(calls: Iterable[Call]) -> Call:
    """Whether all are true. One that is false settles it, however close the others are."""
    return min(calls, key=[False, None, True].index)


def verdict(cases: Mapping[str, Call], kind: str = "") -> str:
    """A claim's verdict from its cases, which it names unless they agree.

    >>> verdict({"BP": False, "LM": True})
    '**Partly.** It holds for LM. It does not hold for BP.'
    """
    calls = set(cases.values())
    if len(calls) == 1:
        return {True: HOLDS, None: TOO_CLOSE, False: FAILS}[calls.pop()]
    sentences = [PARTLY if True in calls else TOO_CLOSE]
    openings = {True: "It holds", False: "It does not hold", None: "The seeds cannot decide"}
    for call, opening in openings.items():
        if names := [name for name in cases if cases[name] is call]:
            sentences.append(
                f"{opening} for {kind}{describe_list(names, 'and' if call else 'or')}."
            )
    return " ".join(sentences)


def describe_share(hits: ArrayLike) -> str:
    """The count behind a call, with its interval.

    >>> describe_share([True] * 45 + [False] * 15)
    '45 of 60 (62% to 85%)'
    """
    low, high = share_interval(hits)
    return f"{np.sum(hits)} of {np.size(hits)} ({low:.0%} to {high:.0%})"


def has_stalled(before: float, after: float, epochs: int) -> bool:
    return bool(after > before * (1 - STALL) ** (epochs / 1000))


def succeeds_from(errors: Iterable[float]) -> float:
    """The tightest goal that most of the seeds reach."""
    ordered = sorted(errors)
    return ordered[math.ceil(MOST * len(ordered)) - 1]


def fails_below(errors: Iterable[float]) -> float:
    """Most of the seeds miss any goal tighter than this."""
    ordered = sorted(errors)
    return ordered[-math.ceil(MOST * len(ordered))]


def window(runs: pd.DataFrame) -> tuple[float, float] | None:
    """Lecture A's goals at which every trainer fails with 10 neurons, and one succeeds with 20."""
    narrow, wide = (runs[runs["width"] == n].groupby("trainer")["lowest"] for n in (NARROW, WIDE))
    low = max(wide.agg(succeeds_from).min(), TIGHTEST)
    high = min(narrow.agg(fails_below).min(), LOOSEST)
    return (low, high) if low < high else None


def describe_window(runs: pd.DataFrame) -> str:
    goals = window(runs)
    return " to ".join(map(describe_number, goals)) if goals else "none"
