import io
import wave

import numpy as np
import pytest

from engine.audio.decode import decode
from engine.audio.headerless import CODINGS
from engine.audio.wav import wav_bytes
from engine.domain.errors import BadInput
from engine.domain.recording import RATE, Layout
from tests.support.audio_files import (
    HEADERLESS,
    WITH_HEADERS,
    amr,
    decoded,
    ffmpeg,
    likeness,
    remuxed,
    silk,
    silk_in_long_packets,
    sndfile,
    talker,
)

VOICE = talker()


def assert_is_the_voice(recording):
    """Encoders add up to 0.1 s in front, and fill their last frame."""
    assert recording.duration_s == pytest.approx(3, abs=0.25)
    assert likeness(recording.channels[0], VOICE, 0.2, 2.8, slack_s=0.1) > 0.8
    assert recording.channels[0].std() == pytest.approx(VOICE.std(), rel=0.25)
    assert recording.channels[0].dtype == np.float32
    assert not recording.damaged


@pytest.mark.parametrize("name", WITH_HEADERS)
def test_a_sound_file_opens_without_remark(tmp_path, name):
    recording = decoded(tmp_path, name, WITH_HEADERS[name](VOICE))
    assert_is_the_voice(recording)
    assert (recording.notes, recording.layout, recording.source.assumed) == ((), Layout.MONO, False)


@pytest.mark.parametrize("name", WITH_HEADERS)
def test_the_content_decides_and_a_misleading_name_is_noted(tmp_path, name):
    recording = decoded(tmp_path, "call.amr", WITH_HEADERS[name](VOICE))
    assert_is_the_voice(recording)
    assert "misleading" in recording.notes[0]


@pytest.mark.parametrize("name", ["gsm.WAV", "bare.mp3", "wechat.silk"])
def test_a_header_outranks_a_name_that_implies_none(tmp_path, name):
    recording = decoded(tmp_path, "call.gsm", WITH_HEADERS[name](VOICE))
    assert_is_the_voice(recording)
    assert not recording.source.assumed


@pytest.mark.parametrize("name", ["no suffix", "звонок 电话.wav", "pipe:0", "call.2024", "a%03d.wav"])
def test_any_name_will_do(tmp_path, name):
    assert decoded(tmp_path, name, sndfile(VOICE)).notes == ()


@pytest.mark.parametrize("rate", [4000, 6000, 11_025, 16_000, 37_800, 192_000])
def test_any_rate_keeps_its_length_and_time(tmp_path, rate):
    recording = decoded(tmp_path, "a.wav", sndfile(VOICE, rate=rate))
    assert (recording.source.rate, recording.duration_s) == (rate, 3)
    assert likeness(recording.channels[0], VOICE, slack_s=0) > 0.95


@pytest.mark.parametrize("name", HEADERLESS)
def test_bare_samples_are_read_as_their_name_implies(tmp_path, name):
    coding, encode = HEADERLESS[name]
    recording = decoded(tmp_path, name, encode(VOICE))
    assert_is_the_voice(recording)
    assert (recording.source.codec, recording.source.assumed) == (coding, True)
    assert "assumed" in recording.notes[0]


def test_an_assumed_coding_can_be_changed(tmp_path):
    assert_is_the_voice(decoded(tmp_path, "call.ulaw", sndfile(VOICE, "RAW", "ALAW"), coding="alaw"))
    assert_is_the_voice(decoded(tmp_path, "call.dat", sndfile(VOICE, "RAW", "VOX_ADPCM", 6000), coding="vox6"))
    assert_is_the_voice(decoded(tmp_path, "call.dat", sndfile(VOICE, "RAW", endian="BIG"), coding="s16be"))
    assert_is_the_voice(decoded(tmp_path, "call.dat", sndfile(VOICE, subtype="GSM610")[60:], coding="gsm-ms"))


