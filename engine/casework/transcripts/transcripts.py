"""The workspace's transcripts. They say what was said, and never affect an LR."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from engine.audio.wav import wav_bytes
from engine.casework.batches import Batch
from engine.casework.cases import get_case
from engine.casework.context import Context
from engine.casework.evaluative.populations import selected
from engine.casework.transcripts import across_calls
from engine.casework.transcripts.across_calls import Idiolect, Script, SpokenLanguage
from engine.casework.transcripts.annotating import Annotating
from engine.casework.transcripts.derived import TRANSCRIPT, StoredTranscript, save_transcript, stored_transcript
from engine.casework.transcripts.finding import Finding
from engine.casework.transcripts.reading import ExhibitTranscript, read_transcript
from engine.casework.transcripts.transcribing import transcribe_exhibits
from engine.casework.voices.analysis import about, analyse
from engine.casework.voices.voice_edits import checked
from engine.domain.errors import BadInput
from engine.domain.populations import Selection
from engine.domain.progress import Progress, silent
from engine.domain.recording import RATE
from engine.domain.spans import Span, Spans
from engine.domain.workspace import Exhibit
from engine.runtime.outputs import Kind, Output
from engine.store import derived, exhibits
from engine.store.library import Database
from engine.transcription.export import FORMATS
from engine.transcription.install import required_transcriber, transcriber_in_use
from engine.transcription.mentions import Mention


class Transcripts:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store
        self.annotations = Annotating(context)
        self.find = Finding(context)

    @property
    def has_transcriber(self) -> bool:
        return transcriber_in_use(self._context.models) is not None

    def make(
        self,
        exhibit_ids: Sequence[str],
        progress: Progress = silent,
        scheduler: str | None = None,
        *,
        translate: bool = False,
        again: bool = False,
    ) -> Batch[Exhibit]:
        """Transcribes those that have no transcript or an outdated one, leads first. Annotations are always kept.

        With the address of a Dask `scheduler`, the recordings are sent to its workers.
        """
        context = self._context
        required_transcriber(context.models)
        with self._store.reading() as db:
            raw = [key for key in exhibit_ids if not exhibits.get(db, key).is_analysed]
        failures = analyse(context, context.system, raw, progress).failures if raw else ()
        batch = transcribe_exhibits(context, exhibit_ids, progress, scheduler, translate, again)
        return replace(batch, failures=failures + batch.failures)

    def adopt(self, exhibit_id: str, stored: StoredTranscript) -> None:
        """Gives an exhibit that has none a transcript which was made of the same file elsewhere."""
        with self._context.change("transcript adopted", model=stored.machine.model) as change:
            change.details.update(about(exhibit := exhibits.get(change.db, exhibit_id)))
            if not exhibit.repairs and not stored_transcript(change.db, exhibit_id):
                save_transcript(change.db, exhibit, stored)

    def get(self, exhibit_id: str) -> ExhibitTranscript | None:
        with self._store.reading() as db:
            return read_transcript(db, exhibit_id)

    def required(self, exhibit_id: str) -> ExhibitTranscript:
        with self._store.reading() as db:
            if not (read := read_transcript(db, exhibit_id)):
                raise BadInput(exhibits.get(db, exhibit_id).facts.name, "it has not been transcribed yet.")
        return read

    def transcribed(self, case_id: str | None) -> list[str]:
        """Returns the ids of the exhibits that have a transcript, in a case or in the whole workspace."""
        with self._store.reading() as db:
            return derived.exhibits_with(db, TRANSCRIPT, case_id and get_case(db, case_id).id)

    def mentions(self, case_id: str, progress: Progress = silent) -> list[tuple[Exhibit, Mention]]:
        """Returns the telephone numbers, account numbers and sums that are spoken in each call."""
        with self._store.reading() as db:
            calls = across_calls.of_case(db, get_case(db, case_id).id, progress)
            return [(read.exhibit, mention) for read in calls for mention in read.mentions]

    def scripts(self, case_id: str, progress: Progress = silent) -> list[Script]:
        with self._store.reading() as db:
            return across_calls.scripts(db, get_case(db, case_id).id, progress)

    def idiolect(self, voice_id: str, other_voice_id: str, progress: Progress = silent) -> Idiolect:
        with self._store.reading() as db:
            return across_calls.idiolect(db, voice_id, other_voice_id, progress)

    def voice_names(self, case_id: str) -> dict[str, str]:
        """Names, by id, the transcribed voices of a case and the suspects' transcribed known voices."""
        with self._store.reading() as db:
            return across_calls.voice_names(db, get_case(db, case_id).id)

    def languages(
        self, case_id: str, population: str | None = None, progress: Progress = silent
    ) -> list[SpokenLanguage]:
        with self._store.reading() as db:
            return across_calls.languages(
                db, get_case(db, case_id).id, _spoken_in(db, Selection(population) if population else None), progress
            )

    def language_mismatches(
        self, voice_id: str, suspect_id: str | None = None, selection: Selection | None = None
    ) -> tuple[str, ...]:
        """Compares a voice's language with a suspect's or, with None, with those of its leads' suspects."""
        with self._store.reading() as db:
            exhibit, voice = exhibits.of_voice(db, voice_id)
            people = [suspect_id] if suspect_id else across_calls.suspects_of(db, exhibit, voice)
            return across_calls.mismatches(db, across_calls.language_of(db, voice), people, _spoken_in(db, selection))

    def export(self, exhibit_id: str, path: Path, *, force: bool = False) -> None:
        """Writes the transcript in the format that the name's ending gives."""
        if (write := FORMATS.get(path.suffix.lower().removeprefix("."))) is None:
            raise BadInput(path, f"the name must end in .{', .'.join(FORMATS)}.")
        data = write(self.required(exhibit_id).document)
        self._context.write_copy("transcript", Output(path, Kind("export of a transcript"), force), [exhibit_id], data)

    def export_clip(self, exhibit_id: str, span: Span, path: Path, *, force: bool = False) -> None:
        """Writes a stretch of every channel as WAV."""
        with self._store.reading() as db:
            exhibit = exhibits.get(db, exhibit_id)
        spans = Spans([checked(exhibit, span)])
        data = wav_bytes(*(spans.cut(channel, RATE) for channel in self._context.recording(exhibit).channels))
        self._context.write_copy("clip as WAV", Output(path, Kind("export of a clip"), force), [exhibit_id], data)


def _spoken_in(db: Database, selection: Selection | None) -> set[str]:
    return {member.language for member in selected(db, selection)} if selection else set()
