"""Accuracy on the yardstick's trials, beside the system's own cross-validation.

python -m tests.benchmarks.accuracy SET [SYSTEM]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from engine.scoring.strata import Stratum
from engine.systems.catalogue import load_system
from engine.tables.reading import read_table
from tests.benchmarks.common import YARDSTICK, describe, voxcase


def main(test_set, name=None):
    system = load_system(name)
    with tempfile.TemporaryDirectory() as scratch:
        scores = Path(scratch, "scores.tsv")
        voxcase("score", test_set / "trials.tsv", "--out", scores, "--system", system.card.name)
        subprocess.run([sys.executable, YARDSTICK, "trials", test_set, scores], check=True)
        log10_lr = np.array([float(row["log10_lr"] or 0) for row in read_table(scores, ["log10_lr"])])
    same = np.array([row["same"] == "1" for row in read_table(test_set / "key.tsv", ["same"])])
    print("yardstick:", describe(log10_lr[same], log10_lr[~same]))
    trials = system.fit.trials()
    books = system.fit.views.books[trials.rows]
    for title, chosen in ("cross-validated", trials), ("different books", trials[books[:, 0] != books[:, 1]]):
        validation = Stratum(system.fit, chosen).validation
        sides = validation.same_log10_lr, validation.different_log10_lr
        print(f"{title}:", describe(*(np.clip(side, *validation.log10_bounds) for side in sides)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
