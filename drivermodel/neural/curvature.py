"""``J'J``, the Gauss-Newton matrix, without ever holding the Jacobian ``J``.

The derivative of output ``k`` by the weight from signal ``r`` to neuron ``i`` is
``s[k, i] * a[r]``: a sensitivity times a signal. So for one sample the entry of ``J'J`` for the
weights ``(i, r)`` and ``(j, u)`` factors into

    sum(s[k, i] * s[k, j] for k in outputs)  *  (a[r] * a[u])

and, summed over a tile of samples, the block of two layers is one matrix product of neuron pairs
with signal pairs. The outputs drop out of that product, and within one layer only unordered pairs
are needed. With a single output and a thin layer that gains nothing; there BLAS squares a few
rows of ``J`` at a time.
"""

import numpy as np
from scipy.linalg.blas import dsyrk

from drivermodel.base.arrays import Floats
from drivermodel.base.kernel import kernel, subkernel, view
from drivermodel.base.lanes import WIDE, load, matrix_in, store, zeros
from drivermodel.neural.layout import (
    TILE,
    Layout,
    inputs_of,
    outputs_of,
    scratch_size,
    signal_count,
    tile_in,
    weights_in,
)
from drivermodel.neural.pairing import Plan, Records, plan_for
from drivermodel.neural.passes import Batch, backward, forward, load_emphasis, padded
from drivermodel.neural.products import add_dots

# Pairs multiplied at a time: the neurons' stay in the first cache, the signals' in the second.
_NEURON_PAIRS, _SIGNAL_PAIRS = 24, 252
_PAIR_COST = 4  # forming a pair's row takes about as long as this many multiply-adds with it
_JACOBIAN_TILES = 4
# Multiply-adds in one kernel call, between which Ctrl-C is heard.
_WORK_PER_CALL = 1e9


class Curvature:
    """Room for ``J'J`` of one batch. Its size does not depend on the number of samples."""

    def __init__(self, batch: Batch, weight_count: int) -> None:
        self._batch, self._plan = batch, plan_for(batch.layout.tobytes())
        self._matrix = np.zeros((weight_count, weight_count))
        self._scratch = np.empty(_scratch_size(batch.layout))
        self._sums = np.empty(self._plan.sum_count)
        pairs = len(self._plan.neuron_pairs) + len(self._plan.signal_pairs)
        work = len(self._sums) + _PAIR_COST * pairs
        self._in_blocks = batch.t.shape[1] > 1 or work < self._matrix.size / 2

    def at(self, weights: Floats) -> Floats:
        """``J'J`` in the upper triangle of a matrix that the next call overwrites."""
        if self._in_blocks:
            self._sum_blocks(weights)
        else:
            self._square_jacobian(weights)
        return self._matrix

    def _sum_blocks(self, weights: Floats) -> None:
        batch, plan, sums = self._batch, self._plan, self._sums
        sums.fill(0.0)
        step = TILE * max(1, int(_WORK_PER_CALL / (TILE * len(sums))))
        for start in range(0, len(batch.x), step):
            stop = min(start + step, len(batch.x))
            _add_blocks(batch, weights, start, stop, plan, self._scratch, sums)
        _spread_blocks(plan, sums, self._matrix.ravel())

    def _square_jacobian(self, weights: Floats) -> None:
        batch, step = self._batch, _JACOBIAN_TILES * TILE
        room = np.empty(len(weights) * min(step, padded(len(batch.x))))
        for start in range(0, len(batch.x), step):
            count = padded(min(step, len(batch.x) - start))
            columns = room[: len(weights) * count].reshape(-1, count)
            _fill_jacobian(batch, weights, start, self._scratch, columns)
            kept = float(start > 0)
            dsyrk(1.0, columns.T, beta=kept, c=self._matrix.T, trans=1, lower=1, overwrite_c=1)


def _scratch_size(layout: Layout) -> int:
    sheets = 1 + int(layout[-1]["neurons"])
    return scratch_size(sheets * int(signal_count(layout)) + _NEURON_PAIRS + _SIGNAL_PAIRS)


