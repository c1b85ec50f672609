"""Models and scorecards as SQL: one generator, and a table of what differs per dialect."""

from optbin._sql.dialects import DIALECTS, Dialect, dialect_named
from optbin._sql.statements import case, model_columns, select

__all__ = ["DIALECTS", "Dialect", "case", "dialect_named", "model_columns", "select"]
