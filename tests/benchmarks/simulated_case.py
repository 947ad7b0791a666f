"""A case of simulated calls between two people, with each party's voiceprint from their true turns and as diarized.

In the reported case, each `eval` speaker calls once from each of their occasions. Settings are chosen on the practice
case, whose recurring callers are other people. The remaining callers, and all who answer, appear once in a case.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import soundfile

from engine.audio.decode import decode
from engine.domain.errors import Refusal
from engine.domain.recording import RATE
from engine.domain.voiceprints import Gallery
from engine.domain.voices import Diarization, Marks, Sex, Voice
from engine.runtime.parallel import each
from engine.systems.corpus import read_manifest
from tests.benchmarks.common import MANIFEST
from tests.support.calls import simulate_call

CALLS, PRACTICE_CALLS, CALL_S = 300, 150, 40


@dataclass(frozen=True)
class EmbeddedVoices:
    """One row for each voice that has a voiceprint."""

    calls: np.ndarray
    parties: np.ndarray
    """0 for the caller and 1 for who answers. A diarized voice is the party who says most of it."""
    purity: np.ndarray
    conditions: np.ndarray
    embeddings: np.ndarray

    @classmethod
    def of(cls, rows):
        return cls(*rows[:, :2].astype(int).T, rows[:, 2], rows[:, 3:7], rows[:, 7:].astype(np.float32))

    def __getitem__(self, chosen):
        return EmbeddedVoices(*(column[chosen] for column in vars(self).values()))

    def sessions(self, cast):
        return [cast[call][party] for call, party in zip(self.calls, self.parties, strict=True)]

    def gallery(self, system):
        count = len(self.calls)
        return Gallery(self.embeddings, self.conditions, np.arange(count), (Sex.UNKNOWN,) * count, system.fingerprint)


def cast_of(practice):
    """For each call, the sessions of its caller and of who answers."""
    corpus, rng = read_manifest(MANIFEST), np.random.default_rng(int(practice))
    occasions = Counter(session.speaker for session in corpus.train)
    people = list({session.speaker: session for session in corpus.train}.values())
    once = sorted((people[place] for place in rng.permutation(len(people))), key=lambda one: occasions[one.speaker])
    reported = {session.speaker for session in once[: 2 * CALLS - len(corpus.eval)]}
    recurring = [one for one in corpus.train if one.speaker not in reported] if practice else corpus.eval
    count = PRACTICE_CALLS if practice else CALLS
    return list(zip([*recurring, *once[count:]][:count], once[:count], strict=True))


def heard_in(system, cache, practice=False):
    """The cast, the true voices and the diarized ones. They are cached, so a run that is stopped resumes."""
    cast, folder = cast_of(practice), cache / system.fingerprint[:12] / ("practice" if practice else "reported")
    folder.mkdir(parents=True, exist_ok=True)
    system.load()

    def analysed(number):
        if not (path := folder / f"{number}.npz").exists():
            _analyse(system, path, number, cast[number], np.random.default_rng([number, practice]))
        with np.load(path) as saved:
            return list(saved["true"]), list(saved["diarized"])

    kinds = zip(*each(analysed, range(len(cast))), strict=True)
    return cast, *(EmbeddedVoices.of(np.array([row for call in kind for row in call])) for kind in kinds)


def _analyse(system, path, number, parties, rng):
    call, turns = simulate_call([decode(party.path).channels[0] for party in parties], "two", rng, CALL_S)
    soundfile.write(wav := path.with_suffix(".wav"), call, RATE)
    recording = decode(wav)
    wav.unlink()

    def rows(diarization):
        for voice in diarization.voices:
            with suppress(Refusal):
                voiceprint = system.voiceprint(recording, speech := diarization.usable_speech(voice))
                said_s = np.array([(speech[0] & spans).duration_s for spans in turns])
                purity = said_s.max() / max(said_s.sum(), 1e-9)
                yield [number, said_s.argmax(), purity, *voiceprint.conditions.as_row(), *voiceprint.embedding]

    true = Diarization(tuple(Voice("", (spans,)) for spans in turns), (Marks(overlap=turns[0] & turns[1]),))
    np.savez(path, true=list(rows(true)), diarized=list(rows(system.diarize(recording))))
