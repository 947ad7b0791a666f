"""Parts of a recording, end to end, read a little at a time so that hours of audio are never copied."""

import numpy as np

from engine.audio.wav import pcm16
from engine.domain.arrays import Ints, Samples
from engine.domain.recording import RATE, Recording
from engine.domain.spans import Spans

SAMPLE_BYTES = 2
_HOP, _REACH = RATE // 50, RATE // 100
"""The reach covers a period of the lowest voice."""
_FADE_IN = np.sin(np.linspace(0, np.pi / 2, _HOP, dtype=np.float32)) ** 2


class Playlist:
    """`speech[c]` is what is heard of channel c. Where several channels are heard at once, they are added.

    Another `speed` keeps the pitch, by waveform similarity overlap-add (Verhelst and Roelands 1993).
    """

    def __init__(self, recording: Recording, speech: tuple[Spans, ...], loop: bool = False, speed: float = 1.0) -> None:
        self.loop, self._speed, self._grains = loop, speed, [-_HOP, 0]
        self._channels = recording.channels
        heard = Spans.union(speech) & Spans([(0, recording.duration_s)])
        self._starts, ends = np.rint(np.reshape(heard.ranges, (-1, 2)) * RATE).astype(np.int64).T
        self._offsets = np.concatenate([[0], np.cumsum(ends - self._starts)])
        self._edges = [np.rint(np.ravel(spans.ranges) * RATE) for spans in speech]

    def __len__(self) -> int:
        return int(self._offsets[-1] / self._speed)

    def read(self, first: int, count: int) -> bytes:
        """Returns 16-bit samples. Beyond the end they are silent, unless it loops."""
        if self._speed == 1:
            return pcm16(self._samples(first, count))
        hops = [self._hop(number) for number in range(first // _HOP, (first + count) // _HOP + 1)]
        return pcm16(np.concatenate(hops)[first % _HOP :][:count])

    def _hop(self, number: int) -> Samples:
        """Fades from where the last grain would go on into the most similar place near where this one is due."""
        while len(self._grains) < number + 2:
            earliest = max(round((len(self._grains) - 1) * _HOP * self._speed) - _REACH, 0)
            near, going_on = self._samples(earliest, _HOP + 2 * _REACH), self._samples(self._grains[-1] + _HOP, _HOP)
            self._grains.append(earliest + int(np.correlate(near, going_on).argmax()))
        last, this = self._grains[number : number + 2]
        return self._samples(last + _HOP, _HOP) * (1 - _FADE_IN) + self._samples(this, _HOP) * _FADE_IN

    def _samples(self, first: int, count: int) -> Samples:
        wanted = np.arange(first, first + count)
        places = self._places(wanted if self.loop else wanted[wanted < self._offsets[-1]])
        mixed = np.zeros(count, np.float32)
        for samples, edges in zip(self._channels, self._edges, strict=True):
            mixed[: len(places)] += samples[places] * (np.searchsorted(edges, places, "right") % 2)
        return mixed

    def time_at(self, position: int) -> float:
        return float(self._places(np.array([int(position * self._speed)]))[0] / RATE)

    def _places(self, positions: Ints) -> Ints:
        positions = positions % self._offsets[-1]
        part = np.searchsorted(self._offsets, positions, "right") - 1
        return self._starts[part] + positions - self._offsets[part]
