"""How long sound takes to die away in a recording, judged from the fastest falls in its speech.

No sound dies away faster than its room (Ratnam et al., 2003). Speech and noise have slopes of their own, so the figure
serves to set recordings side by side, and is not the room's reverberation time.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.domain.arrays import Samples
from engine.domain.recording import RATE

_FRAME, _HOP = 512, 160
_BAND_EDGES = np.array([300, 700, 1400, 2300, 3300]) * _FRAME // RATE
_FALL_FRAMES = 12
_FASTEST_SHARE = 0.02
_MOST_S = 60


def decay_time_s(speech: Samples) -> float:
    """Returns the time that the fastest falls would take to reach -60 dB. `speech` lasts a second or more."""
    frames = sliding_window_view(speech[: _MOST_S * RATE], _FRAME)[::_HOP]
    power = np.square(np.abs(np.fft.rfft(frames * np.hanning(_FRAME))))
    bands = np.add.reduceat(power, _BAND_EDGES, axis=1)[:, :-1]
    levels_db = 10 * np.log10(bands / (bands.mean(axis=0) + 1e-30) + 1e-5)
    times_s = (np.arange(_FALL_FRAMES) - (_FALL_FRAMES - 1) / 2) * _HOP / RATE
    slopes = sliding_window_view(levels_db, _FALL_FRAMES, axis=0) @ times_s / (times_s @ times_s)
    return float(-60 / min(np.quantile(slopes, _FASTEST_SHARE), -6))
