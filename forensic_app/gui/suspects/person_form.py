"""The details that are kept about a suspect."""

from datetime import date
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.domain.workspace import Suspect
from forensic_app.gui.terms import SEXES
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.dialogs import Form


class PersonForm(Form):
    def __init__(self, parent: QWidget, title: str, explanation: str, verb: str, now: Suspect | None = None) -> None:
        super().__init__(parent, title, explanation, verb)
        until = now.retain_until if now else None
        self._name = self.line(tr("Name"), now.name if now else "", required=True)
        self._reference = self.line(tr("Reference"), now.reference if now else "", hint=tr("Such as a custody number"))
        self._sex = self.choice(tr("Sex"), SEXES, now.sex if now else None)
        self._until = self.line(tr("Retain until"), str(until or ""), hint=tr("Year-month-day, such as 2031-12-31"))
        self.require(lambda: self._date() or not self._until.text().strip())

    def person(self) -> dict[str, Any]:
        """Returns the fields that `Suspect` and `KnownRecording` share."""
        return {
            "name": self._name.text(),
            "reference": self._reference.text(),
            "sex": self._sex.value,
            "retain_until": self._date(),
        }

    def _date(self) -> date | None:
        try:
            return date.fromisoformat(self._until.text().strip())
        except ValueError:
            return None
