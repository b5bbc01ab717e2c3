"""Learning rules, or a net, from measured data."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from drivermodel.base.columns import Values
from drivermodel.base.errors import InputError, require_count, require_number
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.learning.conclusions import unsupported
from drivermodel.learning.first_guess import first_guess
from drivermodel.learning.net import learn_net
from drivermodel.learning.samples import Rows, Samples, gather, require_learnable
from drivermodel.learning.splits import Mask, Progress, Splitter, is_sorted_table, silent
from drivermodel.learning.tuning import Tuner
from drivermodel.learning.validation import Validation, is_lower, rmse
from drivermodel.neural.network import Network

STEPS, EPOCHS = 30, 200
# Terms move if that brings the squared error below this share. A smaller gain on a log is mostly
# luck. The user's own terms may risk it, since the held-out rows can still undo their tuning.
_NEW_TERMS, _OWN_TERMS = 0.75, 0.97


class _Learnt(NamedTuple):
    model: RuleBase | Network
    penalties: tuple[float, ...]
    start: RuleBase | None = None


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
        the signals, from an index named ``time``, or from ``time``.
    terms: the number of terms of every input (3), or of each. Each combination gets a rule.
    clusters: place this many rules by clustering instead. From six inputs on, 8 is the default.
    shape: ``trimf`` (the default for a grid), ``gaussmf`` (for clusters) or ``gbellmf``.
    conclusions: ``linear`` (the default) or ``constant``.
    start: tune these rules, Mamdani or Sugeno, instead of making new ones.
    hidden: learn a net with these hidden layers instead of rules.
    held_out: the share of the rows that is held out, or True for each row never to learn from.
    refit: once a share has been held out and scored, learn again from all rows in the same way.
    penalty: holds conclusions to their start, or weights to 0. By default, folds choose it.
    steps: the most steps that move the terms (30), or that train the net (200).
    seed: for clusters, a net's initial weights, and the held-out rows of a sorted table.
    progress: is called with the work done, the whole work, and a few words.

    >>> speed = np.linspace(20, 120, 200)
    >>> rules = learn({"speed (km/h)": speed}, {"braking distance (m)": speed**2 / 200})
    >>> rules({"speed (m/s)": [25]}).round(1).tolist(), rules.validation.beats_line
    ([[40.5]], (True,))
    """
    design = _one_way(
        start=start,
        hidden=hidden,
        terms=terms,
        clusters=clusters,
        shape=shape,
        conclusions=conclusions,
    )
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
    training = samples.rows.at(~held)
    require_learnable(samples, training, delay)
    chosen = np.ndim(held_out) > 0
    refit = bool(refit and not chosen and held.any())

    def learnt(rows: Rows) -> _Learnt:
        if hidden is not None:
            net, decay = learn_net(rows, hidden, splitter, penalty, steps, seed, progress)
            return _Learnt(net.named(*samples.ranges(rows), delay), (decay,))
        first = start.exact if start else first_guess(samples, rows, seed, **design)
        tuner = Tuner(first := first.changed(delay=delay), rows, splitter, progress)
        rules, penalties = tuner.tuned(penalty, steps, _OWN_TERMS if start else _NEW_TERMS)
        return _Learnt(rules, tuple(penalties.tolist()), first)

    # Sums that are split over threads round differently on each machine.
    with threadpool_limits(1, "blas"):
        model, penalties, first = learnt(training)
        predicted, start_rmse = model.compute(samples.rows.x), None
        if start and first and held.any():
            before = first.compute(samples.rows.x)
            start_rmse = rmse((samples.rows.y - before)[held])
            after, spread = rmse((samples.rows.y - predicted)[held]), training.y.std(axis=0)
            if not is_lower(sum(after / spread), sum(start_rmse / spread), 1.0):
                model, predicted, refit = first, before, False
        if refit:
            model, penalties, first = learnt(samples.rows)
    known = samples.rows if refit else training
    return model.validated(
        Validation(
            samples,
            held,
            predicted,
            training.plane(),
            shuffled=splitter.seed is not None and not chosen,
            refitted=refit,
            penalties=penalties,
            start=first,
            unsupported=unsupported(model, known) if isinstance(model, RuleBase) else (),
            start_rmse=start_rmse,
        )
    )


def _one_way(**options: Any) -> dict[str, Any]:
    """The options that were given, if they describe one model."""
    given = [name for name, value in options.items() if value is not None]
    if len(given) > 1 and (given[0] in ("start", "hidden") or given[:2] == ["terms", "clusters"]):
        raise InputError(f"`{given[0]}=` and `{given[1]}=` do not go together; leave one out")
    return {name: options[name] for name in given}


def _held_out(held_out: Any, samples: Samples, splitter: Splitter) -> Mask:
    if np.ndim(held_out) == 0:
        share = require_number("`held_out=`", held_out, least=0, most=0.5)
        return splitter.held_out(len(samples.rows.x), share)
    marks = np.asarray(held_out)
    if marks.shape != samples.kept.shape or not np.isin(marks, (0, 1)).all():
        raise InputError(f"`held_out=` needs True or False for each of {len(samples.kept):,} rows")
    return marks[samples.kept].astype(bool)
