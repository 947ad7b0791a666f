"""Ringing, busy and key tones, and beeps: one or two spectral lines that hold stiller than a voice can."""

from dataclasses import dataclass

import numpy as np

from engine.domain.arrays import Bools, Floats
from engine.domain.spans import Spans
from engine.speech.spectrogram import (
    BIN_HZ,
    FRAME_S,
    INAUDIBLE,
    LOWEST_HZ,
    SILENCE,
    Block,
    frames,
    ranked_sample,
    running,
    spans_of,
)

# ITU-T Q.23, which allows 1.8 % either way. The rest is for our own error.
_KEY_ROWS_HZ = np.array([697, 770, 852, 941])
_KEY_COLUMNS_HZ = np.array([1209, 1336, 1477, 1633])
_KEY_TOLERANCE = 0.022

_REACH = 5
"""Bins either side that count as one line. It takes in the sidebands of a warbling ring."""
_SIDES = np.arange(-_REACH, _REACH + 1)
_WIDE_HZ = 13
"""The window makes one frequency 9 Hz wide. A line wider than this that does not glide is several."""
_PURE = 0.8
_TWIST = 0.15
"""The weaker of two lines has at least this share of the other's power."""
_WIDEST_PAIR_HZ = 160
"""Networks pair lines up to 140 Hz apart. Two harmonics of a voice that can pass for tones are further apart."""
_FAINTEST = 1e-3
"""Of the loud frames' power. Anything fainter is the line's whine."""
_REGISTERS_HZ = [340, 600, 900]
"""The higher a voice's harmonic, the more it wavers. Below the first, a hummed note can pass for a tone."""
_WAVER_HZ = {
    0.08: (0, 0.3, 1.3, 5, 0.3),
    0.14: (0, 1.2, 4, 10, 1.2),
    0.24: (0, 2.5, 10, 15, 7),
    0.40: (0, 6, 15, 15, 12),
}
"""For a hold of so many seconds, how far a tone may waver: in each register, then for a pair in the second."""
_HZ_PER_DB = 2.5
_LONGEST_BEEP_S = 1.2


@dataclass(frozen=True, slots=True, eq=False)
class _Line:
    """For each frame, a spectral peak with the bins around it."""

    hz: Floats
    width_hz: Floats
    power: Floats


def find_tones(block: Block) -> Spans:
    """Finds where a tone is all that is heard, and short beeps over speech. Speech over a long tone stays unmarked."""
    if len(block.power) < frames(max(_WAVER_HZ)):
        return Spans()
    # Three frames together even out the beating of two close frequencies, and a codec's flutter.
    rest = block.power.copy()
    rest[1:] += block.power[:-1]
    rest[:-1] += block.power[1:]
    total = np.convolve(block.total, np.ones(3), "same")
    first, second = _take_line(rest), _take_line(rest)
    least = np.where(total / 3 > max(_FAINTEST * block.loud, INAUDIBLE), _PURE * total, np.inf)
    signals = _keys(first, second, least).widened(0.02) | _held(first, second, least) | _beeps(block).widened(0.03)
    return signals.closing_gaps(0.06)


def _take_line(power: Floats) -> _Line:
    """Returns the strongest line of each frame, which is erased from `power`."""
    rows = np.arange(len(power))
    bins = power.argmax(axis=1).clip(_REACH, power.shape[1] - _REACH - 1) + _SIDES[:, None]
    around = power[rows, bins]
    power[rows, bins] = SILENCE
    total = around.sum(axis=0)
    offset, square = (_SIDES ** np.array([[1], [2]], np.float32)) @ around / total
    width = np.sqrt(np.maximum(square - offset**2, 0))
    return _Line(LOWEST_HZ + BIN_HZ * (bins[_REACH] + offset), BIN_HZ * width, total)


def _keys(first: _Line, second: _Line, least: Floats) -> Spans:
    """`least` is the power that the lines need in each frame."""
    row = _near(np.minimum(first.hz, second.hz), _KEY_ROWS_HZ)
    column = _near(np.maximum(first.hz, second.hz), _KEY_COLUMNS_HZ)
    both = (second.power > _TWIST * first.power) & (first.power + second.power > 1.1 * least)
    return spans_of(row & column & both).lasting(0.03)


def _near(hz: Floats, nominal_hz: Floats) -> Bools:
    return np.abs(hz / nominal_hz[:, None] - 1).min(axis=0) < _KEY_TOLERANCE


def _held(first: _Line, second: _Line, least: Floats) -> Spans:
    """Finds where one line, or a close pair, keeps its frequency and level."""
    paired = (second.power > _TWIST * first.power) & (np.abs(first.hz - second.hz) < _WIDEST_PAIR_HZ)
    power = first.power + second.power * paired
    other_hz = np.where(paired, second.hz, first.hz)
    low_hz = np.where(power > least, np.minimum(first.hz, other_hz), np.nan)
    high_hz = np.maximum(first.hz, other_hz)
    tracks = np.stack([low_hz, high_hz, _HZ_PER_DB * 10 * np.log10(power)]).T
    register = np.searchsorted(_REGISTERS_HZ, high_hz)
    register[(paired | (first.width_hz > _WIDE_HZ)) & (register == 1)] = -1
    proven = np.zeros(len(power), bool)
    for seconds, allowed_hz in _WAVER_HZ.items():
        length = frames(seconds)
        waver = (running(np.maximum, tracks, length) - running(np.minimum, tracks, length)).T.max(axis=0)
        proven[: len(waver)] |= waver < np.take(allowed_hz, register[: len(waver)])
    # A tone lasts for as long as its line goes on, however a codec roughens the rest of it.
    lines = np.cumsum(~(np.abs(np.diff(low_hz, prepend=np.nan)) < BIN_HZ / 2))
    return spans_of(np.isin(lines, lines[proven]))


def _beeps(block: Block) -> Spans:
    """Finds three neighbouring bins that keep their power while everything else moves."""
    length = frames(0.14)
    power = block.power[:, round((_REGISTERS_HZ[1] - LOWEST_HZ) / BIN_HZ) :]
    usual = ranked_sample(power, 15)[7]
    # A whine that never stops is noise.
    strong = running(np.minimum, power > np.maximum(4 * usual, max(0.01 * block.loud, INAUDIBLE)), length)
    starts, bins = np.divmod(np.flatnonzero(strong), power.shape[1])
    for side in (-1, 1, 0):
        around = power[starts + np.arange(length)[:, None], (bins + side).clip(0, power.shape[1] - 1)]
        steady = around.max(axis=0) < 2 * around.min(axis=0)
        starts, bins = starts[steady], bins[steady]
    found = Spans((start * FRAME_S, (start + length) * FRAME_S) for start in np.unique(starts)).closing_gaps(0.15)
    return found - found.closing_gaps(0.5).lasting(_LONGEST_BEEP_S)
