"""Rows of delimited text: how they split into cells, and what each cell holds."""

import enum
import functools
import math
import re
import unicodedata
from collections.abc import Iterator

from drivermodel.base.units import known

GAPS = frozenset({
    "nan", "-nan", "na", "n/a", "n.a.", "#n/a", "#nv", "<na>", "null", "none", "-", "--", "?",
    "inf", "+inf", "-inf", "infinity", "-infinity", "1.#qnan", "-1.#ind", "1.#inf", "-1.#inf",
    "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#wert!", "#zahl!",
})  # fmt: skip
TRUTH = {"true": 1.0, "false": 0.0}
OTHER_MARK = {".": ",", ",": "."}

_NUMBERS = {
    mark: re.compile(
        rf"[-+]?(([0-9]+|[1-9][0-9]{{0,2}}([{other}'][0-9]{{3}})+)([{mark}][0-9]*)?|[{mark}][0-9]+)"
        r"(e[-+]?[0-9]+)?"
    )
    for mark, other in OTHER_MARK.items()
}
_PLAIN = str.maketrans("−–’\xa0\u202f", "--'''")  # typeset minus signs and marks of thousands
_ONE_DIGIT = str.maketrans("23456789", "1" * 8)  # so that few patterns stand for all numbers
_QUOTED = r'"((?:[^"]|""){0,10000}+)"'


class Kind(enum.Enum):
    EMPTY = enum.auto()
    GAP = enum.auto()  # such as NaN
    NUMBER = enum.auto()
    STAMP = enum.auto()  # starts as a number does, but is none: a time, a date, 0x1F
    WORD = enum.auto()


class Row:
    """The cells of the row that starts on a given line."""

    def __init__(self, text: str, separator: str, line: int) -> None:
        self.text, self.line, self.is_ended = text.strip(), line, text.endswith("\n")
        self.cells = split(text, separator)
        self.filled = [column for column, cell in enumerate(self.cells) if cell]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @functools.cached_property
    def kinds(self) -> list[Kind]:
        return [kind(cell) for cell in self.cells]

    @functools.cached_property
    def numbers(self) -> int:
        return self.kinds.count(Kind.NUMBER)

    @property
    def is_comment(self) -> bool:
        return self.text.lstrip('"').startswith(("#", "%", "//")) and self.kinds[0] is Kind.WORD


def rows_of(text: str, separator: str, line: int = 1) -> Iterator[Row]:
    """The rows of a text. A line break within a quoted cell does not end one."""
    quoted_cell = rf"(?<![^{separator}\n]) *+{_QUOTED} *(?![^{separator}\r\n])"
    for found in re.finditer(rf"(?:{quoted_cell}|.)+\n?|\n" if '"' in text else r".+\n?|\n", text):
        yield Row(found[0], separator, line)
        line += found[0].count("\n")


def split(row: str, separator: str) -> list[str]:
    """The cells of a row, without quotes and padding. A space stands for any run of blanks.

    >>> split('1, "a ""b"", c",', ","), split(" 1  2 ", " ")
    (['1', 'a "b", c', ''], ['1', '2'])
    """
    row = row.rstrip("\r\n")
    if separator == " ":
        found = re.findall(rf"{_QUOTED}(?![^ \t])|([^ \t]+)", row)
    elif '"' in row:
        found = re.findall(rf"(?: *+{_QUOTED} *|([^{separator}]*))[{separator}]", row + separator)
    else:
        return [cell.strip() for cell in row.split(separator)]
    return [(inside.replace('""', '"') or bare).strip() for inside, bare in found]


def number(cell: str, mark: str) -> float:
    """The value of a cell whose decimal mark is ``mark``, or NaN.

    >>> number("−1.234,5", ","), number("1,5", "."), number("TRUE", ".")
    (-1234.5, nan, 1.0)
    """
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell.translate(_PLAIN))
    text = text.lower().replace("d", "e")  # Fortran's exponent
    if not _NUMBERS[mark].fullmatch(text):
        return TRUTH.get(cell.lower(), math.nan)
    return float(text.replace(OTHER_MARK[mark], "").replace("'", "").replace(",", "."))


def unit_in(cell: str) -> str:
    """The unit after a number, as in ``30km/h``, with any space before it."""
    found = re.fullmatch(r"[-+]?[\d.,]*\d(\s?[^\d\s.,:-][^,;\s]*)", cell)
    return found[1] if found and known(found[1]) else ""


def marks(cell: str) -> str:
    """The decimal marks with which a cell is a number: one, both (``12`` or ``1,234``) or none."""
    return _marks(cell.translate(_ONE_DIGIT)) or _marks(cell.removesuffix(unit_in(cell)))


@functools.lru_cache(4096)
def _marks(pattern: str) -> str:
    return "".join(mark for mark in OTHER_MARK if not math.isnan(number(pattern, mark)))


def kind(cell: str) -> Kind:
    if not cell or cell.lower() in GAPS:
        return Kind.GAP if cell else Kind.EMPTY
    if marks(cell):
        return Kind.NUMBER
    return Kind.STAMP if re.match(r"[-+(]?\.?\d(?!/[a-z])", cell) else Kind.WORD
