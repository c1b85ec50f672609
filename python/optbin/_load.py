"""Reads what `save` wrote."""

from __future__ import annotations

import os

from optbin import _core
from optbin._model import Model


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model that `save` wrote, in Python or in Rust."""
    return Model(_core.Model.load(os.path.expanduser(path)))
