"""Time and memory to compare and group many voices: python -m tests.benchmarks.linking_scale [50000]

Voiceprints are drawn from the system's own PLDA, in the conditions of its validation recordings. Half of them are
callers', with about ten calls each and one with a twentieth of all calls. The rest appear once.
"""

import resource
import sys
import time

import numpy as np

from engine.domain.links import CHANCE_SHARE
from engine.scoring.grouping import Groups
from engine.scoring.linking import Linker
from engine.scoring.pairs import Pairs
from engine.systems.catalogue import load_system
from tests.benchmarks.drawn_gallery import drawn_gallery


def main(count):
    system, rng = load_system(), np.random.default_rng(0)
    people, calls = np.arange(count), count // 2
    people[1::2] = 2 * rng.integers(calls // 10, size=calls) * (rng.random(calls) > 0.05) + 1
    gallery = drawn_gallery(system, people, rng)
    wall, cpu = time.perf_counter(), time.process_time()
    linker = Linker(Pairs(system.index(gallery), gallery), CHANCE_SHARE)
    links = linker.join(lambda: Groups((np.arange(count) // 2).tolist(), gallery.sexes)).links
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    false = sum(people[first] != people[second] for first, second, _ in links)
    print(f"{count:,} voices, {system.card.name}: {wall:.1f} s, {cpu:.1f} s of CPU, {peak_gb:.2f} GB")
    print(f"{len(links):,} links of {count - len(set(people)):,} possible, {false} of them false")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50_000)
