"""Frozen searches. Each candidate has a row of their own, so that one person can be erased from them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from engine.domain.evidence import Validation
from engine.domain.searches import Candidate, SearchResult, VoiceResult
from engine.domain.voices import Role, Sex
from engine.domain.workspace import Exhibit, ExhibitVoice, NotFound, SearchSummary
from engine.store import codec
from engine.store.library import Database

_OUTDATED = f"""EXISTS (
    SELECT 1 FROM search_inputs JOIN exhibits ON exhibits.id = search_inputs.exhibit_id
    LEFT JOIN voices ON voices.id = voice_id WHERE search_id = searches.id
    AND (exhibits.revision != search_inputs.revision OR voices.role = '{Role.OTHER_PARTY}')
)"""


def add(
    db: Database,
    case_id: str,
    search: SearchResult,
    validations: Sequence[Validation | None],
    inputs: Iterable[tuple[Exhibit, ExhibitVoice]],
) -> None:
    """`inputs` are the questioned voices and the listed candidates' known ones."""
    db.table("searches").insert(
        {
            "id": search.id,
            "case_id": case_id,
            "searched_at": search.searched_at.isoformat(),
            "system": search.system.name,
            "voices": len(search.voices),
            "suspects": search.suspects,
            "leads": sum(candidate.lead for voice in search.voices for candidate in voice.candidates),
            "result": codec.dump(replace(search, voices=())),
        }
    )
    validation_ids = {validation: _add_validation(db, validation) for validation in set(validations) if validation}
    for position, (voice, validation) in enumerate(zip(search.voices, validations, strict=True)):
        result, validation_id = codec.dump(replace(voice, candidates=())), validation and validation_ids[validation]
        db.execute(
            "INSERT INTO search_voices VALUES (?, ?, ?, ?, ?)",
            [codec.new_id(), search.id, position, validation_id, result],
        )
        for rank, candidate in enumerate(voice.candidates, 1):
            db.execute(
                "INSERT INTO candidates VALUES (?, ?, ?, ?, ?, ?)",
                [codec.new_id(), search.id, position, rank, candidate.suspect_id, codec.dump(candidate)],
            )
    for exhibit, heard in inputs:
        db.execute(
            "INSERT INTO search_inputs VALUES (?, ?, ?, ?, ?)",
            [codec.new_id(), search.id, exhibit.id, heard.id, exhibit.revision],
        )


def _add_validation(db: Database, validation: Validation) -> str:
    text = codec.dump(validation)
    sha256 = hashlib.sha256(text.encode()).hexdigest()
    db.execute("INSERT OR IGNORE INTO validations VALUES (?, ?)", [sha256, text])
    return sha256


def get(db: Database, search_id: str) -> SearchResult:
    if not (row := db.execute("SELECT result FROM searches WHERE id = ?", [search_id]).fetchone()):
        raise NotFound("search", search_id)
    candidates = defaultdict(list)
    for position, text in db.execute(
        "SELECT position, candidate FROM candidates WHERE search_id = ? ORDER BY rank", [search_id]
    ):
        candidates[position].append(codec.load(text, Candidate))
    voices = tuple(
        replace(codec.load(text, VoiceResult), candidates=tuple(candidates[position]))
        for position, text in db.execute(
            "SELECT position, result FROM search_voices WHERE search_id = ? ORDER BY position", [search_id]
        )
    )
    search: SearchResult = codec.load(row[0], SearchResult)
    return replace(search, voices=voices)


def validations(db: Database, search_id: str) -> tuple[Validation | None, ...]:
    rows = db.execute("SELECT validation_id FROM search_voices WHERE search_id = ? ORDER BY position", [search_id])
    keys = [key for (key,) in rows]
    loaded = {key: codec.load(db.table("validations").get(key)["validation"], Validation) for key in set(keys) if key}
    return tuple(loaded.get(key) for key in keys)


def summary(db: Database, search_id: str) -> SearchSummary:
    if not (found := _summaries(db, "id = ?", [search_id])):
        raise NotFound("search", search_id)
    return found[0]


def summaries(db: Database, case_id: str | None) -> list[SearchSummary]:
    return _summaries(db, "case_id = coalesce(?, case_id)", [case_id])


def _summaries(db: Database, where: str, values: Sequence[str | None]) -> list[SearchSummary]:
    rows = db.query(f"SELECT *, {_OUTDATED} AS outdated FROM searches WHERE {where} ORDER BY searched_at DESC", values)
    return [codec.record(row, SearchSummary) for row in rows]


def listed_suspects(db: Database, search_id: str) -> list[str]:
    rows = db.execute(
        "SELECT DISTINCT suspect_id FROM candidates WHERE search_id = ? AND suspect_id IS NOT NULL", [search_id]
    )
    return [suspect_id for (suspect_id,) in rows]


def anonymous(candidate_text: str, name: str) -> str:
    """A stored candidate with the rank and the figures, and nothing of the person."""
    candidate = codec.load(candidate_text, Candidate)
    return codec.dump(replace(candidate, name=name, known=(), sex=Sex.UNKNOWN, languages=()))


def forget_suspect(db: Database, suspect_id: str) -> None:
    for key, text in db.execute("SELECT id, candidate FROM candidates WHERE suspect_id = ?", [suspect_id]).fetchall():
        db.table("candidates").update(key, {"suspect_id": None, "candidate": anonymous(text, "(erased)")})
