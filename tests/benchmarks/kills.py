"""Kills casework at random moments, and verifies the workspace after each: python -m tests.benchmarks.kills [200]"""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.crashes import KINDS, Crashes

if __name__ == "__main__":
    kills, rng = int(sys.argv[1]) if sys.argv[1:] else 200, random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        crashes = Crashes(Path(folder))
        for number in range(kills):
            crashes.at_a_random_moment(KINDS[number % len(KINDS)], rng)
        print(f"{kills} kills, and the workspace verified after each.")
        print("Acknowledged, and none lost:", dict(Counter(kind for kind, _ in crashes.acknowledged)))
