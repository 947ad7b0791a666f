import numpy as np
import pytest

from engine.domain.recording import RATE, Layout
from tests.support.audio_files import decoded, during, ffmpeg, likeness, sndfile, talker

FIRST = during(talker(8), (0, 2), (4.2, 6))
SECOND = during(talker(8, 190, seed=1), (2.2, 4), (6.2, 8))
BOTH = FIRST + SECOND


def hiss(level, seed=0):
    return np.random.default_rng(seed).normal(0, level, len(BOTH)).astype(np.float32)


def opened(folder, *channels):
    return decoded(folder, "a.wav", sndfile(np.stack(channels, axis=1), subtype="ULAW"))


@pytest.mark.parametrize(
    ("channels", "layout"),
    [
        ((BOTH, BOTH), Layout.SAME),
        ((BOTH / 5, BOTH), Layout.SAME),
        ((BOTH + hiss(0.002), np.roll(BOTH, 40) / 2 + hiss(0.002, 1)), Layout.SAME),
        ((BOTH,) * 9, Layout.SAME),
        ((BOTH, -BOTH), Layout.INVERTED),
        ((0 * BOTH, BOTH), Layout.ONE_LIVE),
        ((BOTH, hiss(0.002)), Layout.ONE_LIVE),
    ],
    ids=["copy", "panned", "two microphones", "nine copies", "inverted", "silent", "hiss"],
)
def test_one_sound_is_analysed_once_and_unmixed(tmp_path, channels, layout):
    recording = opened(tmp_path, *channels)
    (samples,) = recording.channels
    assert (recording.layout, recording.source.channels) == (layout, len(channels))
    assert likeness(samples, BOTH, slack_s=0) > 0.98
    assert "left out" in recording.notes[0]


@pytest.mark.parametrize(
    "channels",
    [
        (FIRST, SECOND),
        (FIRST, SECOND / 30),
        (FIRST + np.roll(SECOND, 2000) / 10, SECOND + np.roll(FIRST, 2000) / 10),
        (FIRST + SECOND / 10, SECOND + FIRST / 10),
        (talker(8), talker(8, 190, seed=1)),
        (BOTH, during(talker(8, 150, seed=2), (3, 3.6))),
    ],
    ids=["turns", "one faint", "echo", "crosstalk", "both at once", "one word"],
)
def test_parties_keep_their_own_channels_in_order(tmp_path, channels):
    recording = opened(tmp_path, *channels)
    assert recording.layout == Layout.SEPARATE
    assert all(likeness(found, sent) > 0.95 for found, sent in zip(recording.channels, channels, strict=True))


def test_two_parties_are_found_among_copies_and_dead_channels(tmp_path):
    recording = opened(tmp_path, FIRST, 0 * FIRST, FIRST, SECOND)
    assert (recording.layout, len(recording.channels), len(recording.notes)) == (Layout.SEPARATE, 2, 2)


def test_a_party_on_a_second_stream_is_a_channel(tmp_path):
    recording = decoded(tmp_path, "a.mka", ffmpeg(FIRST, "matroska", "flac", more=[SECOND]))
    assert recording.layout == Layout.SEPARATE
    assert likeness(recording.channels[1], SECOND, slack_s=0) > 0.99


@pytest.mark.parametrize("length", [2, 100, 2 * RATE])
def test_silent_and_tiny_stereo_files_open(tmp_path, length):
    assert len(opened(tmp_path, np.zeros(length), np.zeros(length)).channels) == 1
    assert len(opened(tmp_path, BOTH[:length], BOTH[:length]).channels) == 1
