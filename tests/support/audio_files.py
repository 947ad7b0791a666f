"""Small audio files of every kind that intake reads, made by other programs' encoders from a synthetic talker."""

import io

import av
import numpy as np
import pysilk
import soundfile
import soxr
from pysilk.backends.cffi import ffi, lib

from engine.audio.decode import decode
from engine.domain.recording import RATE
from engine.domain.spans import Spans
from engine.speech.recurrence import RecurrenceIndex


def talker(seconds=3.0, pitch_hz=120, seed=0):
    """Syllables of a gliding, harmonic sound in the telephone band, at `RATE`. It never repeats itself."""
    rng = np.random.default_rng(seed)
    time = np.arange(round(seconds * RATE)) / RATE
    knots = np.arange(0, seconds + 0.2, 0.12)

    def wander(low, high):
        return np.interp(time, knots, rng.uniform(low, high, len(knots)))

    phase = 2 * np.pi * np.cumsum(pitch_hz * wander(0.8, 1.25)) / RATE
    sound = sum(np.sin(k * phase) * wander(0.2, 1) / k for k in range(2, 2400 // pitch_hz))
    return (0.3 * sound * wander(0.15, 1) ** 1.5).astype(np.float32)


def during(samples, *spans):
    """The samples, silent outside the spans."""
    kept = np.zeros_like(samples)
    for start, end in spans:
        part = slice(round(start * RATE), round(end * RATE))
        kept[part] = samples[part]
    return kept


def likeness(decoded, original, start_s=0.0, end_s=None, slack_s=0.01):
    """The best correlation of a stretch of the original with the decoded samples within `slack_s` of its time."""
    start, slack = round(start_s * RATE), round(slack_s * RATE)
    part = original[start : None if end_s is None else round(end_s * RATE)]
    near = np.pad(decoded, (slack, slack + len(original)))[start : start + len(part) + 2 * slack]
    size = 2 * len(near)
    products = np.fft.irfft(np.fft.rfft(near, size) * np.fft.rfft(part, size).conj())[: 2 * slack + 1]
    lag = products.argmax()
    return products[lag] / (np.linalg.norm(part) * np.linalg.norm(near[lag : lag + len(part)]) + 1e-12)


def sndfile(samples, format="WAV", subtype="PCM_16", rate=8000, **options):
    """Written by libsndfile, which shares no code with FFmpeg. Channels are columns."""
    buffer = io.BytesIO()
    resampled = samples if rate == RATE else soxr.resample(np.ascontiguousarray(samples), RATE, rate)
    soundfile.write(buffer, resampled, rate, subtype, format=format, **options)
    return buffer.getvalue()


def ffmpeg(samples, format, codec, rate=16_000, *, more=(), keep=None, bit_rate=None, options=None):
    """`more` are further streams. `keep(seconds)` says which packets are written."""
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=format, container_options={"fflags": "bitexact", **(options or {})}) as container:
        tracks = [np.atleast_2d(track.T) for track in (samples, *more)]
        layouts = ["mono" if len(track) == 1 else "stereo" for track in tracks]
        streams = [container.add_stream(codec, rate=rate, layout=layout) for layout in layouts]
        for stream in streams:
            stream.bit_rate = bit_rate or 32_000
        for stream, track, layout in zip(streams, tracks, layouts, strict=True):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(track, np.float32), "fltp", layout)
            frame.sample_rate, frame.pts = RATE, 0
            for packet in stream.encode(frame) + stream.encode(None):
                if keep is None or keep(float(packet.pts * packet.time_base)):
                    container.mux(packet)
    return buffer.getvalue()


def silk(samples, rate=24_000, **options):
    buffer = io.BytesIO()
    pysilk.encode(io.BytesIO(sndfile(samples, "RAW", "PCM_16", rate)), buffer, rate, 24_000, **options)
    return buffer.getvalue()


