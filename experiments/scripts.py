"""Finding the scripts."""

import difflib
import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import drivermodel as dm

HERE = Path(__file__).parent
#: Each is a folder of scripts, or a single script.
GROUPS = ("paper", "lectures", "driver", "learning")


@dataclass(frozen=True)
class Script:
    """One experiment. Its results go into a folder with the name of its group."""

    group: str
    path: Path

    @property
    def name(self) -> str:
        return self.path.stem

    def __str__(self) -> str:
        return self.name if self.name == self.group else f"{self.group}/{self.name}"

    @property
    def title(self) -> str:
        """The first line of its docstring, read without the cost of importing it."""
        return self.path.read_text("utf-8").partition("\n")[0].strip('"')

    @property
    def module(self) -> ModuleType:
        return importlib.import_module("experiments." + str(self).replace("/", "."))


def all_scripts() -> list[Script]:
    return [
        Script(group, path)
        for group in GROUPS
        for path in sorted([*HERE.glob(f"{group}.py"), *HERE.glob(f"{group}/[!_.]*.py")])
    ]


def select(names: Sequence[str]) -> list[Script]:
    """The scripts that the names stand for: groups, ``letters``, or ``lectures/letters``."""
    scripts = all_scripts()
    chosen: list[Script] = []
    for name in names:
        word = "/".join(Path(name).parts).removeprefix("experiments/").removesuffix(".py")
        found = [script for script in scripts if word in (script.group, script.name, str(script))]
        if not found:
            valid = [*GROUPS, *(script.name for script in scripts)]
            (nearest,) = difflib.get_close_matches(word, valid, n=1, cutoff=0)
            raise dm.InputError(
                f'unknown experiment "{name}"; the nearest is "{nearest}", and --help lists all'
            )
        chosen += found
    return [script for script in scripts if script in chosen or not names]
