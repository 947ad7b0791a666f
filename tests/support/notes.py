"""An analysis that the product does not have, to show that a new kind of derived record needs no other code."""

from dataclasses import dataclass

from engine.casework.derived_kinds import every_kind
from engine.store import derived
from engine.store.derived import Basis, Kind, Record


@dataclass(frozen=True)
class Note:
    text: str


NOTE = Kind.as_json("note", Note, exported=True, disclosed=True, terms=lambda note: note.text.split())
PRIVATE_NOTE = Kind.as_json("private note", Note)


def register(monkeypatch):
    for kind in NOTE, PRIVATE_NOTE:
        monkeypatch.setitem(every_kind(), kind.name, kind)


def add_note(workspace, exhibit, text, voice=None, kind=NOTE, model="pen"):
    with workspace._context.change("noted") as change:
        return derived.save(change.db, kind, Record(Basis.of(exhibit, voice), model, Note(text)))


def notes(workspace, exhibit, kind=NOTE):
    with workspace._context.store.reading() as db:
        return [record.value.text for record in derived.of_exhibit(db, kind, exhibit.id)]


def found(workspace, *starts, among=None):
    with workspace._context.store.reading() as db:
        return sorted(record.value.text for record in derived.containing(db, NOTE, [[one] for one in starts], among))
