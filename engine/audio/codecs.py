"""Round trips through real telephone codecs, at 8 kHz."""

import io
from collections.abc import Callable
from functools import partial

import av
import numpy as np
import soundfile
import soxr

from engine.domain.arrays import Samples

PHONE_RATE = 8000


def _through_sndfile(subtype: str, samples: Samples) -> Samples:
    file = io.BytesIO()
    soundfile.write(file, samples, PHONE_RATE, subtype, format="WAV")
    file.seek(0)
    with soundfile.SoundFile(file) as coded:
        decoded: Samples = coded.read(len(samples), dtype="float32")
    return decoded


def _through_ffmpeg(encoder: str, container: str, bit_rate: int, samples: Samples) -> Samples:
    file = io.BytesIO()
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(encoder, rate=PHONE_RATE, layout="mono")
        assert isinstance(stream, av.AudioStream)
        stream.bit_rate = bit_rate
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = PHONE_RATE, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    file.seek(0)
    with av.open(file, "r", format=container) as coded:
        floats = av.AudioResampler(format="flt")
        frames = [converted for frame in coded.decode(audio=0) for converted in floats.resample(frame)]
    decoded = soxr.resample(np.hstack([frame.to_ndarray() for frame in frames])[0], frames[0].rate, PHONE_RATE)
    return np.pad(decoded, (0, len(samples)))[: len(samples)]


CODECS: dict[str, Callable[[Samples], Samples]] = {
    "none": np.copy,
    "alaw": partial(_through_sndfile, "ALAW"),
    "ulaw": partial(_through_sndfile, "ULAW"),
    "gsm": partial(_through_sndfile, "GSM610"),
    "adpcm": partial(_through_sndfile, "IMA_ADPCM"),
    "g726": partial(_through_ffmpeg, "g726", "wav", 24_000),
    "g723.1": partial(_through_ffmpeg, "g723_1", "g723_1", 6_300),
    "opus": partial(_through_ffmpeg, "libopus", "ogg", 8_000),
    "mp3": partial(_through_ffmpeg, "libmp3lame", "mp3", 16_000),
}
