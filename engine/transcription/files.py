"""Transcribing recordings without a workspace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from engine.audio.decode import decode
from engine.domain.errors import BadInput
from engine.domain.progress import Progress, silent
from engine.runtime.files import sha256_of
from engine.runtime.outputs import Kind
from engine.systems.diarizers import Diarizes
from engine.systems.files import Destination, write_for_each
from engine.transcription.export import FORMATS, Document
from engine.transcription.transcriber import transcribe, translate
from engine.transcription.whisper import Whisper

TRANSCRIPT = Kind("transcript")
"""One that somebody has corrected still opens with the same notice, so only its receipt shows it to be unchanged."""


@dataclass(frozen=True, slots=True)
class Request:
    """How recordings are to be transcribed."""

    speakers: int | None = None
    language: str | None = None
    """The language of every voice that `voice_languages` does not name. None has it identified."""
    voice_languages: Mapping[str, str] = field(default_factory=dict)
    translate: bool = False


def transcribe_file(
    whisper: Whisper, diarizer: Diarizes, path: Path, request: Request | None = None, progress: Progress = silent
) -> Document:
    request, recording = request or Request(), decode(path)
    diarization = diarizer.diarize(recording, request.speakers, progress)
    labels = [voice.label for voice in diarization.voices]
    if strangers := sorted(request.voice_languages.keys() - labels):
        raise BadInput(path, f"it has no voice {strangers[0]}. Its voices are: {', '.join(labels) or 'none'}.")
    languages = dict.fromkeys(labels, request.language) if request.language else {}
    transcript = transcribe(whisper, recording, diarization, {**languages, **request.voice_languages}, progress)
    if request.translate:
        transcript = translate(whisper, recording, diarization, transcript, progress)
    return Document(path.name, transcript, diarization.voices, sha256_of(path))


def transcribe_files(
    whisper: Whisper,
    diarizer: Diarizes,
    paths: Sequence[Path],
    out: Path,
    request: Request | None = None,
    formats: Sequence[str] = ("json",),
    force: bool = False,
    progress: Progress = silent,
) -> list[BadInput]:
    """Writes `out/<stem>.<format>` for each file, and returns the errors of those that were not read or not written."""

    def contents(path: Path, progress: Progress) -> list[bytes]:
        document = transcribe_file(whisper, diarizer, path, request, progress)
        return [FORMATS[ending](document) for ending in formats]

    to = Destination(out, formats, TRANSCRIPT, force)
    return write_for_each(diarizer, paths, contents, to, progress, "Transcribing recordings")
