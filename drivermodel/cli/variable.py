"""``drivermodel variable``: a variable file from a column of a log."""

import math
from pathlib import Path
from typing import Annotated

import typer

from drivermodel.base.errors import InputError
from drivermodel.base.files import (
    existing_file,
    file_stem,
    require_writable,
    unused_path,
    write_files,
)
from drivermodel.cli.figures import FigureFormat, draws
from drivermodel.cli.terminal import AsJson, Encoding, Span, Time, print_json, print_table


@draws
def variable(
    log: Annotated[
        Path,
        typer.Argument(metavar="LOG", help="Delimited text, a spreadsheet, .mat, MDF or Parquet."),
    ],
    column: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A name, or a number from 0; -NAME reverses the sign. Without it, list them.",
        ),
    ] = None,
    unit: Annotated[
        str | None,
        typer.Option(
            "--unit", metavar="UNIT", help="Convert to this unit, or state it if the log has none."
        ),
    ] = None,
    file_unit: Annotated[
        str | None, typer.Option(metavar="UNIT", help="The true unit of a mislabelled column.")
    ] = None,
    name: Annotated[
        str | None,
        typer.Option(
            "--name", metavar="NAME", help="The variable's name; the column's by default."
        ),
    ] = None,
    terms: Annotated[int, typer.Option(metavar="N", help="How many terms.")] = 7,
    method: Annotated[
        str, typer.Option(metavar="quantile|even|cmeans", help="How to place the terms.")
    ] = "quantile",
    span: Span = None,
    time: Time = None,
    encoding: Encoding = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.toml", help="The variable file. Its figure goes beside it."),
    ] = None,
    format: FigureFormat = "png",
    as_json: AsJson = False,
) -> None:
    """Make a variable from a column of a log, or list the log's channels."""
    if column is None:
        if out or span:
            option = "--out" if out else "--span"
            raise InputError(f"{option} needs --column; without both, the channels are listed")
        _list_channels(log, encoding, as_json)
        return
    if out:
        if out.suffix.lower() != ".toml":
            raise InputError(f"--out must name a .toml file, not {out}")
        existing_file(log, math.inf)  # from now on the writer protects it
        require_writable(out.parent, [out.name, f"{out.stem}.{format}"])

    import drivermodel as dm
    from drivermodel.fuzzy.partitions import coverage
    from drivermodel.io.variables import variable_text

    signal = dm.read_log(
        log, column, unit, file_unit=file_unit, encoding=encoding, time=time, span=span
    )
    made = dm.Variable.from_data(signal, terms, method, name=name)
    peaks = made.knots.tolist()
    covered = coverage(made.knots, signal)
    with dm.plots.style():
        drawing = dm.plots.figure()
        dm.plots.variable(made, drawing.add_subplot(), signal)
        picture = dm.plots.render(drawing, format)

    file = out or unused_path(file_stem(made.name), ".toml")
    figure = file.with_suffix(f".{format}")
    figure = figure if out else unused_path(figure.stem, figure.suffix)
    write_files(file.parent, {file.name: variable_text(made), figure.name: picture})

    gaps = len(signal) - covered.samples
    if as_json:
        print_json(
            {
                "name": made.name,
                "unit": made.unit,
                "range": [made.low, made.high],
                "method": method,
                "terms": made.names,
                "peaks": peaks,
                **covered._asdict(),
                "shares": covered.shares.tolist(),
                "gaps": gaps,
                "file": str(file),
                "figure": str(figure),
            }
        )
        return
    print(f"{made.name}: {made.low:.10g} to {made.high:.10g} {made.unit or '(no unit)'}")
    print(
        f"samples: {covered.samples:,}; gaps: {gaps:,}; outliers: {covered.outliers:,}; "
        f"out of range: {covered.out_of_range:,}"
    )
    rows = zip(made.names, peaks, covered.shares, strict=True)
    print_table(["term", "peak", "share"], [[n, f"{p:.10g}", f"{s:.1%}"] for n, p, s in rows])
    print(f"wrote {file} and {figure}")


def _list_channels(log: Path, encoding: str | None, as_json: bool) -> None:
    import drivermodel as dm

    channels = dm.list_channels(log, encoding=encoding)
    if as_json:
        print_json({"channels": [vars(channel) for channel in channels]})
        return
    rows = [
        [str(c.column), c.name, c.unit or "", f"{c.count:,}"]
        + ([f"{c.low:.6g}", f"{c.high:.6g}"] if c.count else ["", ""])
        for c in channels
    ]
    print_table(["column", "name", "unit", "values", "min", "max"], rows)
