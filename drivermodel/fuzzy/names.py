"""The customary names of terms, and names that can be told apart."""

from collections.abc import Iterable

_SIZES = {1: [""], 2: ["S", "B"], 3: ["S", "M", "B"], 4: ["S", "M", "B", "VB"]}
_LEVELS = {
    2: ["L", "H"],
    3: ["L", "M", "H"],
    4: ["VL", "L", "H", "VH"],
    5: ["VL", "L", "M", "H", "VH"],
    6: ["VL", "L", "ML", "MH", "H", "VH"],
    7: ["VL", "L", "ML", "M", "MH", "H", "VH"],
}


def default_names(count: int, low: float, high: float) -> list[str]:
    """Negative big to positive big for a range about zero, else very low to very high.

    >>> default_names(5, -30, 30), default_names(3, 0, 200)
    (['NB', 'NS', 'ZE', 'PS', 'PB'], ['L', 'M', 'H'])
    """
    if abs(low + high) > (high - low) / count:  # zero would not belong to the middle term
        return _LEVELS.get(count) or [f"L{k + 1}" for k in range(count)]
    sizes = _SIZES.get(count // 2) or [str(k + 1) for k in range(count // 2)]
    middle = ["ZE"] * (count % 2)
    return [*("N" + size for size in reversed(sizes)), *middle, *("P" + size for size in sizes)]


def distinct(names: Iterable[str]) -> list[str]:
    """Names that differ: one that is empty or already taken gets its number behind it.

    >>> distinct(["a", "b", "a", ""])
    ['a', 'b', 'a_3', '_4']
    """
    taken: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        while not name or name in taken:
            name += f"_{number}"
        taken[name] = None
    return list(taken)
