"""The notes as a report prints them, and as its bundle carries them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import PurePath

from engine.domain.drafts import Particulars
from engine.domain.errors import BadInput
from engine.domain.ledger import Input
from engine.domain.notes import Attachment, PhoneticExamination
from engine.domain.workspace import Case, Exhibit
from engine.store import codec, notes
from engine.store.files import Staged
from engine.store.library import Database


def examination_of(
    db: Database, case: Case, inputs: Sequence[Input], suspect_id: str | None, scored_at: datetime, given: Particulars
) -> PhoneticExamination | None:
    """`inputs` are the comparison's, and `scored_at` is when its questioned recording first had a score."""
    made = notes.on_evidence(db, inputs[0].original, suspect_id)
    if not (made or case.blind or given.conclusion):
        return None
    compared = {one.original: one.basis for one in inputs}
    outdated = tuple(one.id for held in made for one in held.measured if one.bases != compared)
    return PhoneticExamination(case.blind, scored_at, tuple(made), outdated, given.unprinted, given.conclusion)


def attachment_names(examination: PhoneticExamination | None) -> dict[str, Attachment]:
    """Names each file in a bundle. An encrypted ZIP file shows its entries' names, so they say nothing."""
    attached = [one for held in (examination.notes if examination else ()) for one in held.attachments]
    suffixes = (PurePath(one.name).suffix for one in attached)
    return {
        f"attachments/A{number}{suffix if re.fullmatch('[.][A-Za-z0-9]{1,8}', suffix) else ''}": one
        for number, (one, suffix) in enumerate(zip(attached, suffixes, strict=True), 1)
    }


def attachment_files(db: Database, examination: PhoneticExamination | None) -> dict[str, bytes]:
    files = {}
    for name, attachment in attachment_names(examination).items():
        if (data := notes.file_of(db, attachment)) is None:
            raise BadInput(attachment.name, "it was erased or altered, so the report can no longer be disclosed.")
        files[name] = data
    return files


def receive(
    db: Database,
    examination: PhoneticExamination | None,
    files: Mapping[str, Staged],
    questioned: tuple[Exhibit, str],
    suspect_id: str,
) -> None:
    """Stores a bundle's notes under new ids, on the questioned exhibit and the id of its voice."""
    (exhibit, voice_id), names = questioned, {one.id: name for name, one in attachment_names(examination).items()}
    for theirs in examination.notes if examination else ():
        ours = replace(
            theirs,
            id=codec.new_id(),
            case_id=exhibit.case_id or "",
            exhibit_id=exhibit.id,
            voice_id=next((voice.id for voice in exhibit.voices if voice.label == theirs.voice), voice_id),
            suspect_id=suspect_id,
            received=True,
        )
        notes.save(db, ours)
        for entry in theirs.entries:
            data = files[names[entry.id]].path.read_bytes() if isinstance(entry, Attachment) else None
            notes.save_entry(db, ours.id, replace(entry, id=codec.new_id()), data)
