"""What a telephone line carries besides speech."""

import numpy as np

from engine.audio.telephone import at_level
from engine.domain.recording import RATE, Recording, SourceFormat
from engine.speech.marks import find_marks

LEVEL = 0.05


def marks_of(*channels):
    source = SourceFormat("wav", "pcm_f32le", RATE, len(channels))
    return find_marks(Recording(tuple(np.asarray(samples, np.float32) for samples in channels), source))


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def tone(hz, seconds, warble_hz=0):
    time = np.arange(round(seconds * RATE)) / RATE
    lines = sum(np.sin(2 * np.pi * line * time + line) for line in hz)
    return at_level(lines * (1 + 0.9 * np.sin(2 * np.pi * warble_hz * time)), LEVEL)


def tune(seconds, seed=0):
    """Plucked notes of a pentatonic scale, which ring on under the next ones."""
    rng, samples, time = np.random.default_rng(seed), silence(seconds), np.arange(RATE) / RATE
    for start in range(0, len(samples), RATE * 3 // 10):
        hz = 220 * 2 ** (rng.choice([0, 3, 5, 7, 10, 12, 15, 17, 19]) / 12)
        note = sum(np.sin(2 * np.pi * k * hz * time) / k for k in range(1, 5)) * np.exp(-4 * time)
        samples[start : start + RATE] += note[: len(samples) - start]
    return at_level(samples, LEVEL)


def delayed(samples, seconds):
    return np.r_[silence(seconds), samples][: len(samples)]
