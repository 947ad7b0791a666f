"""Landmarks: the spectral peaks of a recording's foreground, which survive noise, filters and codecs."""

from __future__ import annotations

import zlib
from dataclasses import dataclass

import numpy as np

from engine.domain.arrays import Bools, Floats, Ints, Samples
from engine.domain.spans import Spans
from engine.speech.spectrogram import BIN_HZ, FRAME_S, INAUDIBLE, LOWEST_HZ, Block, blocks, running, vertex
from engine.speech.tones import find_tones

TICK_S = 0.004
STEPS_PER_BIN = 4
_STEPS_BELOW = LOWEST_HZ / BIN_HZ * STEPS_PER_BIN
"""The steps from 0 Hz up to the lowest bin."""
_REACH_FRAMES, _REACH_BINS = 3, 5
_LOWEST_BIN = 4
"""A telephone's filter moves the peaks below 310 Hz."""
_FAINTEST = 1e-3
"""Of the loud frames' power. Fainter peaks are the background's, or are lost in the first noisy copy."""


@dataclass(frozen=True, slots=True, eq=False)
class Landmarks:
    """Peaks in order of time, in ticks. Their frequencies are in steps above the lowest bin."""

    ticks: Ints
    steps: Ints
    levels_db: Ints

    def __len__(self) -> int:
        return len(self.ticks)

    def __getitem__(self, chosen: slice | Bools) -> Landmarks:
        return Landmarks(self.ticks[chosen], self.steps[chosen], self.levels_db[chosen])

    def within(self, spans: Spans) -> Landmarks:
        return self[np.searchsorted(np.ravel(spans.ranges), self.ticks * TICK_S, side="right") % 2 == 1]

    def slowed(self, tempo: float, pitch: float) -> Landmarks:
        """Returns the landmarks of the same sound when it lasts `tempo` times as long and is `pitch` times as low."""
        ticks, steps = self.slowed_rows(tempo, pitch)
        return _compact(ticks, steps, self.levels_db)[steps >= 0]

    def slowed_rows(self, tempo: float | Floats, pitch: float | Floats) -> tuple[Ints, Ints]:
        """Returns the ticks and steps at each tempo and pitch.

        A step is negative where it falls below the lowest bin.
        """
        steps = (self.steps + _STEPS_BELOW) / pitch - _STEPS_BELOW
        return np.rint(self.ticks * tempo).astype(np.int64), np.rint(steps).astype(np.int64)

    def to_bytes(self) -> bytes:
        return zlib.compress(np.array([np.diff(self.ticks, prepend=0), self.steps, self.levels_db], "<i4").tobytes())

    @classmethod
    def from_bytes(cls, data: bytes) -> Landmarks:
        gaps, steps, levels_db = np.frombuffer(zlib.decompress(data), "<i4").reshape(3, -1)
        return _compact(np.cumsum(gaps), steps, levels_db)


def landmarks(samples: Samples) -> Landmarks:
    """Finds the spectral peaks of a channel. Tones give none, because every call has the same ones."""
    ticks, steps, levels_db = np.concatenate([np.empty((3, 0), int), *map(_peaks, blocks(samples))], axis=1)
    return _compact(ticks, steps, levels_db)


def _compact(ticks: Ints, steps: Ints, levels_db: Ints) -> Landmarks:
    return Landmarks(ticks.astype(np.int32), steps.astype(np.int16), levels_db.astype(np.int16))


def _peaks(block: Block) -> Ints:
    """Returns rows of ticks, steps and levels."""
    power = block.power
    highest = running(np.maximum, np.pad(power, ((_REACH_FRAMES, _REACH_FRAMES), (0, 0))), 2 * _REACH_FRAMES + 1)
    inner = (slice(1, -1), slice(_LOWEST_BIN, -_REACH_BINS))
    frame, bin_ = np.nonzero(power[inner] >= np.maximum(highest[inner], max(_FAINTEST * block.loud, INAUDIBLE)))
    frame, bin_ = frame + 1, bin_ + _LOWEST_BIN
    sides = np.maximum(bin_ + np.arange(-_REACH_BINS, _REACH_BINS + 1)[:, None], _LOWEST_BIN - 1)
    kept = power[frame, bin_] == highest[frame, sides].max(axis=0)
    frame, bin_ = frame[kept], bin_[kept]
    peak = power[frame, bin_]
    times_s = (frame + 0.5 + vertex(power[frame - 1, bin_], peak, power[frame + 1, bin_])) * FRAME_S + block.start_s
    bins = bin_ + vertex(power[frame, bin_ - 1], peak, power[frame, bin_ + 1])
    rows = np.rint([times_s / TICK_S, bins * STEPS_PER_BIN, 10 * np.log10(peak)]).astype(int)
    found = Landmarks(*rows[:, np.argsort(rows[0], kind="stable")])
    found = found.within(block.own - block.placed(find_tones(block).widened(0.06)))
    return np.array([found.ticks, found.steps, found.levels_db])
