"""What diarization costs a voiceprint: python -m tests.benchmarks.diarized_cllr CACHE_FOLDER [practice]

The trials are every two callers of one sex in the simulated case, with bounded LRs. A party's diarized voice is the
longest that is mostly theirs. Where a party has no voiceprint, their trials get an LR of 1.
"""

import sys
from pathlib import Path

import numpy as np

from engine.domain.voiceprints import Conditions, Gallery, Voiceprint
from engine.scoring.metrics import summarise
from engine.systems.catalogue import load_system
from tests.benchmarks.simulated_case import heard_in

DRAWS = 200


def voiceprints(system, heard):
    """Each caller's, by call."""
    callers = heard[heard.parties == 0]
    callers = callers[np.argsort(callers.conditions[:, 0])]
    return {
        call: Voiceprint(embedding, Conditions(*conditions), system.fingerprint)
        for call, embedding, conditions in zip(callers.calls, callers.embeddings, callers.conditions, strict=True)
    }


def log10_lrs(system, cast, known, questioned):
    index = system.index(Gallery.of([[one] for one in known.values()], [cast[call][0].sex for call in known]))
    found = np.zeros((len(cast), len(cast)))
    for call, voiceprint in questioned.items():
        scores = index.compare([voiceprint])
        found[call, list(known)] = [scores.bounded_log10(person) for person in range(len(known))]
    return found


def main(cache, practice):
    system, rng = load_system(), np.random.default_rng(0)
    cast, *heard = heard_in(system, cache, practice)
    true, diarized = (voiceprints(system, each) for each in heard)
    speakers = np.unique([caller.speaker for caller, _ in cast], return_inverse=True)[1]
    sexes = np.array([caller.sex for caller, _ in cast])
    first, second = np.nonzero((sexes[:, None] == sexes) & ~np.eye(len(cast), dtype=bool))
    same = speakers[first] == speakers[second]
    print(f"{system.card.name}: {same.sum()} + {(~same).sum()} trials; {len(true)} and {len(diarized)} voiceprints")
    drawn = rng.multinomial(speakers.max() + 1, np.full(speakers.max() + 1, 1 / (speakers.max() + 1)), DRAWS)
    weights = drawn[:, speakers[first]] * np.where(same, 1, drawn[:, speakers[second]])
    baseline = None
    for name, sides in [
        ("True turns", (true, true)),
        ("One side diarized", (true, diarized)),
        ("Both", (diarized, diarized)),
    ]:
        log10_lr = log10_lrs(system, cast, *sides)[first, second]
        metrics, bits = (
            summarise(log10_lr[same], log10_lr[~same]),
            np.log2(1 + 10 ** np.where(same, -log10_lr, log10_lr)),
        )
        costs = sum(weights[:, kind] @ bits[kind] / weights[:, kind].sum(axis=1) for kind in (same, ~same))
        baseline = baseline or (metrics.cllr, costs)
        low, high = np.quantile(costs / baseline[1] - 1, [0.025, 0.975])
        print(
            f"{name}: Cllr {metrics.cllr:.4f}, Cllr-min {metrics.cllr_min:.4f}; "
            f"{metrics.cllr / baseline[0] - 1:+.1%} ({low:+.0%} to {high:+.0%} over resampled speakers)"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] == ["practice"])
