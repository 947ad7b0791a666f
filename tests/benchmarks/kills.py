"""Kills casework at random moments, and verifies the workspace after each.

python -m tests.benchmarks.kills [200] [locked]
"""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.crashes import KINDS, Crashes
from tests.support.locked import HALE

if __name__ == "__main__":
    kills, rng = int(next(filter(str.isdigit, sys.argv), 200)), random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        crashes = Crashes(Path(folder), HALE if "locked" in sys.argv else None)
        for number in range(kills):
            crashes.at_a_random_moment(KINDS[number % len(KINDS)], rng)
        print(f"{kills} kills, and the workspace verified after each.")
        print("Acknowledged, and none lost:", dict(Counter(kind for kind, _ in crashes.acknowledged)))
