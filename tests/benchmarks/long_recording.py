"""Time and memory to import and analyse one long recording: python -m tests.benchmarks.long_recording [MINUTES...]

Two people talk throughout, in 8 kHz mu-law: each on their own channel, and then on one. By default 24 and 240 minutes.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
import soxr

from engine.audio.decode import decode
from engine.casework.workspace import Workspace
from engine.domain.recording import RATE
from engine.systems.corpus import read_manifest
from tests.benchmarks.common import MANIFEST, measured
from tests.support.calls import simulate_call


def write_recording(path, minutes, channels):
    """One simulated call, again and again with new noise."""
    sessions, rng = read_manifest(MANIFEST).eval, np.random.default_rng(0)
    call, turns = simulate_call([decode(one.path).channels[0] for one in (sessions[0], sessions[-1])], "two", rng, 90)
    call = soxr.resample(call, RATE, 8000)[:, None]
    if channels == 2:
        times_s = np.arange(len(call)) / 8000
        call = call * np.stack([np.searchsorted(np.ravel(spans.ranges), times_s) % 2 for spans in turns], axis=1)
    with soundfile.SoundFile(path, "w", 8000, channels, "ULAW") as file:
        while left := minutes * 60 * 8000 - file.frames:
            file.write((call + rng.normal(0, 3e-4, call.shape))[:left])


def main(lengths):
    for channels, minutes in ((channels, minutes) for channels in (2, 1) for minutes in lengths):
        with tempfile.TemporaryDirectory() as scratch:
            write_recording(path := Path(scratch, "long.wav"), minutes, channels)
            wall_s, cpu_s, peak_gb = measured("import", path, "--case", "Long", "--home", home := Path(scratch, "home"))
            with Workspace(home) as workspace:
                measures = workspace.exhibits.conditions(workspace.cases.get("Long").id).values()
                net = ", ".join(f"{one.net_speech_s / 60:.0f}" for one in measures if not isinstance(one, str))
                print(
                    f"{minutes} min, channels: {channels}, {workspace.system.card.name}: {wall_s:.0f} s, "
                    f"{cpu_s:.0f} s of CPU, {peak_gb:.2f} GB; voices with {net} min of net speech",
                    flush=True,
                )


if __name__ == "__main__":
    main([int(minutes) for minutes in sys.argv[1:]] or [24, 240])
