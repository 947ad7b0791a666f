"""What a machine heard in a recording. It is never evidence of who spoke, and enters no LR."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from engine.domain.spans import Span, Spans

MACHINE_TRANSCRIPT = "Machine transcript. It may be wrong: listen before you rely on it."
MACHINE_TRANSLATION = "Machine translation into English. It may be wrong: ask a translator before you rely on it."


class Doubt(StrEnum):
    NONE = ""
    UNSURE = "unsure"
    LOOP = "loop"
    """The model repeated these words many times. Two repeats are kept."""


@dataclass(frozen=True, slots=True)
class Word:
    """A word with its punctuation. It names no voice, so that it follows the voices when they are edited.

    In a script without spaces it is a character or a few. `channel` indexes `Recording.channels`.
    """

    text: str
    start_s: float
    end_s: float
    channel: int = 0
    probability: float = 1.0
    doubt: Doubt = Doubt.NONE
    attached: bool = False
    """Whether it follows the word before with no space."""

    def lies_in(self, span: Span, channel: int | None) -> bool:
        """Says whether the word's middle is in the span, on this channel or, with None, on any."""
        return channel in (None, self.channel) and span[0] <= (self.start_s + self.end_s) / 2 <= span[1]


@dataclass(frozen=True, slots=True)
class VoiceLanguage:
    """`code` is the language that the voice was transcribed in, which is only a guess unless `sure`."""

    voice: str
    code: str
    probability: float
    sure: bool
    by_user: bool = False

    @property
    def stated(self) -> str | None:
        """Returns the code, or None for "not sure"."""
        return self.code if self.sure else None


@dataclass(frozen=True, slots=True)
class Transcript:
    """A recording's words, in the order in which they are read."""

    model: str
    """The model's name and the start of its published hash."""
    words: tuple[Word, ...]
    languages: tuple[VoiceLanguage, ...]
    missed: tuple[Spans, ...] = ()
    """For each channel, the speech in which no word was made out."""
    translation: tuple[Word, ...] = ()
    """English for the voices that speak another language, if it was asked for. Each item is a sentence."""


@dataclass(frozen=True, slots=True)
class Turn:
    """One voice's words, up to a pause or to another voice. `voice` is empty for words that belong to none."""

    voice: str
    words: tuple[Word, ...]

    @property
    def start_s(self) -> float:
        return self.words[0].start_s

    @property
    def end_s(self) -> float:
        return max(word.end_s for word in self.words)

    @property
    def text(self) -> str:
        return text_of(self.words)


class Act(StrEnum):
    CORRECTED = "corrected"
    CHECKED = "checked"
    STARRED = "starred"
    NOTED = "noted"


@dataclass(frozen=True, slots=True)
class Annotation:
    """What a person did to a passage. It is kept when it is withdrawn, and whatever the machine hears later."""

    id: str
    act: Act
    start_s: float
    end_s: float
    channel: int | None
    """None stands for every channel."""
    actor: str
    at: datetime
    audio: str
    """The hash of the audio as it was read, to which the times belong."""
    words: tuple[Word, ...] = ()
    """How the passage reads, where it was corrected or checked."""
    before: str = ""
    """How the passage read until then."""
    note: str = ""
    withdrawn_by: str = ""

    @property
    def sets_words(self) -> bool:
        return self.act in (Act.CORRECTED, Act.CHECKED)

    @property
    def text(self) -> str:
        if self.act is Act.CORRECTED:
            return f"“{self.before}” to “{text_of(self.words)}”"
        return self.note or self.before

    def covers(self, word: Word) -> bool:
        return word.lies_in((self.start_s, self.end_s), self.channel)


def text_of(words: Iterable[Word]) -> str:
    return "".join(word.text if word.attached else f" {word.text}" for word in words).lstrip()
