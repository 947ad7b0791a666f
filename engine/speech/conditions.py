"""The conditions of a voice's speech, measured from its samples."""

import numpy as np
from scipy import fft

from engine.domain.arrays import Floats, Samples
from engine.domain.recording import RATE
from engine.domain.voiceprints import Conditions

_FRAME = 512
_MOST_FRAMES = 8000
_HZ = fft.rfftfreq(_FRAME, 1 / RATE)
_QUIET_SHARE = 0.05
_EMPTY_SHARE = 0.65
_MAX_SNR_DB = 40.0
_BAND_EDGE_DB = 45.0
_LEAST_OFFSET = 0.2
"""In standard deviations. Speech's own mean is smaller, and so small an offset cannot pass for clipping."""


def measure_conditions(speech: Samples) -> Conditions:
    """`speech` is one voice's turns end to end, and is not all zeros."""
    hop = max(_FRAME // 2, len(speech) // _MOST_FRAMES)
    frames = np.array([speech[at : at + _FRAME].copy() for at in range(0, len(speech) - _FRAME + 1, hop)])
    # A gate's digital silence says nothing of the noise under the speech.
    frames = _without_offset(frames[np.ptp(frames, axis=1) > 0])
    power = np.square(np.abs(fft.rfft(frames * np.hanning(_FRAME).astype(np.float32))))
    total = power.mean(axis=0)
    # Speech leaves each frequency empty about two thirds of the time. Steady noise's power is exponentially
    # distributed, so a low quantile of the power gives the noise's mean.
    noise = np.quantile(power, _QUIET_SHARE, axis=0) / -np.log1p(-_QUIET_SHARE / _EMPTY_SHARE)
    return Conditions(len(speech) / RATE, _snr_db(total, noise), _bandwidth_hz(total, noise), _clipped_share(frames))


def _without_offset(frames: Samples) -> Samples:
    """A DC offset piles the quiet samples up away from zero, where they would count as clipped."""
    offset = frames.mean()
    return frames - offset if abs(offset) > _LEAST_OFFSET * frames.std() else frames


def _snr_db(total: Floats, noise: Floats) -> float:
    band = (_HZ >= 300) & (_HZ <= 3400)
    ratio = total[band].sum() / max(noise[band].sum(), 1e-30) - 1
    return min(float(10 * np.log10(max(ratio, 0.01))), _MAX_SNR_DB)


def _bandwidth_hz(total: Floats, noise: Floats) -> float:
    """Returns the top of the band that holds speech. Steady hiss above a telephone call does not count."""
    smooth = np.full(8, 1 / 8)
    total, noise = np.convolve(total, smooth, "same"), np.convolve(noise, smooth, "same")
    audible = total >= total[_HZ >= 300].max() * 10 ** (-_BAND_EDGE_DB / 10)
    return float(_HZ[audible & ((_HZ <= 4000) | (total > 4.5 * noise))].max(initial=0))


def _clipped_share(frames: Floats) -> float:
    """Louder samples are always rarer in speech. Clipping piles them up, even after a codec has rounded the tops."""
    size = np.abs(frames[:, : _FRAME // 2])
    shares = np.histogram(size, 16, (0, np.quantile(size, 0.999)))[0][4:] / size.size
    return float((shares - np.minimum.accumulate(shares)).sum())
