"""Samples that are gathered a block at a time. Hours of them are kept in a file, and read as an ordinary array."""

import mmap
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from engine.domain.arrays import Samples
from engine.domain.errors import VoxcaseError

Value = TypeVar("Value", bound=np.generic)

_MOST_IN_MEMORY = 16_000_000
"""Samples: about a quarter of an hour."""
_BLOCK = 1 << 20
_BYTES = 4
_folders: list[Path] = []


@contextmanager
def kept_in(folder: Path) -> Iterator[None]:
    """Meanwhile, the process's long recordings go there and not to the temporary folder, which may be less private."""
    _folders.append(folder)
    try:
        yield
    finally:
        _folders.remove(folder)


class Tape:
    def __init__(self) -> None:
        self._length = 0
        self._memory = bytearray()  # it grows in place, where joining blocks at the end would need the memory twice
        self._file: IO[bytes] | None = None

    def extend(self, samples: Samples) -> None:
        for block in in_blocks(samples):
            self._memory.extend(np.ascontiguousarray(block, np.float32).data)
            self._length += len(block)
            if self._file or self._length > _MOST_IN_MEMORY:
                self._spill()

    def resize(self, length: int) -> None:
        """Cuts it, or pads it with silence."""
        if length >= self._length:
            self.extend(np.broadcast_to(np.float32(0), length - self._length))
            return
        self._length = length
        del self._memory[length * _BYTES :]
        if self._file:
            self._file.seek(length * _BYTES)

    def samples(self) -> Samples:
        """A view of what is there. The tape cannot change while that is held."""
        if not self._file or not self._length:
            return np.frombuffer(self._memory, np.float32)
        pages = mmap.mmap(self._file.fileno(), self._length * _BYTES)
        samples = np.frombuffer(pages, np.float32).view(_InFile)
        samples.pages = pages
        return samples

    def _spill(self) -> None:
        """The file has no name, and goes with the last view of it."""
        folder = next(filter(Path.is_dir, _folders[::-1]), None)
        try:
            self._file = self._file or tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
            self._file.write(self._memory)
            self._file.flush()
        except OSError as error:
            raise VoxcaseError(
                f"A long recording cannot be kept in {folder or tempfile.gettempdir()} while it is worked on "
                f"({error.strerror}). Make room there{'' if folder else ', or set TMPDIR to another folder'}."
            ) from error
        self._memory = bytearray()

    def __del__(self) -> None:
        if self._file:
            self._file.close()


class _InFile(np.ndarray):
    """Taking a part gives back the memory that earlier parts were read into. They stay valid, and are read again."""

    pages: mmap.mmap | None

    def __array_finalize__(self, parent: object) -> None:
        self.pages = getattr(parent, "pages", None)

    def __array_wrap__(self, result: Any, context: object = None, return_scalar: bool = False) -> Any:
        return result[()] if return_scalar else np.asarray(result)

    def __getitem__(self, key: Any) -> Any:
        if self.pages and hasattr(mmap, "MADV_DONTNEED"):  # Windows takes them back by itself
            self.pages.madvise(mmap.MADV_DONTNEED)
        return np.asarray(self)[key]


def in_blocks(
    rows: NDArray[Value], size: int = _BLOCK, start: int = 0, end: int = sys.maxsize
) -> Iterator[NDArray[Value]]:
    """A pass over hours of samples goes through this, so that they are never in memory together."""
    return (rows[at : min(at + size, end)] for at in range(start, min(end, len(rows)), size))


def framed(samples: Samples, size: int) -> Samples:
    """Whole frames, one to a row, without reading them."""
    return np.lib.stride_tricks.as_strided(
        samples, (len(samples) // size, size), (size * samples.strides[0], *samples.strides), subok=True
    )


def frame_power(samples: Samples, size: int) -> Samples:
    """The variance of each whole frame."""
    blocks = in_blocks(framed(samples, size), _BLOCK // size)
    return np.concatenate([np.empty(0, samples.dtype), *(block.var(axis=1) for block in blocks)])


def end_to_end(parts: Iterable[Samples]) -> Samples:
    tape = Tape()
    for part in parts:
        tape.extend(part)
    return tape.samples()
