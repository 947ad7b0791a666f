"""Drafts of evaluative reports, and all that an issued one was rendered from."""

from dataclasses import dataclass

from engine.domain.drafts import Draft
from engine.domain.errors import VoxcaseError
from engine.domain.workspace import NotFound, Report
from engine.store import codec
from engine.store.library import Database


@dataclass(frozen=True, slots=True)
class Issued:
    """As JSON text, which renders to the issued bytes again."""

    report: str
    template: str
    renderer: str
    """The versions of the software that did the typesetting."""
    exhibits: str
    """Their voices and exclusions then, which later edits must not change in a disclosure."""


def save(db: Database, draft: Draft) -> None:
    codec.upsert(db, "drafts", {"id": draft.id, "comparison_id": draft.comparison_id, "draft": codec.dump(draft)})


def get(db: Database, draft_id: str) -> Draft:
    if not (row := db.execute("SELECT draft FROM drafts WHERE id = ?", [draft_id]).fetchone()):
        raise NotFound("draft", draft_id)
    draft: Draft = codec.load(row[0], Draft)
    return draft


def every(db: Database, case_id: str | None) -> list[Draft]:
    found = (codec.load(text, Draft) for (text,) in db.execute("SELECT draft FROM drafts ORDER BY rowid DESC"))
    return [draft for draft in found if case_id in (None, draft.case_id)]


def delete(db: Database, draft_id: str) -> None:
    db.execute("DELETE FROM drafts WHERE id = ?", [draft_id])


def freeze(db: Database, report: Report, issued: Issued, draft: Draft) -> None:
    codec.upsert(db, "issued_reports", {"id": report.id, **codec.columns(issued), "draft": codec.dump(draft)})


def issued(db: Database, report: Report) -> tuple[Issued, Draft]:
    if not (rows := list(db.query("SELECT * FROM issued_reports WHERE id = ?", [report.id]))):
        raise VoxcaseError(f"Report {report.number} is not an evaluative report that was issued in this workspace.")
    return codec.record(rows[0], Issued), codec.load(rows[0]["draft"], Draft)
