"""Erasing suspects and exhibits: asking first, releasing holds, and saying what could not be reached."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from engine.domain.workspace import Report
from forensic_app.gui.desk import Desk
from forensic_app.gui.text import tr, trn, when
from forensic_app.gui.widgets.dialogs import Form

if TYPE_CHECKING:
    from engine.casework.custody.erasure import Erasure
    from engine.casework.workspace import Workspace

_MOST_NAMED = 8


def erase(parent: QWidget, desk: Desk, names: Mapping[str, str], *, suspects: bool) -> None:
    """`names` is by id."""

    def ask(holds: dict[str, list[Report]]) -> None:
        held = [key for key, reports in holds.items() if reports]
        listed = [*list(names.values())[:_MOST_NAMED], *["…"] * (len(names) > _MOST_NAMED)]
        text = "\n".join([*listed, "", tr("The audio and the voiceprints are erased for good. This cannot be undone.")])
        if held:
            numbers = ", ".join(sorted({report.number for reports in holds.values() for report in reports}))
            text += "\n\n" + tr("Issued reports hold them ({numbers}). Give the reason to go ahead.", numbers=numbers)
        title = (
            trn("Erase {n} suspect?", "Erase {n} suspects?", len(names))
            if suspects
            else trn("Erase {n} recording?", "Erase {n} recordings?", len(names))
        )
        form = Form(parent, title, text, tr("Erase"), final=True)
        reason = form.line(tr("Reason for the release"), required=True) if held else None
        form.ask(lambda: run(held, reason.text() if reason else ""))

    def run(held: list[str], reason: str) -> None:
        def work(workspace: Workspace, _: object) -> Erasure:
            for key in held:
                workspace.custody.release(key, reason)
            return (workspace.custody.erase_suspects if suspects else workspace.custody.erase_exhibits)(list(names))

        desk.player.stop()
        desk.run(tr("Erasing"), work, lambda erasure: desk.summarise(tr("Erased."), (), left_behind(erasure)))

    desk.read("holds", lambda workspace: {key: workspace.custody.holds(key) for key in names}, ask)


def left_behind(erasure: Erasure) -> list[str]:
    unfinished = tr("Old database pages, or a file that a program has open, remain. The next change clears them.")
    return [
        *([] if erasure.finished else [unfinished]),
        *(
            tr("Not reached, {kind} of {time}: {path}", kind=copy.kind, time=when(copy.made_at), path=copy.path)
            for copy in erasure.copies
        ),
        *(tr("Kept as issued: report {number}.", number=report.number) for report in erasure.reports),
        *(tr("Kept, since it is also the exhibit {name}.", name=one.facts.name) for one in erasure.same_files),
        *(tr("Kept, since it is also in the population {name}.", name=one.name) for one in erasure.populations),
    ]
