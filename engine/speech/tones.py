"""Ringing, busy and key tones, and beeps: one or two spectral lines that hold stiller than a voice can."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.domain.arrays import Bools, Floats
from engine.domain.spans import Spans
from engine.speech.spectrogram import BIN_HZ, LOWEST_HZ, frames, spans_of, vertex

_KEY_ROWS_HZ = np.array([697, 770, 852, 941])
_KEY_COLUMNS_HZ = np.array([1209, 1336, 1477, 1633])
_REACH = 5
_QUIETEST = 1e-7


@dataclass(frozen=True, slots=True, eq=False)
class _Line:
    """For each frame, a spectral peak and the bins around it."""

    hz: Floats
    centre_hz: Floats
    power: Floats


def find_tones(power: Floats) -> Spans:
    total = power.sum(axis=1)
    rest = np.pad(power, ((0, 0), (_REACH, _REACH)), constant_values=1e-20)
    first, second = _take_line(rest), _take_line(rest)
    audible = total > _QUIETEST
    pure = audible & (first.power + second.power > 0.9 * total)
    low, high = np.minimum(first.hz, second.hz), np.maximum(first.hz, second.hz)
    keys = pure & _near(low, _KEY_ROWS_HZ) & _near(high, _KEY_COLUMNS_HZ) & (second.power > 0.1 * first.power)
    steady = _held(np.where(pure, first.centre_hz, np.nan), 2.0, 0.3)
    return (spans_of(keys).lasting(0.05) | spans_of(steady)).widened(0.02)


def _take_line(power: Floats) -> _Line:
    rows = np.arange(len(power))[:, None]
    bins = power.argmax(axis=1).clip(_REACH, power.shape[1] - _REACH - 1)[:, None] + np.arange(-_REACH, _REACH + 1)
    around = power[rows, bins]
    power[rows, bins] = 1e-20
    hz = LOWEST_HZ + (bins - _REACH) * BIN_HZ
    total = around.sum(axis=1)
    offset = vertex(*around[:, _REACH - 1 : _REACH + 2].T)
    return _Line(hz[:, _REACH] + offset * BIN_HZ, (around * hz).sum(axis=1) / total, total)


def _near(hz: Floats, nominal_hz: Floats) -> Bools:
    return (np.abs(hz[:, None] / nominal_hz - 1) < 0.018).any(axis=1)


def _held(values: Floats, tolerance: float, least_s: float) -> Bools:
    length = frames(least_s)
    if len(values) < length:
        return np.zeros(len(values), bool)
    return np.convolve(np.ptp(sliding_window_view(values, length), axis=1) < tolerance, np.ones(length)) > 0
