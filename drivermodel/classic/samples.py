"""Moved to ``neural/samples.py``."""

from drivermodel.neural.samples import pairs

__all__ = ["pairs"]
