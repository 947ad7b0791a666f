"""Samples as a WAV file, for export and playback."""

import io
import wave

import numpy as np

from engine.domain.arrays import Samples
from engine.domain.recording import RATE


def wav_bytes(*channels: Samples) -> bytes:
    """Returns 16-bit PCM at `RATE`. Samples beyond full scale are clipped."""
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setnchannels(len(channels))
        file.setsampwidth(2)
        file.setframerate(RATE)
        file.writeframes(pcm16(np.column_stack(channels)))
    return buffer.getvalue()


def pcm16(samples: Samples) -> bytes:
    return np.rint(samples * 32768.0).clip(-32768, 32767).astype(np.int16).tobytes()
