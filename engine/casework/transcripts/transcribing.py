"""Transcribing exhibits, here or on a cluster. Each is saved as it is done, so running it again resumes."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from threading import Lock

from engine.casework.batches import Batch, run_batch
from engine.casework.context import Context
from engine.casework.transcripts.derived import StoredTranscript, save_transcript
from engine.casework.transcripts.reading import read_transcript
from engine.casework.voices.analysis import about
from engine.casework.voices.cluster import cluster_at
from engine.domain.errors import BadInput
from engine.domain.progress import Progress, silent
from engine.domain.recording import Recording
from engine.domain.workspace import Exhibit, Failure, NotFound
from engine.runtime.parallel import cores
from engine.store import exhibits
from engine.store.library import Database
from engine.store.transcripts import lead_voices
from engine.transcription.install import load_transcriber, required_transcriber
from engine.transcription.languages import known_code
from engine.transcription.transcriber import transcribe, translate
from engine.transcription.whisper import Whisper

_ROUND_PER_THREAD = 8
"""Between rounds the queue is put in order again, so that a lead which was found meanwhile comes next."""
_loading = Lock()


@dataclass(frozen=True, slots=True)
class _Task:
    exhibit: Exhibit
    earlier: StoredTranscript | None
    """A transcript that only lacks its translation."""
    translated: bool

    def run(self, whisper: Whisper, recording: Recording, progress: Progress) -> StoredTranscript:
        diarization = self.exhibit.diarization
        if self.earlier:
            diarization = replace(diarization, voices=self.earlier.voices)
            machine = self.earlier.machine
        else:
            chosen = {voice.label: code for voice in self.exhibit.voices if (code := known_code(voice.language))}
            machine = transcribe(whisper, recording, diarization, chosen, progress)
        if self.translated:
            machine = translate(whisper, recording, diarization, machine, progress)
        return StoredTranscript(machine, diarization.voices, self.translated)

    def run_on_worker(self, recording: Recording) -> StoredTranscript:
        with _loading:
            whisper = _workers_whisper()
        return self.run(whisper, recording, silent)


def transcribe_exhibits(
    context: Context, exhibit_ids: Sequence[str], progress: Progress, scheduler: str | None, english: bool, again: bool
) -> Batch[Exhibit]:
    """`done` has only the exhibits that needed work."""
    model = required_transcriber(context.models).name
    with context.store.reading() as db:
        waiting = [key for key in dict.fromkeys(exhibit_ids) if _task(db, key, english, again)]
    if not waiting:
        return Batch()
    whisper = load_transcriber(context.models) if scheduler is None else None
    done: list[Exhibit] = []
    failures: list[Failure] = []
    total = len(waiting)

    def prepare(task: _Task, progress: Progress) -> StoredTranscript:
        if whisper:
            return task.run(whisper, context.recording(task.exhibit), progress)
        assert cluster
        return cluster.compute(task.run_on_worker, task.exhibit, context.original(task.exhibit).read_bytes(), progress)

    def report(*_: object) -> None:
        progress("Transcribing", len(done) + len(failures), total)

    def save(task: _Task, stored: StoredTranscript) -> None:
        done.append(_save(context, task.exhibit, stored))

    with nullcontext() if scheduler is None else cluster_at(scheduler, partial(_fault, model)) as cluster:
        threads = 2 * cluster.threads if cluster else cores()
        while waiting:
            with context.store.reading() as db:
                leads = {exhibit_id for exhibit_id, *_ in lead_voices(db, None)}
                waiting.sort(key=lambda key: key not in leads)
                taken, waiting = waiting[: _ROUND_PER_THREAD * threads], waiting[_ROUND_PER_THREAD * threads :]
                tasks = [task for key in taken if (task := _task(db, key, english, again))]
            if cluster and tasks:
                cases = sorted({task.exhibit.case_id or "" for task in tasks})
                context.note("recordings sent to a cluster", cases=cases, exhibits=[one.exhibit.id for one in tasks])
            shown = progress if total == 1 else report
            failures += run_batch(tasks, _name, prepare, save, shown, "Transcribing", threads).failures
    return Batch(tuple(done), tuple(failures))


def _name(task: _Task) -> str:
    return task.exhibit.facts.name


def _task(db: Database, exhibit_id: str, english: bool, again: bool) -> _Task | None:
    """Returns None where there is nothing to do, as for an exhibit that was erased while it waited."""
    try:
        read = read_transcript(db, exhibit_id)
    except NotFound:
        return None
    if not read:
        return _Task(exhibit, None, english) if (exhibit := exhibits.get(db, exhibit_id)).is_analysed else None
    if again or read.outdated:
        return _Task(read.exhibit, None, english or read.stored.translated)
    return _Task(read.exhibit, read.stored, english) if english and read.lacks_translation else None


def _save(context: Context, exhibit: Exhibit, stored: StoredTranscript) -> Exhibit:
    with context.change("exhibit transcribed", model=stored.machine.model, **about(exhibit)) as change:
        if (current := exhibits.get(change.db, exhibit.id)).repairs != exhibit.repairs:
            raise BadInput(exhibit.facts.name, "it was repaired while it was transcribed. Transcribe it again.")
        save_transcript(change.db, current, stored)
    return current


_workers_whisper = cache(load_transcriber)


def _fault(model: str) -> str:
    _workers_whisper.cache_clear()
    theirs = _workers_whisper().name
    return "" if theirs == model else f"It has {theirs}, and this machine has {model}."
