"""The widget, which carries intentions from the browser and summaries back to it."""

from __future__ import annotations

import json
import re
from importlib.resources import files
from typing import Any

import anywidget
import traitlets

from optbin._editor.calls import script
from optbin._editor.fine import Fine
from optbin._editor.session import Session
from optbin._input.arguments import WeightType
from optbin._input.values import require_type
from optbin._model import Model

_STATIC = files("optbin._editor") / "static"
_MODULES = ["dom", "format", "features", "cuts", "chart", "grid", "chips", "table", "panel", "main"]


def _front_end() -> str:
    """The modules as one, because a widget's code has no address from which to import others."""
    code = "\n".join((_STATIC / f"{name}.js").read_text("utf-8") for name in _MODULES)
    return re.sub(r'^import .* from "\./\w+\.js";$', "", code, flags=re.MULTILINE)


def _as_json(summary: Any) -> str:
    return json.dumps(summary, allow_nan=False, check_circular=False, separators=(",", ":"))


class Editor(anywidget.AnyWidget):
    """A screen on which to edit a model's bins, from `Model.editor`."""

    _esm = _front_end()
    _css = (_STATIC / "editor.css").read_text("utf-8")

    # Summaries travel as JSON text, which the widget library passes on without walking through it.
    # They are apart so that the answer to an edit repeats neither of the first two.
    _features = traitlets.Unicode().tag(sync=True)
    _fine = traitlets.Unicode().tag(sync=True)
    _view = traitlets.Unicode().tag(sync=True)
    _intention = traitlets.Unicode().tag(sync=True, echo_update=False)

    def __init__(
        self,
        model: Model,
        data: Any,
        test: Any = None,
        *,
        target: Any = None,
        weights: Any = None,
        weight_type: WeightType | None = None,
    ) -> None:
        roles = {"target": target, "weights": weights, "weight_type": weight_type}
        self._session = session = Session(model, data, test, roles)
        self._fine_sent: Fine | None = None
        super().__init__(_features=_as_json(session.features), **self._summaries(session.view()))
        self.observe(self._answer, "_intention")

    @property
    def model(self) -> Model:
        """The model with the edits made so far, which its `edits()` lists."""
        return self._session.history.model

    def code(self, model: str = "model", data: str = "data") -> str:
        """Python that repeats the edits, and leaves the result in `edited`.

        Args:
            model: Your name for the model that the editor was opened on.
            data: Your name for its rows. A target or weights that were given as values are
                called `target` and `weights`.
        """
        require_type("text", model=model, data=data)
        history = self._session.history
        return script([step.call for step in history.done], history.sample, model, data)

    def _answer(self, change: Any) -> None:
        intention = json.loads(change.new)
        try:
            view = self._session.answer(intention)
        except BaseException as error:
            # The browser sends nothing more until it has an answer, so an interrupt gets one too.
            self._reply(intention, {**self._session.view(), "refusal": repr(error)})
            raise
        self._reply(intention, view)

    def _reply(self, intention: dict[str, Any], view: dict[str, Any]) -> None:
        for name, text in self._summaries({**view, "answers": intention["id"]}).items():
            setattr(self, name, text)

    def _summaries(self, view: dict[str, Any]) -> dict[str, str]:
        """A view, after its fine classing if that is new. The two carry the same number."""
        fine, changed = self._session.fine, {}
        if fine is not self._fine_sent:
            self._fine_sent, self._fine_id = fine, view["revision"]
            changed["_fine"] = _as_json({**fine.summary, "id": self._fine_id})
        return {**changed, "_view": _as_json({**view, "fine": self._fine_id})}

    def __repr__(self) -> str:
        edits = len(self._session.history.done)
        return f"<optbin editor with {edits} edit{'s' * (edits != 1)}; show it in a notebook>"
