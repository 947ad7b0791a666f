"""What locking costs on import and search, in processor time: python -m tests.benchmarks.locking [CALLS] [ROUNDS]

The same work is done in a plain and in a locked workspace by turns, and the quickest round of each counts.
"""

import sys
import tempfile
import time
from pathlib import Path

from engine.casework import access
from engine.casework.workspace import Workspace
from engine.runtime.folders import RESOURCES
from engine.systems.catalogue import load_system
from engine.tables.reading import read_table
from tests.support.locked import HALE

DEMO = RESOURCES / "demo"


def timed(work):
    started = time.process_time()
    return work(), time.process_time() - started


def one_round(folder, system, calls, credentials):
    """The search is made by a newly opened workspace, so that nothing is in the database's cache."""
    if credentials:
        access.lock(folder, credentials)
    with Workspace(folder, system, credentials=credentials) as workspace:
        workspace.suspects.enrol_list(DEMO / "suspects.csv", synthetic=True).all_done()
        case = workspace.cases.create("Timed", synthetic=True)

        def take_in():
            added = workspace.exhibits.add(case.id, calls, synthetic=True).all_done()
            workspace.exhibits.analyse([one.exhibit.id for one in added]).all_done()

        _, import_s = timed(take_in)
    workspace, open_s = timed(lambda: Workspace(folder, system, credentials=credentials))
    with workspace:
        _, search_s = timed(lambda: workspace.searches.run(case.id))
    return {"import": import_s, "search": search_s, "opening": open_s}


if __name__ == "__main__":
    count, rounds = (*map(int, sys.argv[1:]), *(99, 5)[len(sys.argv) - 1 :])
    calls = [row.path("file") for row in read_table(DEMO / "calls.csv", ["file"])][:count]
    system, results = load_system("builtin"), {None: [], HALE: []}
    for _ in range(rounds):
        for credentials, found in results.items():
            with tempfile.TemporaryDirectory() as folder:
                found.append(one_round(Path(folder), system, calls, credentials))
    print(f"unlocking, once for each command: {min(one['opening'] for one in results[HALE]):.3f} s")
    for work in ("import", "search"):
        plain_s, locked_s = (min(one[work] for one in found) for found in results.values())
        print(f"{work}: {plain_s:.3f} s plain, {locked_s:.3f} s locked ({locked_s / plain_s - 1:+.0%})")
