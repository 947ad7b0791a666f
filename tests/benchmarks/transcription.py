"""Transcription with the model in use: python -m tests.benchmarks.transcription WHAT

speed PYTHON WORK   word errors and time on the real calls, beside faster-whisper's defaults. PYTHON is the interpreter
                    of an environment that can run words.py, and WORK keeps the peer's copy of the model
language SETS       the language of the calls that `abroad.py build MANIFEST SETS` wrote
memory [MINUTES]    the peak memory for one long call, by default of 240 minutes
"""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from engine.audio.decode import decode
from engine.runtime.parallel import each
from engine.systems.catalogue import load_system
from engine.transcription.install import load_transcriber, transcriber_in_use
from engine.transcription.languages import main_language
from engine.transcription.transcriber import identify_languages
from tests.benchmarks.common import SHARED, measured
from tests.benchmarks.long_recording import write_recording

CALLS = SHARED / "data/real-calls"
SPOKEN = {"accents": "en", "german": "de", "malayalam": "ml", "mandarin": "zh"}


def speed(python, work):
    def words(*arguments):
        return subprocess.check_output([python, SHARED / "tools/words.py", *arguments], text=True).strip()

    peer = words("peer", CALLS, transcriber_in_use().size, work)
    with tempfile.TemporaryDirectory() as out:
        wall_s, cpu_s, peak_gb = measured("transcribe", *sorted(CALLS.glob("calls/*.wav")), "--out", out)
        print(f"Voxcase: {words('score', CALLS, out)}  in {wall_s:.1f} s ({cpu_s:.1f} s of CPU, {peak_gb:.2f} GB)")
    print(f"faster-whisper: {peer}")
    print(f"{float(re.search(r'in ([0-9.]+) s', peer)[1]) / wall_s:.2f} times as fast")


def language(sets):
    whisper, system = load_transcriber(), load_system()
    system.load()

    def identify(path):
        recording = decode(path)
        diarization = system.diarize(recording)
        return main_language(identify_languages(whisper, recording, diarization), diarization.voices)

    for corpus, spoken in SPOKEN.items():
        found = Counter(each(identify, sorted(Path(sets, corpus, "questioned").glob("*.wav"))))
        right, unsure = found.pop(spoken, 0), found.pop(None, 0)
        print(f"{corpus}: {right} right, {unsure} not sure, {found.total()} wrong {dict(found)}", flush=True)


def memory(minutes="240"):
    with tempfile.TemporaryDirectory() as scratch:
        write_recording(path := Path(scratch, "long.wav"), int(minutes), channels=2)
        wall_s, cpu_s, peak_gb = measured("transcribe", path, "--out", scratch)
        print(f"{minutes} min: {wall_s:.0f} s, {cpu_s:.0f} s of CPU, {peak_gb:.2f} GB")


if __name__ == "__main__":
    {"speed": speed, "language": language, "memory": memory}[sys.argv[1]](*sys.argv[2:])
