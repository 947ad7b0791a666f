"""Views of a session: its speech cut to some length and put through some telephone condition."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import soxr

from engine.audio.noise import babble, room_response
from engine.audio.telephone import Line, reverberate, transmit
from engine.domain.arrays import Samples
from engine.domain.recording import RATE

# G.723.1, Opus and AMR are left out, so that they can show how calibration holds on codecs it has not met.
_CODECS = ("gsm", "gsm", "gsm", "alaw", "ulaw", "g726", "adpcm", "mp3")


@dataclass(frozen=True, slots=True)
class Simulator:
    """Draws conditions from the range that a system is fitted for."""

    talkers: Sequence[Samples]
    """Training speech to make babble from."""

    def degrade(self, speech: Samples, rng: np.random.Generator) -> Samples:
        """One time in six it stays as it is, as an interview would. Otherwise it becomes a call."""
        if rng.random() < 1 / 6:
            return speech
        return self.call(speech, rng)

    def call(self, speech: Samples, rng: np.random.Generator, least_snr_db: float = 3.0) -> Samples:
        if rng.random() < 0.2:
            speech = reverberate(speech, room_response(rng))
        line = Line(
            band_hz=(rng.uniform(100, 400), rng.uniform(3200, 3900) if rng.random() < 0.9 else rng.uniform(2200, 3200)),
            tilt=rng.uniform(-0.7, 0.7),
            codec=str(rng.choice(_CODECS)),
            snr_db=rng.uniform(least_snr_db, 30) if rng.random() < 0.75 else None,
            clipped_share=10 ** rng.uniform(-2.5, -0.8) if rng.random() < 0.08 else 0.0,
        )
        noise = None
        if line.snr_db is not None and rng.random() < 0.2:
            noise = babble(len(speech), [self.talkers[i] for i in rng.integers(len(self.talkers), size=8)], rng)
        return transmit(speech, line, rng, noise)


def excerpt(speech: Samples, seconds: float, rng: np.random.Generator) -> Samples:
    length = min(round(seconds * RATE), len(speech))
    start = rng.integers(len(speech) - length + 1)
    return speech[start : start + length]


def spread_durations(shortest_s: float, longest_s: float, count: int, rng: np.random.Generator) -> list[float]:
    """One duration from each of `count` equal steps on a logarithmic scale."""
    return list(shortest_s * (longest_s / shortest_s) ** ((np.arange(count) + rng.random(count)) / count))


def at_speed(speech: Samples, speed: float) -> Samples:
    """Faster speech is higher in pitch and formants too, so it can stand for another speaker."""
    changed: Samples = speech if speed == 1 else soxr.resample(speech, RATE * speed, RATE)
    return changed
