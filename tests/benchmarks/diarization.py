"""Diarization error and speed, beside Senko in the same run.

    python -m tests.benchmarks.diarization SET [PYTHON_WITH_SENKO]

Our time is the whole `voxcase diarize` process. Senko's is warm, without loading or conversion.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from engine.audio.decode import decode
from engine.audio.telephone import Line, at_level, transmit
from engine.diarization.rttm import rttm_text
from engine.domain.recording import RATE, Recording, SourceFormat
from engine.domain.voices import Voice
from engine.systems.catalogue import load_system
from engine.systems.corpus import read_manifest
from tests.benchmarks.common import MANIFEST, SHARED, YARDSTICK, voxcase
from tests.support.calls import KINDS, party_count, phrases, simulate_call

_TELEPHONE = SourceFormat("wav", "pcm_mulaw", 8000, 1)


def write_awkward_calls(folder):
    """Six of each kind, between people of one sex. Settings were chosen on another draw."""
    sessions, rng = read_manifest(MANIFEST).eval, np.random.default_rng(2)
    folder.mkdir(parents=True)
    for number, kind in enumerate(6 * KINDS):
        speakers = {each.speaker: each for each in sessions if each.sex == "FM"[number // len(KINDS) % 2]}
        parties = [speakers[name] for name in rng.choice(list(speakers), party_count(kind), replace=False)]
        call, turns = simulate_call(
            [decode(each.path).channels[0] for each in parties], kind, rng, rng.integers(20, 60)
        )
        soundfile.write(folder / f"{kind}{number}.wav", call, RATE)
        voices = [Voice(each.speaker, (spans,)) for each, spans in zip(parties, turns, strict=True)]
        (folder / f"{kind}{number}.rttm").write_text(rttm_text(f"{kind}{number}", voices))


def count_voices(calls=60):
    """Two to four people of one sex say 8 s each. In every other call they share a line, so only the voices differ."""
    system, sessions, rng = load_system(), read_manifest(MANIFEST).eval, np.random.default_rng(3)
    counts = []
    for number in range(calls):
        speakers = list({each.speaker: each for each in sessions if each.sex == "FM"[number // 6 % 2]}.values())
        parties = rng.choice(len(speakers), 2 + number % 3, replace=False)
        readings = [phrases(decode(speakers[one].path).channels[0]) for one in parties]
        readings = [at_level(np.concatenate(reading)[: 8 * RATE], 0.05) for reading in readings]
        if number % 2:
            readings = [transmit(one, Line(tilt=rng.uniform(-0.6, 0.6), codec="gsm"), rng) for one in readings]
        turns = [np.pad(np.array_split(one, 2)[turn], (0, RATE // 4)) for turn in (0, 1) for one in readings]
        call = transmit(np.concatenate(turns), Line(codec="ulaw", snr_db=30), rng)
        shifted = (Recording((np.pad(call, (shift, 0)),), _TELEPHONE) for shift in (0, RATE // 100))
        counts.append([len(parties), *(len(system.diarize(one).voices) for one in shifted)])
    true, found, later = np.transpose(counts)
    print(f"One sex, {calls} calls: {sum(found < true)} with too few voices, {sum(found > true)} too many;", end=" ")
    print(f"10 ms later, {sum(found != later)} have another count", flush=True)


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip().splitlines()[-1]


def main(test_set, peer_python=None):
    with tempfile.TemporaryDirectory() as scratch:
        write_awkward_calls(Path(scratch, "awkward/calls"))
        raced = Path(test_set), SHARED / "data/real-calls"
        for folder in *raced, SHARED / "data/meetings", Path(scratch, "awkward"):
            calls, ours, theirs = sorted(folder.glob("calls/*.wav")), Path(scratch, "ours"), Path(scratch, "theirs")
            speed = sum(soundfile.info(call).duration for call in calls) / voxcase("diarize", *calls, "--out", ours)
            print(
                f"{folder.name}, Voxcase: {speed:.1f} x real time;",
                output(sys.executable, YARDSTICK, "der", folder, ours),
            )
            if peer_python and folder in raced:
                peer = float(output(peer_python, SHARED / "tools/peer_senko.py", folder / "calls", theirs).split()[0])
                print(
                    f"{folder.name}, Senko: {peer:.1f} x real time;",
                    output(sys.executable, YARDSTICK, "der", folder, theirs),
                )
                print(f"{folder.name}: {speed / peer:.1f} times Senko's speed", flush=True)
    count_voices()


if __name__ == "__main__":
    main(*sys.argv[1:])
