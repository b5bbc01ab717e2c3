"""Reading a ``.fis`` file. Every refusal names its line."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from drivermodel.base.errors import InputError, require_choice, require_count, suggest
from drivermodel.base.files import PathLike
from drivermodel.base.text import read_text
from drivermodel.fuzzy.methods import MAMDANI_METHODS, SUGENO_METHODS
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.sentences import Output, Rule
from drivermodel.fuzzy.shapes import SHAPES
from drivermodel.fuzzy.sugeno import SugenoOutput, SugenoTerm
from drivermodel.fuzzy.terms import Term
from drivermodel.fuzzy.variable import Variable
from drivermodel.io.fis.conventions import FAR, MEMBERSHIP_LEVELS, METHOD_KEYS
from drivermodel.io.fis.syntax import (
    LineError,
    Section,
    at_line,
    parse_number,
    parse_numbers,
    parse_range,
    parse_text,
    split_sections,
)

MAX_MEGABYTES = 10

T = TypeVar("T")
V = TypeVar("V", Variable, SugenoOutput)

_TERM = re.compile(r"'(.*)'\s*:\s*'(\w+)'\s*,\s*(\[[^\[\]]*\])")
_RULE = re.compile(r"([^,()]*),([^,()]*)\(([^()]*)\)\s*:(.*)")
_OCTAVE_METHODS = {"algebraic_product": "prod", "algebraic_sum": "probor"}


def read_fis(path: PathLike, *, encoding: str | None = None) -> RuleBase:
    """The rule base in a type-1 MATLAB ``.fis`` file, which evaluates as it does in MATLAB.

    Unicode, Western and Chinese text is detected. Any other needs its ``encoding``, like "cp1251".
    """
    text = read_text(path, MAX_MEGABYTES, encoding)
    try:
        return _rule_base(*split_sections(text))
    except LineError as error:
        raise InputError(f"{path}, {error}") from None


def _rule_base(sections: dict[str, Section], comments: list[str]) -> RuleBase:
    if "system" not in sections:
        raise LineError("line 1: this is not a .fis file, as it has no [System] section")
    has_notes = any(section.note for section in sections.values())
    system = sections.pop("system")
    rule_lines = sections.pop("rules", Section("rules", 0)).lines
    input_sections, output_sections = _numbered(sections, "input"), _numbered(sections, "output")
    for stray in sections.values():
        expected = [f"Input{len(input_sections) + 1}", f"Output{len(output_sections) + 1}", "Rules"]
        title, advice = stray.title.title(), suggest(stray.title, expected)
        raise LineError(f"line {stray.start}: [{title:.60}] does not belong; {advice}")

    system.take("TypeReductionMethod", _refuse_type_2, default="")
    sugeno = system.take("Type", _choice("type", ("mamdani", "sugeno")), default="") == "sugeno"
    methods = _methods(system, sugeno)
    name = system.take("Name", parse_text, default="rules")
    system.take_count("NumInputs", len(input_sections), "inputs")
    system.take_count("NumOutputs", len(output_sections), "outputs")
    system.take_count("NumRules", len(rule_lines), "rules")
    system.finish()

    inputs = [_variable(section) for section in input_sections]
    outputs: list[Output] = [
        _sugeno_output(section, len(inputs)) if sugeno else _variable(section)
        for section in output_sections
    ]
    rules = []
    for number, text in rule_lines:
        with at_line(number):
            rules.append(_rule(text))
            rules[-1].check(inputs, outputs)
    with at_line(system.start):
        plain = RuleBase(inputs, outputs, rules, name=name, comments=comments, **methods)
    if sugeno and not has_notes and not _gives_memberships(plain):
        plain = _with_zero_conclusions(plain)
    return system.read_note(
        lambda note: plain.changed(**_facts(note, "name", "resolution", "delay")), plain
    )


def _gives_memberships(rules: RuleBase) -> bool:
    """Whether ``write_fis`` wrote this for a variable, which it can do without any note."""
    shape = len(rules.inputs), len(rules.rules), {output.terms for output in rules.outputs}
    return shape == (1, 2 * len(rules.outputs), {MEMBERSHIP_LEVELS})


def _with_zero_conclusions(rules: RuleBase) -> RuleBase:
    """In MATLAB, a Sugeno rule that leaves an output out still counts there, with the value 0."""
    outputs, conclusions = list(rules.outputs), [list(rule.conclusions) for rule in rules.rules]
    for k, output in enumerate(outputs):
        if isinstance(output, SugenoOutput) and not all(row[k] for row in conclusions):
            name = "none"
            while name in output.names:
                name += "_"
            outputs[k] = replace(output, terms=(*output.terms, SugenoTerm(name, (0.0,))))
            for row in conclusions:
                row[k] = row[k] or len(output.terms) + 1
    filled = zip(rules.rules, map(tuple, conclusions), strict=True)
    return rules.changed(outputs=outputs, rules=[replace(r, conclusions=c) for r, c in filled])


def _numbered(sections: dict[str, Section], role: str) -> list[Section]:
    """Take out ``[Input1]``, ``[Input2]``, ... as far as they go."""
    found: list[Section] = []
    while section := sections.pop(f"{role}{len(found) + 1}", None):
        found.append(section)
    return found


def _refuse_type_2(method: str) -> None:
    if method:
        raise InputError("type-2 systems are not supported")


def _methods(system: Section, sugeno: bool) -> dict[str, Any]:
    allowed = SUGENO_METHODS if sugeno else MAMDANI_METHODS
    methods = {}
    for key, argument in METHOD_KEYS.items():
        if len(allowed[argument]) > 1:
            methods[argument] = system.take(key, _choice(key, allowed[argument]), default="")
        else:  # a Sugeno system multiplies and sums, whatever older files say
            system.take(key, str, default="")
    return methods


def _parts(section: Section, term: Callable[[str, str, list[float]], T]) -> dict[str, Any]:
    """The name, the range and the terms of a variable, as arguments."""
    name, (low, high) = section.take("Name", parse_text), section.take("Range", parse_range)
    terms = section.take_terms(lambda text: term(*_term(text)))
    section.finish()
    return {"name": name, "low": low, "high": high, "terms": terms}


def _variable(section: Section) -> Variable:
    line, _ = section.entries.get("range", (section.start, ""))
    parts = _parts(section, _membership)
    with at_line(line):
        plain = Variable(**parts, clamp=False)

    def exact(note: dict[str, Any]) -> Variable:
        terms = [Term(*term) for term in note["terms"]] if "terms" in note else plain.terms
        facts = parts | _facts(note, "name", "unit")
        facts.update(terms=terms, clamp=note.get("clamp") is True)
        return _in_place_of(plain, Variable(**facts))

    return section.read_note(exact, plain)


def _sugeno_output(section: Section, inputs: int) -> SugenoOutput:
    def level(name: str, shape: str, parameters: list[float]) -> SugenoTerm:
        sizes = {"constant": 1, "linear": inputs + 1}
        size = sizes[require_choice("Sugeno shape", shape, sizes)]
        if len(parameters) != size or not all(map(math.isfinite, parameters)):
            raise InputError(f"a {shape} term takes {size} finite numbers, not {parameters}")
        return SugenoTerm(name, tuple(parameters))

    def exact(note: dict[str, Any]) -> SugenoOutput:
        return _in_place_of(plain, SugenoOutput(**parts | _facts(note, "name", "unit", "terms")))

    parts = _parts(section, level)
    plain = SugenoOutput(**parts)
    return section.read_note(exact, plain)


def _facts(note: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: note[key] for key in keys if key in note}


def _in_place_of(plain: V, exact: V) -> V:
    if len(exact.terms) != len(plain.terms):
        raise InputError("it lists other terms than the section")
    return exact


def _membership(name: str, shape: str, parameters: list[float]) -> Term:
    record = SHAPES[require_choice("shape", shape, SHAPES)]
    size = len(record.parameters)
    if len(parameters) == 4 and not any(parameters[size:]):  # early versions padded with zeros
        parameters = parameters[:size]
    if record.has_sides:
        parameters = [math.copysign(FAR, p) if math.isinf(p) else p for p in parameters]
    return Term(name, shape, parameters)


def _term(text: str) -> tuple[str, str, list[float]]:
    if not (match := _TERM.fullmatch(text)):
        raise InputError(f"expected a type-1 term like 'ZE':'trimf',[-1 0 1], not {text!r:.60}")
    return match[1], match[2].lower(), parse_numbers(match[3])


def _rule(text: str) -> Rule:
    if not (match := _RULE.fullmatch(text)):
        raise InputError(f'expected a rule like "1 2, 3 (1) : 1", not {text!r:.60}')
    sides = [[parse_number(word) for word in side.split()] for side in match.group(1, 2)]
    if not all(number.is_integer() for side in sides for number in side):
        raise InputError('terms must be whole numbers; hedges such as "very" are not supported')
    conditions, conclusions = (tuple(map(int, side)) for side in sides)
    connective = ("and", "or")[require_count("the connective", parse_number(match[4]), 1, 2) - 1]
    return Rule(conditions, conclusions, parse_number(match[3]), connective)


def _choice(kind: str, choices: tuple[str, ...]) -> Callable[[str], str]:
    """A parser for one of these names. An empty one is the first, which is the default."""

    def parse(text: str) -> str:
        name = parse_text(text).strip().lower() or choices[0]
        if _OCTAVE_METHODS.get(name, name) not in choices:
            raise InputError(f'the {kind} "{name:.60}" is not supported; {suggest(name, choices)}')
        return _OCTAVE_METHODS.get(name, name)

    return parse
