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


def named_voices(db: Database, case_id: str | None) -> list[tuple[str, str, str, str, str | None]]:
    """Returns each voice's exhibit id, id, label and role, and the suspect whose known voice it is."""
    return db.execute(
        """SELECT exhibit_id, voices.id, json_extract(voice, '$.label'), role, iif(role = 'target', suspect_id, NULL)
           FROM exhibits JOIN voices ON exhibit_id = exhibits.id WHERE case_id IS coalesce(?, case_id)""",
        [case_id],
    ).fetchall()
