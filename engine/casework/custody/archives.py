"""The ZIP files that hold a backup or an exported case: a manifest, and stored files named by their hashes."""

import json
import os
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import BadZipFile, ZipFile, ZipInfo

from engine.casework.context import Context
from engine.casework.intake.sources import entry_source, reading
from engine.domain.errors import BadInput
from engine.domain.progress import Progress
from engine.runtime import output_kinds
from engine.runtime.encryption import NotAuthentic, StoredPath, decrypting, encrypting, stretch
from engine.runtime.outputs import Output
from engine.store.files import Files, Shelf, Staged
from engine.store.keyring import as_generated

MANIFEST = output_kinds.ARCHIVE_MANIFEST
_FORMAT = 1
_LARGEST_MANIFEST = 1 << 30
_SALT_BYTES = 16
_ZIP = partial(ZipFile, strict_timestamps=False)


@contextmanager
def writing_archive(
    context: Context,
    kind: str,
    path: Path,
    subject_ids: Sequence[str | None],
    force: bool,
    opener: Callable[..., ZipFile] = _ZIP,
    passphrase: str = "",
) -> Iterator[ZipFile]:
    """The file appears whole or not at all. With a passphrase the whole ZIP file is encrypted, names included."""
    output = Output(path, output_kinds.archive(kind), force)
    try:
        with context.writing_copy(kind, output, subject_ids) as plain:
            key = None
            if passphrase:
                plain.write(output_kinds.encrypted_start(kind) + (salt := secrets.token_bytes(_SALT_BYTES)))
                key = stretch(as_generated(passphrase), salt)
            with encrypting(plain, key) as file, opener(file, "w") as archive:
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


def write_stored(archive: ZipFile, name: str, stored: StoredPath) -> None:
    file = getattr(archive, "zipinfo_cls", ZipInfo)(name, time.localtime()[:6])  # pyzipper has a class of its own
    file.file_size = stored.size
    with archive.open(file, "w") as stream:
        stream.writelines(stored.blocks())


def write_shelved(
    context: Context, archive: ZipFile, files: Sequence[tuple[Shelf, str]], progress: Progress, as_on_disk: bool = False
) -> None:
    for done, (shelf, sha256) in enumerate(files):
        progress("Copying", done, len(files))
        stored = context.intact(shelf, sha256, f"{shelf}/{sha256}")
        write_stored(archive, f"{shelf}/{sha256}", StoredPath(stored.on_disk) if as_on_disk else stored)


class Archive:
    def __init__(self, path: Path, archive: ZipFile, kind: str) -> None:
        self.path = path
        self._archive = archive
        with reading(path):
            entry = archive.NameToInfo.get(MANIFEST)
            if not entry or entry.compress_type or entry.flag_bits & 1 or entry.file_size > _LARGEST_MANIFEST:
                raise BadInput(path, f"it is not a Voxcase {kind}.")
            self.manifest = check_manifest(path, json.loads(archive.read(entry)), kind)

    def stage(self, files: Files, staging: Path, name: str, sha256: str, secret: bytes | None = None) -> Staged:
        """`secret` is what the entry itself is encrypted with."""
        if not (entry := self._archive.NameToInfo.get(name)):
            raise BadInput(self.path, f"it lacks {name}.")
        source = entry_source(lambda: self._archive, self.path, entry, files)
        staged = files.stage(staging, source.blocks())
        if secret:
            stored = StoredPath(staged.path.on_disk, secret)
            with reading(source.shown):
                staged = Staged(stored, stored.sha256())
        if staged.sha256 != sha256:
            raise BadInput(self.path, f"{name} in it was altered.")
        return staged

    def stage_shelved(
        self,
        files: Files,
        staging: Path,
        wanted: Sequence[tuple[Shelf, str]],
        progress: Progress,
        secret: bytes | None = None,
    ) -> list[tuple[Shelf, Staged]]:
        staged = []
        for done, (shelf, sha256) in enumerate(wanted):
            progress("Copying", done, len(wanted))
            staged.append((shelf, self.stage(files, staging, f"{shelf}/{sha256}", sha256, secret)))
        return staged


def needs_passphrase(path: Path, kind: str) -> bool:
    start = output_kinds.encrypted_start(kind)
    with reading(path):
        return output_kinds.head_of(path, len(start)) == start


@contextmanager
def reading_archive(path: Path, kind: str, passphrase: str = "") -> Iterator[Archive]:
    is_encrypted = needs_passphrase(path, kind)
    with ExitStack() as opened:
        with reading(path):
            file: BinaryIO = opened.enter_context(path.open("rb"))
            if is_encrypted:
                file = _decrypted(path, file, kind, passphrase)
            try:
                archive = opened.enter_context(ZipFile(file))
            except BadZipFile as error:
                raise BadInput(path, f"it is not a Voxcase {kind}, or it is cut short.") from error
        yield Archive(path, archive, kind)


def _decrypted(path: Path, file: BinaryIO, kind: str, passphrase: str) -> BinaryIO:
    """Authenticates the whole file before any of it is used."""
    if not passphrase.strip():
        raise BadInput(path, "it is encrypted. Give its passphrase.")
    file.seek(len(output_kinds.encrypted_start(kind)))
    salt = file.read(_SALT_BYTES).ljust(_SALT_BYTES)
    stream = decrypting(file, stretch(as_generated(passphrase), salt))
    try:
        stream.seek(0, os.SEEK_END)
        stream.read()
    except NotAuthentic as error:
        raise BadInput(path, "the passphrase is wrong, or the file was altered or cut short.") from error
    return stream
