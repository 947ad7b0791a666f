"""What a workspace holds, as frozen records. Ids are random and say nothing about what they name."""

from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

from engine.domain.errors import VoxcaseError
from engine.domain.searches import ExhibitFacts
from engine.domain.spans import Spans
from engine.domain.voices import Diarization, Marks, Role, Sex, Voice


class WorkspaceUnavailable(VoxcaseError):
    """The workspace cannot be read or written. Unlike one bad file, this ends a batch."""


class NotFound(VoxcaseError):
    def __init__(self, kind: str, key: str) -> None:
        super().__init__(f"This workspace has no {kind} “{key}”.")


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    title: str
    created_at: datetime
    synthetic: bool


@dataclass(frozen=True, slots=True)
class CallRecord:
    """As the telephone company's list gives it. The time is kept as written, since lists do not name their zone."""

    time: str = ""
    from_number: str = ""
    to_number: str = ""


@dataclass(frozen=True, slots=True)
class ExhibitVoice:
    id: str
    exhibit_id: str
    voice: Voice
    role: Role = Role.UNSET
    sex: Sex = Sex.UNKNOWN
    language: str = ""

    @property
    def label(self) -> str:
        return self.voice.label


@dataclass(frozen=True, slots=True)
class Exhibit:
    """It belongs to a case, or it is a known recording of a suspect, whose voice is its target."""

    id: str
    facts: ExhibitFacts
    case_id: str | None = None
    suspect_id: str | None = None
    coding: str | None = None
    """The user's choice for a file with no header."""
    call: CallRecord = CallRecord()
    remark: str = ""
    marks: tuple[Marks, ...] | None = None
    """One per channel. None until it is analysed."""
    voices: tuple[ExhibitVoice, ...] = ()
    revision: int = 0
    """Rises whenever the voices' speech changes, which outdates results."""

    @property
    def is_analysed(self) -> bool:
        return self.marks is not None

    @property
    def diarization(self) -> Diarization:
        return Diarization(tuple(voice.voice for voice in self.voices), self.marks or ())

    @property
    def targets(self) -> tuple[ExhibitVoice, ...]:
        return tuple(voice for voice in self.voices if voice.role is Role.TARGET)

    @property
    def questioned(self) -> tuple[ExhibitVoice, ...]:
        """The voices that a search takes: the targets or, with none set, all but the other parties."""
        return self.targets or tuple(voice for voice in self.voices if voice.role is Role.UNSET)

    @property
    def status(self) -> str:
        if not self.is_analysed:
            return "not analysed"
        if not self.voices:
            return "no speech found"
        return "target chosen" if self.targets else "analysed"

    def voice(self, label: str) -> ExhibitVoice:
        for voice in self.voices:
            if voice.label.casefold() == label.strip().casefold():
                return voice
        raise NotFound(f"voice in {self.facts.name} labelled", label)

    def speech(self, voice: ExhibitVoice) -> tuple[Spans, ...]:
        """What enters the voice's voiceprint, on each channel."""
        return self.diarization.usable_speech(voice.voice)


@dataclass(frozen=True, slots=True)
class Suspect:
    id: str
    name: str
    enrolled_at: datetime
    reference: str = ""
    """The user's own identifier, such as a custody number. It tells namesakes apart."""
    sex: Sex = Sex.UNKNOWN
    retain_until: date | None = None
    recordings: int = 0


@dataclass(frozen=True, slots=True)
class Failure:
    """One item of a batch that did not go in."""

    name: str
    message: str
    """A sentence that names the item and the cause."""


@dataclass(frozen=True, slots=True)
class SearchSummary:
    id: str
    case_id: str
    searched_at: datetime
    system: str
    voices: int
    suspects: int
    leads: int
    outdated: bool
    """A recording behind it was edited afterwards, or a searched voice was found to be an other party."""


@dataclass(frozen=True, slots=True)
class Report:
    id: str
    number: str
    case_id: str
    search_id: str | None
    sha256: str
    issued_at: datetime
    examiner: str
    audit_head: str
    imported: bool = False
    """Issued in another workspace, to whose log `audit_head` belongs."""


@dataclass(frozen=True, slots=True)
class Copy:
    """A file written outside the workspace, which erasure cannot reach."""

    kind: str
    path: Path
    made_at: datetime


@dataclass(frozen=True, slots=True)
class AuditEntry:
    seq: int
    at: datetime
    actor: str
    action: str
    software: str
    system: str
    details: dict[str, Any]
    hash: str
