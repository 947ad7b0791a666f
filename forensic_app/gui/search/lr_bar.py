"""The columns that state a candidate's result, with the likelihood ratio as a bar."""

import math
from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from engine.domain.searches import Candidate
from engine.domain.wording import chance_hits_text, lr_sentence, lr_text
from forensic_app.gui.text import tr
from forensic_app.gui.theme import colours, tint
from forensic_app.gui.widgets.tables import Column, Index, Record, Table

_BAR_WIDTH = 110


def result_columns(candidate_of: Callable[[Record], Candidate]) -> list[Column[Record]]:
    """Returns the columns of a result, the first of which is for an `LrBar` to draw."""
    return [
        Column(
            tr("Likelihood ratio"),
            lambda record: lr_text(candidate_of(record).lr),
            29,
            lambda record: candidate_of(record).lr.unbounded_log10,
            tip=lambda record: lr_sentence(candidate_of(record).lr),
        ),
        Column(
            tr("Chance hits"),
            lambda record: chance_hits_text(candidate_of(record).chance_hits),
            18,
            lambda record: candidate_of(record).chance_hits.expected,
            tip=lambda _: tr(
                "How many results this strong the whole search would give if every speaker were a stranger."
            ),
        ),
    ]


class LrBar(QStyledItemDelegate):
    """The stated LR on a logarithmic scale with 1 in the middle: to the right it favours the same speaker."""

    def __init__(self, table: Table[Record], place: int, candidate_of: Callable[[Record], Candidate]) -> None:
        super().__init__(table)
        self._candidate_at = lambda row: (record := table.rows.records[row]) and candidate_of(record)
        table.setItemDelegateForColumn(place, self)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if not (candidate := self._candidate_at(index.row())):
            return
        theme, cell, lr = colours(), QRectF(option.rect), candidate.lr
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(cell, QColor(theme.chosen))
        track = QRectF(cell.left() + 4, cell.center().y() - 5, _BAR_WIDTH, 10)
        decades = max(4, math.ceil(max(map(abs, lr.log10_bounds))))
        middle, length = track.center().x(), lr.log10 / decades * _BAR_WIDTH / 2
        ink = theme.accent if candidate.lead else theme.muted if length > 0 else theme.faint
        painter.fillRect(track, tint(theme.faint, 45))
        painter.fillRect(QRectF(middle, track.top(), length, track.height()).normalized(), QColor(ink))
        painter.fillRect(QRectF(middle - 0.5, track.top() - 2, 1, track.height() + 4), QColor(theme.text))
        painter.setPen(QColor(theme.text))
        painter.drawText(cell.adjusted(_BAR_WIDTH + 12, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, lr_text(lr))
