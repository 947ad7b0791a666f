"""An exhibit's transcript as it is read: by the voices as they are now, and with what people did to it."""

from dataclasses import dataclass, replace
from functools import cached_property

from engine.casework.transcripts.derived import StoredTranscript, in_force, stored_annotations, stored_transcript
from engine.domain.spans import Spans, total_s
from engine.domain.transcripts import Annotation, Turn, VoiceLanguage
from engine.domain.voices import Voice
from engine.domain.workspace import Exhibit, ExhibitVoice
from engine.store import exhibits
from engine.store.library import Database
from engine.transcription.export import Document
from engine.transcription.languages import ENGLISH, LANGUAGES, known_code
from engine.transcription.mentions import Mention, mentions_in

_MARGIN_S, _LEAST_UNHEARD_S = 0.5, 1.0
"""Moving the edge of a turn a little does not call for transcribing again."""


@dataclass(frozen=True)
class ExhibitTranscript:
    exhibit: Exhibit
    stored: StoredTranscript
    annotations: tuple[Annotation, ...]
    """Those in force, oldest first."""

    @cached_property
    def document(self) -> Document:
        exhibit, machine = self.exhibit, self.stored.machine
        languages = tuple(filter(None, map(self.transcribed_language, exhibit.voices)))
        typed = Spans((one.start_s, one.end_s) for one in self.annotations if one.sets_words and one.words)
        missed = tuple((spans - typed).lasting(_MARGIN_S) if spans & typed else spans for spans in machine.missed)
        transcript = replace(machine, words=self.stored.words, languages=languages, missed=missed)
        voices = exhibit.diarization.voices
        return Document(exhibit.facts.name, transcript, voices, exhibit.facts.sha256, self.annotations)

    @cached_property
    def turns(self) -> tuple[Turn, ...]:
        return self.document.turns

    @cached_property
    def mentions(self) -> list[Mention]:
        return mentions_in(self.turns)

    def turns_of(self, voice: ExhibitVoice) -> list[Turn]:
        return [turn for turn in self.turns if turn.voice == voice.label]

    def transcribed_language(self, voice: ExhibitVoice) -> VoiceLanguage | None:
        """Returns the language in which most of this voice's speech was transcribed, however it was edited since."""
        shared_s = {heard.label: _shared_s(heard, voice.voice) for heard in self.stored.voices}
        heard = [language for language in self.stored.machine.languages if shared_s.get(language.voice)]
        most = max(heard, key=lambda language: shared_s[language.voice], default=None)
        return most and replace(most, voice=voice.label)

    def identified_language(self, voice: ExhibitVoice) -> str:
        """Returns the name of the language that the machine heard, or nothing if it is not sure."""
        language = self.transcribed_language(voice)
        return LANGUAGES[language.code] if language and language.sure and not language.by_user else ""

    @property
    def lacks_translation(self) -> bool:
        return not self.stored.translated and any(one.code != ENGLISH for one in self.stored.machine.languages)

    @property
    def outdated(self) -> str:
        """Says why it should be made again, if it should."""
        for voice in self.exhibit.voices:
            language, chosen = self.transcribed_language(voice), known_code(voice.language)
            if language and chosen and chosen != language.code:
                return f"{voice.label} was transcribed as {LANGUAGES[language.code]}, and speaks {LANGUAGES[chosen]}."
            if language and language.by_user and not chosen:
                return f"The language of {voice.label} is no longer set."
            for channel, turns in enumerate(voice.voice.turns):
                heard = Spans.union(one.turns[channel] for one in self.stored.voices).widened(_MARGIN_S)
                if (turns - heard).lasting(_LEAST_UNHEARD_S):
                    return f"{voice.label} has been given speech that was not transcribed."
        return ""


def read_transcript(db: Database, exhibit_id: str) -> ExhibitTranscript | None:
    exhibit = exhibits.get(db, exhibit_id)
    if not (stored := stored_transcript(db, exhibit_id)):
        return None
    annotations = (one for one in stored_annotations(db, exhibit_id) if in_force(one, exhibit))
    return ExhibitTranscript(exhibit, stored, tuple(annotations))


def _shared_s(one: Voice, other: Voice) -> float:
    return total_s(ours & theirs for ours, theirs in zip(one.turns, other.turns, strict=False))
