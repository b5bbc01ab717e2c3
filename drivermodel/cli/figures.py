"""The options of every command that draws."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

import drivermodel as dm
from drivermodel.base.errors import require_choice

FigureFormat = Annotated[
    str, typer.Option("--format", metavar="png|pdf|svg", help="File format of the figures.")
]


def _look(
    lang: Annotated[str, typer.Option(metavar="en|zh", help="Language of the figures.")] = "en",
    width: Annotated[
        float | None,
        typer.Option(metavar="MM", help="Width of the figures in print; one column is about 85."),
    ] = None,
    font: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="Font of all text in the figures.")
    ] = None,
    grey: Annotated[bool, typer.Option("--grey", help="Draw the figures without colour.")] = False,
) -> None:
    """The options that ``plots.style`` takes."""


def draws(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command that has a ``format`` the options of the look, and run it in that style."""
    own, look = (inspect.signature(function).parameters for function in (command, _look))

    @functools.wraps(command)
    def styled(**options: Any) -> None:
        given = {name: x for name in look if (x := options.pop(name)) != look[name].default}
        if not given and options["format"] == own["format"].default:
            return command(**options)  # Matplotlib is slow to load, and may not be needed
        require_choice("figure format", options["format"], dm.plots.FORMATS)
        with dm.plots.style(**given):
            return command(**options)

    vars(styled)["__signature__"] = inspect.Signature([*own.values(), *look.values()])
    styled.__annotations__ = command.__annotations__ | _look.__annotations__
    return styled
