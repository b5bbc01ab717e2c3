"""``drivermodel eval``: a model's outputs for some values, or for each row of a log."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from drivermodel.base.errors import InputError
from drivermodel.base.files import write_file
from drivermodel.cli.terminal import AsJson, Encoding, Span, Time, print_json, print_table

# To the parser, -12.5 looks like an unknown option.
NEGATIVE_ARGUMENTS = {"ignore_unknown_options": True}


def eval_command(
    model: Annotated[
        str,
        typer.Argument(
            metavar="MODEL", help="A model file, a .fis file, a variable file or a preset."
        ),
    ],
    values: Annotated[
        list[str] | None,
        typer.Argument(metavar="[VALUE]...", help="Numbers; for several inputs, row after row."),
    ] = None,
    log: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the values from a log; print CSV.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="The log's column, once for each input."),
    ] = None,
    target: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A measured column to score against, for each output."),
    ] = None,
    unit: Annotated[
        list[str] | None,
        typer.Option(
            "--unit", metavar="UNIT", help="The unit of the values, or of a column that has none."
        ),
    ] = None,
    file_unit: Annotated[
        list[str] | None,
        typer.Option(metavar="UNIT", help="The true unit of a mislabelled column."),
    ] = None,
    span: Span = None,
    time: Time = None,
    encoding: Encoding = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write the rows to this file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print a model's outputs for some values, or for each row of a log."""
    if model.startswith("--"):
        raise InputError(f'"{model}" is not an option of eval')
    numbers = [_number(word) for word in values or []]
    if bool(numbers) == bool(log):
        raise InputError("give either values, as in eval model.json 12.5, or --log FILE")
    if not log and (column or target or file_unit or span or time):
        raise InputError("--column, --target, --file-unit, --span and --time need --log")
    if out and out.suffix.lower() in (".xlsx", ".xls", ".ods", ".mat", ".parquet"):
        raise InputError(f"eval writes CSV text, not {out.suffix}; name a .csv file")

    import drivermodel as dm

    loaded = dm.load(model, encoding=encoding)
    if log:
        done = dm.evaluate_log(
            loaded,
            log,
            column or None,
            unit or None,
            file_units=file_unit or None,
            targets=target or None,
            span=span,
            time=time,
            encoding=encoding,
        )
    else:
        done = dm.evaluate(loaded, numbers, unit or None)
    scores = done.scores
    if out:
        write_file(out, done.csv_file())

    counts = {"rows": len(done.values), "gaps": done.gaps, "out_of_range": done.out_of_range}
    summary = "; ".join(f"{key.replace('_', ' ')}: {count:,}" for key, count in counts.items())
    if as_json:
        rows = {} if out else {"values": done.values.tolist(), "results": done.results.tolist()}
        print_json(
            {
                "inputs": [one.name for one in done.inputs],
                "units": [one.unit for one in done.inputs],
                "outputs": [one.name for one in done.outputs],
                **rows,
                **counts,
                "scores": [score._asdict() for score in scores],
                "file": out and str(out),
            }
        )
    elif out or scores:
        print(summary, *scores, *[f"wrote {out}"] * bool(out), sep="\n")
    elif log:
        sys.stdout.write(done.csv())
        print(summary, file=sys.stderr)
    else:
        digits = ".4f" if isinstance(loaded, dm.Variable | dm.Mapping) else ".6g"
        pairs = zip(done.values, done.results, strict=True)
        table = [[*(f"{x:.10g}" for x in xs), *(f"{y:{digits}}" for y in ys)] for xs, ys in pairs]
        print_table(done.labels, table)


def _number(word: str) -> float:
    try:
        return float(word.replace("−", "-"))
    except ValueError:
        advice = "; put spaces between values, and write decimals with a point" * ("," in word)
        advice = "; put --log before a log" if Path(word).suffix[1:2].isalpha() else advice
        raise InputError(f'"{word}" is not a number or an option of eval{advice}') from None