def curvature_bytes(layout: Layout) -> int:
    """About how much memory ``J'J``, its blocks, its factor and the scratch rows take."""
    return 8 * (5 * weights_in(layout) ** 2 // 2 + _scratch_size(layout))


@view
def _sheet(batch: Batch, tile: Floats, number: int) -> Floats:
    rows = signal_count(batch.layout)
    return matrix_in(tile, number * rows * TILE, rows, TILE)


@subkernel
def _sensitivities(batch: Batch, weights: Floats, start: int, tile: Floats) -> int:
    """Fill the sheets for the samples from ``start`` on, and return the width in use."""
    layout, x = batch.layout, batch.x[start : start + TILE]
    signals, width = _sheet(batch, tile, 0), padded(len(x))
    forward(layout, weights, x, signals)
    for k in range(layout[-1]["neurons"]):
        deltas = _sheet(batch, tile, 1 + k)
        seeds = outputs_of(layout[-1], deltas)
        for i in range(len(seeds)):
            for n in range(0, width, WIDE):
                store(seeds, i, n, zeros(WIDE))
        load_emphasis(batch.emphasis[start:], len(x), seeds[k:])  # 1 for output k, 0 for the rest
        backward(layout, weights, signals, deltas, width)
    return width


@kernel
def _fill_jacobian(batch: Batch, weights: Floats, start: int, scratch: Floats, out: Floats) -> None:
    """``J'`` of a single output, for the samples from ``start`` on."""
    tile = tile_in(scratch)
    for offset in range(0, out.shape[1], TILE):
        width = _sensitivities(batch, weights, start + offset, tile)
        for layer in batch.layout:
            signals = inputs_of(layer, tile)
            deltas = outputs_of(layer, _sheet(batch, tile, 1))
            for i in range(len(deltas)):
                for r in range(len(signals)):
                    row = layer["first_weight"] + i * len(signals) + r
                    for n in range(0, width, WIDE):
                        slope = load(deltas, i, n, WIDE) * load(signals, r, n, WIDE)
                        store(out, row, offset + n, slope)


@subkernel
def _pair_products(tile: Floats, sheet_rows: int, pairs: Records, out: Floats, width: int) -> None:
    """A row of ``out`` for each pair: the product of its two rows, summed over its sheets."""
    for p in range(len(pairs)):
        row, other_row = pairs[p]["row"], pairs[p]["other_row"]
        first, end = pairs[p]["first_sheet"] * sheet_rows, pairs[p]["end_sheet"] * sheet_rows
        for n in range(0, width, WIDE):
            product, top = zeros(WIDE), first
            while top < end:
                product += load(tile, top + row, n, WIDE) * load(tile, top + other_row, n, WIDE)
                top += sheet_rows
            store(out, p, n, product)


@kernel
def _add_blocks(
    batch: Batch, weights: Floats, start: int, stop: int, plan: Plan, scratch: Floats, sums: Floats
) -> None:
    """Add the samples from ``start`` to ``stop`` to the sums of every block."""
    tile, sheet_rows = tile_in(scratch), signal_count(batch.layout)
    neuron_products = tile[-_NEURON_PAIRS - _SIGNAL_PAIRS : -_SIGNAL_PAIRS]  # below the sheets
    signal_products = tile[-_SIGNAL_PAIRS:]
    for first in range(start, stop, TILE):
        width = _sensitivities(batch, weights, first, tile)
        for block in plan.blocks:
            neurons, signals, table = _parts_of(block, plan, sums)
            for s in range(0, len(signals), _SIGNAL_PAIRS):
                across = signals[s : s + _SIGNAL_PAIRS]
                _pair_products(tile, sheet_rows, across, signal_products, width)
                for n in range(0, len(neurons), _NEURON_PAIRS):
                    down = neurons[n : n + _NEURON_PAIRS]
                    _pair_products(tile, sheet_rows, down, neuron_products, width)
                    # table[n:, s:], whose rows stay as far apart as those of the table
                    part = matrix_in(table, n * len(signals) + s, len(down), len(signals))
                    left, right = neuron_products[: len(down)], signal_products[: len(across)]
                    add_dots(left, right, part, width)


@view
def _parts_of(block: np.void, plan: Plan, sums: Floats) -> tuple[Records, Records, Floats]:
    """A block's neuron pairs, its signal pairs, and its sums as a table of one by the other."""
    neurons = plan.neuron_pairs[block["neurons"] : block["neurons_end"]]
    signals = plan.signal_pairs[block["signals"] : block["signals_end"]]
    return neurons, signals, matrix_in(sums, block["sums"], len(neurons), len(signals))


@kernel
def _spread_blocks(plan: Plan, sums: Floats, flat: Floats) -> None:
    """Put each sum in its places in ``J'J``. An unsigned index spares the test for a minus."""
    for block in plan.blocks:
        neurons, signals, table = _parts_of(block, plan, sums)
        for n in range(len(neurons)):
            corner = neurons[n]["place"]
            for s in range(len(signals)):
                flat[np.uint64(corner + signals[s]["place"])] = table[n, s]
                flat[np.uint64(corner + signals[s]["swapped_place"])] = table[n, s]
