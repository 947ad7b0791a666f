"""What a timeline draws. The cost of each picture depends on its width, never on the recording's length."""

import math

import numpy as np

from engine.domain.arrays import Floats, Ints, Samples, in_blocks
from engine.domain.recording import RATE

LOWEST_PITCH_HZ, HIGHEST_PITCH_HZ = 60.0, 500.0
_FIRST_BLOCK, _BRANCHING = 256, 8
_WINDOW = 512
_RANGE_DB = 70.0
_PITCH_WINDOW, _PITCH_FRAME = 896, 1280
_PITCH_BAND_HZ = 3500
_FLATTENING = 1.3
"""The power to which magnitudes are raised, where plain autocorrelation has 2."""
_LEAST_PERIODIC = 0.45
_OCTAVE_COST = 0.04
_QUIETEST_RMS = 10 ** (-55 / 20)


class Outline:
    """The least and the greatest sample of ever larger blocks."""

    def __init__(self, samples: Samples) -> None:
        self._levels = [(1, samples, samples)]
        while len(self._levels[-1][1]) > _FIRST_BLOCK:
            size, lows, highs = self._levels[-1]
            factor = _FIRST_BLOCK if size == 1 else _BRANCHING
            blocks = zip(in_blocks(lows, 4096 * factor), in_blocks(highs, 4096 * factor), strict=True)
            lows, highs = map(np.concatenate, zip(*(_extremes(*block, factor) for block in blocks), strict=True))
            self._levels.append((size * factor, lows, highs))
        _, lows, highs = self._levels[-1]
        self.peak = float(max(-lows.min(initial=0), highs.max(initial=0)))

    def between(self, start_s: float, end_s: float, columns: int) -> tuple[Floats, Floats, Floats]:
        """Returns the middle times and the extremes of at least `columns` blocks, or of single samples.

        No peak is missed.
        """
        wanted = max((end_s - start_s) * RATE / columns, 1)
        size, lows, highs = next(level for level in reversed(self._levels) if level[0] <= wanted)
        factor = int(wanted // size)
        block = size * factor  # blocks lie on a fixed grid, so that the picture does not shimmer as it moves
        first, last = max(math.floor(start_s * RATE / block), 0), math.ceil(end_s * RATE / block) + 1
        part = slice(first * factor, last * factor)
        lows, highs = _extremes(lows[part], highs[part], factor)
        return ((first + np.arange(len(lows))) * block + (block - 1) / 2) / RATE, lows, highs


def grid(start_s: float, end_s: float, columns: int) -> Floats:
    """Returns about `columns` moments that cover a range, and stay where they are while it moves."""
    step_s = (end_s - start_s) / columns
    return np.arange(math.floor(start_s / step_s), math.ceil(end_s / step_s) + 1) * step_s


def spectrogram(samples: Samples, times_s: Floats, top_hz: float, peak: float) -> Floats:
    """Moments by frequencies, from 0 Hz to `top_hz`. 1 is a tone as loud as `peak`, and 0 is 70 dB less."""
    taper = np.hanning(_WINDOW).astype(np.float32)
    bins = round(top_hz * _WINDOW / RATE) + 1
    amplitude = np.abs(np.fft.rfft(frames_at(samples, times_s, _WINDOW) * taper)[:, :bins]) * (2 / taper.sum())
    return np.clip(1 + 20 / _RANGE_DB * np.log10(amplitude / max(peak, 1e-6) + 1e-9), 0, 1)


def pitch_hz(samples: Samples, times_s: Floats) -> tuple[Floats, Floats]:
    """Returns the moments that are voiced, and the pitch at each, from the autocorrelation of a flattened spectrum.

    A telephone line removes the fundamental, so without flattening the harmonic at the first formant is taken for it.
    """
    lags = np.arange(int(RATE / HIGHEST_PITCH_HZ), int(RATE / LOWEST_PITCH_HZ) + 1)
    frames, taper = frames_at(samples, times_s, _PITCH_WINDOW), np.hanning(_PITCH_WINDOW).astype(np.float32)
    strength = _autocorrelation(frames * taper) / _autocorrelation(taper)
    before, here, after = (strength[:, lags + shift] for shift in (-1, 0, 1))
    best = np.where((here > before) & (here >= after), here - _OCTAVE_COST * np.log2(lags), -np.inf).argmax(axis=1)
    left, middle, right = (values[np.arange(len(best)), best] for values in (before, here, after))
    voiced = (middle > _LEAST_PERIODIC) & (middle > left) & (middle >= right) & (frames.std(axis=1) > _QUIETEST_RMS)
    left, middle, right = left[voiced], middle[voiced], right[voiced]
    return times_s[voiced], RATE / (lags[best[voiced]] + (left - right) / (2 * (left - 2 * middle + right)))


def _autocorrelation(tapered: Floats) -> Floats:
    band = np.fft.rfft(tapered, _PITCH_FRAME)[..., : _PITCH_BAND_HZ * _PITCH_FRAME // RATE]
    correlation = np.fft.irfft(np.abs(band) ** _FLATTENING, _PITCH_FRAME)[..., : _PITCH_FRAME - _PITCH_WINDOW]
    return correlation / (correlation[..., :1] + 1e-12)


def _extremes(lows: Floats, highs: Floats, factor: int) -> tuple[Samples, Samples]:
    starts = np.arange(0, len(lows), factor)
    return np.minimum.reduceat(lows, starts), np.maximum.reduceat(highs, starts)


def frames_at(samples: Samples, times_s: Floats, length: int) -> Samples:
    """Returns a frame centred on each moment, or as near to it as the recording's ends allow."""
    if len(samples) < length:
        samples = np.pad(samples, (0, length - len(samples)))
    starts: Ints = np.clip(np.rint(times_s * RATE).astype(np.int64) - length // 2, 0, len(samples) - length)
    return np.lib.stride_tricks.sliding_window_view(samples, length)[starts]
