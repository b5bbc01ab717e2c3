"""Turning a finished figure grey, so that no drawing code has to know about it."""

from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, to_rgba_array
from matplotlib.figure import FigureBase

from drivermodel.base.arrays import Floats

# Okabe and Ito's colour-blind safe palette. Its colours are about equally bright, so each has a
# grey of its own, far from that of its neighbours.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_GREYS = (0.1, 0.55, 0.3, 0.68, 0.2, 0.45, 0.0)
_BRIGHTNESS = (0.299, 0.587, 0.114)  # of red, green and blue


def make_grey(figure: FigureBase) -> None:
    """Change every colour in the figure to a grey."""
    artist: Any
    for artist in figure.findobj():
        if isinstance(artist, ScalarMappable) and artist.get_array() is not None:
            shades = artist.get_cmap()(np.arange(artist.get_cmap().N))
            if _has_colour(shades):
                artist.set_cmap(ListedColormap(_greys(shades)))
            continue
        parts = ["facecolor", "edgecolor"]
        if not hasattr(artist, "get_facecolor"):
            parts = ["color", "markerfacecolor", "markeredgecolor"]
        for part in parts:
            colors = to_rgba_array(getattr(artist, f"get_{part}", list)())
            if _has_colour(colors):
                greys = _greys(colors)
                artist.set(**{part: greys if len(greys) > 1 else tuple(greys[0])})


def _has_colour(rgba: Floats) -> bool:
    return bool(np.ptp(rgba[:, :3], axis=1).any())


def _greys(rgba: Floats) -> Floats:
    levels = (rgba[:, :3] @ _BRIGHTNESS).clip(0, 1)
    for color, grey in zip(to_rgba_array(COLORS), _GREYS, strict=True):
        levels[(rgba[:, :3] == color[:3]).all(axis=1)] = grey
    return np.column_stack([levels, levels, levels, rgba[:, 3]])
