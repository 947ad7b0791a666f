"""Decodes and marks mutated copies of the generated test files. Each must open or be refused, and quickly.

python -m tests.benchmarks.mutations [COPIES] [SEED]
"""

import faulthandler
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

from engine.domain.errors import BadInput
from engine.speech.marks import find_marks
from engine.speech.recurrence import landmarks
from tests.support.audio_files import HEADERLESS, WITH_HEADERS, amr, decoded, ffmpeg, mutated, sndfile, talker

HANG_S = 60


def originals():
    voice = talker(2)
    stereo = np.c_[voice, talker(2, 190, seed=1)]
    return [
        *((name, encode(voice)) for name, encode in WITH_HEADERS.items()),
        *((name, encode(voice)) for name, (_, encode) in HEADERLESS.items()),
        ("narrow.amr", amr("sssscnnnnn" * 10)),
        ("wide.amr", amr("sssscnnnnn" * 10, wide=True)),
        ("stereo.wav", sndfile(stereo, subtype="ULAW")),
        ("stereo.mp3", ffmpeg(stereo, "mp3", "libmp3lame")),
        ("streams.mka", ffmpeg(voice, "matroska", "flac", more=[stereo])),
    ]


def main(copies=2000, seed=0):
    warnings.simplefilter("error")
    files, outcomes, slowest_s = originals(), Counter(), 0.0
    with tempfile.TemporaryDirectory() as folder:
        for copy in range(copies):
            name, data = files[copy % len(files)]
            faulthandler.dump_traceback_later(HANG_S, exit=True)
            start_s = time.process_time()
            try:
                recording = decoded(Path(folder), name, mutated(data, np.random.default_rng([seed, copy])))
                find_marks(recording)
                landmarks(recording.channels[0])
                outcomes["opened"] += 1
            except BadInput:
                outcomes["refused"] += 1
            except Exception:
                outcomes["failed"] += 1
                print(f"Copy {copy}, of {name}:\n{traceback.format_exc(-2)}")
            slowest_s = max(slowest_s, time.process_time() - start_s)
    faulthandler.cancel_dump_traceback_later()
    print(f"{dict(outcomes)}; the slowest took {slowest_s:.2f} s of CPU")
    return 1 if outcomes["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
