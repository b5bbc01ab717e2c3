"""Learning rules, or a net, from measured data."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from drivermodel.base.arrays import Floats
from drivermodel.base.columns import Values
from drivermodel.base.errors import InputError, require_count, require_number
from drivermodel.base.model import Quantity
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.learning import first_guess
from drivermodel.learning.conclusions import errors_of, unsupported
from drivermodel.learning.net import NetProblem, decaying
from drivermodel.learning.samples import Rows, Samples, gather, require_learnable
from drivermodel.learning.splits import Mask, Progress, Splitter, is_sorted_table, silent
from drivermodel.learning.tuning import tune
from drivermodel.learning.validation import CLEARLY, Validation, rmse
from drivermodel.neural.network import Network

TERMS, CLUSTERS, STEPS, EPOCHS = 3, 8, 30, 200
MAX_GRID_INPUTS = 5  # unless the user asks for a grid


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
    penalty: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> RuleBase | Network:
    """Learn Sugeno rules that give the targets ``y`` for the inputs ``x``.

    Each is a DataFrame, a Series, signals or an array, or a list with one of those for each log.
    The result's ``validation`` says how it did on rows that had no part in learning.

    delay: the seconds by which the targets follow the inputs. It needs the times of the rows, from
        the signals, from an index named ``time``, or from ``time``.
    terms: the number of terms of every input (3), or of each. Each combination gets a rule.
    clusters: place this many rules by clustering instead. From six inputs on, 8 is the default.
    shape: ``trimf`` (the default for a grid), ``gaussmf`` (for clusters) or ``gbellmf``.
    conclusions: ``linear`` (the default) or ``constant``.
    start: tune these rules, Mamdani or Sugeno, instead of making new ones.
    hidden: learn a net with these hidden layers instead of rules.
    held_out: the share of the rows that is held out, or True for each of those rows.
    penalty: holds conclusions to their start, or weights to 0. By default, folds choose it.
    steps: the most steps that move the terms (30), or that train the net (200).
    seed: for clusters, a net's initial weights, and the held-out rows of a sorted table.
    progress: is called with the work done, the whole work, and a few words.

    >>> speed = np.linspace(20, 120, 200)
    >>> rules = learn({"speed (km/h)": speed}, {"braking distance (m)": speed**2 / 200})
    >>> rules({"speed (m/s)": [25]}).round(1).tolist(), rules.validation.beats_line
    ([[40.5]], (True,))
    """
    design = {"terms": terms, "clusters": clusters, "shape": shape, "conclusions": conclusions}
    _require_one_way(start=start, hidden=hidden, **design)
    if start is not None and not (isinstance(start, RuleBase) and start.rules and start.outputs):
        raise InputError(f"`start=` needs a rule base with rules and outputs, not {start!r:.60}")
    delay = start.delay if start and delay is None else delay
    delay = None if delay is None else require_number("delay", delay, least=0)
    penalty = None if penalty is None else require_number("penalty", penalty, least=0, most=1e12)
    steps = (EPOCHS if hidden is not None else STEPS) if steps is None else steps
    steps, seed = require_count("steps", steps, 0), require_count("seed", seed, 0)

    samples = gather(x, y, time, delay, start)
    is_table = samples.times is None and len(samples.lengths) == 1
    splitter = Splitter(seed if is_table and is_sorted_table(samples.rows.x) else None)
    held = _held_out(held_out, samples, splitter)
    rows = samples.rows.at(~held)
    require_learnable(samples, rows, delay)
    inputs, outputs = _ranged(samples.inputs, rows.x), _ranged(samples.outputs, rows.y)

    # Sums that are split over threads round differently on each machine.
    with threadpool_limits(1, "blas"):
        plane = rows.plane()
        shuffled = splitter.seed is not None and np.ndim(held_out) == 0
        validation = partial(Validation, samples, held, plane=plane, shuffled=shuffled)
        if hidden is not None:
            problem = NetProblem(rows, hidden, "tansig", seed)
            decay = problem.best_decay(splitter, steps, progress) if penalty is None else penalty
            net = problem.train(decaying(decay), steps, progress)[0].named(inputs, outputs, delay)
            return net.validated(validation(net.compute(samples.rows.x), penalties=(decay,)))

        first = start.exact if start else _first_guess(inputs, outputs, rows, plane, seed, **design)
        first = first.changed(delay=delay)
        rules, penalties = tune(first, rows, splitter, penalty, steps, progress)
        start_rmse = None
        if start and held.any():
            start_rmse, tuned = (
                rmse(errors_of(one, samples.rows.at(held))) for one in (first, rules)
            )
            gains = np.divide(tuned, np.maximum(start_rmse, 1e-300))
            rules = rules if gains.min() < CLEARLY and gains.mean() < 1 else first
        return rules.validated(
            validation(
                rules.compute(samples.rows.x),
                penalties=tuple(penalties),
                start=first,
                unsupported=unsupported(rules, rows),
                start_rmse=start_rmse,
            )
        )


def _require_one_way(**options: object) -> None:
    given = [name for name, value in options.items() if value is not None]
    if len(given) > 1 and (given[0] in ("start", "hidden") or given[:2] == ["terms", "clusters"]):
        raise InputError(f"`{given[0]}=` and `{given[1]}=` do not go together; leave one out")


def _held_out(held_out: Any, samples: Samples, splitter: Splitter) -> Mask:
    if np.ndim(held_out) == 0:
        share = require_number("`held_out=`", held_out, least=0, most=0.5)
        return splitter.held_out(len(samples.rows.x), share)
    marks = np.asarray(held_out)
    if marks.shape != samples.kept.shape or not np.isin(marks, (0, 1)).all():
        raise InputError(f"`held_out=` needs True or False for each of {len(samples.kept):,} rows")
    return marks[samples.kept] == 1


def _ranged(quantities: Iterable[Quantity], table: Floats) -> list[Quantity]:
    return [
        Quantity(one.name, float(column.min()), float(column.max()), one.unit)
        for one, column in zip(quantities, table.T, strict=True)
    ]


def _first_guess(
    inputs: Sequence[Quantity],
    outputs: Sequence[Quantity],
    rows: Rows,
    plane: Floats,
    seed: int,
    terms: Any,
    clusters: Any,
    shape: Any,
    conclusions: Any,
) -> RuleBase:
    if clusters is None and (terms is not None or len(inputs) <= MAX_GRID_INPUTS):
        terms = TERMS if terms is None else terms
        premises = first_guess.grid(inputs, rows.x, terms, shape or "trimf")
    else:
        count = CLUSTERS if clusters is None else clusters
        premises = first_guess.clusters(inputs, rows, count, shape or "gaussmf", seed)
    return first_guess.on_the_plane(premises, outputs, plane, conclusions or "linear")
