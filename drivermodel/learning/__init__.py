"""Learning rules, or a net, from measured data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from drivermodel.base.columns import Values
from drivermodel.base.errors import InputError, require_number
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.learning.conclusions import unsupported
from drivermodel.learning.recipe import Recipe
from drivermodel.learning.samples import Samples, gather
from drivermodel.learning.splits import Mask, Progress, Splitter, is_sorted_table, silent
from drivermodel.learning.validation import Validation
from drivermodel.neural.network import Network


def learn(
    x: Values,
    y: Values,
    *,
    delay: float | None = None,
    time: Values = None,
    terms: int | Sequence[int] | None = None,
    clusters: int | None = None,
    shape: str | None = None,
    conclusions: str | None = None,
    start: RuleBase | None = None,
    hidden: int | Sequence[int] | None = None,
    held_out: float | ArrayLike = 0.2,
    refit: bool = True,
    penalty: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> RuleBase | Network:
    """Learn Sugeno rules that give the targets ``y`` for the inputs ``x``.

    Each is a DataFrame, a Series, signals or an array, or a list with one of those for each log.
    The result's ``validation`` says how it did on rows that had no part in learning.

    delay: the seconds by which the targets follow the inputs. It needs the times of the rows, from
        the signals, or from an index or a column of ``x`` named ``time``, which is then no input.
    time: the times in seconds, or the name of their column in ``x``, if they are not found so.
    terms: the number of terms of every input (3), or of each. Each combination gets a rule.
    clusters: place this many rules by clustering instead. From six inputs on, 8 is the default.
    shape: ``trimf`` (the default for a grid), ``gaussmf`` (for clusters) or ``gbellmf``.
    conclusions: ``linear`` (the default) or ``constant``.
    start: tune these rules, Mamdani or Sugeno, instead of making new ones.
    hidden: learn a net with these hidden layers instead of rules.
    held_out: the share of the rows that is held out, or True for each row never to learn from.
    refit: once a share has been held out and scored, learn again from all rows.
    penalty: holds conclusions to their start, or weights to 0. By default, folds choose it.
    steps: the most steps that move the terms (30), or that train the net (200).
    seed: for clusters, a net's initial weights, and the held-out rows of a sorted table.
    progress: is called with the work done, the whole work, and a few words.

    >>> speed = np.linspace(20, 120, 200)
    >>> rules = learn({"speed (km/h)": speed}, {"braking distance (m)": speed**2 / 200})
    >>> rules({"speed (m/s)": [25]}).round(1).tolist(), rules.validation.beats_line
    ([[40.5]], (True,))
    """
    recipe = Recipe(start, hidden, terms, clusters, shape, conclusions, penalty, steps, seed)
    samples = gather(x, y, time, delay, like=start)
    held, splitter = _split(samples, held_out, seed)
    is_share = np.ndim(held_out) == 0  # and not rows that the user marked
    shuffled = is_share and splitter.shuffles

    with threadpool_limits(1, "blas"):  # sums that are split over threads round differently
        learnt = recipe.learn(samples, samples.training(held), splitter, progress)
        test = Validation.of(learnt, samples, held, shuffled, tuned=start is not None)
        if learnt.start and test.tuning_failed:  # the user's own rules come back as they were
            learnt = learnt._replace(model=learnt.start)
            test = Validation.of(learnt, samples, held, shuffled, tuned=True)
        elif refit and is_share and held.any():
            learnt = recipe.learn(samples, samples.rows, splitter, progress, tested=learnt)
            test = replace(test, refitted=True, penalties=learnt.penalties, start=learnt.start)

    if isinstance(learnt.model, RuleBase):
        known = samples.rows if test.refitted else samples.rows.at(~held)
        test = replace(test, unsupported=unsupported(learnt.model, known))
    return learnt.model.validated(test)


def _split(samples: Samples, held_out: float | ArrayLike, seed: int) -> tuple[Mask, Splitter]:
    """Which samples are held out, and how the others are cut into folds."""
    is_table = samples.times is None and len(samples.lengths) == 1
    splitter = Splitter(seed if is_table and is_sorted_table(samples.rows.x) else None)
    marks = np.asarray(held_out)
    if marks.ndim == 0:
        share = require_number("`held_out=`", marks.item(), least=0, most=0.5)
        return splitter.held_out(len(samples.rows.x), share), splitter
    if marks.shape != samples.kept.shape or not np.isin(marks, (0, 1)).all():
        raise InputError(f"`held_out=` needs True or False for each of {len(samples.kept):,} rows")
    return marks[samples.kept].astype(bool), splitter
