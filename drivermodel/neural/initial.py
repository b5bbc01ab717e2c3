"""Initial weights."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from drivermodel.base.arrays import Floats, as_rows, require_finite
from drivermodel.base.errors import InputError, require_choice, require_count
from drivermodel.neural.transfer import TRANSFERS

INITIALISERS = ("nguyen-widrow", "uniform")


def initial_layers(
    sizes: Sequence[int],
    transfers: Sequence[str],
    cascade: bool,
    input_range: ArrayLike | None,
    init: str,
    seed: int,
) -> list[tuple[Floats, Floats]]:
    """Each layer's ``(W, b)``. ``"uniform"``, and every purelin layer, draws from (-1, 1)."""
    require_choice("initialiser", init, INITIALISERS)
    rng = np.random.default_rng(require_count("seed", seed, 0))
    ranges = _checked_ranges(input_range, sizes[0])
    layers = []
    for neurons, name in zip(sizes[1:], transfers, strict=True):
        active, limits = TRANSFERS[name].active, TRANSFERS[name].limits
        weights = rng.uniform(-1, 1, (neurons, len(ranges)))
        biases = rng.uniform(-1, 1, neurons)
        if init == "nguyen-widrow" and active:
            weights, biases = _nguyen_widrow(weights, *active, ranges)
        layers.append((weights, biases))
        outputs = np.tile(limits if np.isfinite(limits).all() else (-1.0, 1.0), (neurons, 1))
        ranges = np.vstack([ranges, outputs]) if cascade else outputs
    return layers


def _nguyen_widrow(
    directions: Floats, start: float, end: float, ranges: Floats
) -> tuple[Floats, Floats]:
    """Spread the neurons' active regions over the signals' ranges (Nguyen and Widrow 1990)."""
    neurons, signals = directions.shape
    length = 0.7 * neurons ** (1 / signals) * ((end - start) / 2)
    weights = length * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    places = np.linspace(-1, 1, neurons) if neurons > 1 else np.zeros(1)
    biases = length * places * np.sign(weights[:, 0])
    half_span = np.diff(ranges).ravel() / 2
    weights /= np.where(half_span > 0, half_span, 1.0)  # a constant input has nothing to rescale
    return weights, biases - ((weights * ranges.mean(axis=1)).sum(axis=1) - (start + end) / 2)


def _checked_ranges(input_range: ArrayLike | None, inputs: int) -> Floats:
    given = (-1, 1) if input_range is None else input_range
    ranges = require_finite("input_range", as_rows("input_range", given, 2))
    if len(ranges) not in (1, inputs) or (ranges[:, 0] > ranges[:, 1]).any():
        raise InputError(f"input_range needs a (low, high) for each of the {inputs} inputs")
    return np.broadcast_to(ranges, (inputs, 2))
