"""One caller's calls and the links between them. The numbers are those of the table beside it."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from engine.domain.links import Caller, Member, Verdict, graph_places
from engine.domain.people import capped_text
from forensic_app.gui.text import tr
from forensic_app.gui.theme import colours

_RADIUS, _SMALLEST_NUMBERED = 14.0, 9.0


class CallerGraph(QWidget):
    picked = Signal(str)
    """The id of the voice that was clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Graph of the caller's links"))
        self.setMinimumSize(150, 90)
        self._caller: Caller | None = None
        self._chosen: Member | None = None
        self._places: list[tuple[float, float]] = []

    def show_caller(self, caller: Caller | None, chosen: Member | None) -> None:
        self._caller, self._chosen, self._places = caller, chosen, graph_places(caller) if caller else []
        self.update()

    def centre_of(self, number: int) -> QPointF:
        x, y = self._places[number - 1]
        return QPointF(x * self.width(), y * self._height)

    @property
    def _height(self) -> int:
        """Returns the height that is left above the key."""
        return self.height() - self.fontMetrics().height() - 8

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._caller:
            members, at = self._caller.members, event.position()
            self.picked.emit(min(members, key=lambda one: (self.centre_of(one.number) - at).manhattanLength()).voice.id)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(theme.panel))
            if not (caller := self._caller):
                return
            painter.setPen(QColor(theme.muted))
            key = tr("Dashed: not confirmed")
            painter.drawText(self.rect().adjusted(8, self._height, 0, 0), Qt.AlignmentFlag.AlignVCenter, key)
            x, y = self._places[0]
            radius = max(2.0, min(_RADIUS, 0.8 * x * self.width(), 0.8 * y * self._height))
            self._draw_links(painter, caller, radius)
            for member in caller.members:
                centre, is_chosen = self.centre_of(member.number), member is self._chosen
                painter.setPen(QColor(theme.accent))
                painter.setBrush(QColor(theme.accent if is_chosen else theme.chosen))
                painter.drawEllipse(centre, radius, radius)
                if radius >= _SMALLEST_NUMBERED:
                    painter.setPen(QColor(theme.on_accent if is_chosen else theme.text))
                    box = QRectF(centre - QPointF(radius, radius), centre + QPointF(radius, radius))
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(member.number))

    def _draw_links(self, painter: QPainter, caller: Caller, radius: float) -> None:
        theme, weakest, metrics = colours(), caller.weakest, self.fontMetrics()
        for member in caller.members:
            if not (link := member.link) or not member.linked_to:
                continue
            start, end = self.centre_of(member.linked_to), self.centre_of(member.number)
            style = Qt.PenStyle.SolidLine if link.verdict is Verdict.CONFIRMED else Qt.PenStyle.DashLine
            colour, width = (theme.contrast, 3.0) if link is weakest else (theme.muted, 1.2)
            painter.setPen(QPen(QColor(colour), width, style))
            painter.drawPolyline([start, corner := QPointF(start.x(), end.y()), end])
            ratio = capped_text(link.strength.lr) if link.strength else ""
            spare = end.x() - start.x() - metrics.horizontalAdvance(ratio)
            if radius >= _SMALLEST_NUMBERED and spare > 2 * radius:
                painter.drawText(corner + QPointF(spare / 2, -5), ratio)
