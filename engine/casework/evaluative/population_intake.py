"""Taking a population's recordings in, from a folder per speaker or from a list."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from engine.casework.batches import Batch, run_batch
from engine.casework.context import Context, storable
from engine.casework.intake.importing import check_kind, take_in
from engine.casework.intake.sources import Finder, Source, file_source
from engine.casework.suspects.known_voice import as_known
from engine.casework.voices.analysis import with_voices
from engine.domain.errors import BadInput, TooLittleSpeech
from engine.domain.populations import Member, Population
from engine.domain.progress import Progress
from engine.domain.recording import Recording
from engine.domain.spans import Spans, total_s
from engine.domain.voiceprints import MIN_SPEECH_S
from engine.domain.voices import Sex
from engine.domain.workspace import Exhibit, Failure
from engine.speech.recurrence import Landmarks, RecurrenceIndex, landmarks
from engine.store import codec, populations
from engine.store.files import Files, Shelf, Staged
from engine.store.library import Database
from engine.tables.reading import Row, read_table, spelt_alike

if TYPE_CHECKING:
    from engine.systems.system import System

_Voices = list[tuple[tuple[Spans, ...], Landmarks]]


@dataclass(frozen=True, slots=True)
class Entry:
    source: Source
    speaker: str
    occasion: str
    sex: Sex
    language: str
    voice: str = ""


def entries_of(path: Path, files: Files, sex: Sex, language: str, unlabelled: bool) -> Batch[Entry]:
    """`sex` and `language` apply wherever a list gives none."""
    if not unlabelled and not path.is_dir() and path.suffix.lower() != ".zip":
        return _listed(path, files, sex, language)
    if not unlabelled and not sex:
        raise BadInput(path, "a folder does not say its speakers' sex. Give it, and add each sex from its own folder.")
    finder = Finder(files, ignored=None)
    finder.add([path])
    entries, failures = [], finder.failures
    for source in finder.sources:
        speaker, *inside = PurePosixPath(source.name).parts
        if unlabelled:
            entries.append(Entry(source, "", "", sex, language))
        elif inside:
            entries.append(Entry(source, speaker, inside[0], sex, language))
        else:
            failures.append(Failure(source.shown, f"{source.shown}: it is in no speaker's folder."))
    return Batch(tuple(entries), tuple(failures))


def _listed(path: Path, files: Files, sex: Sex, language: str) -> Batch[Entry]:
    def entry(row: Row) -> Entry:
        speaker, their_sex = row.filled("speaker"), row.sex("sex") or sex
        if not their_sex:
            raise row.fault("the sex is missing. Write F or M, since trials pair speakers of one sex.")
        source = file_source(row.path("file"), files)
        occasion = row["occasion"] or row["file"]
        return Entry(source, speaker, occasion, their_sex, row["language"] or language, row["voice"])

    entries, failures = [], []
    rows = read_table(path, ["speaker", "file"], ["sex", "language", "occasion", "voice"])
    if not rows:
        raise BadInput(path, "it lists nobody.")
    for row in spelt_alike(rows, "speaker", "occasion", "language"):
        try:
            entries.append(entry(row))
        except BadInput as fault:
            failures.append(Failure(row["speaker"], str(fault)))
    return Batch(tuple(entries), tuple(failures))


def add_members(
    context: Context, population: Population, entries: Sequence[Entry], progress: Progress
) -> Batch[Member]:
    """The population is saved with its first member. A recording that is already in is passed over."""
    store, system = context.store, context.system
    with store.reading() as db:
        check_kind(db, synthetic=False)

    def prepare(entry: Entry, progress: Progress) -> list[Member] | tuple[Staged, _Voices]:
        sha256 = entry.source.sha256()
        with store.reading() as db:
            if earlier := _already_in(db, population, entry, sha256):
                return earlier
        staged, exhibit, recording = take_in(context, staging, entry.source, None, synthetic=False)
        return staged, _voices(system, entry, exhibit, recording, progress)

    def save(entry: Entry, prepared: list[Member] | tuple[Staged, _Voices]) -> list[Member]:
        if isinstance(prepared, list):
            return prepared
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
                populations.add_member(db, member, marks.to_bytes())
            store.files.shelve(Shelf.POPULATIONS, staged)
            return _already_in(db, population, entry, staged.sha256)

    with store.files.staging() as staging:
        batch = run_batch(entries, lambda entry: entry.source.shown, prepare, save, progress, "Adding recordings")
    return Batch(tuple(dict.fromkeys(member for members in batch.done for member in members)), batch.failures)


def _voices(system: System, entry: Entry, exhibit: Exhibit, recording: Recording, progress: Progress) -> _Voices:
    shown = entry.source.shown
    if entry.speaker and not entry.voice and len(recording.channels) == 1:
        voices = [system.speech(recording, progress)]
    else:
        exhibit = with_voices(exhibit, system.diarize(recording, progress=progress))
        if entry.speaker:
            exhibit = as_known(exhibit, entry.voice, "", shown)
        voices = [exhibit.speech(voice) for voice in exhibit.questioned]
    lengths = [total_s(speech) for speech in voices]
    if (longest := max(lengths, default=0)) < MIN_SPEECH_S:
        raise BadInput(shown, str(TooLittleSpeech(longest, MIN_SPEECH_S)))
    kept = [speech for speech, length in zip(voices, lengths, strict=True) if length >= MIN_SPEECH_S]
    return [(speech, _landmarks(recording, speech)) for speech in kept]


def _landmarks(recording: Recording, speech: tuple[Spans, ...]) -> Landmarks:
    samples, spans = max(zip(recording.channels, speech, strict=True), key=lambda channel: channel[1].duration_s)
    return landmarks(samples).within(spans)


def _already_in(db: Database, population: Population, entry: Entry, sha256: str) -> list[Member]:
    same_file = populations.members(db, population.id, sha256)
    theirs = [member for member in same_file if member.speaker == storable(entry.speaker)]
    if same_file and not theirs and not entry.voice:
        owner = f"the speaker {same_file[0].speaker}'s" if same_file[0].speaker else "an unlabelled call"
        raise BadInput(entry.source.shown, f"the population already has this very file, as {owner}.")
    return theirs


def _check_against_their_others(db: Database, population: Population, entry: Entry, marks: Landmarks) -> None:
    """One recording on two "occasions" would flatter the validation."""
    if not (others := populations.recordings_of(db, population.id, storable(entry.speaker))):
        return
    names, sexes, their_marks = zip(*others, strict=True)
    if sexes[0] != entry.sex:
        raise BadInput(entry.source.shown, f"the speaker {entry.speaker} is already recorded as {sexes[0]}.")
    for match in RecurrenceIndex([Landmarks.from_bytes(data) for data in their_marks]).matches(marks):
        raise BadInput(entry.source.shown, f"it holds the same audio as {names[match]}, which would count twice.")
