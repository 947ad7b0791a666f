"""One offender's voiceprints against every suspect: the ranked candidates, and which of them are leads."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from engine.casework.search.index import Known
from engine.casework.voices.recurring import Heard, side_of
from engine.domain.evidence import ChanceHits, LikelihoodRatio, Validation
from engine.domain.ledger import Score, Side
from engine.domain.searches import LEAD_LOG10_LR, Candidate
from engine.domain.voiceprints import Voiceprint
from engine.domain.voices import Sex
from engine.domain.workspace import Suspect
from engine.store import exhibits, suspects, voiceprints
from engine.store.library import Database

if TYPE_CHECKING:
    from engine.systems.system import System

MOST_CANDIDATES = 100

_REMEMBERED = 5000


@dataclass(slots=True)
class Ranking:
    log10_pull_back: float
    candidates: list[Candidate] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    """The candidates as the ledger records them."""
    cohort: tuple[str, ...] = ()
    """The ids of the voices or suspects that the scores were normalised against."""
    same_audio: list[str] = field(default_factory=list)
    validation: Validation | None = None


@dataclass(frozen=True)
class Ranker:
    """For one state of the database."""

    db: Database
    system: System
    known: Known
    questioned: int
    """How many voices the whole search takes. Chance hits grow with it."""
    max_chance_hits: float
    listed: int
    """The fewest candidates to list. Leads beyond these are listed too."""

    def rank(self, heard: Sequence[Heard], prints: Sequence[Voiceprint], sex: Sex, *, validated: bool) -> Ranking:
        """Raises a `Refusal` where the system cannot score these voiceprints."""
        scores = self.known.index.search(prints, sex)
        ranking = Ranking(float(scores.log10_pull_back))
        comparisons = self.questioned * len(self.known.suspect_ids)
        best = best_first(scores.unbounded_log10)
        checked: dict[int, dict[Heard, Voiceprint] | None] = {}
        for place, person in enumerate(best):
            lr, hits = scores.lr(person), scores.chance_hits(person, comparisons)
            lead = is_lead(lr, hits, self.max_chance_hits)
            if len(ranking.candidates) >= self.listed and not lead:
                break
            suspect = suspects.get(self.db, self.known.suspect_ids[person].decode())
            if person not in checked:
                checked = self._unshared(heard, best[place : place + self.listed])
            if (theirs := checked[person]) is None:
                ranking.same_audio.append(suspect.id)
                continue
            if validated and not ranking.candidates:
                ranking.validation = scores.validation(person)
            recordings = tuple((their.exhibit.facts, print_.conditions) for their, print_ in theirs.items())
            languages = tuple(sorted({their.voice.language for their in theirs} - {""}))
            ranking.candidates.append(
                Candidate(suspect.id, suspect.name, lr, hits, lead, recordings, suspect.sex, languages)
            )
            ranking.scores.append(Score(self._side_of(suspect), lr, len(ranking.candidates), lead))
        return ranking

    @cached_property
    def _known_of(self) -> Callable[[str], dict[Heard, Voiceprint]]:
        """In a large search the same suspects come up again and again."""
        return lru_cache(_REMEMBERED)(partial(known_voiceprints, self.db, self.system))

    @cached_property
    def _side_of(self) -> Callable[[Suspect], Side]:
        return lru_cache(_REMEMBERED)(lambda suspect: side_of(self._known_of(suspect.id), suspect))

    def _unshared(self, heard: Sequence[Heard], people: Sequence[int]) -> dict[int, dict[Heard, Voiceprint] | None]:
        """Each person's known voices, or None if one of them holds the same audio as a questioned one."""
        known = {one: self._known_of(self.known.suspect_ids[one].decode()) for one in people}
        voices = [voice for theirs in known.values() for voice in theirs]
        same = {voice for ours in heard for voice in ours.sharing_audio(voices)}
        return {person: theirs if same.isdisjoint(theirs) else None for person, theirs in known.items()}


def is_lead(lr: LikelihoodRatio, hits: ChanceHits, max_chance_hits: float) -> bool:
    return bool(lr.log10 >= LEAD_LOG10_LR and hits.expected < max_chance_hits)


def known_voiceprints(db: Database, system: System, suspect_id: str) -> dict[Heard, Voiceprint]:
    return {
        Heard.stored(db, exhibit, voice): outcome
        for exhibit in exhibits.of_suspect(db, suspect_id)
        for voice in exhibit.targets
        if isinstance(outcome := voiceprints.get(db, voice.id, system.fingerprint), Voiceprint)
    }


def best_first(scores: np.ndarray) -> list[int]:
    people = np.arange(len(scores))
    if len(scores) > MOST_CANDIDATES:
        people = np.argpartition(-scores, MOST_CANDIDATES)[:MOST_CANDIDATES]
    people = people[np.argsort(-scores[people], kind="stable")]
    return [int(person) for person in people if np.isfinite(scores[person])]
