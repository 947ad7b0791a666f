"""Checks newly enrolled suspects against the voices, in every case, that nobody has been found for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.casework.cases import get_case
from engine.casework.context import Context
from engine.casework.search.index import IndexCache, Known
from engine.casework.search.ranking import best_first, is_lead, known_voiceprints
from engine.casework.suspects.enrolment import Enrolled
from engine.casework.voices.recurring import Heard, side_of
from engine.domain.comparisons import Run
from engine.domain.ledger import Entry, Score, ScoringRun
from engine.domain.progress import Progress
from engine.domain.searches import LEAD_LOG10_LR, MAX_CHANCE_HITS
from engine.domain.voiceprints import Gallery, Voiceprint
from engine.domain.voices import Sex
from engine.domain.wording import chance_hits_text, lr_text
from engine.domain.workspace import Suspect
from engine.store import codec, exhibits, ledger, links, voiceprints
from engine.store.library import Database

if TYPE_CHECKING:
    from engine.systems.system import System

_MOST_NAMED = 10
_CHECKED = "unsolved voices checked"


def check_unsolved(
    context: Context, system: System, index: IndexCache, enrolled: Sequence[Enrolled], progress: Progress
) -> tuple[Enrolled, ...]:
    """Adds what it finds to the notices of each suspect's last new recording. The ledger records each LR stated."""
    last = {one.suspect.id: place for place, one in enumerate(enrolled) if one.is_new}
    checked, hits = list(enrolled), {}
    shown: dict[str, list[Entry]] = defaultdict(list)
    with context.store.reading() as db:
        listed = links.unsolved_voices(db)
        found = [(key, Sex(sex), voiceprints.get(db, key, system.fingerprint)) for key, sex in listed]
        voices = [_Voice(key, sex, outcome) for key, sex, outcome in found if isinstance(outcome, Voiceprint)]
        if voices and (known := index.known(db, system)):
            unsolved = _Unsolved(db, system, known, voices, len(last))
            for done, (suspect_id, place) in enumerate(last.items()):
                progress("Checking the unsolved voices", done, len(last))
                if alike := list(unsolved.resembling(checked[place].suspect)):
                    notices = (*checked[place].notices, *(hit.notice for hit in alike))
                    checked[place] = replace(checked[place], notices=notices)
                    hits[suspect_id] = [hit.voice_id for hit in alike]
                    for hit in alike:
                        shown[hit.case_id].append(hit.entry)
    if voices:
        details: dict[str, Any] = {
            "suspects": list(last),
            "voices": len(voices),
            "hits": hits,
            "fingerprint": system.fingerprint,
        }
        _record(context, system, shown, details)
    if lacking := sum(outcome is None for _, _, outcome in found):
        notice = f"Unsolved voices not checked, since they were edited or analysed with another system: {lacking:,}."
        checked[-1] = replace(checked[-1], notices=(*checked[-1].notices, f"{notice} Search their cases."))
    return tuple(checked)


def _record(context: Context, system: System, shown: dict[str, list[Entry]], details: dict[str, Any]) -> None:
    """Each case gets a run of its own, which goes with it when it is exported. A check with no hit is only logged."""
    if not shown:
        context.note(_CHECKED, **details)
        return
    with context.change(_CHECKED, cases=list(shown), **details) as change:
        for case_id, entries in shown.items():
            run = ScoringRun(codec.new_id(), Run.UNSOLVED, codec.now(), system.card.name, case_id, tuple(entries))
            ledger.add(change.db, run)


@dataclass(frozen=True, slots=True)
class _Hit:
    case_id: str
    voice_id: str
    notice: str
    entry: Entry


@dataclass(frozen=True, slots=True)
class _Voice:
    id: str
    sex: Sex
    voiceprint: Voiceprint


class _Unsolved:
    def __init__(self, db: Database, system: System, known: Known, voices: Sequence[_Voice], suspects: int) -> None:
        self._db, self._system, self._known, self._voices = db, system, known, voices
        self._index = system.index(Gallery.of([[one.voiceprint] for one in voices], [one.sex for one in voices]))
        self._comparisons = len(voices) * suspects

    def resembling(self, suspect: Suspect) -> Iterator[_Hit]:
        """Yields each voice that meets the rule for a lead.

        The best are scored again as a search would score them: a caller with many calls must not count as the mass.
        """
        db, known = self._db, self._known
        if not (theirs := known_voiceprints(db, self._system, suspect.id)):
            return
        (person,) = np.flatnonzero(known.suspect_ids == suspect.id.encode()).tolist()
        shortlist = self._index.search(list(theirs.values()), suspect.sex)
        for rank, place in enumerate(best_first(shortlist.unbounded_log10)[:_MOST_NAMED], 1):
            if shortlist.unbounded_log10[place] + shortlist.log10_pull_back < LEAD_LOG10_LR:
                return
            one = self._voices[place]
            scores = known.index.search([one.voiceprint], one.sex)
            lr, hits = scores.lr(person), scores.chance_hits(person, self._comparisons)
            if not is_lead(lr, hits, MAX_CHANCE_HITS):
                return
            exhibit, voice = exhibits.of_voice(db, one.id)
            heard, case = Heard.stored(db, exhibit, voice), get_case(db, exhibit.case_id or "")
            if not heard.sharing_audio(list(theirs)):
                notice = (
                    f"{suspect.name} sounds like {voice.label} in {exhibit.facts.name}, of the case “{case.title}” "
                    f"(LR {lr_text(lr)}, chance hits {chance_hits_text(hits)}). Search that case to review the lead."
                )
                score = Score(side_of(theirs, suspect), lr, rank, lead=True)
                yield _Hit(case.id, one.id, notice, Entry(side_of([heard]), (score,), len(self._voices)))
