"""Moves the rows of `voiceprints` and `landmarks` into `derived`.

It is part of a migration, so it spells out the formats of its day and follows no later change to them. Its audit
entries seal each old row as it was found, so one that had been altered by hand still fails verification.
"""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import Any, TypeAlias

from engine.store import audit
from engine.store.library import Database
from engine.store.seals import Seals, seal

_Move: TypeAlias = tuple[Sequence[Sequence[Any]], Sequence[Any] | None]
"""Old rows and the record that they become, which is None if they were damaged by hand beyond use."""

_RECORDS_IN_AN_ENTRY = 20_000


def fill(db: Database) -> None:
    _move(db, "voiceprints", _voiceprints(db))
    _move(db, "landmarks", _landmarks(db))


def _voiceprints(db: Database) -> Iterator[_Move]:
    rows = db.execute(
        """SELECT exhibit_id, basis, CAST(conditions || embedding AS BLOB), voiceprints.*
           FROM voiceprints LEFT JOIN voices ON voices.id = voice_id ORDER BY voiceprints.rowid"""
    )
    for exhibit_id, basis, data, *old in rows:
        key, voice_id, system, refusal = old[:4]
        record = (f"voiceprint:{key}", exhibit_id, voice_id, "voiceprint", system, basis, None, refusal, data)
        yield [old], record if exhibit_id and (refusal is None) != (data is None) else None


def _landmarks(db: Database) -> Iterator[_Move]:
    rows = db.execute(
        """SELECT exhibit_id, sha256, coding, CAST(data AS BLOB), landmarks.*
           FROM landmarks LEFT JOIN exhibits ON exhibits.id = exhibit_id ORDER BY exhibit_id, channel"""
    )
    for (exhibit_id, sha256, coding), group in groupby(rows, lambda row: row[:3]):
        channels, old = zip(*((row[3], row[4:]) for row in group), strict=True)
        data = b"".join(len(channel).to_bytes(4, "little") + channel for channel in channels)
        basis = hashlib.sha256(f"{sha256} {coding or ''}".encode()).hexdigest()
        record = (f"landmarks:{old[0][0]}", exhibit_id, None, "landmarks", "", basis, None, None, data)
        yield old, record if sha256 else None


def _move(db: Database, table: str, moves: Iterator[_Move]) -> None:
    while True:
        seals: Seals = {}
        records = 0
        for old_rows, record in islice(moves, _RECORDS_IN_AN_ENTRY):
            seals.update((f"{table}/{row[0]}", (seal(row), None)) for row in old_rows)
            if record:
                db.conn.execute("INSERT INTO derived VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", record)
                seals[f"derived/{record[0]}"] = None, seal(record)
                records += 1
        if not seals:
            return
        audit.append(db, "Voxcase", f"{table} made derived records", "", {"records": records}, seals)
