"""Where the terms of a variable belong, judged from a signal's values.

There are three steps. Spikes and error codes are set aside. What is left gives a range with round
ends, and even peaks across it. The peaks then move toward where the values are dense.
"""

import math
import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drivermodel.base.arrays import Floats, as_floats
from drivermodel.base.columns import columns_of
from drivermodel.base.errors import InputError, InputWarning, require_choice, require_count
from drivermodel.base.signal import Signal

METHODS = ("quantile", "even", "cmeans")
MAX_TERMS_FROM_DATA = 100

# The range
_TAIL = 0.005  # the share of the values, at each end, that has no say in the range
_SECOND_SIDE = 0.2  # a signal is two-sided if its shorter side is this share of its longer one
_FEWEST_STEPS = 20  # the ends are rounded to a power of ten that fits this often into the range
_NEAR_ZERO = 0.01  # an end that is this share of the range from zero becomes zero

# Outliers
_CORE = (0.1, 0.9)  # between these quantiles lie values that are surely genuine
_MANOEUVRE_SHARE, _MANOEUVRE_SAMPLES = 0.01, 10  # the least time that a manoeuvre lasts
_SMOOTH_STEP = 0.1  # a genuine step covers less than this share of the way back to the middle
_MANY_LEVELS = 20  # among fewer different values, such as speed limits, wide gaps are usual
_CODE_SPANS = 2.5  # a sure error code lies this many spans of the other values beyond them
_LARGEST = 1e150  # the product or the quotient of two values within this cannot overflow

# The peaks
_FAIR_SHARE = 0.4  # the most samples that one term should win
_MOST_HALVINGS = 8  # of the way from the even peaks to the quantiles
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
            f"{terms} terms; ask for fewer with `terms=`, or set `method=` to even"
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


def error_codes(values: Floats) -> Floats:
    """The values that stand alone, so far beyond all others that they cannot be measurements.

    >>> error_codes(np.array([*range(50), -9999, -9999, 65535, 90.0])).tolist()
    [-9999.0, 65535.0]
    """
    levels = np.unique(values)
    levels = levels[np.isfinite(levels)]
    if len(levels) < 3 or (is_lonely := _is_lonely(levels)).all():
        return levels[:0]
    low, high = levels[~is_lonely][[0, -1]].tolist()
    reach = (high - low) * _CODE_SPANS * max(1, 2 * _MANY_LEVELS / len(levels))
    return np.asarray(levels[is_lonely & ((levels < low - reach) | (levels > high + reach))])


def _ordinary(signal: Signal) -> Floats:
    """The values without gaps, and within bounds that no sum or quotient of them overflows."""
    values = signal.values[np.abs(signal.values) < _LARGEST]
    return np.where(np.abs(values) < 1 / _LARGEST, 0.0, values)


def _distribution(signal: Signal) -> _Distribution:
    values, counts = np.unique(_ordinary(signal), return_counts=True)
    if len(values) < 2:
        cause = f"is constant at {values[0]:g}" if len(values) else "has no values"
        raise InputError(f'"{signal.name}" {cause}, so it gives no range for a variable')
    return _Distribution(values, counts.astype(float))


def _without_outliers(signal: Signal, found: _Distribution, terms: int) -> _Distribution:
    """Drop what lies far from the bulk, unless the signal stays there and keeps moving.

    A step steer does. A spike does not stay, and an error code such as -9999 does not move.
    Only at 0, where a car is parked, may a signal stand still.
    """
    low, high = _bulk(_codes_counted_once(found), terms)
    values = _ordinary(signal)
    is_far = (values[1:] < low) | (values[1:] > high)
    far, steps = values[1:][is_far], np.abs(np.diff(values))[is_far]
    is_smooth = steps < _SMOOTH_STEP * np.abs(far - (low + high) / 2)
    visited = far[is_smooth & ((steps > 0) | (far == 0))]
    if len(visited) >= max(_MANOEUVRE_SHARE * len(values), _MANOEUVRE_SAMPLES):
        first, last = np.quantile(visited, [0.02, 0.98])  # two spikes may follow each other
        low, high = min(low, first), max(high, last)
        low, high = low - (high - low) / 2, high + (high - low) / 2  # room for an overshoot
    return found.within(low, high)


