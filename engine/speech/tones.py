"""Ringing, busy and key tones, and beeps: one or two spectral lines that hold stiller than a voice can."""

from dataclasses import dataclass

import numpy as np

from engine.domain.arrays import Bools, Floats
from engine.domain.spans import Spans
from engine.speech.spectrogram import (
    BIN_HZ,
    INAUDIBLE,
    LOWEST_HZ,
    SILENCE,
    Block,
    covered_by,
    frames,
    running,
    spans_of,
)

# ITU-T Q.23, which allows 1.8 % either way.
_KEY_ROWS_HZ = np.array([697, 770, 852, 941])
_KEY_COLUMNS_HZ = np.array([1209, 1336, 1477, 1633])
_KEY_TOLERANCE = 0.018

_REACH = 4
"""Bins either side that count as one line. It takes in the sidebands of a warbling ring."""
_PURE = 0.8
_FAINTEST = 1e-3
"""Of the loud frames' power. Anything fainter is the line's whine."""
_REGISTERS_HZ = [340, 600, 900]
"""The higher a voice's harmonic, the more it wavers. Below the first, a hummed note can pass for a tone."""
_WAVER_HZ = {0.08: (0, 0.3, 1.3, 5), 0.14: (0, 1.2, 4, 10), 0.24: (0, 2.5, 10, 15), 0.4: (0, 6, 15, 15)}
"""For a hold of so many seconds, how far a tone may waver in each register. Voices almost always waver more."""
_HZ_PER_DB = 2.5
_LONGEST_BEEP_S = 1.2


@dataclass(frozen=True, slots=True, eq=False)
class _Line:
    """For each frame, a spectral peak with the bins around it."""

    hz: Floats
    power: Floats


def find_tones(block: Block) -> Spans:
    """Where a tone is all that is heard, and short beeps over speech. Speech over a long tone stays unmarked."""
    if len(block.power) < frames(max(_WAVER_HZ)):
        return Spans()
    # Three frames together even out the beating of two close frequencies, and a codec's flutter.
    rest = block.power.copy()
    rest[1:] += block.power[:-1]
    rest[:-1] += block.power[1:]
    total = np.convolve(block.total, np.ones(3), "same")
    first, second = _take_line(rest), _take_line(rest)
    paired = second.power > 0.15 * first.power
    power = first.power + second.power * paired
    pure = (power > _PURE * total) & (total / 3 > max(_FAINTEST * block.loud, INAUDIBLE))
    low_hz = np.where(paired, np.minimum(first.hz, second.hz), first.hz)
    high_hz = np.where(paired, np.maximum(first.hz, second.hz), first.hz)
    keys = spans_of(pure & _near(low_hz, _KEY_ROWS_HZ) & _near(high_hz, _KEY_COLUMNS_HZ)).lasting(0.03)
    held = spans_of(_held(np.where(pure, low_hz, np.nan), high_hz, power))
    return (keys.widened(0.02) | held | _beeps(block).widened(0.03)).closing_gaps(0.06)


def _take_line(power: Floats) -> _Line:
    """The strongest line of each frame, which is erased from `power`."""
    rows = np.arange(len(power))
    bins = power.argmax(axis=1).clip(_REACH, power.shape[1] - _REACH - 1) + np.arange(-_REACH, _REACH + 1)[:, None]
    around = power[rows, bins]
    power[rows, bins] = SILENCE
    total = around.sum(axis=0)
    return _Line(LOWEST_HZ + BIN_HZ * (around * bins).sum(axis=0) / total, total)


def _near(hz: Floats, nominal_hz: Floats) -> Bools:
    return (np.abs(hz / nominal_hz[:, None] - 1) < _KEY_TOLERANCE).any(axis=0)


def _held(low_hz: Floats, high_hz: Floats, power: Floats) -> Bools:
    """The frames in which the lines keep their frequencies and level. `low_hz` is NaN where there are no lines."""
    tracks = np.stack([low_hz, high_hz, _HZ_PER_DB * 10 * np.log10(power)]).T
    register = np.searchsorted(_REGISTERS_HZ, high_hz)
    register[(high_hz > low_hz) & (register == 1)] = 2  # two lines holding together are as unlikely as a high one
    proven = np.zeros(len(power), bool)
    for seconds, allowed_hz in _WAVER_HZ.items():
        length = frames(seconds)
        waver = (running(np.maximum, tracks, length) - running(np.minimum, tracks, length)).T.max(axis=0)
        proven[: len(waver)] |= waver < np.take(allowed_hz, register[: len(waver)])
    # A tone lasts for as long as its line goes on, however a codec roughens the rest of it.
    lines = np.cumsum(~(np.abs(np.diff(low_hz, prepend=np.nan)) < BIN_HZ / 2))
    return np.isin(lines, lines[proven])


def _beeps(block: Block) -> Spans:
    """Three neighbouring bins that keep their power while everything else moves."""
    length = frames(0.14)
    power = block.power[:, round((_REGISTERS_HZ[1] - LOWEST_HZ) / BIN_HZ) :]
    lowest = running(np.minimum, power, length)
    starts, bins = np.divmod(np.flatnonzero(lowest > max(0.01 * block.loud, INAUDIBLE)), power.shape[1])
    rows = starts + np.arange(length)[:, None]
    steady = np.ones(len(starts), bool)
    for side in (-1, 0, 1):
        around = power[rows, (bins + side).clip(0, power.shape[1] - 1)]
        steady &= around.max(axis=0) < 1.5 * around.min(axis=0)
    runs = np.zeros(len(lowest), bool)
    runs[starts[steady]] = True
    found = spans_of(covered_by(runs, length)).closing_gaps(0.15)
    return found - found.closing_gaps(0.5).lasting(_LONGEST_BEEP_S)
