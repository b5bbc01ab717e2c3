"""Source code, from the templates beside this file: C99, and MATLAB without toolboxes."""

import math
import textwrap
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from drivermodel import __version__
from drivermodel.base.errors import rounded_up
from drivermodel.exports.subject import Subject, identifier
from drivermodel.neural.layout import fan_ins

_LINE = 88


def c_files(subject: Subject) -> dict[str, str]:
    """``NAME.h``, ``NAME.c``, and a program that checks them against Python's outputs."""
    network, name, variable = subject.network, subject.name, subject.variable
    suffix = "f" if subject.real is np.float32 else ""

    def literal(number: float) -> str:
        if math.isfinite(number):
            return str(subject.real(number)) + suffix  # the shortest digits that read back exactly
        return str(number).upper().replace("INF", "INFINITY")

    def row(numbers: ArrayLike) -> str:
        return "\n     ".join(_wrapped("{" + ", ".join(map(literal, np.ravel(numbers))) + "}"))

    # All signals lie in one array: the inputs, then each layer's outputs.
    starts = np.cumsum(network.sizes).tolist()
    reads = fan_ins(network.sizes, network.cascade)
    inputs = subject.samples
    if variable:
        beyond = variable.high - variable.low
        edges = [variable.low - beyond, variable.high + beyond, -math.inf, math.inf]
        inputs = np.vstack([inputs, np.transpose([edges])])
    inputs = np.vstack([inputs, np.full(network.sizes[0], math.nan)])
    context = {
        "real": "float" if suffix else "double",
        "f": suffix,
        "NAME": name.upper(),
        "literal": literal,
        "row": row,
        "layers": [
            {"rows": np.column_stack([b, w]), "transfer": transfer, "reads": n, "start": start}
            for (w, b), transfer, n, start in zip(
                network.layers, network.transfers, reads, starts, strict=False
            )
        ],
        "labels": _labels(variable.names) if variable else [],
        "vectors": np.hstack([inputs, subject(inputs)]),
        "tolerance": rounded_up(subject.tolerance),
    }
    templates = {f"{name}.h": "header.h", f"{name}.c": "source.c", f"{name}_test.c": "test.c"}
    return {file: _render(template, subject, **context) for file, template in templates.items()}


def matlab_files(subject: Subject) -> dict[str, str]:
    """One function file."""

    def matrix(numbers: ArrayLike) -> str:
        rows = (", ".join(map(repr, row)) for row in np.atleast_2d(numbers).tolist())
        return "[" + ";\n     ".join(" ...\n         ".join(_wrapped(row)) for row in rows) + "]"

    return {f"{subject.function}.m": _render("function.m", subject, matrix=matrix)}


def _labels(names: tuple[str, ...]) -> list[str]:
    """The terms' names as parts of identifiers, or their numbers if those would not differ."""
    labels = [identifier(name).upper() for name in names]
    return labels if len(set(labels)) == len(labels) else [str(k) for k in range(len(names))]


def _wrapped(numbers: str) -> list[str]:
    return textwrap.wrap(numbers, _LINE, break_on_hyphens=False)


def _render(template: str, subject: Subject, **context: Any) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["repr"] = repr
    return environment.get_template(f"{template}.jinja").render(
        subject=subject,
        network=subject.network,
        variable=subject.variable,
        version=__version__,
        **context,
    )
