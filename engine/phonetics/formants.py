"""Formants from the roots of a linear predictor, fitted by Burg's method (Andersen, 1974)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy  # its signal loads at first use
from numpy.typing import NDArray

from engine.domain.arrays import Floats, Samples
from engine.domain.recording import RATE

_WINDOW_S = 0.05
"""A Gaussian window of this length resolves as much as a Hamming window of half of it."""
_EMPHASIS_FROM_HZ = 50.0
_BLOCK = RATE // 100
_MARGIN_HZ = 50.0
"""A pole this near to either end of the band shapes the spectrum's slope, and is no resonance."""


@dataclass(frozen=True, slots=True)
class FormantSettings:
    ceiling_hz: float = 5000.0
    poles: int = 10
    """Two for each formant that is expected under the ceiling."""


def formants_hz(samples: Samples, times_s: Floats, settings: FormantSettings) -> Floats:
    """Returns moments by formants, lowest first, with 0 for those that a moment lacks.

    All the sound between the first moment and the last is resampled, so keep them within a few minutes.
    """
    if not len(times_s):
        return np.zeros((0, settings.poles // 2))
    rate = 2 * settings.ceiling_hz
    first = max(round((times_s.min() - _WINDOW_S) * RATE), 0)
    part = _resampled(samples[first : round((times_s.max() + _WINDOW_S) * RATE)], rate)
    part[1:] -= np.exp(-2 * np.pi * _EMPHASIS_FROM_HZ / rate) * part[:-1]
    length = round(_WINDOW_S * rate)
    starts = np.rint((times_s - first / RATE) * rate).astype(int) + length - length // 2
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(part, (length, 2 * length)), length)[starts]
    roots = _roots(_burg(frames * np.exp(-12 * np.linspace(-1, 1, length) ** 2), settings.poles))
    found = np.angle(roots) * rate / (2 * np.pi)
    found[(found < _MARGIN_HZ) | (found > settings.ceiling_hz - _MARGIN_HZ)] = np.inf
    return np.nan_to_num(np.sort(found, axis=1)[:, : settings.poles // 2], posinf=0)


def _resampled(samples: Samples, rate: float) -> Floats:
    """The cut is sheer, since a filter's slope under the ceiling would draw a pole and lower every formant."""
    blocks = scipy.fft.next_fast_len(len(samples) // _BLOCK + 2)
    padded = np.pad(samples.astype(np.float64), (0, blocks * _BLOCK - len(samples)))
    resampled: Floats = scipy.signal.resample(padded, round(len(padded) * rate / RATE))
    return resampled


def _burg(frames: Floats, order: int) -> Floats:
    """Returns the coefficients of each frame's prediction-error filter, after the leading 1."""
    forward, backward = frames[:, 1:], frames[:, :-1]
    filters = np.zeros((len(frames), 0))
    for _ in range(order):
        power = np.einsum("ij,ij->i", forward, forward) + np.einsum("ij,ij->i", backward, backward)
        reflection = (-2 * np.einsum("ij,ij->i", forward, backward) / (power + 1e-30))[:, None]
        filters = np.hstack([filters + reflection * filters[:, ::-1], reflection])
        forward, backward = (forward + reflection * backward)[:, 1:], (backward + reflection * forward)[:, :-1]
    return filters


def _roots(filters: Floats) -> NDArray[np.inexact[Any]]:
    count, order = filters.shape
    companions = np.tile(np.eye(order, k=-1), (count, 1, 1))
    companions[:, 0] = -filters
    return np.linalg.eigvals(companions)
