"""Bins and scorecards as scikit-learn estimators."""

from optbin._notices import require

require("sklearn", "sklearn")

from optbin.sklearn._classifier import ScorecardClassifier  # noqa: E402
from optbin.sklearn._encoder import WoEEncoder  # noqa: E402

__all__ = ["ScorecardClassifier", "WoEEncoder"]
