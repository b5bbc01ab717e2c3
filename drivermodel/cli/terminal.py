"""What the subcommands share: exit statuses, options, progress and printing."""

import _thread
import contextlib
import json
import math
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from types import FrameType
from typing import Annotated, Any

import typer

MISSED, BAD_INPUT, INTERRUPTED = 1, 2, 130

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object, unrounded.")]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="The file's text encoding, such as shift_jis.")
]
Span = Annotated[
    tuple[float, float] | None,
    typer.Option(metavar="START END", help="Use only this span of the log's time, in seconds."),
]
Time = Annotated[
    str | None, typer.Option(metavar="NAME", help="The log's time column, if it is not found.")
]


def option(metavar: str, help: str, *names: str) -> Any:
    """An option whose help states its default in words."""
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


def in_options(message: str) -> str:
    """A library message for the command line, where a keyword is an option.

    >>> in_options("correct it with `file_unit=`")
    'correct it with --file-unit'
    """
    return re.sub(r"`(\w+)=`", lambda keyword: "--" + keyword[1].replace("_", "-"), message)


def warn(message: str) -> None:
    print(f"warning: {in_options(message)}", file=sys.stderr)


def interrupt(_: int, frame: FrameType | None) -> None:
    """Ctrl-C. LLVM's callbacks would swallow it, so while they run it is put off a moment."""
    modules = (caller.f_globals.get("__name__", "") for caller, _ in traceback.walk_stack(frame))
    if not any(module.startswith("llvmlite") for module in modules):
        raise KeyboardInterrupt
    threading.Timer(0.005, _thread.interrupt_main).start()


def print_json(result: dict[str, object]) -> None:
    """Print strict JSON, in which a NaN or an infinity is null."""
    print(json.dumps(_finite(result), allow_nan=False))


def _finite(value: object) -> object:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_facts(facts: dict[str, str]) -> None:
    """Print what a value's ``facts`` gives: each heading with its text beside it."""
    first, *rest = facts.items()
    print_table(first, rest)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print aligned columns of plain text, never wrapped or cut."""
    from rich.cells import cell_len

    table = [header, *rows]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = (cell + " " * (w - cell_len(cell)) for cell, w in zip(row, widths, strict=True))
        print("  ".join(cells).rstrip())


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int, str], None]]:
    """Yield ``update(done, total, note)``, which draws a bar if standard error is a terminal."""
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        MofNCompleteColumn,
        Progress,
        TextColumn,
        TimeRemainingColumn,
    )

    console = Console(stderr=True)
    columns = (
        TextColumn(title, markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(
        *columns,
        console=console,
        transient=True,
        disable=not console.is_terminal,
        speed_estimate_period=3600,
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total, note: bar.update(
            task, completed=done, total=total, description=note
        )
