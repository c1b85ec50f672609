"""The samples and cards that the tests of validation share."""

import optbin
import pytest

FEATURES = ["age", "income", "bureau_score", "utilisation", "housing"]
TRAIN, TEST = optbin.datasets.make_credit(6000, seed=1), optbin.datasets.make_credit(3000, seed=2)
TABLES = ["summary", "tests", "bands", "calibration", "grades", "cutoffs", "features"]
TABLES += ["characteristics", "swap_sets", "curves", "findings"]


@pytest.fixture(scope="module")
def cards():
    """A card, and a weaker one as its benchmark."""
    model = optbin.obwoe(TRAIN, "default", FEATURES)
    return optbin.scorecard(model, TRAIN), optbin.scorecard(model, TRAIN, feature=FEATURES[1:4])
