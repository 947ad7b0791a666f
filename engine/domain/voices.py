"""Who spoke when, and what must stay out of a voiceprint."""

from dataclasses import dataclass, field
from enum import StrEnum

from engine.domain.spans import Spans, total_s

_LEAST_OWN_S, _LEAST_OWN_SHARE = 3.0, 0.2
_LEAST_HALF_S = 1.5


class Sex(StrEnum):
    FEMALE = "F"
    MALE = "M"
    UNKNOWN = ""

    @classmethod
    def parse(cls, text: str) -> "Sex":
        """Reads a cell as people type it. Raises `ValueError` with a cause that can be shown."""
        word = text.strip().casefold()
        if word in {"f", "female", "woman"}:
            return cls.FEMALE
        if word in {"m", "male", "man"}:
            return cls.MALE
        if word in {"", "u", "unknown", "?", "-", "n/a"}:
            return cls.UNKNOWN
        raise ValueError(f"the sex “{text}” is not F, M or empty")


class Role(StrEnum):
    UNSET = "not set"
    TARGET = "target"
    OTHER_PARTY = "other party"


@dataclass(frozen=True, slots=True)
class Marks:
    """What is marked on one channel. All but `second_person` is kept out of voiceprints."""

    overlap: Spans = field(default_factory=Spans)
    tones: Spans = field(default_factory=Spans)
    music: Spans = field(default_factory=Spans)
    leak: Spans = field(default_factory=Spans)
    """Where only another channel's party is heard on this one."""
    damaged: Spans = field(default_factory=Spans)
    recurring: Spans = field(default_factory=Spans)
    """Audio that is also in another call of the case. It is left out of each voice that has other speech."""
    second_person: Spans = field(default_factory=Spans)
    """The half of a voice that is neither clearly another person's nor clearly the same one's."""

    @property
    def not_speech(self) -> Spans:
        return self.tones | self.music | self.leak

    @property
    def unusable(self) -> Spans:
        return self.not_speech | self.overlap | self.damaged


@dataclass(frozen=True, slots=True)
class Voice:
    """One speaker's turns in one recording. `turns[c]` are those on channel c."""

    label: str
    turns: tuple[Spans, ...]

    @property
    def timeline(self) -> Spans:
        return Spans.union(self.turns)


@dataclass(frozen=True, slots=True)
class Diarization:
    """A recording's voices, labelled V1, V2, ... as they first speak, and each channel's marks."""

    voices: tuple[Voice, ...]
    marks: tuple[Marks, ...]
    diarizer: str = ""
    """Which found them, where it was not the system's own."""
    notes: tuple[str, ...] = ()
    """What was unusual about the recording, such as an echo."""

    @property
    def speech_s(self) -> float:
        return Spans.union(voice.timeline for voice in self.voices).duration_s

    def usable_speech(self, voice: Voice) -> tuple[Spans, ...]:
        """A voice that is only a recording, such as a robocall's, keeps it, or it could not be searched at all."""
        usable = tuple(turns - marks.unusable for turns, marks in zip(voice.turns, self.marks, strict=True))
        if not any(marks.recurring for marks in self.marks):
            return usable
        own = tuple(spans - marks.recurring for spans, marks in zip(usable, self.marks, strict=True))
        return own if has_enough_of_its_own(total_s(own), total_s(usable)) else usable

    def doubted_halves(self, speech: tuple[Spans, ...]) -> tuple[tuple[Spans, ...], tuple[Spans, ...]] | None:
        """Returns the two halves of speech that may hold two people, with the doubted one second."""
        second = tuple(spans & marks.second_person for spans, marks in zip(speech, self.marks, strict=True))
        first = tuple(spans - doubted for spans, doubted in zip(speech, second, strict=True))
        return (first, second) if min(total_s(first), total_s(second)) >= _LEAST_HALF_S else None


def has_enough_of_its_own(own_s: float, whole_s: float) -> bool:
    """Says whether speech is more than a copy, whose edges and faint parts can fail to match the original."""
    return own_s >= max(_LEAST_OWN_S, _LEAST_OWN_SHARE * whole_s)
