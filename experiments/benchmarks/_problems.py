"""The training problems that the benchmarks share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import drivermodel as dm

Floats = NDArray[np.float64]


class Problem(NamedTuple):
    net: dm.Network
    x: Floats
    t: Floats

    def __str__(self) -> str:
        return f"{'-'.join(map(str, self.net.sizes))}, {len(self.x):,} samples"


def paper(samples: int, seed: int = 0) -> Problem:
    """The paper's net and its seven triangles."""
    x = np.linspace(0, 1, samples)
    net = dm.Network.random([1, 20, 7, 7], input_range=(0, 1), seed=seed)
    return Problem(net, x[:, None], dm.Variable.even("yaw_rate", 0, 1)(x))


def other(sizes: list[int], samples: int, transfers: list[str] | None = None) -> Problem:
    """A net of any shape, which is to imitate a random net with one more layer."""
    x = np.random.default_rng(0).uniform(-1, 1, (samples, sizes[0]))
    teacher = dm.Network.random(
        [sizes[0], 30, 30, sizes[-1]], ["tansig", "tansig", "logsig"], seed=1
    )
    return Problem(dm.Network.random(sizes, transfers), x, teacher(x))


def other_shapes() -> list[Problem]:
    """Lecture A's letter net, and odd shapes of up to about 500 weights."""
    return [
        other([35, 10, 26], 26, ["logsig", "logsig"]),
        other([35, 10, 26], 1040, ["logsig", "logsig"]),
        other([1, 5, 1], 21),
        other([3, 17, 2], 333),
        other([13, 31, 1], 2000),
        other([2, 9, 11, 13, 5], 750),
        other([6, 19, 14, 3], 5000, ["logsig", "tansig", "purelin"]),
    ]
