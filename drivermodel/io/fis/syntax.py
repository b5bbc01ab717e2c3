"""The syntax of a ``.fis`` file: sections of numbered lines, and the values in them."""

import contextlib
import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from drivermodel.base.errors import InputError
from drivermodel.io.fis.conventions import NOTE, checksum

T = TypeVar("T")

_CODE = re.compile(r"(?:'[^']*'|[^%#])*+")  # a line up to its comment
_HEADER = re.compile(r"\[\s*(\w+)\s*(\d*)\s*\]")
_TERM_KEY = re.compile(r"(?i)mf(\d+)")
_IGNORED = ("version", "disablestructuralchecks")  # they do not change a result
_OUTLIVE_EDITS = ("unit", "resolution", "delay")  # in a note; no line can contradict them
# fuzzylite's own settings, each with the value at which it changes nothing.
_NEUTRAL = {
    "enabled": "1",
    "default": "nan",
    "lockprevious": "0",
    "lockrange": "0",
    "lockvalid": "0",
}


class LineError(InputError):
    """A refusal that already names its line."""


@contextlib.contextmanager
def at_line(line: int) -> Iterator[None]:
    try:
        yield
    except LineError:
        raise
    except InputError as error:
        raise LineError(f"line {line}: {error}") from None


@dataclass
class Section:
    """The numbered lines under one header. Reading a key uses it up."""

    title: str
    start: int
    lines: list[tuple[int, str]] = field(default_factory=list)
    entries: dict[str, tuple[int, str]] = field(default_factory=dict)
    terms: list[tuple[str, int, str]] = field(default_factory=list)  # label, line and value
    note: tuple[int, str] | None = None

    def add(self, number: int, text: str) -> None:
        self.lines.append((number, text))
        if self.title != "rules":
            key, equals, value = (part.strip() for part in text.partition("="))
            if not equals:
                raise InputError(f"expected Key=value, not {text!r:.60}")
            if key.lower() in self.entries:
                raise InputError(f"{key:.60} is given twice")
            value = value.removesuffix(";").rstrip()
            if (term := _TERM_KEY.fullmatch(key)) and self.title != "system":
                self.terms.append((term[1], number, value))
            else:
                self.entries[key.lower()] = number, value

    def take_terms(self, parse: Callable[[str], T]) -> list[T]:
        """The terms by their numbers, or as they stand if those do not count from 1 up."""
        self.take_count("NumMFs", len(self.terms), "MF lines there")
        counting = {str(k + 1) for k in range(len(self.terms))}
        if {label for label, _, _ in self.terms} == counting:
            self.terms.sort(key=lambda term: int(term[0]))
        terms = []
        for _, line, value in self.terms:
            with at_line(line):
                terms.append(parse(value))
        return terms

    def take(self, key: str, parse: Callable[[str], T], default: str | None = None) -> T:
        line, value = self.entries.pop(key.lower(), (self.start, default))
        with at_line(line):
            if value is None:
                raise InputError(f"[{self.title.title()}] has no {key}")
            return parse(value)

    def take_count(self, key: str, found: int, things: str) -> None:
        """Check a stated count, which is what shows that a file was cut short."""

        def check(text: str) -> None:
            if parse_number(text) != found:
                raise InputError(
                    f"{key} is {text:.60}, but the file has {found} {things}; "
                    f"if none is missing, write {key}={found}"
                )

        self.take(key, check)

    def finish(self) -> None:
        for key, (line, value) in self.entries.items():
            if key not in _IGNORED and value.lower() != _NEUTRAL.get(key):
                raise LineError(
                    f'line {line}: the setting "{key:.60}={value:.60}" is not supported; '
                    "delete the line to get MATLAB's behaviour"
                )

    def read_note(self, build: Callable[[dict[str, Any]], T], plain: T) -> T:
        """What ``build`` makes of the note, or ``plain`` if there is none."""
        if self.note is None:
            return plain
        with at_line(self.note[0]):
            try:
                note = json.loads(self.note[1])
                json.dumps(note, ensure_ascii=False).encode()  # an escape can name half a character
                if note["check"] != checksum(text for _, text in self.lines):
                    note = {key: note[key] for key in _OUTLIVE_EDITS if key in note}
                return build(note)
            except (ValueError, TypeError, KeyError, RecursionError) as error:
                raise InputError(f"this comment is damaged ({error}); delete it") from None


def split_sections(text: str) -> tuple[dict[str, Section], list[str]]:
    """The sections by title, and the comments. Text above the first header is a comment."""
    sections: dict[str, Section] = {}
    comments, section = [], None
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1):
        end = _CODE.match(line).end()  # type: ignore[union-attr]
        code, comment = line[:end].rstrip(), line[end:]
        with at_line(number):
            if header := _HEADER.fullmatch(code):
                title = "".join(header.groups()).lower()
                if title in sections:
                    raise InputError(f"{code} is given twice")
                section = sections[title] = Section(title, number)
            elif section is None:
                comment = line
            elif code:
                section.add(number, code)
        if section and comment.startswith(NOTE):
            section.note = number, comment[len(NOTE) - 1 :]
        elif comment:
            comments.append(comment.lstrip("%#").removeprefix(" "))
    return sections, comments


def parse_text(text: str) -> str:
    quoted = re.fullmatch(r"'(.*)'|\"(.*)\"|([^'\"]*)", text)
    if not quoted:
        raise InputError(f"a quote is missing in {text:.60}")
    return "".join(quoted.groups(""))


def parse_number(text: str) -> float:
    """A number, or a product or quotient of numbers and ``pi``.

    >>> parse_number("-2*pi/pi")
    -2.0
    """
    signs, words, number = ["*", *re.findall("[*/]", text)], re.split("[*/]", text), 1.0
    try:
        for sign, word in zip(signs, words, strict=True):
            factor = float(re.sub(r"^([-+]?)pi$", rf"\g<1>{math.pi}", word))
            number = number * factor if sign == "*" else number / factor
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{text.strip()!r:.60} is not a number; write its value") from None
    return number


def parse_numbers(text: str) -> list[float]:
    if not (text.startswith("[") and text.endswith("]")):
        raise InputError(f"expected numbers in square brackets, not {text!r:.60}")
    if re.search(r"\d,\d", text) and re.search(r"\d\s+[-+\d]", text):
        raise InputError(f"{text:.60} seems to have decimal commas; write points")
    joined = re.sub(r" ?([*/]) ?", r"\1", " ".join(text[1:-1].split()))
    return [parse_number(word) for word in re.findall(r"[^ ,;]+", joined)]


def parse_range(text: str) -> tuple[float, float]:
    ends = parse_numbers(text)
    if len(ends) != 2 or not -1e308 < ends[0] <= ends[1] < 1e308:
        raise InputError(f"expected a range like [-1 1], from low to high, not {text:.60}")
    return ends[0], ends[1]
