"""The running job's progress and time left, and a way to cancel it or those that wait."""

import math

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from forensic_app.gui.jobs import Job, Jobs
from forensic_app.gui.text import menu_text, tr, trn
from forensic_app.gui.widgets.controls import Line, menu_button, push, row

_STEPS = 1000


def progress_text(job: Job) -> str:
    if job.cancelled.is_set():
        return tr("{job}: stopping…", job=job.title)
    step = job.step
    parts = [job.title, *([step.stage] if step and step.stage not in job.title else [])]
    if step and (left_s := step.seconds_left) is not None:
        minutes = math.ceil(left_s / 60)
        parts.append(tr("{n} min left", n=minutes) if minutes > 1 else tr("{n} s left", n=math.ceil(left_s)))
    return " · ".join(parts)


class JobBar(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._text = Line()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName(tr("Progress"))
        self._bar.setFixedSize(140, 10)
        self._others = menu_button("")
        self._others.menu().aboutToShow.connect(self._list_others)
        cancel = push(tr("Cancel"), self._cancel, "link")
        self.setLayout(row(self._bar, self._text, cancel, self._others, None))
        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self._show)
        jobs.changed.connect(self._show)
        self.hide()

    def _cancel(self) -> None:
        for job in self._jobs.shown[:1]:
            job.cancelled.set()

    def _show(self) -> None:
        shown = self._jobs.shown
        self.setVisible(bool(shown))
        if not shown:
            self._timer.stop()
            return
        self._timer.start()
        step = shown[0].step
        self._text.setText(progress_text(shown[0]))
        self._bar.setMaximum(_STEPS if step and step.total > 1 else 0)
        self._bar.setValue(_STEPS * step.done // step.total if step and step.total else 0)
        self._others.setVisible(len(shown) > 1)
        self._others.setText(trn("{n} more job", "{n} more jobs", len(shown) - 1))

    def _list_others(self) -> None:
        menu = self._others.menu()
        menu.clear()
        for job in self._jobs.shown[1:]:
            action = menu.addAction(menu_text(tr("Cancel: {job}", job=progress_text(job))), job.cancelled.set)
            action.setEnabled(not job.cancelled.is_set())
