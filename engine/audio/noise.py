"""Generated noises and rooms, so that fitting a system needs nothing but speech."""

from collections.abc import Sequence

import numpy as np
from scipy import fft

from engine.domain.arrays import Floats, Samples
from engine.domain.recording import RATE


def _wander(length: int, knots: int, spread_db: float, rng: np.random.Generator) -> Floats:
    """Returns a gain that drifts between random values."""
    gains = 10 ** (rng.normal(0, spread_db, knots) / 20)
    return np.interp(np.linspace(0, knots - 1, length), np.arange(knots), gains)


def coloured_noise(length: int, rng: np.random.Generator) -> Samples:
    """Returns noise with a random slope and resonances, steady or fluctuating, and sometimes an engine's harmonics."""
    size = fft.next_fast_len(length, real=True)
    hz = fft.rfftfreq(size, 1 / RATE)
    shape = (hz + 100) ** -rng.uniform(0, 1.1) * _wander(len(hz), 24, 4, rng)
    noise = fft.irfft(fft.rfft(rng.standard_normal(size, dtype=np.float32)) * shape.astype(np.float32), size)[:length]
    knots = 2 + int(length / RATE * rng.uniform(0.3, 8))
    if rng.random() < 0.25:
        cycles = np.cumsum(rng.uniform(40, 220) * _wander(length, 2 + knots // 4, 0.7, rng)) / RATE
        period = fft.irfft(np.r_[0, rng.normal(size=30) / np.sqrt(np.arange(1, 31))], 1024)
        noise = noise / noise.std() + 2 * period[(cycles * 1024).astype(int) % 1024] / period.std()
    return (noise * _wander(length, knots, rng.uniform(0, 5), rng)).astype(np.float32)


def babble(length: int, talkers: Sequence[Samples], rng: np.random.Generator) -> Samples:
    """Returns the sound of several people talking at once, equally loud."""
    voices = [np.resize(np.roll(talker, rng.integers(len(talker))), length) / talker.std() for talker in talkers]
    mix: Samples = np.sum(voices, axis=0)
    return mix


def room_response(rng: np.random.Generator) -> Samples:
    """Returns a direct path and a decaying tail: 0.2 to 0.8 s of reverberation, 0 to 15 dB below the direct sound."""
    length = int(rng.uniform(0.2, 0.8) * RATE)
    response = rng.normal(size=length) * 10 ** (-3 * np.arange(length) / length)
    response *= 10 ** (-rng.uniform(0, 15) / 20) / np.linalg.norm(response)
    response[0] = 1
    return response.astype(np.float32)
