"""``drivermodel drive``: put a driver in a car, and report how the manoeuvre went."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import drivermodel as dm
from drivermodel.base.errors import InputError
from drivermodel.base.files import unused_path, write_files
from drivermodel.cli.figures import FigureFormat, draws
from drivermodel.cli.terminal import AsJson, print_json

if TYPE_CHECKING:
    from drivermodel.vehicle.drivers import Steerer


@draws
def drive(
    speed: Annotated[float, typer.Option(metavar="KMH", help="From 5 to 300 km/h.")] = 60.0,
    driver: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="preview, fuzzy (the default), network, or a .fis file of yours."
        ),
    ] = None,
    friction: Annotated[
        float, typer.Option(metavar="MU", help="Of the road: 0.9 is dry, 0.5 wet.")
    ] = 0.9,
    model: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Your own mapping, for the network or a .fis driver."),
    ] = None,
    signals: Annotated[
        str | None,
        typer.Option(metavar="A,-B", help="The signal that each input of a .fis driver reads."),
    ] = None,
    step_steer: Annotated[
        float | None,
        typer.Option(metavar="DEG", help="Instead, turn the steering wheel this far and hold it."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Folder for the log and the figure.")
    ] = None,
    format: FigureFormat = "png",
    as_json: AsJson = False,
) -> None:
    """Simulate a double lane change, or a step steer. Hitting a cone is a result, not an error."""
    with dm.plots.style():
        if step_steer is None:
            driver = driver or ("network" if model else "fuzzy")
            result = dm.lane_change(_chosen(driver, model or [], signals), speed, friction)
        elif driver or model or signals:
            raise InputError("a step steer has no driver; drop --driver, --model and --signals")
        else:
            result = dm.step_steer(step_steer, speed, friction)
        picture = dm.plots.render(dm.plots.drive(result, dm.plots.figure()), format)
    folder = out or unused_path("drive")
    files = write_files(folder, {"log.csv": result.csv(), f"drive.{format}": picture})

    measures = {
        "clearance": (result.clearance, "m"),
        "path_error": (result.path_error, "m"),
        "peak_yaw_rate": (result.peak_yaw_rate, "deg/s"),
        "peak_sideslip": (result.peak_sideslip, "deg"),
    }
    if as_json:
        setting = {"driver": driver, "speed": speed, "friction": friction}
        numbers = {name: value for name, (value, _) in measures.items()}
        print_json({**setting, "passed": result.passed, **numbers, "files": list(map(str, files))})
        return
    manoeuvre = (
        f"double lane change, {driver} driver" if driver else f"step steer of {step_steer:g} deg"
    )
    print(f"{manoeuvre}, {speed:g} km/h, friction {friction:g}")
    print(f"{'passed':15}{'yes' if result.passed else 'no'}")
    for name, (value, unit) in measures.items():
        if value is not None:
            print(f"{name.replace('_', ' '):15}{value:.3f} {unit}")
    print("wrote", " and ".join(map(str, files)))


def _mapping(path: Path) -> "dm.Mapping":
    model = dm.load(path)
    if not isinstance(model, dm.Mapping):
        raise InputError(f"{path} holds a bare network; a driver needs a mapping, as fit writes")
    return model


def _chosen(driver: str, models: list[Path], signals: str | None) -> "Steerer":
    mappings = [_mapping(path) for path in models]
    if driver.lower().endswith(".fis"):
        names = [name.strip() for name in signals.split(",")] if signals else None
        return dm.Driver.fuzzy(dm.read_fis(driver).using(*mappings), names)
    if signals:
        raise InputError("--signals is for a driver in a .fis file")
    if mappings and driver != "network":
        raise InputError(f'--model is for the network driver or a .fis file, not for "{driver}"')
    return dm.Driver.network(*mappings) if mappings else driver