def _codes_counted_once(found: _Distribution) -> _Distribution:
    """A value with no other anywhere near is judged as one spike, however often it occurs."""
    return _Distribution(found.values, np.where(_is_lonely(found.values), 1.0, found.counts))


def _is_lonely(values: Floats) -> NDArray[np.bool_]:
    """Which of these rising values have no other anywhere near. A parked car's 0 never counts."""
    outer = max(1, int(_CORE[0] * len(values)))
    near = (values[-1 - outer] - values[outer]) * max(1, _MANY_LEVELS / len(values))
    is_wide = np.concatenate([[True], np.diff(values) > near, [True]])
    return np.asarray(is_wide[:-1] & is_wide[1:] & (values != 0) & bool(near > 0))


def _bulk(found: _Distribution, terms: int) -> tuple[float, float]:
    """Ends that stop at a void wider than all that lies before it, or far past the tails.

    The bends of a mostly straight drive are rare too, but the signal passes through every value
    on its way to them.
    """
    values, levelled = found.values, found.levelled(terms)
    first, last = np.searchsorted(values, levelled.quantiles(_CORE))
    if len(values) <= terms or first == last:
        return values[0], values[-1]
    upward = _before_void(values[last:], values[first])
    downward = -_before_void(-values[first::-1], -values[last])
    joined = levelled.within(downward, upward)
    low, high = joined.quantiles([_TAIL, 1 - _TAIL])
    margin = high - low
    return max(low - margin, downward), min(high + margin, upward)


def _before_void(rising: Floats, origin: float) -> float:
    """The last value before a step that is longer than the whole way from ``origin``."""
    is_last = np.append(np.diff(rising) > rising[:-1] - origin, True)
    return float(rising[is_last.argmax()])


def _even_peaks(kept: _Distribution, terms: int, tail: float) -> Floats:
    low, high = _range(kept.levelled(terms), tail)
    peaks = np.linspace(low, high, terms)
    return (peaks - peaks[::-1]) / 2 if low == -high else peaks


def _quantile_peaks(kept: _Distribution, terms: int) -> Floats:
    """If an outer term would never win, the range leaves out twice or four times the tail."""
    tried = (_toward_quantiles(_even_peaks(kept, terms, k * _TAIL), kept) for k in (1, 2, 4))
    return min(tried, key=lambda peaks: np.count_nonzero(kept.shares(peaks) == 0))


def _range(kept: _Distribution, tail: float) -> tuple[float, float]:
    """Round ends that take in all but the tails: opposite ones, if the signal has two sides."""
    left, right, low, high = kept.quantiles([_TAIL, 1 - _TAIL, tail, 1 - tail]).tolist()
    if min(-left, right) >= _SECOND_SIDE * max(-left, right):
        low, high = min(low, -high), max(high, -low)
    span = high - low
    digits = math.ceil(-math.log10(span / _FEWEST_STEPS))
    step = 10.0**-digits
    low, high = (0.0 if abs(end) < _NEAR_ZERO * span else end for end in (low, high))
    slack = 1e-9  # so that an end which is round already stays
    outward = math.floor(low / step + slack), math.ceil(high / step - slack)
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
    # Two terms cannot both keep to the fair share, nor can the term that has a very common value.
    equal_share, commonest = 1 / len(even), kept.counts.max() / kept.counts.sum()
    fair = max(_FAIR_SHARE, 1.2 * equal_share, commonest + 0.02)  # each with a little room

    def unfairness(peaks: Floats) -> tuple[float, ...]:
        """The largest share in whole percent, then the unused terms, then the barely used."""
        shares = kept.shares(peaks)
        return max(round(shares.max(), 2), fair), (shares == 0).sum(), (shares < _TAIL).sum()

    halvings = range(1, _MOST_HALVINGS + 1)
    tried: list[Floats] = [quantiles + (even - quantiles) / 2**k for k in halvings]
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
    """To about a hundredth of the narrowest gap, so that a variable file is easy to read."""
    digits = math.ceil(-math.log10(np.diff(peaks).min())) + 2
    return np.array([round(peak, digits) + 0.0 for peak in peaks.tolist()])
