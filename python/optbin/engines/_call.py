"""What every function of this package does."""

from __future__ import annotations

from typing import Any

from optbin._binning import Binning
from optbin._fit import bin_feature


def call(kind: str, algorithm: str, arguments: dict[str, Any]) -> Binning:
    """Fit one engine. `arguments` are the caller's own, with any further ones under "options"."""
    options = {**arguments, **arguments["options"]}
    target, feature, _ = (options.pop(name) for name in ("target", "feature", "options"))
    if options.pop("algorithm", algorithm) != algorithm:
        raise TypeError(f"ob_{kind}_{algorithm} runs `{algorithm}` only; leave algorithm= out")
    if kind == "categorical":
        options["categorical"] = True
    # Most ids name an engine of each kind, so levels would otherwise go to the other one.
    binning = bin_feature(feature, target, algorithm=algorithm, **options)
    if binning.type != kind:
        raise TypeError(
            f"column `{binning.feature}` holds levels, which ob_{kind}_{algorithm} can't cut; "
            f"use ob_categorical_{algorithm}, or cast the column to numbers"
        )
    return binning
