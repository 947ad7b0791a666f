"""pyannote's segmentation network: within ten seconds, which of up to three speakers talk in each frame."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.domain.arrays import Bools, Floats, Ints, Samples
from engine.domain.progress import Progress, silent
from engine.domain.recording import RATE
from engine.domain.spans import Spans
from engine.runtime.networks import Network
from engine.runtime.parallel import each

_WINDOW_FRAMES = 589
_HOP = 270
_RECEPTIVE_FIELD = 991
_MARGIN_FRAMES = 30
_BATCH = 4
_SILENCE_DOUBT = 0.35
"""On a telephone the network takes breaths and line noise for speech, so it must be fairly sure."""
FRAME_S = _HOP / RATE
FIRST_FRAME_S = (_RECEPTIVE_FIELD - _HOP) / 2 / RATE
POWERSET = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)
"""Which local speakers talk in each of the network's classes."""


@dataclass(frozen=True, slots=True, eq=False)
class Segmentation:
    """One row per frame. A local speaker keeps their column only within one window."""

    classes: Floats
    """The probability of each row of `POWERSET`."""
    windows: Ints

    @property
    def speaking(self) -> Bools:
        return self.classes[:, 0] < _SILENCE_DOUBT

    @property
    def overlapped(self) -> Bools:
        overlapped: Bools = self.classes[:, 4:].sum(axis=1) > 0.5
        return overlapped

    @property
    def maybe_overlapped(self) -> Bools:
        """A second voice in a voiceprint does more harm than a lost moment of the first."""
        suspected: Bools = self.classes[:, 4:].sum(axis=1) > 0.25
        return suspected

    @property
    def activity(self) -> Floats:
        """Returns the probability that each local speaker talks."""
        return self.classes @ POWERSET


def frame_spans(active: Bools) -> Spans:
    return Spans.from_frames(active, FRAME_S, FIRST_FRAME_S)


def frames_in(spans: Spans, frames: int) -> Bools:
    inside = np.zeros(frames, bool)
    for start, end in spans:
        inside[max(round((start - FIRST_FRAME_S) / FRAME_S), 0) : max(round((end - FIRST_FRAME_S) / FRAME_S), 0)] = True
    return inside


class Segmenter:
    def __init__(self, model: bytes) -> None:
        self._network = Network(model)

    def segment(self, samples: Samples, progress: Progress = silent) -> Segmentation:
        """Windows overlap by a second or more, and each frame is taken from the window where it is most central."""
        frames = (len(samples) - _RECEPTIVE_FIELD) // _HOP + 1
        if frames < 8:
            return Segmentation(np.empty((0, len(POWERSET)), np.float32), np.empty(0, int))
        last = max(frames - _WINDOW_FRAMES, 0)
        count = 1 + -(-last // (_WINDOW_FRAMES - 2 * _MARGIN_FRAMES))
        starts = np.linspace(0, last, count).round().astype(int)
        edges = np.r_[0, (starts[:-1] + starts[1:] + _WINDOW_FRAMES) // 2, frames]
        outputs = self._outputs(samples, starts, progress)
        kept = [
            output[first - start : end - start]
            for output, start, first, end in zip(outputs, starts, edges[:-1], edges[1:], strict=True)
        ]
        return Segmentation(np.exp(np.concatenate(kept)), np.repeat(np.arange(count), [len(part) for part in kept]))

    def _outputs(self, samples: Samples, starts: Ints, progress: Progress) -> Iterator[Floats]:
        length = min((_WINDOW_FRAMES - 1) * _HOP + _RECEPTIVE_FIELD, len(samples))

        def run(batch: Ints) -> Floats:
            return self._network(np.stack([samples[None, start : start + length] for start in batch * _HOP]))

        batches = np.array_split(starts, -(-len(starts) // _BATCH))
        for outputs in each(run, batches, progress, "Finding speech"):
            yield from outputs
