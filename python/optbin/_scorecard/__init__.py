"""Scorecards: fitting one, the card itself and its validation."""

from optbin._scorecard.card import Scorecard
from optbin._scorecard.fit import scorecard
from optbin._scorecard.validation import Validation

__all__ = ["Scorecard", "Validation", "scorecard"]
