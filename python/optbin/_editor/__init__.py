"""The bin editor of notebooks. It needs anywidget, so only `Model.editor` imports it."""

from optbin._editor.widget import Editor

__all__ = ["Editor"]
