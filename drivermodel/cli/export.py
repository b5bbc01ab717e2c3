"""``drivermodel export``: a model as files that run without Python."""

from pathlib import Path
from typing import Annotated

import typer

from drivermodel.base.errors import InputError, rounded_up
from drivermodel.cli.terminal import AsJson, Encoding, option, print_json


def export(
    model: Annotated[
        str,
        typer.Argument(metavar="MODEL", help="A model file, .fis file, variable file or preset."),
    ],
    to: Annotated[str, option("c|matlab|fmu|onnx|table|fis", "The format.")],
    out: Annotated[Path | None, option("DIR", "The folder; a new one by default.")] = None,
    name: Annotated[
        str | None, option("NAME", "Names files and functions; the model's by default.", "--name")
    ] = None,
    float32: Annotated[
        bool, typer.Option("--float", help="Single precision, for c and onnx.")
    ] = False,
    rows: Annotated[int | None, option("N", "A table's values of each input.")] = None,
    input_range: Annotated[
        tuple[str, str] | None,
        option(
            "LOW HIGH", "The span of a network's table; for two inputs, -30,0 30,200.", "--range"
        ),
    ] = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Write a model as C, MATLAB, an FMU, ONNX, a lookup table or a .fis file."""
    import drivermodel as dm

    source = dm.load(model, encoding=encoding)
    if isinstance(source, dm.Network) and not source.named_outputs:
        name = name or Path(model).stem
    ranges = _ranges(*input_range) if input_range else None
    done = dm.export(
        source, to.lower(), out, name=name, float32=float32, rows=rows, input_range=ranges
    )
    if as_json:
        print_json({"files": [str(path) for path in done.files], "worst_error": done.worst_error})
        return
    for path in done.files:
        print(f"wrote {path}")
    if done.worst_error is not None:
        print(f"worst error of the table, interpolated linearly: {rounded_up(done.worst_error)}")


def _ranges(lows: str, highs: str) -> list[tuple[float, float]]:
    try:
        pairs = zip(lows.split(","), highs.split(","), strict=True)
        return [(float(low), float(high)) for low, high in pairs]
    except ValueError:
        raise InputError(
            "--range takes a low and a high, as in -30 30, or for two inputs -30,0 30,200; "
            f'not "{lows} {highs}"'
        ) from None
