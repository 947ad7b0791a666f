"""One case as a file for another workspace. No suspect and no voiceprint goes with it."""

from dataclasses import replace
from pathlib import Path

from engine.casework.cases import get_case
from engine.casework.context import Context, required
from engine.casework.custody.archives import (
    needs_passphrase,
    reading_archive,
    write_manifest,
    write_shelved,
    writing_archive,
)
from engine.casework.derived_kinds import every_kind
from engine.casework.intake.importing import check_kind
from engine.casework.voices.recurring import LandmarkedVoice
from engine.domain.errors import BadInput, VoxcaseError
from engine.domain.progress import Progress
from engine.domain.workspace import Case
from engine.report.templates import shipped_names
from engine.runtime.files import sha256_of
from engine.store import audit, case_rows, cases, codec, exhibits, integrity
from engine.store.keyring import GENERATED_LETTERS, as_generated
from engine.store.library import Database
from engine.store.schema import migration_names

_KIND = "exported case"


def export_case(context: Context, case_id: str, path: Path, progress: Progress, force: bool, passphrase: str) -> str:
    store = context.store
    if (store.key or passphrase) and len(as_generated(passphrase)) < GENERATED_LETTERS:
        raise VoxcaseError("The case is to be encrypted. Give it a passphrase from `Custody.new_passphrase`.")
    with store.reading() as db:
        case = get_case(db, case_id)
    with writing_archive(context, _KIND, path, case.id, force, passphrase=passphrase) as archive:
        with store.reading() as db:
            if problem := next(integrity.log_problems(db, (), progress), None):  # an import would seal it afresh
                raise VoxcaseError(f"The case was not exported, because the workspace fails verification. {problem}")
            rows = case_rows.of_case(db, case.id, every_kind())
            log = [codec.columns(entry) for entry in audit.entries(db, about=case.id)]
        write_manifest(archive, _KIND, migration=migration_names()[-1], rows=rows, audit=log)
        write_shelved(context, archive, case_rows.files(rows), progress)
    sha256 = sha256_of(path)
    context.note("case exported", case=case.id, sha256=sha256)
    return sha256


def arrived(case: Case, title: str | None) -> Case:
    """A template's file stayed behind in the other workspace."""
    template = case.template if case.template in shipped_names() else ""
    return replace(case, title=required(title or case.title, "the case a title"), template=template)


def check_title(db: Database, title: str) -> None:
    if cases.find(db, title):
        raise VoxcaseError(f"There is already a case “{title}”. Give the imported one another title.")


def is_encrypted(path: Path) -> bool:
    return needs_passphrase(path, _KIND)


def import_case(context: Context, path: Path, title: str | None, progress: Progress, passphrase: str) -> Case:
    store = context.store
    with reading_archive(path, _KIND, passphrase) as archive, store.files.staging() as staging:
        with case_rows.checking(path):
            rows = case_rows.upgraded(archive.manifest["rows"], archive.manifest.get("migration"), every_kind())
            case: Case = codec.record(rows["cases"][0], Case)
            files = case_rows.files(rows)
        case = arrived(case, title)
        staged = archive.stage_shelved(store.files, staging, files, progress)
        with context.change("case imported", case=case.id, sha256=sha256_of(path)) as change:
            db = change.db
            if cases.find(db, case.id):
                raise BadInput(path, "this workspace already has that case.")
            check_title(db, case.title)
            check_kind(db, case.synthetic)
            with case_rows.checking(path):
                case_rows.insert(db, case, rows, every_kind())
                for exhibit in exhibits.of_case(db, case.id):
                    for voice in exhibit.voices:
                        LandmarkedVoice.stored(db, exhibit, voice)
            for shelf, file in staged:
                store.files.shelve(shelf, file)
    return case
