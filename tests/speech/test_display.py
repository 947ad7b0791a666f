import numpy as np
import pytest

from engine.speech.display import Outline, grid, pitch_hz, spectrogram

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
    levels = spectrogram(samples, grid(0, 2, 10), 4000, peak=1.0)
    assert levels.shape[1] == 129
    assert levels[5, [32, 64, 96]] == pytest.approx([1, 0, 0.5], abs=0.01)


@pytest.mark.parametrize("hz", [75, 110, 163, 240, 410])
def test_pitch_is_found_where_the_line_has_removed_the_fundamental(hz):
    partials = [k * hz for k in range(1, 60) if 300 < k * hz < 3400]
    samples = sum(np.sin(2 * np.pi * partial * TIME) * 30 / partial for partial in partials).astype(np.float32)
    times, pitches = pitch_hz(samples, np.linspace(0.1, 1.9, 20))
    assert len(times) == 20
    assert pitches == pytest.approx(hz, rel=0.01)


@pytest.mark.parametrize("level", [0, 0.1])
def test_silence_and_noise_have_no_pitch(level):
    samples = np.random.default_rng(0).normal(0, level, 32_000).astype(np.float32)
    assert len(pitch_hz(samples, grid(0, 2, 100))[0]) == 0
