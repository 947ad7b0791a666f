"""Issued reports, the holds that they place on suspects, and the copies made outside the workspace."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from engine.domain.workspace import Copy, NotFound, Report, Suspect
from engine.store import codec
from engine.store.library import Database


def add(db: Database, report: Report, suspect_ids: Iterable[str]) -> None:
    db.table("reports").insert(codec.columns(report))
    for suspect_id in suspect_ids:
        db.table("holds").insert({"id": codec.new_id(), "report_id": report.id, "suspect_id": suspect_id})


def get(db: Database, id_or_number: str) -> Report:
    if not (found := _select(db, "? IN (id, number)", [id_or_number])):
        raise NotFound("report", id_or_number)
    return found[0]


def every(db: Database, case_id: str | None = None) -> list[Report]:
    return _select(db, "case_id = coalesce(?, case_id)", [case_id])


def listing(db: Database, suspect_id: str) -> list[Report]:
    """The reports that rest on a suspect, released or not."""
    return _select(db, "id IN (SELECT report_id FROM holds WHERE suspect_id = ?)", [suspect_id])


def holding(db: Database, suspect_id: str) -> list[Report]:
    return _select(db, "id IN (SELECT report_id FROM holds WHERE suspect_id = ? AND released_at IS NULL)", [suspect_id])


def release(db: Database, suspect_id: str, reason: str) -> None:
    db.execute(
        "UPDATE holds SET released_at = ?, reason = ? WHERE suspect_id = ? AND released_at IS NULL",
        [codec.now().isoformat(), reason, suspect_id],
    )


def add_copy(db: Database, kind: str, path: Path, case_id: str | None = None, report_id: str | None = None) -> None:
    """A copy of neither a case nor a report holds the whole workspace."""
    text = str(path.resolve()).encode(errors="replace").decode()
    db.execute(
        "INSERT INTO copies (id, kind, path, made_at, case_id, report_id) VALUES (?, ?, ?, ?, ?, ?)",
        [codec.new_id(), kind, text, codec.now().isoformat(), case_id, report_id],
    )


def copies_holding(db: Database, suspect: Suspect) -> list[Copy]:
    """Backups since the enrolment, and copies of the reports and cases that list the suspect or hold their audio."""
    rows = db.query(
        """WITH theirs AS (SELECT reports.* FROM reports JOIN holds ON report_id = reports.id WHERE suspect_id = :id)
        SELECT * FROM copies WHERE case_id IS NULL AND report_id IS NULL AND made_at >= :enrolled_at
            OR report_id IN (SELECT id FROM theirs) OR case_id IN (SELECT case_id FROM theirs)
            OR case_id IN (
                SELECT case_id FROM exhibits WHERE sha256 IN (SELECT sha256 FROM exhibits WHERE suspect_id = :id)
            )
        ORDER BY made_at""",
        {"id": suspect.id, "enrolled_at": suspect.enrolled_at.isoformat()},
    )
    return [codec.record(row, Copy) for row in rows]


def _select(db: Database, where: str, values: Sequence[str | None]) -> list[Report]:
    rows = db.query(f"SELECT * FROM reports WHERE {where} ORDER BY issued_at DESC", values)
    return [codec.record(row, Report) for row in rows]
