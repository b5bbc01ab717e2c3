"""The short table that a value shows in a notebook."""

import html
from abc import ABC, abstractmethod


class Summarised(ABC):
    """A value that can say the few things that matter about it."""

    @abstractmethod
    def facts(self) -> dict[str, str]:
        """Short headings, each with one line of plain text."""

    def _repr_html_(self) -> str:
        left = ' style="text-align: left"'
        rows = "".join(
            f"<tr><th{left}>{html.escape(heading)}</th><td{left}>{html.escape(text)}</td></tr>"
            for heading, text in self.facts().items()
        )
        # These classes keep Jupyter from reading the $ in a user's name as mathematics.
        return (
            '<table class="tex2jax_ignore mathjax_ignore">'
            f"<caption>{type(self).__name__}</caption>{rows}</table>"
        )
