"""Nets that were trained in MATLAB, with their scaling folded into the weights."""
