"""The examiner's own populations, and the validations made from them for a case."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from pathlib import Path, PureWindowsPath

from engine.domain.comparisons import ConditionMatch
from engine.domain.errors import VoxcaseError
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
    accent: str | None = None
    age: int | None = None
    """In years, when they were recorded."""
    style: str | None = None
    """Such as "interview" or "read"."""

    @property
    def day(self) -> date | None:
        """Returns the day of the recording, where its occasion is a date such as 2026-03-02."""
        with suppress(ValueError):
            return datetime.strptime(self.occasion, "%Y-%m-%d").date()
        return None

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
    def days_apart(self) -> int | None:
        """Returns the days from their first dated occasion to their last, if they have two."""
        days = {one.day for one in self.members if one.day}
        return (max(days) - min(days)).days if len(days) > 1 else None

    def labels(self, name: str) -> str:
        """Returns their recordings' values of "accent", "age" or "style"."""
        return ", ".join(map(str, sorted({getattr(one, name) for one in self.members} - {None})))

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
    accent: str = ""
    style: str = ""
    ages: tuple[int, int] | None = None
    """The youngest and the oldest. Like each filter, it leaves out a recording that has no such label."""
    days_apart: tuple[int, int] | None = None
    """The least and the most time between any two of a speaker's occasions, which must be dates."""

    def __post_init__(self) -> None:
        for name, (low, high) in ("ages", self.ages or (0, 0)), ("days between occasions", self.days_apart or (0, 0)):
            if not 0 <= low <= high:
                raise VoxcaseError(f"Give the {name} from the least to the most, and none under 0.")

    def of(self, members: Iterable[Member]) -> list[Member]:
        """Returns the members who pass the filters."""
        words = {name: getattr(self, name).strip().casefold() for name in ("language", "accent", "style")}
        kept = [
            member
            for member in members
            if self.sex in (Sex.UNKNOWN, member.sex)
            and all(word in ("", (getattr(member, name) or "").casefold()) for name, word in words.items())
            and (not self.ages or (member.age is not None and self.ages[0] <= member.age <= self.ages[1]))
            and member.speaker not in self.without
        ]
        if not self.days_apart:
            return kept
        return [one for speaker in speakers_of(kept) for one in _spaced(speaker.members, *self.days_apart)]

    def in_words(self) -> str:
        """Returns a sentence on the filters, or nothing where there are none. It names no speaker."""
        filters = [
            self.sex and f"{self.sex.name.lower()} speakers",
            self.language and f"the language “{self.language}”",
            self.accent and f"the accent “{self.accent}”",
            self.style and f"the style “{self.style}”",
            self.ages and "ages {} to {}".format(*self.ages),
            self.days_apart and "occasions {:,} to {:,} days apart".format(*self.days_apart),
        ]
        return f"It was filtered for {', '.join(filter(None, filters))}." if any(filters) else ""


def _spaced(members: Sequence[Member], least: int, most: int) -> list[Member]:
    """Returns the recordings of as many of a speaker's days as can be had with every two of them that far apart."""
    days = sorted({one.day for one in members if one.day})

    def starting(first: date) -> list[date]:
        taken = [first]
        for day in days:
            if (day - taken[-1]).days >= max(least, 1) and (day - first).days <= most:
                taken.append(day)
        return taken

    best = max(map(starting, days), key=len, default=[])
    return [one for one in members if one.day in best] if len(best) > 1 else []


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


@dataclass(frozen=True, slots=True)
class Degradation:
    """One side of a comparison, with the options that a validation would be given for it."""

    voice_id: str
    suspect_id: str
    questioned: bool = True
    options: SideOptions = SideOptions()


class Adaptation(StrEnum):
    """Only version 0.1 adapted the PLDA. Its validations say how, and are reproduced so."""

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


@dataclass(frozen=True, slots=True)
class CaseSide:
    """The known or the questioned side. Several known recordings have the conditions of their pool."""

    conditions: Conditions
    codec: str
    sex: Sex
    language: str
    recordings: int = 1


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
    matches: tuple[ConditionMatch, ...] = ()
    """Those of the known side, and then those of the questioned one."""
