"""Parts of a recording, end to end, read a little at a time so that hours of audio are never copied."""

import numpy as np

from engine.audio.wav import pcm16
from engine.domain.arrays import Ints
from engine.domain.recording import RATE, Recording
from engine.domain.spans import Spans

SAMPLE_BYTES = 2


class Playlist:
    """`speech[c]` is what is heard of channel c. Where several channels are heard at once, they are added."""

    def __init__(self, recording: Recording, speech: tuple[Spans, ...], loop: bool = False) -> None:
        self.loop = loop
        self._channels = recording.channels
        heard = Spans.union(speech) & Spans([(0, recording.duration_s)])
        self._starts, ends = np.rint(np.reshape(heard.ranges, (-1, 2)) * RATE).astype(np.int64).T
        self._offsets = np.concatenate([[0], np.cumsum(ends - self._starts)])
        self._edges = [np.rint(np.ravel(spans.ranges) * RATE) for spans in speech]

    def __len__(self) -> int:
        return int(self._offsets[-1])

    def read(self, first: int, count: int) -> bytes:
        """Returns 16-bit samples. Beyond the end they are silent, unless it loops."""
        wanted = np.arange(first, first + count)
        places = self._places(wanted if self.loop else wanted[wanted < len(self)])
        mixed = np.zeros(count, np.float32)
        for samples, edges in zip(self._channels, self._edges, strict=True):
            mixed[: len(places)] += samples[places] * (np.searchsorted(edges, places, "right") % 2)
        return pcm16(mixed)

    def time_at(self, position: int) -> float:
        return float(self._places(np.array([position]))[0] / RATE)

    def _places(self, positions: Ints) -> Ints:
        positions = positions % len(self)
        part = np.searchsorted(self._offsets, positions, "right") - 1
        return self._starts[part] + positions - self._offsets[part]
