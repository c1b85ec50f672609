"""The edits of one editor, with undo and redo."""

from __future__ import annotations

from typing import Any, NamedTuple

from optbin._editor.calls import Call
from optbin._editor.figures import Feature
from optbin._editor.samples import Sample
from optbin._model import Model


class Step(NamedTuple):
    """A call, and what it gave."""

    call: Call
    model: Model
    feature: Feature

    def summary(self) -> dict[str, Any]:
        return {**self.feature.entry, **self.feature.last_edit, "reason": self.call.reason or ""}


class History:
    """Models never change, so each step keeps its own and an undo costs nothing."""

    def __init__(self, model: Model, sample: Sample) -> None:
        self.first, self.sample = model, sample
        self.done: list[Step] = []
        self.undone: list[Step] = []

    @property
    def model(self) -> Model:
        return self.done[-1].model if self.done else self.first

    def feature(self, name: str) -> Feature:
        """One feature as it is now."""
        steps = (step for step in reversed(self.done) if step.call.feature == name)
        return step.feature if (step := next(steps, None)) else Feature(self.first, name)

    def make(self, call: Call) -> None:
        self.done.append(self._step(call, self.model))
        self.undone.clear()

    def undo(self) -> Step | None:
        return _shift(self.done, self.undone)

    def redo(self) -> Step | None:
        return _shift(self.undone, self.done)

    def give_reason(self, at: int, reason: str | None) -> None:
        """A reason is part of the log, so this step and all later ones are made again."""
        calls = [step.call for step in [*self.done[at:], *reversed(self.undone)]]
        calls[0] = calls[0]._replace(reason=reason)
        steps, kept = self.done[:at], len(self.done)
        for call in calls:
            steps.append(self._step(call, steps[-1].model if steps else self.first))
        self.done, self.undone = steps[:kept], steps[kept:][::-1]

    def _step(self, call: Call, before: Model) -> Step:
        model = call.applied_to(before, self.sample)
        return Step(call, model, Feature(model, call.feature))


def _shift(source: list[Step], destination: list[Step]) -> Step | None:
    if not source:
        return None
    destination.append(source.pop())
    return destination[-1]
