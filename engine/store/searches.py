"""Frozen searches. Each candidate has a row of their own, so that one person can be erased from them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from engine.domain.evidence import Validation
from engine.domain.searches import Candidate, SearchResult, VoiceResult
from engine.domain.voices import Role, Sex
from engine.domain.workspace import Exhibit, ExhibitVoice, Lead, NotFound, Review, SearchSummary
from engine.store import codec, exhibits
from engine.store.library import Database

_CHANGED_INPUTS = f"""SELECT 1 FROM search_inputs AS inputs LEFT JOIN voices ON voices.id = inputs.voice_id
    WHERE (voices.basis IS NOT inputs.basis OR voices.role = '{Role.OTHER_PARTY}') AND inputs.search_id = searches.id"""


def add(
    db: Database,
    case_id: str,
    search: SearchResult,
    validations: Sequence[Validation | None],
    inputs: Sequence[Iterable[tuple[Exhibit, ExhibitVoice]]],
) -> None:
    """`inputs` has, for each result, the questioned voices and the listed candidates' known ones."""
    row = {
        "id": search.id,
        "case_id": case_id,
        "searched_at": search.searched_at.isoformat(),
        "system": search.system.name,
        "voices": sum(bool(voice.voice_id) for voice in search.voices),
        "suspects": search.suspects,
        "leads": sum(candidate.lead for voice in search.voices for candidate in voice.candidates),
        "result": codec.dump(replace(search, voices=())),
    }
    codec.upsert(db, "searches", row)
    validation_ids = {validation: add_validation(db, validation) for validation in set(validations) if validation}

    def add_row(table: str, position: int, **columns: object) -> None:
        codec.upsert(db, table, {"id": codec.new_id(), "search_id": search.id, "position": position, **columns})

    for position, (voice, validation, used) in enumerate(zip(search.voices, validations, inputs, strict=True)):
        result, validation_id = codec.dump(replace(voice, candidates=())), validation and validation_ids[validation]
        add_row("search_voices", position, voice_id=voice.voice_id, validation_id=validation_id, result=result)
        for rank, found in enumerate(voice.candidates, 1):
            text = codec.dump(found)
            add_row("candidates", position, rank=rank, suspect_id=found.suspect_id, lead=found.lead, candidate=text)
        for exhibit, heard in used:
            basis = exhibits.basis(exhibit, heard)
            add_row("search_inputs", position, exhibit_id=exhibit.id, voice_id=heard.id, basis=basis)


def add_validation(db: Database, validation: Validation) -> str:
    text = codec.dump(validation)
    sha256 = hashlib.sha256(text.encode()).hexdigest()
    db.execute("INSERT OR IGNORE INTO validations VALUES (?, ?)", [sha256, text])
    return sha256


def get(db: Database, search_id: str) -> SearchResult:
    if not (row := db.execute("SELECT result FROM searches WHERE id = ?", [search_id]).fetchone()):
        raise NotFound("search", search_id)
    candidates = defaultdict(list)
    for position, suspect_id, text in db.execute(
        "SELECT position, suspect_id, candidate FROM candidates WHERE search_id = ? ORDER BY rank", [search_id]
    ):
        candidates[position].append(_candidate(text, suspect_id))
    voices = tuple(
        replace(codec.load(text, VoiceResult), candidates=tuple(candidates[position]))
        for position, text in db.execute(
            "SELECT position, result FROM search_voices WHERE search_id = ? ORDER BY position", [search_id]
        )
    )
    search: SearchResult = codec.load(row[0], SearchResult)
    return replace(search, voices=voices)


def _candidate(text: str, suspect_id: str | None) -> Candidate:
    """The row's id follows a merger of suspects, and is empty after an erasure."""
    candidate: Candidate = codec.load(text, Candidate)
    return replace(candidate, suspect_id=suspect_id or "")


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
    rows = db.query(
        f"SELECT *, EXISTS ({_CHANGED_INPUTS}) AS outdated FROM searches WHERE {where} ORDER BY searched_at DESC",
        values,
    )
    return [codec.record(row, SearchSummary) for row in rows]


