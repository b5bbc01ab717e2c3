"""Cells of delimited text: how a row splits into them, and what each one holds."""

import enum
import functools
import math
import re
import unicodedata

GAPS = frozenset({
    "nan", "-nan", "na", "n/a", "n.a.", "#n/a", "#nv", "<na>", "null", "none", "-", "--", "?",
    "inf", "+inf", "-inf", "infinity", "-infinity", "1.#qnan", "-1.#ind", "1.#inf", "-1.#inf",
    "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#wert!", "#zahl!",
})  # fmt: skip
OTHER_MARK = {".": ",", ",": "."}

_NUMBERS = {
    mark: re.compile(
        rf"[-+]?(([0-9]+|[1-9][0-9]{{0,2}}([{other}'][0-9]{{3}})+)([{mark}][0-9]*)?|[{mark}][0-9]+)"
        r"(e[-+]?[0-9]+)?"
    )
    for mark, other in OTHER_MARK.items()
}
# Typeset minus signs, Fortran's exponent, and the marks that group thousands.
_PLAIN = str.maketrans("−–Ed’\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}D", "--ee'''e")
_ONE_DIGIT = str.maketrans("23456789", "1" * 8)


class Kind(enum.Enum):
    EMPTY = enum.auto()
    GAP = enum.auto()  # such as NaN
    NUMBER = enum.auto()
    STAMP = enum.auto()  # starts as a number does, but is none: a time, a date, 0x1F
    WORD = enum.auto()


def split(row: str, separator: str) -> list[str]:
    """The cells of a row, without quotes and padding. A space stands for any run of blanks.

    >>> split('1, "a ""b"", c",', ","), split(" 1  2 ", " ")
    (['1', 'a "b", c', ''], ['1', '2'])
    """
    row = row.rstrip("\r\n")
    quoted = r'"((?:[^"]|"")*+)"'
    if separator == " ":
        found = re.findall(rf"{quoted}(?![^ \t])|([^ \t]+)", row)
    elif '"' in row:
        found = re.findall(rf"(?: *+{quoted} *|([^{separator}]*))[{separator}]", row + separator)
    else:
        return [cell.strip() for cell in row.split(separator)]
    return [(inside.replace('""', '"') or bare).strip() for inside, bare in found]


def number(cell: str, mark: str) -> float:
    """The value of a cell whose decimal mark is ``mark``, or NaN.

    >>> number("−1.234,5", ","), number("1,5", ".")
    (-1234.5, nan)
    """
    text = unicodedata.normalize("NFKC", cell.translate(_PLAIN))
    if not _NUMBERS[mark].fullmatch(text):
        return math.nan
    return float(text.replace(OTHER_MARK[mark], "").replace("'", "").replace(",", "."))


def marks(cell: str) -> str:
    """The decimal marks with which a cell is a number: one, both (``12`` or ``1,234``) or none."""
    return _marks(cell.translate(_ONE_DIGIT))


@functools.lru_cache(4096)
def _marks(pattern: str) -> str:
    return "".join(mark for mark in OTHER_MARK if not math.isnan(number(pattern, mark)))


def kind(cell: str) -> Kind:
    if not cell:
        return Kind.EMPTY
    if marks(cell):
        return Kind.NUMBER
    if cell.lower() in GAPS:
        return Kind.GAP
    return Kind.STAMP if re.match(r"[-+(]?\.?\d(?!/[a-z])", cell) else Kind.WORD


class Row:
    """The cells of one row, with the kind of each."""

    def __init__(self, text: str, separator: str) -> None:
        self.text = text.strip()
        self.cells = split(text, separator)
        self.kinds = [kind(cell) for cell in self.cells]
        self.filled = [column for column, cell in enumerate(self.cells) if cell]
        self.numbers = self.kinds.count(Kind.NUMBER)
        self.is_comment = bool(self.filled) and (
            self.cells[0].startswith(("#", "%", "//")) and self.kinds[0] is Kind.WORD
        )
