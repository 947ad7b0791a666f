import pytest

from engine.audio.decode import decode
from engine.runtime.folders import RESOURCES
from engine.transcription.transcriber import transcribe


@pytest.fixture(scope="session")
def call(system):
    """A demonstration call, whose script is known, with its voices."""
    recording = decode(RESOURCES / "demo/calls/synthetic-bank-security.wav")
    return recording, system.diarize(recording)


@pytest.fixture(scope="session")
def transcript(whisper, call):
    return transcribe(whisper, *call)
