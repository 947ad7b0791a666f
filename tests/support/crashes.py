"""Kills a child process in the middle of casework, and checks the workspace against what the child acknowledged."""

import itertools
import multiprocessing
import os
import random
import signal
import time
from contextlib import suppress

from engine.casework import access
from engine.casework.suspects.enrolment import KnownRecording
from engine.casework.workspace import Workspace
from engine.store import keyring
from engine.store.library import Database
from tests.support.locked import quick_stretch
from tests.support.pitch_system import BEN, CY, EVE, PitchSystem, record

KINDS = ("import", "enrol", "edit", "issue", "erase")


class Crashes:
    def __init__(self, folder, credentials=None):
        """With credentials the workspace is a locked one."""
        self.home, self.inputs = folder / "home", folder / "inputs"
        self.acknowledged = []
        self.rounds, self.credentials = 0, credentials
        if credentials:
            access.lock(self.home, credentials)
        with Workspace(self.home, PitchSystem(), credentials=self.credentials) as workspace:
            self.case = workspace.cases.create("Crashes").id
            workspace.suspects.enrol([KnownRecording("Ben", record(self.inputs / "ben.wav", BEN, seed=1))]).all_done()
            files = [record(self.inputs / "searched.wav", BEN), record(self.inputs / "edited.wav", EVE)]
            searched, self.edited = (one.exhibit.id for one in workspace.exhibits.add(self.case, files).all_done())
            workspace.exhibits.analyse([self.edited]).all_done()
            self.search = workspace.searches.run(self.case, [searched]).id

    def at_a_random_moment(self, kind, rng: random.Random):
        """The child repeats one kind of work, and is killed somewhere in the time that one or two more will take."""
        child, pipe = self._start(kind, None)
        self.acknowledged.append(pipe.recv())
        started = time.perf_counter()
        self.acknowledged.append(pipe.recv())
        time.sleep(rng.uniform(0, 1.5) * (time.perf_counter() - started))
        child.kill()
        assert self._finish(child, pipe) == -signal.SIGKILL

    def at_every_step(self, kind):
        """Kills one piece of work before each of its commits and file operations in turn. Returns how many."""
        step = 0
        while status := self._finish(*self._start(kind, step)):
            assert status == -signal.SIGKILL
            step += 1
        return step

    def _start(self, kind, fatal_step):
        self.rounds += 1
        processes = multiprocessing.get_context("forkserver")
        processes.set_forkserver_preload([__name__, "engine.report.lead"])
        ours, theirs = processes.Pipe(duplex=False)
        child = processes.Process(target=self._work, args=(kind, fatal_step, theirs), daemon=True)
        child.start()
        theirs.close()
        return child, ours

    def _finish(self, child, pipe):
        with pipe, suppress(EOFError):
            while True:
                self.acknowledged.append(pipe.recv())
        child.join()
        self.check()
        return child.exitcode

    def _work(self, kind, fatal_step, pipe):
        with Workspace(self.home, PitchSystem(), credentials=self.credentials) as workspace:
            for number in itertools.count():
                piece = self.prepared(workspace, kind, 1000 * self.rounds + number)
                if fatal_step is not None:
                    _die_at(fatal_step)
                pipe.send((kind, piece()))
                if fatal_step is not None:
                    return

    def prepared(self, workspace, kind, seed):
        """One piece of work, which returns what to look for afterwards."""
        if kind == "edit":
            return lambda: workspace.edits.exclude(self.edited, (0, 0.1), f"reason {seed}").exclusions[-1].reason
        if kind == "issue":
            return lambda: workspace.reports.issue(self.search).id
        path = record(self.inputs / f"{seed}.wav", CY, seed=seed, turn_s=2.2)
        if kind == "import":
            return lambda: workspace.exhibits.add(self.case, [path]).all_done()[0].exhibit.id

        def enrol():
            return workspace.suspects.enrol([KnownRecording(f"Person {seed}", path)]).all_done()[0].suspect.id

        if kind == "enrol":
            return enrol
        doomed = enrol()
        return lambda: workspace.custody.erase_suspects([doomed]) and doomed

    def check(self):
        with Workspace(self.home, credentials=self.credentials) as workspace:
            assert workspace.custody.verify().problems == ()
            suspects = workspace.suspects.page(limit=10**6)
            assert all(suspect.recordings for suspect in suspects)
            present = {one.id for one in (*suspects, *workspace.exhibits.of_case(self.case), *workspace.reports.all())}
            present |= {exclusion.reason for exclusion in workspace.exhibits.get(self.edited).exclusions}
        assert [(kind, key) for kind, key in self.acknowledged if (key in present) == (kind == "erase")] == []
        left = [path for name in ("incoming", "pending", "scrubs") for path in (self.home / name).iterdir()]
        assert [path for path in left if path.suffix != ".lock"] == []


def lock_and_die(folder, credentials, fatal_step):
    keyring.stretch = quick_stretch
    _die_at(fatal_step)
    access.lock(folder, credentials)


def _die_at(fatal_step):
    steps = itertools.count()

    def counted(operation):
        def step(*arguments, **options):
            if next(steps) == fatal_step:
                os.kill(os.getpid(), signal.SIGKILL)
            return operation(*arguments, **options)

        return step

    os.fsync, os.replace, os.unlink = map(counted, (os.fsync, os.replace, os.unlink))
    Database.commit = counted(Database.commit)
