"""Whisper's log mel spectrogram (Radford et al. 2023): 80 bands on Slaney's scale, 25 ms every 10 ms."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.domain.arrays import Floats, Samples
from engine.domain.recording import RATE

HOP = RATE // 100
_FRAME = RATE // 40
_BANDS = 80
_RANGE_LOG10 = 8


def log_mel(samples: Samples, frames: int) -> Floats:
    """Gives (80, frames), with silence after the samples."""
    padded = np.pad(np.pad(samples, (0, frames * HOP - len(samples))), _FRAME // 2, "reflect")
    windows = sliding_window_view(padded, _FRAME)[::HOP][:frames] * np.hanning(_FRAME + 1)[:-1].astype(np.float32)
    logs = np.log10(np.maximum(_mel_filters() @ np.square(np.abs(np.fft.rfft(windows))).T, 1e-10))
    scaled: Floats = (np.maximum(logs, logs.max() - _RANGE_LOG10) + 4) / 4
    return scaled


@cache
def _mel_filters() -> Floats:
    """Slaney's scale is linear up to 1 kHz, which is 15 mel, and logarithmic above. Each triangle has unit area."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, _BANDS + 2)
    edges_hz = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(step * (mels - 15)))
    bins_hz = np.fft.rfftfreq(_FRAME, 1 / RATE)
    triangles = [edges_hz[band : band + 3] for band in range(_BANDS)]
    return np.array([np.interp(bins_hz, at, (0, 2 / (at[2] - at[0]), 0)) for at in triangles], np.float32)
