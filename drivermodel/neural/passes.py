"""The forward and the backward pass, one tile of samples at a time, for every shape of net."""

import math
from typing import NamedTuple

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.kernel import inline, kernel, subkernel
from drivermodel.base.lanes import WIDE, load, load_columns, matrix_in, store, total, zeros
from drivermodel.neural.layout import (
    TILE,
    Layout,
    inputs_of,
    outputs_of,
    signal_count,
    tile_in,
    weights_of,
)
from drivermodel.neural.products import add_dots, multiply
from drivermodel.neural.transfer import activate, scale_by_slope


class Batch(NamedTuple):
    """Samples, and the room to pass them through a net."""

    layout: Layout
    x: Floats
    t: Floats
    emphasis: Floats  # a factor on each sample's errors; empty if all count alike
    scratch: Floats  # for the signals, the deltas, and one row of emphasis


@inline
def padded(count: int) -> int:
    """The columns that kernels work through for ``count`` samples."""
    return (count + WIDE - 1) // WIDE * WIDE


@subkernel
def _transpose_into(tile: Floats, samples: Floats) -> None:
    count = len(samples)
    blocked = count - count % WIDE if len(tile) > 1 else 0
    for n in range(0, blocked, WIDE):
        for pair in range(0, len(tile), 2):
            i = min(pair, len(tile) - 2)
            first, second = load_columns(samples, n, i, WIDE)
            store(tile, i, n, first)
            store(tile, i + 1, n, second)
    if blocked < count:
        for i in range(len(tile)):
            store(tile, i, padded(count) - WIDE, zeros(WIDE))
            for n in range(np.uint64(blocked), np.uint64(count)):
                tile[i, n] = samples[n, i]


@subkernel
def forward(layout: Layout, weights: Floats, x: Floats, signals: Floats) -> None:
    """Fill the tile ``signals`` from the samples ``x``."""
    width = padded(len(x))
    _transpose_into(signals[1 : 1 + x.shape[1]], x)
    for layer in layout:
        for n in range(0, width, WIDE):
            store(signals, layer["reads_from"], n, zeros(WIDE) + 1.0)
        outputs = outputs_of(layer, signals)
        multiply(weights_of(layer, weights), 0, inputs_of(layer, signals), outputs, width, False)
        activate(layer["transfer"], outputs, width)


@subkernel
def backward(layout: Layout, weights: Floats, signals: Floats, deltas: Floats, width: int) -> None:
    """From derivatives by the outputs, in ``deltas``, find those by every neuron's net input."""
    for k in range(len(layout) - 1, -1, -1):
        layer = layout[k]
        own = outputs_of(layer, deltas)
        scale_by_slope(layer["transfer"], outputs_of(layer, signals), own, width)
        first = max(layer["reads_from"] + 1, layout[0]["writes_to"])  # no ones, and no inputs
        earlier = deltas[first : layer["reads_from"] + layer["fan_in"]]
        shared = layer["reads_from"] == 0 and k < len(layout) - 1  # later layers wrote there too
        multiply(
            weights_of(layer, weights).T, first - layer["reads_from"], own, earlier, width, shared
        )


@subkernel
def load_emphasis(emphasis: Floats, count: int, row: Floats) -> None:
    """Each sample's emphasis, and 0 for the padding, which so drops out of every sum."""
    for n in range(count):
        row[0, n] = emphasis[n] if len(emphasis) else 1.0
    for n in range(count, padded(count)):
        row[0, n] = 0.0


@subkernel
def _compare(outputs: Floats, t: Floats, emphasis: Floats, deltas: Floats) -> float:
    """The sum of squared errors; ``deltas`` gets half its derivatives by the outputs."""
    _transpose_into(deltas, t)
    squares = zeros(WIDE)
    for i in range(len(outputs)):
        for n in range(0, padded(len(t)), WIDE):
            factor = load(emphasis, 0, n, WIDE)
            error = factor * (load(outputs, i, n, WIDE) - load(deltas, i, n, WIDE))
            squares += error * error
            store(deltas, i, n, factor * error)
    return total(squares)  # type: ignore[no-any-return]


@kernel
def measure_loss(batch: Batch, weights: Floats, scale: float, gradient: Floats) -> float:
    """``scale`` times the sum of squared errors. It fills ``gradient``, unless that is empty."""
    layout, rows, tile = batch.layout, signal_count(batch.layout), tile_in(batch.scratch)
    signals, deltas, emphasis = tile[:rows], tile[rows : 2 * rows], tile[2 * rows :]
    for k in range(len(gradient)):
        gradient[k] = 0.0
    squares = 0.0
    for start in range(0, len(batch.x), TILE):
        x, t = batch.x[start : start + TILE], batch.t[start : start + TILE]
        forward(layout, weights, x, signals)
        load_emphasis(batch.emphasis[start:], len(x), emphasis)
        last = layout[-1]
        squares += _compare(outputs_of(last, signals), t, emphasis, outputs_of(last, deltas))
        if len(gradient):
            width = padded(len(x))
            backward(layout, weights, signals, deltas, width)
            for layer in layout:
                slopes = weights_of(layer, gradient)
                add_dots(outputs_of(layer, deltas), inputs_of(layer, signals), slopes, width)
    for k in range(len(gradient)):
        gradient[k] *= 2 * scale
    return scale * squares


@kernel
def predict(
    layout: Layout, weights: Floats, x: Floats, clamp: Floats, scratch: Floats, out: Floats
) -> None:
    """Fill ``out`` with the outputs for ``x``.

    ``clamp`` is empty, or ``low, high``: inputs are then held within them and scaled to [0, 1],
    and outputs are held within [0, 1]. Doing that here saves a mapping four passes over memory.
    """
    tile = tile_in(scratch)
    signals, outputs = tile, outputs_of(layout[-1], tile)
    for start in range(0, len(x), TILE):
        samples, results = x[start : start + TILE], out[start : start + TILE]
        if len(clamp):
            scaled = matrix_in(tile[-1], 0, len(samples), 1)
            for n in range(len(samples)):
                scaled[n, 0] = (_held(samples[n, 0], clamp[0], clamp[1]) - clamp[0]) / (
                    clamp[1] - clamp[0]
                )
            samples = scaled
        forward(layout, weights, samples, signals)
        low, high = (0.0, 1.0) if len(clamp) else (-math.inf, math.inf)
        for n in range(len(results)):
            for i in range(len(outputs)):
                results[n, i] = _held(outputs[i, n], low, high)


@inline
def _held(value: float, low: float, high: float) -> float:
    """``value`` within the limits; NaN stays NaN."""
    value = low if value < low else value
    return high if value > high else value
