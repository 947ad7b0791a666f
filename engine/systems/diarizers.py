"""Which diarizer is used, and installing pyannote.audio's pipeline."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from engine.domain.errors import BadInput, ModelUnavailable, VoxcaseError
from engine.domain.progress import Progress, silent
from engine.domain.recording import Recording
from engine.domain.voices import Diarization
from engine.runtime.files import write_atomically
from engine.runtime.folders import models_folder

if TYPE_CHECKING:
    from engine.diarization.pyannote_pipeline import PyannotePipeline
    from engine.systems.system import System

DIARIZERS = OWN, PYANNOTE = "voxcase", "pyannote"
PIPELINE_URL = "https://huggingface.co/pyannote/speaker-diarization-community-1"
_HASHES = "sha256.json"
_HOW_TO_GET = "Run “voxcase diarizer install”, with your Hugging Face token or with --from FOLDER."


class Diarizes(Protocol):
    """A diarizer finds who spoke when, and has no part in scoring."""

    name: str

    def load(self) -> None:
        """Loads the networks now, so that threads do not each begin to."""

    def diarize(
        self, recording: Recording, speakers: int | None = None, progress: Progress = silent
    ) -> Diarization: ...


class OwnDiarizer:
    """Voxcase's diarizer runs on the networks of a system."""

    name = OWN

    def __init__(self, system: System) -> None:
        self._system = system

    def load(self) -> None:
        self._system.load()

    def diarize(self, recording: Recording, speakers: int | None = None, progress: Progress = silent) -> Diarization:
        return self._system.diarize(recording, speakers, progress)


def chosen_diarizer(name: str | None = None) -> str:
    """By default the one in `VOXCASE_DIARIZER`, or else our own."""
    if (name := name or os.environ.get("VOXCASE_DIARIZER") or OWN) not in DIARIZERS:
        raise VoxcaseError(f"There is no diarizer “{name}”. Choose {' or '.join(DIARIZERS)}.")
    return name


def load_diarizer(name: str | None, system: System, models: Path | None = None) -> Diarizes:
    return OwnDiarizer(system) if chosen_diarizer(name) == OWN else load_pipeline(models)


def load_pipeline(models: Path | None = None) -> PyannotePipeline:
    from engine.diarization.pyannote_pipeline import FILES, PyannotePipeline

    folder = _folder(models)
    if not has_pipeline(models):
        raise ModelUnavailable(f"pyannote.audio's pipeline is not installed in {folder}. {_HOW_TO_GET}")
    files = {file: (folder / file).read_bytes() for file in FILES if (folder / file).is_file()}
    if (hashes := _hashes(files)) != (folder / _HASHES).read_bytes():
        raise ModelUnavailable(f"pyannote.audio's pipeline in {folder} has been altered. {_HOW_TO_GET}")
    return PyannotePipeline(files, hashlib.sha256(hashes).hexdigest())


def has_pipeline(models: Path | None = None) -> bool:
    return (_folder(models) / _HASHES).is_file()


def install_pipeline(
    models: Path | None = None, source: Path | None = None, token: str = "", progress: Progress = silent
) -> str:
    """From the folder `source`, or else from the hub. It replaces an earlier one only if it loads. Returns its name."""
    from engine.diarization.pyannote_pipeline import FILES, PyannotePipeline

    files = {}
    for done, file in enumerate(FILES):
        progress("Fetching pyannote.audio's pipeline", done, len(FILES))
        if source and not (source / file).is_file():
            raise BadInput(source, f"it has no {file}. It should be laid out as {PIPELINE_URL} is.")
        files[file] = (source / file).read_bytes() if source else _downloaded(file, token.strip())
    hashes = _hashes(files)
    pipeline = PyannotePipeline(files, hashlib.sha256(hashes).hexdigest())
    for file, data in (*files.items(), (_HASHES, hashes)):
        write_atomically(_folder(models) / file, data)
    return pipeline.name


def _downloaded(file: str, token: str) -> bytes:
    """The token is neither stored nor shown, and `requests` drops it on a redirect to another host."""
    import requests

    refusal = f"Accept the pipeline's conditions at {PIPELINE_URL}, and give a token of that account."
    if not (token.isascii() and token.isidentifier()):
        raise ModelUnavailable(f"That is not a Hugging Face token. {refusal}")
    try:
        answer = requests.get(
            f"{PIPELINE_URL}/resolve/main/{file}", headers={"Authorization": f"Bearer {token}"}, timeout=60
        )
        if answer.status_code in (401, 403):
            raise ModelUnavailable(f"The hub refused the download. {refusal}")
        answer.raise_for_status()
    except requests.RequestException as error:
        raise ModelUnavailable(f"{file} could not be downloaded ({error}). With no network, use a folder.") from error
    return answer.content


def _hashes(files: dict[str, bytes]) -> bytes:
    return json.dumps({file: hashlib.sha256(data).hexdigest() for file, data in files.items()}, indent=1).encode()


def _folder(models: Path | None) -> Path:
    return models_folder(models) / PYANNOTE
