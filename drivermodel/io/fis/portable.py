"""Names and terms reworded so that MATLAB, Octave and fuzzylite all read them as we do."""

import math
import re
from collections.abc import Iterable

from drivermodel.fuzzy.shapes import SHAPES
from drivermodel.fuzzy.terms import Term
from drivermodel.fuzzy.variable import Variable
from drivermodel.io.fis.conventions import FAR

# fuzzylite rebuilds each rule as a sentence, from the ASCII part of each name.
_RESERVED = ("if", "is", "then", "and", "or", "with", "not", "any", "extremely", "seldom",
             "somewhat", "very", "")  # fmt: skip
# For a shape with two sides, the one that takes its first and its last two parameters as such.
_TWO_SIDED = {"trimf": "trapmf", "gaussmf": "gauss2mf"}


def portable_names(names: Iterable[str]) -> list[str]:
    """Single words whose ASCII parts differ. Letters of any language stay.

    >>> portable_names(["far left", "小", "大", "very", "de/dt"])
    ['far_left', '小_2', '大_3', 'very_4', 'de_dt']
    """
    taken, words = set(_RESERVED), []
    for number, name in enumerate(names, 1):
        word = re.sub(r"[^\w.]", "_", name)
        while (ascii_part := word.encode("ascii", "ignore").decode()) in taken:
            word += f"_{number}"
        taken.add(ascii_part)
        words.append(word)
    return words


def portable_terms(variable: Variable, shoulders: bool) -> list[Term]:
    """The same memberships in the shapes that every tool has, with no vertical side.

    With ``shoulders``, a term that is 1 at an end of the range stays 1 beyond it.
    """
    lean = 1e-12 * (variable.high - variable.low)
    at_low, at_high = variable([variable.low, variable.high]) == 1
    ends = zip(variable.terms, at_low & shoulders, at_high & shoulders, strict=True)
    terms = [_leaning(_held(_classic(term), left, right), lean) for term, left, right in ends]
    return [
        Term(name, term.shape, term.parameters)
        for name, term in zip(portable_names(variable.names), terms, strict=True)
    ]


def _classic(term: Term) -> Term:
    """Only MATLAB, since R2022a, has the two linear saturations."""
    match term.shape, term.parameters:
        case "linsmf", (a, b):
            return Term(term.name, "trapmf", (a, b, max(b, FAR), max(b, 2 * FAR)))
        case "linzmf", (a, b):
            top = a if a < b else math.nextafter(a, -math.inf)  # its step is 0 where it stands
            return Term(term.name, "trapmf", (min(top, -2 * FAR), min(top, -FAR), top, b))
    return term


def _held(term: Term, left: bool, right: bool) -> Term:
    """The term with its left or right side moved out of reach, if its shape has two sides."""
    shape = _TWO_SIDED.get(term.shape, term.shape)
    roles = SHAPES[shape].roles
    if not (left or right) or roles[:2] != roles[2:] or "slope" in roles:
        return term
    p = [*term.parameters[:2], *term.parameters[-2:]]
    far = (-2 * FAR, -FAR, FAR, 2 * FAR) if SHAPES[shape].has_sides else (p[0], -FAR, p[2], FAR)
    return Term(term.name, shape, [*(far if left else p)[:2], *(far if right else p)[2:]])


def _leaning(term: Term, lean: float) -> Term:
    """Octave refuses a vertical side, so its foot moves outwards by a hair."""
    if not term.vertical_sides:
        return term
    p = list(term.parameters)
    before, after = Variable("", 0, 1, [term], clamp=False)([-math.inf, math.inf])[:, 0]
    if p[0] == p[1] and before == 0:
        p[0] -= max(lean, math.ulp(p[0]))
    if term.parameters[-2] == p[-1] and after == 0:
        p[-1] += max(lean, math.ulp(p[-1]))
    return Term(term.name, term.shape, p)
