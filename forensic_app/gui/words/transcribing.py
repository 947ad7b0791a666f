"""Transcribing in the background, and offering to install the model that does it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from engine.domain.progress import Progress
from engine.domain.workspace import Exhibit
from forensic_app.gui.desk import Desk
from forensic_app.gui.jobs import Lane
from forensic_app.gui.text import tr, trn
from forensic_app.gui.widgets.dialogs import Form, pick_folder

if TYPE_CHECKING:
    from engine.casework.batches import Batch
    from engine.casework.workspace import Workspace

_UNFINISHED = "transcribing/{}"
"""This setting is kept for a case from the start of its transcription to the end, unless the window closes first."""


def transcribe(desk: Desk, exhibit_ids: Sequence[str], *, translate: bool = False, again: bool = False) -> None:
    """The user waits for these few, so they do not queue behind a whole case."""
    desk.run(
        tr("Translating") if translate else tr("Transcribing"),
        lambda workspace, progress: workspace.transcripts.make(exhibit_ids, progress, translate=translate, again=again),
        lambda batch: _summarise(desk, batch) if batch.failures else None,
    )


def transcribe_case(desk: Desk, case_id: str) -> None:
    """Transcribes the analysed exhibits, while other work goes on."""
    key = _UNFINISHED.format(case_id)

    def work(workspace: Workspace, progress: Progress) -> Batch[Exhibit]:
        analysed = [one.id for one in workspace.exhibits.of_case(case_id) if one.is_analysed]
        return workspace.transcripts.make(analysed, progress)

    def ended(batch: Batch[Exhibit]) -> None:
        desk.settings.remove(key)
        if batch.done or batch.failures:
            _summarise(desk, batch)

    def stopped(error: Exception) -> None:
        desk.settings.remove(key)
        desk.fail(error)

    desk.settings.setValue(key, True)
    desk.run(tr("Transcribing"), work, ended, Lane.BACKGROUND, stopped)


def transcribe_if_installed(desk: Desk, case_id: str) -> None:
    desk.read(
        ("transcriber", case_id),
        lambda workspace: workspace.transcripts.has_transcriber,
        lambda is_installed: transcribe_case(desk, case_id) if is_installed else None,
    )


def resume(desk: Desk) -> None:
    """Goes on with the open case's transcription, if the window was closed during it."""
    is_running = any(job.lane is Lane.BACKGROUND for job in desk.jobs.pending)
    if (case := desk.now.case) and desk.settings.contains(_UNFINISHED.format(case.id)) and not is_running:
        transcribe_if_installed(desk, case.id)


def with_transcriber(parent: QWidget, desk: Desk, then: Callable[[], object]) -> None:
    """Goes on at once if a model is installed, and otherwise once the user has agreed to install one."""
    desk.read(
        "transcriber",
        lambda workspace: workspace.transcripts.has_transcriber,
        lambda is_installed: then() if is_installed else _offer(parent, desk, then),
    )


def _offer(parent: QWidget, desk: Desk, then: Callable[[], object]) -> None:
    text = tr(
        "Transcripts need OpenAI's Whisper model, which runs on this computer. It is downloaded once, and nothing "
        "about your cases is sent. With no network, choose a folder that holds its published files."
    )
    form = Form(parent, tr("Install a transcriber"), text, tr("Install"))
    sources = {
        "small": tr("Download small (970 MB, recommended)"),
        "base": tr("Download base (290 MB, faster and worse)"),
        "": tr("From a folder…"),
    }
    source = form.choice(tr("Model"), sources)

    def install(size: str | None, folder: Path | None = None) -> None:
        def work(_: Workspace, progress: Progress) -> str:
            from engine.transcription.install import install_transcriber

            return install_transcriber(size, desk.models, folder, progress)

        desk.run(tr("Installing the transcriber"), work, lambda _: then(), Lane.INSTALL)

    def accepted() -> None:
        if source.value:
            install(source.value)
        else:
            pick_folder(parent, tr("Folder with Whisper's files"), lambda folder: install(None, folder))

    form.ask(accepted)


def _summarise(desk: Desk, batch: Batch[Exhibit]) -> None:
    desk.summarise(trn("Transcribed {n} recording.", "Transcribed {n} recordings.", len(batch.done)), batch.failures)
