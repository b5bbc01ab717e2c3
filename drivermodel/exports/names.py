"""Users' names, made fit for code."""

import re
import unicodedata

from drivermodel.base.files import file_stem

# On the include path, a header of one of these names would hide the C library's.
_C_HEADERS = re.compile(
    r"(?i)assert|complex|ctype|errno|features|fenv|float|inttypes|iso646|limits|locale|math|setjmp"
    r"|signal|std(arg|bool|def|int|io|lib)|strings?|tgmath|time|wchar|wctype"
)
# MATLAB keeps 63 characters of a name, and "_memberships" follows.
_MAX_NAME = 50


def identifier(text: str) -> str:
    """A user's name as one that C, MATLAB and every file system take.

    >>> [identifier(name) for name in ("de/dt", "2nd", "Δψ", "Längs", "车速", "math")]
    ['de_dt', 'x2nd', 'deltapsi', 'Langs', 'x8f66901f', 'math_']
    """
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    # The last word of a letter's Unicode name spells it; that of an ideograph is its number.
    spelt = (
        c if c.isascii() else re.split("[ -]", unicodedata.name(c, "_"))[-1].lower()
        for c in file_stem(plain)
    )
    word = file_stem("".join(spelt))
    word = ("x" + word if word[0].isdigit() else word)[:_MAX_NAME]
    return word + "_" if _C_HEADERS.fullmatch(word) else word


def printable(text: str) -> str:
    r"""Text on one line, with Python's escapes for the characters that cannot be seen.

    >>> print(printable("车速\n"))
    车速\n
    """
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
