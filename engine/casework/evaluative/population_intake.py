"""Taking a population's recordings in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from engine.casework.batches import Batch, run_batch
from engine.casework.context import Context, storable
from engine.casework.evaluative.population_layouts import PopulationFile
from engine.casework.intake.importing import check_kind, take_in
from engine.casework.suspects.known_voice import ONE_SPEAKER, WhichVoice, as_known
from engine.casework.voices.analysis import with_voices
from engine.domain.errors import BadInput, TooLittleSpeech
from engine.domain.populations import Member, Population
from engine.domain.progress import Progress
from engine.domain.recording import Recording
from engine.domain.spans import Spans, total_s
from engine.domain.voiceprints import MIN_SPEECH_S
from engine.domain.workspace import Exhibit
from engine.speech.recurrence import Landmarks, RecurrenceIndex, landmarks
from engine.store import codec, populations
from engine.store.files import Shelf, Staged
from engine.store.library import Database

if TYPE_CHECKING:
    from engine.systems.system import System

_Voices = list[tuple[tuple[Spans, ...], Landmarks]]


def add_members(
    context: Context, population: Population, entries: Sequence[PopulationFile], progress: Progress
) -> Batch[Member]:
    """The population is saved with its first member. A recording that is already in can gain its labels."""
    store, system = context.store, context.system
    with store.reading() as db:
        check_kind(db, synthetic=False)

    def prepare(entry: PopulationFile, progress: Progress) -> list[Member] | tuple[Staged, _Voices]:
        sha256 = entry.source.sha256()
        with store.reading() as db:
            if earlier := _already_in(db, population, entry, sha256):
                return earlier
        staged, exhibit, recording = take_in(context, staging, entry.source, None, synthetic=False)
        return staged, _voices(system, entry, exhibit, recording, progress)

    def save(entry: PopulationFile, prepared: list[Member] | tuple[Staged, _Voices]) -> list[Member]:
        if isinstance(prepared, list):
            return [_described(context, _relabelled(context, member, entry), entry) for member in prepared]
        staged, voices = prepared
        with context.change("population recording added", population=population.id, sha256=staged.sha256) as change:
            db = change.db
            if earlier := _already_in(db, population, entry, staged.sha256):
                return earlier
            if entry.speaker:
                _check_against_their_others(db, population, entry, voices[0][1])
            if not populations.find(db, population.id):
                populations.save(db, population)
            labels = storable(entry.speaker), storable(entry.occasion), entry.sex, storable(entry.language).strip()
            for speech, marks in voices:
                member = Member(codec.new_id(), population.id, *labels, entry.source.name, staged.sha256, speech)
                populations.add_member(db, _with_labels(member, entry), marks.to_bytes())
            store.files.shelve(Shelf.POPULATIONS, staged)
            return _already_in(db, population, entry, staged.sha256)

    with store.files.staging() as staging:
        batch = run_batch(entries, lambda entry: entry.source.shown, prepare, save, progress, "Adding recordings")
    return Batch(tuple(dict.fromkeys(member for members in batch.done for member in members)), batch.failures)


def _relabelled(context: Context, member: Member, entry: PopulationFile) -> Member:
    relabelled = replace(member, occasion=storable(entry.occasion), occasion_affirmed=False)
    if not member.speaker or not entry.states_occasion or relabelled.occasion == member.occasion:
        return member
    with context.change("population occasion stated", population=member.population_id, sha256=member.sha256) as change:
        populations.save_occasion(change.db, relabelled)
    return relabelled


def _with_labels(member: Member, entry: PopulationFile) -> Member:
    labels: dict[str, Any] = dict(entry.labels)
    return replace(member, **labels)


def _described(context: Context, member: Member, entry: PopulationFile) -> Member:
    if (described := _with_labels(member, entry)) != member:
        with context.change("population labelled", population=member.population_id, sha256=member.sha256) as change:
            populations.save_labels(change.db, described)
    return described


def _voices(
    system: System, entry: PopulationFile, exhibit: Exhibit, recording: Recording, progress: Progress
) -> _Voices:
    shown = entry.source.shown
    exhibit = with_voices(exhibit, system.diarize(recording, progress=progress))
    if entry.speaker:
        try:
            exhibit = as_known(exhibit, entry.voice or _lone_voice(exhibit), "", shown)
        except WhichVoice as error:
            remedy = "That goes in the column “voice” of a list. Or say that each file holds one voice."
            raise BadInput(shown, f"{error.cause} {remedy}") from error
    voices = [exhibit.speech(voice) for voice in exhibit.questioned]
    lengths = [total_s(speech) for speech in voices]
    if (longest := max(lengths, default=0)) < MIN_SPEECH_S:
        raise BadInput(shown, str(TooLittleSpeech(longest, MIN_SPEECH_S)))
    kept = [speech for speech, length in zip(voices, lengths, strict=True) if length >= MIN_SPEECH_S]
    return [(speech, speech_landmarks(recording, speech)) for speech in kept]


def _lone_voice(exhibit: Exhibit) -> str:
    """Returns the label of the only voice with enough speech to be a member, if there is one.

    A stray word is left out.
    """
    enough = [voice.label for voice in exhibit.voices if voice.voice.timeline.duration_s >= MIN_SPEECH_S]
    return enough[0] if len(enough) == 1 else ""


def speech_landmarks(recording: Recording, speech: tuple[Spans, ...]) -> Landmarks:
    samples, spans = max(zip(recording.channels, speech, strict=True), key=lambda channel: channel[1].duration_s)
    return landmarks(samples).within(spans)


def _already_in(db: Database, population: Population, entry: PopulationFile, sha256: str) -> list[Member]:
    same_file = populations.members(db, population.id, sha256)
    theirs = [member for member in same_file if member.speaker == storable(entry.speaker)]
    if same_file and not theirs and entry.voice.casefold() in ("", ONE_SPEAKER):
        owner = f"the speaker {same_file[0].speaker}'s" if same_file[0].speaker else "an unlabelled call"
        raise BadInput(entry.source.shown, f"the population already has this very file, as {owner}.")
    return theirs


def _check_against_their_others(db: Database, population: Population, entry: PopulationFile, marks: Landmarks) -> None:
    """One recording on two "occasions" would flatter the validation."""
    if not (others := populations.recordings_of(db, population.id, storable(entry.speaker))):
        return
    names, sexes, their_marks = zip(*others, strict=True)
    if sexes[0] != entry.sex:
        raise BadInput(entry.source.shown, f"the speaker {entry.speaker} is already recorded as {sexes[0]}.")
    for match in RecurrenceIndex([Landmarks.from_bytes(data) for data in their_marks]).matches(marks):
        raise BadInput(entry.source.shown, f"it holds the same audio as {names[match]}, which would count twice.")
