"""Looking at recordings without a workspace."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from engine.audio.decode import decode
from engine.diarization.rttm import rttm_text
from engine.domain.errors import BadInput, MayBeTwoPeople, Refusal, VoxcaseError
from engine.domain.progress import Progress, silent
from engine.domain.recording import Recording
from engine.domain.repairs import Reading
from engine.domain.spans import Spans, total_s
from engine.domain.voices import Diarization, Voice
from engine.runtime.files import sha256_of
from engine.runtime.outputs import Kind, Output, check_place
from engine.runtime.parallel import each
from engine.systems.diarizers import OWN, Diarizes
from engine.systems.system import System

_RTTM = Kind("diarization")
"""It is a kind of its own, so that it never replaces turns that were corrected in a workspace and exported."""


@dataclass(frozen=True, slots=True)
class Destination:
    """A folder that gets a file for each recording's stem and each ending."""

    folder: Path
    endings: Sequence[str]
    kind: Kind
    force: bool


def inspect_file(
    system: System, diarizer: Diarizes, path: Path, coding: Reading = None, progress: Progress = silent
) -> dict[str, Any]:
    """What a recording holds, as plain data."""
    recording = decode(path, coding=coding)
    diarization = diarizer.diarize(recording, progress=progress)
    return {
        "file": str(path),
        "sha256": sha256_of(path),
        "duration_s": round(recording.duration_s, 3),
        "speech_s": round(diarization.speech_s, 3),
        "format": asdict(recording.source),
        "layout": str(recording.layout),
        "diarizer": diarization.diarizer or OWN,
        "voices": [_voice(system, recording, diarization, voice) for voice in diarization.voices],
        "marks": {
            kind: Spans.union(getattr(marks, kind) for marks in diarization.marks).ranges
            for kind in ("overlap", "tones", "music", "leak", "damaged")
        },
        "notes": [*recording.notes, *diarization.notes, *([] if diarization.voices else ["No speech found."])],
    }


def diarize_files(
    diarizer: Diarizes,
    paths: Sequence[Path],
    out: Path,
    speakers: int | None = None,
    progress: Progress = silent,
    *,
    force: bool = False,
) -> list[BadInput]:
    """Writes `out/<stem>.rttm` for each file, and returns the errors of those that could not be read or written."""

    def contents(path: Path, progress: Progress) -> list[bytes]:
        voices = diarizer.diarize(decode(path), speakers, progress).voices
        return [rttm_text(path.stem, voices).encode(errors="replace")]

    return write_for_each(diarizer, paths, contents, Destination(out, ["rttm"], _RTTM, force), progress, "Diarizing")


def write_for_each(
    diarizer: Diarizes,
    paths: Sequence[Path],
    contents: Callable[[Path, Progress], Sequence[bytes]],
    to: Destination,
    progress: Progress,
    stage: str,
) -> list[BadInput]:
    """Writes each recording's `contents`, one for each ending, and returns the errors of those that failed."""
    check_place(to.folder)
    first: dict[str, int] = {}
    for place, path in enumerate(paths):
        if (other := first.setdefault(path.stem.casefold(), place)) != place:
            name = f"{path.stem}.{to.endings[0]}"
            raise VoxcaseError(f"{paths[other]} and {path} would both be written to {name}. Rename one.")
    diarizer.load()

    def write(path: Path) -> BadInput | None:
        try:
            for ending, data in zip(to.endings, contents(path, progress if len(paths) == 1 else silent), strict=True):
                Output(to.folder / f"{path.stem}.{ending}", to.kind, to.force, paths).write(data)
        except BadInput as error:
            return error
        return None

    largest_first = sorted(paths, key=lambda path: -path.stat().st_size if path.exists() else 0)
    return [error for error in each(write, largest_first, progress, stage) if error]


def _voice(system: System, recording: Recording, diarization: Diarization, voice: Voice) -> dict[str, Any]:
    facts = {"voice": voice.label, "turns": voice.timeline.ranges}
    try:
        if halves := diarization.doubted_halves(speech := diarization.usable_speech(voice)):
            raise MayBeTwoPeople(total_s(halves[1]))
        conditions = system.voiceprint(recording, speech).conditions
    except Refusal as refusal:
        return {**facts, "reason": str(refusal)}
    measured = {name: round(value, 3) for name, value in asdict(conditions).items()}
    return {**facts, **measured, "quality": str(conditions.quality)}
