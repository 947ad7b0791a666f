"""A chart of the case, a page of people at a time: suspects, people, their numbers, and their calls over time."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QScrollBar, QSizePolicy, QWidget

from engine.casework.intake.call_times import instant
from engine.domain.people import Overview, Person, Tier
from forensic_app.gui.desk import Desk
from forensic_app.gui.people.base import PeopleBase
from forensic_app.gui.text import tr, trn
from forensic_app.gui.theme import colours, tint, voice_colour
from forensic_app.gui.widgets.controls import Line, row

_PAGE, _MOST_EACH = 8, 2
_SUSPECTS, _PEOPLE, _FROM, _TO, _TIME = (0.01, 0.14), (0.19, 0.16), (0.39, 0.14), (0.58, 0.14), (0.75, 0.23)
"""Each column's left edge and width, as shares of the chart's."""


class Chart(QWidget):
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Chart of the case"))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.people: Sequence[Person] = ()
        self._found: Overview | None = None

    def show_people(self, found: Overview | None, people: Sequence[Person]) -> None:
        self._found, self.people = found, people
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if count := len(self.people):
            nearest = min(
                range(count), key=lambda at: abs(self._box(_PEOPLE, at, count).center().y() - event.position().y())
            )
            self.picked.emit(self.people[nearest])

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(colours().panel))
            painter.setPen(QColor(colours().muted))
            titles = {_SUSPECTS: tr("Might be"), _PEOPLE: tr("Person"), _FROM: tr("Calls from"), _TO: tr("Calls to")}
            for (left, _), title in titles.items():
                painter.drawText(QPointF(left * self.width(), 20), title)
            if self._found and self.people:
                self._draw_network(painter, self._found)
                self._draw_activity(painter, self._found)

    def _box(self, column: tuple[float, float], place: int, count: int) -> QRectF:
        middle, height = 30 + (place + 0.5) * (self.height() - 36) / count, self.fontMetrics().height() + 6
        return QRectF(column[0] * self.width(), middle - height / 2, column[1] * self.width(), height)

    def _draw_network(self, painter: QPainter, found: Overview) -> None:
        """A suspect or a number that several people share is drawn once, so that their lines meet."""
        labels = {(_PEOPLE, one.id): _label(one) for one in self.people}
        edges = []
        for place, one in enumerate(self.people):
            ours = _PEOPLE, one.id
            for match in one.matches[:_MOST_EACH]:
                labels[_SUSPECTS, match.suspect_id] = match.name
                edges.append((place, (_SUSPECTS, match.suspect_id), ours, match.tier is Tier.LEAD))
            pairs = [
                (found.lines.get(each.exhibit.call.from_number), found.lines.get(each.exhibit.call.to_number))
                for each in one.members
            ]
            for made, received in [pair for pair in dict.fromkeys(pairs) if any(pair)][:_MOST_EACH]:
                start, end = (_FROM, made or one.id), (_TO, received or one.id)
                labels[start], labels[end] = made or tr("Not known"), received or tr("Not known")
                edges += [(place, ours, start, True), (place, start, end, True)]
        boxes = {}
        for column in _SUSPECTS, _PEOPLE, _FROM, _TO:
            keys = [key for key in labels if key[0] == column]
            boxes.update({key: self._box(column, at, len(keys)) for at, key in enumerate(keys)})
        for place, start, end, is_solid in edges:
            painter.setPen(QPen(voice_colour(place), 1.6, Qt.PenStyle.SolidLine if is_solid else Qt.PenStyle.DotLine))
            left, right = boxes[start], boxes[end]
            painter.drawLine(QPointF(left.right(), left.center().y()), QPointF(right.left(), right.center().y()))
        for key, box in boxes.items():
            painter.fillRect(box, QColor(colours().chosen if key[0] == _PEOPLE else colours().window))
            painter.setPen(QColor(colours().text))
            text = self.fontMetrics().elidedText(labels[key], Qt.TextElideMode.ElideMiddle, int(box.width()) - 6)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _draw_activity(self, painter: QPainter, found: Overview) -> None:
        if not found.times:
            return
        first, last = min(map(instant, found.times.values())), max(map(instant, found.times.values()))
        painter.setPen(QColor(colours().muted))
        span = tr("Calls, {first:%Y-%m-%d} to {last:%Y-%m-%d}", first=first, last=last)
        painter.drawText(QPointF(_TIME[0] * self.width(), 20), span)
        for place, person in enumerate(self.people):
            box = self._box(_TIME, place, len(self.people))
            painter.fillRect(box, tint(colours().faint, 40))
            for at in person.times:
                share = (instant(at) - first) / (last - first) if last > first else 0.5
                painter.fillRect(
                    QRectF(box.left() + share * (box.width() - 3), box.top(), 3, box.height()), voice_colour(place)
                )


class ChartView(PeopleBase):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.chart, self._scroll, self._key = Chart(), QScrollBar(), Line(kind="muted")
        self._scroll.setPageStep(_PAGE)
        self._scroll.setAccessibleName(tr("Which people the chart shows"))
        self._scroll.valueChanged.connect(lambda: self.show_overview(self.found))
        self.chart.picked.connect(lambda person: desk.go("people", person))
        self.lay_out(tr("Chart"), [None], row(self.chart, self._scroll), self._key, self.outdated)

    def show_overview(self, found: Overview | None) -> None:
        people = [one for one in found.people if one.stands_out] if found else []
        self._scroll.setMaximum(max(len(people) - _PAGE, 0))
        self.chart.show_people(found, people[self._scroll.value() :][:_PAGE])
        key = tr(
            "People shown: {shown} of {count:,}, each with up to {most} suspects and {most} pairs of numbers. "
            "A solid line to a suspect is a lead, and a dotted one only a possible. Neither identifies anyone.",
            shown=len(self.chart.people),
            count=len(people),
            most=_MOST_EACH,
        )
        self._key.setText(key)


def _label(person: Person) -> str:
    return trn("{name} · {n} call", "{name} · {n} calls", len(person.members), name=person.name)
