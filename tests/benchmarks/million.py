"""An exact search of many drawn voiceprints, in memory: python -m tests.benchmarks.million [1000000]"""

import resource
import sys
import time
from dataclasses import replace

import numpy as np

from engine.domain.voiceprints import Conditions, Voiceprint
from engine.systems.catalogue import load_system
from tests.benchmarks.drawn_gallery import drawn_conditions, drawn_gallery

SEARCHES, BLOCK = 20, 50_000


def main(count):
    """People are prepared, and in order of net speech, as a workspace loads them."""
    system, rng, rows = load_system(), np.random.default_rng(0), None
    conditions = drawn_conditions(system, count, rng)
    conditions = conditions[np.argsort(conditions[:, 0])]
    for start in range(0, count, BLOCK):
        drawn = drawn_gallery(system, np.arange(len(own := conditions[start : start + BLOCK])), rng, own)
        part = system.prepared(drawn)
        rows = np.empty((count, part.embeddings.shape[1]), np.float32) if rows is None else rows
        rows[start : start + BLOCK] = part.embeddings
    everyone = replace(part, embeddings=rows, conditions=conditions, owners=np.arange(count), sexes=np.full(count, ""))
    index, times = system.index(everyone), []
    last = Voiceprint(drawn.embeddings[-1], Conditions(*conditions[-1]), system.fingerprint)
    for _ in range(SEARCHES):
        wall, cpu = time.perf_counter(), time.process_time()
        found = index.search([last])
        assert found.people[found.best_first[0]] == count - 1
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall_ms, cpu_ms = 1000 * np.median(times, axis=0)
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"{count:,} voiceprints, {system.card.name}: {wall_ms:.0f} ms, {cpu_ms:.0f} ms of CPU, {peak_gb:.2f} GB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
