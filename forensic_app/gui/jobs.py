"""Work off the window's thread. Results and errors come back on it."""

import gc
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from engine.domain.errors import Cancelled
from engine.domain.progress import Progress

_SECONDS_BEFORE_AN_ESTIMATE = 2.0
_SWITCH_INTERVAL_S = 0.0005  # how long a busy background thread may keep the window waiting at each call into Python


class Lane(Enum):
    """Each lane runs its jobs one at a time, in order, so a long job holds up no edit and no reading."""

    LONG = auto()
    INSTALL = auto()
    BACKGROUND = auto()
    WORDS = auto()
    EDIT = auto()
    READ = auto()
    AUDIO = auto()
    LESSON = auto()


@dataclass(frozen=True, slots=True)
class Step:
    stage: str
    done: int
    total: int
    began_at: float
    began_with: int

    @property
    def seconds_left(self) -> float | None:
        """Estimates the time left in this stage, at its pace so far."""
        elapsed_s, made = time.monotonic() - self.began_at, self.done - self.began_with
        return (
            (self.total - self.done) * elapsed_s / made
            if made > 0 and elapsed_s > _SECONDS_BEFORE_AN_ESTIMATE
            else None
        )


@dataclass(eq=False)
class Job:
    work: Callable[[Progress], Any]
    done: Callable[[Any], object] | None = None
    title: str = ""
    """Only a job with a title is shown, and can be cancelled by the user."""
    key: object = None
    """A later job with the same key replaces this one, whose result is then dropped."""
    failed: Callable[[Exception], object] | None = None
    lane: Lane = Lane.LONG
    step: Step | None = None
    result: Any = None
    error: Exception | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)

    def progress(self, stage: str, done: int, total: int) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        last = self.step
        began = (last.began_at, last.began_with) if last and last.stage == stage else (time.monotonic(), done)
        self.step = Step(stage, done, total, *began)


class Jobs(QObject):
    changed = Signal()
    """A job with a title was added or has ended."""
    failed = Signal(object)
    _ended = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.pending: list[Job] = []
        self._lanes = {lane: ThreadPoolExecutor(1, f"window-{lane.name.lower()}") for lane in Lane}
        self._closed = False
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._usual_interval_s = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_INTERVAL_S)
        # The collector runs on whichever thread trips it, and Qt's objects must be destroyed on their own.
        gc.disable()
        self._collector = QTimer(self, interval=1000)
        self._collector.timeout.connect(self._collect)
        self._collector.start()

    @property
    def shown(self) -> list[Job]:
        """An installation or a case's transcription comes last, since the user is not waiting for it."""
        unhurried = Lane.INSTALL, Lane.BACKGROUND
        return sorted((job for job in self.pending if job.title), key=lambda job: job.lane in unhurried)

    def submit(self, job: Job) -> None:
        if self._closed:
            return
        if job.key is not None:
            self.drop(job.key)
        self.pending.append(job)
        self._lanes[job.lane].submit(self._run, job)
        if job.title:
            self.changed.emit()

    def drop(self, key: object) -> None:
        for job in self.pending:
            if job.key == key:
                job.cancelled.set()

    def close(self) -> None:
        """Cancels the long jobs and waits for every thread. Edits that were asked for are still saved."""
        self._closed = True
        for job in self.pending:
            if job.title or job.key is not None:
                job.cancelled.set()
        for lane in self._lanes.values():
            lane.shutdown()
        self._collector.stop()
        gc.enable()
        sys.setswitchinterval(self._usual_interval_s)

    def _run(self, job: Job) -> None:
        try:
            if job.cancelled.is_set():
                raise Cancelled
            job.result = job.work(job.progress)
        except Exception as error:
            job.error = error
        self._ended.emit(job)

    def _deliver(self, job: Job) -> None:
        self.pending.remove(job)
        if self._closed:
            return
        if job.title:
            self.changed.emit()
        if job.key is not None and job.cancelled.is_set():
            return
        if job.error:
            (job.failed or self.failed.emit)(job.error)
        elif job.done:
            job.done(job.result)

    def _collect(self) -> None:
        gc.collect(2 if gc.get_count()[2] > 60 and not self.pending else 1)
