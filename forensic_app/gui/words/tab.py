"""What the tabs of the Find view share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from engine.domain.workspace import Case
from forensic_app.gui.desk import Desk, sentence
from forensic_app.gui.jobs import Lane
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.controls import Part, column, row
from forensic_app.gui.words.passages import Passage, Passages

if TYPE_CHECKING:
    from engine.casework.workspace import Workspace


class Tab(QWidget):
    def __init__(self, desk: Desk, name: str, widths: dict[str, int]) -> None:
        super().__init__()
        self.desk = desk
        self.passages = Passages(desk, name, widths)

    def arrange(self, *tools: Part) -> None:
        layout = column(row(*tools), self.passages)
        layout.setContentsMargins(0, 8, 0, 0)
        layout.setStretchFactor(self.passages, 1)
        self.setLayout(layout)

    def refresh(self, case: Case) -> None:
        """This is called when the tab is shown, and after each change to the workspace while it is."""

    def again(self) -> None:
        if case := self.desk.now.case:
            self.refresh(case)

    def clear(self) -> None:
        self.desk.jobs.drop(self)
        self.passages.show_passages(())

    def fill(self, work: Callable[[Workspace], list[Passage]], if_empty: str, lane: Lane = Lane.WORDS) -> None:
        if not self.passages.table.rows.records:
            self.passages.show_passages((), tr("Reading the transcripts…"))
        self.desk.read(self, work, lambda found: self.passages.show_passages(found, if_empty), lane, self.refuse)

    def refuse(self, error: Exception) -> None:
        self.passages.show_passages((), sentence(error))
