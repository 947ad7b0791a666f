"""The briefing, which is read before it is saved."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from engine.domain.people import Overview
from forensic_app.gui.desk import Desk
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.dialogs import Form, pick_destination
from forensic_app.gui.widgets.pdf_preview import PdfPreview

_PAUSE_IN_TYPING_MS = 900


class BriefingForm(Form):
    def __init__(self, parent: QWidget, desk: Desk, found: Overview) -> None:
        super().__init__(parent, tr("Briefing"), verb=tr("Save as PDF…"))
        self._owner, self._desk, self._case = parent, desk, found.case
        self._paragraph = self.add(tr("Your paragraph"), QPlainTextEdit(tabChangesFocus=True))
        self._paragraph.setPlainText(found.paragraph)
        self._paragraph.setFixedHeight(4 * self.fontMetrics().height())
        self.preview = self.add("", PdfPreview())
        self.resize(min(parent.window().width() - 60, 900), parent.window().height() - 40)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_IN_TYPING_MS)
        self._paragraph.textChanged.connect(self._pause.start)
        self._pause.timeout.connect(self._typeset)
        self.finished.connect(self._finish)
        self._is_open = True
        self._typeset()

    def _typeset(self) -> None:
        def show(pdf: bytes) -> None:
            if self._is_open:
                self.preview.show_pdf(pdf)

        def write(_: object) -> None:
            title = tr("Writing the briefing")
            self._desk.run(title, lambda ws, progress: ws.people.briefing(case_id, progress=progress), show)

        case_id, text = self._case.id, self._paragraph.toPlainText()
        self._desk.change(lambda workspace: workspace.people.set_paragraph(case_id, text), write)

    def _finish(self, accepted: int) -> None:
        """The paragraph is kept even if the briefing is not saved."""
        self._is_open = False
        self._pause.stop()
        owner, desk, case, text = self._owner, self._desk, self._case, self._paragraph.toPlainText()

        def write(path: Path, force: bool) -> None:
            desk.run(
                tr("Writing the briefing"),
                lambda workspace, progress: workspace.people.brief(case.id, path, force=force, progress=progress),
                lambda _: desk.notify(tr("The briefing is in {path}.", path=path)),
            )

        desk.change(
            lambda workspace: workspace.people.set_paragraph(case.id, text),
            lambda _: pick_destination(owner, tr("Save the briefing"), case.title, "pdf", write) if accepted else None,
        )
