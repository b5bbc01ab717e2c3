"""The function file that ``genFunction`` writes. It is read as text, and never run.

People edit these files, for example to take the logarithm of an input. So every statement must be
one that ``genFunction`` writes, and any other is refused.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError, require_count
from drivermodel.base.files import PathLike
from drivermodel.base.text import read_text
from drivermodel.io.matlab.parts import (
    PROCESSING,
    Layer,
    Step,
    connected,
    unsupported,
    with_processing,
)
from drivermodel.neural.network import Network
from drivermodel.neural.transfer import TRANSFERS

_MAX_MEGABYTES, _MAX_STATEMENTS = 50, 1000
_COMMENT = re.compile(r"^[ \t]*%\{[ \t]*$(?s:.*?)(?:^[ \t]*%\}[ \t]*$|\Z)|%.*|\.\.\..*\n?", re.M)
_STATEMENT = re.compile(r"(?:\[[^\[\]]*+\]|[^;\n])++")
_STATED_INPUTS = re.compile(r"= (?:Qx(\d{1,6})|(\d{1,6})xQ) matrix, input")
_CONSTANT = re.compile(r"([\w.]+)\s*=\s*(?:\[([^\[\]]*)\]|([-+]?[\d.]++(?:[eE][-+]?\d+)?))")
# The following match statements without their spaces, and without the time step's index {1,ts}.
_HEAD = re.compile(r"function\[?(\w+)(?:,Xf,Af)?\]?=\w+\((\w+)(?:,~)*\)")
_BOOKKEEPING = re.compile(
    r"isCellX=iscell\(X\)|if~isCellX|(if~isCellX,)?(X=\{X\}|Y=cell2mat\(Y\))|if~isempty\(X\)"
    r"|else|end|forts=1:TS|(TS|Q)=(0|size\([\w{}]+,[12]\))|(Y|Xf|Af)=cell\(\w+,\w+\)"
)
_COPY = re.compile(r"(\w+)=(\w+)'?")
_STEP = re.compile(rf"(\w+)=({'|'.join(PROCESSING)})_(apply|reverse)\((\w+),([\w,]+)\)")
_LAYER = re.compile(r"(\w+)=(?:(\w+)_apply\((.+)\)|(.+))")
_TERM = re.compile(r"(\w+)\*(\w+)|repmat\((\w+),1,Q\)|(\w+)")


class _Signal(NamedTuple):
    """What a variable holds: the input (0) or a layer's output, after some processing."""

    source: int
    steps: tuple[Step, ...] = ()


def read_generated_net(path: PathLike) -> Network:
    """The net in a file from ``genFunction``, with or without ``MatrixOnly``."""
    text = "\n".join(read_text(path, _MAX_MEGABYTES).splitlines())
    try:
        return _Function(text).network
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


class _Function:
    """Follows the input through the statements of the file's first function."""

    def __init__(self, text: str) -> None:
        head, *body = [*_statements(text)] or [""]
        if not (names := _HEAD.fullmatch(re.sub(r"\s", "", head))):
            raise InputError(
                f'"{head:.60}" does not start a function from genFunction, for a net with one '
                "input matrix and one output matrix"
            )
        stated = _STATED_INPUTS.search(text)
        require_count("the number of statements", len(body), 0, _MAX_STATEMENTS)
        self._input_count = int(stated[1] or stated[2]) if stated else None
        self._constants: dict[str, Floats] = {}
        self._signals = {names[2]: _Signal(0)}
        self._layers: list[Layer] = []
        self._input_steps: tuple[Step, ...] | None = None
        for statement in body:
            try:
                self._follow(statement)
            except KeyError:
                raise InputError(
                    f'genFunction does not write "{statement:.60}"; '
                    "take your own changes out of the file, or save the net in a .mat file"
                ) from None
        result = self._signals.get(names[1], _Signal(0))
        if result.source == 0:
            raise InputError(f"no layer's output reaches the result {names[1]}")
        bare = connected(self._layers[: result.source])
        self.network = with_processing(bare, self._input_steps or (), result.steps[::-1])

    def _follow(self, statement: str) -> None:
        """Raises ``KeyError`` for a statement or a name that is unknown."""
        if constant := _CONSTANT.fullmatch(statement):
            name = constant[1].replace(".", "_")
            self._signals.pop(name, None)
            self._constants[name] = _matrix(name, constant[3] or constant[2])
            return
        code = re.sub(r"\s", "", statement).replace("{1,ts}", "")
        if _BOOKKEEPING.fullmatch(code):
            return
        if found := _COPY.fullmatch(code):
            signal = self._signals[found[2]]
        elif found := _STEP.fullmatch(code):
            signal = self._processed(*found.groups()[1:])
        elif found := _LAYER.fullmatch(code):
            signal = self._weighed(found[2] or "purelin", found[3] or found[4])
        else:
            raise KeyError(code)
        self._signals[found[1]] = signal

    def _processed(self, function: str, direction: str, name: str, arguments: str) -> _Signal:
        source, steps = self._signals[name]
        if (source == 0) != (direction == "apply"):
            raise KeyError(name)
        # A step's settings come as one struct or, in older versions, as a variable each.
        wanted = arguments.split(",")
        settings = {
            key.rpartition("_")[2]: value
            for key, value in self._constants.items()
            if key in wanted or key.rpartition("_")[0] in wanted
        }
        if "keep" in settings and "xrows" not in settings:  # only a comment counts the inputs
            listed = max(np.max(settings.get(key, 0), initial=0) for key in ("keep", "remove"))
            settings["xrows"] = np.array(self._input_count or listed)
        return _Signal(source, (*steps, Step(function, settings)))

    def _weighed(self, transfer: str, net_input: str) -> _Signal:
        bias, weights = None, {}
        for text in net_input.split("+"):
            if not (term := _TERM.fullmatch(text)) or (bias is not None and not term[1]):
                raise KeyError(text)
            if not term[1]:
                bias = self._constants[term[3] or term[4]]
                continue
            source, steps = self._signals[term[2]]
            if source == 0 and self._input_steps is None:
                self._input_steps = steps
            if source in weights or (steps if source else steps is not self._input_steps):
                raise KeyError(text)
            weights[source] = self._constants[term[1]]
        self._layers.append(Layer(transfer, bias, weights))
        return _Signal(len(self._layers))


def _statements(text: str) -> Iterator[str]:
    """Those of the first function. The others are the standard ones that it calls."""
    code = _COMMENT.sub(" ", text).strip()
    main = re.split(r"\n[ \t]*function\b", code, maxsplit=1)[0]
    if "tapdelay" in main:
        raise unsupported("delays")
    if re.search(r"\bIW\d+_[2-9]", main):
        raise unsupported("several separate inputs (numInputs)")
    for function in re.findall(r"\b([a-z]+)_(?:apply|reverse)\b", main):
        if function not in (*TRANSFERS, *PROCESSING):
            raise unsupported(f"the function {function:.40}")
    return filter(None, map(str.strip, _STATEMENT.findall(main)))


def _matrix(name: str, text: str) -> Floats:
    rows = [row.replace(",", " ").split() for row in re.split(r"[;\n]", text) if row.strip()]
    try:
        return np.array(rows, dtype=float, ndmin=2)
    except ValueError:
        raise InputError(f"{name} is not a matrix of plain numbers") from None
