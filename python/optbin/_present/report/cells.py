"""How the numbers of each column are shown, on a page and in a workbook."""

from __future__ import annotations

# Python's format, and Excel's.
_PERCENT = (".2%", "0.00%")
_BY_NAME = {
    **dict.fromkeys(["value", "lower", "upper", "cutoff"], (",.10g", "General")),
    **dict.fromkeys(["points", "points_low", "points_high", "z", "vif"], (",.2f", "0.00")),
    **dict.fromkeys(["likelihood_lost", "likelihood_gained"], (",.1f", "#,##0.0")),
    "p_value": (".4f", "[<0.0001]0.0E+00;0.0000"),
    "bads_rejected": _PERCENT,
}


def number_format(column: str, number: float) -> tuple[str, str]:
    if isinstance(number, int):
        return ",", "#,##0"
    if column.endswith(("share", "_rate")) or column.startswith("event_rate"):
        return _PERCENT
    if column.startswith("real_"):
        return ",.0f", "#,##0"
    if column.startswith("count"):
        return ",.2f", "#,##0.00"
    return _BY_NAME.get(column, (",.4f", "0.0000"))