@pytest.mark.parametrize("coding", [key for key in CODINGS if key not in ("gsm", "g723")])
def test_every_coding_takes_its_length_from_its_bit_rate(tmp_path, coding):
    data = np.random.default_rng(0).bytes(-(-3 * CODINGS[coding].bits_per_s // 8))  # whole frames in each
    assert decoded(tmp_path, "call.dat", data, coding=coding).duration_s == pytest.approx(3, abs=0.01)


def test_a_coding_does_not_override_a_header(tmp_path):
    recording = decoded(tmp_path, "call.wav", sndfile(VOICE), coding="alaw")
    assert_is_the_voice(recording)
    assert "was not used" in recording.notes[0]


def test_an_unknown_coding_is_refused_with_the_choices(tmp_path):
    with pytest.raises(BadInput, match=r"no coding “g711”.*ulaw, alaw"):
        decoded(tmp_path, "call.dat", bytes(800), coding="g711")


def test_a_stored_copy_is_read_under_its_original_name(tmp_path):
    (tmp_path / "3f9a").write_bytes(sndfile(VOICE, "RAW", "ULAW"))
    assert_is_the_voice(decode(tmp_path / "3f9a", name="call.ulaw"))
    with pytest.raises(BadInput, match=r"^call\.dat: .*give its coding"):
        decode(tmp_path / "3f9a", name="call.dat")


def test_bare_gsm_is_recognised_under_any_name(tmp_path):
    assert_is_the_voice(decoded(tmp_path, "call.wav", sndfile(VOICE, "RAW", "GSM610")))


def test_a_format_that_ffmpeg_knows_only_by_name_opens_as_assumed(tmp_path):
    recording = decoded(tmp_path, "headset.aptx", ffmpeg(np.c_[VOICE, VOICE], "aptx", "aptx", 48_000))
    assert_is_the_voice(recording)
    assert recording.source.assumed


def test_a_pause_in_a_law_is_not_taken_for_gsm(tmp_path):
    recording = decoded(tmp_path, "call.alaw", b"\xd5" * 16_000 + sndfile(VOICE, "RAW", "ALAW"))
    assert likeness(recording.channels[0][2 * RATE :], VOICE) > 0.99


def test_an_mp3_opens_behind_a_large_picture(tmp_path):
    size = 3 << 20
    tag = b"ID3\3\0\0" + bytes(size >> shift & 127 for shift in (21, 14, 7, 0)) + bytes(size)
    assert_is_the_voice(decoded(tmp_path, "call.dat", tag + WITH_HEADERS["bare.mp3"](VOICE)))


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("container", ["amr", "3gp"])
def test_amr_pauses_keep_their_length_and_are_not_damage(tmp_path, wide, container):
    data = amr("s" * 50 + "cnnnnnnnnn" * 10 + "s" * 50, wide)
    recording = decoded(tmp_path, f"a.{container}", data if container == "amr" else remuxed(data, container))
    (samples,) = recording.channels
    assert recording.duration_s == pytest.approx(4)
    assert np.abs(samples[round(1.1 * RATE) : round(2.9 * RATE)]).max() < 1e-4 < samples[3 * RATE :].std()
    assert not recording.damaged


def test_silk_packets_of_several_frames_keep_their_length(tmp_path):
    assert_is_the_voice(decoded(tmp_path, "a.silk", silk_in_long_packets(VOICE)))


def test_silk_pauses_that_were_not_sent_keep_their_length(tmp_path):
    recording = decoded(tmp_path, "a.silk", silk(np.r_[VOICE, 0 * VOICE, VOICE], use_dtx=True))
    assert likeness(recording.channels[0][6 * RATE :], VOICE, 0.2, 2.8) > 0.8
    assert not recording.damaged


def test_floats_at_the_scale_of_integers_are_turned_down(tmp_path):
    recording = decoded(tmp_path, "a.wav", sndfile(VOICE * 32_768, subtype="FLOAT"))
    assert np.abs(recording.channels[0]).max() <= 1
    assert likeness(recording.channels[0], VOICE) > 0.99
    assert "turned down" in recording.notes[0]


def test_recordings_joined_together_keep_their_times(tmp_path):
    second = talker(seed=1)
    data = ffmpeg(VOICE, "adts", "aac", 16_000) + ffmpeg(np.c_[second, second], "adts", "aac", 32_000)
    recording = decoded(tmp_path, "a.aac", data)
    assert likeness(recording.channels[0][3 * RATE :], second, 0.2, 2.7, slack_s=0.2) > 0.9
    assert "format changes" in recording.notes[0]


def test_exported_samples_are_a_wav_that_python_reads():
    with wave.open(io.BytesIO(wav_bytes(np.float32([0, 0.5, -1, 3])))) as file:
        assert (file.getframerate(), file.getnchannels()) == (16_000, 1)
        assert np.frombuffer(file.readframes(9), "<i2").tolist() == [0, 16_384, -32_768, 32_767]
