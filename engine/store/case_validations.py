"""Validations made for a case. Their figures stay for good; their speakers' names and embeddings can be erased."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from engine.domain.evidence import Validation
from engine.domain.populations import SavedValidation
from engine.domain.workspace import NotFound
from engine.store import codec, searches
from engine.store.library import Database

FIT = "fit.npz"
"""A validation's other files are its system's."""


@dataclass(frozen=True, slots=True)
class Roster:
    """Who stands behind a validation."""

    speakers: tuple[str, ...]
    """By their numbers in the fit, as `adapting` are."""
    adapting: tuple[str, ...]
    cleared: tuple[str, ...]
    cleared_of: str
    """The id of the suspect whom the cleared speakers are known not to be."""
    population_ids: tuple[str, ...] = ()
    member_ids: tuple[str, ...] = ()
    originals: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


def add(
    db: Database, saved: SavedValidation, original: str, trials: Validation, roster: Roster, files: Mapping[str, str]
) -> None:
    """`original` is the hash of the questioned recording, and `files` has each file's hash by its name."""
    row = {
        "id": saved.id,
        "case_id": saved.case_id,
        "name": saved.name,
        "original": original,
        "trials_id": searches.add_validation(db, trials),
        "record": codec.dump(replace(saved, notices=())),
    }
    codec.upsert(db, "case_validations", row)
    codec.upsert(db, "rosters", {"id": saved.id, "roster": codec.dump(replace(roster, notices=saved.notices))})
    for name, sha256 in files.items():
        codec.upsert(db, "fitted_files", {"id": codec.new_id(), "roster_id": saved.id, "name": name, "sha256": sha256})


def called(db: Database, id_or_name: str, case_id: str | None) -> list[SavedValidation]:
    return _select(db, "id = ? OR name = ? AND case_id = coalesce(?, case_id)", [id_or_name, id_or_name, case_id])


def get(db: Database, validation_id: str) -> SavedValidation:
    if not (found := _select(db, "id = ?", [validation_id])):
        raise NotFound("validation", validation_id)
    return found[0]


def every(db: Database, case_id: str | None) -> list[SavedValidation]:
    return _select(db, "case_id = coalesce(?, case_id)", [case_id])


def for_original(db: Database, sha256: str) -> list[SavedValidation]:
    """Returns the validations that were made for this recording or used on it, in any case."""
    return _select(
        db, "original = ? OR id IN (SELECT validation_id FROM comparisons WHERE original = ?)", [sha256, sha256]
    )


def trials(db: Database, validation_id: str) -> Validation:
    query = "SELECT validation FROM case_validations AS ours JOIN validations ON trials_id = validations.id "
    (text,) = db.execute(f"{query} WHERE ours.id = ?", [validation_id]).fetchone()
    found: Validation = codec.load(text, Validation)
    return found


def roster(db: Database, validation_id: str) -> Roster | None:
    row = db.execute("SELECT roster FROM rosters WHERE id = ?", [validation_id]).fetchone()
    return codec.load(row[0], Roster) if row else None


def files(db: Database, validation_id: str) -> dict[str, str]:
    return dict(db.execute("SELECT name, sha256 FROM fitted_files WHERE roster_id = ?", [validation_id]).fetchall())


def resting_on(db: Database, member_ids: Sequence[str]) -> list[str]:
    rows = db.execute(
        """SELECT DISTINCT rosters.id FROM rosters, json_each(roster, '$.member_ids') AS member
           WHERE member.value IN (SELECT value FROM json_each(?))""",
        [codec.dump(list(member_ids))],
    )
    return [validation_id for (validation_id,) in rows]


def forget_speakers(db: Database, validation_id: str) -> None:
    db.execute("DELETE FROM rosters WHERE id = ?", [validation_id])


def _select(db: Database, where: str, values: Sequence[str | None]) -> list[SavedValidation]:
    found = []
    for (text,) in db.execute(f"SELECT record FROM case_validations WHERE {where} ORDER BY rowid DESC", values):
        saved: SavedValidation = codec.load(text, SavedValidation)
        theirs = roster(db, saved.id)
        found.append(replace(saved, usable=bool(theirs), notices=theirs.notices if theirs else ()))
    return found
