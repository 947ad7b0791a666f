"""The watch lists, and the look-ups of voices that transcription and Find need. Transcripts are derived records."""

from dataclasses import dataclass

from engine.domain.workspace import Review
from engine.store import codec
from engine.store.library import Database


@dataclass(frozen=True, slots=True)
class Watch:
    """A phrase to look out for in one case or, with no `case_id`, in every case."""

    id: str
    case_id: str | None
    phrase: str
    near: bool


def watches(db: Database, case_id: str | None) -> list[Watch]:
    query = "SELECT id, case_id, phrase, near FROM watches WHERE case_id IS NULL OR case_id = ? ORDER BY rowid"
    return [Watch(key, case, phrase, bool(near)) for key, case, phrase, near in db.execute(query, [case_id])]


def save_watch(db: Database, watch: Watch) -> None:
    codec.upsert(db, "watches", codec.columns(watch))


def delete_watch(db: Database, watch_id: str) -> None:
    db.execute("DELETE FROM watches WHERE id = ?", [watch_id])


def lead_voices(db: Database, case_id: str | None) -> list[tuple[str, str, str]]:
    """Returns the exhibit, voice and suspect ids of each lead that a voice's latest search gave, unless dismissed."""
    return db.execute(
        f"""WITH latest AS (
                SELECT search_id, position, voice_id, max(searched_at)
                FROM searches JOIN search_voices ON search_id = searches.id
                WHERE case_id = coalesce(?, case_id) GROUP BY voice_id
            )
            SELECT voices.exhibit_id, voices.id, candidates.suspect_id
            FROM latest JOIN candidates USING (search_id, position) JOIN voices ON voices.id = latest.voice_id
            LEFT JOIN reviews ON reviews.voice_id = voices.id AND reviews.suspect_id = candidates.suspect_id
            WHERE lead AND candidates.suspect_id IS NOT NULL AND role != 'other party'
                AND review IS NOT '{Review.DISMISSED}'""",
        [case_id],
    ).fetchall()


def exhibits_with_voice(db: Database, label_or_role: str, case_id: str | None, limit: int) -> list[str]:
    """Returns an exhibit's id for each such voice."""
    rows = db.execute(
        """SELECT exhibit_id FROM voices WHERE lower(?1) IN (role, lower(json_extract(voice, '$.label')))
           AND (?2 IS NULL OR (SELECT case_id FROM exhibits WHERE id = exhibit_id) = ?2) LIMIT ?3""",
        [label_or_role, case_id, limit],
    )
    return [exhibit_id for (exhibit_id,) in rows]


def transcribed_known_recordings(db: Database) -> list[str]:
    held = "EXISTS (SELECT 1 FROM derived WHERE exhibit_id = exhibits.id AND kind = 'transcript')"
    return [key for (key,) in db.execute(f"SELECT id FROM exhibits WHERE suspect_id IS NOT NULL AND {held}")]
