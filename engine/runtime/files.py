"""Hashing, writing and removing Voxcase's own files. What a user asked for is written through `outputs`."""

import errno
import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


def digest_of(path: Path, algorithm: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def sha256_of(path: Path) -> str:
    return digest_of(path, "sha256")


def unused_name(folder: Path, prefix: str) -> Path:
    """This stands in for `mkstemp` and `mkdtemp`, which retry "access denied" for hours on Windows."""
    return folder / f"{prefix}{secrets.token_hex(8)}"


@contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """Creates a file that only its owner can read. It is on the disk when the block ends."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def nameless_file(folder: Path) -> BinaryIO:
    """Opens a file that goes when it is closed or its process dies. `TemporaryFile` retries as `mkstemp` does."""
    path, delete_on_close = unused_name(folder, ".scratch-"), getattr(os, "O_TEMPORARY", 0)
    file = open(path, "x+b", opener=lambda name, flags: os.open(name, flags | delete_on_close, 0o600))  # noqa: SIM115
    if not delete_on_close:
        path.unlink()
    return file


def is_writable(folder: Path) -> bool:
    """Says whether files may be made in the folder. On Windows `os.access` says so of every folder, so one is tried."""
    if os.name == "nt":
        try:
            nameless_file(folder).close()
        except OSError as error:
            return error.errno == errno.ENOSPC
    return os.access(folder, os.W_OK)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Makes an OSError name the file that was asked for, not its draft."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def write_atomically(path: Path, data: bytes) -> None:
    """Leaves `path` as it was, or holding all of `data` and readable by its owner only. Makes missing folders."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = unused_name(path.parent, ".part-")
    with naming(path):
        try:
            with new_file(draft) as file:
                file.write(data)
            draft.replace(path)
        finally:
            remove(draft)


def remove(path: Path) -> bool:
    """Removes a file or a folder, read-only files included, and returns whether it is gone. Links are not followed."""
    if os.path.isdir(path) and not os.path.islink(path):  # noqa: PTH112, PTH114 - these never raise
        _make_writable(path)
        for folder, folders, files in os.walk(path):
            for name in folders + files:
                _make_writable(Path(folder, name))
        shutil.rmtree(path, ignore_errors=True)
    else:
        _make_writable(path)
        with suppress(OSError):
            path.unlink()
    return not os.path.lexists(path)


def _make_writable(path: Path) -> None:
    """Windows removes no read-only file."""
    with suppress(OSError):
        if not path.is_symlink():
            path.chmod(0o700)
