"""Warnings, progress, and the message for a missing extra."""

from __future__ import annotations

import importlib
import os
import sys
import time
import warnings
from collections.abc import Iterable
from types import ModuleType
from typing import Any

_PACKAGE = os.path.dirname(__file__) + os.sep
_REMEMBERED = 1000
_shown: dict[Any, Any] = {}


class OptbinWarning(UserWarning):
    """The data may not be what it seems: unseen values, a skipped column, look-alike levels."""

    __module__ = "optbin"


def warn(messages: Iterable[str]) -> None:
    """Warn at the line that called into the package."""
    for message in messages:
        frame = sys._getframe()
        while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
            frame = frame.f_back
        # Python remembers each text that it has shown, and a service may meet new levels for ever.
        if len(_shown) > _REMEMBERED:
            _shown.clear()
        place, module = (frame.f_code.co_filename, frame.f_lineno), frame.f_globals.get("__name__")
        warnings.warn_explicit(message, OptbinWarning, *place, module or "<string>", _shown)


def require(module: str, extra: str) -> ModuleType:
    """Import a module of an extra, or say what to install."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        message = f'this needs {module}: install optbin with its "{extra}" extra, as in '
        raise ModuleNotFoundError(f'{message}pip install ".[{extra}]"', name=module) from error


class Progress:
    """One line on a terminal or in a notebook, once work has taken over two seconds."""

    DELAY = 2.0

    def __init__(self, unit: str = "columns") -> None:
        self._unit = unit
        self._start = time.monotonic()
        self._width = 0

    def __call__(self, done: int, total: int) -> None:
        self.show(f"{done:,} of {total:,} {self._unit}")

    def show(self, text: str) -> None:
        elapsed = time.monotonic() - self._start
        watched = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        if elapsed >= self.DELAY and watched:
            line = f"optbin: {text}, {elapsed:.0f} s".ljust(self._width)
            self._width = len(line)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            print(f"\r{' ' * self._width}\r", end="", file=sys.stderr, flush=True)
