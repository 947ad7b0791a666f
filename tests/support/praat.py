"""The same measures by Praat, through Parselmouth. It is under the GPL, and serves as an oracle in tests only."""

import numpy as np
import parselmouth
from parselmouth.praat import call
from scipy import signal

from engine.domain.phonetics import FORMANTS, Measure

RATE = 16000


def praat_pitch(samples, floor_hz=60, ceiling_hz=500):
    """Returns the moments and F0, which is 0 where Praat finds no voicing."""
    pitch = parselmouth.Sound(samples.astype(float), RATE).to_pitch_ac(0.01, floor_hz, pitch_ceiling=ceiling_hz)
    return pitch.xs(), pitch.selected_array["frequency"]


def praat_formants(samples, times_s, ceiling_hz, poles):
    found = parselmouth.Sound(samples.astype(float), RATE).to_formant_burg(0.005, poles / 2, ceiling_hz)
    return np.array([[found.get_value_at_time(number, at) for number in (1, 2, 3)] for at in times_s])


def praat_rate(samples, times_s, pitches_hz):
    """Follows the steps and settings of de Jong and Wempe (2009), with Praat's intensity, silences and peaks."""
    intensity = parselmouth.Sound(samples.astype(float), RATE).to_intensity(50, 0.01)
    levels, moments = intensity.values[0], intensity.xs()
    threshold = np.quantile(levels, 0.99) - 25
    grid = call(intensity, "To TextGrid (silences)", threshold - levels.max(), 0.3, 0.1, "silent", "sounding")
    spoken_s = call(grid, "Get total duration of intervals where", 1, "is equal to", "sounding")
    points = call(intensity, "To IntensityTier (peaks)")
    peaks = [call(points, "Get time from index", n + 1) for n in range(call(points, "Get number of points"))]
    peaks = [at for at in peaks if np.interp(at, moments, levels) > threshold]
    count = 0
    for at, following in zip(peaks, [*peaks[1:], moments[-1]], strict=True):
        dip = call(intensity, "Get minimum", at, following, "None")
        count += np.interp(at, moments, levels) - dip > 2 and pitches_hz[np.abs(times_s - at).argmin()] > 0
    return count / spoken_s


def praat_values(samples, ceiling_hz, poles, telephone_band=False):
    first = praat_pitch(samples)[1]
    middle = np.median(first[first > 0])
    times_s, hz = praat_pitch(samples, max(middle / 1.6, 60), min(middle * 1.8, 500))
    low, median, high = np.quantile(hz[hz > 0], [0.1, 0.5, 0.9])
    if telephone_band:
        samples = signal.sosfilt(signal.butter(4, [300, 3400], "bandpass", fs=RATE, output="sos"), samples)
    formants = np.nanmedian(praat_formants(samples, times_s[hz > 0], ceiling_hz, poles), axis=0)
    return {
        Measure.F0: median,
        Measure.F0_RANGE: 12 * np.log2(high / low),
        **dict(zip(FORMANTS, formants, strict=True)),
        Measure.ARTICULATION_RATE: praat_rate(samples, times_s, hz),
    }
