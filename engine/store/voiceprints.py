"""Each voice's voiceprint, or the reason why it has none, under each system."""

from typing import TypeAlias

import numpy as np

from engine.domain.voiceprints import Conditions, Gallery, Voiceprint
from engine.domain.voices import Role, Sex
from engine.store import codec
from engine.store.library import Database

Outcome: TypeAlias = Voiceprint | str
"""A voiceprint, or the sentence that refused one."""

_KNOWN_VOICES = f"""
    FROM exhibits JOIN voices ON voices.exhibit_id = exhibits.id AND voices.role = '{Role.TARGET}'
"""


def save(db: Database, voice_id: str, system: str, outcome: Outcome) -> None:
    if isinstance(outcome, str):
        values: list[str | bytes | None] = [outcome, None, None]
    else:
        conditions = np.array(outcome.conditions.as_row(), "<f8")
        values = [None, conditions.tobytes(), outcome.embedding.astype("<f4").tobytes()]
    db.execute(
        "INSERT INTO voiceprints VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (voice_id, system) DO NOTHING",
        [codec.new_id(), voice_id, system, *values],
    )


def get(db: Database, voice_id: str, system: str) -> Outcome | None:
    row = db.execute(
        "SELECT refusal, conditions, embedding FROM voiceprints WHERE voice_id = ? AND system = ?", [voice_id, system]
    ).fetchone()
    if row is None:
        return None
    refusal, conditions, embedding = row
    return refusal or Voiceprint(
        np.frombuffer(embedding, "<f4"), Conditions(*np.frombuffer(conditions, "<f8").tolist()), system
    )


def known_exhibits_lacking(db: Database, system: str) -> list[str]:
    """The known recordings that this system has not been through."""
    rows = db.execute(
        f"""SELECT DISTINCT exhibits.id {_KNOWN_VOICES} WHERE suspect_id IS NOT NULL
            AND NOT EXISTS (SELECT 1 FROM voiceprints WHERE voice_id = voices.id AND system = ?)""",
        [system],
    )
    return [exhibit_id for (exhibit_id,) in rows]


def gallery(db: Database, system: str) -> tuple[list[str], Gallery | None]:
    """The suspects who have a voiceprint of this system, and the gallery in which they have the same order."""
    rows = db.execute(
        f"""SELECT suspects.id, suspects.sex, conditions, embedding {_KNOWN_VOICES}
            JOIN suspects ON suspects.id = suspect_id JOIN voiceprints ON voice_id = voices.id AND system = ?
            WHERE refusal IS NULL ORDER BY suspects.id""",
        [system],
    )
    sexes = {sex.value: sex for sex in Sex}
    people: dict[str, Sex] = {}
    owners, conditions, embeddings = [], bytearray(), bytearray()
    for suspect_id, sex, row_conditions, embedding in rows:
        people[suspect_id] = sexes[sex]
        owners.append(len(people) - 1)
        conditions += row_conditions
        embeddings += embedding
    if not people:
        return [], None
    return list(people), Gallery(
        embeddings=np.frombuffer(embeddings, "<f4").reshape(len(owners), -1),
        conditions=np.frombuffer(conditions, "<f8").reshape(len(owners), -1),
        owners=np.array(owners),
        sexes=tuple(people.values()),
        system=system,
    )
