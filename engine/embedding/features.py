"""Log mel filter banks, framed as Kaldi frames them: 25 ms every 10 ms, with no dither."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from engine.domain.arrays import Floats, Samples
from engine.domain.recording import RATE

FRAME = RATE // 40
HOP = RATE // 100
FFT_SIZE = 512
_TELEPHONE_BINS = 3800 * FFT_SIZE // RATE
WINDOWS = {"povey": (np.hanning(FRAME) ** 0.85).astype(np.float32), "hamming": np.hamming(FRAME).astype(np.float32)}


def power_spectra(samples: Samples, window: str = "povey") -> Floats:
    """Returns the power spectra, (frames, 257), of the frames that fit wholly inside `samples`."""
    frames = sliding_window_view(samples, FRAME)[::HOP]
    emphasised = sliding_window_view(np.concatenate([samples[:1], samples[1:] - 0.97 * samples[:-1]]), FRAME)[::HOP]
    means = frames.mean(axis=1, keepdims=True)
    padded = np.zeros((len(frames), FFT_SIZE), np.float32)
    np.subtract(emphasised, 0.03 * means, out=padded[:, :FRAME])
    padded[:, :1] = 0.03 * (frames[:, :1] - means)  # Kaldi emphasises a frame's first sample against itself
    padded[:, :FRAME] *= WINDOWS[window]
    spectra = fft.rfft(padded)
    power: Floats = np.square(spectra.real) + np.square(spectra.imag)
    return power


@cache
def mel_filters(count: int = 80, low_hz: float = 20, high_hz: float = RATE / 2) -> Floats:
    """Returns (257, count) triangles, straight on the mel scale. librosa's are straight in hertz, so they differ."""
    mel = np.log1p(fft.rfftfreq(FFT_SIZE, 1 / RATE) / 700)
    edges, step = np.linspace(np.log1p(low_hz / 700), np.log1p(high_hz / 700), count + 2, retstep=True)
    filters: Floats = np.maximum(1 - np.abs(mel[:, None] - edges[1:-1]) / step, 0).astype(np.float32)
    return filters


def telephone_log_mel(samples: Samples, filters: Floats, window: str = "povey", floor_db: float = 50) -> Floats:
    """Returns log mel energies of the telephone band alone, so that an interview and a call are heard alike.

    The floor follows the speech, `floor_db` down, so that the result does not depend on the recording's level.
    """
    energies = power_spectra(samples, window)[:, :_TELEPHONE_BINS] @ filters[:_TELEPHONE_BINS]
    level = energies[:, filters[:_TELEPHONE_BINS].any(axis=0)].mean()
    logs: Floats = np.log(energies + 10 ** (-floor_db / 10) * level + np.finfo(np.float32).tiny)
    return logs
