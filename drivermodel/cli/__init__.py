"""The ``drivermodel`` command. Each subcommand parses, calls the library, and prints.

Subcommands import the library inside their functions, so that ``--help`` loads none of it.
"""

import atexit
import gc
import io
import signal
import sys
import warnings
from typing import Annotated

import typer

from drivermodel import __version__
from drivermodel.base.errors import InputError
from drivermodel.base.files import protecting_inputs
from drivermodel.cli.drive import drive
from drivermodel.cli.evaluate import NEGATIVE_ARGUMENTS, eval_command
from drivermodel.cli.export import export
from drivermodel.cli.fit import fit
from drivermodel.cli.learn import learn
from drivermodel.cli.study import study
from drivermodel.cli.terminal import BAD_INPUT, INTERRUPTED, in_options, interrupt, warn
from drivermodel.cli.variable import variable

app = typer.Typer(
    help="Fuzzy membership mapping with small neural networks, for vehicle driver models.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("eval", context_settings=NEGATIVE_ARGUMENTS)(eval_command)
app.command()(fit)
app.command()(variable)
app.command()(learn)
app.command()(study)
app.command()(export)
app.command()(drive)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"drivermodel {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run the command line; bad input ends in one message and exit status 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")  # Windows pipes default to ANSI
    warnings.showwarning = lambda message, *_, **__: warn(str(message))
    atexit.register(gc.freeze)  # or Python ends by sweeping all of numba and Matplotlib
    signal.signal(signal.SIGINT, interrupt)
    try:
        with protecting_inputs():
            app(prog_name="drivermodel")
    except (InputError, OSError) as error:
        named = isinstance(error, OSError) and error.filename
        reason = f"{error.filename}: {error.strerror}" if named else error  # type: ignore[union-attr]
        print(f"error: {in_options(str(reason))}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except MemoryError:
        print("error: out of memory; use a smaller file, net or sample count", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
