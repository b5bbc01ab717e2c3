"""The fonts of a figure: the user's own first, then those that supply what it lacks."""

import contextlib
import functools
import hashlib
from pathlib import Path
from typing import Any

from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.ft2font import FT2Font

from drivermodel.base.errors import InputError, suggest

_CHINESE = (
    "Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "Microsoft YaHei", "PingFang SC",
    "Hiragino Sans GB", "SimHei", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Noto Sans CJK JP",
)  # fmt: skip


@functools.cache
def families(font: str | None) -> tuple[str, ...]:
    """Each letter comes from the first of these that has it. ``font`` may list several."""
    wanted = [] if not font else [font] if Path(font).is_file() else font.split(",")
    installed = set(fontManager.get_font_names())
    chinese = [name for name in _CHINESE if name in installed]
    # DejaVu comes before Chinese because it has the minus sign, which some Chinese fonts lack.
    return (*(_family(one.strip()) for one in wanted), "DejaVu Sans", *chinese[:1])


def _family(font: str) -> str:
    """The name by which Matplotlib finds an installed font or a font file."""
    if Path(font).is_file():
        return _registered(font)
    if not _is_installed(font):
        # Matplotlib lists the fonts once, and so misses those that were installed since.
        for path in set(font_manager.findSystemFonts()) - {f.fname for f in fontManager.ttflist}:
            with contextlib.suppress(RuntimeError, OSError):
                fontManager.addfont(path)
    if not _is_installed(font):
        nearest = suggest(font, sorted(fontManager.get_font_names()))
        raise InputError(
            f'`font=` takes a font\'s name or file, and "{font}" is neither; {nearest}'
        )
    return font


def _is_installed(family: str) -> bool:
    names = [*fontManager.get_font_names(), *font_manager.font_family_aliases]
    return family.lower() in map(str.lower, names)


def _registered(font: str) -> str:
    try:
        FT2Font(font).set_size(9, 72)
    except RuntimeError:
        raise InputError(f"{font} is not a font; give a .ttf, .otf or .ttc file") from None
    # Under its own name, an installed font of the same family could be taken in its place.
    path = str(Path(font).resolve())
    name = "file" + hashlib.sha256(path.encode(errors="replace")).hexdigest()[:12]
    fontManager.ttflist.append(FontEntry(fname=path, name=name, weight=400, size="scalable"))
    return name


def _face(family: str) -> FT2Font:
    properties = FontProperties(family=[family])
    return font_manager.get_font(font_manager.findfont(properties, fallback_to_default=False))


def lacking(family: str, text: str) -> str:
    """The letters of ``text`` that a font does not have."""
    face = _face(family)
    return "".join(c for c in set(text) if c != "\n" and not face.get_char_index(ord(c)))


def has_chinese(font: str | None) -> bool:
    return not all(lacking(family, "中") for family in families(font))


def settings(font: str | None) -> dict[str, Any]:
    """Matplotlib's settings that bring a font to all text, mathematics included."""
    chosen: dict[str, Any] = {"font.family": list(families(font))}
    if font:
        pattern = str(FontProperties(family=[families(font)[0]])).split(":")[0]  # with its escapes
        chosen |= {f"mathtext.{kind}": pattern for kind in ("rm", "bf", "sf", "tt", "cal")}
        chosen |= {"mathtext.it": f"{pattern}:italic", "mathtext.fontset": "custom"}
        chosen["mathtext.fallback"] = "stix"
    return chosen


def pdf_type(font: str | None, text: str) -> int:
    """How a PDF embeds the fonts of this text: if it can, as TrueType (42), as publishers ask.

    Matplotlib would label a font with PostScript outlines, such as Noto CJK, as TrueType too, and
    strict readers then show none of its letters. Type 3 holds any outline.
    """
    for family in families(font):
        rest = lacking(family, text)
        table = _face(family).get_sfnt_table("maxp")
        if set(rest) != set(text) - {"\n"} and (not table or table["version"][0] != 1):
            return 3
        text = rest
    return 42
