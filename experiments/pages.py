"""Fill the docs with the committed numbers: ``python -m experiments.pages [PAGE...]``.

A page marks a block with a script and a key of what that script's ``describe`` returns::

    <!-- lectures/letters: rates -->
    ...
    <!-- end -->

Both marks may also stand in one line of a sentence, though not at its start, where Markdown
would take the line for HTML. A test checks that every block is current.
"""

import functools
import re
import sys
from pathlib import Path

import drivermodel as dm
from experiments.saved import COMMITTED, Saved
from experiments.scripts import HERE, select

PAGES = sorted(HERE.parent.glob("docs/*.md"))
_BLOCK = re.compile(
    r"(?P<mark><!-- (?P<script>[\w/]+): (?P<key>[\w-]+) -->)(?P<gap>\n?)"
    r"(?:(?!<!-- ).)*<!-- end -->",
    re.DOTALL,
)


def filled(text: str, out: Path = COMMITTED) -> str:
    """A page's text, with each block written anew from the numbers in ``out``."""

    @functools.cache
    def blocks(name: str) -> dict[str, str]:
        (script,) = select([name])
        return dict(script.module.describe(Saved.read(script, out).numbers))

    def block(found: re.Match[str]) -> str:
        if (body := blocks(found["script"]).get(found["key"])) is None:
            raise dm.InputError(f"{found['script']} describes no block {found['key']}")
        gap = 2 * found["gap"]  # a table needs a blank line on each side
        return f"{found['mark']}{gap}{body}{gap}<!-- end -->"

    return _BLOCK.sub(block, text)


def main(pages: list[Path]) -> None:
    try:
        for page in pages:
            old = page.read_text("utf-8")
            if (new := filled(old)) != old:
                print("updated", *dm.write_files(page.parent, {page.name: new}))
    except (dm.InputError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main([*map(Path, sys.argv[1:])] or PAGES)
