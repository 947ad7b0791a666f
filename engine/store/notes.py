"""Examiners' notes and their entries. An attachment's file is in its entry's row, so it goes wherever the row does."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from engine.domain.notes import AlignedPhrase, Attachment, Entry, Measured, Notes, Observation
from engine.domain.workspace import Exhibit, NotFound
from engine.store import codec, exhibits
from engine.store.library import Database

_KINDS = {"observations": Observation, "measured": Measured, "phrases": AlignedPhrase, "attachments": Attachment}
"""The keys are the fields of `Notes`, and are stored with each entry."""


def save(db: Database, notes: Notes) -> None:
    """Saves all but the entries."""
    row = codec.columns(replace(notes, observations=(), measured=(), phrases=(), attachments=()))
    codec.upsert(db, "notes", {name: value for name, value in row.items() if name not in _KINDS})


def save_entry(db: Database, notes_id: str, entry: Entry, data: bytes | None = None) -> None:
    (kind,) = (name for name, kind in _KINDS.items() if isinstance(entry, kind))
    row = {"id": entry.id, "notes_id": notes_id, "kind": kind, "entry": codec.dump(entry), "data": data}
    codec.upsert(db, "note_entries", row)


def delete_entry(db: Database, entry_id: str) -> None:
    db.execute("DELETE FROM note_entries WHERE id = ?", [entry_id])


def delete(db: Database, notes_id: str) -> None:
    db.execute("DELETE FROM notes WHERE id = ?", [notes_id])


def get(db: Database, notes_id: str) -> Notes:
    if not (found := _select(db, "id = ?", [notes_id])):
        raise NotFound("notes", notes_id)
    return found[0]


def holding(db: Database, entry_id: str) -> tuple[Notes, Entry]:
    if not (found := _select(db, "id = (SELECT notes_id FROM note_entries WHERE id = ?)", [entry_id])):
        raise NotFound("entry in any notes", entry_id)
    return found[0], next(entry for entry in found[0].entries if entry.id == entry_id)


def every(db: Database, case_id: str | None) -> list[Notes]:
    return _select(db, "case_id = coalesce(?, case_id)", [case_id])


def on_evidence(db: Database, original: str, suspect_id: str | None) -> list[Notes]:
    """Returns this workspace's own notes on a recording and a suspect, whatever the case or the voice."""
    where = "NOT received AND suspect_id = ? AND exhibit_id IN (SELECT id FROM exhibits WHERE sha256 = ?)"
    return _select(db, where, [suspect_id, original])


def file_of(db: Database, attachment: Attachment) -> bytes | None:
    """Returns None where the file is gone, or no longer has its hash."""
    for (data,) in db.execute("SELECT data FROM note_entries WHERE id = ?", [attachment.id]):
        if isinstance(data, bytes) and hashlib.sha256(data).hexdigest() == attachment.sha256:
            return data
    return None


def forget_exhibit(db: Database, exhibit: Exhibit) -> None:
    """Erases the entries that cite a suspect's recording. A questioned one takes its notes with it."""
    for notes in _select(db, "suspect_id = ?", [exhibit.suspect_id]):
        questioned = exhibits.get(db, notes.exhibit_id).facts.sha256
        if doomed := [one for one in notes.entries if exhibit.facts.sha256 in set(one.originals) - {questioned}]:
            for entry in doomed:
                delete_entry(db, entry.id)
            save(db, replace(notes, erased_entries=notes.erased_entries + len(doomed)))


def _select(db: Database, where: str, values: Sequence[str | None]) -> list[Notes]:
    found = []
    for row in list(db.query(f"SELECT * FROM notes WHERE {where} ORDER BY rowid", values)):
        stored = db.execute("SELECT kind, entry FROM note_entries WHERE notes_id = ? ORDER BY rowid", [row["id"]])
        entries = [(name, codec.load(text, _KINDS[name])) for name, text in stored]
        by_kind = {kind: tuple(entry for name, entry in entries if name == kind) for kind in _KINDS}
        found.append(replace(codec.record(row, Notes), **by_kind))
    return found
