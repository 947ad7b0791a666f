"""The one spectrogram that marks and landmarks are read from, made a block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from engine.domain.arrays import Bools, Floats, Samples
from engine.domain.recording import RATE
from engine.domain.spans import Spans

_WINDOW = 1024
_HOP = 320
FRAME_S = _HOP / RATE
BIN_HZ = RATE / _WINDOW
_BINS = slice(16, 224)
LOWEST_HZ = _BINS.start * BIN_HZ
"""The first bin's frequency. Only 250-3,500 Hz is kept, which every line carries."""
SILENCE = 1e-12
"""The least power of a bin, which keeps ratios and logarithms finite."""

_BLOCK_FRAMES = 3000
_MARGIN_FRAMES = 250
_CACHED_FRAMES = 64
# Scaled so that a frame's bins add up to its mean square.
_TAPER = (np.hanning(_WINDOW + 1)[:-1] * np.sqrt(16 / 3) / _WINDOW).astype(np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    """About a minute of `power` (frames by bins). It answers for `own`, and the rest is context shared with others."""

    power: Floats
    start_s: float
    own: Spans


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
        yield Block(_power(samples, first, last), first * FRAME_S, Spans([(start * FRAME_S, end * FRAME_S)]))


def placed(spans: Spans, block: Block) -> Spans:
    """Spans found in a block, on the recording's clock and without those that a neighbour answers for."""
    return Spans((start + block.start_s, end + block.start_s) for start, end in spans) & block.own


def _power(samples: Samples, first: int, last: int) -> Floats:
    """Frame i is centred on the middle of its hop."""
    start = first * _HOP - (_WINDOW - _HOP) // 2
    end = start + (last - first - 1) * _HOP + _WINDOW
    padded = np.pad(samples[max(start, 0) : end], (max(-start, 0), max(end - len(samples), 0)))
    windows = sliding_window_view(padded, _WINDOW)[::_HOP]
    power = np.empty((last - first, _BINS.stop - _BINS.start), np.float32)
    for at in range(0, len(power), _CACHED_FRAMES):
        spectrum = scipy.fft.rfft(windows[at : at + _CACHED_FRAMES] * _TAPER)[:, _BINS]
        power[at : at + _CACHED_FRAMES] = spectrum.real**2 + spectrum.imag**2 + SILENCE
    return power


def running(combine: np.ufunc, values: Floats, reach: int) -> Floats:
    """`np.maximum` or `np.minimum` of each row and the `reach` rows either side."""
    result = values.copy(order="K")
    covered = 0
    while covered < reach:
        step = min(covered + 1, reach - covered)
        before = result.copy(order="K")
        combine(result[step:], before[:-step], out=result[step:])
        combine(result[:-step], before[step:], out=result[:-step])
        covered += step
    return result


def moving_mean(values: Floats, reach: int) -> Floats:
    """The mean of each value and the `reach` either side."""
    return np.convolve(np.pad(values, reach, mode="reflect"), np.full(2 * reach + 1, 1 / (2 * reach + 1)), "valid")


def vertex(before: Floats, peak: Floats, after: Floats) -> Floats:
    """How far from the middle of three powers, in steps, the parabola through their logarithms peaks."""
    rise, fall = np.log(peak / before), np.log(peak / after)
    return np.clip(0.5 * (rise - fall) / np.maximum(rise + fall, 1e-6), -0.5, 0.5)
