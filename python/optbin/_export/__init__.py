"""Prints a scorer for other systems. The printers read its plan and decide nothing."""
