"""``drivermodel drive``: put a driver in a car, and report how the manoeuvre went."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import drivermodel as dm
from drivermodel.base.errors import InputError
from drivermodel.base.files import unused_path, write_files
from drivermodel.cli.figures import FigureFormat, draws
from drivermodel.cli.terminal import AsJson, Encoding, option, print_facts, print_json


@draws
def drive(
    speed: Annotated[float, option("KMH", "From 5 to 300 km/h. Default: 60.")] = 60.0,
    driver: Annotated[
        str | None, option("NAME", "preview, fuzzy (the default), network, or a model's file.")
    ] = None,
    path: Annotated[
        Path | None, option("FILE", "Follow the columns x and y of this file, not the cones.")
    ] = None,
    friction: Annotated[
        float, option("MU", "Of the road: 0.9 is dry (the default), 0.5 wet.")
    ] = 0.9,
    delay: Annotated[
        float | None, option("S", "The reaction delay. Default: the model's own, or 0.2.")
    ] = None,
    look_ahead: Annotated[
        float | None, option("S", "How far ahead the driver aims. Default: 0.6; preview 0.9.")
    ] = None,
    car: Annotated[Path | None, option("FILE", "The car's parameters, as a TOML file.")] = None,
    model: Annotated[
        list[Path] | None, option("FILE", "Your own mapping, for an input of the driver's rules.")
    ] = None,
    signals: Annotated[
        str | None, option("A,-B", "The signal that each input of your driver reads.")
    ] = None,
    step_steer: Annotated[
        float | None, option("DEG", "Instead, turn the steering wheel this far and hold it.")
    ] = None,
    encoding: Encoding = None,
    out: Annotated[Path | None, option("DIR", "Folder for the log and the figure.")] = None,
    format: FigureFormat = "png",
    as_json: AsJson = False,
) -> None:
    """Simulate a double lane change, a path or a step steer. Failing it is a result, no error."""
    vehicle = dm.Car.from_file(car) if car else dm.Car()
    limits = {"delay": delay, "look_ahead": look_ahead}
    limits = {name: value for name, value in limits.items() if value is not None}
    if step_steer is not None:
        if driver or model or signals or path or limits:
            raise InputError("a step steer has no driver and no path; drop the options for those")
        title = f"step steer of {step_steer:g} deg"
        result = dm.step_steer(step_steer, speed, friction, car=vehicle)
    else:
        driver = driver or ("network" if model else "fuzzy")
        chosen = _chosen(driver, model or [], signals, vehicle, encoding)
        chosen = replace(chosen, **limits)  # type: ignore[arg-type]
        title = f"{path or 'double lane change'}, {driver} driver, {chosen.delay:g} s late"
        if path:
            result = dm.follow_path(_points(path, encoding), chosen, speed, friction, car=vehicle)
        else:
            result = dm.lane_change(chosen, speed, friction, car=vehicle)
    picture = dm.plots.render(dm.plots.drive(result, dm.plots.figure()), format)
    contents: dict[str, str | bytes] = {"log.csv": result.csv(), f"drive.{format}": picture}
    files = list(map(str, write_files(out or unused_path("drive"), contents)))

    if as_json:
        setting = {"driver": driver, "speed": speed, "friction": friction}
        limits = {"delay": result.driver.delay, "look_ahead": result.driver.look_ahead}
        numbers = {name: value for name, (value, _) in result.measures.items()}
        print_json({**setting, **limits, "passed": result.passed, **numbers, "files": files})
    else:
        print(f"{title}, {speed:g} km/h, friction {friction:g}")
        print_facts(result.facts())
        print("wrote", " and ".join(files))


def _chosen(
    driver: str, models: list[Path], signals: str | None, car: "dm.Car", encoding: str | None
) -> "dm.Driver":
    from drivermodel.vehicle.drivers import DRIVERS

    mappings = [_mapping(file) for file in models]
    if driver in DRIVERS or not (Path(driver).suffix or Path(driver).exists()):
        if signals:
            raise InputError("--signals is for a driver in a model file or a .fis file")
        if mappings and driver != "network":
            raise InputError(f'--model is for the network driver or your rules, not for "{driver}"')
        return dm.Driver.network(*mappings) if mappings else dm.Driver.of(driver, car)
    own = dm.load(driver, encoding=encoding)
    if mappings:
        if not isinstance(own, dm.RuleBase):
            raise InputError(f"--model is for a driver with rules, but {driver} holds none")
        own = own.using(*mappings)
    return dm.Driver.fuzzy(own, [name.strip() for name in signals.split(",")] if signals else None)


def _mapping(file: Path) -> "dm.Mapping":
    model = dm.load(file)
    if not isinstance(model, dm.Mapping):
        raise InputError(f"--model needs the mapping of one variable, but {file} holds {model!r}")
    return model


def _points(file: Path, encoding: str | None) -> "list[dm.Signal]":
    """The columns x and y, or the only two."""
    named = dm.list_channels(file, encoding=encoding)
    bare = len(named) == 2 and not any(channel.name for channel in named)
    return list(dm.read_logs(file, [0, 1] if bare else ["x", "y"], encoding=encoding))
