"""A single-track car with saturating tyres, at constant speed. Everything here is in SI units."""

import math
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.errors import InputError, require_choice, require_number
from drivermodel.base.files import PathLike
from drivermodel.vehicle.motion import accelerations, advance

_MAX_WHEEL_ANGLE = math.radians(35)


class State(NamedTuple):
    """The centre of gravity on the road. ``y`` and all angles are positive to the left."""

    x: float = 0.0
    y: float = 0.0
    heading: float = 0.0
    sideslip: float = 0.0
    yaw_rate: float = 0.0


@dataclass(frozen=True)
class Car:
    """A car's parameters; the defaults make an understeering saloon.

    An axle with load ``W`` and slip angle ``a`` pushes sideways with
    ``mu W tanh(stiffness a / (mu W))``: linear at first, and never past the road's friction.

    >>> round(math.degrees(Car().understeer * 9.81), 1)  # degrees per g
    2.1
    """

    mass: float = 1500.0
    yaw_inertia: float = 2500.0
    to_front_axle: float = 1.2
    to_rear_axle: float = 1.5
    front_stiffness: float = 80_000.0
    rear_stiffness: float = 100_000.0
    steering_ratio: float = 16.0
    width: float = 1.8
    overhang: float = 0.9

    def __post_init__(self) -> None:
        for parameter in fields(self):
            require_number(parameter.name, getattr(self, parameter.name), above=0)

    @classmethod
    def from_file(cls, path: PathLike) -> Self:
        """A car from a TOML file with lines such as ``mass = 1700``. The rest keeps its default."""
        from drivermodel.base.records import read_toml

        given, known = read_toml(path), [parameter.name for parameter in fields(cls)]
        try:
            return cls(**{require_choice("key", key, known): given[key] for key in given})
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    @property
    def wheelbase(self) -> float:
        """The distance between the axles."""
        return self.to_front_axle + self.to_rear_axle

    @property
    def understeer(self) -> float:
        """The extra road-wheel angle that each m/s² of cornering takes."""
        front = self.to_rear_axle / self.front_stiffness
        return self.mass / self.wheelbase * (front - self.to_front_axle / self.rear_stiffness)

    @property
    def lock(self) -> float:
        """The largest steering-wheel angle."""
        return _MAX_WHEEL_ANGLE * self.steering_ratio

    def steering_for(self, curvature: float, speed: float) -> float:
        """The steering-wheel angle that holds a gentle curve."""
        return self.steering_ratio * (self.wheelbase + self.understeer * speed**2) * curvature

    def accelerations(
        self, sideslip: float, yaw_rate: float, steering: float, speed: float, friction: float
    ) -> tuple[float, float]:
        """The acceleration across the direction of travel, and that of yaw."""
        wheel = steering / self.steering_ratio
        return accelerations(self._body, sideslip, yaw_rate, wheel, float(speed), float(friction))

    def agility(self, speed: float) -> float:
        """The sum of the rates at which sideslip and yaw settle; it limits the time step."""
        a, b = self.to_front_axle, self.to_rear_axle
        sideways = (self.front_stiffness + self.rear_stiffness) / self.mass
        turning = (a * a * self.front_stiffness + b * b * self.rear_stiffness) / self.yaw_inertia
        return (sideways + turning) / speed

    def advance(
        self, state: State, steering: float, speed: float, friction: float, step: float
    ) -> State:
        """The state one time step on, by the classic Runge-Kutta method."""
        wheel = steering / self.steering_ratio
        return State(*advance(self._body, tuple(map(float, state)), wheel, speed, friction, step))

    @cached_property
    def _body(self) -> Floats:
        """The parameters as the equations of motion take them."""
        axles = self.to_front_axle, self.to_rear_axle, self.front_stiffness, self.rear_stiffness
        return np.array([self.mass, self.yaw_inertia, *axles], dtype=np.float64)
