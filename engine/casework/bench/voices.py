"""The two sides that a set of notes is about, as they are now, and the places in them that the notes cite."""

from dataclasses import dataclass, replace

from engine.casework.context import storable
from engine.domain.errors import BadInput, VoxcaseError
from engine.domain.notes import Example, Notes
from engine.domain.spans import Spans
from engine.domain.voices import Sex
from engine.domain.wording import clock
from engine.domain.workspace import Exhibit, ExhibitVoice
from engine.store import exhibits, suspects
from engine.store.library import Database


@dataclass(frozen=True, slots=True)
class NotedVoices:
    questioned: tuple[Exhibit, ExhibitVoice]
    known: tuple[tuple[Exhibit, ExhibitVoice], ...]
    sex: Sex

    @classmethod
    def of(cls, db: Database, notes: Notes) -> "NotedVoices":
        exhibit = exhibits.get(db, notes.exhibit_id)
        voices = [voice for voice in exhibit.voices if voice.id == notes.voice_id]
        if not voices:
            raise BadInput(exhibit.facts.name, f"it no longer has the voice {notes.voice} that these notes are on.")
        theirs = exhibits.of_suspect(db, notes.suspect_id) if notes.suspect_id else []
        sex = voices[0].sex or (suspects.get(db, notes.suspect_id).sex if notes.suspect_id else Sex.UNKNOWN)
        return cls((exhibit, voices[0]), tuple((one, voice) for one in theirs for voice in one.targets), sex)

    @property
    def all(self) -> tuple[tuple[Exhibit, ExhibitVoice], ...]:
        return self.questioned, *self.known

    def cited_by(self, example: Example) -> tuple[Exhibit, ExhibitVoice]:
        for exhibit, voice in self.all:
            if exhibit.facts.sha256 == example.original:
                return exhibit, voice
        raise VoxcaseError("An example must be in the questioned recording, or in one of the suspect's.")

    def checked(self, example: Example) -> Example:
        """Returns the example with its channel. One in which the voice is not heard would cite another person."""
        exhibit, voice = self.cited_by(example)
        name, length_s = exhibit.facts.name, exhibit.facts.duration_s
        if not 0 <= example.start_s < example.end_s <= length_s + 0.01:
            raise BadInput(name, f"an example must start before it ends, within {clock(length_s)}.")
        heard_s = [(turns & Spans([(example.start_s, example.end_s)])).duration_s for turns in voice.voice.turns]
        channel = heard_s.index(max(heard_s)) if example.channel is None else example.channel
        if channel not in range(len(heard_s)) or not heard_s[channel]:
            raise BadInput(name, f"{voice.label} does not speak at {clock(example.start_s)}–{clock(example.end_s)}.")
        return replace(example, words=" ".join(storable(example.words).split()), channel=channel)
