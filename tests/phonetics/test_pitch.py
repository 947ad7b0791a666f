import numpy as np
import pytest

from engine.phonetics.pitch import pitch_hz

TIME = np.arange(32_000) / 16_000


@pytest.mark.parametrize("hz", [75, 110, 163, 240, 410])
def test_pitch_is_found_where_the_line_has_removed_the_fundamental(hz):
    partials = [k * hz for k in range(1, 60) if 300 < k * hz < 3400]
    samples = sum(np.sin(2 * np.pi * partial * TIME) * 30 / partial for partial in partials).astype(np.float32)
    assert pitch_hz(samples, np.linspace(0.1, 1.9, 20)) == pytest.approx(hz, rel=0.01)


@pytest.mark.parametrize("level", [0, 0.1])
def test_silence_and_noise_have_no_pitch(level):
    samples = np.random.default_rng(0).normal(0, level, 32_000).astype(np.float32)
    assert not pitch_hz(samples, np.linspace(0, 2, 100)).any()
