"""The one door for every file that a user asks for.

It never writes over an input or inside a workspace. Unless forced, it replaces only Voxcase's own unchanged output of
the same kind. A file appears whole or not at all.

    output = Output(path, TURNS, force, inputs=recordings)
    output.check()  # before slow work
    output.write(data)
"""

import filecmp
import hashlib
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from engine.domain.errors import BadInput, WouldReplace
from engine.runtime.files import naming, new_file, sha256_of, write_atomically
from engine.runtime.folders import DATABASE, state_folder
from engine.runtime.unfinished import draft_in


@dataclass(frozen=True, slots=True)
class Kind:
    """A kind of output. A receipt with each file's hash tells it from one that somebody has since corrected."""

    name: str
    recognises: Callable[[Path], bool] | None = None
    """Tells by its content a file that has no receipt: another computer's or an earlier version's."""
    shows_changes: bool = False
    """True where `recognises` is enough, so that no receipt is kept."""


@dataclass(frozen=True, slots=True)
class Output:
    path: Path
    kind: Kind
    force: bool = False
    inputs: Collection[Path] = ()
    """The files and folders that the work reads."""

    def check(self) -> None:
        """Raises what writing would. A kind with no mark of its own is judged later, when its content is known."""
        if self._is_foreign() and self.kind.recognises:
            raise WouldReplace(self.path, self.kind.name)

    def write(self, data: bytes) -> None:
        with self.writing() as file:
            file.write(data)

    @contextmanager
    def writing(self) -> Iterator[BinaryIO]:
        """Makes missing folders. The file is readable by its owner only."""
        self.check()
        target = real_path(self.path)
        with naming(self.path):
            target.parent.mkdir(parents=True, exist_ok=True)
            with draft_in(target.parent) as draft:
                with new_file(draft) as file:
                    yield file
                if self._is_foreign() and not filecmp.cmp(draft, target, shallow=False):
                    raise WouldReplace(self.path, self.kind.name)
                receipt = None if self.kind.shows_changes else self._receipt_for(draft)
                draft.replace(target)
        if receipt:
            with suppress(OSError):  # without it, the next run asks to be forced
                write_atomically(_receipt_path(target), receipt)

    def _is_foreign(self) -> bool:
        """Raises if the place is forbidden. Returns whether only force may replace what is there."""
        check_place(self.path, self.inputs)
        if not self.path.exists():
            return False
        if not self.path.is_file():
            raise BadInput(self.path, "it is a folder or a device. Give the name of a file.")
        if not self.path.stat().st_size or self._is_own():
            return False
        if any(real_path(self.path).is_relative_to(real_path(one)) for one in self.inputs):
            raise BadInput(self.path, "it is in a folder of inputs, which are never replaced. Choose another name.")
        return not self.force

    def _is_own(self) -> bool:
        if not self.kind.shows_changes:
            with suppress(OSError):
                return _receipt_path(real_path(self.path)).read_bytes() == self._receipt_for(self.path)
        return bool(self.kind.recognises and self.kind.recognises(self.path))

    def _receipt_for(self, file: Path) -> bytes:
        return hashlib.sha256(f"{self.kind.name} {sha256_of(file)}".encode()).digest()


def check_place(path: Path, inputs: Collection[Path] = ()) -> None:
    """Refuses a file or folder inside any workspace, open or not, and a file that is an input under any name."""
    for folder in (real := real_path(path), *real.parents):
        if os.path.isfile(folder / DATABASE):  # noqa: PTH113 - this never raises
            raise BadInput(path, f"it is inside the workspace {folder}. Choose a place outside it.")
    if path.is_file():
        for one in inputs:
            with suppress(OSError, ValueError):  # the work itself names an input that cannot be read
                if path.samefile(one):
                    raise BadInput(path, "it is one of the inputs, which are never replaced. Choose another name.")


def real_path(path: Path) -> Path:
    """Unlike `Path.resolve`, this leaves a loop of links to fail as an OSError when it is used."""
    return Path(os.path.realpath(path))


def _receipt_path(target: Path) -> Path:
    """A receipt and its name are hashes, so they say nothing of a case."""
    return state_folder() / "receipts" / hashlib.sha256(os.fsencode(os.path.normcase(target))).hexdigest()
