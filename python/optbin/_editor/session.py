"""What an editor knows and shows, apart from any widget."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from optbin._editor.figures import Listed, notices
from optbin._editor.fine import Fine, Levels, fine_classing
from optbin._editor.history import History
from optbin._editor.intentions import call_for
from optbin._editor.samples import checked_sample, checked_test
from optbin._model import Model


class Session:
    def __init__(self, model: Model, data: Any, test: Any, roles: Mapping[str, Any]) -> None:
        if not len(model):
            raise ValueError("there is no feature with bins; summary() says why each has none")
        sample = checked_sample(model, data, roles)
        self.test = None if test is None else checked_test(model, test, sample)
        self.history = History(model, sample)
        summary = Listed(model._core).summary()
        names, ivs = summary["feature"], summary["total_iv"]
        self.features = {"name": names, "iv": ivs, "status": summary["status"]}
        self._notes = dict(zip(names, summary["note"], strict=True))
        #: Counts the changes of bins, so that a gesture on bins that are gone can be refused.
        self._revision = 0
        binned = [(iv, name) for name, iv in zip(names, ivs, strict=True) if name in model]
        self._name: str | None = None
        self.fine = Fine()
        self._show(max(binned, key=lambda it: it[0])[1])

    def answer(self, intention: dict[str, Any]) -> dict[str, Any]:
        """The view after an intention. If that is refused, nothing changes and it says why."""
        with notices() as warnings:
            try:
                self._follow(intention)
            except (TypeError, ValueError, LookupError) as error:
                return {**self.view(), "refusal": str(error)}
        return {**self.view(), "warnings": warnings}

    def view(self) -> dict[str, Any]:
        view: dict[str, Any] = {
            "name": self._name,
            "revision": self._revision,
            "steps": [step.summary() for step in self.history.done],
            "can_redo": bool(self.history.undone),
        }
        if (feature := self._feature) is None:
            return {**view, "note": self._notes[self._name]}
        binning, options = feature.binning, feature.options
        view |= {
            **feature.entry,
            **self.fine.placed(feature),
            "type": binning.type,
            "target_type": options["target_type"],
            "trend": binning.trend,
            "note": "" if binning.status in ("edited", "breaks_limits") else binning.note,
            "breaks": feature.last_edit.get("breaks"),
            "options": {name: options[name] for name in ("max_bins", "monotonic_trend")},
            "regular": binning.n_bins,
            "bins": feature.bins,
            "reserved": [
                {"text": it.text, "bin": feature.bin_of(it.example)} for it in feature.reserved
            ],
            "test": self.test and feature.on_test(self.test),
        }
        if binning.type == "pair":
            rows, columns, ids = binning.grid()
            view["grid"] = {
                "names": list(binning.columns),
                "rows": list(rows),
                "columns": list(columns),
                "ids": ids.tolist(),
            }
        return view

    def _follow(self, intention: dict[str, Any]) -> None:
        history = self.history
        match intention:
            case {"do": "show", "name": str(name)} if name in self._notes:
                self._show(name)
            case {"do": "find", "query": str(query)}:
                if self._feature and self._feature.binning.type == "categorical":
                    self.fine = Levels(self._feature, history.sample, query)
                    self._revision += 1
            case {"do": "undo" | "redo" as way}:
                if step := history.undo() if way == "undo" else history.redo():
                    self._show(step.call.feature)
            case {"do": "reason", "step": int(at), "text": str(text)} if at < len(history.done):
                history.give_reason(at, text.strip() or None)
            case _ if self._feature is None or intention.get("revision") != self._revision:
                raise ValueError("the bins changed before this edit arrived; make it again")
            case _:
                if call := call_for(intention, self._feature, self.fine):
                    history.make(call)
                    self._show(call.feature)

    def _show(self, name: str) -> None:
        """An edit changes no fine classing, so the rows are read for one only on a new choice."""
        feature = self.history.feature(name) if name in self.history.first else None
        if name != self._name or not self.fine.suits(feature):
            self.fine = fine_classing(feature, self.history.sample)
        self._name, self._feature = name, feature
        self._revision += 1
