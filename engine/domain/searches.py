"""The frozen result of a search, and all that a lead report prints about it."""

import math
from dataclasses import dataclass
from datetime import datetime

from engine.domain.errors import VoxcaseError
from engine.domain.evidence import ChanceHits, LikelihoodRatio, SystemCard, Validation
from engine.domain.recording import Layout, SourceFormat
from engine.domain.spans import Spans
from engine.domain.voiceprints import Conditions
from engine.domain.voices import Sex
from engine.domain.wording import ENGLISH, Wording, cohort_sentence

LEAD_LOG10_LR = 1.0
LEAD_CHANCE_SHARE = 0.05
POSSIBLE_CHANCE_HITS = 0.5
"""A candidate who is no lead is a possible if a search of that voice alone expects fewer chance hits than this."""
MAX_CHANCE_HITS = 0.1
"""The limit for the checks at enrolment and on a population, which look for one person and not for many leads."""


@dataclass(frozen=True, slots=True)
class LeadRule:
    """One of the two is set."""

    chance_share: float | None = LEAD_CHANCE_SHARE
    """The share of a search's leads that may be expected to be chance."""
    max_chance_hits: float | None = None
    """A lead expects fewer chance hits than this in the whole search, which makes a large search strict."""

    @classmethod
    def of(cls, chance_share: float | None = None, max_chance_hits: float | None = None) -> "LeadRule":
        if max_chance_hits is None:
            if not 0 < (share := LEAD_CHANCE_SHARE if chance_share is None else chance_share) <= 1:
                raise VoxcaseError("The share of leads that may be chance must be above 0, and at most 1.")
            return cls(share)
        if chance_share is not None:
            raise VoxcaseError("Limit either the share of leads that are chance or the number of chance hits.")
        if not 0 < max_chance_hits < math.inf:
            raise VoxcaseError("Allow more than 0 chance hits.")
        return cls(None, max_chance_hits)


@dataclass(frozen=True, slots=True)
class CohortFacts:
    """What a search's LRs were measured against. The ledger names the members."""

    suspects: int
    voices: int
    """The workspace's questioned voices, the searched ones among them."""
    smaller_side: int
    """The number of other people on the side that had fewer. With none, each LR is a pair's alone."""

    def sentence(self, say: Wording = ENGLISH) -> str:
        return cohort_sentence(self.smaller_side, "search", say, suspects=self.suspects, voices=self.voices)


@dataclass(frozen=True, slots=True)
class ExhibitFacts:
    name: str
    sha256: str
    duration_s: float
    source: SourceFormat
    layout: Layout
    imported_at: datetime
    notes: tuple[str, ...] = ()
    synthetic: bool = False
    """True for the demonstration case, which is labelled wherever it appears."""
    diarizer: str = ""
    """Which found its voices, where it was not the system's own."""


@dataclass(frozen=True, slots=True)
class Candidate:
    suspect_id: str
    name: str
    lr: LikelihoodRatio
    chance_hits: ChanceHits
    lead: bool
    known: tuple[tuple[ExhibitFacts, Conditions], ...]
    """The suspect's recordings that were scored. Empty once the suspect is erased."""
    sex: Sex = Sex.UNKNOWN
    languages: tuple[str, ...] = ()
    """Those recorded for the known recordings."""
    possible: bool = False
    """It is no lead, but is strong enough to be worth a listen."""


@dataclass(frozen=True, slots=True)
class JoinedVoice:
    """A further call that the user put down to the same offender."""

    exhibit: ExhibitFacts
    voice: str
    speech: Spans
    conditions: Conditions


@dataclass(frozen=True, slots=True)
class VoiceResult:
    """One questioned voice against every suspect. A refused voice has a reason and no candidates."""

    exhibit: ExhibitFacts
    voice: str
    speech: Spans
    """What went into the voiceprint."""
    conditions: Conditions | None
    candidates: tuple[Candidate, ...] = ()
    """Best first, by the unbounded LR."""
    reason: str | None = None
    log10_pull_back: float = 0.0
    """Version 0.1 took this off every LR of a voice that resembled the mass of suspects. A cohort does that now."""
    notes: tuple[str, ...] = ()
    """Sentences, such as a suspect left out because their recording holds the same audio."""
    exhibit_id: str = ""
    voice_id: str = ""
    sex: Sex = Sex.UNKNOWN
    language: str = ""
    joined: tuple[JoinedVoice, ...] = ()
    """The voices that were scored jointly with this one."""
    same_audio: tuple[str, ...] = ()
    """The ids of suspects who were left out because a recording of theirs holds this very audio."""

    @property
    def calls(self) -> tuple["VoiceResult | JoinedVoice", ...]:
        """Returns every voice that this result rests on."""
        return self, *self.joined


@dataclass(frozen=True, slots=True)
class SearchResult:
    id: str
    searched_at: datetime
    system: SystemCard
    suspects: int
    max_chance_hits: float | None
    """It is set only where leads were judged by it, and not by `chance_share`."""
    voices: tuple[VoiceResult, ...]
    chance_share: float | None = None
    cohort: CohortFacts | None = None
    """Version 0.1 had none."""


@dataclass(frozen=True, slots=True)
class LeadReport:
    """All that an investigative report prints."""

    number: str
    case: str
    examiner: str
    issued_at: datetime
    software: str
    audit_head: str
    search: SearchResult
    validations: tuple[Validation | None, ...]
    """For each of the search's voices, trials in conditions like its first candidate's; None where it has none."""
    dismissed: frozenset[tuple[str, str]] = frozenset()
    """The voice id and suspect id of each lead that an analyst has dismissed."""
    followed_up: frozenset[tuple[str, str]] = frozenset()
    calls: tuple[tuple[ExhibitFacts, str, str, str], ...] = ()
    """Each exhibit that has a call record, with its time, its calling number and its called number."""
    non_leads: bool = False
    """Whether to list the candidates, and the voices, that gave neither a lead nor a possible."""
