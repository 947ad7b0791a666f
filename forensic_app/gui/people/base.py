"""What the views of a case's people share."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from engine.domain.people import Overview, Person, listed
from engine.domain.wording import chance_hits_text, lr_sentence
from forensic_app.gui.desk import Desk
from forensic_app.gui.text import tr
from forensic_app.gui.views import View
from forensic_app.gui.widgets.controls import frame, label, push, row
from forensic_app.gui.widgets.tables import Column


def update_case(desk: Desk, then: Callable[[], object] | None = None) -> None:
    """Analyses, links and searches the open case, as far as each is needed."""
    if case := desk.now.case:
        title = tr("Bringing the case up to date")
        desk.run(title, lambda ws, progress: ws.people.update(case.id, progress), lambda _: then and then())


class PeopleBase(View):
    """A view of the case's `Overview`, which says when that is out of date."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.found: Overview | None = None
        why = label(tr("Outdated: calls, voices or suspects have changed since these results."))
        self._update = push(tr("Bring up to date"), lambda: update_case(desk), "primary")
        layout = row(why, self._update)
        layout.setStretch(0, 1)
        self.outdated: QFrame = frame(layout, "notice", 5)
        self.outdated.hide()

    def show_overview(self, found: Overview | None) -> None:
        """This is called when there is another overview to show."""

    def clear(self) -> None:
        self._receive(None)

    def refresh(self) -> None:
        case = self.desk.now.case
        self.desk.read(self, lambda workspace: workspace.people.overview(case.id) if case else None, self._receive)

    def _receive(self, found: Overview | None) -> None:
        self.found = found
        self.outdated.setVisible(bool(found and not found.is_current))
        self.show_overview(found)
        self.sync()


def person_columns() -> list[Column[Person]]:
    return [
        Column(tr("Person"), lambda one: one.name, 10, lambda one: one.number),
        Column(tr("Calls"), lambda one: f"{len(one.members):,}", 3, lambda one: len(one.members), numeric=True),
        Column(tr("Who they might be"), lambda one: one.suspects_text, order=lambda one: one.number),
        Column(
            tr("Strongest ratio"),
            lambda one: one.matches[0].lr_text if one.matches else "",
            12,
            lambda one: one.number,
            tip=_meaning,
        ),
        Column(tr("Dates"), lambda one: one.dates_text, 21),
        Column(tr("From"), lambda one: listed(one.from_numbers, 1), 20, tip=lambda one: listed(one.from_numbers, 20)),
        Column(tr("To"), lambda one: listed(one.to_numbers, 1), 20, tip=lambda one: listed(one.to_numbers, 20)),
    ]


def _meaning(person: Person) -> str:
    if not person.matches:
        return ""
    best = person.matches[0].best.candidate
    chance = tr("Strangers expected to score this high in the search: {n}.", n=chance_hits_text(best.chance_hits))
    return f"{lr_sentence(best.lr)} {chance}"


def caution(found: Overview | None) -> str:
    if not found:
        return ""
    words = tr("A lead is a reason to investigate, never an identification, and a possible is weaker still.")
    return " ".join([words, *found.measured_against])
