import numpy as np
import pytest

from engine.domain.recording import RATE
from engine.domain.spans import Spans
from engine.speech.description import describe, pitch_figure, spectrum_figure


class Sound:
    def __init__(self, *channels):
        self.channels = [channel.astype(np.float32) for channel in channels]


def buzz(hz, seconds):
    time = np.arange(seconds * RATE) / RATE
    return sum(0.05 / number * np.sin(2 * np.pi * hz * number * time) for number in range(1, 12))


def whole(samples):
    return Sound(samples), (Spans([(0, len(samples) / RATE)]),)


def test_only_the_voices_own_speech_on_its_own_channel_is_described():
    turns = np.concatenate([buzz(120, 1), buzz(220, 3), buzz(120, 1)])
    voice = describe([(Sound(buzz(300, 5), turns), (Spans(), Spans([(0.1, 0.9), (4.1, 4.9)])))])
    assert [voice.pitch_quantile_hz(share) for share in (0, 1)] == pytest.approx([120, 120], abs=2)


def test_recordings_count_for_their_length_even_where_a_long_one_is_sampled():
    voice = describe([whole(buzz(100, 60)), whole(buzz(200, 20))])
    assert [voice.pitch_quantile_hz(share) for share in (0.73, 0.77)] == pytest.approx([100, 200], abs=2)


def test_the_spectrum_of_a_known_filter_is_recovered_at_any_loudness():
    noise = np.random.default_rng(0).normal(0, 0.05, 20 * RATE)
    smoothed = noise[1:] + noise[:-1]  # its gain is 2 cos(pi f / rate)
    loud, quiet = describe([whole(smoothed)]), describe([whole(smoothed / 100)])
    curve = spectrum_figure({"loud": loud, "quiet": quiet}).series[0]
    at_1_khz, at_6_khz = np.interp([1, 6], curve.x, curve.y)
    assert at_6_khz - at_1_khz == pytest.approx(20 * np.log10(np.cos(np.pi * 6 / 16) / np.cos(np.pi / 16)), abs=0.5)
    assert quiet.spectrum_db == pytest.approx(loud.spectrum_db, abs=0.01)


def test_a_pitch_is_drawn_at_its_tick_and_a_whisper_has_none():
    whisper = describe([whole(np.random.default_rng(0).normal(0, 0.05, RATE))])
    figure = pitch_figure({"voiced": describe([whole(buzz(150, 1))]), "whisper": whisper})
    voiced, empty = figure.series
    tick = {text: place for place, text in figure.x.ticks}["150"]
    assert np.interp(tick, voiced.x, voiced.y) == pytest.approx(100)
    assert whisper.pitch_quantile_hz(0.5) is None
    assert not empty.y.any()
