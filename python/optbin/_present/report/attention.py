"""What a validator would ask about, gathered from a report's other tables."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import polars as pl

# The table, the rows of it that stand out, and what is said of each.
_CHECKS: list[tuple[str, pl.Expr, str]] = [
    ("Coefficients", pl.col("coefficient") < 0, "its coefficient has the wrong sign"),
    ("Coefficients", pl.col("p_value") >= 0.05, "it is not significant (p = {p_value:.2g})"),
    ("Coefficients", pl.col("vif") >= 5, "it overlaps with other features (VIF {vif:.1f})"),
    ("Importance", pl.col("vif") >= 5, "it overlaps with other features (VIF {vif:.1f})"),
    ("Importance", pl.col("note").is_not_null(), "{note}"),
    ("Features", pl.col("total_iv") >= 0.5, "its IV of {total_iv:.2f} is high; rule out a leak"),
    ("Features", pl.col("status") != "ok", "{status}: {note}"),
    ("Edits", pl.col("reason").is_null(), "edit {step} was made without a reason"),
    ("Feature PSI", pl.col("shift") != "stable", "a {shift} shift in {sample} (PSI {psi:.2f})"),
    ("Validation", pl.col("shift") != "stable", "a {shift} shift of the score (PSI {psi:.2f})"),
    (
        "Validation",
        pl.col("p_value") < 0.01,
        "its event rate is {event_rate:.2%}, where {expected_rate:.2%} was expected",
    ),
    (
        "Validation",
        pl.col("gini").is_not_null() & (pl.col("gini").count() == 1),
        "performance was measured only on the rows of the fit",
    ),
]


def with_attention(tables: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    schema = {"subject": pl.String, "finding": pl.String}
    return {"Attention": pl.DataFrame(list(_findings(tables)), schema, orient="row"), **tables}


def _findings(tables: dict[str, pl.DataFrame]) -> Iterator[tuple[Any, str]]:
    dropped = set(tables["Dropped"]["feature"])
    for name, stands_out, words in _CHECKS:
        if name in tables:
            # The first row of the coefficients is the intercept.
            table = tables[name][1:] if name == "Coefficients" else tables[name]
            for row in table.filter(stands_out).iter_rows(named=True):
                if row.get("feature") not in dropped:
                    yield row.get("feature", row.get("sample")), words.format(**row)
