"""Plots in matplotlib. Each draws on `ax`, or on a new figure of a fitting size, and returns it."""

from optbin.plots._bins import bins
from optbin.plots._periods import stability
from optbin.plots._points import points
from optbin.plots._rankings import comparison, iv

__all__ = ["bins", "comparison", "iv", "points", "stability"]
