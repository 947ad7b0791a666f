import os
import socket

import av
import numpy as np
import pytest

from engine.audio import containers, limits
from engine.audio.decode import decode
from engine.audio.track import Track
from engine.domain.errors import BadInput
from tests.support.audio_files import WITH_HEADERS, decoded, sndfile, talker

VOICE = talker()
WAV = sndfile(VOICE)
PLAYLISTS = [
    "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:3,\n{}\n#EXT-X-ENDLIST\n",
    "ffconcat version 1.0\nfile '{}'\n",
    "[playlist]\nFile1={}\n",
]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("empty.wav", b"", "empty"),
        ("header.wav", sndfile(VOICE[:0], rate=16_000), "holds no audio"),
        ("header.amr", b"#!AMR\n", "holds no audio"),
        ("header.silk", b"\2#!SILK_V3", "holds no audio"),
        ("torn.wav", WAV[:20], "header is damaged"),
        ("unfinished.m4a", WITH_HEADERS["aac.m4a"](VOICE)[:5000], "index is missing"),
        ("codec.wav", WAV[:20] + b"\x34\x12" + WAV[22:], "codec 0x1234 in WAV"),
        ("dictation.wav", b"\3ds2" + bytes(2000), "DSS Pro"),
        ("call.evs", b"#!EVS_MC1.0\n" + bytes(2000), "EVS"),
        ("call.nmf", np.random.default_rng(0).bytes(9000), "NICE NMF"),
        ("call.ulaw", b"%PDF-1.7" + bytes(2000), "PDF"),
        ("call.mp3", b"<!DOCTYPE html><p>Sign in", "web page"),
        ("notes.wav", b"He rang twice on Monday.\n" * 99, "not in any audio format"),
        ("call.gsm", bytes(3300), "is not GSM"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, name, data, cause):
    with pytest.raises(BadInput, match=f"{name}: .*{cause}"):
        decoded(tmp_path, name, data)


def test_what_is_not_a_file_is_refused(tmp_path):
    with pytest.raises(BadInput, match="cannot be read"):
        decode(tmp_path / "missing.wav")
    with pytest.raises(BadInput, match="not an ordinary file"):
        decode(tmp_path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "call.wav")
    with pytest.raises(BadInput, match="not an ordinary file"):
        decode(tmp_path / "call.wav")


@pytest.mark.parametrize("playlist", PLAYLISTS)
def test_a_playlist_is_refused_as_one(tmp_path, playlist):
    with pytest.raises(BadInput, match="playlist"):
        decoded(tmp_path, "call.wav", playlist.format("other.wav").encode())


@pytest.mark.parametrize("playlist", PLAYLISTS[:2])
def test_a_playlist_that_is_not_recognised_still_opens_nothing(tmp_path, monkeypatch, playlist):
    monkeypatch.setattr("engine.audio.kinds.kind_of", lambda head: None)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.aac").write_bytes(WITH_HEADERS["adts.aac"](VOICE))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for target in ("other.aac", f"http://127.0.0.1:{server.getsockname()[1]}/other.aac"):
            with pytest.raises(BadInput):
                decoded(tmp_path, "call.m3u8", playlist.format(target).encode())
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.fixture
def limit_of_ten_seconds(monkeypatch):
    monkeypatch.setattr(limits, "LONGEST_H", 10 / 3600)


@pytest.mark.parametrize(
    "name", ["pcm.wav", "gsm.WAV", "lossless.flac", "aac.m4a", "adts.aac", "opus.oga", "lame.mp3", "wechat.silk"]
)
def test_too_long_a_recording_is_refused_before_it_is_decoded(tmp_path, monkeypatch, limit_of_ten_seconds, name):
    monkeypatch.setattr(Track, "add", lambda *_: pytest.fail("decoding began"))
    with pytest.raises(BadInput, match="longer than"):
        decoded(tmp_path, name, WITH_HEADERS[name](np.tile(VOICE, 4)))


def test_the_first_packets_and_the_size_are_enough_to_refuse(tmp_path, monkeypatch, limit_of_ten_seconds):
    monkeypatch.setattr(containers, "_SAMPLED_PACKETS", 20)
    monkeypatch.setattr(Track, "add", lambda *_: pytest.fail("decoding began"))
    with pytest.raises(BadInput, match="longer than"):
        decoded(tmp_path, "a.flac", sndfile(np.tile(VOICE, 20), "FLAC"))


def test_a_recording_that_understates_its_length_is_stopped_at_the_limit(tmp_path, monkeypatch, limit_of_ten_seconds):
    monkeypatch.setattr(containers, "_stated_s", lambda *_: 1.0)
    with pytest.raises(BadInput, match="longer than"):
        decoded(tmp_path, "a.wav", sndfile(np.tile(VOICE, 4)))


def test_bare_samples_of_over_a_day_are_refused_by_their_size(tmp_path):
    with (tmp_path / "call.g729").open("wb") as file:
        file.truncate(25 * 3600 * 1000)
    with pytest.raises(BadInput, match="longer than 24 hours"):
        decode(tmp_path / "call.g729")


def test_a_short_recording_that_claims_days_is_decoded(tmp_path):
    flac = sndfile(VOICE, "FLAC")
    recording = decoded(tmp_path, "a.flac", flac[:22] + b"\xff\xff\xff\xff" + flac[26:])  # STREAMINFO's sample count
    assert recording.duration_s == 3


def test_a_clock_that_jumps_by_hours_fills_no_memory(tmp_path):
    with av.open(tmp_path / "a.mka", "w", format="matroska") as container:
        stream = container.add_stream("pcm_s16le", rate=16_000, layout="mono")
        for hours in (0, 20):
            frame = av.AudioFrame.from_ndarray((VOICE[None] * 32_767).astype(np.int16), "s16", "mono")
            frame.sample_rate, frame.pts = 16_000, hours * 3600 * 16_000
            container.mux(stream.encode(frame))
    recording = decode(tmp_path / "a.mka")
    assert recording.duration_s == 6
    assert any("clock jumps" in note for note in recording.notes)


def test_absurd_rates_and_channel_counts_are_refused(tmp_path):
    with pytest.raises(BadInput, match="sample rate is 1 Hz"):
        decoded(tmp_path, "a.wav", WAV[:24] + (1).to_bytes(4, "little") + WAV[28:1000])
    with pytest.raises(BadInput, match="65 channels, and the limit is 64"):
        decoded(tmp_path, "a.wav", sndfile(np.zeros((800, 65), np.float32), rate=16_000))


def test_a_video_without_sound_is_refused(tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as container:
        stream = container.add_stream("mpeg4", rate=5, width=32, height=32)
        container.mux(stream.encode(av.VideoFrame(32, 32, "yuv420p")) + stream.encode(None))
    with pytest.raises(BadInput, match="holds no audio"):
        decode(tmp_path / "a.mp4")
