"""Time and memory of a whole `voxcase link`: python -m tests.benchmarks.linking_scale [50000]

Each call has two voices, with 8 s or more of telephone speech. Voiceprints are drawn from the system's own PLDA, and
landmarks are a real call's, shuffled. Half of the voices are callers', with about ten calls each and one with a
twentieth of all calls. The rest appear once.
"""

import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.audio.decode import decode
from engine.casework.intake.importing import facts_of
from engine.casework.voices.analysis import with_voices
from engine.casework.voices.derived import save_landmarks
from engine.casework.workspace import Workspace
from engine.domain.links import CHANCE_SHARE
from engine.domain.spans import Spans
from engine.domain.voiceprints import WIDEBAND_HZ, Conditions, Voiceprint
from engine.domain.voices import Diarization, Marks, Voice
from engine.domain.workspace import Exhibit
from engine.speech.recurrence import landmarks
from engine.store import codec, exhibits, links, voiceprints
from engine.store.derived import Basis
from engine.store.store import Store
from engine.systems.catalogue import load_system
from tests.benchmarks.common import SHARED, measured
from tests.benchmarks.drawn_gallery import drawn_gallery


def shuffled(heard, rng):
    ticks = np.sort(heard.ticks + rng.integers(100, size=len(heard)))
    return replace(heard, ticks=ticks, steps=rng.permutation(heard.steps))


def fill(home, case_id, gallery, rng):
    """Returns the voices' ids. Nothing is written to the audit log."""
    recording, ids = decode(min((SHARED / "data/real-calls/calls").glob("*.wav"))), []
    heard, starts = landmarks(recording.channels[0]), np.arange(0, recording.duration_s, 8)
    voices = tuple(Voice(f"V{party + 1}", (Spans((at, at + 3.5) for at in starts + 4 * party),)) for party in (0, 1))
    with closing(Store(home)) as store, store.reading() as db:
        for call in range(len(gallery.owners) // 2):
            exhibit = Exhibit(codec.new_id(), facts_of(recording, f"{call}.wav", f"{call:064x}", False), case_id)
            exhibits.save(db, exhibit := with_voices(exhibit, Diarization(voices, (Marks(),))))
            save_landmarks(db, exhibit, [shuffled(heard, rng)])
            for row, voice in enumerate(exhibit.voices, 2 * call):
                drawn = Voiceprint(gallery.embeddings[row], Conditions(*gallery.conditions[row]), gallery.system)
                voiceprints.save(db, Basis.of(exhibit, voice), gallery.system, drawn)
                ids.append(voice.id)
    return ids


def main(home, count):
    system, rng = load_system(), np.random.default_rng(0)
    people, calls = np.arange(count), count // 2
    people[1::2] = 2 * rng.integers(calls // 10, size=calls) * (rng.random(calls) > 0.05) + 1
    with Workspace(home) as workspace:
        case = workspace.cases.create("Large")
    conditions = system.fit.views.conditions
    conditions = rng.choice(conditions[(conditions[:, 0] > 8) & (conditions[:, 2] < WIDEBAND_HZ)], count)
    person = dict(zip(fill(home, case.id, drawn_gallery(system, people, rng, conditions), rng), people, strict=True))
    for share in CHANCE_SHARE, 0.2:
        wall_s, cpu_s, peak_gb = measured("link", "Large", "--chance-share", share, "--home", home)
        with closing(Store(home)) as store, store.reading() as db:
            made = [link.voice_ids for link in links.latest(db, case.id)[0].links]
        false = sum(person[first] != person[second] for first, second in made)
        print(f"{count:,} voices, {system.card.name}: {wall_s:.1f} s, {cpu_s:.1f} s of CPU, {peak_gb:.2f} GB")
        print(f"Chance share {share}: {len(made):,} links of {count - len(set(people)):,} possible, {false} false")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 50_000)
