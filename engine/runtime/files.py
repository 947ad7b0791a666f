"""Hashing a file, and writing one so that it is never seen half-written."""

import hashlib
import os
import tempfile
from pathlib import Path


def digest_of(path: Path, algorithm: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def sha256_of(path: Path) -> str:
    return digest_of(path, "sha256")


def write_atomically(path: Path, data: bytes) -> None:
    """Leaves `path` as it was, or holding all of `data` and readable by its owner only. Makes missing folders."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".part")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(descriptor)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:  # name the file that was asked for, not its draft
        raise OSError(error.errno, error.strerror, str(path)) from error
