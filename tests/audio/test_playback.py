import numpy as np
import pytest

from engine.audio.playback import Playlist
from engine.domain.recording import Recording, SourceFormat
from engine.domain.spans import Spans

LEFT = np.arange(1, 11, dtype=np.float32) / 32768
RECORDING = Recording((LEFT, LEFT * 100), SourceFormat("wav", "pcm_s16le", 16_000, 2))


def samples(*ranges):
    return Spans((start / 16_000, end / 16_000) for start, end in ranges)


def read(playlist, first, count):
    return np.frombuffer(playlist.read(first, count), np.int16).tolist()


def test_each_channel_is_heard_only_in_its_own_ranges_and_silence_follows():
    playlist = Playlist(RECORDING, (samples((0, 3), (8, 99)), samples((2, 4))))
    assert read(playlist, 0, 8) == [1, 2, 303, 400, 9, 10, 0, 0]
    assert playlist.time_at(4) == 8 / 16_000


def test_a_loop_starts_again():
    assert read(Playlist(RECORDING, (samples((4, 7)), Spans()), loop=True), 2, 5) == [7, 5, 6, 7, 5]


@pytest.mark.parametrize("speed", [0.5, 0.75, 1.5, 2])
def test_another_speed_changes_the_length_and_keeps_the_pitch(speed):
    tone = np.sin(2 * np.pi * 220 * np.arange(32_000) / 16_000).astype(np.float32) / 2
    playlist = Playlist(Recording((tone,), RECORDING.source), (Spans([(0, 2)]),), speed=speed)
    heard = np.array(read(playlist, 0, 5000) + read(playlist, 5000, 10_000)) / 32768
    assert len(playlist) == int(32_000 / speed)
    assert playlist.time_at(8000) == pytest.approx(speed / 2)
    assert np.abs(np.fft.rfft(heard, 16_000)).argmax() == 220
    assert heard.std() == pytest.approx(tone.std(), rel=0.02)
