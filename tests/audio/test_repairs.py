import io

import numpy as np
import pytest
import soundfile
import soxr

from engine.audio.decode import decode, decode_repaired
from engine.domain.errors import BadInput, VoxcaseError
from engine.domain.recording import RATE
from engine.domain.repairs import Repair, Repairs
from tests.support.audio_files import HEADERLESS, decoded, during, likeness, silk, sndfile, talker

LEFT, RIGHT = during(talker(4), (0, 2)), during(talker(4, 190, seed=1), (2, 4))
BOTH = np.column_stack([LEFT, RIGHT])
VOICE = talker(4)


def repaired(folder, name, data, *repairs):
    (folder / name).write_bytes(data)
    return decode_repaired(folder / name, name, Repairs(repairs))


def played(samples, speed):
    return soxr.resample(samples, RATE * speed, RATE)


def assert_holds(recording, *originals, least=0.97):
    assert len(recording.channels) == len(originals)
    for samples, original in zip(recording.channels, originals, strict=True):
        assert likeness(samples, original) > least


@pytest.mark.parametrize("write", [sndfile, silk, lambda x: sndfile(x, "FLAC", rate=44_100)])
@pytest.mark.parametrize("too_fast", [0.8, 1.38])
def test_a_wrong_speed_is_corrected_and_noted(tmp_path, write, too_fast):
    recording = repaired(tmp_path, "call", write(played(VOICE, too_fast)), Repair(speed=1 / too_fast))
    assert recording.duration_s == pytest.approx(4, abs=0.03)
    assert likeness(recording.channels[0], VOICE, slack_s=0.02) > 0.8
    assert f"Repaired by the user: played at {1 / too_fast:g} times its speed." in recording.notes[-1]


def test_a_header_s_wrong_rate_is_corrected_without_losing_the_top_of_the_band(tmp_path):
    soundfile.write(buffer := io.BytesIO(), soxr.resample(VOICE, RATE, 8000), 48_000, format="WAV")
    assert_holds(repaired(tmp_path, "call.wav", buffer.getvalue(), Repair(rate=8000)), VOICE, least=0.999)


def test_one_channel_s_speed_is_corrected_and_the_other_is_left_alone(tmp_path):
    fast = np.column_stack([LEFT, np.r_[played(RIGHT, 2), np.zeros(2 * RATE, np.float32)]])
    recording = repaired(tmp_path, "call.wav", sndfile(fast, rate=RATE), Repair(speed=0.5, channel=2))
    assert_holds(recording, LEFT, RIGHT)
    assert "channel 2 played at 0.5 times its speed" in recording.notes[-1]


def test_one_channel_s_law_is_corrected_against_its_header(tmp_path):
    data = bytearray(sndfile(BOTH, subtype="ULAW"))
    data[data.index(b"data") + 9 :: 2] = sndfile(RIGHT, "RAW", "ALAW")
    assert likeness(repaired(tmp_path, "call.wav", data).channels[1], RIGHT) < 0.9
    assert_holds(repaired(tmp_path, "call.wav", data, Repair("alaw", channel=2)), LEFT, RIGHT, least=0.999)


def test_damage_keeps_its_place_in_the_speech_at_another_speed(tmp_path):
    data = bytearray(sndfile(VOICE, "RAW", "GSM610"))
    data[33 * 50 : 33 * 75] = bytes(33 * 25)
    assert repaired(tmp_path, "call.gsm", data, Repair(speed=0.5)).damaged.ranges == ((2, 3),)


@pytest.mark.parametrize(("coding", "subtype", "rate"), [("sln", "PCM_16", 8000), ("alaw", "ALAW", 11_025)])
def test_bare_samples_take_any_rate_and_channel_count(tmp_path, coding, subtype, rate):
    recording = decoded(tmp_path, "call.raw", sndfile(BOTH, "RAW", subtype, rate), coding=Repair(coding, rate, 2))
    assert_holds(recording, LEFT, RIGHT)
    assert (recording.source.rate, recording.source.channels) == (rate, 2)
    assert f"at {rate} Hz with 2 channels" in recording.notes[0]