def input_exhibits(db: Database, search_id: str) -> list[str]:
    rows = db.execute("SELECT DISTINCT exhibit_id FROM search_inputs WHERE search_id = ?", [search_id])
    return [exhibit_id for (exhibit_id,) in rows]


def of_original(db: Database, sha256: str) -> list[str]:
    """The ids of the searches of this recording, in any case."""
    rows = db.execute("SELECT DISTINCT search_id FROM search_voices WHERE instr(result, ?)", [sha256])
    return [search_id for (search_id,) in rows]


def listing(db: Database, suspect_id: str) -> list[str]:
    rows = db.execute("SELECT DISTINCT search_id FROM candidates WHERE suspect_id = ?", [suspect_id])
    return [search_id for (search_id,) in rows]


def leads(db: Database, case_id: str) -> list[Lead]:
    """From each voice's latest search, strongest first. A review follows its voice and suspect into later searches."""
    rows = db.query(
        f"""WITH latest AS (
                SELECT search_id, position, voice_id, search_voices.result, max(searched_at)
                FROM searches JOIN search_voices ON search_id = searches.id WHERE case_id = ? GROUP BY voice_id
            )
            SELECT candidates.*, latest.result, review, remark,
                EXISTS ({_CHANGED_INPUTS} AND inputs.position = latest.position) AS outdated
            FROM latest JOIN searches ON searches.id = latest.search_id JOIN candidates USING (search_id, position)
            LEFT JOIN reviews ON reviews.voice_id = latest.voice_id AND reviews.suspect_id = candidates.suspect_id
            JOIN voices AS heard ON heard.id = latest.voice_id AND heard.role != '{Role.OTHER_PARTY}'
            WHERE lead AND candidates.suspect_id IS NOT NULL""",
        [case_id],
    )
    found = [
        Lead(
            id=row["id"],
            search_id=row["search_id"],
            voice=codec.load(row["result"], VoiceResult),
            candidate=_candidate(row["candidate"], row["suspect_id"]),
            outdated=bool(row["outdated"]),
            review=Review(row["review"] or Review.NEW),
            remark=row["remark"] or "",
        )
        for row in rows
    ]
    return sorted(found, key=lambda lead: -lead.candidate.lr.unbounded_log10)


def review(db: Database, lead_id: str, verdict: Review, remark: str) -> str:
    """Returns the id of the lead's case."""
    saved = db.execute(
        """INSERT INTO reviews (id, exhibit_id, voice_id, suspect_id, review, remark)
           SELECT ?, exhibit_id, voice_id, suspect_id, ?, ? FROM candidates JOIN search_voices
           USING (search_id, position) JOIN voices ON voices.id = voice_id
           WHERE candidates.id = ? AND lead AND suspect_id IS NOT NULL
           ON CONFLICT (voice_id, suspect_id) DO UPDATE SET review = excluded.review, remark = excluded.remark""",
        [codec.new_id(), verdict.value, remark, lead_id],
    )
    if not saved.rowcount:
        raise NotFound("lead", lead_id)
    return summary(db, db.table("candidates").get(lead_id)["search_id"]).case_id


def anonymous(candidate_text: str, name: str) -> str:
    """A stored candidate with the rank and the figures, and nothing of the person."""
    candidate = codec.load(candidate_text, Candidate)
    return codec.dump(replace(candidate, name=name, known=(), sex=Sex.UNKNOWN, languages=()))


def forget_suspect(db: Database, suspect_id: str) -> None:
    for key, text in db.execute("SELECT id, candidate FROM candidates WHERE suspect_id = ?", [suspect_id]).fetchall():
        db.table("candidates").update(key, {"suspect_id": None, "candidate": anonymous(text, "(erased)")})
