"""Frozen comparisons. Erasing the suspect leaves only the figures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.domain.comparisons import Comparison
from engine.domain.drafts import ComparisonResult
from engine.domain.errors import VoxcaseError
from engine.domain.voices import Role, Sex
from engine.domain.workspace import Exhibit, ExhibitVoice, NotFound
from engine.store import codec, exhibits
from engine.store.library import Database


@dataclass(frozen=True, slots=True)
class Input:
    """A voice, as it was when it was compared."""

    exhibit_id: str
    voice_id: str
    basis: str
    language: str

    @classmethod
    def of(cls, exhibit: Exhibit, voice: ExhibitVoice) -> "Input":
        return cls(exhibit.id, voice.id, exhibits.basis(exhibit, voice), voice.language)


@dataclass(frozen=True, slots=True)
class Frozen:
    comparison: Comparison | None
    """None where it was refused."""
    inputs: tuple[Input, ...]
    """The questioned voice, then the known ones."""
    suspect_sex: Sex


def add(db: Database, result: ComparisonResult, original: str, frozen: Frozen) -> None:
    """`original` is the hash of the questioned recording."""
    row = {
        "id": result.id,
        "case_id": result.case_id,
        "suspect_id": result.suspect_id,
        "validation_id": result.validation_id,
        "original": original,
        "result": codec.dump(replace(result, suspect_id=None)),
        "inputs": codec.dump(replace(frozen, comparison=None)),
        "comparison": frozen.comparison and codec.dump(frozen.comparison),
    }
    codec.upsert(db, "comparisons", row)


def result(db: Database, comparison_id: str) -> ComparisonResult:
    if not (found := _select(db, "id = ?", [comparison_id])):
        raise NotFound("comparison", comparison_id)
    return found[0]


def every(db: Database, case_id: str | None) -> list[ComparisonResult]:
    return _select(db, "case_id = coalesce(?, case_id)", [case_id])


def of_original(db: Database, sha256: str) -> list[ComparisonResult]:
    """Those with this recording on the questioned side, in any case."""
    return _select(db, "original = ?", [sha256])


def get(db: Database, comparison_id: str) -> Comparison:
    found = result(db, comparison_id)
    if not (text := db.table("comparisons").get(found.id)["comparison"]):
        cause = found.reason or "Its suspect was erased, or is in another workspace."
        raise VoxcaseError(f"The comparison {found.id} has nothing to report. {cause}")
    comparison: Comparison = codec.load(text, Comparison)
    return comparison


def frozen(db: Database, comparison_id: str) -> Frozen:
    comparison = get(db, comparison_id)
    stored: Frozen = codec.load(db.table("comparisons").get(comparison_id)["inputs"], Frozen)
    return replace(stored, comparison=comparison)


def anonymous(result_text: str, name: str) -> dict[str, str | None]:
    """The columns of a row that keeps its figures and nothing of the person."""
    stored = replace(codec.load(result_text, ComparisonResult), suspect=name)
    inputs = codec.dump(Frozen(None, (), Sex.UNKNOWN))
    return {"suspect_id": None, "result": codec.dump(stored), "inputs": inputs, "comparison": None}


def forget_suspect(db: Database, suspect_id: str) -> None:
    for key, text in db.execute("SELECT id, result FROM comparisons WHERE suspect_id = ?", [suspect_id]).fetchall():
        db.execute("DELETE FROM drafts WHERE comparison_id = ?", [key])
        db.table("comparisons").update(key, anonymous(text, "(erased)"))


def _select(db: Database, where: str, values: Sequence[str | None]) -> list[ComparisonResult]:
    query = f"SELECT suspect_id, result, inputs FROM comparisons WHERE {where} ORDER BY rowid DESC"
    found = []
    for suspect_id, text, inputs in db.execute(query, values).fetchall():
        stored = replace(codec.load(text, ComparisonResult), suspect_id=suspect_id)
        found.append(replace(stored, outdated=not _stands(db, stored, codec.load(inputs, Frozen))))
    return found


def _stands(db: Database, stored: ComparisonResult, was: Frozen) -> bool:
    def exists(query: str, *values: object) -> bool:
        return bool(db.execute(f"SELECT 1 FROM {query}", values).fetchone())

    voice = "voices WHERE id = ? AND basis = ? AND language = ? AND role != ?"
    return (
        exists("suspects WHERE id = ? AND name = ? AND sex = ?", stored.suspect_id, stored.suspect, was.suspect_sex)
        and all(exists(voice, one.voice_id, one.basis, one.language, Role.OTHER_PARTY) for one in was.inputs)
        and (not stored.validation_id or exists("rosters WHERE id = ?", stored.validation_id))
    )
