"""Fit a network to a variable and bound its error."""
