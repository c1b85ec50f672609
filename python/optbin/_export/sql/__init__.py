"""A scorer as SQL: one printer, and a table of what differs per dialect."""

from optbin._export.sql.dialects import DIALECTS, Dialect, dialect_named
from optbin._export.sql.expressions import Printer
from optbin._export.sql.statement import Source, select

__all__ = ["DIALECTS", "Dialect", "Printer", "Source", "dialect_named", "select"]
