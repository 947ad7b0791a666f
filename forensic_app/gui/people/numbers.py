"""The case by telephone number."""

from engine.casework.people.network import LineUse, lines_used
from engine.domain.people import Overview, listed
from engine.domain.workspace import Exhibit
from forensic_app.gui.desk import Desk
from forensic_app.gui.people.base import PeopleBase
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.controls import filter_box, splitter
from forensic_app.gui.widgets.tables import Column, Table


class NumbersView(PeopleBase):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        lines: list[Column[LineUse]] = [
            Column(tr("Number"), lambda one: one.number, 18),
            Column(tr("Calls made"), lambda one: f"{len(one.made):,}", 5, lambda one: len(one.made), True),
            Column(tr("Calls received"), lambda one: f"{len(one.received):,}", 5, lambda one: len(one.received), True),
            Column(tr("Heard in its calls"), lambda one: listed((each.name for each in one.people.values()), 8)),
        ]
        calls: list[Column[Exhibit]] = [
            Column(tr("Recording"), lambda one: one.facts.name, keeps_end=True),
            Column(tr("Time"), lambda one: one.call.time, 23),
            Column(tr("From"), lambda one: one.call.from_number, 16),
            Column(tr("To"), lambda one: one.call.to_number, 16),
        ]
        self._lines = Table(tr("Numbers"), lines, lambda one: one.number)
        self._lines.empty_text = tr("Drop the operator's call records here to see the case by number.")
        self._calls = Table(tr("The number's calls"), calls, lambda one: one.id)
        self._lines.chosen.connect(self._show_calls)
        self._calls.opened.connect(lambda: desk.go("timeline", self._calls.current))
        body = splitter("numbers", (self._lines, 1), (self._calls, 1), vertical=True)
        self.lay_out(
            tr("Numbers"), [filter_box(tr("Filter the numbers"), self._lines.set_filter), None], body, self.outdated
        )
        self.setFocusProxy(self._lines)

    def show_overview(self, found: Overview | None) -> None:
        self._lines.show_records(lines_used(found) if found else (), select_first=True)

    def _show_calls(self) -> None:
        line = self._lines.current
        self._calls.show_records([*line.made, *line.received] if line else ())
