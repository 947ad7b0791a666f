"""Pairwise precision and recall of linking, by case size: python -m tests.benchmarks.linking CACHE_FOLDER [diarized]

300 simulated calls between two people. Their voiceprints are cached, so a run that is stopped resumes.
Each eval speaker calls once from each of their occasions. The other callers, and all who answer, appear once.
Only the caller's true turns are used, unless `diarized` is given: then it takes every voice that the system finds.
"""

import sys
from collections import Counter
from contextlib import suppress
from math import comb
from pathlib import Path

import numpy as np
import soundfile

from engine.audio.decode import decode
from engine.domain.errors import Refusal
from engine.domain.links import CHANCE_SHARE
from engine.domain.recording import RATE
from engine.domain.voiceprints import Gallery
from engine.domain.voices import Diarization, Marks, Sex, Voice
from engine.runtime.parallel import each
from engine.scoring.grouping import Groups
from engine.scoring.linking import Linker
from engine.scoring.pairs import Pairs
from engine.systems.catalogue import load_system
from engine.systems.corpus import read_manifest
from tests.benchmarks.common import MANIFEST
from tests.support.calls import simulate_call

CALLS, CALL_S, SIZES, DRAWS = 300, 40, (30, 100, 300), 20


def cast():
    """Each call's caller, and who answers."""
    corpus, rng = read_manifest(MANIFEST), np.random.default_rng(0)
    once = list({session.speaker: session for session in corpus.train}.values())
    once = [once[place] for place in rng.permutation(len(once))]
    callers = [*{(one.speaker, one.occasion): one for one in corpus.eval}.values(), *once[CALLS:]][:CALLS]
    return list(zip(callers, once[:CALLS], strict=True))


def analysed(system, cache, number, parties, diarized):
    """Each voice found, with the party who says most of it."""
    if not (path := cache / f"{number}.npz").exists():
        readings = [decode(party.path).channels[0] for party in parties]
        call, turns = simulate_call(readings, "two", np.random.default_rng(number), CALL_S)
        soundfile.write(wav := path.with_suffix(".wav"), call, RATE)
        recording, found = decode(wav), []
        wav.unlink()
        true = Diarization((Voice("V1", (turns[0],)),), (Marks(overlap=turns[0] & turns[1]),))
        diarization = system.diarize(recording) if diarized else true
        for voice in diarization.voices:
            with suppress(Refusal):
                voiceprint = system.voiceprint(recording, diarization.usable_speech(voice))
                party = np.argmax([(voice.timeline & spans).duration_s for spans in turns])
                found.append([number, party, *voiceprint.conditions.as_row(), *voiceprint.embedding])
        np.savez(path, voices=np.array(found))
    return list(np.load(path)["voices"])


def pairs_among(*labels):
    return sum(comb(size, 2) for size in Counter(zip(*labels, strict=True)).values())


def counts(system, voices, calls, share):
    """Pairs of voices that are rightly grouped and that are grouped, and the chance pairs expected."""
    numbers, sexes = voices[:, 0].astype(int).tolist(), (Sex.UNKNOWN,) * len(voices)
    people = [calls[number][int(party)].speaker for number, party in zip(numbers, voices[:, 1], strict=True)]
    embeddings = voices[:, 6:].astype(np.float32)
    gallery = Gallery(embeddings, voices[:, 2:6], np.arange(len(voices)), sexes, system.fingerprint)
    joined = Linker(Pairs(system.index(gallery), gallery), share).join(lambda: Groups(numbers, sexes))
    groups = Groups(numbers, sexes)
    for first, second, _ in joined.links:
        groups.join(first, second)
    expected = joined.chance_pairs.expected if joined.chance_pairs else 0
    return pairs_among(groups.labels, people), pairs_among(groups.labels), expected


def drawn_case(calls, size, rng):
    """Whole callers, so that a small case has as many calls for each caller as a large one."""
    speakers = sorted({caller.speaker for caller, _ in calls})
    rank = dict(zip(speakers, rng.permutation(len(speakers)), strict=True))
    return sorted(range(len(calls)), key=lambda number: rank[calls[number][0].speaker])[:size]


def main(cache, diarized):
    cache /= "diarized" if diarized else "true-turns"
    cache.mkdir(parents=True, exist_ok=True)
    system, calls, rng = load_system(), cast(), np.random.default_rng(1)
    system.load()
    found = each(lambda number: analysed(system, cache, number, calls[number], diarized), range(len(calls)))
    voices = np.array([voice for call in found for voice in call])
    print(f"{system.card.name}: {len(voices)} voices, with a median of {np.median(voices[:, 2]):.1f} s of net speech")
    for size in SIZES:
        cases = [drawn_case(calls, size, rng) for _ in range(DRAWS if size < CALLS else 1)]
        true = sum(pairs_among([calls[number][0].speaker for number in case]) for case in cases)
        for which, parties in [("callers only", (0,)), ("every voice", (0, 1))][: 1 + diarized]:
            chosen = [voices[np.isin(voices[:, 0], case) & np.isin(voices[:, 1], parties)] for case in cases]
            for share in (CHANCE_SHARE, 0.2):
                right, grouped, expected = np.sum([counts(system, part, calls, share) for part in chosen], axis=0)
                print(
                    f"{size} calls, {which}, chance share {share}: precision {right / max(grouped, 1):.3f}, "
                    f"recall {right / true:.3f} of {true} pairs; for each case, "
                    f"{(grouped - right) / len(cases):.1f} false pairs and {expected / len(cases):.1f} expected"
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] == ["diarized"])
