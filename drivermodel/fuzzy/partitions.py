"""Where the terms of a variable belong, judged from a signal's values."""

import math
import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from drivermodel.base.arrays import Floats, as_floats
from drivermodel.base.columns import columns_of
from drivermodel.base.errors import InputError, InputWarning, require_choice, require_count
from drivermodel.base.signal import Signal

METHODS = ("quantile", "even", "cmeans")
MAX_TERMS_FROM_DATA = 100

_TAIL = 0.005  # the share of the values, at each end, that has no say in the range
_SECOND_SIDE = 0.2  # a signal is two-sided if its shorter side is this share of its longer one
_FAIR_SHARE = 0.4  # the most samples that one term should win
_CMEANS_SAMPLES = 5000


class Coverage(NamedTuple):
    """How a signal's samples fall on a variable."""

    shares: Floats  # for each term, the share of the samples in which it is the strongest
    samples: int
    out_of_range: int
    outliers: int


class _Distribution(NamedTuple):
    """Different values in rising order, with how often each occurs."""

    values: Floats
    counts: Floats

    def within(self, low: float, high: float) -> "_Distribution":
        inside = (low <= self.values) & (self.values <= high)
        return _Distribution(self.values[inside], self.counts[inside])

    def levelled(self, terms: int) -> "_Distribution":
        """No value, such as the 0 of a parked car, counts for more than one term's share."""
        cap = max(1, (self.counts.sum() - self.counts.max()) / (terms - 1))
        return _Distribution(self.values, np.minimum(self.counts, cap))

    def mirrored(self) -> "_Distribution":
        values, where = np.unique(np.concatenate([-self.values, self.values]), return_inverse=True)
        return _Distribution(values, np.bincount(where, np.tile(self.counts, 2)).astype(float))

    def quantiles(self, levels: ArrayLike) -> Floats:
        """Values that occur, at these shares of the total count."""
        total = self.counts.cumsum()
        found: Floats = self.values[np.searchsorted(total, np.multiply(levels, total[-1]))]
        return found

    def shares(self, peaks: Floats) -> Floats:
        cuts = np.searchsorted(self.values, (peaks[1:] + peaks[:-1]) / 2, side="right")
        below = np.concatenate([[0], self.counts.cumsum()])
        return np.diff(below[[0, *cuts, -1]]) / below[-1]  # type: ignore[no-any-return]


def as_signal(data: Signal | ArrayLike, name: str | None, unit: str | None) -> Signal:
    """Any values as a signal in ``unit``, under ``name`` or else under their own."""
    columns = columns_of(data) or []
    if len(columns) > 1:
        raise InputError(f"a variable is made from one column of values, not {len(columns)}")
    if columns:
        own = columns[0].signal()
    else:
        own = Signal("signal", np.atleast_1d(as_floats("the signal", data).squeeze()))
    return Signal(name or own.name or "signal", own.values, own.unit or unit).to(unit)


def place_peaks(signal: Signal, terms: int, method: str) -> Floats:
    """Rising peaks, in round numbers, for terms that sum to 1."""
    require_choice("method", method, METHODS)
    terms = require_count("terms", terms, 2, MAX_TERMS_FROM_DATA)
    everything = _distribution(signal)
    kept = _without_outliers(signal, everything, terms)
    if len(kept.values) < (2 if method == "even" else terms):
        raise InputError(
            f'"{signal.name}" has only {len(kept.values)} different values, too few to place '
            f"{terms} terms; ask for fewer with --terms, or use --method even"
        )
    if outliers := int(everything.counts.sum() - kept.counts.sum()):
        farthest = max(everything.values[[0, -1]], key=lambda x: abs(x - kept.quantiles(0.5)))
        warnings.warn(
            f'the range of "{signal.name}" ignores {outliers:,} outlier{"s" * (outliers > 1)}, '
            f"as far out as {farthest:g}",
            InputWarning,
            stacklevel=3,
        )
    peaks = _even_peaks(kept, terms, _TAIL) if method == "even" else _quantile_peaks(kept, terms)
    if method == "cmeans":
        peaks = _cmeans_centres(peaks, kept)
    if not np.diff(peaks).min() > 0:
        raise InputError(f'"{signal.name}" varies too little to keep {terms} terms apart')
    return peaks if method == "even" else _rounded(peaks)


def coverage(peaks: Floats, signal: Signal) -> Coverage:
    """How the samples fall on terms with these peaks."""
    found = _distribution(signal)
    samples = int(found.counts.sum())
    inside, kept = found.within(peaks[0], peaks[-1]), _without_outliers(signal, found, len(peaks))
    beyond, outliers = (samples - int(part.counts.sum()) for part in (inside, kept))
    return Coverage(found.shares(peaks), samples, beyond, outliers)


def _ordinary(signal: Signal) -> Floats:
    """The values without gaps, and within bounds that no sum or quotient of them overflows."""
    values = signal.values[np.abs(signal.values) < 1e150]
    return np.where(np.abs(values) < 1e-150, 0.0, values)


def _distribution(signal: Signal) -> _Distribution:
    values, counts = np.unique(_ordinary(signal), return_counts=True)
    if len(values) < 2:
        cause = f"is constant at {values[0]:g}" if len(values) else "has no values"
        raise InputError(f'"{signal.name}" {cause}, so it gives no range for a variable')
    return _Distribution(values, counts.astype(float))


