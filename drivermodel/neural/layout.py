"""Where a network's weights and signals lie in the arrays that kernels work on.

The weights are one vector: layer by layer, neuron by neuron, the bias and then its weights.
The signals are the rows of a tile, ordered so that what a layer reads is one run of rows that
starts with a row of ones, for the bias::

    plain:    1, inputs, 1, layer 1, 1, layer 2, ...
    cascade:  1, inputs, layer 1, layer 2, ...
"""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from drivermodel.base.arrays import Floats
from drivermodel.base.kernel import inline, view
from drivermodel.base.lanes import matrix_in
from drivermodel.neural.transfer import TRANSFERS

#: Samples in a tile. It is a multiple of the widest lanes, and far from a power of two, at which
#: the rows would all compete for the same few cache sets.
TILE = 112
_CACHE_LINE = 8

LAYER = np.dtype(
    [
        ("transfer", np.int64),
        ("neurons", np.int64),
        ("fan_in", np.int64),  # the bias included
        ("first_weight", np.int64),
        ("reads_from", np.int64),  # its row of ones
        ("writes_to", np.int64),
    ]
)
Layout = NDArray[np.void]


def fan_ins(sizes: Sequence[int], cascade: bool) -> list[int]:
    """How many signals each layer reads."""
    return [sum(sizes[:k]) if cascade else sizes[k - 1] for k in range(1, len(sizes))]


@functools.lru_cache(maxsize=256)
def lay_out(sizes: tuple[int, ...], transfers: tuple[str, ...], cascade: bool) -> Layout:
    """One ``LAYER`` record for each layer."""
    records = []
    first_weight = reads_from = 0
    for neurons, signals, name in zip(sizes[1:], fan_ins(sizes, cascade), transfers, strict=True):
        fan_in = 1 + signals
        writes_to = reads_from + fan_in + (not cascade)
        transfer = list(TRANSFERS).index(name)
        records.append((transfer, neurons, fan_in, first_weight, reads_from, writes_to))
        first_weight += neurons * fan_in
        reads_from = 0 if cascade else writes_to - 1
    return np.array(records, dtype=LAYER)


def weights_in(layout: Layout) -> int:
    return int((layout["neurons"] * layout["fan_in"]).sum())


@inline
def signal_count(layout: Layout) -> int:
    """The rows in a tile of all signals."""
    return layout[-1]["writes_to"] + layout[-1]["neurons"]  # type: ignore[no-any-return]


def scratch_size(rows: int) -> int:
    """The length of a vector from which ``tile_in`` can cut that many rows."""
    return rows * TILE + _CACHE_LINE


@view
def tile_in(scratch: Floats) -> Floats:
    """Scratch memory as rows that start on cache lines, so that no load straddles two."""
    skip = -(np.int64(scratch.ctypes.data) // 8) % _CACHE_LINE
    return matrix_in(scratch, int(skip), (len(scratch) - _CACHE_LINE) // TILE, TILE)


@view
def weights_of(layer: np.void, vector: Floats) -> Floats:
    return matrix_in(vector, layer["first_weight"], layer["neurons"], layer["fan_in"])


@view
def inputs_of(layer: np.void, tile: Floats) -> Floats:
    return matrix_in(tile, layer["reads_from"] * TILE, layer["fan_in"], TILE)


@view
def outputs_of(layer: np.void, tile: Floats) -> Floats:
    return matrix_in(tile, layer["writes_to"] * TILE, layer["neurons"], TILE)
