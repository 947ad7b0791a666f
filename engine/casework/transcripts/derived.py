"""What is stored of an exhibit's words: the machine's transcript, and apart from it what people did to it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from engine.domain.transcripts import Annotation, Transcript, Word
from engine.domain.voices import Voice
from engine.domain.workspace import Exhibit
from engine.store import derived
from engine.store.derived import Basis, Kind, Record
from engine.store.library import Database
from engine.transcription.corrections import corrected
from engine.transcription.phrases import index_terms


@dataclass(frozen=True, slots=True)
class StoredTranscript:
    machine: Transcript
    voices: tuple[Voice, ...]
    """The voices as they were when it was made, to which its languages belong."""
    translated: bool = False
    corrected: tuple[Word, ...] | None = None
    """The words with the annotations laid over them, so that the index holds what is read."""

    @property
    def words(self) -> tuple[Word, ...]:
        return self.machine.words if self.corrected is None else self.corrected

    def terms(self) -> Iterator[str]:
        yield from index_terms(self.words)
        yield from index_terms(self.machine.translation)


@dataclass(frozen=True, slots=True)
class Annotations:
    items: tuple[Annotation, ...]


TRANSCRIPT = Kind.as_json("transcript", StoredTranscript, exported=True, disclosed=True, terms=StoredTranscript.terms)
ANNOTATIONS = Kind.as_json("annotations", Annotations, exported=True, disclosed=True, lasting=True)
KINDS = (TRANSCRIPT, ANNOTATIONS)


def stored_transcript(db: Database, exhibit_id: str) -> StoredTranscript | None:
    return next((record.value for record in derived.of_exhibit(db, TRANSCRIPT, exhibit_id)), None)


def stored_annotations(db: Database, exhibit_id: str) -> tuple[Annotation, ...]:
    records = derived.of_exhibit(db, ANNOTATIONS, exhibit_id)
    return tuple(one for record in records if record.value for one in record.value.items)


def in_force(annotation: Annotation, exhibit: Exhibit) -> bool:
    """A repair changes the times, so what was annotated before it no longer points at its passage."""
    return not annotation.withdrawn_by and annotation.audio == Basis.of(exhibit).sha256


def save_transcript(db: Database, exhibit: Exhibit, stored: StoredTranscript) -> None:
    """Replaces the exhibit's transcript, by whatever model, and lays the annotations over the new one."""
    laid = [one for one in stored_annotations(db, exhibit.id) if one.sets_words and in_force(one, exhibit)]
    stored = replace(stored, corrected=corrected(stored.machine.words, laid) if laid else None)
    derived.delete(db, TRANSCRIPT, exhibit.id)
    derived.save(db, TRANSCRIPT, Record(Basis.of(exhibit), stored.machine.model, stored))


def save_annotations(db: Database, exhibit: Exhibit, annotations: tuple[Annotation, ...]) -> None:
    derived.save(db, ANNOTATIONS, Record(ANNOTATIONS.basis(exhibit), "", Annotations(annotations)))
    if stored := stored_transcript(db, exhibit.id):
        save_transcript(db, exhibit, stored)
