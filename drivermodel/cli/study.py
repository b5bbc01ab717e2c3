"""``drivermodel study``."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import drivermodel as dm
from drivermodel.base.files import file_stem, require_writable, unused_path
from drivermodel.cli.figures import FigureFormat, draws
from drivermodel.cli.terminal import (
    INTERRUPTED,
    AsJson,
    print_json,
    print_table,
    progress_bar,
)

if TYPE_CHECKING:
    from drivermodel import Results

_SHOWN = 20


@draws
def study(
    file: Annotated[Path, typer.Argument(metavar="FILE.toml", help="The settings and their grid.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: a folder named after the file.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="Processes to use. Default: one a core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")
    ] = None,
    replay: Annotated[
        int | None, typer.Option(metavar="RUN", help="Only train this run, into a model file.")
    ] = None,
    report: Annotated[bool, typer.Option(help="Write the report and figures too.")] = True,
    as_json: AsJson = False,
    format: FigureFormat = "pdf",
) -> None:
    """Compare settings over many seeds. The same command resumes an interrupted study."""
    plan = dm.Study.from_file(file)
    stem = file_stem(file.stem)
    if replay is not None:
        folder = require_writable(out or Path())
        model = plan.replay(replay)
        model.save(path := unused_path(str(folder / f"{stem}-run-{replay}"), ".json"))
        print_json({"files": [str(path)]}) if as_json else print(f"wrote {path}")
        return
    logging.getLogger("distributed.client").disabled = True  # a lost cluster gets one message
    try:
        with progress_bar("runs") as show:
            results = plan.run(
                out or stem,
                jobs=jobs,
                scheduler=scheduler,
                report=report,
                format=format,
                progress=lambda done, total: show(done, total, "writing" if done == total else ""),
            )
    except KeyboardInterrupt:
        print("interrupted; finished runs are kept, and the same command resumes", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None
    if as_json:
        print_json(
            {
                "runs": len(plan),
                "reused": results.reused,
                "question": results.question,
                "findings": results.findings,
                "ranking": results.ranking.to_dict("records"),
                "files": [str(path) for path in results.files],
            }
        )
    else:
        _print_ranking(results)


def _print_ranking(results: "Results") -> None:
    print(*results.findings, "", results.question, sep="\n")
    ranking = results.table(_SHOWN)
    print_table(list(ranking.columns), ranking.to_numpy().tolist())
    if (more := len(results.summary) - _SHOWN) > 0:
        print(f"and {more:,} more in summary.csv")
    diverged = (results.runs["stop"] == dm.Stop.DIVERGED.value).sum()
    print(results.footnote)
    print(f"{len(results.runs):,} runs, {results.reused:,} reused, {diverged:,} diverged")
    main = [str(path) for path in results.files if path.suffix in (".csv", ".html", ".tex")]
    print(f"wrote {', '.join(main)}{' and figures' if len(main) < len(results.files) else ''}")
