"""Each voice's voiceprint, or the reason why it has none, under each system."""

from typing import TypeAlias

import numpy as np

from engine.domain.voiceprints import Conditions, Voiceprint
from engine.domain.voices import Role
from engine.store import codec
from engine.store.library import Database

Outcome: TypeAlias = Voiceprint | str
"""A voiceprint, or the sentence that refused one."""


def save(db: Database, voice_id: str, basis: str, system: str, outcome: Outcome) -> None:
    """Saves nothing if the voice was edited, removed or made an other party while the voiceprint was computed."""
    if isinstance(outcome, str):
        values: list[str | bytes | None] = [outcome, None, None]
    else:
        conditions = np.array(outcome.conditions.as_row(), "<f8")
        values = [None, conditions.tobytes(), outcome.embedding.astype("<f4").tobytes()]
    db.execute(
        """INSERT INTO voiceprints SELECT ?, id, ?, ?, ?, ? FROM voices WHERE id = ? AND basis = ? AND role != ?
           ON CONFLICT (voice_id, system) DO NOTHING""",
        [codec.new_id(), system, *values, voice_id, basis, Role.OTHER_PARTY.value],
    )


def get(db: Database, voice_id: str, system: str) -> Outcome | None:
    row = db.execute(
        "SELECT refusal, conditions, embedding FROM voiceprints WHERE voice_id = ? AND system = ?", [voice_id, system]
    ).fetchone()
    if row is None:
        return None
    refusal, conditions, embedding = row
    return refusal or Voiceprint(np.frombuffer(embedding, "<f4"), _conditions(conditions), system)


def conditions_of(db: Database, owner_id: str) -> dict[str, Conditions | str]:
    """For each voice of a case or suspect, as last measured by any system, or the sentence that refused it."""
    rows = db.execute(
        """SELECT voice_id, refusal, conditions FROM exhibits JOIN voices ON exhibit_id = exhibits.id
           JOIN voiceprints ON voice_id = voices.id WHERE case_id = :id OR suspect_id = :id
           ORDER BY voiceprints.rowid""",
        {"id": owner_id},
    )
    return {voice_id: refusal or _conditions(data) for voice_id, refusal, data in rows}


def _conditions(data: bytes) -> Conditions:
    return Conditions(*np.frombuffer(data, "<f8").tolist())
