"""Units: the ways that loggers write them, the one way that we do, and conversion.

A unit is a word, or a word over a word that may be squared. The vocabulary is closed, because
a general parser reads ``Grad/s`` as 1e9 rad/s, ``g`` as grams, and ``Hz`` as rad/s.
"""

import math
import re
import unicodedata
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError


class _Word(NamedTuple):
    size: float | Fraction  # in SI units
    dimension: str  # base quantities: Length, Time, Angle, Force, ...; small letters divide
    spellings: str
    zero: float = 0.0


_WORDS = {
    "s": _Word(1, "T", "sec secs second seconds sek 秒"),
    "ms": _Word(1e-3, "T", "msec millisecond milliseconds 毫秒"),
    "us": _Word(1e-6, "T", "μs usec microseconds 微秒"),
    "ns": _Word(1e-9, "T", "nsec nanoseconds"),
    "min": _Word(60, "T", "minute minutes 分 分钟"),
    "h": _Word(3600, "T", "hr hour hours std 时 小时"),
    "m": _Word(1, "L", "meter meters metre metres 米"),
    "mm": _Word(1e-3, "L", "毫米"),
    "cm": _Word(1e-2, "L", "厘米"),
    "km": _Word(1e3, "L", "kilometer kilometers kilometre kilometres 千米 公里"),
    "in": _Word(0.0254, "L", "inch inches"),
    "ft": _Word(0.3048, "L", "foot feet"),
    "mi": _Word(1609.344, "L", "mile miles"),
    "rad": _Word(1, "A", "radian radians 弧度"),
    "mrad": _Word(1e-3, "A", ""),
    "deg": _Word(math.pi / 180, "A", "° degs degree degrees grad 度"),
    "mdeg": _Word(math.pi / 180e3, "A", ""),
    "rev": _Word(2 * math.pi, "A", "转"),
    "rpm": _Word(math.pi / 30, "At", "rev/min r/min u/min 1/min"),
    "mph": _Word(0.44704, "Lt", "mi/h"),
    "kn": _Word(1852 / 3600, "Lt", "kt kts knot knots"),
    "g": _Word(9.80665, "Ltt", "g's gs gravity"),
    "mg": _Word(9.80665e-3, "Ltt", ""),
    "Hz": _Word(1, "t", ""),
    "N": _Word(1, "F", "牛"),
    "kN": _Word(1e3, "F", ""),
    "lbf": _Word(4.4482216152605, "F", ""),
    "Nm": _Word(1, "FL", "n*m n.m n·m n-m 牛米"),
    "W": _Word(1, "FLt", ""),
    "kW": _Word(1e3, "FLt", ""),
    "Pa": _Word(1, "Fll", ""),
    "hPa": _Word(1e2, "Fll", "mbar"),
    "kPa": _Word(1e3, "Fll", ""),
    "MPa": _Word(1e6, "Fll", ""),
    "bar": _Word(1e5, "Fll", ""),
    "psi": _Word(6894.757293168362, "Fll", ""),
    "kg": _Word(1, "M", ""),
    "V": _Word(1, "V", "volt volts"),
    "mV": _Word(1e-3, "V", ""),
    "A": _Word(1, "I", "amp amps"),
    "mA": _Word(1e-3, "I", ""),
    "K": _Word(1, "K", "kelvin"),
    "degC": _Word(1, "K", "°c celsius", 273.15),
    "degF": _Word(5 / 9, "K", "°f fahrenheit", 459.67 * 5 / 9),
    "%": _Word(0.01, "", "pct percent"),
}
_CONTRACTIONS = {
    "deg/s": "dps degps degsec d/s",
    "mdeg/s": "mdps",
    "rad/s": "radps radsec",
    "km/h": "kmh kph kmph",
    "m/s": "mps",
    "m/s^2": "mps2 mpss mss ms2",
    "deg/s^2": "dps2 degps2",
    "rad/s^2": "radps2",
}
_SPELT = {
    spelling: unit
    for unit, spellings in ({u: w.spellings for u, w in _WORDS.items()} | _CONTRACTIONS).items()
    for spelling in [unit.lower(), *spellings.split()]
} | {"kn": "kn", "1": "1"}
_REWRITES = (
    (r"\(([^()/]+)\)(?=.)|(?<=[/·])\(([^()/]+)\)", r"\1\2"),  # (°)/s
    (r"(?<=\w)[ _](per|pro|p)[ _](?=\w)|每", "/"),
    (r"[ *·.]*(s|h|min|m)\^?-1$", r"/\1"),  # rad s^-1
    (r"[ *·.]*s\^?-2$", "/s2"),
    (r"\s+", ""),
    (r"(/\w+)\1$", r"\g<1>2"),  # m/s/s
    (r"(\^|\*\*)(?=\d)", ""),
)


def known(text: str) -> str | None:
    """Our spelling of a unit, or ``None`` if ``text`` is not one that we can convert.

    >>> [known(text) for text in ("Grad/s", "度/秒", "m/s²", "kmh", "left")]
    ['deg/s', 'deg/s', 'm/s^2', 'km/h', None]
    """
    text = unicodedata.normalize("NFKC", re.sub("[º˚]", "°", text)).strip().replace("−", "-")
    if text in _WORDS:
        return text
    if len(text) > 40:
        return None
    is_kilonewton = text.startswith(("kN", "KN/"))  # and not knots
    text = text.lower()
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    if text in _SPELT and text != "1":
        return _SPELT[text]
    ratio = re.fullmatch(r"([^/]+)/([^/\d]+)([23]?)", text)
    if not ratio or ratio[1] not in _SPELT or _SPELT.get(ratio[2]) not in _WORDS:
        return None
    above = "kN" if is_kilonewton and ratio[1] == "kn" else _SPELT[ratio[1]]
    unit = f"{above}/{_SPELT[ratio[2]]}" + (ratio[3] and f"^{ratio[3]}")
    return _SPELT.get(unit, unit) if unit.count("/") == 1 else None


def spell(text: str) -> str:
    """Our spelling of a unit. One that we do not know stays as it was written."""
    return known(text) or text.strip()


def with_unit(name: str, unit: str | None) -> str:
    """A name as it heads a column or an axis."""
    return f"{name} ({unit})" if unit else name


def convert(values: Floats, source: str, target: str) -> Floats:
    """``values`` in the unit ``target``; the same array if both spell one unit."""
    source, target = spell(source), spell(target)
    if source == target:
        return values
    old, new = measure(source), measure(target)
    if old.dimension != new.dimension:
        raise InputError(f"{source} cannot be converted to {target}")
    return values * float(old.size / new.size) + (old.zero - new.zero) / new.size


def measure(unit: str) -> _Word:
    """A unit's size, and its dimension in a form that can be compared."""
    if known(unit) is None:
        raise InputError(f'the unit "{unit}" is not one that can be converted')
    above, _, rest = unit.partition("/")
    below, _, power = rest.partition("^")
    one = _Word(1, "", "")
    top, bottom, times = _WORDS.get(above, one), _WORDS.get(below, one), int(power or 1)
    letters = top.dimension + bottom.dimension.swapcase() * times
    left = Counter(letters) - Counter(letters.swapcase())
    zero = 0.0 if below else top.zero
    size = Fraction(top.size) / Fraction(bottom.size) ** times  # so that 1 m/s is 3.6 km/h exactly
    return _Word(size, "".join(sorted(left.elements())), "", zero)
