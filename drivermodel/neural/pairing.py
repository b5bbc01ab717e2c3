"""Which products make up ``J'J``, and where each belongs in it. ``curvature.py`` has the idea."""

import functools
import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drivermodel.base.arrays import Ints
from drivermodel.neural.layout import LAYER, Layout, weights_in

# The scratch tile is a stack of sheets, each with a row for every signal of the net. Sheet 0 holds
# the signals ``a``, and sheet ``1 + k`` holds the sensitivities ``s[k]`` of output ``k``.
_PAIR = np.dtype(
    [
        ("row", np.int64),  # the two rows of a sheet that are multiplied
        ("other_row", np.int64),
        ("first_sheet", np.int64),  # the sheets over which their product is summed
        ("end_sheet", np.int64),
        ("place", np.int64),  # in the flat J'J, an entry is at its neurons' plus its signals' place
        ("swapped_place", np.int64),  # where the same value lies for the signals (u, r)
    ]
)
# A block of two layers has a run of neuron pairs, a run of signal pairs, and a sum for each
# neuron pair with each signal pair. The fields say where those runs lie.
_BLOCK = np.dtype(
    [(name, np.int64) for name in ("neurons", "neurons_end", "signals", "signals_end", "sums")]
)
Records = NDArray[np.void]


class Plan(NamedTuple):
    blocks: Records
    neuron_pairs: Records
    signal_pairs: Records
    sum_count: int


@functools.lru_cache(maxsize=8)
def plan_for(layout_bytes: bytes) -> Plan:
    """A block for each layer with itself and with each later layer: the upper triangle."""
    layout = np.frombuffer(layout_bytes, LAYER)
    blocks, neuron_pairs, signal_pairs = [], [], []
    n = s = sums = 0
    for early, late in itertools.combinations_with_replacement(layout, 2):
        neurons, signals = _neuron_pairs(layout, early, late), _signal_pairs(layout, early, late)
        blocks.append((n, n + len(neurons), s, s + len(signals), sums))
        neuron_pairs.append(neurons)
        signal_pairs.append(signals)
        n, s, sums = n + len(neurons), s + len(signals), sums + len(neurons) * len(signals)
    return Plan(np.array(blocks, _BLOCK), np.hstack(neuron_pairs), np.hstack(signal_pairs), sums)


def _neuron_pairs(layout: Layout, early: np.void, late: np.void) -> Records:
    """Neuron ``i`` of the early layer with neuron ``j`` of the late one."""
    i, j = _index_pairs(early["neurons"], late["neurons"], unordered=early == late)
    if early == layout[-1]:  # no output depends on two different output neurons
        i, j = i[i == j], j[i == j]
    pairs = np.zeros(len(i), _PAIR)
    pairs["row"], pairs["other_row"] = early["writes_to"] + i, late["writes_to"] + j
    if late == layout[-1]:  # output neuron j moves output j only
        pairs["first_sheet"], pairs["end_sheet"] = 1 + j, 2 + j
    else:
        pairs["first_sheet"], pairs["end_sheet"] = 1, 1 + layout[-1]["neurons"]
    first_weight_of_i = early["first_weight"] + i * early["fan_in"]
    first_weight_of_j = late["first_weight"] + j * late["fan_in"]
    pairs["place"] = _flat(layout, first_weight_of_i, first_weight_of_j)
    return pairs


def _signal_pairs(layout: Layout, early: np.void, late: np.void) -> Records:
    """Signal ``r`` that the early layer reads, with signal ``u`` that the late one reads."""
    r, u = _index_pairs(early["fan_in"], late["fan_in"], unordered=early == late)
    pairs = np.zeros(len(r), _PAIR)
    pairs["row"], pairs["other_row"] = early["reads_from"] + r, late["reads_from"] + u
    pairs["first_sheet"], pairs["end_sheet"] = 0, 1
    pairs["place"] = _flat(layout, r, u)
    pairs["swapped_place"] = _flat(layout, u, r) if early == late else pairs["place"]
    return pairs


def _index_pairs(rows: int, columns: int, unordered: bool) -> tuple[Ints, ...]:
    """Every row with every column or, if the order does not matter, with those from its own on."""
    return np.triu_indices(rows, 0 if unordered else -rows, columns)


def _flat(layout: Layout, row: Ints, column: Ints) -> Ints:
    return row * weights_in(layout) + column
