"""How the heading and the values of each column are shown, on a page and in a workbook."""

from __future__ import annotations

from functools import cache
from typing import Any

# Python's format, and Excel's.
_PERCENT = (".2%", "0.00%")
_P_VALUES = ("p_value", "jeffreys_p", "binomial_p", "gini_change_p", "fit_p", "psi_p", "rate_p")
_BY_NAME = {
    **dict.fromkeys(["value", "lower", "upper", "cutoff"], (",.10g", "General")),
    **dict.fromkeys(["points", "points_low", "points_high", "z", "vif"], (",.2f", "0.00")),
    **dict.fromkeys(["min_score", "max_score", "baseline"], (",.2f", "0.00")),
    **dict.fromkeys(["points_shift", "statistic", "mean_score"], (",.2f", "0.00")),
    **dict.fromkeys(["gini_ratio", "approval_ratio", "correlation"], (".2f", "0.00")),
    **dict.fromkeys(["likelihood_lost", "likelihood_gained"], (",.1f", "#,##0.0")),
    **dict.fromkeys(_P_VALUES, (".4f", "[<0.0001]0.0E+00;0.0000")),
    **dict.fromkeys(["bads_rejected", "rate_low", "rate_high", "max_pd"], _PERCENT),
    "benchmark_cutoff": (",.5g", "0.00###"),
}
_HEADINGS = {
    "count_pos": "events",
    "count_neg": "non-events",
    "count_unknown": "no outcome",
    "cum_pos_share": "events so far",
    "cum_neg_share": "non-events so far",
    "p_value": "p-value",
    "n_bins": "bins",
    "bin_id": "id",
    "cutoff": "cut-off",
    "benchmark_cutoff": "benchmark cut-off",
    "gini_ratio": "Gini to best",
    "approval_ratio": "approval to best",
    "gini_interval": "95% interval",
    "rate_interval": "95% interval of the rate",
    "rate_p": "p-value of the rate",
    "shift_share": "share of shift",
}
_NAMES = ("WoE", "IV", "KS", "PSI", "VIF", "PD", "HHI", "CV", "Gini", "Brier", "Jeffreys")
_WORDS = {word.lower(): word for word in _NAMES}


def heading(column: str) -> str:
    return " ".join(_WORDS.get(word, word) for word in _HEADINGS.get(column, column).split("_"))


def shown(column: str, value: Any) -> str:
    if column in _P_VALUES and value is not None and value < 0.0001:
        return "<0.0001"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        text = format(value, number_format(column, value)[0])
        return text if text.strip("-0.%") else text.lstrip("-")
    return "" if value is None else str(value)


def number_format(column: str, number: float) -> tuple[str, str]:
    return (",", "#,##0") if isinstance(number, int) else _float_format(column)


@cache
def _float_format(column: str) -> tuple[str, str]:
    if column.endswith(("share", "_rate")) or column.startswith("event_rate"):
        return _PERCENT
    if column.startswith("real_"):
        return ",.0f", "#,##0"
    if column.startswith("count"):
        return ",.2f", "#,##0.00"
    return _BY_NAME.get(column, (",.4f", "0.0000"))
