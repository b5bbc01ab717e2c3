"""The benchmarks' results as files, a table and a chart."""

import importlib
import math
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

import drivermodel as dm
from experiments.benchmarks.harness import Result

#: The work that the manual lists. All the rest is in the CSV files.
HEADLINES = (
    "traingd epoch, 1-20-7-7, 101 samples",
    "trainlm epoch, 1-20-7-7, 101 samples",
    "trainlm epoch, 1-20-7-7, 10,001 samples",
    "fit the paper's net to 0.001, 200 seeds: the median",
    "fit 70 triangles to 0.001",
    "mapping 1-20-7-7, 1,000,000 values",
    "49 rules, one step",
    "49 rules, 100,000 inputs",
    "lane change, network driver",
    "learning sideslip, 81 rules",
    "read_log, 1,000,000 rows",
    "the first `drivermodel fit`, which compiles",
)
_MARK = "<!-- results -->\n"
_HEADER = "| Work | Ours | Peer | Theirs | Ratio | Target |\n|---|--:|---|--:|--:|--:|"


def measure(group: str, folder: Path, tables: Path | None) -> None:
    """Run one group, printing each result as it comes, and save them all."""
    module, results = importlib.import_module(f"experiments.benchmarks.{group}"), []
    for result in module.measure(tables) if group == "learning" else module.measure():
        print(table_row(result), flush=True)
        results.append(result)
    table = pd.DataFrame(map(asdict, results))
    dm.write_files(folder, {f"{group}.csv": table.to_csv(index=False, float_format="%.4g")})


def publish(groups: Sequence[str], folder: Path, page: Path, headlines_only: bool) -> list[Path]:
    """Chart every group whose results are in the folder, and put their table into the page."""
    files = (path for group in groups if (path := folder / f"{group}.csv").exists())
    saved = pd.concat(map(pd.read_csv, files)).fillna({"peer": "", "note": ""})
    results = [Result(*row) for row in saved.itertuples(index=False)]
    first = {result.work: result for result in reversed(results)}
    listed = [first[work] for work in HEADLINES] if headlines_only else results
    table = "\n".join([_HEADER, *map(table_row, listed)]) + "\n"
    with dm.plots.style():
        chart = dm.plots.render(_chart(results))
    old = page.read_text("utf-8") if page.exists() else f"{_MARK}{_MARK}"
    before, _, after = old.split(_MARK)
    text = f"{before}{_MARK}\n{table}\n{_MARK}{after}"
    return dm.write_files(page.parent, {page.name: text}) + dm.write_files(
        folder, {"ratios.png": chart}
    )


def table_row(result: Result) -> str:
    if result.peer:
        ratio = f"{result.ratio:,.0f}" if result.ratio >= 100 else f"{result.ratio:.3g}"
        against = [_amount(result.theirs, result.unit), f"{ratio}x", f"{result.target:.3g}x"]
    else:
        against = ["", "", _amount(result.target, result.unit)]
    if math.isnan(result.target):
        against[-1] = ""
    elif result.missed:
        against[-1] = f"**{against[-1]}, missed**"
    cells = [result.work, _amount(result.ours, result.unit), result.peer, *against]
    return f"| {' | '.join(cells)} |"


def _amount(value: float, unit: str) -> str:
    if unit == "s" and value < 0.1:
        value, unit = (value * 1e3, "ms") if value >= 9.995e-4 else (value * 1e6, "µs")
    return f"{value:.3g} {unit}"


def _chart(results: Sequence[Result]) -> Figure:
    """For each piece of work with a target, the peer against which the margin is narrowest."""
    raced = [result for result in results if result.peer and not math.isnan(result.target)]
    rows = [
        min((r for r in raced if r.work == work), key=lambda r: r.ratio / r.target)
        for work in dict.fromkeys(result.work for result in raced)
    ]
    figure = dm.plots.figure(11, 1 + 0.19 * len(rows))
    ax, places = figure.add_subplot(), range(len(rows))
    ax.plot([row.ratio for row in rows], places, "o", label="Measured")
    ax.plot([row.target for row in rows], places, "|", color="black", markersize=9, label="Target")
    works = (row.work.replace("`", "") for row in rows)
    peers = (row.peer.replace("-levenberg-marquardt", " LM") for row in rows)
    ax.set_yticks(places, [f"{work} ({peer})" for work, peer in zip(works, peers, strict=True)])
    ax.set(xscale="log", xlabel="Times as fast as the peer", ylim=(len(rows), -1))
    ax.xaxis.set_major_formatter("{x:g}")
    figure.legend(loc="outside upper right", ncols=2)
    return figure
