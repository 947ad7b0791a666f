"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from engine.scoring.metrics import summarise

SHARED = Path(__file__).resolve().parents[3] / "shared"
MANIFEST = SHARED / "data/speech/manifest.tsv"
YARDSTICK = SHARED / "tools/yardstick.py"


def voxcase(*arguments):
    """Runs the command as a user would, and returns the seconds that the whole process took."""
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "forensic_app", *map(str, arguments)], check=True)
    return time.perf_counter() - start


def measured(*arguments):
    """The same, quietly, with its seconds of CPU and its peak memory in GB."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "forensic_app", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9


def describe(same, different):
    metrics = summarise(same, different)
    above = ", ".join(f"{np.mean(different > power):.3%}" for power in (1, 2, 3))
    below = ", ".join(f"{np.mean(same < -power):.2%}" for power in (1, 2))
    return (
        f"{len(same)} + {len(different)} trials, Cllr {metrics.cllr:.3f}, Cllr-min {metrics.cllr_min:.3f}, "
        f"EER {metrics.eer:.1%}; different above 10, 100, 1000: {above}; same below 1/10, 1/100: {below}"
    )
