"""Choosing a report's template."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from forensic_app.gui.text import tr
from forensic_app.gui.widgets.dialogs import Form, pick_file


class TemplateField:
    """The shipped templates of one kind, and the choice of a laboratory's own file."""

    def __init__(self, form: Form, name: str, kind: str, preferred: str = "") -> None:
        from engine.report.templates import shipped_templates

        shipped = {one.name: one.description for one in shipped_templates() if one.kind == kind}
        self._choice = form.choice(
            name, {**shipped, "": tr("A template of your own…")}, preferred if preferred in shipped else kind
        )

    def resolve(self, parent: QWidget, chosen: Callable[[str], object]) -> None:
        """Calls back with a name or a path, after asking for the file if need be."""
        if self._choice.value:
            chosen(self._choice.value)
        else:
            pick_file(parent, tr("Template"), lambda path: chosen(str(path)), tr("Templates (*.toml)"))
