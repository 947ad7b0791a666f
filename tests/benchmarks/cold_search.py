"""A whole `voxcase search` of a new call, with many suspects: python -m tests.benchmarks.cold_search [1000000]

The suspects have their rows and their packed, drawn voiceprints, about 1 kB each, but no recordings. The database has
just been written, so the operating system has it in memory.
"""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np

from engine.store import codec, gallery
from engine.store.store import Store
from engine.systems.catalogue import load_system
from tests.benchmarks.common import SHARED, measured
from tests.benchmarks.drawn_gallery import drawn_gallery

RUNS = 3


def fill(home, system, count):
    rng, now = np.random.default_rng(0), codec.now().isoformat()
    with closing(Store(home)) as store:
        for shard, numbers in zip(gallery.SHARDS, np.array_split(np.arange(count), len(gallery.SHARDS)), strict=True):
            ids = [f"{shard}{number:014x}" for number in numbers.tolist()]
            ready = system.prepared(drawn_gallery(system, np.arange(len(ids)), rng))
            blobs = np.array([(key, "") for key in ids], gallery._PERSON), ready.conditions, ready.embeddings
            with store.reading() as db:
                db.conn.executemany(
                    "INSERT INTO suspects VALUES (?, ?, ?, '', '', ?, NULL, '')", [(key, key, key, now) for key in ids]
                )
                row = [shard, system.fingerprint, codec.new_id(), len(ids), *(blob.tobytes() for blob in blobs)]
                db.execute("INSERT INTO gallery VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def main(home, count):
    fill(home, system := load_system(), count)
    for run in range(RUNS):
        call = SHARED / "data/formats/plain.wav"
        wall_s, cpu_s, peak_gb = measured("search", call, "--json", "--case", f"Run {run}", "--home", home)
        print(f"{count:,} suspects, {system.card.name}: {wall_s:.2f} s, {cpu_s:.2f} s of CPU, {peak_gb:.2f} GB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
