"""A voice's pitch distribution and long-term spectrum. They describe it to an examiner, and enter no result."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from engine.domain.arrays import Floats, Samples
from engine.domain.figures import Axis, Figure, Ink, Series
from engine.domain.recording import RATE, Recording
from engine.domain.spans import Spans
from engine.speech.display import HIGHEST_PITCH_HZ, LOWEST_PITCH_HZ, frames_at, pitch_hz

_STEP_S = 0.01
_MOST_FRAMES = 3000
"""Of one channel. Longer speech is sampled evenly, and still counts for its whole length."""
_WINDOW = 256
_FREQUENCIES_HZ = np.fft.rfftfreq(_WINDOW, 1 / RATE)
_TELEPHONE = (_FREQUENCIES_HZ >= 300) & (_FREQUENCIES_HZ <= 3400)
_SEMITONES = np.arange(math.ceil(12 * math.log2(HIGHEST_PITCH_HZ / LOWEST_PITCH_HZ)) + 1)
_INKS = (Ink.SYSTEM, Ink.BEST)


@dataclass(frozen=True, slots=True, eq=False)
class Description:
    pitches_hz: Floats
    voiced_s: Floats
    """The time that each of the pitches stands for."""
    spectrum_db: Floats
    """From 0 Hz to half the rate. 0 dB is the mean power in the telephone band, so loudness does not matter."""

    def pitch_quantile_hz(self, share: float) -> float | None:
        """Returns None where nothing is voiced."""
        if not len(self.pitches_hz):
            return None
        return float(np.quantile(self.pitches_hz, share, weights=self.voiced_s, method="inverted_cdf"))


def describe(recordings: Iterable[tuple[Recording, tuple[Spans, ...]]]) -> Description:
    """Pools the speech on each channel of each recording. There must be some."""
    pitches, voiced, power = [], [], np.zeros(len(_FREQUENCIES_HZ))
    for recording, speech in recordings:
        for samples, spans in zip(recording.channels, speech, strict=True):
            if count := min(round(spans.duration_s / _STEP_S), _MOST_FRAMES):
                times_s = _spread(spans, count)
                pitches.append(pitch_hz(samples, times_s)[1])
                voiced.append(np.full(len(pitches[-1]), spans.duration_s / count))
                power += spans.duration_s * _levelled_power(samples, times_s)
    return Description(np.concatenate(pitches), np.concatenate(voiced), 10 * np.log10(power / power[_TELEPHONE].mean()))


def pitch_figure(voices: Mapping[str, Description]) -> Figure:
    """Plots the pitch of two voices, by their labels, in bins of a semitone."""
    series = []
    for (name, voice), ink in zip(voices.items(), _INKS, strict=True):
        time_s, _ = np.histogram(_semitones(voice.pitches_hz), _SEMITONES, weights=voice.voiced_s)
        shares = 100 * time_s / (time_s.sum() or 1)
        series.append(Series(name, np.repeat(_SEMITONES, 2).astype(float), np.pad(np.repeat(shares, 2), 1), ink))
    ticks = tuple((float(_semitones(np.array(hz))), str(hz)) for hz in (60, 80, 100, 150, 200, 300, 400, 500))
    top = 5 * (int(max(one.y.max() for one in series)) // 5 + 1)
    x, y = Axis("Pitch (Hz)", 0, float(_SEMITONES[-1]), ticks), _axis("Voiced speech (%)", 0, top, 5)
    return Figure("Pitch distribution (descriptive)", x, y, tuple(series))


def spectrum_figure(voices: Mapping[str, Description]) -> Figure:
    """Plots the long-term spectra of two voices, by their labels."""
    x, y = _axis("Frequency (kHz)", 0, RATE // 2000, 1), _axis("Relative level (dB)", -60, 20, 20)
    series = tuple(
        Series(name, _FREQUENCIES_HZ / 1000, np.clip(voice.spectrum_db, y.low, y.high), ink)
        for (name, voice), ink in zip(voices.items(), _INKS, strict=True)
    )
    return Figure("Long-term spectrum (descriptive)", x, y, series)


def _spread(spans: Spans, count: int) -> Floats:
    """Returns moments at even steps through the speech, passing over its gaps."""
    starts, ends = np.array(spans.ranges).T
    elapsed = np.cumsum(ends - starts)
    wanted = (np.arange(count) + 0.5) * elapsed[-1] / count
    part = np.searchsorted(elapsed, wanted)
    return ends[part] - (elapsed[part] - wanted)


def _levelled_power(samples: Samples, times_s: Floats) -> Floats:
    spectra = np.fft.rfft(frames_at(samples, times_s, _WINDOW) * np.hanning(_WINDOW))
    power = np.mean(np.abs(spectra) ** 2, axis=0) + 1e-20
    return power / power[_TELEPHONE].mean()


def _semitones(hz: Floats) -> Floats:
    return 12 * np.log2(hz / LOWEST_PITCH_HZ)


def _axis(label: str, low: int, high: int, step: int) -> Axis:
    return Axis(label, low, high, tuple((float(value), str(value)) for value in range(low, high + 1, step)))
