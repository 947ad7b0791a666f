"""An exact search of many drawn voiceprints, in memory: python -m tests.benchmarks.million [1000000]"""

import resource
import sys
import time
from contextlib import contextmanager

import numpy as np

from engine.casework.ranking import best_first
from engine.domain.voiceprints import Conditions, Voiceprint
from engine.systems.catalogue import load_system
from tests.benchmarks.drawn_gallery import drawn_gallery

SEARCHES = 10


@contextmanager
def timed(what, times=1):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = (time.perf_counter() - wall) / times, (time.process_time() - cpu) / times
    print(f"{what:24} {1000 * wall:7.0f} ms, {1000 * cpu:7.0f} ms of CPU", flush=True)


def main(count):
    system = load_system()
    gallery = drawn_gallery(system, np.arange(count), np.random.default_rng(0))
    questioned = Voiceprint(gallery.embeddings[7].copy(), Conditions(*gallery.conditions[7]), system.fingerprint)
    with timed("Building the index"):
        index = system.index(gallery)

    def search():
        assert best_first(index.search([questioned]).unbounded_log10)[0] == 7

    with timed("The first search"):
        search()
    with timed("Each later search", SEARCHES):
        for _ in range(SEARCHES):
            search()
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{count:,} voiceprints, {system.card.name}: {peak_gb:.2f} GB at the peak")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
