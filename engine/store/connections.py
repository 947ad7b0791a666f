"""Connections to one database, for any number of threads and processes."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from engine.domain.workspace import WorkspaceUnavailable
from engine.store.library import Database
from engine.store.schema import is_from_a_newer_version, migrations
from engine.store.seals import ChangeWatcher

_WAIT_MS = 60_000
_WAIT_FOR_READERS_MS = 3_000
_LARGEST_REWRITTEN_IN_MEMORY = 256 << 20
_ADVICE = {
    sqlite3.SQLITE_FULL: "The disk is full. Free some space and try again; nothing saved before is lost.",
    sqlite3.SQLITE_IOERR: "The disk is full or faulty. Free some space and try again; nothing saved before is lost.",
    sqlite3.SQLITE_READONLY: "It is read-only. Allow writing to it, or work on a copy.",
    sqlite3.SQLITE_CANTOPEN: "It is read-only, or belongs to another user.",
    sqlite3.SQLITE_BUSY: "Another program has been writing to it for a minute. Try again when that has finished.",
    sqlite3.SQLITE_CORRUPT: "Its database is damaged. Restore a backup.",
    sqlite3.SQLITE_NOTADB: "Its database is damaged. Restore a backup.",
}


class Connection:
    def __init__(self, path: Path) -> None:
        # In a read-only folder SQLite cannot make the files beside the database that it would read it through.
        frozen = not os.access(path.parent, os.W_OK) and not path.with_name(f"{path.name}-wal").exists()
        uri = f"{path.as_uri()}?{'mode=ro&immutable=1' if frozen else 'mode=rw'}"
        raw = sqlite3.connect(uri, _WAIT_MS / 1000, isolation_level=None, check_same_thread=False, uri=True)
        self.db = Database(raw, execute_plugins=False)
        try:
            raw.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = FULL;"
                "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -65536;"
            )
        except sqlite3.Error:
            raw.close()
            raise

    @cached_property
    def watcher(self) -> ChangeWatcher:
        return ChangeWatcher(self.db)


class Connections:
    """A thread borrows a connection for each block, and blocks inside it share that one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._idle: list[Connection] = []
        self._borrowed = threading.local()
        self._closed = False

    def needs_migration(self) -> bool:
        with self.reading() as db:
            if is_from_a_newer_version(db):
                raise WorkspaceUnavailable(
                    f"{self._path.parent} was made by a newer version of Voxcase, and is left untouched. Upgrade."
                )
            return bool(migrations.pending(db))

    def migrate(self) -> None:
        with self._rewriting() as db:
            db.execute("PRAGMA journal_mode = WAL")
            with _write_lock(db):
                migrations.apply(db)

    def close(self) -> None:
        self._closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().db.close()

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """Gives one consistent view. It never waits for a writer."""
        with self._borrow() as connection, connection.db.atomic():
            yield connection.db

    @contextmanager
    def writing(self) -> Iterator[tuple[Database, ChangeWatcher]]:
        """Takes the one write lock. It cannot be taken inside another block."""
        with self._borrow() as connection:
            connection.watcher.forget()
            with _write_lock(connection.db):
                yield connection.db, connection.watcher

    def scrub(self, rewrite: bool) -> bool:
        """Empties the write-ahead log, where deleted rows linger. False if a reader is still using it.

        Deleted rows are overwritten in place. `rewrite` also rebuilds the file, which drops the stale copies that
        SQLite can leave in a page's unused space when it moves rows.
        """
        with self._rewriting() as db:
            if rewrite:
                db.execute("VACUUM")
            db.execute(f"PRAGMA busy_timeout = {_WAIT_FOR_READERS_MS}")
            return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def copy_to(self, path: Path) -> None:
        with self._borrow() as connection, closing(sqlite3.connect(path)) as copy:
            connection.db.conn.backup(copy)

    @contextmanager
    def _rewriting(self) -> Iterator[Database]:
        """Gives a connection of its own, for work in which SQLite may keep a copy of the whole database."""
        with self._explained(), closing(Connection(self._path).db) as db:
            if self._path.stat().st_size > _LARGEST_REWRITTEN_IN_MEMORY:
                db.execute("PRAGMA temp_store = FILE")
            yield db

    @contextmanager
    def _borrow(self) -> Iterator[Connection]:
        if hasattr(self._borrowed, "connection"):
            yield self._borrowed.connection
            return
        with self._explained():
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = Connection(self._path)
            self._borrowed.connection = connection
            try:
                yield connection
            finally:
                del self._borrowed.connection
                self._idle.append(connection)
                if self._closed:
                    self.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, f"Its database says: {error}.")
            raise WorkspaceUnavailable(f"The workspace {self._path.parent} cannot be used. {advice}") from error


@contextmanager
def _write_lock(db: Database) -> Iterator[None]:
    """`atomic()` alone takes the lock at the first write, and fails then if anyone has written since it first read."""
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.commit()
    finally:
        db.rollback()
