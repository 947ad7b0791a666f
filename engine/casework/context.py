"""What every part of casework shares: the store, and the system in use."""

from __future__ import annotations

import getpass
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from engine.audio.decode import decode
from engine.domain.errors import BadInput, VoxcaseError
from engine.domain.recording import Recording
from engine.domain.workspace import Exhibit
from engine.runtime.files import write_atomically
from engine.store import reports
from engine.store.files import Shelf
from engine.store.integrity import file_fault
from engine.store.store import Store
from engine.systems.diarizers import load_pipeline

if TYPE_CHECKING:
    from engine.diarization.pyannote_pipeline import PyannotePipeline
    from engine.systems.system import System


class Context:
    def __init__(
        self, store: Store, system: System | str | None, models: Path | None, diarizer: str | None = None
    ) -> None:
        self.store = store
        self._system = system
        self.models = models
        self._diarizer: PyannotePipeline | str | None = diarizer
        self._lock, self._diarizer_lock = threading.Lock(), threading.Lock()

    @property
    def system(self) -> System:
        """Loaded at first use. A job reads this once, so that a change of system cannot reach it half-way."""
        with self._lock:
            if self._system is None or isinstance(self._system, str):
                from engine.systems.catalogue import load_system

                self._system = load_system(self._system, self.models)
            return self._system

    def use_system(self, system: System | str | None) -> None:
        with self._lock:
            self._system = system

    @property
    def pipeline(self) -> PyannotePipeline | None:
        """Loaded at first use. None where the system's own diarizer is chosen."""
        with self._diarizer_lock:
            if self._diarizer is None or isinstance(self._diarizer, str):
                if not (pipeline := load_pipeline(self._diarizer, self.models)):
                    return None
                self._diarizer = pipeline
            return self._diarizer

    def use_diarizer(self, name: str) -> None:
        self._diarizer = load_pipeline(name, self.models) or name

    def intact(self, shelf: Shelf, sha256: str, name: str) -> Path:
        """The path of a stored file that still has its hash."""
        if fault := file_fault(self.store, shelf, sha256):
            raise BadInput(name, f"its stored copy {fault}. Run `voxcase verify`, and restore a backup.")
        return self.store.files.path(shelf, sha256)

    def original(self, exhibit: Exhibit) -> Path:
        return self.intact(Shelf.ORIGINALS, exhibit.facts.sha256, exhibit.facts.name)

    def recording(self, exhibit: Exhibit) -> Recording:
        return decode(self.original(exhibit), exhibit.facts.name, exhibit.coding)

    def note_copy(self, kind: str, path: Path, subject_id: str | None) -> None:
        """Call before writing the copy: an erasure must list it even if this process dies just after."""
        self.check_outside(path)
        with self.store.change(f"{kind} written", subject=subject_id) as change:
            reports.add_copy(change.db, kind, path, subject_id)

    def write_copy(self, kind: str, path: Path, subject_id: str, data: bytes) -> None:
        self.note_copy(kind, path, subject_id)
        write_atomically(path, data)

    def check_outside(self, path: Path) -> None:
        if self.store.files.owns(path):
            raise BadInput(path, "it is among the workspace's own files. Choose another place.")


def required(text: str, what: str) -> str:
    """The user's text on one line."""
    if not (line := " ".join(storable(text).split())):
        raise VoxcaseError(f"Give {what}.")
    return line


def storable(text: str) -> str:
    """A file name or argument may hold bytes that are not text."""
    return text.encode(errors="replace").decode()


def logged_in_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # an account with no name, as in some containers
        return "unknown"
