"""Net speech: a voice's turns without the pauses inside them."""

import numpy as np

from engine.domain.arrays import Samples, frame_power
from engine.domain.recording import RATE
from engine.domain.spans import Spans

_FRAME = RATE // 50
_SHORTEST_PAUSE_S = 0.2
_MARGIN_S = 0.02


def without_pauses(turns: Samples) -> Samples:
    """However generously the turns were marked, silence never counts as speech."""
    power = frame_power(turns, _FRAME)
    if not power.any():
        return turns[:0]
    floor, peak = np.quantile(power[power > 0], [0.02, 0.97])
    # A pause lies 30 dB under the loud frames or, in noise, near the noise's own level.
    loud = power > np.clip(2.5 * floor, peak / 1000, peak / 16)
    return Spans.from_frames(loud, _FRAME / RATE).closing_gaps(_SHORTEST_PAUSE_S).widened(_MARGIN_S).cut(turns, RATE)
