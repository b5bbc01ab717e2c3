"""Source code, from the templates beside this file: C99, and MATLAB without toolboxes."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from drivermodel import __version__
from drivermodel.base.errors import InputError, rounded_up
from drivermodel.exports.names import identifier, printable
from drivermodel.exports.program import Program
from drivermodel.fuzzy.names import distinct
from drivermodel.fuzzy.shapes import HELPERS

#: The most numbers that code may store, and keep on the stack, of which Windows gives 1 MB.
MAX_STORED, MAX_STACKED = 1_000_000, 50_000
_LINE = 88


def c_files(program: Program, self_test: bool = True) -> dict[str, str]:
    """``NAME.h``, ``NAME.c``, and a program that checks them against Python's outputs."""
    suffix = "f" if program.real == np.float32 else ""

    def literal(number: float) -> str:
        if not math.isfinite(number):
            return str(number).upper().replace("INF", "INFINITY")
        if math.isinf(held := program.real.type(number)):
            raise InputError(f"float cannot hold this model's number {number:g}; export as double")
        return str(held) + suffix  # the shortest digits that read back exactly

    def row(numbers: ArrayLike) -> str:
        return "{" + _lines(list(map(literal, np.ravel(numbers))), ",\n ") + "}"

    def whole(most: int) -> str:
        return "unsigned char" if most < 2**8 else "unsigned short" if most < 2**16 else "long"

    def in_c(formula: str) -> str:
        return re.sub(r"\b(exp|pow|tanh|abs)\b", rf"\1{suffix}", formula).replace("abs", "fabs")

    formulas = {signature: in_c(text) for signature, text in _formulas(program).items()}
    context = {"formulas": formulas, "literal": literal, "row": row, "whole": whole}
    context["real"] = "float" if suffix else "double"
    files = {".h": "c/header", ".c": "c/source"} | ({"_test.c": "c/test"} if self_test else {})
    return {program.name + end: render(file, program, **context) for end, file in files.items()}


def matlab_files(program: Program) -> dict[str, str]:
    """One function file."""

    def matrix(numbers: ArrayLike) -> str:
        rows = ([str(x).removesuffix(".0") for x in row] for row in np.atleast_2d(numbers))
        return "[" + ";\n     ".join(_lines(row, ", ...\n         ") for row in rows) + "]"

    formulas = {key: re.sub("([*/])", r".\1", text) for key, text in _formulas(program).items()}
    code = render("matlab/function", program, formulas=formulas, matrix=matrix)
    return {f"{program.name}_{program.result}.m": code}


def render(template: str, program: Program, **context: Any) -> str:
    """A template's text. The functions in ``context`` serve as filters too."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    context |= {"np": np, "version": __version__}
    context |= {f.__name__: f for f in (repr, distinct, identifier, printable, rounded_up)}
    environment.globals |= context | {"program": program, "model": program.model}
    environment.filters |= {key: value for key, value in context.items() if callable(value)}
    return environment.get_template(f"{template}.jinja").render()


def _formulas(program: Program) -> dict[str, str]:
    """The parts' formulas, after the helpers that they call, if the model is small enough."""
    stored = sum(part.stored for part in program.parts)
    stacked = sum(part.stacked for part in program.parts)
    if stored > MAX_STORED or stacked > MAX_STACKED:
        raise InputError(
            f"this model is too large for source code: it stores {stored:,} numbers and needs "
            f"{stacked:,} on the stack, and the limits are {MAX_STORED:,} and {MAX_STACKED:,}"
        )
    formulas = {key: text for part in program.parts for key, text in part.formulas.items()}
    for signature, text in reversed(HELPERS.items()):
        if any(re.search(rf"\b{signature.split('(')[0]}\(", used) for used in formulas.values()):
            formulas = {signature: text} | formulas
    return formulas


def _lines(numbers: list[str], line_break: str) -> str:
    count = _LINE // (2 + max(map(len, numbers)))
    return line_break.join(", ".join(numbers[k : k + count]) for k in range(0, len(numbers), count))
