"""The one look of every figure: its language, width, font and colours, and the way to a file."""

import contextlib
import functools
import io
import math
import os
import re
import warnings
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from drivermodel.base.errors import InputError, InputWarning, require_choice, require_number
from drivermodel.base.files import PathLike
from drivermodel.base.units import with_unit
from drivermodel.plots import fonts
from drivermodel.plots.crowding import Layout
from drivermodel.plots.grey import COLORS as COLORS
from drivermodel.plots.grey import make_grey

FORMATS = ("png", "pdf", "svg")
LANGUAGES = ("en", "zh")
#: Line styles change with the colours, for print in grey.
DASHES = ("-", "--", "-.", ":", (0, (6, 1.5)), (0, (3, 1, 1, 1, 1, 1)), (0, (1, 2.5)))
_MM_AN_INCH = 25.4
_NARROWEST, _WIDEST, _NARROWEST_PANEL, _ONE_COLUMN = 50, 500, 50, 120  # mm
_SETTINGS: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLORS) + cycler(linestyle=DASHES),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": "medium",
    "figure.labelsize": "medium",
    "figure.titlesize": "medium",
    "grid.color": "0.92",
    "image.cmap": "cividis",
    "legend.columnspacing": 1.2,
    "legend.frameon": False,
    "legend.handletextpad": 0.5,
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
    "savefig.bbox": "standard",
    "svg.hashsalt": "drivermodel",
}
_CHINESE_NAMES = {
    "yaw_rate": "横摆角速度", "sideslip": "质心侧偏角", "lateral_acceleration": "侧向加速度",
    "steering_wheel_angle": "方向盘转角", "speed": "车速", "lateral_offset": "横向偏差",
    "heading_error": "航向角偏差", "aim_angle": "预瞄角",
}  # fmt: skip
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Look:
    """What ``style`` was given."""

    lang: str = "en"
    width: float | None = None
    font: str | None = None
    grey: bool = False

    def __post_init__(self) -> None:
        require_choice("language", self.lang, LANGUAGES)
        width = self.width
        if width is not None and not _NARROWEST <= require_number("`width=`", width) <= _WIDEST:
            raise InputError(
                f"`width=` is in millimetres, from {_NARROWEST} to {_WIDEST}, so {width:g} is out "
                "of range; one column of a journal is about 85"
            )
        fonts.families(self.font)

    def size(self, width: float, height: float) -> tuple[float, float]:
        """The inches of a figure that was designed in this size.

        Text keeps its size, and needs more lines when narrow, so height changes less than width.
        """
        scale = self.width / _MM_AN_INCH / width if self.width else 1
        return width * scale, height * math.sqrt(scale)

    @contextlib.contextmanager
    def applied(self) -> Iterator[None]:
        """Within this, figures are made in this look."""
        settings = _SETTINGS | fonts.settings(self.font)
        settings["font.size"] = 8 if self.width and self.width < _ONE_COLUMN else 9
        settings["savefig.dpi"] = 300 if self.width else 150
        if self.width:
            settings["figure.figsize"] = self.size(6.0, 3.6)
        token = _look.set(self)
        try:
            with _matplotlib_set_to(settings):
                yield
        finally:
            _look.reset(token)


_look: ContextVar[Look | None] = ContextVar("look", default=None)


@contextlib.contextmanager
def _matplotlib_set_to(settings: dict[Any, Any]) -> Iterator[None]:
    """``rc_context`` would undo other changes too, such as that by which Jupyter shows figures."""
    before = {key: mpl.rcParams[key] for key in settings}
    try:
        mpl.rcParams.update(settings)
        yield
    finally:
        mpl.rcParams.update(before)


def current_look(figure: object = None) -> Look:
    """The look of the enclosing ``style``; outside one, that in which ``figure`` was made."""
    return _look.get() or getattr(figure, "look", None) or Look()


def style(
    lang: str | None = None,
    *,
    width: float | None = None,
    font: PathLike | None = None,
    grey: bool | None = None,
) -> contextlib.AbstractContextManager[None]:
    """Make figures inside this, with labels in ``en`` or ``zh``, and ``width`` millimetres wide.

    ``font`` is a font's name or file, or several with commas between them. ``grey`` leaves no
    colour. What is not given stays as in the enclosing block.
    """
    given: dict[str, Any] = {"lang": lang, "width": width, "grey": grey}
    given["font"] = os.fspath(font) if font else None
    look = replace(current_look(), **{k: v for k, v in given.items() if v is not None})
    if look.lang == "zh" and not fonts.has_chinese(look.font):
        _warn_of_missing_font()
        look = replace(look, lang="en")
    return look.applied()


@functools.cache
def _warn_of_missing_font() -> None:
    warnings.warn(
        "no Chinese font is installed, so labels are in English and Chinese names cannot be drawn; "
        f'give a font file as `font=`, or install Noto Sans CJK and empty "{mpl.get_cachedir()}"',
        InputWarning,
        stacklevel=2,
    )


def say(english: str, chinese: str) -> str:
    """A label in the language of the enclosing ``style``."""
    return chinese if current_look().lang == "zh" else english


