"""A column's label: the name and the unit that it holds."""

import re
import unicodedata

from drivermodel.base.units import known, spell

BRACKETS = r"\((?:[^()]|\([^()]*\))*+\)|\[[^\[\]]*\]|\{[^{}]*\}|【[^【】]*】|<[^<>]*>"
TIME_NAME = re.compile(
    r"(?i)(.*\.)?(t|tout|times?|time[ _]?stamps?|elapsed[ _]?time|zeit|时间|時間)(\{\d+\})?"
)
_NO_UNIT = re.compile(r"(?i)[-–_.?\s\d]*|n/?a|none|null|nan|no ?unit|unitless")
_LIKE_A_UNIT = re.compile(r".\S+/\S+.|\[[^A-Z\]]*[a-z]{2}.*\]")  # (l/100km), [counts]
_BEFORE_A_SUFFIX = re.compile(r"(?<=[^\s_/,:])[\s_/,:]+(?:in[ _])?|(?<=[一-鿿])(?=[a-z°]+/)")
# At the end of a name these are more often words than units: vel_N, speed_min, delta_psi.
_ALSO_WORDS = {
    "a", "bar", "degs", "grad", "gravity", "gs", "h", "in", "k", "kn", "mi", "min", "ms", "n",
    "pa", "psi", "rev", "std", "us", "v", "w", "1", "u", "r", "d",
}  # fmt: skip


def folded(name: str) -> str:
    """A name without what does not tell names apart: case, spaces and underscores."""
    return re.sub(r"[\s_.-]", "", unicodedata.normalize("NFKC", name).casefold())


def stated_unit(cell: str) -> str | None:
    """The unit in a cell that is meant for one, perhaps in brackets."""
    text = cell.strip()
    text = text[1:-1].strip() if re.fullmatch(BRACKETS, text) else text
    return None if _NO_UNIT.fullmatch(text) else spell(text)


def name_and_unit(label: str) -> tuple[str, str | None]:
    """A label's name and the unit that it states: after a bar, in brackets or as a suffix.

    >>> [name_and_unit(label) for label in ("Gier [°/s]", "ay_m_s2", "Speed (GPS)", "v_min")]
    [('Gier', 'deg/s'), ('ay', 'm/s^2'), ('Speed (GPS)', None), ('v_min', None)]
    """
    text = label.translate(str.maketrans("（）［］", "()[]"))
    text = re.sub(r"\(°\)(?=[/·])", "°", text)  # Chinese standards write (°)/s
    name, *fields = (field.strip('" ') for field in text.split("|"))
    if fields and (text.startswith('"') or known(fields[0])):
        return name, stated_unit(fields[0])
    return _in_brackets(text) or _as_suffix(text) or (label, None)


def _in_brackets(text: str) -> tuple[str, str | None] | None:
    brackets = list(re.finditer(BRACKETS, text))[::-1]
    for found in sorted(brackets, key=lambda found: not known(found[0][1:-1])):
        name = f"{text[: found.start()].rstrip()} {text[found.end() :].lstrip()}".strip(" _/,")
        unit, is_index = stated_unit(found[0]), re.search(r"\d", found[0])
        is_unit = known(unit) or _LIKE_A_UNIT.fullmatch(found[0]) if unit else not is_index
        if name and is_unit:
            return name, unit
    return None


def _as_suffix(text: str) -> tuple[str, str] | None:
    is_time = re.match(r"(?i)t\b|t_|.*(time|zeit|时间)", text)
    for gap in list(_BEFORE_A_SUFFIX.finditer(text))[-4:]:
        suffix = text[gap.end() :]
        words = re.split("[ _]", suffix.lower())
        unit = known("/".join(words)) or known(suffix)
        is_word = words[0] in _ALSO_WORDS and not (
            (words[0] == "grad" and words[1:]) or (words[0] in ("ms", "us") and is_time)
        )
        # The s of dy/s or of l_per_s is only part of a unit.
        is_part = unit == "s" and not is_time and re.search(r"(?i)(/|per.)$", text[: gap.end()])
        if unit and not is_word and not is_part:
            return text[: gap.start()], unit
    return None


def short_names(name: str) -> list[str]:
    r"""A name without the message before it, or the source or the remark after it.

    >>> short_names(r"ESP::Gyro.z\CAN:1")
    ['ESP::Gyro.z', 'Gyro.z', 'z']
    """
    bare = re.sub(rf"\s*(\\.*|\s\*.*|{BRACKETS})$", "", name)
    return [bare, *(bare[found.end() :] for found in re.finditer(r"::|[./:]", bare))]
