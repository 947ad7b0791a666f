"""Syllable nuclei as voiced peaks of intensity, and the time spent speaking (de Jong and Wempe, 2009)."""

import numpy as np
import scipy  # its signal loads at first use

from engine.domain.arrays import Floats, Samples
from engine.domain.recording import RATE
from engine.domain.spans import Spans
from engine.phonetics.pitch import STEP_S
from engine.speech.display import frames_at

_WINDOW = np.kaiser(round(0.128 * RATE), 20).astype(np.float32)
_SILENCE_DB = 25.0
_OVER_THE_FLOOR_DB = 3.0
"""Noise that comes within `_SILENCE_DB` of the speech would otherwise fill every pause."""
_DIP_DB = 2.0
_SHORTEST_PAUSE_S, _SHORTEST_SOUND_S = 0.3, 0.1


def intensity_db(samples: Samples, times_s: Floats) -> Floats:
    """Returns the smoothed power at each moment, against full scale."""
    frames = frames_at(samples, times_s, len(_WINDOW))
    power = np.square(frames - frames.mean(axis=1, keepdims=True)) @ _WINDOW / _WINDOW.sum()
    return 10 * np.log10(power + 1e-12)


def speech_threshold_db(levels_db: Floats) -> float:
    floor, loud = np.quantile(levels_db, [0.02, 0.99])
    return float(max(loud - _SILENCE_DB, floor + _OVER_THE_FLOOR_DB))


def syllables(levels_db: Floats, pitches_hz: Floats, threshold_db: float) -> tuple[int, float]:
    """Returns the number of nuclei in one unbroken stretch, and its seconds without the pauses."""
    sounding = Spans.from_frames(levels_db > threshold_db, STEP_S)
    peaks, _ = scipy.signal.find_peaks(levels_db, height=threshold_db)
    nuclei = peaks[levels_db[peaks] - np.minimum.reduceat(levels_db, peaks) > _DIP_DB]
    spoken = sounding.closing_gaps(_SHORTEST_PAUSE_S).lasting(_SHORTEST_SOUND_S)
    return int(np.count_nonzero(pitches_hz[nuclei])), spoken.duration_s
