"""Scorecards: the regression, the choice of features, the card itself and its validation."""

from optbin._scorecard.build import scorecard
from optbin._scorecard.card import Scorecard
from optbin._scorecard.validation import Validation

__all__ = ["Scorecard", "Validation", "scorecard"]