def silk_in_long_packets(samples, packet_ms=60):
    """From the SDK itself, since pysilk writes only packets of one frame."""
    size, length = ffi.new("int32_t *"), ffi.new("int16_t *")
    lib.SKP_Silk_SDK_Get_Encoder_Size(size)
    state, packet = ffi.new("char[]", size[0]), ffi.new("uint8_t[]", 1024)
    control = ffi.new("SKP_SILK_SDK_EncControlStruct *")
    lib.SKP_Silk_SDK_InitEncoder(state, control)
    control.API_sampleRate = control.maxInternalSampleRate = RATE
    control.packetSize, control.bitRate = packet_ms * RATE // 1000, 24_000
    data = b"#!SILK_V3"
    for part in (samples * 32_767).astype(np.int16).reshape(-1, control.packetSize):
        length[0] = len(packet)
        lib.SKP_Silk_SDK_Encode(state, control, ffi.from_buffer("int16_t[]", part), len(part), packet, length)
        data += length[0].to_bytes(2, "little") + ffi.buffer(packet, length[0])[:]
    return data


def amr(frames, wide=False):
    """An AMR file from letters: s for speech, c for comfort noise, n for no data, b for speech flagged as bad.

    There is no encoder to hand, so the speech is random bits, which decode to a noise. Sizes are RFC 4867's.
    """
    rng = np.random.default_rng(0)
    speech, comfort = (17, 9) if wide else (31, 8)
    mode = 0 if wide else 7
    kinds = {"s": (mode, 1, speech), "b": (mode, 0, speech), "c": (comfort, 1, 5), "n": (15, 1, 0)}
    body = b"".join(bytes([kind << 3 | good << 2]) + rng.bytes(size) for kind, good, size in map(kinds.get, frames))
    return (b"#!AMR-WB\n" if wide else b"#!AMR\n") + body


def remuxed(data, format):
    """The same packets in another container."""
    buffer = io.BytesIO()
    with av.open(io.BytesIO(data)) as source, av.open(buffer, "w", format=format) as target:
        stream = target.add_stream_from_template(source.streams.audio[0], opaque=True)
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                target.mux(packet)
    return buffer.getvalue()


WITH_HEADERS = {
    "pcm.wav": lambda x: sndfile(x),
    "u8.wav": lambda x: sndfile(x, subtype="PCM_U8", rate=11_025),
    "24-bit.wav": lambda x: sndfile(x, "WAVEX", "PCM_24", 44_100),
    "big-endian.wav": lambda x: sndfile(x, endian="BIG"),
    "float.wav": lambda x: sndfile(x, subtype="FLOAT"),
    "double.wav": lambda x: sndfile(x, subtype="DOUBLE"),
    "64-bit.wav": lambda x: ffmpeg(x, "wav", "pcm_s64le", 8000),
    "alaw.wav": lambda x: sndfile(x, subtype="ALAW"),
    "gsm.WAV": lambda x: sndfile(x, subtype="GSM610"),
    "ima.wav": lambda x: sndfile(x, subtype="IMA_ADPCM"),
    "ms-adpcm.wav": lambda x: sndfile(x, subtype="MS_ADPCM"),
    "g722.wav": lambda x: ffmpeg(x, "wav", "g722"),
    "rf64.wav": lambda x: sndfile(x, "RF64"),
    "pcm.w64": lambda x: sndfile(x, "W64"),
    "pcm.aiff": lambda x: sndfile(x, "AIFF"),
    "ulaw.au": lambda x: sndfile(x, "AU", "ULAW"),
    "ulaw.sph": lambda x: sndfile(x, "NIST", "ULAW"),
    "pcm.caf": lambda x: sndfile(x, "CAF"),
    "pcm.sf": lambda x: sndfile(x, "IRCAM"),
    "lossless.flac": lambda x: sndfile(x, "FLAC"),
    "lossless.wv": lambda x: ffmpeg(x, "wv", "wavpack", 8000),
    "alac.m4a": lambda x: ffmpeg(x, "ipod", "alac", 8000),
    "vorbis.ogg": lambda x: sndfile(x, "OGG", "VORBIS", 44_100),
    "opus.oga": lambda x: ffmpeg(x, "ogg", "libopus", 48_000),
    "opus.webm": lambda x: ffmpeg(x, "webm", "libopus", 48_000),
    "lame.mp3": lambda x: ffmpeg(x, "mp3", "libmp3lame"),
    "bare.mp3": lambda x: ffmpeg(x, "mp3", "libmp3lame", 44_100, options={"write_xing": "0", "id3v2_version": "0"}),
    "aac.m4a": lambda x: ffmpeg(x, "ipod", "aac", 44_100),
    "adts.aac": lambda x: ffmpeg(x, "adts", "aac", 44_100),
    "mp2.ts": lambda x: ffmpeg(x, "mpegts", "mp2", 24_000),
    "dolby.ac3": lambda x: ffmpeg(x, "ac3", "ac3", 48_000, bit_rate=64_000),
    "wma.wma": lambda x: ffmpeg(x, "asf", "wmav2", 44_100),
    "mp3.avi": lambda x: ffmpeg(x, "avi", "libmp3lame", 44_100),
    "aac.flv": lambda x: ffmpeg(x, "flv", "aac", 44_100),
    "wechat.silk": lambda x: silk(x),
    "skype.silk": lambda x: silk(x, 8000, tencent=False) + b"\xff\xff",
}

