"""Fuzzy membership mapping with small neural networks, for vehicle driver models.

Names load on first use, so that the command line starts without NumPy or numba.
"""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
