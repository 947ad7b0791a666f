"""The sample workspace, grown through the library by many suspects and a case of many calls, for timing.

Each is a short clip of speech at a random speed. The system only pretends to listen, and draws voiceprints from its
own PLDA.
"""

import tempfile
from pathlib import Path

import numpy as np
import soundfile

from engine import __version__
from engine.audio.effects import at_speed
from engine.casework.suspects.enrolment import KnownRecording
from engine.casework.workspace import Workspace
from engine.domain.recording import RATE
from engine.domain.spans import Spans
from engine.domain.voiceprints import WIDEBAND_HZ, Conditions, Voiceprint
from engine.domain.voices import Diarization, Marks, Voice
from engine.systems.catalogue import BUILTIN, load_system
from engine.systems.corpus import read_manifest
from engine.systems.simulation import excerpt
from engine.systems.views import net_speech
from tests.benchmarks.common import MANIFEST
from tests.benchmarks.drawn_gallery import drawn_gallery
from tests.compatibility.samples import SAMPLES, unpack

CASE, CLIP_S = "Heron", 3


def pretending(count):
    """Each caller has about five calls, and one caller in ten is a suspect."""
    system, rng = load_system(BUILTIN), np.random.default_rng(0)
    people = np.r_[np.arange(count), (10 * rng.integers(count // 5, size=count) * 5 - 1) % (10 * count)]
    conditions = system.fit.views.conditions
    conditions = rng.choice(conditions[(conditions[:, 0] > 16) & (conditions[:, 2] < WIDEBAND_HZ)], len(people))
    drawn = iter(zip(drawn_gallery(system, people, rng, conditions).embeddings, conditions, strict=True))

    def voiceprint(*_):
        embedding, row = next(drawn)
        return Voiceprint(embedding, Conditions(*row), system.fingerprint)

    system.voiceprint = voiceprint
    system.diarize = lambda *_, **__: Diarization((Voice("V1", (Spans([(0, CLIP_S)]),)),), (Marks(),))
    return system


def clips(folder, count, rng):
    folder.mkdir()
    for first, session in enumerate((sessions := read_manifest(MANIFEST).train)[:count]):
        speech = net_speech(session)
        for number in range(first, count, len(sessions)):
            clip = at_speed(excerpt(speech, 1.4 * CLIP_S, rng), rng.uniform(0.7, 1.4))[: CLIP_S * RATE]
            soundfile.write(folder / f"{folder.name}-{number}.wav", clip, RATE, "ULAW")
    return sorted(folder.iterdir())


def grown(home, count):
    """With `count` suspects and as many calls, which are searched and linked. It is made once."""
    if home.exists():
        return home
    unpack(SAMPLES / __version__, making := home.with_suffix(".partial"))
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch, Workspace(making, pretending(count)) as workspace:
        known = [KnownRecording(path.stem, path) for path in clips(Path(scratch, "person"), count, rng)]
        workspace.suspects.enrol(known).all_done()
        case = workspace.cases.create(CASE)
        workspace.exhibits.add(case.id, clips(Path(scratch, "call"), count, rng)).all_done()
        workspace.searches.run(case.id)
        workspace.links.run(case.id)
    return making.rename(home)