def literal(text: str) -> str:
    """A user's text as a label: never read as mathematics, never hidden from a legend."""
    text = re.sub(r"[\x00-\x1f\x7f]", " ", text).replace("$", r"\$")
    return " " + text if text.startswith("_") else text


def axis_label(name: str, unit: str | None = None) -> str:
    """A signal's name, translated if it is a preset's, with its unit typeset.

    >>> axis_label("lateral_acceleration", "m/s^2")
    'lateral_acceleration (m/s²)'
    """
    unit = re.sub(r"\^(-?\d+)(?![\d.])", lambda power: power[1].translate(_RAISED), unit or "")
    unit = {"degC": "°C", "degF": "°F", "us": "µs"}.get(unit, unit)
    return literal(with_unit(say(name, _CHINESE_NAMES.get(name, name)), unit))


def typeset(label: str) -> str:
    """A whole label, with each number such as ``2e-05`` written as a power of ten."""
    # A label with mathematics must do with one font. Others take raised digits from any font.
    one_font = not fonts.lacking(fonts.families(current_look().font)[0], label)

    def power(number: re.Match[str]) -> str:
        digits, exponent = number[1], str(int(number[2]))
        raised = rf"$\mathdefault{{^{{{exponent}}}}}$" if one_font else exponent.translate(_RAISED)
        return ("" if float(digits) == 1 else f"{digits}×") + f"10{raised}"

    return re.sub(r"(?<![A-Za-z_\d.])(\d(?:\.\d+)?)e([-+]\d+)(?![A-Za-z_\d])", power, label)


class Drawing(Figure):
    """A figure that keeps its look. Matplotlib picks tick labels and fonts only when it draws."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.set_layout_engine(Layout())
        self.look = current_look()

    def add_subplot(self, *args: Any, **options: Any) -> Any:
        with current_look(self).applied():
            return super().add_subplot(*args, **options)

    def draw(self, renderer: Any) -> None:
        with current_look(self).applied():
            if current_look().grey:
                make_grey(self)
            super().draw(renderer)

    def get_tightbbox(self, *args: Any, **options: Any) -> Any:
        with current_look(self).applied():
            return super().get_tightbbox(*args, **options)

    def savefig(self, *args: Any, **options: Any) -> None:
        _save(self, *args, **options)

    def _repr_png_(self) -> bytes:
        return render(self)

    def _repr_mimebundle_(self, **_: Any) -> None:
        """Jupyter is showing this as a cell's value, and would show it again if it stayed open."""
        if "inline" in mpl.get_backend():
            import matplotlib.pyplot as plt

            plt.close(self)


def figure(width: float = 6.0, height: float = 3.6) -> Figure:
    """An empty figure that needs no screen. The style's width overrides this size in inches."""
    drawing = Drawing(figsize=current_look().size(width, height))
    FigureCanvasAgg(drawing)  # which measures text
    return drawing


def shown_figure(width: float = 6.0, height: float = 3.6) -> Figure:
    """An empty figure that ``plt.show()`` and notebooks display."""
    import matplotlib.pyplot as plt

    return plt.figure(figsize=current_look().size(width, height), FigureClass=Drawing)


def panels(figure: Figure, count: int, columns: int | None = None, **sharing: Any) -> list[Axes]:
    """Axes side by side, or in rows of ``columns``. A narrow figure gets more rows, and grows."""
    planned = columns = min(columns or count, count)
    if width := current_look(figure).width:
        columns = min(planned, int(width // _NARROWEST_PANEL))
    rows = math.ceil(count / columns)
    figure.set_figheight(figure.get_figheight() * rows / math.ceil(count / planned))
    axes = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for place in range(count, len(axes)):
        axes[place].remove()
        axes[place - columns].tick_params(labelbottom=True)
    return axes[:count]


@contextlib.contextmanager
def drawing_on(ax: Axes | None, width: float = 6.0, height: float = 3.6) -> Iterator[Axes]:
    """Draw in the current look on ``ax``, or on the axes of a new figure that is shown."""
    with current_look(ax and ax.figure).applied():
        ax = ax or shown_figure(width, height).add_subplot()
        yield ax
        if current_look().grey:
            make_grey(ax.figure)


def _save(figure: Figure, *args: Any, **options: Any) -> None:
    look = current_look(figure)
    letters = "0" + "".join(text.get_text() for text in figure.findobj(Text))
    with look.applied(), _matplotlib_set_to({"pdf.fonttype": fonts.pdf_type(look.font, letters)}):
        figure.set_size_inches(look.size(*figure.get_size_inches()))
        if look.grey:
            make_grey(figure)
        Figure.savefig(figure, *args, **options)


def render(drawing: Figure, format: str = "png") -> bytes:
    """The file of a figure. It carries no date, so the same figure gives the same bytes."""
    require_choice("figure format", format, FORMATS)
    undated = {"png": None, "pdf": {"CreationDate": None}, "svg": {"Date": None}}[format]
    buffer = io.BytesIO()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        _save(drawing, buffer, format=format, metadata=undated)
    for message, kind in {str(warning.message): warning.category for warning in caught}.items():
        if "missing from font" in message and not fonts.has_chinese(None):
            _warn_of_missing_font()
        else:
            warnings.warn(message, kind, stacklevel=2)
    return buffer.getvalue()
