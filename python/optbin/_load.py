"""Reads what `save` wrote."""

from __future__ import annotations

import os

from optbin import _core
from optbin._model import Model
from optbin._scorecard import Scorecard


def load(path: str | os.PathLike[str]) -> Model | Scorecard:
    """Read a model or a scorecard that `save` wrote, in Python or in Rust."""
    found = _core.load(os.path.expanduser(path))
    return Model(found) if isinstance(found, _core.Model) else Scorecard(found)
