"""The suspects' voiceprints, packed so that a million load as 256 arrays and not as a million rows.

A shard holds the suspects whose ids start with its two digits. It is a cache: triggers drop it when a row behind it
changes, so enrolling one person repacks 1/256 of the database.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.domain.voiceprints import Gallery
from engine.domain.voices import Role, Sex
from engine.store import codec
from engine.store.library import Database

SHARDS = tuple(f"{number:02x}" for number in range(256))
_PERSON = np.dtype([("id", "S16"), ("sex", "u1"), ("recordings", "<u4")])
_SEXES = tuple(Sex)
_KNOWN_VOICES = f"""
    FROM suspects JOIN exhibits ON suspect_id = suspects.id
    JOIN voices ON exhibit_id = exhibits.id AND role = '{Role.TARGET}'
    LEFT JOIN voiceprints ON voice_id = voices.id AND system = :system
    WHERE suspects.id >= :shard AND suspects.id < :shard || 'g'
"""


@dataclass(frozen=True, slots=True, eq=False)
class Loaded:
    suspect_ids: NDArray[np.bytes_]
    gallery: Gallery | None
    """In the order of the ids. None where nobody has a voiceprint."""


def stamps(db: Database, system: str) -> dict[str, str]:
    """For each packed shard, a value that is never used again."""
    return dict(db.execute("SELECT shard, stamp FROM gallery WHERE system = ?", [system]).fetchall())


def lacking(db: Database, system: str, shard: str) -> list[str]:
    """The shard's known recordings that this system has not been through."""
    rows = db.execute(
        f"SELECT exhibits.id {_KNOWN_VOICES} AND voiceprints.id IS NULL", {"system": system, "shard": shard}
    )
    return [exhibit_id for (exhibit_id,) in rows]


def pack(db: Database, system: str, shard: str) -> int:
    """Stores the shard unless it lacks a voiceprint, and returns how many recordings it has."""
    if lacking(db, system, shard):
        return 0
    packed = _packed(db, system, shard)
    db.execute("INSERT OR IGNORE INTO gallery VALUES (?, ?, ?, ?, ?, ?, ?)", [shard, system, codec.new_id(), *packed])
    return packed[0]


def load(db: Database, system: str) -> Loaded:
    """Shards that are not packed are read from their rows."""
    sizes = dict(db.execute("SELECT shard, recordings FROM gallery WHERE system = ?", [system]).fetchall())
    loose = {shard: _packed(db, system, shard) for shard in SHARDS if shard not in sizes}
    total = sum(sizes.values()) + sum(packed[0] for packed in loose.values())
    if not total:
        return Loaded(np.empty(0, _PERSON["id"]), None)
    people, start = [], 0
    arrays: list[NDArray[Any]] = []
    for shard in SHARDS:
        count, persons, *data = loose.get(shard) or _stored(db, system, shard)
        if count:
            parts = [np.frombuffer(*pair).reshape(count, -1) for pair in zip(data, ("<f8", "<f4"), strict=True)]
            arrays = arrays or [np.empty((total, part.shape[1]), part.dtype) for part in parts]
            for array, part in zip(arrays, parts, strict=True):
                array[start : start + count] = part
            people.append(np.frombuffer(persons, _PERSON))
            start += count
    everyone = np.concatenate(people)
    owners = np.repeat(np.arange(len(everyone)), everyone["recordings"])
    sexes = tuple(np.array(_SEXES, object)[everyone["sex"]].tolist())
    return Loaded(everyone["id"], Gallery(arrays[1], arrays[0], owners, sexes, system))


def altered(db: Database) -> list[tuple[str, str]]:
    """The system and shard of each packed copy that differs from its rows."""
    packed = db.execute("SELECT system, shard FROM gallery").fetchall()
    return [(system, shard) for system, shard in packed if _stored(db, system, shard) != _packed(db, system, shard)]


def _stored(db: Database, system: str, shard: str) -> Sequence[Any]:
    row: Sequence[Any] = db.execute(
        "SELECT recordings, people, conditions, embeddings FROM gallery WHERE shard = ? AND system = ?", [shard, system]
    ).fetchone()
    return row


def _packed(db: Database, system: str, shard: str) -> tuple[int, bytes, bytes, bytes]:
    rows = db.execute(
        f"""SELECT suspects.id, suspects.sex, conditions, embedding {_KNOWN_VOICES} AND embedding IS NOT NULL
            ORDER BY suspects.id, exhibits.id""",
        {"system": system, "shard": shard},
    ).fetchall()
    people = Counter((suspect_id, sex) for suspect_id, sex, _, _ in rows)
    persons = np.array([(key, _SEXES.index(sex), count) for (key, sex), count in people.items()], _PERSON)
    return len(rows), persons.tobytes(), b"".join(row[2] for row in rows), b"".join(row[3] for row in rows)
