"""The page's tables about samples and groups.

A few samples each get their tables in full. Over many, one figure of each table is set out as a
matrix, and only the first and the last sample are given in full.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import polars as pl

from optbin._input.samples import DEVELOPMENT
from optbin._present.report.grids import Grid, grids, matrix
from optbin.plots import _style

#: The most samples that are given in full, and the most columns of a matrix.
MOST_IN_FULL, MOST_ACROSS = 4, 63
#: The p-value under which a cell of a matrix is marked.
_MARKED = 0.01
_KEYS = ["sample", "group"]
_TESTS = {
    "gini_change": {"estimate": "gini_change", "p_value": "gini_change_p"},
    "hosmer_lemeshow": {"p_value": "fit_p"},
    "jeffreys": {"p_value": "jeffreys_p"},
    "binomial": {"p_value": "binomial_p"},
    "psi": {"p_value": "psi_p"},
    "concentration": {"estimate": "hhi", "statistic": "cv"},
}
_OVERVIEW = ["count", "count_unknown", "real_rows", "count_pos", "real_events", "event_rate"]
_OVERVIEW += ["expected_rate", "gini", "gini_interval", "psi", "shift"]

Titled = list[tuple[str, list[Grid]]]


class Samples:
    def __init__(self, tables: Mapping[str, pl.DataFrame]) -> None:
        self._tables = tables
        listed = tables.get("Validation", tables.get("Feature PSI"))
        listed = pl.DataFrame(schema={"sample": pl.String}) if listed is None else listed
        places = _with_groups(listed).select(_KEYS).unique(maintain_order=True)
        groups, wholes = places.drop_nulls(), places.filter(pl.col("group").is_null())
        self.names: list[str] = wholes["sample"].to_list()
        self.is_cut = len(self.names) > MOST_IN_FULL
        known = listed.drop_nulls("event_rate") if "event_rate" in listed else listed
        last = (known if known["sample"].n_unique() > 1 else listed)["sample"].tail(1)
        self.in_full = [self.names[0], *last] if self.is_cut else self.names
        self.has_groups = groups.height > 0
        self.left_out = max(places.height - MOST_ACROSS, 0)
        shown = pl.concat([places.head(1), places.slice(1 + self.left_out)])
        group = _style.without_days(pl.col("group"))
        label = pl.coalesce(group, "sample")
        both = pl.concat_str("sample", group, separator=" ", ignore_nulls=True)
        plainest = pl.when(label.is_unique().all()).then(label).otherwise(both)
        labels = shown.select(plainest).to_series().to_list()
        short = [_style.shortened(it, 24) for it in labels]
        unique = short if len(set(short)) == len(short) else labels
        self._across = shown.with_columns(label=pl.Series(unique, dtype=pl.String))
        self.trend_labels = short if groups.height > 1 or len(self.names) > 3 else []
        self.has_matrices = self.has_groups or self.is_cut

    def overview(self) -> list[Grid]:
        return grids(
            _whole(self._summary()).select(
                "sample", pl.selectors.by_name(_OVERVIEW, require_all=False)
            )
        )

    def measures(self) -> list[Grid]:
        """What the overview leaves out."""
        names = ["ks", "brier", "mean_score", "approval_rate", "rate_interval", "rate_p"]
        summary = _whole(self._summary()).rename({"p_value": "rate_p"})
        return grids(summary.select("sample", pl.selectors.by_name(names, require_all=False)))

    def by_group(self) -> Titled:
        names = [*_OVERVIEW, "gini_ratio", "benchmark_gini", "approval_rate", "approval_ratio"]
        rows = _with_groups(self._summary()).drop_nulls("group")
        rows = rows.with_columns(_style.without_days(pl.col("group")))
        wanted = pl.selectors.by_name(names, require_all=False)
        return [
            (part["sample"][0], grids(part.select("group", wanted)))
            for part in rows.partition_by("sample")
        ]

    def tests(self) -> list[Grid]:
        if "Tests" not in self._tables:
            return []
        tests, table = _whole(self._tables["Tests"]), pl.DataFrame({"sample": self.names})
        for test, columns in _TESTS.items():
            own = tests.filter(test=test).select("sample", *columns).rename(columns)
            table = table.join(own, "sample", "left", maintain_order="left")
        return grids(table)

    def benchmark(self) -> list[Grid]:
        summary = _whole(self._tables["Validation"])
        if "benchmark_gini" not in summary or "Tests" not in self._tables:
            return []
        tests = _whole(self._tables["Tests"]).filter(test="benchmark")
        tests = tests.select("sample", "low", "high", "p_value", difference="estimate")
        both = summary.select("sample", "gini", "benchmark_gini").join(
            tests, "sample", maintain_order="left"
        )
        return grids(
            both.select("sample", "gini", "benchmark_gini", "difference", "low", "high", "p_value")
        )

    def swap_sets(self) -> Titled:
        """Of many cut-offs, only the rows that change side."""
        table = self._tables.get("Swap sets")
        if table is None or table["cutoff"].n_unique() == 1:
            return self._each(table)
        keys, sides = ["sample", "cutoff", "benchmark_cutoff"], []
        for side in ("in", "out"):
            names = {"share": f"swap_{side}_share", "event_rate": f"swap_{side}_bad_rate"}
            sides.append(table.filter(set=f"swap {side}").select(*keys, *names).rename(names))
        return self._each(sides[0].join(sides[1], keys, maintain_order="left"))

    def bands(self) -> Titled:
        """The bands with their calibration."""
        bands, calibration = (_whole(self._tables[name]) for name in ("Bands", "Calibration"))
        both = bands.hstack(calibration.select("rate_low", "rate_high", "expected_rate", "p_value"))
        return self._each(both.select(pl.exclude("cum_pos_share", "cum_neg_share", "psi"), "psi"))

    def each(self, sheet: str) -> Titled:
        return self._each(self._tables.get(sheet))

    def rates_by_grade(self, noun: str, is_calibrated: bool) -> list[Grid]:
        def mark(row: Mapping[str, Any]) -> str:
            is_above = row["jeffreys_p"] is not None and row["jeffreys_p"] < _MARKED
            is_intended = is_calibrated and row["sample"] == DEVELOPMENT
            return "major" if is_above and not is_intended else ""

        rows = self.across("Grade tests").rename({"grade": noun}).iter_rows(named=True)
        return matrix(rows, noun, rate_in_percent, mark)

    def feature_psi(self) -> list[Grid]:
        def text(row: Mapping[str, Any]) -> str:
            return "" if row["psi"] is None else f"{row['psi']:.2f}"

        rows = self.across("Feature PSI").iter_rows(named=True)
        return matrix(rows, "feature", text, lambda row: row["shift"] or "")

    def across(self, sheet: str) -> pl.DataFrame:
        """The rows of a table that the columns of a matrix show, each with its `label`."""
        table = _with_groups(self._tables[sheet]).with_columns(pl.col("group").fill_null(""))
        across = self._across.with_columns(pl.col("group").fill_null(""))
        return table.join(across, _KEYS, maintain_order="left")

    def _summary(self) -> pl.DataFrame:
        summary = self._tables["Validation"]

        def interval(name: str, form: str) -> pl.Series:
            ends = summary.select(f"{name}_low", f"{name}_high").iter_rows()
            # The spaces don't break, so an interval stays on one line.
            texts = [None if a is None else f"{a:{form}}\xa0to\xa0{b:{form}}" for a, b in ends]
            return pl.Series(f"{name}_interval", texts, pl.String)

        return summary.with_columns(interval("gini", ".2f"), interval("rate", ".2%"))

    def _each(self, table: pl.DataFrame | None) -> Titled:
        if table is None:
            return []
        rows = _whole(table).filter(pl.col("sample").is_in(self.in_full))
        return [
            (part["sample"][0], grids(part.drop("sample"))) for part in rows.partition_by("sample")
        ]


def rate_in_percent(row: Mapping[str, Any]) -> str:
    rate = row["event_rate"]
    return (
        ""
        if rate is None
        else f"{100 * rate:.{2 if 0 < rate < 0.01 else 0 if rate > 0.999 else 1}f}"
    )


def _with_groups(table: pl.DataFrame) -> pl.DataFrame:
    return table if "group" in table else table.with_columns(group=pl.lit(None, pl.String))


def _whole(table: pl.DataFrame) -> pl.DataFrame:
    return _with_groups(table).filter(pl.col("group").is_null()).drop("group")
