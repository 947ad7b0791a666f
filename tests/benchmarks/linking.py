"""Pairwise precision and recall of linking, by case size: python -m tests.benchmarks.linking CACHE_FOLDER [practice]

Every voice that the system finds is linked, the answerers' too. A pair that has no voiceprint counts as missed.
"""

import sys
from collections import Counter
from math import comb
from pathlib import Path

import numpy as np

from engine.domain.links import CHANCE_SHARE
from engine.scoring.grouping import Groups
from engine.scoring.linking import Linker
from engine.scoring.pairs import Pairs
from engine.systems.catalogue import load_system
from tests.benchmarks.simulated_case import heard_in

SIZES, DRAWS = (30, 100), 20


def pairs_among(*labels):
    return sum(comb(size, 2) for size in Counter(zip(*labels, strict=True)).values())


def counts(system, cast, heard, share):
    """Pairs of voices that are rightly grouped and that are grouped, the chance pairs expected, and their scale."""
    gallery, calls = heard.gallery(system), heard.calls.tolist()
    pairs = Pairs(system.model, gallery, system.model.cohort(system.model.voices(gallery)))
    joined = Linker(pairs, share).join(lambda: Groups(calls, gallery.sexes))
    groups = Groups(calls, gallery.sexes)
    for first, second, _ in joined.links:
        groups.join(first, second)
    right = pairs_among(groups.labels, [session.speaker for session in heard.sessions(cast)])
    expected = joined.chance_pairs.expected if joined.chance_pairs else 0
    return right, pairs_among(groups.labels), expected, joined.chance_scale


def drawn_case(cast, size, rng):
    """Whole callers, so that a small case has as many calls for each caller as a large one."""
    speakers = sorted({caller.speaker for caller, _ in cast})
    rank = dict(zip(speakers, rng.permutation(len(speakers)), strict=True))
    return sorted(range(len(cast)), key=lambda number: rank[cast[number][0].speaker])[:size]


def main(cache, practice):
    system, rng = load_system(), np.random.default_rng(1)
    cast, true, diarized = heard_in(system, cache, practice)
    median_s = np.median(diarized.conditions[:, 0])
    print(f"{system.card.name}: {len(diarized.calls)} voices, with a median of {median_s:.1f} s of net speech")
    whole = [range(len(cast))]
    runs = [([drawn_case(cast, size, rng) for _ in range(DRAWS)], diarized, CHANCE_SHARE) for size in SIZES]
    for cases, heard, share in [
        *runs,
        *((whole, diarized, share) for share in (CHANCE_SHARE, 0.1, 0.2)),
        (whole, true, CHANCE_SHARE),
    ]:
        due = sum(pairs_among([cast[number][0].speaker for number in case]) for case in cases)
        found = [counts(system, cast, heard[np.isin(heard.calls, case)], share) for case in cases]
        right, grouped, expected, scale = np.mean(found, axis=0)
        print(
            f"{len(cases[0])} calls, {'true turns' if heard is true else 'diarized'}, chance share {share}: "
            f"precision {right / max(grouped, 1e-9):.3f}, recall {right * len(cases) / due:.3f} of {due} pairs; "
            f"for each case, {grouped - right:.1f} false pairs and {expected:.1f} expected, at a scale of {scale:.2f}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] == ["practice"])
