"""Exhibits, with their voices and landmarks."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from engine.domain.searches import ExhibitFacts
from engine.domain.voices import Marks, Role, Sex, Voice
from engine.domain.workspace import CallRecord, Exhibit, ExhibitVoice, NotFound
from engine.store import codec
from engine.store.library import Database


def save(db: Database, exhibit: Exhibit) -> Exhibit:
    """Adds or updates an exhibit and its voices, and returns it as stored.

    This is where voiceprints are kept true: those of an other party, or of speech that has changed, are deleted.
    """
    if earlier := _select(db, "id = ?", [exhibit.id]):
        was, now = ({voice.id: one.speech(voice) for voice in one.voices} for one in (earlier[0], exhibit))
        exhibit = replace(exhibit, revision=earlier[0].revision + (was != now))
        for voice_id in was.keys() - now.keys():
            db.execute("DELETE FROM voices WHERE id = ?", [voice_id])
        for voice in exhibit.voices:
            if voice.role is Role.OTHER_PARTY or was.get(voice.id) != now[voice.id]:
                db.execute("DELETE FROM voiceprints WHERE voice_id = ?", [voice.id])
    row = {
        "id": exhibit.id,
        "case_id": exhibit.case_id,
        "suspect_id": exhibit.suspect_id,
        "sha256": exhibit.facts.sha256,
        "revision": exhibit.revision,
        "facts": codec.dump(exhibit.facts),
        "coding": exhibit.coding,
        "call": codec.dump(exhibit.call),
        "remark": exhibit.remark,
        "marks": codec.dump(exhibit.marks),
    }
    db.table("exhibits").upsert(row, pk="id")
    for position, voice in enumerate(exhibit.voices):
        row = codec.columns(voice) | {"position": position, "voice": codec.dump(voice.voice)}
        db.table("voices").upsert(row, pk="id")
    return exhibit


def get(db: Database, exhibit_id: str) -> Exhibit:
    if not (found := _select(db, "id = ?", [exhibit_id])):
        raise NotFound("exhibit", exhibit_id)
    return found[0]


def of_voice(db: Database, voice_id: str) -> tuple[Exhibit, ExhibitVoice]:
    if not (found := _select(db, "id = (SELECT exhibit_id FROM voices WHERE id = ?)", [voice_id])):
        raise NotFound("voice", voice_id)
    return found[0], next(voice for voice in found[0].voices if voice.id == voice_id)


def of_case(db: Database, case_id: str) -> list[Exhibit]:
    return _select(db, "case_id = ?", [case_id])


def of_suspect(db: Database, suspect_id: str) -> list[Exhibit]:
    return _select(db, "suspect_id = ?", [suspect_id])


def of_original(db: Database, sha256: str) -> list[Exhibit]:
    return _select(db, "sha256 = ?", [sha256])


def are_synthetic(db: Database) -> bool | None:
    """None where there are no exhibits yet."""
    row = db.execute("SELECT facts FROM exhibits LIMIT 1").fetchone()
    return json.loads(row[0])["synthetic"] if row else None


def save_landmarks(db: Database, exhibit_id: str, channels: Sequence[bytes]) -> None:
    db.execute("DELETE FROM landmarks WHERE exhibit_id = ?", [exhibit_id])
    for channel, data in enumerate(channels):
        db.execute("INSERT INTO landmarks VALUES (?, ?, ?, ?)", [codec.new_id(), exhibit_id, channel, data])


def landmarks(db: Database, exhibit_id: str) -> list[bytes]:
    """One per channel, once the exhibit is analysed."""
    rows = db.execute("SELECT data FROM landmarks WHERE exhibit_id = ? ORDER BY channel", [exhibit_id])
    return [data for (data,) in rows]


def _select(db: Database, where: str, values: Sequence[str]) -> list[Exhibit]:
    voices = defaultdict(list)
    for row in db.query(
        f"SELECT * FROM voices WHERE exhibit_id IN (SELECT id FROM exhibits WHERE {where}) ORDER BY position", values
    ):
        voice = codec.load(row["voice"], Voice)
        voices[row["exhibit_id"]].append(
            ExhibitVoice(row["id"], row["exhibit_id"], voice, Role(row["role"]), Sex(row["sex"]), row["language"])
        )
    return [
        Exhibit(
            id=row["id"],
            facts=codec.load(row["facts"], ExhibitFacts),
            case_id=row["case_id"],
            suspect_id=row["suspect_id"],
            coding=row["coding"],
            call=codec.load(row["call"], CallRecord),
            remark=row["remark"],
            marks=codec.load(row["marks"], tuple[Marks, ...] | None),
            voices=tuple(voices[row["id"]]),
            revision=row["revision"],
        )
        for row in db.query(f"SELECT * FROM exhibits WHERE {where} ORDER BY rowid", values)
    ]
