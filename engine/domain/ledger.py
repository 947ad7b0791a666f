"""The ledger's records: every score that someone was shown, with what it was computed from."""

from dataclasses import dataclass
from datetime import datetime

from engine.domain.comparisons import Run
from engine.domain.evidence import LikelihoodRatio
from engine.domain.voices import Sex


@dataclass(frozen=True, slots=True)
class Input:
    """A voice as it was when it was scored."""

    exhibit_id: str
    voice_id: str
    original: str
    """The SHA-256 of the recording, which is the same in every case and under every suspect."""
    label: str
    basis: str
    """The hash of the voice's speech, coding and sex."""
    language: str


@dataclass(frozen=True, slots=True)
class Side:
    """One side of a score: a questioned voice, several that were scored jointly, or a suspect's known voices."""

    inputs: tuple[Input, ...] = ()
    suspect_id: str | None = None
    name: str | None = None
    """The suspect's name at the time. It is None for a questioned side, and empty for a suspect who is gone."""
    sex: Sex = Sex.UNKNOWN


ANONYMOUS = Side(name="")
"""This is all that remains of a suspect who was erased, or who is in another workspace."""


@dataclass(frozen=True, slots=True)
class Score:
    against: Side
    lr: LikelihoodRatio | None
    """The LR is None where the comparison was refused, or where the score is `lost`."""
    rank: int | None = None
    lead: bool = False
    lost: bool = False
    """Version 0.1 showed this score, or may have, and did not keep its value."""

    @property
    def was_shown(self) -> bool:
        return self.lr is not None or self.lost


@dataclass(frozen=True, slots=True)
class Entry:
    """One scored voice in a run, with the scores that were shown for it."""

    scored: Side
    scores: tuple[Score, ...] = ()
    among: int = 0
    """The number of suspects or voices that the ranks are out of."""


@dataclass(frozen=True, slots=True)
class ScoringRun:
    """A search, comparison or linking has the id of its run."""

    id: str
    kind: Run
    at: datetime
    system: str
    case_id: str | None
    """Only a check for duplicate suspects belongs to no case."""
    entries: tuple[Entry, ...]
    validation_id: str | None = None
    scope: str | None = None
    """A linking rests on the whole case, so it records the hash of all the case's voices."""
    cohort: tuple[str, ...] = ()
    """The ids of the voices and suspects that normalised these scores. A change to them outdates nothing."""
