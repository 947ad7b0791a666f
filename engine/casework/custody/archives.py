"""The ZIP files that hold a backup or an exported case: a manifest, and stored files named by their hashes."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from engine.casework.context import Context
from engine.casework.intake.sources import entry_source, reading
from engine.domain.errors import BadInput
from engine.domain.progress import Progress
from engine.runtime import output_kinds
from engine.runtime.outputs import Output
from engine.store.files import Files, Shelf, Staged

MANIFEST = output_kinds.ARCHIVE_MANIFEST
_FORMAT = 1
_LARGEST_MANIFEST = 1 << 30
_ZIP = partial(ZipFile, strict_timestamps=False)


@contextmanager
def writing_archive(
    context: Context, kind: str, path: Path, subject_id: str | None, force: bool, opener: Callable[..., ZipFile] = _ZIP
) -> Iterator[ZipFile]:
    """The file appears whole or not at all."""
    output = Output(path, output_kinds.archive(kind), force)
    try:
        with context.writing_copy(kind, output, [subject_id]) as file, opener(file, "w") as archive:
            yield archive
    except OSError as error:
        raise BadInput(path, f"it cannot be written ({error.strerror}).") from error


def write_manifest(archive: ZipFile, kind: str, **contents: Any) -> None:
    archive.writestr(MANIFEST, json.dumps({"kind": kind, "format": _FORMAT, **contents}))


def check_manifest(path: Path, manifest: Any, kind: str) -> dict[str, Any]:
    if not isinstance(manifest, dict) or manifest.get("kind") != kind:
        raise BadInput(path, f"it is not a Voxcase {kind}.")
    if manifest.get("format") != _FORMAT:
        raise BadInput(path, "it was made by a newer version of Voxcase. Upgrade.")
    return manifest


def write_shelved(context: Context, archive: ZipFile, files: Sequence[tuple[Shelf, str]], progress: Progress) -> None:
    for done, (shelf, sha256) in enumerate(files):
        progress("Copying", done, len(files))
        archive.write(context.intact(shelf, sha256, f"{shelf}/{sha256}"), f"{shelf}/{sha256}")


class Archive:
    def __init__(self, path: Path, archive: ZipFile, kind: str) -> None:
        self.path = path
        self._archive = archive
        with reading(path):
            entry = archive.NameToInfo.get(MANIFEST)
            if not entry or entry.compress_type or entry.flag_bits & 1 or entry.file_size > _LARGEST_MANIFEST:
                raise BadInput(path, f"it is not a Voxcase {kind}.")
            self.manifest = check_manifest(path, json.loads(archive.read(entry)), kind)

    def stage(self, files: Files, staging: Path, name: str, sha256: str) -> Staged:
        if not (entry := self._archive.NameToInfo.get(name)):
            raise BadInput(self.path, f"it lacks {name}.")
        staged = files.stage(staging, entry_source(lambda: self._archive, self.path, entry, files).blocks())
        if staged.sha256 != sha256:
            raise BadInput(self.path, f"{name} in it was altered.")
        return staged

    def stage_shelved(
        self, files: Files, staging: Path, wanted: Sequence[tuple[Shelf, str]], progress: Progress
    ) -> list[tuple[Shelf, Staged]]:
        staged = []
        for done, (shelf, sha256) in enumerate(wanted):
            progress("Copying", done, len(wanted))
            staged.append((shelf, self.stage(files, staging, f"{shelf}/{sha256}", sha256)))
        return staged


@contextmanager
def reading_archive(path: Path, kind: str) -> Iterator[Archive]:
    with reading(path):
        try:
            archive = ZipFile(path)
        except BadZipFile as error:
            raise BadInput(path, f"it is not a Voxcase {kind}, or it is cut short.") from error
    with archive:
        yield Archive(path, archive, kind)
