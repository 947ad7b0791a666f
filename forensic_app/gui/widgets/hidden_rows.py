"""Work on a list, which first shows any hidden rows and asks what to do with them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtWidgets import QWidget

from engine.domain.lists import HiddenRows, ListHasHiddenRows
from engine.domain.progress import Progress
from forensic_app.gui.text import tr, trn
from forensic_app.gui.widgets.dialogs import Form

if TYPE_CHECKING:
    from engine.casework.workspace import Workspace
    from forensic_app.gui.desk import Desk

Result = TypeVar("Result")


def run_on_list(
    parent: QWidget,
    desk: Desk,
    title: str,
    work: Callable[[Workspace, Progress, HiddenRows | None], Result],
    done: Callable[[Result], object],
    hidden_rows: HiddenRows | None = None,
) -> None:
    def attempt(workspace: Workspace, progress: Progress) -> Result | ListHasHiddenRows:
        try:
            return work(workspace, progress, hidden_rows)
        except ListHasHiddenRows as found:
            return found

    def ended(result: Result | ListHasHiddenRows) -> None:
        if isinstance(result, ListHasHiddenRows):
            _ask(parent, result, lambda choice: run_on_list(parent, desk, title, work, done, choice))
        else:
            done(result)

    desk.run(title, attempt, ended)


def _ask(parent: QWidget, found: ListHasHiddenRows, chosen: Callable[[HiddenRows | None], object]) -> None:
    title = trn("The list has {n} hidden row", "The list has {n} hidden rows", len(found.rows))
    form = Form(parent, title, tr("They are hidden or filtered out in {path}.", path=found.path), tr("Go on"))
    form.lines(tr("Rows that are hidden"), ["\n".join(found.rows)])
    options = {None: tr("Choose…"), HiddenRows.SKIP: tr("Leave them out"), HiddenRows.INCLUDE: tr("Read them too")}
    choice = form.choice(tr("Hidden rows"), options)
    choice.currentIndexChanged.connect(form.check)
    form.require(lambda: choice.value)
    form.ask(lambda: chosen(choice.value))
