"""The frozen result of a search, and all that a lead report prints about it."""

from dataclasses import dataclass
from datetime import datetime

from engine.domain.evidence import ChanceHits, LikelihoodRatio, SystemCard, Validation
from engine.domain.recording import Layout, SourceFormat
from engine.domain.spans import Spans
from engine.domain.voiceprints import Conditions
from engine.domain.voices import Sex

LEAD_LOG10_LR = 1.0
MAX_CHANCE_HITS = 0.1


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
    """Taken off every LR because this voice scored higher against the mass of suspects than validation expects."""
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
        """Every voice that this result rests on."""
        return self, *self.joined


@dataclass(frozen=True, slots=True)
class SearchResult:
    id: str
    searched_at: datetime
    system: SystemCard
    suspects: int
    max_chance_hits: float
    voices: tuple[VoiceResult, ...]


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
