import numpy as np
import pytest

from engine.speech.display import Outline, SpectrogramSettings, grid, spectra_db, spectrogram

TIME = np.arange(32_000) / 16_000


@pytest.mark.parametrize(("start_s", "end_s"), [(0, 600), (400, 430), (417, 418), (417.28, 417.29)])
def test_one_loud_sample_is_drawn_in_its_place_at_every_zoom(start_s, end_s):
    samples = np.zeros(600 * 16_000, np.float32)
    samples[6_676_543] = -0.9
    times, lows, highs = Outline(samples).between(start_s, end_s, 1000)
    assert (lows.min(), highs.max()) == (np.float32(-0.9), 0)
    assert times[lows.argmin()] == pytest.approx(6_676_543 / 16_000, abs=(end_s - start_s) / 1000)
    assert len(times) <= 2002


def test_a_tone_is_at_its_frequency_and_35_db_less_is_half_as_dark():
    samples = (np.sin(2 * np.pi * 1000 * TIME) + 10 ** (-35 / 20) * np.sin(2 * np.pi * 3000 * TIME)).astype(np.float32)
    levels = spectrogram(samples, grid(0, 2, 10), SpectrogramSettings(top_hz=4000), peak=1.0)
    assert levels.shape[1] == 129
    assert levels[5, [32, 64, 96]] == pytest.approx([1, 0, 0.5], abs=0.01)


def test_the_settings_give_the_range_the_emphasis_and_the_resolution():
    tones = (np.sin(2 * np.pi * 1000 * TIME) + 0.1 * np.sin(2 * np.pi * 2000 * TIME)).astype(np.float32)
    raised = spectrogram(tones, grid(0, 2, 10), SpectrogramSettings(range_db=40, pre_emphasis=True), peak=1.0)
    assert raised[5, [32, 64]] == pytest.approx([1, 1 - 14 / 40], abs=0.01)
    pulses = (np.arange(32_000) % 128 == 0).astype(np.float32)  # harmonics of 125 Hz
    narrow, wide = (spectra_db(pulses, np.array([1.024]), SpectrogramSettings(span))[0] for span in (0.032, 0.005))
    assert narrow[32] - narrow[34] > 30
    assert wide[32] == pytest.approx(wide[34], abs=0.1)
