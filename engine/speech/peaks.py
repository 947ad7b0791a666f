"""Landmarks: the spectral peaks of a recording's foreground, which survive noise, filters and codecs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.domain.arrays import Bools, Floats, Ints, Samples
from engine.domain.spans import Spans
from engine.speech.spectrogram import FRAME_S, Block, blocks, running, vertex
from engine.speech.tones import find_tones

TICKS_PER_FRAME = 10
TICK_S = FRAME_S / TICKS_PER_FRAME
STEPS_PER_BIN = 8
_STORED = np.dtype([("tick", "<u4"), ("step", "<u2")])


@dataclass(frozen=True, slots=True, eq=False)
class Landmarks:
    """Peaks in order of time: when each is, in ticks, and its frequency, in steps above the lowest bin."""

    ticks: Ints
    steps: Ints

    def __len__(self) -> int:
        return len(self.ticks)

    def within(self, spans: Spans) -> Landmarks:
        kept = _inside(self.ticks * TICK_S, spans)
        return Landmarks(self.ticks[kept], self.steps[kept])

    def to_bytes(self) -> bytes:
        return np.rec.fromarrays([self.ticks, self.steps], dtype=_STORED).tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Landmarks:
        stored = np.frombuffer(data, _STORED)
        return cls(stored["tick"].astype(np.int32), stored["step"].astype(np.int16))


def landmarks(samples: Samples) -> Landmarks:
    parts = [_peaks(block) for block in blocks(samples)]
    return Landmarks(
        np.concatenate([np.empty(0, np.int32), *(part.ticks for part in parts)]),
        np.concatenate([np.empty(0, np.int16), *(part.steps for part in parts)]),
    )


def _inside(times_s: Floats, spans: Spans) -> Bools:
    return np.searchsorted(np.ravel(spans.ranges), times_s, side="right") % 2 == 1


def _peaks(block: Block) -> Landmarks:
    power = block.power
    highest = running(np.maximum, running(np.maximum, np.pad(power, ((3, 3), (6, 6))), 7).T, 13).T
    frame, bin_ = np.divmod(np.flatnonzero(power[1:-1] == highest[1:-1]), power.shape[1])
    frame += 1
    peak = power[frame, bin_]
    loud = np.percentile(power.sum(axis=1), 95)
    kept = (bin_ > 3) & (bin_ < power.shape[1] - 8) & (peak > max(loud * 10**-2.6, 1e-9))
    frame, bin_, peak = frame[kept], bin_[kept], peak[kept]
    times_s = (frame + 0.5 + vertex(power[frame - 1, bin_], peak, power[frame + 1, bin_])) * FRAME_S + block.start_s
    bins = bin_ + vertex(power[frame, bin_ - 1], peak, power[frame, bin_ + 1])
    order = np.argsort(times_s, kind="stable")
    found = Landmarks(
        np.rint(times_s[order] / TICK_S).astype(np.int32), np.rint(bins[order] * STEPS_PER_BIN).astype(np.int16)
    )
    return found.within(block.own - block.placed(find_tones(block).widened(0.06)))
