"""Work in progress outside a workspace, which may hold case data and so must not outlast a killed process.

A note in the user's state folder names each draft before it exists, and is locked while its process lives.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from engine.runtime.files import remove, unused_name, write_atomically
from engine.runtime.folders import state_folder

_PREFIX = "voxcase-unfinished-"


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """Gives an unused name. What bears it is removed when the block ends or, after a kill, by `clear_abandoned`."""
    clear_abandoned()
    draft = unused_name(folder.absolute(), _PREFIX)
    note = _notes() / f"{draft.name}.note"
    with ExitStack() as held:
        with suppress(OSError):  # an account with no folder of its own can still save
            held.enter_context(_locked(note))
            write_atomically(note, os.fsencode(draft.parent))
        try:
            yield draft
        finally:
            if remove(draft):
                remove(note)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Gives a new folder for its owner only, which is removed as a draft is."""
    with draft_in(parent) as folder:
        folder.mkdir(0o700)
        yield folder


def clear_abandoned() -> None:
    """Removes the drafts of killed processes. One on a disk that is not connected waits for a later call."""
    with suppress(OSError):
        for note in list(_notes().glob(f"{_PREFIX}*.note")):
            with suppress(OSError), _locked(note):
                folder = Path(os.fsdecode(note.read_bytes()))
                if folder.is_dir() and remove(folder / note.stem):
                    remove(note)


def _notes() -> Path:
    return state_folder() / "unfinished"


@contextmanager
def _locked(note: Path) -> Iterator[None]:
    """Raises an OSError if another process or thread holds the note."""
    note.parent.mkdir(0o700, parents=True, exist_ok=True)
    lock = note.with_suffix(".lock")
    with FileLock(lock, mode=0o600, blocking=False):
        try:
            yield
        finally:
            if not note.exists():
                remove(lock)
