"""The examiner's own populations, and the validations made from them for a case."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path, PureWindowsPath

from engine.domain.evidence import Metrics
from engine.domain.spans import Spans, total_s
from engine.domain.voiceprints import Conditions
from engine.domain.voices import Sex


@dataclass(frozen=True, slots=True)
class Population:
    id: str
    name: str
    source: str
    """Who the speakers are and how they were recorded. Reports print it."""
    created_at: datetime
    speakers: int = 0
    recordings: int = 0


def is_stated(occasion: str, file_name: str) -> bool:
    """A file's own name, with any folders before it, says nothing of when it was recorded."""
    return PureWindowsPath(occasion).name.casefold() != PureWindowsPath(file_name).name.casefold()


@dataclass(frozen=True, slots=True)
class Member:
    """One voice in one of a population's recordings."""

    id: str
    population_id: str
    speaker: str
    """Empty for a voice in an unlabelled call."""
    occasion: str
    """Its label or, where nobody gave one, its file's name."""
    sex: Sex
    language: str
    name: str
    sha256: str
    speech: tuple[Spans, ...]
    occasion_affirmed: bool = False
    """The examiner says that this unlabelled recording is an occasion of its own."""

    @property
    def occasion_stated(self) -> bool:
        return is_stated(self.occasion, self.name)

    @property
    def speech_s(self) -> float:
        return total_s(self.speech)


@dataclass(frozen=True, slots=True)
class Speaker:
    name: str
    """Empty for the voices of unlabelled calls."""
    members: Sequence[Member]

    @property
    def occasions(self) -> int:
        """Counts only the occasions that are stated or affirmed. Two files alone may be one sitting."""
        known = {one.occasion for one in self.members if one.occasion_stated or one.occasion_affirmed}
        return max(len(known), 1) if self.name else 0

    @property
    def in_doubt(self) -> list[Member]:
        """Returns the recordings that may share a sitting with another of theirs, for all that anyone has said."""
        if not self.name or len(self.members) < 2:
            return []
        return [one for one in self.members if not (one.occasion_stated or one.occasion_affirmed)]

    @property
    def recordings(self) -> int:
        return len({one.sha256 for one in self.members})

    @property
    def speech_s(self) -> float:
        return sum(one.speech_s for one in self.members)

    @property
    def languages(self) -> str:
        return ", ".join(sorted({one.language for one in self.members} - {""}))


def speakers_of(members: Iterable[Member]) -> list[Speaker]:
    by_name = defaultdict(list)
    for member in members:
        by_name[member.speaker].append(member)
    return [Speaker(name, theirs) for name, theirs in by_name.items()]


def occasions_in_doubt(members: Iterable[Member]) -> str:
    """Returns sentences that say why these speakers cannot be validated on yet. It is empty where they can."""
    if not (doubted := [speaker.name for speaker in speakers_of(members) if speaker.in_doubt]):
        return ""
    who = doubted[0] + (f" and {len(doubted) - 1:,} more" if len(doubted) > 1 else "")
    return (
        f"The occasions are not stated for {who}, and one sitting in two files would flatter a validation. "
        "Add the recordings again with their occasions, or affirm that each file is a separate occasion."
    )


@dataclass(frozen=True, slots=True)
class Selection:
    """The part of a population that suits a case. An empty filter keeps everyone."""

    population: str
    """Its id or name."""
    sex: Sex = Sex.UNKNOWN
    language: str = ""
    without: tuple[str, ...] = ()
    """Speakers to leave out."""
    cleared: tuple[str, ...] = ()
    """Speakers who are known, on other grounds than their voice, not to be the suspect."""


@dataclass(frozen=True, slots=True)
class PopulationCheck:
    speakers: int
    on_two_occasions: int
    duplicates: tuple[tuple[str, str], ...]
    """Pairs of speakers who are probably one person."""
    like_suspect: tuple[str, ...]
    notices: tuple[str, ...]
    """All that needs attention, as sentences."""


@dataclass(frozen=True, slots=True)
class SideOptions:
    """What the examiner knows of one side that cannot be measured."""

    codecs: tuple[str, ...] | None = None
    """In the order that the call passed through them. None takes the file's own."""
    band_hz: tuple[float, float] | None = None
    """None takes the band as measured."""
    exhibit_noise: bool = False
    """Take the noise from the exhibit's pauses. Otherwise it is generated."""
    room: bool | Path = False
    """True for generated rooms, or the file of an impulse response."""


class Adaptation(StrEnum):
    NONE = "none"
    CORAL = "coral"
    INTERPOLATION = "interpolation"


@dataclass(frozen=True, slots=True)
class ValidationPlan:
    selection: Selection
    name: str = ""
    """By default, the population's and the exhibit's."""
    known: SideOptions = SideOptions()
    questioned: SideOptions = SideOptions()
    calibration: str = "logistic"
    """Or "bi-gaussianized"."""
    adaptation: Adaptation = Adaptation.NONE
    adapt_with: str = ""
    """Another population. With none, a third of the selection's speakers are set aside for the adaptation."""


@dataclass(frozen=True, slots=True)
class CaseSide:
    """The known or the questioned side. Several known recordings count as one."""

    conditions: Conditions
    codec: str
    sex: Sex
    language: str


@dataclass(frozen=True, slots=True)
class SavedValidation:
    id: str
    case_id: str
    name: str
    created_at: datetime
    sha256: str
    """Of the fitted file, which holds the embeddings, folds, PLDA and calibration."""
    system: str
    fingerprint: str
    population: str
    """Where its recordings come from, and how they were filtered. It names no speaker."""
    simulation: tuple[str, ...]
    known: CaseSide
    """What it was made for, as `questioned` is."""
    questioned: CaseSide
    calibration: str
    adaptation: Adaptation
    speakers: int
    on_two_occasions: int
    metrics: Metrics
    cllr_interval: tuple[float, float]
    log10_bounds: tuple[float, float]
    notices: tuple[str, ...] = ()
    usable: bool = True
    """False once its speakers are erased, and in a case from another workspace."""
