"""How a score does on named samples."""

from __future__ import annotations

import html
from typing import TYPE_CHECKING, Any

from optbin import _core
from optbin._input.frames import Library, Table
from optbin._present import display
from optbin._present.tables import as_frame
from optbin.plots import _validation as plots

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN = ["count", "event_rate", "expected_rate", "gini", "gini_low", "gini_high", "psi", "shift"]


class Validation:
    """The tables and findings of `Scorecard.validate` or `optbin.validate`.

    The first sample is the base of every comparison; a card's is its own, "development". What a
    sample can't show is null. With `by=`, tables gain a column `group`, which is null in the rows
    about a whole sample.
    """

    __module__ = "optbin"

    def __init__(self, core: _core.Validation, library: Library) -> None:
        self._tables, self._library = core.tables(), library
        self._higher_is_riskier, self._has_periods = core.higher_is_riskier, core.has_periods

    def findings(self, *, frame: Library | None = None) -> Table:
        """What a validator would ask about, the gravest first: "high", "medium", then "low"."""
        return self._table("findings", frame)

    def summary(self, *, frame: Library | None = None) -> Table:
        """A row per sample: its event rate against the expected one, Gini, KS, Brier and PSI."""
        return self._table("summary", frame)

    def tests(self, *, frame: Library | None = None) -> Table:
        """A row per sample and test: of the change in Gini, the benchmark, fit, PSI and so on."""
        return self._table("tests", frame)

    def bands(self, *, frame: Library | None = None) -> Table:
        """A row per sample and band [lower, upper), from the riskiest, with its term of the PSI."""
        return self._table("bands", frame)

    def calibration(self, *, frame: Library | None = None) -> Table:
        """A row per sample and band: the event rate, that which the scores imply, a z-test."""
        return self._table("calibration", frame)

    def grades(self, *, frame: Library | None = None) -> Table:
        """A row per sample and grade, from the safest, with Jeffreys' and the binomial test.

        A small p-value says that the expected rate is too low. Without grades, the bands stand in.
        """
        return self._table("grades", frame)

    def cutoffs(self, *, frame: Library | None = None) -> Table:
        """A row per sample and cut-off, where the scores on its safe side are approved."""
        return self._table("cutoffs", frame)

    def features(self, *, frame: Library | None = None) -> Table:
        """A row per sample and feature: its PSI, its IV, its part in the mean score's shift."""
        return self._table("features", frame)

    def characteristics(self, *, frame: Library | None = None) -> Table:
        """A row per sample, feature and bin: its share, its event rate, its shift in points."""
        return self._table("characteristics", frame)

    def swap_sets(self, *, frame: Library | None = None) -> Table:
        """Who changes side when the score replaces the benchmark at the same approval rate."""
        if "benchmark_gini" not in self._tables["summary"]:
            raise ValueError("swap sets need another score; validate a sample with benchmark=")
        return self._table("swap_sets", frame)

    def curves(self, *, frame: Library | None = None) -> Table:
        """The points of each sample's ROC, CAP and KS curves, from the riskiest score."""
        return self._table("curves", frame)

    def plot(
        self,
        kind: plots.Kind = "roc",
        *,
        sample: Any = None,
        feature: Any = None,
        ax: Axes | None = None,
    ) -> Axes:
        """One chart of the report.

        Args:
            kind: "roc", "cap", "ks", "scores", "calibration", "cutoffs" or "bands"; from period
                to period, "gini", "rate", "psi", "approval", "features" or "shift"; or
                "characteristic", for one feature's rates.
            sample: The name of a sample, or several. By default "ks" and "scores" show the last
                one that has both classes, and the others show all.
            feature: The feature of "characteristic".
            ax: Where to draw.
        """
        return plots.draw(self, kind, sample, feature, ax)

    def _table(self, name: str, frame: Library | None) -> Table:
        return as_frame(self._tables[name], frame or self._library)

    def _shown(self) -> tuple[Any, list[str]]:
        summary, findings = self.summary(frame="polars"), self.findings(frame="polars")
        names = ["sample", "group", *_SHOWN, "benchmark_gini", "approval_rate"]
        grave = findings.filter(findings["severity"] != "low")
        lines = [
            f"{severity}: {subject}{f' in {sample}' if sample else ''}. {text}"
            for severity, sample, subject, text in grave.head(5).rows()
        ]
        if rest := findings.height - len(lines):
            lines.append(f"{'More' if lines else 'Minor'} findings: {rest}, see findings()")
        return summary.select(name for name in names if name in summary), lines

    def __repr__(self) -> str:
        table, lines = self._shown()
        return "\n".join([display.text("Validation", table), *lines])

    def _repr_html_(self) -> str:
        table, lines = self._shown()
        return display.page("Validation", table) + "".join(
            f"<p>{html.escape(line)}</p>" for line in lines
        )
