"""From a file outside to an exhibit inside: copy, hash, decode the copy, and only then record it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from engine.audio.headerless import coding_for
from engine.casework.batches import Batch, run_batch
from engine.casework.cases import get_case
from engine.casework.context import Context
from engine.casework.intake.call_records import match_call_records, read_call_records, updated
from engine.casework.intake.sources import Finder, Source
from engine.domain.errors import BadInput, VoxcaseError
from engine.domain.lists import HiddenRows
from engine.domain.progress import Progress
from engine.domain.recording import Recording
from engine.domain.searches import ExhibitFacts
from engine.domain.workspace import Exhibit
from engine.store import codec, exhibits
from engine.store.files import Shelf, Staged
from engine.store.integrity import file_fault
from engine.store.library import Database


@dataclass(frozen=True, slots=True)
class Imported:
    source: str
    """The path as it was given, or as it was found in a folder or archive."""
    exhibit: Exhibit
    is_new: bool
    """False if the case already had this file under this name."""


def take_in(
    context: Context, staging: Path, source: Source, coding: str | None, synthetic: bool
) -> tuple[Staged, Exhibit, Recording]:
    """The exhibit has no owner yet. What is decoded is the copy that was hashed."""
    staged = context.store.files.stage(staging, source.blocks())
    try:
        recording = context.decode(staged.path, source.name, coding)
    except BadInput as error:
        staged.path.unlink()
        raise BadInput(source.shown, error.cause) from error
    facts = facts_of(recording, source.name, staged.sha256, synthetic)
    return staged, Exhibit(codec.new_id(), facts, coding=coding if recording.source.assumed else None), recording


def facts_of(recording: Recording, name: str, sha256: str, synthetic: bool) -> ExhibitFacts:
    return ExhibitFacts(
        name, sha256, recording.duration_s, recording.source, recording.layout, codec.now(), recording.notes, synthetic
    )


def check_kind(db: Database, synthetic: bool) -> None:
    """Invented people never meet real ones."""
    if exhibits.are_synthetic(db) not in (None, synthetic):
        raise VoxcaseError(
            "The synthetic demonstration cannot be added to a workspace that holds real recordings."
            if synthetic
            else "This is the demonstration's workspace, whose people are invented. Open your own for real recordings."
        )


def import_files(
    context: Context,
    case_id: str,
    paths: Iterable[Path],
    call_records: Path | None,
    coding: str | None,
    synthetic: bool,
    progress: Progress,
    hidden_rows: HiddenRows | None = None,
) -> Batch[Imported]:
    store = context.store
    with store.reading() as db:
        case = get_case(db, case_id)
        check_kind(db, synthetic)
        names = {exhibit.facts.name for exhibit in exhibits.of_case(db, case.id)}
    finder = Finder(store.files, ignored=call_records)
    finder.add(paths)
    rows = read_call_records(call_records, hidden_rows) if call_records else None
    matched = Batch() if rows is None else match_call_records(rows, finder.sources)
    records = dict(matched.done)

    def same_in_case(db: Database, name: str, sha256: str) -> Exhibit | None:
        found = exhibits.of_original(db, sha256)
        return next((one for one in found if (one.case_id, one.facts.name) == (case.id, name)), None)

    def prepare(source: Source, _: Progress) -> tuple[Staged | None, Exhibit]:
        if source.name in names:  # a resumed import reads, but neither copies nor decodes, what is already in
            sha256 = source.sha256()
            with store.reading() as db:
                earlier = same_in_case(db, source.name, sha256)
            if earlier and not file_fault(store, Shelf.ORIGINALS, sha256):
                return None, earlier
        staged, exhibit, _recording = take_in(context, staging, source, coding, synthetic)
        return staged, replace(exhibit, case_id=case.id)

    def save(source: Source, prepared: tuple[Staged | None, Exhibit]) -> Imported:
        staged, exhibit = prepared
        sha256 = exhibit.facts.sha256
        action = "exhibit added" if staged else "call record changed"
        with context.change(action, case=case.id, sha256=sha256) as change:
            check_kind(change.db, synthetic)
            earlier = same_in_case(change.db, source.name, sha256)
            if not earlier and not staged:
                raise BadInput(source.shown, "it was removed from the case during this import. Import it again.")
            if earlier and coding:
                _check_coding(earlier, coding, source.shown)
            exhibit = earlier or exhibit
            exhibit = replace(exhibit, call=updated(exhibit.call, records.get(source)))
            change.details["exhibit"] = exhibit.id
            if exhibit != earlier:
                exhibits.save(change.db, exhibit)
            if staged:
                store.files.shelve(Shelf.ORIGINALS, staged)
        if earlier and staged:
            context.note("original stored again", case=case.id, exhibit=exhibit.id, sha256=sha256)
        return Imported(source.shown, exhibit, is_new=not earlier)

    with store.files.staging() as staging:
        batch = run_batch(finder.sources, lambda source: source.shown, prepare, save, progress, "Importing")
    return Batch(
        batch.done, (*finder.failures, *batch.failures, *matched.failures), (*finder.notices, *matched.notices)
    )


def _check_coding(exhibit: Exhibit, coding: str, shown: str) -> None:
    used = exhibit.coding or coding_for(Path(exhibit.facts.name).suffix[1:].lower())
    if exhibit.facts.source.assumed and used != coding:
        raise BadInput(shown, f"the case already has it, read as {used}. Change that exhibit's coding instead.")
