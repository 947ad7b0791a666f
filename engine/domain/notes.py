"""An examiner's notes on a questioned voice and a suspect's: what they heard, measured and concluded."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import TypeAlias

from engine.domain.errors import VoxcaseError
from engine.domain.phonetics import Measurements

AlignedFrame: TypeAlias = tuple[float, float, float | None, float | None]
"""A questioned time and the known time that goes with it, in seconds, and each one's F0 if it is voiced."""


class Blind(VoxcaseError):
    def __init__(self, case: str) -> None:
        super().__init__(
            f"The case “{case}” is blind, so nothing is scored for its recordings. Seal the examiner's notes first."
        )


class Feature(StrEnum):
    VOICE_QUALITY = "voice_quality"
    INTONATION = "intonation"
    RHYTHM = "rhythm"
    VOWELS = "vowels"
    CONSONANTS = "consonants"
    CONNECTED_SPEECH = "connected_speech"
    ACCENT = "accent"
    WORDS = "words"
    FLUENCY = "fluency"
    OTHER = "other"


class Similarity(StrEnum):
    SIMILAR = "similar"
    DIFFERENT = "different"
    NOT_COMPARABLE = "not_comparable"


class Typicality(StrEnum):
    """How often the examiner expects the feature in the relevant population."""

    NOT_JUDGED = "not_judged"
    COMMON = "common"
    UNUSUAL = "unusual"


class NotesPart(StrEnum):
    """What a report may leave unprinted. It then says so, and its bundle still holds it."""

    OBSERVATIONS = "observations"
    MEASUREMENTS = "measurements"
    PHRASES = "phrases"
    ATTACHMENTS = "attachments"


@dataclass(frozen=True, slots=True)
class Example:
    """A place in the questioned recording, or in one of the suspect's."""

    original: str
    """The recording's SHA-256."""
    start_s: float
    end_s: float
    words: str = ""
    channel: int | None = None
    """None takes the channel on which the voice is mostly heard there."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """The workspace fills these in when the entry is added."""

    id: str = ""
    at: datetime | None = None
    by: str = ""
    after_sealing: bool = False

    @property
    def originals(self) -> tuple[str, ...]:
        """Returns the recordings that it cites. Erasing one of them erases the entry."""
        return ()


@dataclass(frozen=True, slots=True)
class Observation(Entry):
    feature: Feature
    questioned: str
    """What was heard in the questioned voice."""
    known: str
    similarity: Similarity
    typicality: Typicality = Typicality.NOT_JUDGED
    examples: tuple[Example, ...] = ()

    @property
    def originals(self) -> tuple[str, ...]:
        return tuple(example.original for example in self.examples)


@dataclass(frozen=True, slots=True)
class Measured(Entry):
    measurements: Measurements
    bases: dict[str, str]
    """The hash of each voice's speech as it was measured, by its recording's SHA-256."""

    @property
    def originals(self) -> tuple[str, ...]:
        return tuple(self.bases)


@dataclass(frozen=True, slots=True)
class AlignedPhrase(Entry):
    questioned: Example
    known: Example
    frames: tuple[AlignedFrame, ...]
    spectrograms: tuple[bytes, bytes]
    """PNG pictures, both on the questioned phrase's clock."""

    @property
    def originals(self) -> tuple[str, ...]:
        return self.questioned.original, self.known.original


@dataclass(frozen=True, slots=True)
class Attachment(Entry):
    name: str
    caption: str
    sha256: str
    size: int
    picture: bytes = b""
    """For a PNG or JPEG file, the smaller copy that a report prints."""


@dataclass(frozen=True, slots=True)
class Notes:
    """Once they are sealed nothing in them changes, and what is added is marked."""

    id: str
    case_id: str
    exhibit_id: str
    voice_id: str
    voice: str
    """Its label when the notes were begun."""
    suspect_id: str | None
    """None where the notes came with an exported case, which holds no suspect."""
    started_at: datetime
    conclusion: str = ""
    """The view that the examiner formed from these notes alone."""
    sealed_at: datetime | None = None
    sealed_by: str = ""
    received: bool = False
    """They came from another workspace, and can only be read."""
    erased_entries: int = 0
    """The number of entries that went with an erased recording."""
    observations: tuple[Observation, ...] = ()
    measured: tuple[Measured, ...] = ()
    phrases: tuple[AlignedPhrase, ...] = ()
    attachments: tuple[Attachment, ...] = ()

    @property
    def entries(self) -> tuple[Entry, ...]:
        return *self.observations, *self.measured, *self.phrases, *self.attachments


@dataclass(frozen=True, slots=True)
class PhoneticExamination:
    """What an evaluative report says of the examiner's own work."""

    opened_blind: bool
    first_scored_at: datetime
    """When the ledger first has a score for the questioned recording, in any case."""
    notes: tuple[Notes, ...] = ()
    """All that were made on the questioned recording and the suspect."""
    outdated: tuple[str, ...] = ()
    """The ids of the measurements whose speech is not the speech that was compared."""
    unprinted: tuple[NotesPart, ...] = ()
    conclusion: str = ""
    """The examiner's own, with the score in view."""
