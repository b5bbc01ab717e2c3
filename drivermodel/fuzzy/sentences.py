"""One rule, as numbers and as a sentence."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from drivermodel.base.errors import (
    InputError,
    require_choice,
    require_count,
    require_number,
    suggest,
)
from drivermodel.fuzzy.sugeno import SugenoOutput
from drivermodel.fuzzy.variable import MAX_TERMS, Variable

Output = Variable | SugenoOutput
MAX_RULES = 100_000

_KEYWORDS = ("if", "then", "and", "or", "is", "not")
_BARE = r'[^\s(),"]+'
_WORD = re.compile(rf'"(?:[^"\\]|\\.)*"|{_BARE}|,|\)\s*\(')
_SENTENCE = re.compile(r"(?is)(?:\d+\.\s*)?if\b(.*?)(?:\(([-+]?[\d.]+(?:e[-+]?\d+)?)\))?")
_FORM = 'write it like "if error is NB and rate is not ZE then steering is PB (0.5)"'


@dataclass(frozen=True)
class Rule:
    """A rule in MATLAB's numbers, with one for each input and one for each output.

    ``k`` is that variable's k-th term, ``-k`` is "not" that term, and 0 leaves the variable out.
    """

    conditions: tuple[int, ...]
    conclusions: tuple[int, ...]
    weight: float = 1.0
    connective: str = "and"

    def __post_init__(self) -> None:
        require_choice("connective", self.connective, ("and", "or"))
        vars(self).update(
            conditions=_whole(self.conditions),
            conclusions=_whole(self.conclusions),
            weight=require_number("a rule's weight", self.weight, least=0, most=1),
        )
        if not any(self.conditions):
            raise InputError("a rule needs at least one condition")

    def renumbered(self, place: int, order: Sequence[int]) -> Self:
        """This rule, after term ``k`` of the input at that place has moved to ``order[k]``."""
        conditions = list(self.conditions)
        if term := conditions[place]:
            conditions[place] = (1 + order[abs(term) - 1]) * (1 if term > 0 else -1)
        return replace(self, conditions=tuple(conditions))

    def check(self, inputs: Sequence[Variable], outputs: Sequence[Output]) -> None:
        """Refuse a rule that does not fit these variables."""
        if (len(self.conditions), len(self.conclusions)) != (len(inputs), len(outputs)):
            raise InputError(
                f"a rule needs {len(inputs)} input and {len(outputs)} output numbers, "
                f"not {len(self.conditions)} and {len(self.conclusions)}"
            )
        variables: list[Output] = [*inputs, *outputs]
        for term, variable in zip(self.conditions + self.conclusions, variables, strict=True):
            count = len(variable.terms)
            if abs(term) > count:  # checked first, since learning builds many rule bases
                require_count(f'the term of "{variable.name}"', term, -count, count)
            if term < 0 and isinstance(variable, SugenoOutput):
                raise InputError(f'"{variable.name}" is a Sugeno output, which cannot be negated')


def _whole(terms: Iterable[int]) -> tuple[int, ...]:
    return tuple(k if type(k) is int else require_count("a term", k, -MAX_TERMS) for k in terms)


def checked_rules(
    rules: str | Iterable[str | Rule], inputs: Sequence[Variable], outputs: Sequence[Output]
) -> tuple[Rule, ...]:
    """Rules, sentences or lines of text, as rules that fit these variables."""
    if isinstance(rules, str):
        rules = filter(None, map(str.strip, rules.splitlines()))
    listed, checked = list(rules), []
    require_count("the number of rules", len(listed), 0, MAX_RULES)
    for number, given in enumerate(listed, 1):
        try:
            rule = given if isinstance(given, Rule) else parse_rule(str(given), inputs, outputs)
            rule.check(inputs, outputs)
        except InputError as error:
            raise InputError(f"rule {number}, {given!r:.200}: {error}") from None
        checked.append(rule)
    return tuple(checked)


def position(kind: str, name: str, names: Sequence[str]) -> int:
    """Where ``name`` stands in ``names``, if it stands there exactly once."""
    if name not in names:
        raise InputError(f'there is no {kind} "{name}"; {suggest(str(name), names)}')
    if names.count(name) > 1:
        raise InputError(f'more than one {kind} is named "{name}"; give each its own name')
    return names.index(name)


def parse_rule(sentence: str, inputs: Sequence[Variable], outputs: Sequence[Output]) -> Rule:
    """The rule that a sentence states. MATLAB's numbering and brackets may stay in it."""
    match = _SENTENCE.fullmatch(sentence.strip())
    halves = _split(_WORD.findall(match[1]), "then") if match else []
    if not match or len(halves) != 2:
        raise InputError(_FORM)
    premise, outcome = halves
    connective = "or" if len(_split(premise, "or")) > 1 else "and"
    if connective == "or" and len(_split(premise, "and")) > 1:
        raise InputError('one rule cannot mix "and" with "or"; split it in two')
    outcome = ["and" if word[0] in ",)" else word for word in outcome]
    try:
        weight = float(match[2] or 1)
    except ValueError:
        raise InputError(f"the weight {match[2]} is not a number") from None
    return Rule(
        _terms("input", _split([word for word in premise if word != ","], connective), inputs),
        _terms("output", _split(outcome, "and"), outputs),
        weight,
        connective,
    )


def _split(words: list[str], keyword: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for word in words:
        if word.lower() == keyword:
            parts.append([])
        else:
            parts[-1].append(word)
    return parts


def _terms(kind: str, clauses: list[list[str]], variables: Sequence[Output]) -> tuple[int, ...]:
    terms = [0] * len(variables)
    for clause in clauses:
        sides = _split(clause, "is")
        if len(sides) != 2 or not all(sides):
            raise InputError(_FORM)
        subject, quality = sides
        negated = len(quality) > 1 and quality[0].lower() == "not"
        place = position(kind, _name(subject), [variable.name for variable in variables])
        variable = variables[place]
        if terms[place]:
            raise InputError(f'one rule cannot name "{variable.name}" twice; split it in two')
        term = 1 + position(f"{variable.name} term", _name(quality[negated:]), variable.names)
        terms[place] = -term if negated else term
    return tuple(terms)


def _name(words: list[str]) -> str:
    return " ".join(re.sub(r"\\(.)", r"\1", w[1:-1]) if w[0] == '"' else w for w in words)


def format_rule(rule: Rule, inputs: Sequence[Variable], outputs: Sequence[Output]) -> str:
    """The sentence that ``parse_rule`` reads back."""

    def clauses(terms: tuple[int, ...], variables: Sequence[Output]) -> list[str]:
        return [
            f"{_quoted(variable.name)} is {'not ' * (k < 0)}{_quoted(variable.names[abs(k) - 1])}"
            for k, variable in zip(terms, variables, strict=True)
            if k
        ]

    premise = f" {rule.connective} ".join(clauses(rule.conditions, inputs))
    outcome = " and ".join(clauses(rule.conclusions, outputs))
    return f"if {premise} then {outcome}" + (f" ({rule.weight!r})" if rule.weight != 1 else "")


def _quoted(name: str) -> str:
    plain = re.fullmatch(_BARE, name) and name.lower() not in _KEYWORDS
    return name if plain else '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'
