"""What a report must disclose: everything run on its recordings, and the edits made after a score was seen.

A recording is known by its hash, so importing it into another case hides nothing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from engine.domain.comparisons import Event, PastRun, Run
from engine.domain.drafts import ComparisonResult
from engine.domain.searches import SearchResult, VoiceResult
from engine.domain.workspace import SearchSummary
from engine.store import audit, case_validations, comparisons, edits, searches
from engine.store.library import Database

_STEPS = {"edit undone": "Undid an edit", "edit redone": "Redid an edit"}


class History:
    def __init__(self, db: Database, reported: ComparisonResult, original: str) -> None:
        """`original` is the hash of the questioned recording."""
        self._db, self._reported, self._original = db, reported, original
        self._people: dict[str, int] = {}

    @cached_property
    def _searches(self) -> list[tuple[SearchSummary, SearchResult]]:
        """Oldest first: those of the recording, and those in its case that listed the suspect."""
        db, own = self._db, searches.of_original(self._db, self._original)
        listing = (searches.summary(db, key) for key in searches.listing(db, self._reported.suspect_id or ""))
        keys = {*own, *(summary.id for summary in listing if summary.case_id == self._reported.case_id)}
        found = [(searches.summary(db, key), searches.get(db, key)) for key in keys]
        return sorted(found, key=lambda both: both[0].searched_at)

    @cached_property
    def _comparisons(self) -> list[ComparisonResult]:
        """Oldest first: those of the recording, and those of the suspect in its case."""
        of_case = comparisons.every(self._db, self._reported.case_id)
        theirs = [one for one in of_case if one.suspect_id == self._reported.suspect_id]
        return sorted({*self._own_comparisons, *theirs}, key=lambda one: one.compared_at)

    @cached_property
    def _own_comparisons(self) -> list[ComparisonResult]:
        return comparisons.of_original(self._db, self._original)

    def runs(self) -> tuple[tuple[PastRun, ...], PastRun | None]:
        """Everything else that was run, and the search that brought up the suspect."""
        searched = list(self._searched())
        earlier = [
            (not is_lead, run.at, run.rank, place)
            for place, (run, is_lead) in enumerate(searched)
            if run.rank and run.other_person is None and run.at < self._first_compared
        ]
        runs = [*(run for run, _ in searched), *self._validated(), *self._compared()]
        return tuple(sorted(runs, key=lambda run: run.at)), searched[min(earlier)[-1]][0] if earlier else None

    def edits(self, exhibit_id: str, sha256: str) -> tuple[Event, ...]:
        """Undone edits too, and each undoing."""
        seen = min(self._scored(sha256), default=self._reported.compared_at)
        made = [
            Event(edit.at, edit.actor, edit.description + (" (since undone)" if edit.undone else ""))
            for edit in edits.history(self._db, exhibit_id)
        ]
        logged = audit.entries(self._db, about=exhibit_id)
        made += [Event(entry.at, entry.actor, _STEPS[entry.action]) for entry in logged if entry.action in _STEPS]
        return tuple(replace(event, after_score=event.at > seen) for event in sorted(made, key=lambda one: one.at))

    @property
    def _first_compared(self) -> datetime:
        return min(one.compared_at for one in self._comparisons if one.suspect_id == self._reported.suspect_id)

    def _scored(self, sha256: str) -> Iterator[datetime]:
        questioned = sha256 == self._original
        for _, search in self._searches:
            for voice in search.voices:
                known = {facts.sha256 for candidate in voice.candidates for facts, _ in candidate.known}
                if sha256 in known or (questioned and voice.candidates and self._is_own(voice)):
                    yield search.searched_at
        for one in self._comparisons:
            if one.lr and (one in self._own_comparisons if questioned else one.suspect_id == self._reported.suspect_id):
                yield one.compared_at

    def _is_own(self, voice: VoiceResult) -> bool:
        return any(call.exhibit.sha256 == self._original for call in voice.calls)

    def _searched(self) -> Iterator[tuple[PastRun, bool]]:
        """The suspect's place wherever they were listed and, for the recording's own voices, the best and each lead."""
        for summary, search in self._searches:
            later = {
                voice.voice_id
                for _, one in self._searches
                if one.searched_at > search.searched_at
                for voice in one.voices
            }
            for voice in search.voices:
                own = self._is_own(voice)
                label = next((call.voice for call in voice.calls if call.exhibit.sha256 == self._original), None)
                run = PastRun(search.searched_at, Run.SEARCH, search.system.name, voice=label)
                run = replace(run, superseded=summary.outdated or voice.voice_id in later)
                if own and not voice.candidates:
                    yield run, False
                for rank, found in enumerate(voice.candidates, 1):
                    if found.suspect_id == self._reported.suspect_id or (own and (found.lead or rank == 1)):
                        person = self._person(found.suspect_id, f"{search.id} {voice.voice_id} {rank}")
                        yield replace(run, other_person=person, lr=found.lr, rank=(rank, search.suspects)), found.lead

    def _validated(self) -> Iterator[PastRun]:
        both = [
            *case_validations.every(self._db, self._reported.case_id),
            *case_validations.for_original(self._db, self._original),
        ]
        found = {saved.id: saved for saved in both}
        used = found.pop(self._reported.validation_id or "", None)
        for saved in found.values():
            superseded = bool(used and saved.created_at < used.created_at)
            yield PastRun(
                saved.created_at, Run.VALIDATION, saved.system, cllr=saved.metrics.cllr, superseded=superseded
            )

    def _compared(self) -> Iterator[PastRun]:
        for place, one in enumerate(self._comparisons):
            if one.id != self._reported.id:
                label = one.voice if one in self._own_comparisons else None
                superseded = one.outdated or _is_repeated(one, self._comparisons[place + 1 :])
                person = self._person(one.suspect_id, one.id)
                yield PastRun(
                    one.compared_at, Run.COMPARISON, one.system, person, one.lr, superseded=superseded, voice=label
                )

    def _person(self, suspect_id: str | None, occurrence: str) -> int | None:
        """Nothing says whether two erased people were one, so each occurrence has its own number."""
        if suspect_id == self._reported.suspect_id:
            return None
        return self._people.setdefault(suspect_id or occurrence, len(self._people) + 1)


def _is_repeated(one: ComparisonResult, later: Sequence[ComparisonResult]) -> bool:
    return any((other.voice_id, other.suspect_id) == (one.voice_id, one.suspect_id) for other in later)
