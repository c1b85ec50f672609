"""Supervised optimal binning and weight of evidence."""

import polars as _pl

from optbin import _core, datasets, engines, plots
from optbin import _namespace as _namespace  # Importing it registers `pl.Expr.optbin`.
from optbin._binary_cut import binary_cut
from optbin._binning import Binning
from optbin._catalogue import algorithms
from optbin._compare import compare
from optbin._core import __version__
from optbin._fit import bin_feature, obwoe
from optbin._from_bins import from_bins
from optbin._load import load
from optbin._model import Model
from optbin._notices import OptbinWarning
from optbin._scorecard import Scorecard, Validation, scorecard
from optbin._scorecard.importing import from_points
from optbin._scorecard.rejects import infer_rejects
from optbin._scorecard.samples import validate
from optbin._selection import Selection

_core.set_max_threads(_pl.thread_pool_size())

__all__ = [
    "Binning",
    "Model",
    "OptbinWarning",
    "Scorecard",
    "Selection",
    "Validation",
    "__version__",
    "algorithms",
    "bin_feature",
    "binary_cut",
    "compare",
    "datasets",
    "engines",
    "from_bins",
    "from_points",
    "infer_rejects",
    "load",
    "obwoe",
    "plots",
    "scorecard",
    "validate",
]
