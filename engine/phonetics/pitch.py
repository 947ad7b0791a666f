"""F0 from the autocorrelation, with the best path through each frame's candidates (Boersma, 1993).

The thresholds and costs are that paper's, as Praat sets them by default.
"""

import numpy as np
import scipy  # its fft loads at first use

from engine.domain.arrays import Floats, Ints, Samples
from engine.domain.recording import RATE
from engine.speech.display import frames_at

LOWEST_PITCH_HZ, HIGHEST_PITCH_HZ = 60.0, 500.0
STEP_S = 0.01
_PERIODS = 3
_CANDIDATES = 6
_VOICING, _SILENCE = 0.45, 0.03
_OCTAVE_COST, _JUMP_COST, _SWITCH_COST = 0.01, 0.35, 0.14
_QUIETEST_PEAK = 10 ** (-50 / 20)


def pitch_hz(
    samples: Samples, times_s: Floats, floor_hz: float = LOWEST_PITCH_HZ, ceiling_hz: float = HIGHEST_PITCH_HZ
) -> Floats:
    """Returns F0 at each of the moments, which are in order, and 0 where the sound is not voiced."""
    if not len(times_s):
        return np.zeros(0)
    frames = frames_at(samples, times_s, round(_PERIODS * RATE / floor_hz))
    frames = frames - frames.mean(axis=1, keepdims=True)
    middle, period = frames.shape[1] // 2, round(RATE / floor_hz)
    peaks = np.abs(frames[:, middle - period // 2 : middle + period // 2]).max(axis=1)
    loudness = peaks / max(float(peaks.max()), _QUIETEST_PEAK)
    unvoiced = _VOICING + np.maximum(2 - loudness * (1 + _VOICING) / _SILENCE, 0)
    hz, strengths = _candidates(frames, floor_hz, ceiling_hz)
    hz, strengths = np.c_[np.zeros(len(hz)), hz], np.c_[unvoiced, strengths]
    return hz[np.arange(len(hz)), _best_path(hz, strengths, STEP_S / np.maximum(np.diff(times_s), 1e-4))]


def speaker_range_hz(first_pass_hz: Floats) -> tuple[float, float]:
    """Returns a floor and a ceiling for a second pass, which leave less room for octave errors.

    They are set from the median, because on a call a quarter of the first pass can be an octave out.
    """
    median = float(np.median(first_pass_hz))
    return max(median / 1.6, LOWEST_PITCH_HZ), min(median * 1.8, HIGHEST_PITCH_HZ)


def _candidates(frames: Floats, floor_hz: float, ceiling_hz: float) -> tuple[Floats, Floats]:
    """Returns the frequencies and strengths of each frame's strongest peaks."""
    taper = np.hanning(frames.shape[1]).astype(np.float32)
    lags = np.arange(int(RATE / ceiling_hz), int(RATE / floor_hz) + 1)
    correlation = _autocorrelation(frames * taper) / _autocorrelation(taper)
    before, here, after = (correlation[:, lags + shift] for shift in (-1, 0, 1))
    is_peak = (here > before) & (here >= after)
    offsets = np.where(is_peak, (after - before) / (2 * np.maximum(2 * here - before - after, 1e-12)), 0)
    heights, hz = here + offsets * (after - before) / 4, RATE / (lags + offsets)
    heights = np.where(heights > 1, 1 / np.maximum(heights, 1), heights)
    strengths = np.where(is_peak, heights - _OCTAVE_COST * np.log2(ceiling_hz / hz), -np.inf)
    best = np.argpartition(-strengths, _CANDIDATES, axis=1)[:, :_CANDIDATES]
    return np.take_along_axis(hz, best, 1), np.take_along_axis(strengths, best, 1)


def _autocorrelation(tapered: Floats) -> Floats:
    length = tapered.shape[-1]
    size = scipy.fft.next_fast_len(length * 3 // 2, real=True)
    correlation = scipy.fft.irfft(np.abs(scipy.fft.rfft(tapered, size)) ** 2, size)[..., : length // 2]
    return correlation / (correlation[..., :1] + 1e-20)


def _best_path(hz: Floats, strengths: Floats, closeness: Floats) -> Ints:
    """The first candidate is the unvoiced one. `closeness` weighs each change by how soon it comes."""
    octaves = np.log2(np.maximum(hz, 1))
    costs = _JUMP_COST * np.abs(octaves[1:, :, None] - octaves[:-1, None, :])
    costs[:, 0, 1:] = costs[:, 1:, 0] = _SWITCH_COST
    costs *= closeness[:, None, None]
    totals, origins = strengths[0], []
    for cost, strength in zip(costs, strengths[1:], strict=True):
        routes = totals - cost
        origins.append(routes.argmax(axis=1))
        totals = routes.max(axis=1) + strength
    path = [totals.argmax()]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return np.array(path[::-1])
