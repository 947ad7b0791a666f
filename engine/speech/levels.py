"""How loud each frame is beside the recording's own speech and noise."""

import numpy as np

from engine.domain.arrays import Bools, Floats
from engine.domain.spans import Spans

_SMOOTHED_FRAMES = 5
_QUIET_DB = 18.0
"""How far under the loud speech a party must stay to be turned up. The network copes with less."""
_LEAST_RANGE_DB = 15.0
"""How far a quiet party must rise over the noise between their words, or it is the noise that would be turned up."""
_LEAST_QUIET_S, _LEAST_HEARD_S, _MARGIN_S = 1.5, 0.5, 0.15
_HEADROOM_DB = 4.0


def relative_levels(power: Floats, speaking: Bools) -> Floats:
    """Returns each frame's level in decibels, scaled from 0 at the noise floor to 1 at the level of speech."""
    if not speaking.any():
        return np.zeros(len(power))
    levels = _decibels(power)
    speech = np.quantile(levels[speaking], 0.8)
    floor = np.clip(np.quantile(levels, 0.05), speech - 50, speech - 6)
    relative: Floats = np.clip((levels - floor) / (speech - floor), 0, 1)
    return relative


def quiet_party_gains(power: Floats, speaking: Bools, frame_s: float) -> Floats:
    """Returns a gain for each frame: 1, except between the loud turns where a much quieter party was half heard."""
    gains = np.ones(len(power), np.float32)
    if not speaking.any():
        return gains
    levels = _decibels(power)
    loud_db = np.quantile(levels[speaking], 0.95)
    loud = Spans.from_frames(levels > loud_db - _QUIET_DB, frame_s).widened(_MARGIN_S)
    for start, end in (Spans([(0, len(power) * frame_s)]) - loud).lasting(_LEAST_QUIET_S):
        gap = slice(round(start / frame_s), round(end / frame_s))
        if speaking[gap].sum() * frame_s >= _LEAST_HEARD_S:
            quiet_db = np.quantile(levels[gap][speaking[gap]], 0.95)
            if quiet_db - np.quantile(levels[gap], 0.05) > _LEAST_RANGE_DB:
                gains[gap] = 10 ** ((loud_db - _HEADROOM_DB - quiet_db) / 20)
    return gains


def _decibels(power: Floats) -> Floats:
    smoothed = np.convolve(power, np.full(_SMOOTHED_FRAMES, 1 / _SMOOTHED_FRAMES), "same")
    levels: Floats = 10 * np.log10(smoothed + 1e-12)
    return levels
