"""Reports: one set of tables, written as a page or as a workbook."""

from __future__ import annotations

import os
from collections.abc import Callable

from optbin import _core
from optbin._present.report import page, workbook
from optbin._present.report.contents import Report, authored, of_model, of_scorecard

__all__ = ["Report", "authored", "of_model", "of_scorecard", "write"]

_FORMATS = {".html": page.render, ".htm": page.render, ".xlsx": workbook.render}


def write(path: str | os.PathLike[str], contents: Callable[[], Report]) -> None:
    """The file's name is checked before any work is done."""
    path = os.path.expanduser(path)
    render = _FORMATS.get(os.path.splitext(path)[1].lower())
    if render is None:
        raise ValueError(f"a report can't be written as {path!r}; end the name in .html or .xlsx")
    _core.write_file(path, render(contents()))
