"""Files made by other programs, against the results that come with them."""

import numpy as np
import pytest

from engine.audio.decode import decode
from engine.domain.errors import BadInput
from engine.domain.recording import RATE, Layout
from engine.speech.marks import find_marks
from engine.speech.recurrence import landmarks
from tests.support.audio_files import shared_audio

AS_PLAIN = {
    **dict.fromkeys(["alaw.wav", "GSM49.WAV", "adpcm.wav", "ulaw.sph", "voice-note.oga", "vbr-no-index.mp3"], ""),
    **dict.fromkeys(["screen-recording.mp4", "silence-frames.amr"], ""),
    **dict.fromkeys(["really-mp4.ogg", "wechat-silk.amr"], "misleading"),
    **dict.fromkeys(["pbx.ulaw", "pbx.sln", "pbx.gsm", "pbx.g722", "recorder.vox"], "assumed"),
    "unfinished-header.wav": "length of zero",
    "inverted-stereo.wav": "inverted",
    "dead-channel.wav": "dead",
}


@pytest.fixture
def formats(shared):
    return shared / "data" / "formats"


@pytest.mark.parametrize(("name", "remark"), AS_PLAIN.items())
def test_each_format_holds_the_plain_recording(formats, name, remark):
    recording = decode(formats / name)
    (samples,), (marks,) = recording.channels, find_marks(recording)
    found, _ = shared_audio(landmarks(samples), landmarks(decode(formats / "plain.wav").channels[0]))
    assert recording.duration_s == pytest.approx(12, abs=0.3)
    assert np.ravel(found.ranges) == pytest.approx([0, 4, 8, 12], abs=0.6)
    assert samples[5 * RATE : 7 * RATE].std() < samples.std() / 10
    assert not marks.unusable
    assert [remark in note for note in recording.notes] == [True] * bool(remark)


@pytest.mark.parametrize(("name", "seconds"), [("prompt.g729", 10.89), ("cut-short.wav", 10), ("silence.wav", 5)])
def test_the_length_is_that_of_the_samples(formats, name, seconds):
    assert decode(formats / name).duration_s == pytest.approx(seconds)


def test_a_header_alone_is_refused(formats):
    with pytest.raises(BadInput, match="holds no audio"):
        decode(formats / "header-only.wav")


def test_real_two_channel_calls_are_separate_parties_with_nothing_marked(shared, formats):
    paths = [formats / "one-party-per-channel.wav", *(shared / "data" / "real-calls" / "stereo").glob("*.wav")]
    assert len(paths) == 7
    for recording in map(decode, paths):
        assert recording.layout == Layout.SEPARATE
        assert [bool(marks.unusable) for marks in find_marks(recording)] == [False, False]


def test_each_leak_is_marked_while_the_other_party_speaks(formats):
    first, second = find_marks(decode(formats / "echo-leak.wav"))
    assert np.ravel(first.leak.ranges) == pytest.approx([5.2, 10.4, 15.7, 21], abs=0.3)
    assert np.ravel(second.leak.lasting(0.3).ranges) == pytest.approx([0, 5.2, 10.4, 15.7], abs=0.3)


def test_ringing_keys_and_music_are_marked_and_the_speech_after_them_is_not(formats):
    (marks,) = find_marks(decode(formats / "ring-keys-music-speech.wav"))
    assert np.ravel(marks.tones.ranges) == pytest.approx([0, 1, 4, 5, 8, 10], abs=0.1)
    assert np.ravel(marks.music.ranges) == pytest.approx([10, 20], abs=0.1)
