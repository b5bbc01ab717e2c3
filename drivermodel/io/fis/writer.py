"""Writing a ``.fis`` file that other tools evaluate as we do, and that we read back exactly."""

import json
import re
import warnings
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from drivermodel.base.errors import InputError, InputWarning
from drivermodel.base.files import PathLike, write_file
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.sentences import Output, Rule
from drivermodel.fuzzy.sugeno import SugenoOutput, SugenoTerm
from drivermodel.fuzzy.terms import Term
from drivermodel.fuzzy.variable import Fuzzifier, Variable
from drivermodel.io.fis.conventions import MEMBERSHIP_LEVELS, METHOD_KEYS, NOTE, checksum
from drivermodel.io.fis.portable import portable_names, portable_terms


def write_fis(source: RuleBase | Fuzzifier, path: PathLike) -> Path:
    """Write a rule base, or a variable as a system whose outputs are its memberships.

    The format has no place for a network, so nets give way to exact terms, with a warning.
    """
    return write_file(path, fis_text(source))


def fis_text(source: RuleBase | Fuzzifier) -> str:
    """The text that ``write_fis`` writes."""
    rules = source if isinstance(source, RuleBase) else _membership_rules(source)
    if rules.nets:
        dropped = ", ".join(f'"{net.name}"' for net in rules.nets)
        _warn(
            f"a .fis file cannot hold nets, so it has the exact terms of {dropped}; "
            "a model file keeps the nets"
        )
    partial = rules.kind == "sugeno" and not all(all(rule.conclusions) for rule in rules.rules)
    if partial and rules.defuzzifier == "wtaver":
        _warn(
            "some rules leave an output out, and MATLAB's wtaver counts them there as 0; for the "
            "same result in MATLAB, write a file for each output, with only that output's rules"
        )
    names = iter(portable_names(v.name for v in rules.inputs + rules.outputs))
    blocks = [
        [f"% {line}".rstrip() for text in rules.comments for line in text.splitlines() or [""]],
        _system(rules, partial and source is rules),  # the reader knows a variable's system
        *(_variable(f"Input{k}", v, next(names)) for k, v in enumerate(rules.inputs, 1)),
        *(_variable(f"Output{k}", v, next(names)) for k, v in enumerate(rules.outputs, 1)),
        ["[Rules]", *map(_rule, rules.rules)],
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines) + "\n"


def _membership_rules(source: Fuzzifier) -> RuleBase:
    """For each term an output, the sum ``m * 1 + (1 - m) * 0``, so that a rule always fires."""
    if not isinstance(source, Fuzzifier):
        raise InputError(f"a .fis file holds a rule base or a variable, not {source!r:.60}")
    variable = source.variable
    size = len(variable.terms)
    outputs = [SugenoOutput(name, 0, 1, MEMBERSHIP_LEVELS) for name in variable.names]
    rules = [
        Rule((sign * k,), (0,) * (k - 1) + (level,) + (0,) * (size - k))
        for k in range(1, size + 1)
        for sign, level in ((1, 2), (-1, 1))
    ]
    return RuleBase(
        [source], outputs, rules, name=variable.name, or_method="max", defuzzifier="wtsum"
    )


def _system(rules: RuleBase, partial: bool) -> list[str]:
    name = re.sub(r"[^\w .-]", "_", rules.name)
    lines = [
        f"Name='{name}'",
        f"Type='{rules.kind}'",
        "Version=2.0",
        f"NumInputs={len(rules.inputs)}",
        f"NumOutputs={len(rules.outputs)}",
        f"NumRules={len(rules.rules)}",
        *(f"{key}='{getattr(rules, argument)}'" for key, argument in METHOD_KEYS.items()),
    ]
    exact = {key: getattr(rules, key) for key in ("name", "resolution", "delay")}
    written = {"name": name, "resolution": None, "delay": None, "partial_rules": False}
    return _section("System", lines, written, exact | {"partial_rules": partial})


def _variable(title: str, variable: Output, name: str) -> list[str]:
    terms: Sequence[Term | SugenoTerm]
    exact: dict[str, object] = {"name": variable.name, "unit": variable.unit}
    if isinstance(variable, Variable):
        shoulders = variable.clamp and title.startswith("Input")
        terms = shapes = portable_terms(variable, shoulders)
        exact["clamp"] = variable.clamp
        if shoulders:
            _warn_unless_held(variable, shapes)
    else:
        labels = zip(portable_names(variable.names), variable.terms, strict=True)
        terms = [term._replace(name=label) for label, term in labels]
    lines = [
        f"Name='{name}'",
        f"Range={_vector([variable.low, variable.high])}",
        f"NumMFs={len(terms)}",
        *map(_term, count(1), terms),
    ]
    written = {"name": name, "unit": None, "clamp": False, "terms": _plain(terms)}
    return _section(title, lines, written, exact | {"terms": _plain(variable.terms)})


def _term(number: int, term: Term | SugenoTerm) -> str:
    return f"MF{number}='{term.name}':'{term.shape}',{_vector(term.parameters)}"


def _plain(terms: Iterable[Term | SugenoTerm]) -> list[object]:
    return [(t.name, t.shape, t.parameters) if isinstance(t, Term) else t for t in terms]


def _section(
    title: str, lines: list[str], written: dict[str, Any], exact: dict[str, Any]
) -> list[str]:
    """The lines under their header, and a note of whatever they do not say exactly."""
    facts = {key: value for key, value in exact.items() if value != written[key]}
    note = json.dumps(facts | {"check": checksum(lines)}, ensure_ascii=False)
    return [f"[{title}]", *lines, *([NOTE + note[1:]] if facts else [])]


def _warn_unless_held(variable: Variable, terms: list[Term]) -> None:
    reach = (variable.high - variable.low) * np.geomspace(1e-6, 10, 50)
    beyond = np.concatenate([variable.low - reach, variable.high + reach])
    written = Variable(variable.name, variable.low, variable.high, terms, clamp=False)
    if not np.allclose(written(beyond), variable(beyond), rtol=0, atol=1e-6):
        _warn(
            f'no .fis shape holds the terms of "{variable.name}" level beyond its range; in '
            f"other tools, limit that input to {_vector([variable.low, variable.high])}"
        )


def _warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=3)


def _rule(rule: Rule) -> str:
    premise, outcome = (" ".join(map(_digits, s)) for s in (rule.conditions, rule.conclusions))
    return f"{premise}, {outcome} ({_digits(rule.weight)}) : {1 if rule.connective == 'and' else 2}"


def _vector(numbers: Iterable[float]) -> str:
    return f"[{' '.join(map(_digits, numbers))}]"


def _digits(number: float) -> str:
    """The shortest digits that read back exactly."""
    return repr(float(number)).removesuffix(".0")
