"""Where hours of samples are kept while they are worked on: in a nameless file, which reads as an ordinary array."""

from __future__ import annotations

import mmap
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from engine.domain.arrays import Samples, in_blocks
from engine.domain.errors import VoxcaseError
from engine.runtime.files import nameless_file

_MOST_IN_MEMORY = 16_000_000
"""This many samples last about a quarter of an hour."""
_BYTES = 4


@dataclass(frozen=True, slots=True)
class Scratch:
    """A place for audio that does not fit in memory. With no folder it is the system's temporary one."""

    folder: Path | None = None
    spills: bool = True
    """False keeps all samples in memory. A locked workspace needs that, since a mapped file cannot be encrypted."""

    def buffer(self) -> SampleBuffer:
        return SampleBuffer(self)


TEMPORARY = Scratch()
"""Work without a workspace spills here."""


class SampleBuffer:
    """One channel that grows a block at a time, and spills to a scratch place once it is long."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._length = 0
        self._memory = bytearray()  # it grows in place, where joining blocks at the end would need the memory twice
        self._file: IO[bytes] | None = None

    def extend(self, samples: Samples) -> None:
        for block in in_blocks(samples):
            self._memory.extend(np.ascontiguousarray(block, np.float32).data)
            self._length += len(block)
            if self._file or (self._scratch.spills and self._length > _MOST_IN_MEMORY):
                self._spill()

    def resize(self, length: int) -> None:
        """Truncates the samples, or pads them with silence."""
        if length >= self._length:
            self.extend(np.broadcast_to(np.float32(0), length - self._length))
            return
        self._length = length
        del self._memory[length * _BYTES :]
        if self._file:
            self._file.seek(length * _BYTES)

    def samples(self) -> Samples:
        """Returns a view of the samples. The buffer cannot change while that is held."""
        if not self._file or not self._length:
            return np.frombuffer(self._memory, np.float32)
        pages = mmap.mmap(self._file.fileno(), self._length * _BYTES)
        samples = np.frombuffer(pages, np.float32).view(_MappedSamples)
        samples.pages, samples.scratch = pages, self._scratch
        return samples

    def _spill(self) -> None:
        """The file has no name, and goes with the last view of it."""
        folder = self._scratch.folder
        try:
            self._file = self._file or nameless_file(folder or Path(tempfile.gettempdir()))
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


class _MappedSamples(np.ndarray):
    """Taking a part gives back the memory that earlier parts were read into. They stay valid, and are read again."""

    pages: mmap.mmap | None
    scratch: Scratch | None

    def __array_finalize__(self, parent: object) -> None:
        self.pages = getattr(parent, "pages", None)
        self.scratch = getattr(parent, "scratch", None)

    def concatenate_alongside(self, parts: Iterable[Samples]) -> Samples:
        assert self.scratch
        buffer = self.scratch.buffer()
        for part in parts:
            buffer.extend(part)
        return buffer.samples()

    def __array_wrap__(self, result: Any, context: object = None, return_scalar: bool = False) -> Any:
        return result[()] if return_scalar else np.asarray(result)

    def __getitem__(self, key: Any) -> Any:
        if self.pages and hasattr(mmap, "MADV_DONTNEED"):  # Windows takes them back by itself
            self.pages.madvise(mmap.MADV_DONTNEED)
        return np.asarray(self)[key]