HEADERLESS = {
    "call.ulaw": ("ulaw", lambda x: sndfile(x, "RAW", "ULAW")),
    "call.AL": ("alaw", lambda x: sndfile(x, "RAW", "ALAW")),
    "call.sln": ("sln", lambda x: sndfile(x, "RAW", "PCM_16")),
    "call.sln16": ("sln16", lambda x: sndfile(x, "RAW", "PCM_16", 16_000)),
    "call.sln44": ("sln44", lambda x: sndfile(x, "RAW", "PCM_16", 44_100)),
    "call.u8": ("u8", lambda x: sndfile(x, "RAW", "PCM_U8")),
    "call.s8": ("s8", lambda x: sndfile(x, "RAW", "PCM_S8")),
    "call.gsm": ("gsm", lambda x: sndfile(x, "RAW", "GSM610")),
    "call.vox": ("vox", lambda x: sndfile(x, "RAW", "VOX_ADPCM")),
    "call.g722": ("g722", lambda x: ffmpeg(x, "g722", "g722")),
    "call.g723": ("g723", lambda x: ffmpeg(x, "g723_1", "g723_1", 8000, bit_rate=6300)),
    "call.g726": ("g726be-32", lambda x: ffmpeg(x, "g726", "g726", 8000)),
    "call.g726-24": ("g726-24", lambda x: ffmpeg(x, "g726le", "g726le", 8000, bit_rate=24_000)),
    "call.g726-32": ("g726-32", lambda x: ffmpeg(x, "g726le", "g726le", 8000)),
}


def decoded(folder, name, data, **options):
    (folder / name).write_bytes(data)
    return decode(folder / name, **options)


def overwritten(data, share, filler):
    """The file with `filler` written over it, that share of the way through."""
    at = round(len(data) * share)
    return data[:at] + filler + data[at + len(filler) :]


def mutated(data, rng):
    """A copy with one kind of harm that disks, transfers and editors do. Half of the harm falls on the header."""
    data = bytearray(data)
    reach = len(data) if rng.random() < 0.5 else min(len(data), 96)
    at, size = rng.integers(reach), int(2 ** rng.uniform(0, 11))
    match rng.integers(7):
        case 0:
            del data[at:]
        case 1:
            del data[at : at + size]
        case 2:
            data[at:at] = rng.bytes(size)
        case 3:
            data[at : at + size] = rng.bytes(size)
        case 4:
            data[at : at + size] = bytes(size)
        case 5:
            data[at : at + 4] = [b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\x7f\xff\xff\xff", b"\1\0\0\0"][size % 4]
        case _:
            for place in rng.integers(reach, size=1 + size // 32):
                data[place] ^= 1 << rng.integers(8)
    return bytes(data)


def shared_audio(first, second):
    """Where in each of two sets of landmarks the same audio is. Both are empty when the two are unrelated."""
    return RecurrenceIndex([second]).matches(first).get(0, (Spans(), Spans()))
