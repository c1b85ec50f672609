"""Turns what users pass, whether tables, columns, values or options, into what the core reads."""
