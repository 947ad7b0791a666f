"""Issued reports, the holds that they place on suspects and exhibits, and the copies made outside the workspace."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

from engine.domain.workspace import Copy, NotFound, Report
from engine.store import codec
from engine.store.library import Database

CASE_DELETED = "case deleted"


def add(db: Database, report: Report, subject_ids: Iterable[str]) -> None:
    codec.upsert(db, "reports", codec.columns(report))
    for subject_id in subject_ids:
        codec.upsert(db, "holds", {"id": codec.new_id(), "report_id": report.id, "subject_id": subject_id})


def next_number(db: Database, year: int) -> str:
    """The log keeps the numbers that went with a deleted case, so that none is used twice."""
    (issued,) = db.execute(
        """SELECT count(*) FROM (
               SELECT number FROM reports WHERE NOT imported AND version = 1
               UNION ALL SELECT value FROM audit, json_each(details, '$.numbers') WHERE action = ?
           ) WHERE number LIKE ?""",
        [CASE_DELETED, f"{year}-%"],
    ).fetchone()
    return f"{year}-{issued + 1:04}"


def get(db: Database, id_or_number: str) -> Report:
    """An imported report may have the number of one of ours, which comes first, in its latest version."""
    if not (found := _select(db, "? IN (id, number)", [id_or_number])):
        raise NotFound("report", id_or_number)
    return min(found, key=lambda report: report.imported)


def every(db: Database, case_id: str | None = None) -> list[Report]:
    return _select(db, "case_id = coalesce(?, case_id)", [case_id])


def save_signatures(db: Database, report_id: str, signers: Sequence[str], revisions: bytes) -> None:
    codec.upsert(db, "signatures", {"id": report_id, "signers": codec.dump(list(signers)), "revisions": revisions})


def signatures(db: Database, report_id: str) -> tuple[tuple[str, ...], bytes]:
    """Returns who has signed a report, and the bytes that their signatures append to its PDF."""
    row = db.execute("SELECT signers, revisions FROM signatures WHERE id = ?", [report_id]).fetchone()
    return (codec.load(row[0], tuple[str, ...]), row[1]) if row else ((), b"")


def listing(db: Database, subject_id: str) -> list[Report]:
    """Returns the reports that rest on a suspect or an exhibit, released or not."""
    return _select(db, "id IN (SELECT report_id FROM holds WHERE subject_id = ?)", [subject_id])


def holding(db: Database, subject_id: str) -> list[Report]:
    return _select(db, "id IN (SELECT report_id FROM holds WHERE subject_id = ? AND released_at IS NULL)", [subject_id])


def release(db: Database, subject_id: str, reason: str) -> None:
    db.execute(
        "UPDATE holds SET released_at = ?, reason = ? WHERE subject_id = ? AND released_at IS NULL",
        [codec.now().isoformat(), reason, subject_id],
    )


def add_copy(db: Database, kind: str, path: Path, subject_id: str | None) -> str:
    """The subject is what the copy holds or names, such as a case or a suspect. None is the whole workspace."""
    copy_id, text = codec.new_id(), str(path.resolve()).encode(errors="replace").decode()
    db.execute(
        "INSERT INTO copies (id, kind, path, made_at, subject_id) VALUES (?, ?, ?, ?, ?)",
        [copy_id, kind, text, codec.now().isoformat(), subject_id],
    )
    return copy_id


def remove_copies(db: Database, copy_ids: Sequence[str]) -> None:
    db.execute("DELETE FROM copies WHERE id IN (SELECT value FROM json_each(?))", [codec.dump(list(copy_ids))])


def copies(db: Database, subject_ids: Iterable[str], since: datetime) -> list[Copy]:
    """Returns the copies of these subjects, and the backups made since a time. Each file is listed once."""
    rows = db.query(
        """SELECT * FROM copies WHERE subject_id IS NULL AND made_at >= ?
           OR subject_id IN (SELECT value FROM json_each(?)) ORDER BY made_at""",
        [since.isoformat(), codec.dump(list(subject_ids))],
    )
    return [codec.record(row, Copy) for row in {(row["kind"], row["path"]): row for row in rows}.values()]


def _select(db: Database, where: str, values: Sequence[str | None]) -> list[Report]:
    rows = db.query(f"SELECT * FROM reports WHERE {where} ORDER BY issued_at DESC", values)
    return [codec.record(row, Report) for row in rows]
