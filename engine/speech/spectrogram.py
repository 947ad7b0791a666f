"""The one spectrogram that marks and landmarks are read from, made a block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy  # its fft loads at first use, so opening a workspace does not wait for it
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from engine.domain.arrays import Bools, Floats, Ints, Samples
from engine.domain.recording import RATE
from engine.domain.spans import Spans

_WINDOW = 1024
_HOP = 320
FRAME_S = _HOP / RATE
BIN_HZ = RATE / _WINDOW
_BINS = slice(16, 224)
LOWEST_HZ = _BINS.start * BIN_HZ
"""The first bin's frequency. Only 250-3,500 Hz is kept, which every line carries."""
SILENCE = 1e-14
"""The least power of a bin, which keeps ratios and logarithms finite."""
INAUDIBLE = 1e-9
"""A frame's power, at the level of 16-bit dither."""

_BLOCK_FRAMES = 3000
_MARGIN_FRAMES = 250
_CACHED_FRAMES = 128
# For half the rate, and scaled so that a frame's bins add up to its mean square.
_TAPER = (np.hanning(_WINDOW // 2 + 1)[:-1] * np.sqrt(16 / 3) / _WINDOW).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Block:
    """About a minute of `power` (frames by bins). It answers for `own`, and the rest is context shared with others."""

    power: Floats
    start_s: float
    own: Spans

    @cached_property
    def total(self) -> Floats:
        return self.power.sum(axis=1)

    @cached_property
    def loud(self) -> float:
        """Returns the power of the loud frames, even where only half a second has sound. A click does not count."""
        rank = min(max(len(self.total) // 50, 10), 25, len(self.total))
        return float(np.partition(self.total, -rank)[-rank])

    @cached_property
    def is_loud(self) -> Bools:
        return self.total > max(self.loud / 30, INAUDIBLE)

    @cached_property
    def ripple(self) -> Floats:
        """Returns each frame's partials without its envelope.

        Two frames' ripples correlate when they have the same pitches.
        """
        amplitude = np.sqrt(self.power)
        ripple = amplitude[:, :-6] + amplitude[:, 6:]
        ripple *= -0.5
        ripple += amplitude[:, 3:-3]
        return ripple

    @cached_property
    def _ripple_sizes(self) -> Floats:
        return np.sqrt(row_products(self.ripple, self.ripple))

    def likeness(self, probes: Ints, other: "Block", theirs: Ints) -> Floats:
        """Returns the correlation of each probe frame's ripple with those of its row of the other block's frames."""
        products = (other.ripple[theirs] @ self.ripple[probes, :, None])[:, :, 0]
        return products / (other._ripple_sizes[theirs] * self._ripple_sizes[probes, None] + 1e-30)

    def placed(self, spans: Spans) -> Spans:
        """Returns the block's spans on the recording's clock, without those that a neighbour answers for."""
        return Spans((start + self.start_s, end + self.start_s) for start, end in spans) & self.own


def frames(seconds: float) -> int:
    return round(seconds / FRAME_S)


def spans_of(active: Bools) -> Spans:
    return Spans.from_frames(active, FRAME_S)


def blocks(samples: Samples) -> Iterator[Block]:
    total = len(samples) // _HOP
    count = -(-total // _BLOCK_FRAMES)
    for index in range(count):
        start, end = total * index // count, total * (index + 1) // count
        first, last = max(start - _MARGIN_FRAMES, 0), min(end + _MARGIN_FRAMES, total)
        power = np.empty((last - first, _BINS.stop - _BINS.start), np.float32)
        for at in range(first, last, _CACHED_FRAMES):
            _fill(power[at - first : at - first + _CACHED_FRAMES], samples, at)
        yield Block(power, first * FRAME_S, Spans([(start * FRAME_S, end * FRAME_S)]))


def _fill(power: Floats, samples: Samples, first: int) -> None:
    """Frame i is centred on the middle of its hop."""
    start = first * _HOP - (_WINDOW - _HOP) // 2 - 1
    end = start + (len(power) - 1) * _HOP + _WINDOW + 1
    part = samples[max(start, 0) : end]
    if len(part) < end - start:
        part = np.pad(part, (max(-start, 0), max(end - len(samples), 0)))
    # Halving the rate halves the cost. What three taps let fold back is hiss, which makes no line and no peak.
    halved = part[1::2] + 0.5 * (part[:-1:2] + part[2::2])
    spectrum = scipy.fft.rfft(sliding_window_view(halved, len(_TAPER))[:: _HOP // 2] * _TAPER)
    np.abs(spectrum[:, _BINS], out=power)
    power *= power
    power += SILENCE


def running(combine: np.ufunc, values: NDArray[Any], length: int) -> NDArray[Any]:
    """Returns `np.maximum` or `np.minimum` of each run of `length` rows, so `length - 1` rows fewer."""
    covered = 1
    while covered < length:
        step = min(covered, length - covered)
        values = combine(values[step:], values[:-step])
        covered += step
    return values


def ranked_sample(values: Floats, count: int) -> Floats:
    """Returns `count` rows from evenly over the block, with each column sorted: its quantiles, at little cost."""
    return np.sort(values[np.linspace(0, len(values) - 1, count, dtype=int)], axis=0)


def moving_mean(values: Floats, reach: int) -> Floats:
    """Returns the mean of each value and the `reach` either side."""
    weights = np.full(2 * reach + 1, 1 / (2 * reach + 1), values.dtype)
    return np.convolve(np.pad(values, reach, mode="reflect"), weights, "valid")


def row_products(first: Floats, second: Floats) -> Floats:
    return np.einsum("ij,ij->i", first, second)


def vertex(before: Floats, peak: Floats, after: Floats) -> Floats:
    """Returns how far from the middle of three powers, in steps, the parabola through their logarithms peaks."""
    rise, fall = np.log(peak / before), np.log(peak / after)
    return np.clip(0.5 * (rise - fall) / np.maximum(rise + fall, 1e-6), -0.5, 0.5)
