"""Drivers: a steering law, behind a human's reaction delay and steering-rate limit."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from drivermodel.base.errors import InputError, require_choice, require_number
from drivermodel.base.model import Model
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.variable import Variable
from drivermodel.mapping.fits import fit_variable
from drivermodel.mapping.mapping import Mapping
from drivermodel.mapping.plan import Plan
from drivermodel.mapping.settings import Settings
from drivermodel.vehicle.car import Car
from drivermodel.vehicle.presets import PRESETS
from drivermodel.vehicle.steering import ModelSteering, factor
from drivermodel.vehicle.view import KMH, View

DRIVERS = ("preview", "fuzzy", "network")
HUMAN_DELAY = 0.2

_STEERING_TERMS = [*(f"R{k}" for k in range(6, 0, -1)), "ZE", *(f"L{k}" for k in range(1, 7))]
# Steer to the aim (rows, NB to PB), and ease off as the car turns (columns, NB to PB).
STEERING_RULES = RuleBase.from_table(
    Variable.even("aim_angle", -6, 6, 7, "deg"),
    PRESETS["yaw_rate"],
    Variable.even("steering_wheel_angle", -90, 90, _STEERING_TERMS, "deg"),
    """
    R3 R4 R5 R6 R6 R6 R6
    R1 R2 R3 R4 R5 R6 R6
    L1 ZE R1 R2 R3 R4 R5
    L3 L2 L1 ZE R1 R2 R3
    L5 L4 L3 L2 L1 ZE R1
    L6 L6 L5 L4 L3 L2 L1
    L6 L6 L6 L6 L5 L4 L3
    """,
    name="fuzzy_driver",
    # Min and max would raise the gain around 0, enough for a late driver to weave on a straight.
    and_method="prod",
    implication="prod",
    aggregation="sum",
)


@dataclass(frozen=True, init=False)
class Driver:
    """A law that turns a ``View`` into a steering-wheel angle in degrees, and its human limits.

    The law is a function, or a model whose inputs are named after the signals of a ``View``.
    The driver aims ``look_ahead`` seconds down the road, and 2 m more. The wheel follows the law
    ``delay`` seconds late, and at no more than ``max_rate`` degrees a second. The delay is by
    default the one that the model was learnt with, or else 0.2 s.
    """

    steer: Callable[[View], float]
    look_ahead: float
    delay: float
    max_rate: float

    def __init__(
        self,
        steer: Model | Callable[[View], float],
        look_ahead: float = 0.6,
        delay: float | None = None,
        max_rate: float = 800.0,
    ) -> None:
        law = ModelSteering(steer) if isinstance(steer, Model) else steer
        if not callable(law):
            raise InputError(f"a driver needs a model or a function of a View, not {steer!r:.60}")
        if delay is None:
            learnt = law.model.delay if isinstance(law, ModelSteering) else None
            delay = HUMAN_DELAY if learnt is None else learnt
        vars(self).update(
            steer=law,
            look_ahead=require_number("look_ahead", look_ahead, least=0, most=5),
            delay=require_number("delay", delay, least=0, most=5),
            max_rate=require_number("max_rate", max_rate, above=0),
        )

    @classmethod
    def preview(cls, car: Car | None = None) -> Self:
        """The classic single-point preview: steer for the arc that meets the aim point."""
        return cls(functools.partial(_steer_for_arc, car or Car()), look_ahead=0.9)

    @classmethod
    def fuzzy(cls, rules: Model = STEERING_RULES, signals: Sequence[str] | None = None) -> Self:
        """Steer by a model. Its inputs read ``signals``, or else the signals of their own names.

        A signal is a field of ``View``; a minus sign before it reverses it.
        """
        return cls(ModelSteering(rules, signals))

    @classmethod
    def network(cls, *mappings: Mapping) -> Self:
        """The fuzzy driver behind mappings; an input that is given none gets the default fit."""
        if not mappings:
            return cls(_behind_nets())
        rules = STEERING_RULES if len(mappings) == len(STEERING_RULES.inputs) else _behind_nets()
        return cls(rules.using(*map(_as_input, mappings)))

    @classmethod
    def of(cls, driver: "Steerer", car: Car | None = None) -> "Driver":
        """A driver from its name, a model or a steering law."""
        if isinstance(driver, str):
            if require_choice("driver", driver, DRIVERS) == "preview":
                return cls.preview(car)
            return cls.fuzzy() if driver == "fuzzy" else cls.network()
        return driver if isinstance(driver, Driver) else cls(driver)


Steerer = str | Driver | Model | Callable[[View], float]


def _steer_for_arc(car: Car, view: View) -> float:
    curvature = 2 * math.sin(math.radians(view.aim_angle)) / view.aim_distance
    return math.degrees(car.steering_for(curvature, view.speed * KMH))


@functools.cache
def _behind_nets() -> RuleBase:
    """One default net serves both inputs: scaled to their ranges, their terms are the same."""
    yaw_rate = PRESETS["yaw_rate"]
    net = fit_variable(yaw_rate, Plan.for_variable(Settings(), yaw_rate)).network
    return STEERING_RULES.using(*(Mapping(variable, net) for variable in STEERING_RULES.inputs))


def _as_input(mapping: Mapping) -> Mapping:
    """A user's mapping under the name and the unit of the input that it serves.

    That is the input of its name, or yaw rate if its unit says so.
    """
    if not isinstance(mapping, Mapping):
        raise InputError(f"the network driver takes trained mappings, not {mapping!r:.60}")
    variable = mapping.variable
    name = "yaw_rate" if variable.unit in ("deg/s", "rad/s") else variable.name
    names = [known.name for known in STEERING_RULES.inputs]
    if name not in names:
        raise InputError(f'the driver reads {" and ".join(names)}, but the model maps "{name}"')
    if not variable.low < 0 < variable.high:
        raise InputError(f"the driver needs {name} on both sides of 0, not {variable.extent}")
    unit = STEERING_RULES.input(name).unit
    scale = factor(variable.unit, unit)
    low, high = variable.low * scale, variable.high * scale
    terms = variable.respaced(low=low, high=high).terms
    return Mapping(Variable(name, low, high, terms, unit), mapping.network)