def _without_outliers(signal: Signal, found: _Distribution, terms: int) -> _Distribution:
    """Drop what lies far from the bulk, unless the signal stays there and keeps moving.

    A step steer does. A spike does not stay, and an error code such as -9999 does not move.
    """
    low, high = _bulk(found, terms)
    values = _ordinary(signal)
    far = 1 + np.flatnonzero((values[1:] < low) | (values[1:] > high))
    steps = np.abs(values[far] - values[far - 1])
    visited = values[far[(steps > 0) & (steps < np.abs(values[far] - (low + high) / 2) / 10)]]
    if len(visited) >= max(2 * _TAIL * len(values), 10):
        first, last = np.quantile(visited, [0.02, 0.98])
        low, high = min(low, first), max(high, last)
        low, high = low - (high - low) / 2, high + (high - low) / 2
    return found.within(low, high)


def _bulk(found: _Distribution, terms: int) -> tuple[float, float]:
    """Ends that stop at a void wider than all that lies before it, or far past the tails.

    The bends of a mostly straight drive are rare too, but the signal passes through every value
    on its way to them.
    """
    values, levelled = found.values, found.levelled(terms)
    first, last = np.searchsorted(values, levelled.quantiles([0.1, 0.9]))
    if len(values) <= terms or first == last:
        return values[0], values[-1]
    steps = np.diff(values)
    voids_above = steps[last:] > values[last:-1] - values[first]
    voids_below = steps[:first][::-1] > values[last] - values[1 : first + 1][::-1]
    reach_above, reach_below = (np.append(v, True).argmax() for v in (voids_above, voids_below))
    joined = levelled.within(values[first - reach_below], values[last + reach_above])
    low, high = joined.quantiles([_TAIL, 1 - _TAIL])
    margin = high - low
    return max(low - margin, joined.values[0]), min(high + margin, joined.values[-1])


def _even_peaks(kept: _Distribution, terms: int, tail: float) -> Floats:
    low, high = _range(kept.levelled(terms), tail)
    peaks = np.linspace(low, high, terms)
    return (peaks - peaks[::-1]) / 2 if low == -high else peaks


def _quantile_peaks(kept: _Distribution, terms: int) -> Floats:
    """Where one side is the shorter, its outer term gets used only if the range gives way."""
    tried = (_toward_quantiles(_even_peaks(kept, terms, k * _TAIL), kept) for k in (1, 2, 4))
    return min(tried, key=lambda peaks: np.count_nonzero(kept.shares(peaks) == 0))


def _range(kept: _Distribution, tail: float) -> tuple[float, float]:
    """Round ends that take in all but the tails: opposite ones, if the signal has two sides."""
    left, right, low, high = kept.quantiles([_TAIL, 1 - _TAIL, tail, 1 - tail]).tolist()
    if min(-left, right) >= _SECOND_SIDE * max(-left, right):
        low, high = min(low, -high), max(high, -low)
    span = high - low
    digits = math.ceil(-math.log10(span) + 1.3)  # a step of 0.5% to 5% of the span
    step = 10.0**-digits
    low, high = (0.0 if abs(end) < span / 100 else end for end in (low, high))
    outward = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return round(outward[0] * step, digits), round(outward[1] * step, digits)


def _toward_quantiles(even: Floats, kept: _Distribution) -> Floats:
    """Move even peaks halfway to the quantiles, and on until the terms share the samples fairly.

    What remains of the even spacing keeps the peaks apart where quantiles coincide.
    """
    guide = kept.levelled(len(even))
    guide = guide.mirrored() if even[0] == -even[-1] else guide
    quantiles = np.clip(guide.quantiles(np.linspace(0, 1, len(even))), even[0], even[-1])
    quantiles[[0, -1]] = even[[0, -1]]
    if even[0] == -even[-1]:
        quantiles = (quantiles - quantiles[::-1]) / 2
    fair = max(_FAIR_SHARE, 1.2 / len(even), kept.counts.max() / kept.counts.sum() + 0.02)

    def unfairness(peaks: Floats) -> tuple[float, ...]:
        shares = kept.shares(peaks)
        return max(round(shares.max(), 2), fair), (shares == 0).sum(), (shares < _TAIL).sum()

    tried: list[Floats] = [quantiles + (even - quantiles) / 2**k for k in range(1, 9)]
    return min(tried, key=unfairness)


def _cmeans_centres(start: Floats, kept: _Distribution) -> Floats:
    """Fuzzy c-means from a fixed start, on evenly ranked samples if there are many."""
    from skfuzzy.cluster import cmeans

    count = min(int(kept.counts.sum()), _CMEANS_SAMPLES)
    span = start[-1] - start[0]
    samples = (kept.quantiles((np.arange(count) + 0.5) / count) - start[0]) / span
    nearness = 1 / (np.subtract.outer((start - start[0]) / span, samples) ** 2 + 1e-12)
    centres, *_ = cmeans(
        samples[None], len(start), m=2, error=1e-4, maxiter=1000, init=nearness / nearness.sum(0)
    )
    return start[0] + span * np.sort(centres.ravel())  # type: ignore[no-any-return]


def _rounded(peaks: Floats) -> Floats:
    digits = math.ceil(-math.log10(np.diff(peaks).min())) + 2
    return np.array([round(peak, digits) + 0.0 for peak in peaks.tolist()])
