"""The driver in the loop: a double lane change, a step steer, and a path of the user's own."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain, count

import numpy as np

from drivermodel.base.arrays import Floats
from drivermodel.base.columns import Values
from drivermodel.base.errors import InputError, require_number
from drivermodel.base.summary import Summarised
from drivermodel.base.tables import csv_bytes
from drivermodel.base.units import with_unit
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.variable import Variable
from drivermodel.vehicle import track
from drivermodel.vehicle.car import Car, State
from drivermodel.vehicle.drivers import Driver, Steerer
from drivermodel.vehicle.presets import PRESETS
from drivermodel.vehicle.route import Route
from drivermodel.vehicle.steering import ModelSteering
from drivermodel.vehicle.view import KMH, UNITS, View

DRY, WET = 0.9, 0.5
MIN_SPEED, MAX_SPEED = 5.0, 300.0
SPIN = 45.0  # the sideslip, in degrees, at which a drive ends
_NEAREST_AIM = 2.0
_RUN_UP, _RUN_OUT = 30.0, 10.0
_STEP_START, _STEP_END = 0.5, 5.0
#: Metres from a path: a car beyond the first has left its lane, and beyond the second is lost.
HALF_A_LANE, _LOST = 1.75, 10.0
MAX_STEPS = 1_000_000

Sight = Callable[[float, float, float, float], tuple[float, ...]]


@dataclass(frozen=True, eq=False)
class Drive(Summarised):
    """The result of a manoeuvre. ``log`` holds each signal of ``View`` as an array.

    ``clearance`` and ``path_error`` are in metres, and ``None`` where there are no cones or there
    is no path. ``path`` holds the points of a path that the user gave.
    """

    passed: bool
    clearance: float | None
    path_error: float | None
    log: dict[str, Floats] = field(repr=False)
    car: Car = field(repr=False)
    driver: Driver = field(repr=False)
    path: Floats | None = field(default=None, repr=False)

    @property
    def peak_yaw_rate(self) -> float:
        """In degrees a second, to either side."""
        return float(np.abs(self.log["yaw_rate"]).max())

    @property
    def peak_sideslip(self) -> float:
        """In degrees, to either side."""
        return float(np.abs(self.log["sideslip"]).max())

    def memberships(self) -> list[tuple[Variable, Floats]]:
        """Each input of the driver's rules with its memberships; without rules, the yaw rate's."""
        law = self.driver.steer
        if isinstance(law, ModelSteering) and isinstance(rules := law.model, RuleBase):
            seen = zip(rules.fuzzifiers, law.seen(self.log), strict=True)
            return [(fuzzify.variable, fuzzify(values)) for fuzzify, values in seen]
        return [(PRESETS["yaw_rate"], PRESETS["yaw_rate"](self.log["yaw_rate"]))]

    def csv(self) -> str:
        """The log as the text of a CSV file, with units in its header."""
        labels = [with_unit(name, UNITS[name]) for name in self.log]
        return csv_bytes(labels, np.column_stack(list(self.log.values()))).decode()

    @property
    def measures(self) -> dict[str, tuple[float | None, str]]:
        """The figures that judge a drive, each with its unit."""
        return {
            "clearance": (self.clearance, "m"),
            "path_error": (self.path_error, "m"),
            "peak_yaw_rate": (self.peak_yaw_rate, "deg/s"),
            "peak_sideslip": (self.peak_sideslip, "deg"),
        }

    def facts(self) -> dict[str, str]:
        spun = abs(self.log["sideslip"][-1]) >= SPIN
        cause = f", the car spun after {self.log['time'][-1]:.1f} s" if spun else ""
        return {"passed": "yes" if self.passed else "no" + cause} | {
            name.replace("_", " "): f"{value:.3f} {unit}"
            for name, (value, unit) in self.measures.items()
            if value is not None
        }


def lane_change(
    driver: Steerer = "fuzzy",
    speed: float = 60.0,
    friction: float = DRY,
    *,
    car: Car | None = None,
    step: float = 0.01,
) -> Drive:
    """Drive the double lane change at ``speed`` km/h. It is passed if no cone is touched.

    ``driver`` is ``preview``, ``fuzzy`` or ``network``, a ``Driver``, a model, or a function
    from a ``View`` to a steering-wheel angle in degrees.

    >>> lane_change("preview", 60).passed, lane_change("preview", 120, WET).passed
    (True, False)
    """
    car = car or Car()
    _check(car, speed, friction, step)
    driver = Driver.of(driver, car)
    finish = track.LENGTH + _RUN_OUT
    patience = 2 * (_RUN_UP + finish) / (speed * KMH)
    views = _views(car, driver, track.sight, State(x=-_RUN_UP), speed, friction, step)
    log = _log(views, lambda v: v.x >= finish or abs(v.heading) >= 90 or v.time >= patience)
    clearance = track.clearance(car, log["x"], log["y"], np.radians(log["heading"]))
    passed = bool(clearance >= 0 and log["x"][-1] >= finish)
    return Drive(passed, clearance, float(np.abs(log["lateral_offset"]).max()), log, car, driver)


def step_steer(
    angle: float = 30.0,
    speed: float = 60.0,
    friction: float = DRY,
    *,
    car: Car | None = None,
    step: float = 0.01,
) -> Drive:
    """Turn the steering wheel to ``angle`` degrees and hold it. It is passed without a spin."""
    car = car or Car()
    _check(car, speed, friction, step)
    lock = math.degrees(car.lock)
    angle = require_number("the steering-wheel angle in degrees", angle, least=-lock, most=lock)
    robot = Driver(lambda view: angle * (view.time >= _STEP_START), delay=0)
    views = _views(car, robot, _straight_road, State(), speed, friction, step)
    log = _log(views, lambda view: view.time >= _STEP_END)
    return Drive(bool(abs(log["sideslip"][-1]) < SPIN), None, None, log, car, robot)


def follow_path(
    path: Values,
    driver: Steerer = "fuzzy",
    speed: float = 60.0,
    friction: float = DRY,
    *,
    car: Car | None = None,
    step: float = 0.01,
) -> Drive:
    """Drive along points ``x, y``, from the first one on, at ``speed`` km/h.

    It is passed if the car reaches the end, and is never more than 1.75 m from the path.

    >>> follow_path([[0, 0], [50, 0], [100, 2]], "preview").passed
    True
    """
    car = car or Car()
    _check(car, speed, friction, step)
    driver, route = Driver.of(driver, car), Route(path)
    seconds = route.length / (speed * KMH)
    if not seconds <= MAX_STEPS * step:
        raise InputError(
            f"a path of {route.length:,.0f} m takes {seconds:,.0f} s at this speed, past the limit "
            f"of {MAX_STEPS * step:,.0f} s; check that x and y are in metres, or drive a part"
        )

    def done(view: View) -> bool:
        lost = abs(view.lateral_offset) > _LOST or abs(view.heading_error) >= 135
        return route.progress >= route.length or lost or view.time > 2 * seconds

    log = _log(_views(car, driver, route.sight, State(*route.at(0)), speed, friction, step), done)
    error = float(np.abs(log["lateral_offset"]).max())
    passed = route.progress >= route.length and error <= HALF_A_LANE
    return Drive(passed, None, error, log, car, driver, route.points)


def _straight_road(x: float, y: float, heading: float, reach: float) -> tuple[float, ...]:
    return y, heading, math.atan2(-y, reach) - heading, reach


def _check(car: Car, speed: float, friction: float, step: float) -> None:
    if not isinstance(car, Car):
        raise InputError(f"car must be a Car, not {car!r:.60}")
    if require_number("the speed in km/h", speed, most=MAX_SPEED) < MIN_SPEED:
        raise InputError(
            f"the speed must be at least {MIN_SPEED:g} km/h, not {speed:g}: "
            "the single-track model divides by it"
        )
    require_number("friction", friction, least=0.01, most=2)
    longest = min(0.05, 2.5 / car.agility(speed * KMH))  # Runge-Kutta is stable to 2.78
    if require_number("the time step in seconds", step, least=1e-4) > longest:
        raise InputError(
            f"this car at this speed needs a time step of at most {longest:.2g} s, not {step:g}; "
            "check that its parameters are in SI units: kg, m and N/rad"
        )


def _views(
    car: Car,
    driver: Driver,
    sight: Sight,
    state: State,
    kmh: float,
    friction: float,
    step: float,
) -> Iterator[View]:
    """Look, decide, turn the wheel, move; without end."""
    speed = kmh * KMH
    reach = _NEAREST_AIM + speed * driver.look_ahead
    lock, most = math.degrees(car.lock), driver.max_rate * step
    # The wheel is set for the end of a step, from the two decisions nearest to one delay before.
    whole, part = divmod(max(driver.delay / step - 1, 0), 1)
    decisions = [0.0] * (int(whole) + 1)
    at_road_wheels = isinstance(driver.steer, ModelSteering) and driver.steer.turns_road_wheels
    wheel, ratio = 0.0, car.steering_ratio if at_road_wheels else 1.0
    for tick in count():
        x, y, heading, sideslip, yaw_rate = state
        lateral, _ = car.accelerations(sideslip, yaw_rate, math.radians(wheel), speed, friction)
        offset, heading_error, aim_angle, aim_distance = sight(x, y, heading, reach)
        view = View(
            time=tick * step,
            speed=kmh,
            x=x,
            y=y,
            heading=math.degrees(heading),
            yaw_rate=math.degrees(yaw_rate),
            sideslip=math.degrees(sideslip),
            lateral_acceleration=lateral,
            steering_wheel_angle=wheel,
            lateral_offset=offset,
            heading_error=math.degrees(heading_error),
            aim_angle=math.degrees(aim_angle),
            aim_distance=aim_distance,
        )
        yield view
        decision = driver.steer(view)
        if type(decision) is not float or not math.isfinite(decision):
            decision = require_number(f"the driver's steering at {view.time:g} s", decision)
        decisions.append(min(max(ratio * decision, -lock), lock))
        wanted = part * decisions[tick] + (1 - part) * decisions[tick + 1]
        turn = min(max(wanted - wheel, -most), most)
        state = car.advance(state, math.radians(wheel + turn / 2), speed, friction, step)
        wheel += turn


def _log(views: Iterator[View], done: Callable[[View], bool]) -> dict[str, Floats]:
    """The signals until the manoeuvre is done or the car spins."""
    rows = []
    for view in views:
        rows.append(view)
        if done(view) or abs(view.sideslip) >= SPIN:
            break
    table = np.fromiter(chain.from_iterable(rows), np.float64).reshape(len(rows), -1)
    return dict(zip(View._fields, table.T.copy(), strict=True))
