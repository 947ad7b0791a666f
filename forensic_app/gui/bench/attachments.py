"""The phrases and files that are kept with the notes."""

from pathlib import Path, PurePath

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel

from engine.domain.notes import AlignedPhrase, Attachment
from forensic_app.gui.bench.page import OpenNotes, Page, late_text
from forensic_app.gui.desk import Desk
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.controls import button, column, row
from forensic_app.gui.widgets.dialogs import Form, pick_destination, pick_file
from forensic_app.gui.widgets.tables import Column, Table

_PREVIEW = 420, 170


class AttachmentsPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        columns: list[Column[AlignedPhrase | Attachment]] = [
            Column(tr("What"), lambda one: one.name if isinstance(one, Attachment) else tr("Aligned phrase"), 20),
            Column(tr("About"), self._about),
            Column(tr("Added"), late_text, 10),
        ]
        self._table = table = Table(tr("Phrases and attachments"), columns, lambda one: one.id)
        table.empty_text = tr("Attach a file, such as a picture from Praat. Phrases are aligned under Listening.")
        table.chosen.connect(self._preview)
        self._pictures = QLabel(), QLabel()
        attach = self.command(tr("Attach a file…"), lambda: pick_file(self, tr("Attach"), self.attach), when=self.own)
        save = self.command_on(self._attachment, tr("Save a copy…"), self._save)
        remove = self.command_on(lambda: table.current if self.unsealed() else None, tr("Remove…"), self.remove)
        tools = row(button(attach, "primary"), button(save), button(remove), None)
        self.setLayout(column(row(table, column(*self._pictures, None)), tools))

    def show_notes(self, opened: OpenNotes | None) -> None:
        self.open = opened
        self._table.show_records([*opened.notes.phrases, *opened.notes.attachments] if opened else ())

    def attach(self, path: Path) -> None:
        if not (opened := self.own()):
            return
        why = tr("A copy of {name} is kept with the case, and is disclosed with its report.", name=path.name)
        form = Form(self, tr("Attach a file"), why, tr("Attach"))
        caption = form.line(tr("Caption"), required=True)

        def accepted(text: str) -> None:
            self.desk.change(lambda workspace: workspace.notes.attach(opened.notes.id, path, text))

        form.ask(lambda: accepted(caption.text()))

    def _about(self, entry: AlignedPhrase | Attachment) -> str:
        if isinstance(entry, Attachment):
            return entry.caption
        return " · ".join(map(self.open.example_text, (entry.questioned, entry.known))) if self.open else ""

    def _attachment(self) -> Attachment | None:
        return self._table.current if isinstance(self._table.current, Attachment) else None

    def _preview(self) -> None:
        entry = self._table.current
        pictures = entry.spectrograms if isinstance(entry, AlignedPhrase) else (entry.picture if entry else b"", b"")
        for place, data in zip(self._pictures, pictures, strict=True):
            picture, smooth = QPixmap(), Qt.TransformationMode.SmoothTransformation
            place.setVisible(picture.loadFromData(data))
            if isinstance(entry, AlignedPhrase):
                place.setPixmap(picture.scaled(*_PREVIEW, mode=smooth))
            elif data:
                place.setPixmap(picture.scaled(_PREVIEW[0], _PREVIEW[0], Qt.AspectRatioMode.KeepAspectRatio, smooth))
        self.sync()

    def _save(self, attachment: Attachment) -> None:
        def write(path: Path, force: bool) -> None:
            self.desk.change(
                lambda workspace: workspace.notes.save_attachment(attachment.id, path, force=force),
                lambda _: self.desk.notify(tr("The copy is in {path}.", path=path)),
            )

        name = PurePath(attachment.name)
        pick_destination(self, tr("Save a copy"), name.stem, name.suffix.removeprefix(".") or "bin", write)
