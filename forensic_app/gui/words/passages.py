"""A table of passages, each of which plays, and opens in the timeline."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from engine.audio.playback import Playlist
from engine.domain.spans import Span, Spans
from engine.domain.wording import clock
from engine.domain.workspace import Exhibit
from forensic_app.gui.desk import Desk
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.controls import Line, column, push, row
from forensic_app.gui.widgets.listening import ListenButton, Sound
from forensic_app.gui.widgets.tables import Column, Table

if TYPE_CHECKING:
    from engine.casework.workspace import Workspace

_MARGIN_S = 1.5
"""So much is heard on each side of a passage."""


@dataclass(frozen=True, slots=True)
class Passage:
    """A row of the table. The timeline takes one as its subject."""

    exhibit: Exhibit
    span: Span
    cells: tuple[str, ...] = ()

    @property
    def sound(self) -> Sound:
        def read(workspace: Workspace) -> Playlist:
            recording = workspace.exhibits.recording(self.exhibit.id)
            heard = Spans([(self.span[0] - _MARGIN_S, self.span[1] + _MARGIN_S)])
            return Playlist(recording, (heard,) * len(recording.channels))

        return read


class Passages(QWidget):
    def __init__(self, desk: Desk, name: str, widths: dict[str, int]) -> None:
        """`widths` has the title and width of the column for each cell."""
        super().__init__()
        self._desk = desk
        columns: list[Column[Passage]] = [
            Column(tr("Recording"), lambda one: one.exhibit.facts.name, 24),
            Column(tr("Time"), lambda one: clock(one.span[0]), 6, lambda one: one.span, numeric=True),
            *(_cell(title, place, width) for place, (title, width) in enumerate(widths.items())),
        ]
        self.table = Table(name, columns, lambda one: (one.exhibit.id, one.span, one.cells))
        self._listen, self._summary = ListenButton(desk, tr("Listen")), Line(kind="muted")
        self._open = push(tr("Open in the timeline"), self._open_timeline)
        self.table.chosen.connect(self._offer)
        self.table.opened.connect(self._listen.click)
        self.tools = row(self._listen, self._open, self._summary)
        self.tools.setStretchFactor(self._summary, 1)
        self._body = column(self.table, self.tools)
        self.setLayout(self._body)
        self._offer()

    def show_passages(self, passages: Sequence[Passage], if_empty: str = "", summary: str = "") -> None:
        self.table.empty_text = if_empty
        self.table.show_records(passages, select_first=True)
        self._summary.setText(summary)

    def below(self, widget: QWidget) -> None:
        self._body.insertWidget(1, widget)

    def _offer(self) -> None:
        passage = self.table.current
        self._listen.offer(passage and (passage.exhibit.id, passage.span), passage.sound if passage else None)
        self._open.setEnabled(passage is not None)

    def _open_timeline(self) -> None:
        self._desk.go("timeline", self.table.current)


def _cell(title: str, place: int, width: int) -> Column[Passage]:
    return Column(title, lambda one: one.cells[place], width)
