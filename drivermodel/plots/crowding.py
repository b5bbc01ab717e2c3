"""Making text fit a figure of any width. Text is wrapped or turned, and never made smaller."""

import math
import re
from itertools import pairwise
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.ticker import ScalarFormatter

# A line may break after each of these words.
_WORD = re.compile(
    r"""(?=.)
    [\u3040-\ufeff]{0,6}                # a few Chinese characters, and then
    (?: \\\$ | \$.*?\$                  # dollar signs and mathematics,
      | \([^()]{0,12}\)                 # units in brackets,
      | [ ](?=[\d\[])                   # the space between a name and its number,
      | [^\s\u3000-\uffef]              # and other letters;
    )* [\u3000-\u303f\uff00-\uffef]* \s*  # then Chinese punctuation, and spaces
    """,
    re.DOTALL | re.VERBOSE,
)
_NAMES_SHARE = 0.45  # of the figure's width, for the names of an axis's rows


class Layout(ConstrainedLayoutEngine):
    """Matplotlib's constrained layout, which also wraps the labels that are too long."""

    def execute(self, fig: Figure) -> Any:
        flat = [ax for ax in fig.axes if ax.name == "rectilinear"]
        for text in fig.texts:
            wrap(text, 0.97 * (fig.bbox.height if text.get_rotation() else fig.bbox.width))
        for ax in flat:
            names = ax.get_yticklabels()
            if sum(wrap(name, _NAMES_SHARE * fig.bbox.width) for name in names):
                ax.set_yticks(ax.get_yticks(), [name.get_text() for name in names])
            _raise_title(ax)
        for _ in range(3):  # each new line takes room from the axes
            grid = super().execute(fig)
            _typeset_factors(fig)
            if not any([*map(_fit_labels, flat), *map(_turn_crowded_ticks, flat)]):
                break
        return grid


def _typeset_factors(figure: Figure) -> None:
    """Write an axis's common factor as a power of ten. Other ticks skip the slow mathematics."""
    for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
        ticks = axis.get_major_formatter()
        if isinstance(ticks, ScalarFormatter) and ticks.get_offset():
            ticks.set_useMathText(True)


def _raise_title(ax: Axes) -> None:
    """Put the title over a legend or names that stand above the axes."""
    if title := ax.get_title():
        boxes = (part.get_window_extent() for part in (ax.get_legend(), *ax.texts) if part)
        if tops := [box.y1 - ax.bbox.y1 for box in boxes if box.y0 > ax.bbox.y1 - 1]:
            points = 72 * max(tops) / ax.figure.dpi + 4
            ax.set_title(title, pad=points, fontsize=ax.title.get_fontsize())


def _fit_labels(ax: Axes) -> bool:
    """Wrap the title and the labels of the axes, and say whether any changed."""
    box, page, spare = ax.bbox, ax.figure.bbox, 0.25 * ax.figure.dpi
    # A label is centred on its axes. It may be a little longer, but must not leave the page.
    middle_x, middle_y = (box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2
    across = min(box.width + spare, 2 * (middle_x - page.x0), 2 * (page.x1 - middle_x))
    up = min(box.height + spare, 2 * (middle_y - page.y0), 2 * (page.y1 - middle_y))
    return any([wrap(ax.title, across), wrap(ax.xaxis.label, across), wrap(ax.yaxis.label, up)])


def _turn_crowded_ticks(ax: Axes) -> bool:
    """Stand the labels of the x axis upright if they touch, and say whether they did."""
    level = [t for t in ax.get_xticklabels() if t.get_text() and not t.get_rotation()]
    boxes = [tick.get_window_extent().padded(0.01 * ax.figure.dpi) for tick in level]
    shown = [tick for tick in boxes if ax.bbox.padded(1).containsx((tick.x0 + tick.x1) / 2)]
    if crowded := any(left.overlaps(right) for left, right in pairwise(shown)):
        ax.tick_params("x", labelrotation=90)
    return crowded


def wrap(text: Text, room: float) -> bool:
    """Break a text into lines of at most ``room`` pixels, and say whether it changed."""

    def fits(words: str) -> bool:
        text.set_text(words)
        box = text.get_window_extent()
        return (box.height if text.get_rotation() == 90 else box.width) <= room

    whole = text.get_text()
    if fits(whole):
        return False
    lines: list[str] = []
    for word in _WORD.findall(whole.replace("\n", " ")):
        if lines and fits((lines[-1] + word).rstrip()):
            lines[-1] += word
        else:
            lines.append(word)
    text.set_text("\n".join(map(str.rstrip, lines)))
    return text.get_text() != whole


def legend(owner: Axes | Figure | SubFigure, *entries: Any, **options: Any) -> Legend:
    """A legend above axes or below a figure, clear of the data, in as many columns as fit.

    It takes the arguments of Matplotlib's ``legend``.
    """
    place: dict[str, Any] = {"loc": "outside lower center"}
    if isinstance(owner, Axes):
        place = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "borderaxespad": 0.1}
    room = 0.98 * owner.bbox.width
    keys = owner.legend(*entries, **place | options)
    count = len(keys.get_texts())
    for columns in sorted({math.ceil(count / rows) for rows in range(1, count + 1)}, reverse=True):
        keys.remove()
        keys = owner.legend(*entries, ncols=columns, **place | options)
        if keys.get_window_extent().width <= room:
            return keys
    for text in [keys.get_title(), *keys.get_texts()]:
        wrap(text, room - 0.5 * owner.figure.dpi)  # the sample of its line takes the rest
    return keys
