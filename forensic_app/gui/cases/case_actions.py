"""Creating, filling and transferring cases."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from engine.domain.lists import HiddenRows, RecordsLayout
from engine.domain.progress import Progress
from engine.domain.repairs import Repair
from engine.domain.workspace import Case, Exhibit
from forensic_app.gui.cases.records_form import ask_layout
from forensic_app.gui.cases.repair_form import ask_headerless
from forensic_app.gui.desk import Desk, Notice, Tone
from forensic_app.gui.people.base import update_case
from forensic_app.gui.text import tr, trn
from forensic_app.gui.widgets.controls import label
from forensic_app.gui.widgets.dialogs import Form, pick_destination, pick_file, pick_files, pick_folder
from forensic_app.gui.widgets.hidden_rows import run_on_list
from forensic_app.gui.widgets.templates import TemplateField
from forensic_app.gui.words.transcribing import transcribe_if_installed

if TYPE_CHECKING:
    from engine.casework.batches import Batch
    from engine.casework.intake.importing import ImportedFile
    from engine.casework.workspace import Workspace

_LISTS = (".csv", ".tsv", ".xlsx")


def create(parent: QWidget, desk: Desk, then: Callable[[], object] | None = None) -> None:
    form = Form(parent, tr("New case"), tr("A case holds the recordings of one investigation."), tr("Create"))
    title = form.line(tr("Title"), required=True)
    template = TemplateField(form, tr("Court reports"), "evaluative")
    blind = form.tick(tr("Blind: show no score for its recordings until the examiner's notes are sealed"))
    form.setMinimumWidth(640)

    def opened() -> None:
        desk.go("overview")
        if then:
            then()

    def accepted(text: str, blind: bool, template: str) -> None:
        desk.change(
            lambda ws: ws.cases.create(text, template=template, blind=blind),
            lambda case: desk.open_case(case.id, opened),
        )

    form.ask(lambda: template.resolve(parent, partial(accepted, title.text(), blind.isChecked())))


def rename(parent: QWidget, desk: Desk, case: Case) -> None:
    form = Form(parent, tr("Rename the case"), verb=tr("Rename"))
    title = form.line(tr("Title"), case.title, required=True)

    def accepted(text: str) -> None:
        desk.change(lambda workspace: workspace.cases.rename(case.id, text))

    form.ask(lambda: accepted(title.text()))


def import_files(parent: QWidget, desk: Desk) -> None:
    pick_files(parent, tr("Import recordings or ZIP archives"), lambda paths: import_paths(parent, desk, paths))


def import_folder(parent: QWidget, desk: Desk) -> None:
    pick_folder(parent, tr("Import a folder"), lambda folder: import_paths(parent, desk, [folder]))


def import_with_records(parent: QWidget, desk: Desk) -> None:
    def with_folder(folder: Path) -> None:
        kinds = tr("Lists (*.csv *.tsv *.txt *.xlsx)")
        pick_file(parent, tr("List of call records"), lambda path: import_paths(parent, desk, [folder], path), kinds)

    pick_folder(parent, tr("Folder of calls"), with_folder)


def import_records(parent: QWidget, desk: Desk) -> None:
    kinds = tr("Lists (*.csv *.tsv *.txt *.xlsx)")
    pick_file(parent, tr("List of call records"), lambda path: import_paths(parent, desk, [], path), kinds)


def import_headerless(parent: QWidget, desk: Desk) -> None:
    def with_paths(paths: list[Path]) -> None:
        ask_headerless(parent, lambda coding: import_paths(parent, desk, paths, coding=coding))

    pick_files(parent, tr("Import files that have no header"), with_paths)


def import_paths(
    parent: QWidget,
    desk: Desk,
    paths: Sequence[Path],
    call_records: Path | None = None,
    coding: Repair | None = None,
) -> None:
    """Imports into the open case, or else into a new one. Analysis, linking and search follow."""
    if not (case := desk.now.case):
        create(parent, desk, lambda: import_paths(parent, desk, paths, call_records, coding))
        return
    if not call_records and len(lists := [path for path in paths if path.suffix.lower() in _LISTS]) == 1:
        call_records, paths = lists[0], [path for path in paths if path not in lists]
    start = partial(_import, parent, desk, case, paths, coding)

    def with_sheet(sheet: Path | None) -> None:
        if sheet:
            ask_layout(parent, desk, sheet, partial(start, sheet), without=None if call_records else start)
        else:
            start()

    if call_records or not any(path.suffix.lower() == ".zip" or not path.suffix for path in paths):
        with_sheet(call_records)
    else:
        desk.run(tr("Looking for call records"), lambda ws, _: ws.exhibits.records_within(paths), with_sheet)


def _import(
    parent: QWidget,
    desk: Desk,
    case: Case,
    paths: Sequence[Path],
    coding: Repair | None,
    call_records: Path | None = None,
    layout: RecordsLayout | None = None,
) -> None:
    def work(workspace: Workspace, progress: Progress, hidden_rows: HiddenRows | None) -> Batch[ImportedFile]:
        return workspace.exhibits.add(
            case.id,
            paths,
            call_records=call_records,
            layout=layout,
            coding=coding,
            hidden_rows=hidden_rows,
            progress=progress,
        )

    def imported(added: Batch[ImportedFile]) -> None:
        new = sum(one.is_new for one in added.done)
        text = trn("Imported {n} recording.", "Imported {n} recordings.", new)
        text = text if paths else tr("The call records are attached.")
        if old := len(added.done) - new:
            text += " " + trn("{n} was already in the case.", "{n} were already in the case.", old)
        desk.summarise(text, added.failures, added.notices)
        if added.done:
            shown = [*(one.message for one in added.failures), *added.notices]
            analyse(desk, [one.exhibit.id for one in added.done], shown)

    if desk.view_name not in ("overview", "people"):
        desk.go("exhibits")
    run_on_list(parent, desk, tr("Importing"), work, imported)


def analyse(desk: Desk, exhibit_ids: Sequence[str], earlier_notes: Sequence[str] = ()) -> None:
    """Its summary takes the place of the import's, so it repeats the import's notes."""

    def ended(batch: Batch[Exhibit]) -> None:
        if batch.failures or batch.notices:
            desk.summarise(tr("The analysis has ended."), batch.failures, [*earlier_notes, *batch.notices])
        if not batch.failures:
            update_case(desk)
        for case_id in {one.case_id for one in batch.done if one.case_id}:
            transcribe_if_installed(desk, case_id)

    desk.run(tr("Analysing"), lambda workspace, progress: workspace.exhibits.analyse(exhibit_ids, progress), ended)


def export(parent: QWidget, desk: Desk, case: Case) -> None:
    def exported(path: Path, with_suspects: bool, sha256: str, passphrase: str) -> None:
        text = (
            tr("The case is in {path}, with the suspects that it names. Send this hash separately:", path=path)
            if with_suspects
            else tr(
                "The case is in {path}, without the suspects or your reviews of leads. Send this hash separately:",
                path=path,
            )
        )
        desk.noticed.emit(Notice(text, Tone.NOTICE, (f"SHA-256 {sha256}",)))
        if passphrase:
            why = tr("Copy the passphrase now: it is kept nowhere. Send it by another route than the file.")
            form = Form(parent, tr("The case is encrypted"), why)
            form.line(tr("Passphrase"), passphrase).setReadOnly(True)
            form.ask()

    def write(with_suspects: bool, path: Path, force: bool) -> None:
        def work(workspace: Workspace, progress: Progress) -> tuple[str, str]:
            passphrase = workspace.custody.new_passphrase() if workspace.access.person else ""
            return workspace.custody.export_case(
                case.id, path, progress, force=force, passphrase=passphrase, with_suspects=with_suspects
            ), passphrase

        desk.run(tr("Exporting the case"), work, lambda made: exported(path, with_suspects, *made))

    def say_what_is_left_out(with_suspects: bool) -> None:
        people = (
            tr("Left out: every suspect who was not a lead or a possible, was not compared and has no notes.")
            if with_suspects
            else tr("Left out: the suspects and your reviews, so your colleague will see no leads.")
        )
        left_out.setText(f"{people} {tr('Voiceprints, populations and draft reports never go.')}")

    what = tr(
        "The file holds the recordings, edits, transcripts, results and notes. "
        "Issued reports go as issued, with the names in them."
    )
    form = Form(parent, tr("Export the case"), what, tr("Export"))
    suspects = form.tick(tr("Add the suspects that it names, with their recordings and your reviews"))
    left_out = form.add("", label(kind="muted"))
    suspects.toggled.connect(say_what_is_left_out)
    say_what_is_left_out(False)
    form.setMinimumWidth(640)
    form.ask(
        lambda: pick_destination(parent, tr("Export the case"), case.title, "zip", partial(write, suspects.isChecked()))
    )


def import_case(parent: QWidget, desk: Desk) -> None:
    def read(path: Path, title: str, passphrase: str, with_suspects: bool) -> None:
        desk.run(
            tr("Importing the case"),
            lambda workspace, progress: workspace.custody.import_case(
                path, title or None, progress, passphrase=passphrase, with_suspects=with_suspects
            ),
            lambda case: desk.open_case(case.id, lambda: desk.go("overview")),
        )

    def with_file(path: Path) -> None:
        desk.read("import a case", lambda ws: ws.custody.is_encrypted(path), lambda encrypted: ask(path, encrypted))

    def ask(path: Path, encrypted: bool) -> None:
        form = Form(parent, tr("Import a case"), path.name, tr("Import"))
        title = form.line(tr("Title"), hint=tr("The title that it was exported with"))
        passphrase = form.line(tr("Passphrase"), required=True) if encrypted else None
        suspects = form.tick(tr("Enrol the suspects that it carries, if any"), checked=True)
        form.ask(
            lambda: read(path, title.text().strip(), passphrase.text() if passphrase else "", suspects.isChecked())
        )

    pick_file(parent, tr("Import a case"), with_file, tr("Exported cases (*.zip)"))
