"""The details that are kept about a suspect."""

from datetime import date
from typing import Any, cast

from PySide6.QtCore import QDate
from PySide6.QtWidgets import QDateEdit, QWidget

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
        self._expires = self.tick(tr("There is a retention date"), until is not None)
        self._until = self.add(tr("Retain until"), QDateEdit())
        self._until.setCalendarPopup(True)
        self._until.setDisplayFormat("yyyy-MM-dd")
        self._until.setDate(QDate(until.year, until.month, until.day) if until else QDate.currentDate())
        self._until.setEnabled(until is not None)
        self._expires.toggled.connect(self._until.setEnabled)

    def person(self) -> dict[str, Any]:
        """The fields that `Suspect` and `KnownRecording` share."""
        return {
            "name": self._name.text(),
            "reference": self._reference.text(),
            "sex": self._sex.value,
            "retain_until": cast(date, self._until.date().toPython()) if self._expires.isChecked() else None,
        }
