"""Disclosure bundles: writing one, opening one as a case, and reproducing its result."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.domain.workspace import Case, Report
from forensic_app.gui.desk import Desk
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.controls import label
from forensic_app.gui.widgets.dialogs import Form, pick_destination, pick_file
from forensic_app.gui.widgets.tables import Column, Table

if TYPE_CHECKING:
    from engine.casework.evaluative.disclosure import BundleReceipt
    from engine.casework.evaluative.reproduction import Figure, Reproduction

_PDF_CHECKS = {
    True: tr("The reported figures typeset to the bundle's PDF, byte for byte."),
    None: tr("Another version typeset the report. Compare the reported figures with the PDF by eye."),
}


def disclose(parent: QWidget, desk: Desk, report: Report) -> None:
    def place(encrypted: bool) -> None:
        def write(path: Path, force: bool) -> None:
            desk.run(
                tr("Writing the bundle"),
                lambda ws, progress: ws.disclosure.export(
                    report.id, path, encrypted=encrypted, progress=progress, force=force
                ),
                lambda made: _show_disclosed(parent, path, made),
            )

        pick_destination(parent, tr("Save the bundle"), report.number, "zip", write)

    why = tr("The bundle holds the report, its recordings, and all else that is needed to recompute its result.")
    form = Form(parent, tr("Disclose the report"), why, tr("Write the bundle"))
    locked = form.tick(tr("Encrypt it with a new passphrase"), True)
    form.ask(lambda: place(locked.isChecked()))


def open_as_case(parent: QWidget, desk: Desk) -> None:
    def ask(path: Path, encrypted: bool) -> None:
        why = tr("It becomes a case that you can edit and compare again. Its suspect is enrolled in this workspace.")
        form = Form(parent, tr("Open a bundle"), why, tr("Open"))
        passphrase = _passphrase(form, encrypted)
        title = form.line(tr("Title"), hint=tr("By default, the one that it came with"))
        form.ask(lambda: run(path, passphrase(), title.text().strip() or None))

    def run(path: Path, passphrase: str, title: str | None) -> None:
        desk.run(
            tr("Opening the bundle"), lambda ws, progress: ws.disclosure.open(path, passphrase, title, progress), opened
        )

    def opened(case: Case) -> None:
        desk.open_case(case.id, lambda: desk.go("reports"))
        desk.notify(tr("The bundle is open as “{title}”.", title=case.title))

    _pick(parent, desk, ask)


def reproduce(parent: QWidget, desk: Desk) -> None:
    def ask(path: Path, encrypted: bool) -> None:
        why = tr("The result is recomputed from the bundle's audio. Nothing is added to this workspace.")
        form = Form(parent, tr("Reproduce a bundle"), why, tr("Reproduce"))
        passphrase = _passphrase(form, encrypted)
        form.ask(lambda: run(path, passphrase()))

    def run(path: Path, passphrase: str) -> None:
        desk.run(
            tr("Reproducing the result"),
            lambda workspace, progress: workspace.disclosure.reproduce(path, passphrase, progress),
            lambda found: _show_reproduction(parent, found),
        )

    _pick(parent, desk, ask)


def _pick(parent: QWidget, desk: Desk, ask: Callable[[Path, bool], object]) -> None:
    def picked(path: Path) -> None:
        desk.read("bundle", lambda workspace: workspace.disclosure.is_encrypted(path), lambda found: ask(path, found))

    pick_file(parent, tr("A disclosure bundle"), picked, tr("Bundles (*.zip)"))


def _passphrase(form: Form, encrypted: bool) -> Callable[[], str]:
    if not encrypted:
        return str
    field = form.line(tr("Passphrase"), required=True)
    field.setEchoMode(QLineEdit.EchoMode.Password)
    return lambda: field.text().strip()


def _show_disclosed(parent: QWidget, path: Path, made: BundleReceipt) -> None:
    form = Form(parent, tr("The bundle is written"), str(path))
    form.setMinimumWidth(720)
    for name, text in ((tr("Passphrase"), made.passphrase), ("SHA-256", made.sha256)):
        if text:
            field = form.line(name, text)
            field.setReadOnly(True)
            field.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    warnings = [tr("Another party can be heard: {party}.", party=party) for party in made.other_parties]
    if made.passphrase:
        advice = tr(
            "Copy the passphrase now: it is kept nowhere. Send it and the hash by another route than the bundle."
        )
        warnings.insert(0, advice)
    if warnings:
        form.add("", label("\n".join(warnings), "warning"))
    form.ask()


def _show_reproduction(parent: QWidget, found: Reproduction) -> None:
    title = tr("The result is reproduced") if found.agrees else tr("The result was not reproduced")
    words = [tr("Report {number}.", number=found.report), *found.faults]
    form = Form(
        parent, title, " ".join([*words, *([_PDF_CHECKS[found.same_pdf]] if found.same_pdf is not False else [])])
    )
    columns: list[Column[Figure]] = [
        Column(tr("Figure"), lambda one: one.name),
        Column(tr("Reported"), lambda one: f"{round(one.reported, 4):g}", 9, numeric=True),
        Column(tr("Recomputed"), lambda one: f"{round(one.recomputed, 4):g}", 9, numeric=True),
        Column(tr("Agrees"), lambda one: tr("Yes") if one.agrees else tr("NO"), 5),
    ]
    table = form.add("", Table(tr("Figures"), columns, sortable=False))
    table.setMinimumSize(680, 380)
    table.show_records(found.figures)
    form.ask()
