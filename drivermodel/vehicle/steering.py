"""A model as a steering law: which signal feeds each input, and in which unit."""

import re
from collections.abc import Sequence

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError, require_choice
from drivermodel.base.labels import folded
from drivermodel.base.model import Model, Quantity
from drivermodel.base.units import convert
from drivermodel.vehicle.view import UNITS, View

_WHEEL = "steering_wheel_angle"
_ROAD_WHEELS = re.compile("(road|front)wheel")
_SIGNALS = {folded(name): name for name in UNITS}


class ModelSteering:
    """Its inputs read ``signals``, or else the signals that they are named after."""

    def __init__(self, model: Model, signals: Sequence[str] | None = None) -> None:
        names = [one.name for one in model.inputs]
        if signals is None and not all(folded(name) in _SIGNALS for name in names):
            raise InputError(
                f"say with `signals=` which signal each of the inputs {', '.join(names)} reads, "
                f"or name them after the signals: {', '.join(UNITS)}"
            )
        signals = [_SIGNALS[folded(name)] for name in names] if signals is None else signals
        if len(signals) != len(names):
            raise InputError(f"the inputs {', '.join(names)} need a signal each, not {signals}")
        self.model = model
        self._feeds = list(map(_feed, signals, model.inputs))
        self._output = _wheel_output(model.outputs)
        output = model.outputs[self._output]
        self._to_degrees = factor(output.unit, "deg")
        #: Many logs have that angle, which the car's steering ratio must multiply.
        self.turns_road_wheels = bool(_ROAD_WHEELS.search(folded(output.name)))

    def __call__(self, view: View) -> float:
        row = np.array([[view[place] * scale for place, scale in self._feeds]])
        return self.model.compute(row).item(0, self._output) * self._to_degrees

    def seen(self, log: dict[str, Floats]) -> list[Floats]:
        """The values that each input was given during a drive."""
        return [log[View._fields[place]] * scale for place, scale in self._feeds]


def factor(source: str | None, target: str | None) -> float:
    """What a value in the unit ``source`` is multiplied by; 1 if either unit is not stated."""
    return float(convert(np.ones(1), source, target)[0]) if source and target else 1.0


def _feed(signal: str, wanted: Quantity) -> tuple[int, float]:
    """The place in a ``View`` that an input reads, and the factor on it."""
    name = require_choice("signal", str(signal).removeprefix("-"), UNITS)
    sign = 1 if name == signal else -1
    return View._fields.index(name), sign * factor(UNITS[name], wanted.unit)


def _wheel_output(outputs: Sequence[Quantity]) -> int:
    """The output that is named after the wheel, or the only one if it is not another signal."""
    meanings = [_SIGNALS.get(folded(one.name)) for one in outputs]
    if _WHEEL in meanings:
        return meanings.index(_WHEEL)
    if meanings == [None]:
        return 0
    names = ", ".join(one.name for one in outputs)
    raise InputError(f"a driver needs one output, the steering-wheel angle, not {names or 'none'}")
