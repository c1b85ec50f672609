"""Finds the file that broke a query, which Polars' errors leave unsaid."""

from __future__ import annotations

import glob
import io
import json
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import polars as pl

_FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
# A larger plan holds rows, which as JSON would take many times their memory.
_PLAN_BYTES = 10_000_000


@contextmanager
def naming_the_file(query: pl.LazyFrame) -> Iterator[None]:
    """Turn a failure of `query` that one local file causes into an error that names it."""
    try:
        yield
    except pl.exceptions.InvalidOperationError:
        raise  # An expression is at fault, so no file need be read again.
    except _FAILURES as error:
        path = None
        # Only the deprecated JSON form of a plan shows its scans with all their options. If the
        # search fails, Polars' own error stands.
        with warnings.catch_warnings(), suppress(Exception):
            warnings.simplefilter("ignore")
            path = next(filter(None, map(_broken_file, _scans(query))), None)
        if path is None:
            raise
        raise ValueError(
            f"the file {path} can't be read; repair it or leave it out. Polars says: {error}"
        ) from error


def _scans(query: pl.LazyFrame) -> list[dict[str, Any]]:
    scans = []

    def note(node: dict[str, Any]) -> dict[str, Any]:
        if "scan_type" in node and "Paths" in node["sources"]:
            scans.append(node)
        return node

    if len(query.serialize()) <= _PLAN_BYTES:
        json.loads(query.serialize(format="json"), object_hook=note)
    return scans


def _broken_file(scan: dict[str, Any]) -> str | None:
    """The first file that the scan fails on, by halving; that reads them all about once more."""
    paths = [path for source in scan["sources"]["Paths"] for path in _expand(source["inner"])]
    if not paths or not _fails(scan, paths[:1]):
        # The first file gives the others their schema.
        first, paths = paths[:1], paths[1:]
        while len(paths) > 1:
            half = len(paths) // 2
            paths = paths[:half] if _fails(scan, first + paths[:half]) else paths[half:]
        if not paths or not _fails(scan, first + paths):
            return None
    return paths[0]


def _expand(source: str) -> list[str]:
    if os.path.isfile(source):
        return [source]
    pattern = os.path.join(glob.escape(source), "**") if os.path.isdir(source) else source
    found = glob.glob(pattern, recursive=True)
    return sorted(path for path in found if os.path.isfile(path) and os.path.getsize(path))


def _fails(scan: dict[str, Any], paths: list[str]) -> bool:
    narrowed = {
        **scan,
        "sources": {"Paths": [{"inner": path} for path in paths]},
        "unified_scan_args": {**scan["unified_scan_args"], "glob": False},
    }
    query = pl.LazyFrame.deserialize(io.StringIO(json.dumps({"Scan": narrowed})), format="json")
    try:
        for _ in query.collect_batches():
            pass
    except _FAILURES:
        return True
    return False
