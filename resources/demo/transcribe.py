"""Transcribes the demonstration's calls in advance, so that it shows transcripts with nothing to download.

With whisper-small and campplus installed: python resources/demo/transcribe.py
"""

from dataclasses import replace
from pathlib import Path

from engine.audio.decode import decode
from engine.casework.transcripts.derived import TRANSCRIPT, StoredTranscript
from engine.systems.catalogue import load_system
from engine.transcription.install import load_transcriber
from engine.transcription.transcriber import transcribe

if __name__ == "__main__":
    whisper, system = load_transcriber(), load_system("campplus")
    for call in sorted(Path(__file__).parent.glob("calls/*.wav")):
        diarization = system.diarize(recording := decode(call))
        machine = replace(transcribe(whisper, recording, diarization), model=f"{whisper.name}, run in advance")
        stored = TRANSCRIPT.encode(StoredTranscript(machine, diarization.voices))
        (call.parent.with_name("transcripts") / f"{call.stem}.json").write_bytes(stored)