@pytest.mark.parametrize(("name", "unit"), [("call.gsm", 33), ("call.g722", 1), ("call.vox", 0), ("call.g726", 0)])
def test_coded_channels_are_interleaved_by_the_frame_or_by_the_sample(tmp_path, name, unit):
    sides = [HEADERLESS[name][1](samples) for samples in (LEFT, RIGHT)]
    left, right = (np.frombuffer(side, np.uint8) for side in sides)
    if unit:
        data = np.hstack([left.reshape(-1, unit), right.reshape(-1, unit)])
    else:
        data = np.column_stack([left & 0xF0 | right >> 4, left << 4 | right & 0x0F])
    both = decoded(tmp_path, name, data.tobytes(), coding=Repair(channels=2))
    for samples, side in zip(both.channels, sides, strict=True):
        assert np.array_equal(samples, decoded(tmp_path, name, side).channels[0])


@pytest.mark.parametrize(("coding", "frame_ms", "frame_bytes"), [(None, 30, 50), ("ilbc20", 20, 38)])
def test_bare_ilbc_gives_the_samples_of_its_storage_format(tmp_path, coding, frame_ms, frame_bytes):
    frames = np.random.default_rng(0).integers(256, size=(100, frame_bytes), dtype=np.uint8)
    frames[:, -1] &= 0xFE  # the last bit would mark a frame as empty
    bare = decoded(tmp_path, "call.ilbc", frames.tobytes(), coding=coding)
    stored = decoded(tmp_path, "call.lbc", b"#!iLBC%d\n" % frame_ms + frames.tobytes())
    assert bare.duration_s == frame_ms / 10
    assert bare.channels[0].any()
    assert np.array_equal(bare.channels[0], stored.channels[0])


@pytest.mark.parametrize(("name", "subtype"), [("call.ulaw", "ALAW"), ("call.al", "ULAW")])
def test_the_samples_outrank_a_name_that_gives_the_wrong_law(tmp_path, name, subtype):
    recording = decoded(tmp_path, name, sndfile(VOICE, "RAW", subtype))
    assert_holds(recording, VOICE, least=0.999)
    assert "The name is misleading" in recording.notes[0]
    assert_holds(decode_repaired(tmp_path / name, name, recording.repairs), VOICE, least=0.999)


def test_an_original_that_was_stored_under_the_wrong_law_is_read_as_it_was(tmp_path):
    assert repaired(tmp_path, "call.ulaw", sndfile(VOICE, "RAW", "ALAW")).source.codec == "ulaw"


def test_at_import_a_header_outranks_everything_but_the_speed(tmp_path):
    recording = decoded(tmp_path, "call.wav", sndfile(VOICE), coding=Repair("alaw", 11_025, 2, speed=0.5))
    assert (recording.duration_s, recording.repairs) == (8, Repairs((Repair(speed=0.5),)))
    assert "was not used" in recording.notes[0]


@pytest.mark.parametrize(
    ("repair", "cause"),
    [
        (Repair(speed=2, channel=3), "no channel 3, only 2"),
        (Repair("gsm"), "can be read only as sln, s16be"),
        (Repair(channels=4), "header states its channels"),
        (Repair(rate=5), "sample rate is 5 Hz"),
    ],
)
def test_a_repair_that_cannot_hold_is_refused_with_its_cause(tmp_path, repair, cause):
    with pytest.raises(BadInput, match=rf"^call\.wav: .*{cause}"):
        repaired(tmp_path, "call.wav", sndfile(BOTH), repair)


@pytest.mark.parametrize("speed", [0, -1, 11, float("nan")])
def test_a_speed_that_makes_no_sense_is_refused(speed):
    with pytest.raises(VoxcaseError, match="speed must be"):
        Repair(speed=speed)


def test_a_repair_that_would_pass_the_limit_of_length_is_refused(tmp_path):
    with (tmp_path / "call.ulaw").open("wb") as file:
        file.truncate(3 * 3600 * 8000)
    with pytest.raises(BadInput, match="longer than 24 hours"):
        decode(tmp_path / "call.ulaw", coding=Repair(speed=0.1))


@pytest.mark.parametrize(
    ("head", "named"),
    [
        (b"\x06dss", "Grundig DSS.*DigtaSoft"),
        (b"\x07ds2", "DSS Pro"),
        (b"NIST_1A\n   1024\nsample_coding -s27 ulaw,embedded-shorten-v2.00\nend_head\n", "Shorten.*sph2pipe"),
    ],
)
def test_what_cannot_be_decoded_is_refused_by_name_with_the_way_out(tmp_path, head, named):
    with pytest.raises(BadInput, match=named):
        decoded(tmp_path, "call", head.ljust(4096))
