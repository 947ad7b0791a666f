"""A row's seal is the hash of its values. Each audit entry lists the rows it changed, sealed before and after.

Triggers notice the changes, so no table and no cascade can be forgotten. Replaying the log then gives the seal
that every row must have, and shows a row that was altered by hand even if Voxcase changed it again later.
"""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from engine.store.library import Database, Migrations

Seals: TypeAlias = dict[str, tuple[str | None, str | None]]
"""From "table/id" to the seal before and after. None means no such row."""


def seal(values: Sequence[Any]) -> str:
    digest = hashlib.sha256()
    for place, value in enumerate(values):
        if value is not None:
            data = value if isinstance(value, bytes) else str(value).encode()
            digest.update(f"{place}:{len(data)}:".encode() + data)
    return digest.hexdigest()


def sealed_tables(db: Database) -> list[str]:
    unsealed = {"audit", "audit_mac", "gallery", "derived_terms", Migrations.migrations_table}
    return [name for name in db.table_names() if name not in unsealed and not name.startswith("sqlite_")]


def every_seal(db: Database, tables: Sequence[str] = ()) -> Iterator[tuple[str, str]]:
    for table in tables or sealed_tables(db):
        for row in db.execute(f'SELECT * FROM "{table}"'):
            yield f"{table}/{row[0]}", seal(row)


class ChangeWatcher:
    """Notices the rows that one connection changes."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._before: dict[tuple[str, str], str | None] = {}
        db.conn.create_function("changing", -1, self._changing)
        for table in sealed_tables(db):
            old = ", ".join(f'OLD."{column.name}"' for column in db.table(table).columns)
            for event, arguments in ("INSERT", "NEW.id"), ("UPDATE", f"OLD.id, {old}"), ("DELETE", f"OLD.id, {old}"):
                db.execute(
                    f'CREATE TEMP TRIGGER "{table}_{event}" AFTER {event} ON main."{table}" '
                    f"BEGIN SELECT changing('{table}', {arguments}); END"
                )

    def _changing(self, table: str, key: str, *old: Any) -> None:
        self._before.setdefault((table, key), seal(old) if old else None)

    def forget(self) -> None:
        self._before.clear()

    def take(self) -> Seals:
        """Returns the changes since the last call."""
        seals: Seals = {}
        for (table, key), before in self._before.items():
            row = self._db.execute(f'SELECT * FROM "{table}" WHERE id = ?', [key]).fetchone()
            if (after := seal(row) if row else None) != before:
                seals[f"{table}/{key}"] = before, after
        self.forget()
        return seals
