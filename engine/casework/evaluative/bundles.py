"""A disclosure bundle as a file: a ZIP archive, AES-256 by default, with a manifest of its entries' hashes."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pyzipper

from engine.casework.context import Context
from engine.casework.custody.archives import MANIFEST, check_manifest, write_manifest, write_stored, writing_archive
from engine.casework.intake.sources import LARGEST_FILE, Source, reading
from engine.domain.errors import BadInput, WrongPassphrase
from engine.domain.progress import Progress
from engine.runtime.encryption import StoredPath
from engine.store.files import Files, Staged

_KIND = "disclosure bundle"
_MOST_ENTRIES = 10_000
_LARGEST_MANIFEST = 1 << 24


class PassphraseNeeded(BadInput):
    def __init__(self, path: Path) -> None:
        super().__init__(path, "it is encrypted. Give its passphrase.")


def write_bundle(
    context: Context,
    path: Path,
    report_id: str,
    entries: Mapping[str, StoredPath | bytes],
    passphrase: str,
    progress: Progress,
    force: bool,
) -> None:
    """The passphrase is a generated one, since ZIP's key derivation is quick to guess against."""
    opener = partial(pyzipper.AESZipFile, encryption=pyzipper.WZ_AES if passphrase else None)
    with writing_archive(context, _KIND, path, [report_id], force, opener) as archive:
        archive.setpassword(passphrase.encode())
        hashes = {}
        for done, (name, entry) in enumerate(entries.items()):
            progress("Writing the bundle", done, len(entries))
            if isinstance(entry, StoredPath):
                hashes[name] = entry.sha256()
                write_stored(archive, name, entry)
            else:
                hashes[name] = hashlib.sha256(entry).hexdigest()
                archive.writestr(name, entry)
        write_manifest(archive, _KIND, files=hashes)


def is_encrypted(path: Path) -> bool:
    with _opened(path) as archive:
        return _is_encrypted(archive)


def check_passphrase(path: Path, passphrase: str) -> None:
    """Raises `WrongPassphrase` without unpacking anything."""
    with _opened(path) as archive:
        try:
            archive.open(MANIFEST, pwd=passphrase.strip().lower().encode()).close()
        except RuntimeError as error:
            raise WrongPassphrase(path, "the passphrase is wrong.") from error


def unpack_bundle(path: Path, passphrase: str, files: Files, staging: Path, progress: Progress) -> dict[str, Staged]:
    """Returns every entry by its name, each checked against the manifest."""
    with _opened(path) as archive:
        if _is_encrypted(archive) and not passphrase.strip():
            raise PassphraseNeeded(path)
        if passphrase and not _is_encrypted(archive):
            raise BadInput(path, "it is not encrypted. If it came with a passphrase, it has been replaced.")
        archive.setpassword(passphrase.strip().lower().encode())
        staged = _unpacked(path, archive, MANIFEST, files, staging, _LARGEST_MANIFEST)
        with reading(path):
            hashes = check_manifest(path, json.loads(staged.path.read_bytes()), _KIND).get("files")
        if not isinstance(hashes, dict) or len(hashes) > _MOST_ENTRIES:
            raise BadInput(path, f"{MANIFEST} in it was altered.")
        present = [name for name in archive.namelist() if not name.endswith("/")]
        for name in present:
            if name not in (MANIFEST, *hashes) or present.count(name) > 1:
                raise BadInput(path, f"{name} was added to it.")
        entries = {}
        for done, (name, sha256) in enumerate(hashes.items()):
            progress("Checking the bundle", done, len(hashes))
            entries[name] = _unpacked(path, archive, name, files, staging, LARGEST_FILE)
            if entries[name].sha256 != sha256:
                raise BadInput(path, f"{name} in it was altered.")
        return entries


@contextmanager
def _opened(path: Path) -> Iterator[pyzipper.AESZipFile]:
    with reading(path):
        try:
            archive = pyzipper.AESZipFile(path)
        except pyzipper.BadZipFile as error:
            raise BadInput(path, f"it is not a Voxcase {_KIND}, or it is cut short.") from error
    with archive:
        if MANIFEST not in archive.NameToInfo:
            raise BadInput(path, f"it is not a Voxcase {_KIND}.")
        yield archive


def _is_encrypted(archive: pyzipper.AESZipFile) -> bool:
    return bool(archive.getinfo(MANIFEST).flag_bits & 1)


def _unpacked(path: Path, archive: pyzipper.AESZipFile, name: str, files: Files, staging: Path, most: int) -> Staged:
    if not (entry := archive.NameToInfo.get(name)):
        raise BadInput(path, f"it lacks {name}.")
    if entry.file_size > most or entry.compress_type not in (pyzipper.ZIP_STORED, pyzipper.ZIP_DEFLATED):
        raise BadInput(path, f"{name} in it was altered.")
    try:
        return files.stage(staging, Source(name, f"{path}: {name}", partial(archive.open, entry)).blocks())
    except (pyzipper.BadZipFile, RuntimeError) as error:  # the library's word for a wrong password
        if name == MANIFEST and isinstance(error, RuntimeError):
            raise WrongPassphrase(path, "the passphrase is wrong.") from error
        raise BadInput(path, f"{name} in it was altered.") from error
