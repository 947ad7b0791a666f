"""How long each view takes to open at 5,000 calls: python -m tests.benchmarks.people [5000]

The calls are those of `linking_scale`, with records and no suspects. Their audio is not stored, so the timeline is left
out. The first reading of the case is timed apart, since it is made once for each change, in the background.
"""

import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from engine.casework.workspace import Workspace
from engine.domain.voiceprints import WIDEBAND_HZ
from engine.domain.workspace import CallRecord
from engine.store import exhibits
from engine.store.store import Store
from engine.systems.catalogue import load_system
from forensic_app.gui.views import VIEWS
from tests.benchmarks.drawn_gallery import drawn_gallery
from tests.benchmarks.linking_scale import fill
from tests.support.window import User


def timed(name, work):
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    work()
    print(f"{name:22} {time.perf_counter() - wall_s:6.2f} s, {time.process_time() - cpu_s:6.2f} s of CPU", flush=True)


def build(home, calls):
    system, rng, people = load_system("builtin"), np.random.default_rng(0), np.arange(2 * calls)
    people[1::2] = 2 * rng.integers(calls // 10, size=calls) + 1
    with Workspace(home) as workspace:
        case = workspace.cases.create("Large")
    known = system.fit.views.conditions
    conditions = rng.choice(known[(known[:, 0] > 8) & (known[:, 2] < WIDEBAND_HZ)], 2 * calls)
    fill(home, case.id, drawn_gallery(system, people, rng, conditions), rng)
    with closing(Store(home)) as store, store.locked() as db:
        for at, call in enumerate(exhibits.of_case(db, case.id)):
            moment = datetime(2026, 1, 1) + timedelta(hours=at)
            record = CallRecord(str(moment), f"07700 9{people[2 * at + 1]:05}", f"01632 9{at:05}")
            exhibits.save(db, replace(call, call=record))
    with Workspace(home, system) as workspace:
        timed("Bringing up to date", lambda: workspace.people.update(case.id))
    with Workspace(home, system) as workspace:
        timed("First reading", lambda: workspace.people.overview(case.id))


if __name__ == "__main__":
    app = QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        build(Path(scratch) / "home", int(sys.argv[1]) if sys.argv[1:] else 5000)
        user = User(Path(scratch))
        user.go("Cases")
        for name, (title, _) in VIEWS.items():
            if name != "timeline":
                timed(title, lambda name=name: (user.desk.go(name), user.wait()))
        user.quit()
